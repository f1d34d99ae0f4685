"""`kill -9` at random moments under uploads, edits, deletions, jobs, searches, monitors and webhooks."""

import contextlib
import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import requests
from support import replay
from support.daemon import Daemon, eventually, ndjson
from support.samples import mentions, themed
from support.tiny_encoder import WORDS
from support.unattended import by_length, no_jobs_left, sql
from support.webhooks import Receiver, Spikes

KILLS = by_length(5, 40, 200)
SPECS = [
    {},
    {"features": {"encoder": "none"}},
    {"algorithm": "kmeans", "k": 8},
    {"algorithm": "topics", "k": 5},
    {"algorithm": "divisive", "k": 4},
]
MONITOR = {"corpus": "stream", "window": "2d", "refit": {"every": "1s", "after_documents": 100}}


class Client:
    """Repeats step() until the daemon dies, and remembers what was acknowledged. A step that was cut short
    is wholly done or not at all."""

    pause = 0.02

    def __init__(self, daemon):
        self.daemon, self.done = daemon, 0

    def send(self, method, path, **options):
        reply = requests.request(method, self.daemon.url + path, timeout=600, **options)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def run(self):
        with contextlib.suppress(requests.RequestException):
            while True:
                self.step()
                self.done += 1
                time.sleep(self.pause)


class Replacer(Client):
    """Replaces every document of a corpus, in an upload large enough to be stored in batches."""

    pause, count = 0.1, 600

    def step(self):
        body = ndjson({"id": n, "text": "x" * 10_000, "version": self.done} for n in range(self.count))
        self.send("POST", "/v1/corpora/large/documents", data=body)

    def check(self):
        versions = [item["fields"]["version"] for item in self.daemon.items("/v1/corpora/large/documents")]
        assert versions in ([self.done - 1] * self.count, [self.done] * self.count)
        self.done = versions[0] + 1


class Streamer(Client):
    """Adds ten documents to the monitored corpus at each step."""

    @staticmethod
    def batch(step):
        posts, timestamp = mentions(), 1700000000000 + step * 1800_000
        numbers = range(step * 10, step * 10 + 10)
        return [
            {"id": str(n), "text": posts[n % len(posts)]["text"], "timestamp": timestamp} for n in numbers
        ]

    def step(self):
        self.send("POST", "/v1/corpora/stream/documents", data=ndjson(self.batch(self.done)))

    def check(self):
        found = {item["id"]: item["text"] for item in self.daemon.items("/v1/corpora/stream/documents")}
        assert len(found) in (self.done * 10, self.done * 10 + 10)
        self.done = len(found) // 10
        assert found == {sent["id"]: sent["text"] for step in range(self.done) for sent in self.batch(step)}


class Editor(Client):
    """Gives the Streamer's first documents a version, by turns in a whole upload and in an update."""

    def originals(self):
        return [document for step in range(20) for document in Streamer.batch(step)]

    def step(self):
        mode = ("replace", "update")[self.done % 2]
        kept = [{"id": sent["id"]} if mode == "update" else sent for sent in self.originals()]
        edits = [{**sent, "version": self.done} for sent in kept]
        assert self.send("POST", f"/v1/corpora/stream/documents?mode={mode}", json=edits)["updated"] == 200

    def check(self):
        found = self.daemon.read("/v1/corpora/stream/documents", limit=200)["items"]
        assert [item["id"] for item in found] == [sent["id"] for sent in self.originals()], "they have moved"
        (version,) = {item["fields"]["version"] for item in found}
        assert version in (self.done - 1, self.done)
        self.done = version + 1


class Eraser(Client):
    """Deletes a model's documents in turn. Each has a word of its own, which must go with it."""

    pause, count = 0.1, 10 * KILLS

    def __init__(self, daemon):
        super().__init__(daemon)
        texts = [{**row, "text": f"{row['text']} own{row['id']}"} for row in themed(self.count)]
        daemon.upload("erased", texts)
        self.model = daemon.fit("erased", algorithm="kmeans", k=3, features={"min_docs": 1})

    def step(self):
        self.send("DELETE", f"/v1/corpora/erased/documents/d{self.done}")
        assert self.send("GET", f"{self.model}/clusters?q=ownd{self.done}")["documents"] == 0

    def check(self):
        left = {item["id"] for item in self.daemon.items("/v1/corpora/erased/documents")}
        assert self.count - len(left) in (self.done, self.done + 1)
        self.done = self.count - len(left)
        assert left == {f"d{n}" for n in range(self.done, self.count)}
        assert left == {item["id"] for item in self.daemon.items(f"{self.model}/assignments")}
        assert len(left) == sum(
            item["size"] for item in self.daemon.items(f"{self.model}/clusters", q="own*")
        )
        lists = [self.daemon.items(f"{self.model}/clusters/{c}/terms", rank="frequency") for c in range(3)]
        terms = {item["term"] for items in lists for item in items}
        assert left == {term.removeprefix("own") for term in terms if term.startswith("own")}


