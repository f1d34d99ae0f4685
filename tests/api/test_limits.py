"""Each limit just above its value, the default where that is cheap, in a daemon capped in memory and time."""

import contextlib
import gzip
import json
import random
import re
import resource
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import requests
from support import encoders, replay
from support.daemon import Daemon, eventually, ndjson
from support.data import ROOT
from support.samples import mentions, themed
from support.unattended import ENDLESS, LENGTH, SANITIZER, by_length, sql, uniform_points
from support.wire import Wire, metric

DEFAULTS = {
    key: int(value)
    for key, value in re.findall(
        r"^#(\S+) = (\d+)$", (ROOT / "config/kindred.conf").read_text(), re.MULTILINE
    )
}
DOCUMENTS, MODELS = "/v1/corpora/c/documents", "/v1/corpora/c/models"


@contextlib.contextmanager
def capped(*flags, megabytes=160, seconds=30):
    """The kernel enforces the processor time. The memory is the resident peak, looked at afterwards."""
    with Daemon("--threads", 2, *flags) as daemon:
        if not SANITIZER:
            resource.prlimit(daemon.process.pid, resource.RLIMIT_CPU, (seconds, seconds))
            resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (4 << 30, 4 << 30))
        yield daemon
        assert daemon.read("/healthz")["status"] == "ok"
        print(f"peak {daemon.memory_mb():.0f} MB")
        assert SANITIZER or daemon.memory_mb() < megabytes


def padded(start, size, end):
    return start + b" " * (size - len(start) - len(end)) + end


def timeline(buckets):
    return f"/v1/models/1/timeline?interval=minute&from=1700000040000&to={1700000040000 + 60000 * buckets}"


# By setting: the request that has a given amount of what it limits, and the status past the limit.
REQUESTS = {
    "max-json-bytes": (lambda n: ("POST", MODELS, padded(b'{"k": 2', n, b"}")), 413),
    "max-document-bytes": (lambda n: ("POST", DOCUMENTS, b"text\n" + b"x" * n), 413),
    "max-nesting": (lambda n: ("POST", DOCUMENTS, b'{"a":' * n + b"1" + b"}" * n), 422),
    "max-fields": (lambda n: ("POST", "/v1/corpora/d/documents", ndjson([dict.fromkeys(range(n), 1)])), 413),
    "max-sync-documents": (lambda n: ("POST", "/v1/models/1/predict", b'"gate"\n' * n), 413),
    "max-timeline-buckets": (lambda n: ("GET", timeline(n), None), 422),
    "limit": (lambda n: ("GET", f"{DOCUMENTS}?limit={n}", None), 422),
    "wait": (lambda n: ("GET", f"/v1/jobs/1?wait={n}", None), 422),
}


@pytest.mark.parametrize("setting", REQUESTS)
def test_a_request_at_the_limit_passes_and_one_above_is_refused(setting):
    limit, (make, status) = {**DEFAULTS, "limit": 10000, "wait": 3600}[setting], REQUESTS[setting]
    with capped() as daemon:
        daemon.upload("c", themed())
        daemon.fit("c", algorithm="kmeans", k=3)
        replies = []
        for method, path, body in (make(limit + 1), make(limit)):
            replies.append(daemon.request(method, path, data=body))
        assert (replies[0].status_code, replies[1].ok) == (status, True), replies[1].text[:300]
        assert str(limit) in replies[0].json()["detail"].replace(",", "")


def test_k():
    with capped() as daemon:
        daemon.upload("c", uniform_points(DEFAULTS["max-k"] + 1))
        reply = daemon.post(MODELS, json={"algorithm": "kmeans", "k": DEFAULTS["max-k"] + 1})
        assert (reply.status_code, reply.json()["field"]) == (422, "k")
        assert daemon.post(MODELS, json={"algorithm": "kmeans", "k": DEFAULTS["max-k"]}).ok


