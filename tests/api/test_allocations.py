"""Allocations fail in turn, the libraries' too: an error or the right answer, no crash and no leak.

Each chain of calls that allocates fails once; in the short form, a sample of them."""

import collections
import contextlib
import gzip
import json
import lzma
import mmap
import os
import struct

import pytest
import requests
import zstandard
from support import replay
from support.daemon import Daemon, eventually, ndjson
from support.data import ROOT
from support.samples import blobs, themed
from support.streams import DAY, HOUR, START, USUAL, Stream
from support.unattended import SANITIZER, by_length, no_jobs_left, sql
from support.webhooks import Receiver, Spikes
from support.workbooks import by_openpyxl, ods, ods_row, saved, zipped

ONE_IN = by_length(60, 1, 1)
OUT_OF_MEMORY = object()
MONITOR = "/v1/monitors/watch"
CHANGING = {"id", "created_at", "timings", "model", "added", "updated"}

TEXTS = [
    *themed(45),
    {"id": "odd", "text": "東京の空港で荷物 👍🏽 &amp; café #LostBag @air https://example.com"},
]
BY_WORDS = {"features": {"encoder": "none"}}
FITS = {
    "auto": ("texts", BY_WORDS),
    "auto_given": (
        "texts",
        {"k": 2, "params": {"themes": [{"label": "bags", "keywords": ["lost"], "documents": ["d0"]}]}},
    ),
    "auto_points": ("points", {}),
    "kmeans": ("points", {"algorithm": "kmeans", "k": [2, 3]}),
    "spherical_kmeans": ("texts", {"algorithm": "spherical_kmeans", "k": 3, "features": {"ngrams": [1, 2]}}),
    "kmodes": ("points", {"algorithm": "kmodes", "k": 3}),
    "gmm": ("points", {"algorithm": "gmm", "k": 3, "params": {"covariance": "full"}}),
    "agglomerative": ("texts", {"algorithm": "agglomerative", "k": 3}),
    "divisive": ("texts", {"algorithm": "divisive", "k": 3, "features": {"svd": 4}}),
    "hdbscan": ("points", {"algorithm": "hdbscan"}),
    "topics": ("texts", {"algorithm": "topics", "k": 3}),
    "groups": ("texts", {"algorithm": "groups", "params": {"field": "theme"}}),
}
CORPORA = {"texts": TEXTS, "points": blobs((12, 10, 8))}
EDITS = {
    "replace": [{**document, "stars": 9} for document in themed(9)[2:6]],
    "update": [
        {"id": "d2", "stars": 9},
        {"id": "d4", "stars": 9, "text": "new"},
        {"id": "absent", "stars": 9},
    ],
}
READS = [
    "/clusters",
    "/clusters?q=gate&where.stars=1",
    "/clusters?q=(gate OR refund) -tarmac -(bag lost*)",
    "/clusters/0?from=2023-11-16T00:00:00Z",
    "/clusters/0/terms?rank=tfidf",
    "/clusters/0/documents?q=gate&format=csv",
    "/clusters/0/documents?sort=time",
    "/clusters/0/subthemes?q=gate",
    "/clusters/0/documents?subtheme=0",
    "/assignments",
    "/metrics?label_field=theme",
    "/silhouettes",
    "/selection",
    "/breakdown?field=stars",
    "/breakdown?field=sentiment_score&where.sentiment=neutral",
    "/timeline?interval=day&tz=Europe/Paris",
    "/report?by=theme&tz=Europe/Paris",
    "/report?format=html&from=2023-11-16&q=gate",
    "/dendrogram",
    "/projection",
]


