"""Records a small database in today's format, with what a daemon answers from it."""

import json
import lzma
import sqlite3

from support import tiny_encoder
from support.daemon import Daemon
from support.data import ROOT
from support.samples import blobs, themed

FOLDER = ROOT / "tests" / "formats"

TEXTS = themed(45)
POINTS = blobs((12, 10, 8))
OTHERS = [
    {"id": 674294161479200769, "text": "Zürich 🧳", "flag": True, "tags": ["a"], "big": 674294161479200770},
    {"id": "c", "counts": {"a b": 2}, "vector": [0.5, 1]},
]
MODELS = [
    *(("texts", TEXTS, {"algorithm": name, "k": 3}) for name in ("auto", "spherical_kmeans", "topics")),
    ("texts", TEXTS, {"algorithm": "kmeans", "k": 3, "features": {"svd": 4}}),
    ("texts", TEXTS, {"algorithm": "groups", "params": {"field": "theme"}}),
    *(
        ("points", POINTS, {"algorithm": name, "k": 3})
        for name in ("gmm", "kmodes", "agglomerative", "divisive")
    ),
    ("points", POINTS, {"algorithm": "hdbscan"}),
]
READS = ["", "/clusters", "/assignments", "/metrics", "/silhouettes", "/selection", "/dendrogram"]
READS += ["/clusters/0/terms?rank=lift", "/clusters/0/documents"]


def fill(daemon):
    """The calls to repeat, as (path, body to post or None)."""
    calls = []
    for corpus, documents in (("texts", TEXTS), ("points", POINTS), ("others", OTHERS)):
        daemon.upload(corpus, documents)
        calls += [(f"/v1/corpora/{corpus}", None), (f"/v1/corpora/{corpus}/documents", None)]
    daemon.call("DELETE", "/v1/corpora/texts/documents/d0")
    models = [(daemon.fit(corpus, **spec), documents) for corpus, documents, spec in MODELS]
    first = models[0][0]
    daemon.call("PATCH", f"{first}/clusters/0", json={"label": "mine"})
    models.append(("/v1/models/" + daemon.run_job(f"{first}/cuts", {"k": 2})["model"], TEXTS))
    daemon.call("PUT", "/v1/monitors/live", json={"corpus": "texts", "refit": "manual"})
    daemon.run_job("/v1/monitors/live/refits", None)
    daemon.call("POST", "/v1/monitors/live/clusters/1/merge", json={"into": 0})
    for model, documents in [*models, ("/v1/monitors/live", TEXTS)]:
        calls += [*((model + read, None) for read in READS), (f"{model}/predict", documents[:6])]
    features = daemon.run_job("/v1/corpora/texts/vectorizations", {})["vectorization"]
    regression = daemon.run_job(f"{first}/regressions", {"target": "stars"})["regression"]
    paths = [f"/v1/vectorizations/{features}/{part}" for part in ("vocabulary", "rows")]
    paths += [f"/v1/regressions/{regression}", "/v1/monitors/live/events", "/v1/monitors/live/timeline"]
    return calls + [(path, None) for path in paths]


def fill_by_meaning(daemon):
    """The same for a daemon with the tiny encoder, after fill()."""
    texts = themed(150, seed=1)
    daemon.upload("meant", texts)
    daemon.call("PUT", "/v1/monitors/meant", json={"corpus": "meant", "refit": "manual"})
    daemon.run_job("/v1/monitors/meant/refits", None)
    models = [daemon.fit("meant", k=3, features={"encode_sample": size}) for size in (100, "all")]
    calls = [("/v1/corpora/meant/search?like=d1&limit=1", None)]
    for model in [*models, "/v1/monitors/meant"]:
        calls += [(model, None), (f"{model}/clusters", None), (f"{model}/predict", texts[:6])]
    return calls


def fill_steered(daemon):
    """A model with given themes, and a monitor with every kind of edit, a watch and a silent webhook."""
    texts, monitor = themed(120, seed=2), "/v1/monitors/steered"
    themes = [{"label": "Money", "keywords": ["refund"], "documents": [texts[2]["id"]]}]
    daemon.upload("steered", texts, text_field="text")
    settings = {"corpus": "steered", "refit": "manual", "model": {"params": {"themes": themes}}}
    settings["watches"] = [{"name": "bags", "filter": {"q": "bag"}}]
    settings["webhooks"] = [{"url": "https://hooks.invalid/kindred", "events": []}]
    daemon.call("PUT", monitor, json=settings)
    daemon.run_job(f"{monitor}/refits", None)
    daemon.call("POST", f"{monitor}/clusters/1/documents", json={"ids": [texts[5]["id"]]})
    daemon.run_job(f"{monitor}/clusters/1/split", {"k": 2})
    daemon.call("POST", f"{monitor}/clusters/2/merge", json={"into": 1})
    daemon.run_job(f"{monitor}/refits", None)
    calls = [(f"{monitor}/{read}", None) for read in ("themes", "edits", "events")]
    for model in (daemon.fit("steered", params={"themes": themes}), monitor):
        calls += [(model + read, None) for read in READS[:3]] + [(f"{model}/predict", texts[:6])]
    return calls


def fill_streamed(daemon):
    """Merged blocks, whose documents have no time but that of their arrival."""
    for document in themed(80, seed=3):
        daemon.upload("streamed", [{"id": document["id"], "text": document["text"]}])
    model = daemon.fit("streamed", k=3)
    return [("/v1/corpora/streamed/documents", None), (f"{model}/clusters/0/documents?sort=time", None)]


def answer(daemon, path, body):
    return daemon.call("POST", path, json=body) if body else daemon.read(path)


def main():
    with Daemon() as daemon:
        calls = fill(daemon) + fill_steered(daemon) + fill_streamed(daemon)
        daemon.stop()
        daemon.flags = ["--encoder", tiny_encoder.make(daemon.folder / "tiny")]
        daemon.start()
        answers = [(path, body, answer(daemon, path, body)) for path, body in calls + fill_by_meaning(daemon)]
        copy = daemon.folder / "copy.db"
        copy.write_bytes(daemon.post("/v1/backup").content)
        with sqlite3.connect(f"file:{copy}?immutable=1", uri=True) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
        (FOLDER / f"{version}.db.xz").write_bytes(lzma.compress(copy.read_bytes()))
    (FOLDER / f"{version}.json.xz").write_bytes(lzma.compress(json.dumps(answers).encode()))


if __name__ == "__main__":
    main()