class Deleter(Client):
    """Adds a document, then deletes the one before it."""

    def step(self):
        self.send("POST", "/v1/corpora/brief/documents", json=[{"id": self.done + 1, "text": "brief"}])
        if self.done:
            requests.delete(f"{self.daemon.url}/v1/corpora/brief/documents/{self.done}", timeout=600)

    def check(self):
        left = {int(item["id"]) for item in self.daemon.items("/v1/corpora/brief/documents")}
        assert left in ({self.done}, {self.done, self.done + 1}, {self.done + 1})


class Fitter(Client):
    """Keeps a job or two in the queue."""

    def __init__(self, daemon):
        super().__init__(daemon)
        self.jobs, self.specs = [], itertools.cycle(SPECS)

    def step(self):
        self.jobs.append(self.send("POST", "/v1/corpora/fixed/models", json=next(self.specs))["id"])
        self.send("GET", f"/v1/jobs/{self.jobs[-2:][0]}?wait=60")

    def check(self):
        """The last job is left running, for the next kill."""
        for job in self.jobs[-2:-1]:
            assert self.daemon.read(f"/v1/jobs/{job}", wait=600)["state"] == "succeeded"


class Searcher(Client):
    """Replaces a corpus's texts with new ones, which an encoding job and a search then race to encode."""

    pause, count, path = 0.1, 300, "/v1/corpora/searched"

    def step(self):
        pick = random.Random(self.done)
        texts = [{"id": n, "text": " ".join(pick.choices(WORDS, k=20))} for n in range(self.count)]
        self.send("POST", f"{self.path}/documents", json=texts)
        job = self.send("POST", f"{self.path}/encodings", json={})
        self.send("GET", f"{self.path}/search?like=0")
        self.send("GET", f"/v1/jobs/{job['id']}?wait=60")

    def check(self):
        """The stored vectors give the scores that fresh ones do."""
        page = self.daemon.read(f"{self.path}/search", text="lost bag", limit=self.count)
        assert (len(page["items"]), page["pending"]) == (self.count, 0)
        texts = ["lost bag", *(item["text"] for item in page["items"])]
        fresh = self.daemon.call("POST", "/v1/embeddings", json={"input": texts})["data"]
        query, *vectors = (item["embedding"] for item in fresh)
        assert [item["score"] for item in page["items"]] == pytest.approx(np.dot(vectors, query), abs=0.02)


class Watcher(Client):
    """Refits a monitor and polls its events, none of which may be lost or changed."""

    def __init__(self, daemon, encoder):
        super().__init__(daemon)
        self.events, self.path = [], f"/v1/monitors/{encoder}"
        settings = {"model": {"features": {"encoder": encoder}}, "watches": [{"name": "all", "filter": {}}]}
        daemon.call("PUT", self.path, json={**MONITOR, **settings})
        daemon.run_job(f"{self.path}/refits", None)

    def read_events(self):
        items = self.send("GET", f"{self.path}/events?limit=10000")["items"]
        return [(event["id"], event["type"], event["cluster"]) for event in items]

    def step(self):
        self.events = self.read_events()
        self.send("POST", f"{self.path}/refits?wait=60")

    def check(self):
        assert self.read_events()[: len(self.events)] == self.events
        assert self.daemon.read(self.path)["state"] == "live"