class FailingDaemon(Daemon):
    """A leak shows as an exit code, through LeakSanitizer."""

    def __init__(self, *flags):
        super().__init__("--cache-bytes", 0, "--threads", 2, "--log-level", "off", *flags, checked=False)
        self.tally = collections.Counter()
        with (self.folder / "control").open("w+b") as file:
            file.truncate(8 << 20)
            self.control = mmap.mmap(file.fileno(), 4)
        self.env = {
            "FAILING_MALLOC_FILE": file.name,
            "LD_PRELOAD": f"{ROOT}/build/failing_malloc.so" + ("" if SANITIZER else " liblsan.so.0"),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    def __exit__(self, *failure):
        print(dict(self.tally))
        super().__exit__(*failure)

    def arm(self, one_in):
        """Returns whether it was still armed."""
        (was,) = struct.unpack_from("I", self.control)
        struct.pack_into("I", self.control, 0, one_in)
        return bool(was)

    def settled(self):
        """A monitor that could not follow its corpus answers 503 until it has caught up."""
        assert self.process.poll() is None, self.log.read_text()[-4000:]
        if self.get(f"{MONITOR}/clusters").status_code == 503:
            return False
        return no_jobs_left(self) and not self.get(MONITOR).json().get("pending")

    def attempt(self, method, path, **options):
        """The reply's body, or OUT_OF_MEMORY, and whether an allocation failed."""
        self.arm(ONE_IN)
        try:
            reply = self.request(method, path, timeout=60, **options)
        except requests.ConnectionError:  # with no memory for a reply, there is only hanging up
            reply = None
        failed = not self.arm(0)
        eventually(self.settled)
        if reply is None or reply.status_code == 503:
            assert failed and (reply is None or reply.json()["code"] == "out_of_memory"), reply
            return OUT_OF_MEMORY, failed
        assert reply.ok, reply.text + self.log.read_text()[-1500:]
        body = reply.json() if reply.headers.get("Content-Type") == "application/json" else reply.text
        if isinstance(body, dict) and body.get("error"):
            assert failed and body["error"]["code"] == "out_of_memory", self.log.read_text()[-1500:]
            return OUT_OF_MEMORY, failed
        return body, failed

    def in_turn(self, method, path, gist=lambda body: body, **options):
        """Repeats a request until nothing in it is left to fail. All that succeed must agree."""
        answers, failed = {}, True
        while failed:
            body, failed = self.attempt(method, path, **options)
            self.tally["failures"] += failed
            self.tally["errors"] += body is OUT_OF_MEMORY
            if body is not OUT_OF_MEMORY:
                answer = json.dumps(lasting(gist(body)))
                answers.setdefault(answer, self.log.stat().st_size)
        for other, logged in answers.items():
            assert other == answer, self.log.read_text()[:logged][-1500:]
        return body

    def job_in_turn(self, path, spec, gist):
        return self.in_turn("POST", f"{path}?wait=60", gist, json=spec)

    def fit_in_turn(self, corpus, spec):
        def clusters(job):
            return self.read(f"/v1/models/{job['model']}/clusters")

        return "/v1/models/" + self.job_in_turn(f"/v1/corpora/{corpus}/models", spec, clusters)["model"]


def lasting(body):
    return {key: body[key] for key in body if key not in CHANGING} if isinstance(body, dict) else body


@pytest.fixture(scope="module")
def failing(tiny):
    with FailingDaemon("--encoder", tiny, "--webhook-hosts", "127.0.0.1") as daemon:
        daemon.read("/healthz")  # it has finished starting
        assert "cannot be preloaded" not in daemon.log.read_text()
        daemon.arm(1)
        with contextlib.suppress(requests.ConnectionError):
            daemon.get("/healthz")
        assert not daemon.arm(0), "no allocation was made to fail"
        yield daemon


@pytest.fixture
def filled(failing):
    for corpus, documents in CORPORA.items():
        failing.upload(corpus, documents)
    return failing


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (ndjson(TEXTS), {"Idempotency-Key": "once"}),
        (gzip.compress(json.dumps({"documents": TEXTS}).encode()), {"Content-Encoding": "gzip"}),
        ((ROOT / "tests/fixtures/exports/listening_utf16.tsv").read_bytes(), {"Content-Type": "text/csv"}),
        ((ROOT / "tests/fixtures/exports/mastodon.json").read_bytes(), {}),
        (b'{"a": {"b": [{"Case ID": 1, "x": "it came late again", "y": "it was cold too"}]}}', {}),
        (b"Case ID,Said,On\n1,it came late again,2025-06-10\n", {}),
    ],
    ids=["ndjson", "gzip", "table", "export", "nested", "guessed"],
)
def test_an_upload(failing, name, body, headers):
    def stored(_):
        return failing.items(f"/v1/corpora/{name}/documents")

    failing.in_turn("POST", f"/v1/corpora/{name}/documents", stored, data=body, headers=headers)