def test_a_body_and_headers_are_refused_unread():
    with capped() as daemon:
        with Wire(daemon) as wire:
            reply = wire.begin("POST", DOCUMENTS, {"Content-Length": DEFAULTS["max-body-bytes"] + 1}).reply()
            assert (reply.status, reply.json["code"]) == (413, "body_too_large")
        with Wire(daemon) as wire:
            wire.begin("GET", "/healthz", {"X-Padding": "x" * 32768})
            assert wire.socket.recv(12) == b"HTTP/1.1 431"


def test_a_body_after_decompression():
    limit, zipped = 16 << 20, {"Content-Encoding": "gzip"}
    line = json.dumps("x" * 1021).encode() + b"\n"
    body = line * (limit // len(line))
    with capped("--max-body-bytes", limit) as daemon:
        assert daemon.post(DOCUMENTS, data=gzip.compress(body + b"\n", 1), headers=zipped).status_code == 413
        assert daemon.get("/v1/corpora/c").status_code == 404
        assert daemon.upload("c", gzip.compress(body, 1), zipped)["total"] == limit // len(line)


def test_connections():
    limit = 50 if LENGTH == "short" else DEFAULTS["max-connections"]
    resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
    with capped("--max-connections", limit, megabytes=200) as daemon, contextlib.ExitStack() as wires:
        eventually(lambda: metric(daemon, "kindred_http_connections") == 1)
        for _ in range(limit - 1):
            assert wires.enter_context(Wire(daemon)).begin("GET", "/healthz").reply().status == 200
        refusal = wires.enter_context(Wire(daemon)).begin("GET", "/healthz").reply()
        assert (refusal.status, refusal.getheader("Retry-After")) == (503, "5")


def test_the_queue():
    limit = 5 if LENGTH == "short" else DEFAULTS["max-queued-jobs"]
    with capped("--max-queued-jobs", limit, "--workers", 1, "--threads", 1) as daemon:
        daemon.upload("c", uniform_points(5000))
        daemon.post(MODELS, json=ENDLESS)
        eventually(lambda: metric(daemon, "kindred_jobs_running") == 1)
        replies = [daemon.post(MODELS, json=ENDLESS) for _ in range(limit + 1)]
        assert [reply.status_code for reply in replies] == [202] * limit + [429]
        assert replies[-1].headers["Retry-After"]


def test_a_job_s_memory():
    def submit(*flags):
        with capped(*flags) as daemon:
            daemon.upload("c", uniform_points(5000))
            return daemon.post(MODELS, json={"algorithm": "kmeans", "k": 3}, params={"wait": 60}).json()

    needed = submit()["estimated_memory"]
    assert submit("--max-job-memory-bytes", needed)["state"] == "succeeded"
    assert submit("--max-job-memory-bytes", needed - 1)["code"] == "memory_limit"


def test_a_job_s_time_and_a_call_s():
    with capped("--max-job-seconds", 1) as daemon:
        daemon.upload("c", uniform_points(5000))
        job = daemon.call("POST", MODELS, json=ENDLESS)
        reply = daemon.post("/v1/cluster", json={**ENDLESS, "documents": uniform_points(5000)})
        assert (reply.status_code, reply.json()["code"]) == (413, "time_limit")
        assert daemon.read(f"/v1/jobs/{job['id']}", wait=60)["error"]["code"] == "time_limit"


@pytest.mark.concurrent
def test_huge_jobs_wait_for_room_and_starve_neither_small_ones_nor_calls():
    with Daemon("--workers", 2, "--threads", 2, "--max-job-memory-bytes", "20M") as daemon:
        daemon.upload("c", uniform_points(15000))
        huge = [daemon.call("POST", MODELS, json=ENDLESS) for _ in range(2)]
        assert huge[0]["estimated_memory"] > 20e6 / 7
        daemon.upload("small", themed())
        assert daemon.read(daemon.fit("small", k=3))["k"] == 3
        assert daemon.call("POST", "/v1/cluster", json={"k": 3, "documents": themed()})["k"] == 3
        assert [daemon.read(f"/v1/jobs/{job['id']}")["state"] for job in huge] == ["running", "queued"]


def test_calls_share_the_jobs_memory_and_end_at_sigterm():
    """Each call takes over half of the limit, so one runs and the others are told to come back."""
    body = json.dumps({**ENDLESS, "documents": prose(5000)}).encode()
    with Daemon() as daemon:
        daemon.upload("c", prose(5000))
        needed = daemon.call("POST", MODELS, json=ENDLESS)["estimated_memory"]
    with Daemon("--threads", 1, "--max-job-memory-bytes", needed * 3 // 2) as daemon, Wire(daemon) as first:
        first.begin("POST", "/v1/cluster", {"Content-Length": len(body)}).send(body)
        eventually(lambda: metric(daemon, "kindred_jobs_memory_bytes") == needed)
        second = daemon.post("/v1/cluster", data=body)
        assert (second.status_code, second.json()["code"]) == (429, "memory_busy")
        daemon.stop()
        assert first.reply().status == 503


@pytest.mark.concurrent
def test_long_calls_hold_up_no_deletion_and_end_when_their_clients_leave():
    body = json.dumps({**ENDLESS, "documents": uniform_points(5000)}).encode()
    with Daemon("--threads", 1) as daemon:
        daemon.upload("c", themed())
        with contextlib.ExitStack() as wires:
            for _ in range(8):
                wire = wires.enter_context(Wire(daemon))
                wire.begin("POST", "/v1/cluster", {"Content-Length": len(body)}).send(body)
            daemon.call("DELETE", f"{DOCUMENTS}/d0", timeout=60)
        eventually(lambda: metric(daemon, "kindred_http_connections") == 1)


@pytest.mark.skipif(LENGTH == "short", reason="too slow for the short form")
def test_sigterm_ends_a_long_prediction():
    text = " ".join(mention["text"] for mention in mentions()[:40])
    body = gzip.compress(ndjson([text]) * 1000) * 100
    with Daemon("--threads", 1) as daemon, ThreadPoolExecutor(8) as threads:
        daemon.upload("c", mentions()[:1000])
        url = daemon.url + daemon.fit("c", algorithm="topics", k=20) + "/predict"
        replies = [threads.submit(requests.post, url, data=body, timeout=600) for _ in range(3)]
        eventually(lambda: daemon.memory_mb() > 500)
        daemon.stop()
        assert {reply.result().status_code for reply in replies} <= {200, 429, 503}
        print([reply.result().status_code for reply in replies])


def test_a_damaged_model_is_named_and_can_be_replaced():
    with Daemon() as daemon:
        daemon.upload("c", themed())
        model = daemon.fit("c", k=3)
        daemon.stop()
        sql(daemon, "UPDATE bundle_pieces SET bytes = zeroblob(length(bytes))")
        daemon.start()
        for reply in (daemon.get(f"{model}/clusters"), daemon.post(f"{model}/predict", json=["gate"])):
            assert (reply.status_code, reply.json()["code"]) == (500, "damaged")
        daemon.call("DELETE", model)
        assert len(daemon.items(daemon.fit("c", k=3) + "/clusters")) == 3


def prose(count):
    """Words drawn by Zipf's law from a large vocabulary, shifted by theme."""
    ranks = np.random.default_rng(0).zipf(1.15, (count, 30)) % 200_000 + np.arange(count)[:, None] % 20 * 50
    letters = str.maketrans("0123456789", "ghklmnprtz")
    return [{"text": " ".join(f"{rank:x}oq" for rank in row).translate(letters)} for row in ranks.tolist()]


def posts(count):
    """English that an encoder can read, with few copies."""
    pick, texts = random.Random(0), [mention["text"] for mention in mentions()]
    return [{"text": " ".join(pick.sample(texts, 2))} for _ in range(count)]


def measured(make):
    """A daemon for documents of that kind."""
    return Daemon("--threads", 2, *["--encoder", encoders.pulled()] if make is posts else [], checked=False)


def vectors(count):
    pick = np.random.default_rng(0)
    points = pick.normal(size=(count, 32)) + 4 * pick.normal(size=(20, 32))[np.arange(count) % 20]
    return [{"vector": point} for point in points.round(3).tolist()]


def table(count):
    pick = random.Random(0)
    return [{column: f"v{pick.randrange(6)}" for column in "abcdefgh"} for _ in range(count)]


ESTIMATED = [
    (prose, {"algorithm": "spherical_kmeans", "k": 20}),
    (vectors, {"algorithm": "kmeans", "k": 20}),
    (prose, {}),
    (vectors, {}),
    (prose, {"algorithm": "topics", "k": 20}),
    (prose, {"algorithm": "divisive", "k": 20}),
    (prose, {"algorithm": "kmeans", "k": 20, "features": {"ngrams": [1, 2], "min_docs": 1}}),
    (prose, {"algorithm": "kmeans", "k": 20, "features": {"svd": 50}}),
    (vectors, {"algorithm": "gmm", "k": 20}),
    (vectors, {"algorithm": "agglomerative", "k": 20}),
    (vectors, {"algorithm": "hdbscan"}),
    (table, {"algorithm": "kmodes", "k": 20}),
    (posts, {}),
    (posts, {"params": {"themes": [{"label": "lost bags"}, {"label": "delays"}]}}),
]


@pytest.mark.heavy
@pytest.mark.parametrize(("make", "spec"), ESTIMATED[:2] if LENGTH == "short" else ESTIMATED)
def test_a_job_stays_within_its_estimate(make, spec):
    with measured(make) as daemon:
        daemon.upload("c", make(by_length(10_000, 10_000, 50_000)))
        daemon.upload("first", make(100))
        daemon.stop()
        daemon.start()
        daemon.fit("first", **spec)  # brings in the libraries' code and tables
        before = daemon.memory_mb("VmRSS")
        estimate = daemon.run_job(MODELS, spec)["estimated_memory"] / 2**20
        used = daemon.memory_mb() - before
        print(f"{make.__name__} {spec}: {used:.0f} MB used, {estimate:.0f} MB estimated")
        assert used <= estimate


REFITTED = [
    (vectors, {"algorithm": "kmeans", "k": 20}),
    (prose, {"algorithm": "spherical_kmeans", "k": 20}),
    (prose, {}),
    (prose, {"k": 200}),
    (vectors, {}),
    (posts, {}),
    (prose, {"params": {"themes": [{"label": post["text"][:100]} for post in prose(20)]}}),
]


@pytest.mark.heavy
@pytest.mark.parametrize(("make", "model"), REFITTED[:1] if LENGTH == "short" else REFITTED)
def test_a_later_refit_stays_within_its_estimate(make, model):
    """Whatever the algorithm, it is a fit by `auto` and more."""
    documents = [{"id": n, **document} for n, document in enumerate(make(by_length(8000, 8000, 20_000)))]
    with measured(make) as daemon:
        first, monitor = (replay.start(daemon, name, model=model) for name in ("first", "c"))
        replay.feed(daemon, first, documents[:250])
        replay.feed(daemon, monitor, documents[:1000])
        daemon.upload("c", documents[1000:])
        daemon.stop()
        daemon.start()
        daemon.run_job(f"{first}/refits", None)  # brings in the libraries' code and tables
        before = daemon.memory_mb("VmRSS")
        estimate = daemon.run_job(f"{monitor}/refits", None)["estimated_memory"] / 2**20
        used = daemon.memory_mb() - before
        print(f"{make.__name__} {model!s:.60}: {used:.0f} MB used, {estimate:.0f} MB estimated")
        assert used <= estimate
