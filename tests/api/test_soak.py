"""A steady mixed load, under which nothing may leak, and memory, descriptors and the files must stay flat."""

import contextlib
import itertools
import os
import random
import statistics
import threading
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

import pytest
import requests
from support.daemon import Daemon, eventually, ndjson
from support.samples import mentions
from support.unattended import LENGTH, SANITIZER, by_length, no_jobs_left, sql
from support.webhooks import Receiver, Spikes
from support.wire import Wire, metric

SAMPLES = 60
READS = [
    *("clusters", "clusters?q=bag", "clusters?from=1700003000000", "clusters/0/terms", "metrics"),
    *("assignments", "assignments?format=csv", "timeline", "timeline?q=bag", "report"),
]
SPECS = [
    *({"features": features} for features in ({"encode_sample": 100}, {"encoder": "none"}, {})),
    *({"algorithm": name, "k": 6} for name in ("kmeans", "topics", "divisive", "agglomerative")),
]
MONITORS = {"/v1/monitors/words": "none", "/v1/monitors/meaning": "tiny"}


class Load:
    """Each method is one step of a client, and what it adds it later removes or replaces."""

    def __init__(self, daemon, receiver):
        self.daemon, self.ended, self.local = daemon, threading.Event(), threading.local()
        self.receiver, self.spikes = receiver, Spikes(daemon, "alerts", receiver.webhook)
        self.texts = [mention["text"] for mention in mentions()]
        self.splits = []

    def send(self, method, path, status=None, **options):
        reply = self.local.session.request(method, self.daemon.url + path, timeout=600, **options)
        assert reply.status_code == status if status else reply.ok, reply.text
        return reply

    def repeat(self, step, pause):
        with requests.Session() as self.local.session:
            for turn in itertools.count():
                step(turn)
                if self.ended.wait(pause):
                    return

    def batch(self, first, count):
        """Ids come round again after 2,000."""
        return ndjson(
            {
                "id": n % 2000,
                "text": self.texts[n * 7 % len(self.texts)],
                "timestamp": 1700000000000 + 60000 * n,
            }
            for n in range(first, first + count)
        )

    def stream(self, turn):
        self.send("POST", "/v1/corpora/stream/documents", data=self.batch(500 + turn * 20, 20))

    def edit(self, turn):
        """Documents that a model and the monitor have counted change where they stand."""
        likes = [{"id": (turn * 20 + n) % 500, "likes": turn} for n in range(20)]
        for corpus in ("stream", "fixed"):
            self.send("POST", f"/v1/corpora/{corpus}/documents?mode=update", json=likes)
        self.send("POST", "/v1/corpora/fixed/documents", data=self.batch(turn % 480, 20))

    def steer(self, turn):
        """Documents leave and clusters change meanwhile, so any of this may be refused."""
        monitor = list(MONITORS)[turn % 2]

        def ask(method, path, **options):
            reply = self.local.session.request(method, self.daemon.url + monitor + path, **options)
            assert reply.status_code < 500, reply.text
            return reply.json() if reply.ok and reply.content else {}

        largest, second = (item["id"] for item in ask("GET", "/clusters")["items"][:2])
        ids = [item["id"] for item in ask("GET", f"/clusters/{second}/documents?limit=3")["items"]]
        ask("POST", f"/clusters/{largest}/documents", json={"ids": ids})
        theme = ask("POST", "/clusters", json={"label": "bags", "keywords": ["luggage"]})
        self.splits.append(ask("POST", f"/clusters/{largest}/split?wait=60", json={"k": 2}))
        ask("GET", f"/clusters/{largest}/subthemes")
        for edit in ask("GET", "/edits")["items"]:
            ask("DELETE", f"/edits/{edit['id']}")
        ask("DELETE", f"/clusters/{theme['id']}")

    def alert(self, turn):
        """The receiver refuses now and then, so that some events are sent again."""
        self.receiver.status = 503 if turn % 7 == 1 else 200
        if self.spikes.has_room:
            self.send("POST", "/v1/corpora/alerts/documents", json=self.spikes.documents())
        self.send("POST", f"{self.spikes.webhook}/test?wait=60")
        self.send("GET", f"{self.spikes.webhook}/deliveries")
        self.receiver.messages()

    def erase(self, _):
        """The models outlive what they were fitted on. What is deleted comes back."""
        for corpus in ("stream", "fixed"):
            self.send("DELETE", f"/v1/corpora/{corpus}/documents?q=bag")
        for model, read in itertools.product(self.models, READS):
            self.send("GET", f"{model}/{read}")
        self.send("POST", "/v1/corpora/fixed/documents", data=self.batch(0, 500))

    def poll(self, turn):
        self.send("GET", f"{random.choice([*MONITORS, *self.models])}/{READS[turn % len(READS)]}")

    def long_poll(self, _):
        monitor = random.choice(list(MONITORS))
        known = self.send("GET", f"{monitor}/clusters").headers["ETag"]
        self.send("GET", f"{monitor}/clusters?wait=1", headers={"If-None-Match": known})
        self.send("GET", f"{monitor}/events")

    def search(self, turn):
        corpus = "/v1/corpora/" + ("stream", "fixed")[turn % 2]
        self.send("GET", f"{corpus}/search?text=lost bag {turn}")
        job = self.send("POST", f"{corpus}/encodings", json={}).json()
        self.send("GET", f"{corpus}/search?text=late&q=(bag OR flight) -thanks&format=csv")
        self.send("GET", f"/v1/jobs/{job['id']}?wait=60")

    def fit(self, turn):
        self.send("POST", "/v1/corpora/brief/documents", data=self.batch(turn, 400))
        job = self.send("POST", "/v1/corpora/brief/models?wait=600", json=SPECS[turn % len(SPECS)]).json()
        for word in ("refund", "flight"):
            for read in READS:
                self.send("GET", f"/v1/models/{job['model']}/{read}")
            self.send("DELETE", f"/v1/corpora/brief/documents?q={word}")
        cancelled = self.send("POST", "/v1/corpora/brief/models").json()
        self.send("POST", f"/v1/jobs/{cancelled['id']}/cancel")
        self.send("DELETE", "/v1/corpora/brief")

    def call(self, turn):
        texts = self.texts[turn % 1000 :][:100]
        for result in (*self.models, *MONITORS):
            self.send("POST", f"{result}/predict", json=texts)
        self.send("POST", "/v1/cluster", json={"documents": texts, **SPECS[turn % 2]})
        self.send("POST", "/v1/embeddings", json={"input": texts})

    def bulk(self, _):
        self.send("POST", "/v1/corpora/bulk/documents", data=ndjson(["x" * 4000]) * 1500)
        self.send("POST", "/v1/backup")
        self.send("DELETE", "/v1/corpora/bulk")

    def blunder(self, _):
        self.send("POST", "/v1/corpora/stream/documents", 400, data=b'{"text": "cut sh')
        self.send("GET", "/v1/models/0", 404)
        with Wire(self.daemon) as wire:
            wire.begin("POST", "/v1/corpora/stream/documents", {"Content-Length": 100}).send(b"[")

    def prepare(self):
        for corpus in ("stream", "fixed"):
            self.daemon.upload(corpus, self.batch(0, 500))
        self.models = [self.daemon.fit("fixed", **spec) for spec in SPECS[:2]]
        settings = {"corpus": "stream", "window": "1d", "refit": {"every": "5s", "after_documents": 400}}
        settings["watches"] = [{"name": "bags", "filter": {"q": "bag"}}]
        settings["webhooks"] = [self.receiver.webhook]
        for monitor, encoder in MONITORS.items():
            self.daemon.call("PUT", monitor, json={**settings, "model": {"features": {"encoder": encoder}}})
            self.daemon.run_job(f"{monitor}/refits", None)
        pauses = {self.stream: 0.2, self.poll: 0.03, self.long_poll: 0.1, self.blunder: 0.5}
        return {
            **pauses,
            self.edit: 0.3,
            self.search: 0.5,
            self.alert: by_length(1, 1, 5),
            self.erase: 2,
            self.steer: 2,
            self.fit: 1.5,
            self.call: 1,
            self.bulk: by_length(10, 3, 10),
        }