def test_an_upload_in_a_zip(name):
    """libzip 1.7 loses a layer of its own when it has no memory to open a file. It has no frame pointers, so
    telling that leak from others takes the slow unwinder, and a daemon of its own."""
    packed = {
        "a.csv.xz": lzma.compress(b"id,text,n\n1,a,2"),
        "b.csv.zst": zstandard.compress(b"id,text\n2,b"),
    }
    book = by_openpyxl(Cover=[["Notes"]], Notes=[["id", "text"], [1, "late"]])
    daemon = FailingDaemon()
    known = daemon.folder / "known-leaks"
    known.write_text("leak:^zip_fopen_index\n")
    daemon.env["LSAN_OPTIONS"] = f"suppressions={known}:fast_unwind_on_malloc=0"
    with daemon:
        for n, body in enumerate(
            [saved(book), ods(ods_row("id", "text") + ods_row("1", "late")), zipped(packed)]
        ):
            test_an_upload(daemon, f"{name}-{n}", body, {})


@pytest.mark.parametrize("mode", EDITS)
def test_an_edit_of_stored_documents(failing, name, mode):
    """Each attempt starts from the same documents, and leaves them as they were or wholly edited."""
    path, failed = f"/v1/corpora/{name}/documents", True

    def stored():
        return {item["id"]: (item["text"], item["fields"]) for item in failing.items(path)}

    failing.upload(name, themed(9))
    before = stored()
    after = before | {
        edit["id"]: (edit.get("text", before[edit["id"]][0]), {**before[edit["id"]][1], "stars": 9})
        for edit in EDITS[mode]
        if edit["id"] in before
    }
    while failed:
        failing.upload(name, themed(9))
        body, failed = failing.attempt("POST", path, json=EDITS[mode], params={"mode": mode})
        assert stored() in ([before, after] if body is OUT_OF_MEMORY else [after])


@pytest.mark.parametrize("fit", FITS)
def test_an_algorithm(filled, fit):
    corpus, spec = FITS[fit]
    model = filled.fit_in_turn(corpus, spec)
    filled.in_turn("GET", f"{model}/assignments")
    filled.in_turn("POST", f"{model}/predict", json=CORPORA[corpus][-5:])


def test_no_algorithm_is_left_out(daemon):
    assert {algorithm["name"] for algorithm in daemon.items("/v1/algorithms")} <= set(FITS)


@pytest.mark.parametrize("read", READS)
def test_a_read(filled, read):
    filled.in_turn("GET", filled.fit("texts", algorithm="kmeans", k=[3, 4]) + read)


def test_subthemes(failing, name):
    failing.upload(name, themed(150))
    cluster = failing.fit(name, k=1) + "/clusters/0"
    failing.call("DELETE", f"/v1/corpora/{name}/documents/d0")
    assert len(failing.in_turn("GET", f"{cluster}/subthemes")["items"]) > 1


def test_reads_after_a_deletion(failing, name):
    failing.upload(name, TEXTS)
    model = failing.fit(name, algorithm="agglomerative", k=12)
    features = (
        "/v1/vectorizations/" + failing.run_job(f"/v1/corpora/{name}/vectorizations", {})["vectorization"]
    )
    failing.call("DELETE", f"/v1/corpora/{name}/documents/odd")
    for path in (f"{model}/clusters", f"{features}/vocabulary", f"{features}/matrix"):
        failing.in_turn("GET", path)
    failing.upload(name, TEXTS[-2:])
    failing.in_turn("GET", f"{model}/clusters")


@pytest.mark.parametrize("fit", ["auto", "topics", "kmeans", "kmodes"])
def test_reads_of_a_model_that_has_lost_a_cluster(failing, name, fit):
    corpus, spec = FITS[fit]
    failing.upload(name, CORPORA[corpus])
    model = failing.fit(name, **spec)
    lost = {"texts": {"where.theme": "refund"}, "points": {"where.blob": "b0"}}[corpus]
    failing.in_turn("DELETE", f"/v1/corpora/{name}/documents", lambda _: None, params=lost)
    for read in READS if fit == "auto" else ["/clusters", "/clusters?from=0", "/assignments"]:
        failing.in_turn("GET", model + read)
    failing.in_turn("POST", f"{model}/predict", json=CORPORA[corpus][-5:])


