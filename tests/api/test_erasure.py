"""What only deleted documents held is served no more at once, and soon leaves the disk."""

import contextlib
import lzma
import random
import sqlite3

import pytest
from support import formats, replay
from support.daemon import Daemon, eventually
from support.samples import themed
from support.streams import START

SECRETS = ("quillon", "narcolep", "hushid", "wardnumber", "zzgown", "ingrown")
MODELS = [
    {},
    {"algorithm": "topics", "k": 4},
    {"algorithm": "agglomerative", "k": 4, "features": {"ngrams": [1, 2]}},
    {"algorithm": "kmodes", "k": 4},
    {"algorithm": "groups", "params": {"field": "author"}},
]
READS = "clusters timeline dendrogram assignments silhouettes selection metrics?label_field=author projection"
READS += " report?by=author"


def forty_posts():
    """By one author, whose name, illness, ids and one field occur nowhere else."""
    pick = random.Random(0)
    return [
        {
            "id": f"hushid{number}",
            "text": f"Quillon narcolepsy {pick.choice(['ingrown', 'zzgown', 'zzgooown'])}",
            "timestamp": 1700000000000 + number,
            "author": "quillon",
            "wardnumber": "zzgown",
            "stars": 5,
        }
        for number in range(40)
    ]


def make_everything(daemon, name):
    """The paths of all that can be read."""
    public = [{**document, "author": document["theme"]} for document in themed()]
    daemon.upload(
        name, [document for pair in zip(public, forty_posts() * 3, strict=False) for document in pair]
    )
    features = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {})["vectorization"]
    models = [daemon.fit(name, **spec) for spec in [*MODELS, {"k": 4, "vectorization": features}]]
    models.append("/v1/models/" + daemon.run_job(f"{models[2]}/cuts", {"k": 3})["model"])
    regression = daemon.run_job(f"{models[0]}/regressions", {"target": "stars"})["regression"]
    failed = daemon.call(
        "POST", f"{models[0]}/regressions?wait=60", json={"target": "author", "positive": "x"}
    )
    assert "quillon" in failed["error"]["detail"]
    models.append(replay.start(daemon, name, window="3650d"))
    daemon.run_job(f"{models[-1]}/refits", {})
    paths = [f"/v1/regressions/{regression}", f"/v1/corpora/{name}", f"/v1/corpora/{name}/models"]
    paths += [f"/v1/vectorizations/{features}/{part}" for part in ("vocabulary", "rows")]
    for model in models:
        paths += [f"{model}/{read}" for read in READS.split() if "kmodes" not in daemon.get(model).text]
        paths += [model, f"{model}/clusters"]
        for cluster in daemon.items(f"{model}/clusters"):
            paths += [f"{model}/clusters/{cluster['id']}/terms?rank={rank}" for rank in ("tfidf", "lift")]
    return paths, models


def secrets_in(text):
    return [secret for secret in SECRETS if secret in text.lower()]


def on_disk(daemon):
    files = b"".join(path.read_bytes() for path in daemon.data_dir.glob("kindred.db*"))
    return (files + daemon.post("/v1/backup").content).decode("latin-1")


def hurry(daemon):
    """Restarts it with every redaction due."""
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "kindred.db")) as database, database:
        database.execute("UPDATE results SET redaction_due = 1 WHERE bundle")
    daemon.start()


def test_forty_posts_leave_every_reply_at_once_and_the_disk_within_a_minute(name):
    with Daemon() as daemon:
        paths, models = make_everything(daemon, name)

        def replies():
            predicted = [daemon.post(f"{model}/predict", json=forty_posts()[:1]).json() for model in models]
            labels = [item.get("label") for reply in predicted for item in reply["items"]]
            return {path: daemon.get(path).text for path in paths}, str(labels)

        assert secrets_in(str(replies())) == list(SECRETS)
        daemon.call("DELETE", f"/v1/corpora/{name}/documents?where.author=quillon")
        served, labels = replies()
        assert [path for path, text in served.items() if secrets_in(text)] == []
        assert secrets_in(labels) == []
        eventually(lambda: not secrets_in(on_disk(daemon)), 60, pause=1)
        assert replies()[0] == served