def descriptors(daemon):
    """What each leads to."""
    targets = []
    for link in Path(f"/proc/{daemon.process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets.append(os.readlink(link))
    return targets


def held(daemon):
    """The database's descriptors are left out, since its connections are opened as needed and then kept."""
    return sum(not Path(target).name.startswith("kindred.db") for target in descriptors(daemon))


def gauges(daemon):
    return {
        "memory MB": daemon.memory_mb("VmRSS"),
        "allocated MB": metric(daemon, "kindred_allocated_bytes") / 2**20,
        "descriptors": len(descriptors(daemon)),
        "log MB": (daemon.data_dir / "kindred.db-wal").stat().st_size / 2**20,
        "database MB": (daemon.data_dir / "kindred.db").stat().st_size / 2**20,
    }


def assert_flat(samples):
    """The second quarter against the last; the caches fill during the first."""
    quarter = len(samples) // 4
    risen = []
    for gauge, slack in {
        "memory MB": by_length(None, 16, 8),  # it swings by more over a shorter time
        "allocated MB": 4,
        "descriptors": 6,
        "log MB": 8,
        "database MB": 8,
    }.items():
        values = [sample[gauge] for sample in samples]
        medians = [statistics.median(values[n * quarter :][:quarter]) for n in range(4)]
        print(f"{gauge}: medians by quarter {[round(m, 1) for m in medians]}, most {max(values):.1f}")
        risen += [gauge] * (medians[3] > medians[1] + slack)
    assert not risen


def soak(encoder, seconds, env=None):
    """The gauges, at even steps through the time."""
    flags = ["--threads", 2, "--cache-bytes", by_length("1M", "1M", "8M"), "--log-level", "warning"]
    flags += ["--encoder", encoder]
    with Receiver() as receiver, Daemon(*flags, *receiver.allowed, env=env, checked=False) as daemon:
        load, samples = Load(daemon, receiver), []
        clients = load.prepare()
        at_rest = held(daemon)
        with ThreadPoolExecutor(len(clients)) as threads:
            running = [threads.submit(load.repeat, *client) for client in clients.items()]
            try:
                while len(samples) < SAMPLES and not wait(running, seconds / SAMPLES, FIRST_EXCEPTION).done:
                    samples.append(gauges(daemon))
            finally:
                load.ended.set()
        for client in running:
            client.result()
        receiver.status = 200
        eventually(receiver.events)
        eventually(lambda: no_jobs_left(daemon) and metric(daemon, "kindred_http_connections") == 1)
        eventually(lambda: held(daemon) <= at_rest)
        refused = [job for job in load.splits if job.get("error")]
        assert metric(daemon, "kindred_jobs_failed_total") == len(refused)
        assert '"level":"error"' not in daemon.log.read_text()
        assert "cannot be preloaded" not in daemon.log.read_text()
        assert sql(daemon, "PRAGMA integrity_check") == [("ok",)]
        counts = daemon.get("/metrics").text.splitlines()
        served = sum(
            int(line.split()[-1]) for line in counts if line.startswith("kindred_http_requests_total")
        )
        jobs = metric(daemon, "kindred_jobs_succeeded_total")
        print(f"{served} requests, {jobs:.0f} jobs, {len(receiver.events())} events delivered")
    return samples


@pytest.mark.concurrent
def test_a_mixed_load_leaks_nothing(tiny_for_mentions):
    """A single lost block shows as the daemon's exit code, through LeakSanitizer."""
    soak(tiny_for_mentions, by_length(2, 30, 90), None if SANITIZER else {"LD_PRELOAD": "liblsan.so.0"})


@pytest.mark.skipif(LENGTH == "short" or bool(SANITIZER), reason="takes time, and the real allocator")
def test_a_mixed_load_grows_nothing(tiny_for_mentions):
    assert_flat(soak(tiny_for_mentions, by_length(None, 60, 600)))