def test_the_other_jobs_and_one_call(filled):
    model = filled.fit("texts", algorithm="agglomerative", k=4)
    for path, spec, kind in [
        ("/v1/corpora/texts/vectorizations", {}, "vectorization"),
        (f"{model}/cuts", {"k": 2}, "model"),
        (f"{model}/regressions", {"target": "stars"}, "regression"),
    ]:
        filled.job_in_turn(path, spec, lambda job, kind=kind: filled.read(f"/v1/{kind}s/{job[kind]}"))
    filled.in_turn("POST", "/v1/cluster", json={"algorithm": "kmeans", "k": 3, "documents": TEXTS})
    query = {"algorithm": "kmeans", "k": 3, "features.ngrams": "1,1", "filter.q": "-none", "format": "csv"}
    filled.in_turn("POST", "/v1/cluster", params=query, json=TEXTS)


def unseen(documents, name):
    """With texts that have no stored vector yet."""
    return [{**document, "text": f"{document['text']} {name}"} for document in documents]


@pytest.mark.parametrize("sample", [100, "all"])
def test_a_fit_by_meaning(failing, name, sample):
    failing.upload(name, unseen(themed(130) + TEXTS[-1:], name))
    model = failing.fit_in_turn(name, {"features": {"encode_sample": sample}})
    assert (failing.read(model)["features"]["encoded"] == 100) == (sample == 100)
    failing.in_turn("POST", f"{model}/predict", json=TEXTS[-5:])
    failing.call("DELETE", f"/v1/corpora/{name}/documents/odd")
    for read in ("/clusters", "/projection"):
        failing.in_turn("GET", model + read)


def test_a_search(failing, name):
    failing.upload(name, unseen(TEXTS, name))
    for query in ("text=lost bag", "like=d1&q=gate OR refund&format=csv"):
        failing.in_turn("GET", f"/v1/corpora/{name}/search?{query}")


def test_the_encoding_job(failing, name):
    failing.upload(name, unseen(TEXTS, name))
    failing.job_in_turn(
        f"/v1/corpora/{name}/encodings", {}, lambda _: failing.read(f"/v1/corpora/{name}/search", like="d1")
    )


def test_embeddings(failing):
    failing.in_turn("GET", "/v1/encoders")
    for count in (1, len(TEXTS)):
        texts = [document["text"] for document in TEXTS[-count:]]
        failing.in_turn("POST", "/v1/embeddings", json={"input": texts})


@pytest.mark.parametrize("encoder", ["none", "tiny"])
def test_a_monitor(failing, name, encoder):
    documents = f"/v1/corpora/{name}/documents"
    failing.delete(MONITOR)
    failing.upload(name, unseen(TEXTS, name))
    settings = {"corpus": name, "refit": "manual", "model": {"k": 3, "features": {"encoder": encoder}}}
    settings["watches"] = [{"name": "gate", "filter": {"q": "gate"}}]
    settings["watches"] += [{"name": "bags", "text": "bag suitcase"}] * (encoder != "none")
    failing.in_turn("PUT", MONITOR, lambda made: made["window"], json=settings)

    def sizes(_):
        return [cluster["size"] for cluster in failing.items(f"{MONITOR}/clusters")]

    failing.job_in_turn(f"{MONITOR}/refits", None, sizes)
    failing.in_turn("POST", documents, sizes, json=unseen(themed(60)[45:], name))
    for mode, edits in EDITS.items():
        failing.in_turn("POST", f"{documents}?mode={mode}", sizes, json=edits)
    failing.in_turn("DELETE", f"{documents}?q=tarmac", sizes)
    failing.job_in_turn(f"{MONITOR}/refits", None, sizes)
    for read in ("/clusters", "/clusters?q=gate&where.stars=1", "/events", "/timeline", "/assignments"):
        failing.in_turn("GET", MONITOR + read)
    failing.in_turn("GET", f"{MONITOR}/events/1/documents")
    failing.in_turn("GET", f"{MONITOR}/report?format=markdown&by=stars")
    failing.in_turn("PATCH", f"{MONITOR}/clusters/0", json={"label": "mine"})