def test_results_work_on_after_they_are_redacted(name):
    with Daemon() as daemon:
        _, models = make_everything(daemon, name)
        kept = themed(3)
        before = [daemon.call("POST", f"{model}/predict", json=kept) for model in models[:3]]
        daemon.call("DELETE", f"/v1/corpora/{name}/documents?where.author=quillon")
        hurry(daemon)
        eventually(lambda: not secrets_in(on_disk(daemon)), pause=0.1)
        assert [daemon.call("POST", f"{model}/predict", json=kept) for model in models[:3]] == before
        (features,) = daemon.items(f"/v1/corpora/{name}/vectorizations")
        model = daemon.fit(name, algorithm="kmeans", k=3, vectorization=features["id"])
        assert [cluster["size"] for cluster in daemon.items(f"{model}/clusters")] == [30] * 3
        cut = daemon.run_job(f"{models[2]}/cuts", {"k": 4})["model"]
        assert daemon.read(f"/v1/models/{cut}")["documents"] == 90
        again = daemon.call("DELETE", f"/v1/corpora/{name}/documents?where.wardnumber=zzgown")
        assert again["deleted"] == 0


def test_what_is_made_from_an_older_result_has_none_of_it(daemon, name):
    daemon.upload(name, themed() + forty_posts())
    features = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {})["vectorization"]
    parent = daemon.fit(name, algorithm="topics", k=4)
    daemon.call("DELETE", f"/v1/corpora/{name}/documents?where.author=quillon")
    cut = "/v1/models/" + daemon.run_job(f"{parent}/cuts", {"k": 2})["model"]
    for model in cut, daemon.fit(name, algorithm="topics", k=3, vectorization=features):
        assert daemon.read(model)["documents"] == 90
        assert secrets_in(daemon.get(f"{model}/clusters/0/terms?rank=probability").text) == []


def test_a_word_leaves_the_cluster_that_lost_it_and_takes_a_spelling_that_remains(daemon, name):
    texts = {
        "a": "luggage carousels",
        "b": "luggage carousels",
        "c": "luggage carousel",
        "d": "quillon luggage",
    }
    documents = [{"id": id, "text": text, "group": "one"} for id, text in texts.items()]
    daemon.upload(name, [*documents, {"id": "e", "text": "quillon refund", "group": "two"}])
    model = daemon.fit(
        name, algorithm="groups", params={"field": "group"}, features={"min_df": 0, "max_df": 1.0}
    )

    def terms():
        return [{term["term"] for term in cluster["terms"]} for cluster in daemon.items(f"{model}/clusters")]

    assert terms() == [{"luggage", "carousels", "quillon"}, {"quillon", "refund"}]
    daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"where.id": ["a", "b", "d"]})
    assert terms() == [{"luggage", "carousel"}, {"quillon", "refund"}]


def test_a_value_goes_when_it_is_edited_and_a_centre_with_its_last_document(daemon, name):
    rows = [{"id": f"r{n}", "pay": 10 + n % 3, "town": "ash"} for n in range(20)]
    daemon.upload(name, [*rows, {"id": "rich", "pay": 987654, "town": "quillon"}])
    by_pay, by_town = (
        daemon.fit(name, algorithm="kmeans", k=2),
        daemon.fit(name, algorithm="kmodes", k=2, features={"fields": ["town"]}),
    )
    assert daemon.read(f"{by_town}/clusters/1")["modes"] == {"town": "quillon"}
    daemon.upload(name, [{"id": "rich", "town": "elsewhere"}], mode="update")
    edited = daemon.read(f"{by_town}/clusters/1")
    assert (edited["modes"], edited["label"]) == ({"town": None}, "cluster 1")
    assert daemon.read(f"{by_pay}/clusters/1")["center"] == {"pay": pytest.approx(987654)}
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/rich")
    assert daemon.read(f"{by_pay}/clusters/1")["center"] == {"pay": None}


def test_a_deletion_takes_nothing_that_other_documents_hold(daemon, name):
    daemon.upload(name, [*themed(), {**themed()[0], "id": "copy", "timestamp": START}])
    models = [daemon.fit(name, **spec) for spec in MODELS[:4]]

    def described():
        return [
            (c["label"], c["terms"], c.get("modes")) for m in models for c in daemon.items(f"{m}/clusters")
        ]

    before = described()
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/copy")
    assert described() == before


def test_what_format_4_stored_is_erased_too():
    daemon = Daemon()
    daemon.data_dir.mkdir()
    (daemon.data_dir / "kindred.db").write_bytes(lzma.decompress((formats.FOLDER / "4.db.xz").read_bytes()))
    with daemon:
        assert "voucher" in on_disk(daemon)
        daemon.call("DELETE", "/v1/corpora/texts/documents?where.theme=refund")
        hurry(daemon)
        eventually(
            lambda: not any(word in on_disk(daemon) for word in ("voucher", "refund", "money")), pause=0.1
        )