class Steerer(Client):
    """By turns moves a document, splits a cluster and gives a theme, and takes each back."""

    path = "/v1/monitors/steered"

    def __init__(self, daemon):
        super().__init__(daemon)
        self.kept = {}
        replay.feed(daemon, replay.start(daemon, "steered", window="30d", model={"k": 2}), themed(150))
        for cluster in (0, 1):  # so that the theme takes in neither
            daemon.call("PATCH", f"{self.path}/clusters/{cluster}", json={"label": f"mine {cluster}"})

    def step(self):
        id, cluster = f"d{self.done % 150}", self.done % 2
        self.kept.pop(id, None)
        self.send("POST", f"{self.path}/clusters/{cluster}/documents", json={"ids": [id]})
        self.kept[id] = cluster
        split = self.send("POST", f"{self.path}/clusters/0/split?wait=60", json={"k": 2})
        if split["state"] == "succeeded":
            self.send("DELETE", f"{self.path}/edits/{split['edit']}")
        theme = self.send("POST", f"{self.path}/clusters", json={"label": "bank"})
        self.send("DELETE", f"{self.path}/clusters/{theme['id']}")

    def check(self):
        for job in self.daemon.items("/v1/jobs", corpus="steered"):
            self.daemon.get(f"/v1/jobs/{job['id']}?wait=600")
        for edit in self.daemon.items(f"{self.path}/edits"):
            if edit["type"] == "split":
                self.send("DELETE", f"{self.path}/edits/{edit['id']}")
        for cluster in self.daemon.items(f"{self.path}/clusters"):
            if cluster["origin"] == "given":
                self.send("DELETE", f"{self.path}/clusters/{cluster['id']}")
        assigned = replay.assignments(self.daemon, self.path)
        assert len(assigned) == 150 and self.kept.items() <= assigned.items()


class Alerter(Client):
    """Raises spikes, each of which must reach a webhook."""

    pause = 0.4

    def __init__(self, daemon, receiver):
        super().__init__(daemon)
        self.receiver, self.spikes = receiver, Spikes(daemon, "alerts", receiver.webhook)

    def step(self):
        if self.spikes.has_room:
            self.send("POST", "/v1/corpora/alerts/documents", json=self.spikes.documents())
        self.send("GET", f"{self.spikes.webhook}/deliveries")

    def check(self):
        """As if time had passed, so that no message waits for a storm to end."""
        sql(self.daemon, "UPDATE webhook_deliveries SET due_at = 0, created_at = iif(state, 0, created_at)")
        self.receiver.messages()

    def assert_all_arrived(self):
        self.spikes.settled()
        raised = [event["id"] for event in self.spikes.events()]
        assert raised and [event["id"] for event in self.receiver.events()] == raised


def assert_all_jobs_finished(daemon, acknowledged):
    eventually(lambda: no_jobs_left(daemon), 600)
    assert daemon.items("/v1/jobs", state="failed") == []
    jobs = {job["id"]: job["model"] for job in daemon.items("/v1/jobs", corpus="fixed")}
    assert set(acknowledged) <= set(jobs)
    assert sorted(jobs.values()) == sorted(model["id"] for model in daemon.items("/v1/corpora/fixed/models"))
    for model in jobs.values():
        assert daemon.items(f"/v1/models/{model}/clusters")


def test_kill_9_loses_nothing_acknowledged_and_leaves_nothing_half_made(tiny_for_mentions):
    moments = random.Random(0)
    flags = ["--threads", 2, "--encoder", tiny_for_mentions]
    with Receiver() as receiver, Daemon(*flags, *receiver.allowed, checked=False) as daemon:
        daemon.upload("fixed", mentions()[:1000])
        streamer, fitter = Streamer(daemon), Fitter(daemon)
        clients = [Replacer(daemon), streamer, Editor(daemon), Eraser(daemon), Deleter(daemon), fitter]
        alerter = Alerter(daemon, receiver)
        clients += [Searcher(daemon), alerter]
        for client in [*[streamer] * 20, *clients]:
            client.step()
            client.done += 1
        clients += [Watcher(daemon, encoder) for encoder in ("none", "tiny")] + [Steerer(daemon)]
        for kill in range(KILLS):
            with ThreadPoolExecutor(len(clients)) as threads:
                running = [threads.submit(client.run) for client in clients]
                time.sleep(moments.uniform(0, 0.4))
                daemon.kill()
            for thread in running:
                thread.result()
            if kill % 10 == 4:  # and again, while it recovers
                daemon.start()
                daemon.kill()
            daemon.start()
            assert sql(daemon, "PRAGMA integrity_check") == [("ok",)]
            for client in clients:
                client.check()
        assert_all_jobs_finished(daemon, fitter.jobs)
        alerter.assert_all_arrived()
        stored = sum(corpus["documents"] for corpus in daemon.items("/v1/corpora"))
        eventually(lambda: sql(daemon, "SELECT sum(count) FROM blocks") == [(stored,)])
        print(
            f"{KILLS} kills; acknowledged steps:", {type(client).__name__: client.done for client in clients}
        )