@pytest.mark.parametrize("encoder", ["none", "tiny"])
def test_a_refit_that_has_much_to_change(failing, name, encoder):
    """A subject is new, a text is much copied, one cluster is named and another has two subjects. A refit
    that goes through leaves none of that to do, so the monitor is then made again."""
    stream = Stream()
    first = stream.take(120, [*USUAL, "meal"])
    first = [{**d, "text": d["text"] + " flight" * (d["label"] in ("meal", "delay"))} for d in first]
    later = stream.take(160, [*USUAL, "meal"], START + DAY) + stream.take(
        25, ["outage"], START + 2 * DAY, HOUR
    )
    new = later[-1]["id"]
    later += [{**later[0], "id": f"copy{n}", "text": "my hamster flew the plane"} for n in range(40)]
    settings = {"corpus": name, "refit": "manual", "model": {"features": {"encoder": encoder}}}

    def prepare():
        failing.delete(MONITOR)
        failing.delete(f"/v1/corpora/{name}")
        failing.call("PUT", MONITOR, json=settings)
        failing.upload(name, first)
        failing.run_job(f"{MONITOR}/refits", None)
        failing.upload(name, later)
        known = replay.assignments(failing, MONITOR)
        assert known["m1"] == known["m3"]
        failing.call("PATCH", f"{MONITOR}/clusters/{known['m2']}", json={"label": "mine"})
        failing.call("POST", f"{MONITOR}/clusters/{known['m2']}/documents", json={"ids": ["m0"]})

    answers, failed = [], True
    while failed:
        prepare()
        body = OUT_OF_MEMORY
        while body is OUT_OF_MEMORY:
            body, failed = failing.attempt("POST", f"{MONITOR}/refits?wait=60")
            failing.tally["failures"] += failed
        answers.append(replay.assignments(failing, MONITOR))
    assert all(answer == answers[-1] for answer in answers)
    assert answers[-1]["m1"] != answers[-1]["m3"]
    assert answers[-1][new] not in {answers[-1][document["id"]] for document in first}


def test_steering_a_monitor(failing, name):
    """Each try that goes through is undone, so that the next starts alike."""
    failing.delete(MONITOR)
    failing.upload(name, TEXTS)
    themes = [{"label": "bags", "keywords": ["lost"], "documents": ["d0"]}]
    settings = {"corpus": name, "refit": "manual", "model": {"params": {"themes": themes}}}
    failing.in_turn("PUT", MONITOR, lambda made: made["model"], json=settings)
    failing.run_job(f"{MONITOR}/refits", None)

    def undo_all():
        for edit in failing.items(f"{MONITOR}/edits"):
            failing.attempt("DELETE", f"{MONITOR}/edits/{edit['id']}")
        for edit in failing.items(f"{MONITOR}/edits"):
            failing.call("DELETE", f"{MONITOR}/edits/{edit['id']}")
        for cluster in failing.items(f"{MONITOR}/clusters"):
            if cluster["label"] == "gates":
                failing.attempt("DELETE", f"{MONITOR}/clusters/{cluster['id']}")
                failing.delete(f"{MONITOR}/clusters/{cluster['id']}")
                eventually(failing.settled)

    for path, body in {
        "/0/documents": {"ids": ["d1", "d2"]},
        "/1/merge": {"into": 0},
        "/1/split?wait=60": {"k": 2},
        "": {"label": "gates", "documents": ["d4"]},
    }.items():
        while failing.attempt("POST", f"{MONITOR}/clusters{path}", json=body)[1]:
            undo_all()
        failing.in_turn("GET", f"{MONITOR}/edits")
        undo_all()
    failing.call("POST", f"{MONITOR}/clusters/0/documents", json={"ids": ["d1", "d4"]})
    failing.job_in_turn(f"{MONITOR}/refits", None, lambda _: replay.assignments(failing, MONITOR)["d1"])
    failing.in_turn("GET", f"{MONITOR}/themes")


@pytest.mark.parametrize("form", ["json", "slack"])
def test_webhooks(failing, name, form):
    """Whatever fails, a receiver gets only whole messages, and gets every event."""
    with Receiver() as receiver:
        spikes = Spikes(failing, name, {"url": receiver.url, "format": form, "secret": receiver.secret})
        failing.in_turn("PUT", spikes.path, lambda made: made["webhooks"], json=spikes.settings)
        failed = True
        while failed:
            _, failed = failing.attempt("POST", f"{spikes.webhook}/test?wait=60")
        for _ in range(by_length(2, 12, 12)):
            spikes.next()
            failing.arm(ONE_IN)
            eventually(lambda: sql(failing, "SELECT * FROM webhook_queue") == [])
            eventually(lambda: sql(failing, "SELECT * FROM webhook_deliveries WHERE state = 0") == [])
            failing.arm(0)
        failing.in_turn("GET", f"{spikes.webhook}/deliveries")
        sent = {item["id"] for item in spikes.deliveries() if item["events"]}
        assert sent and sent <= {call.id for call in receiver.calls if receiver.verified(call)}
        failing.delete(spikes.path)
