"""Random operations on a monitor, some during refits, against a plain statement of what must hold."""

import random

import pytest
from support import replay
from support.daemon import Daemon
from support.streams import DAY, HOUR, START, THEMES, milliseconds
from support.unattended import by_length

EVER = {"from": 0, "to": START + 10000 * DAY}
WINDOWS = {"1d": DAY, "2d": 2 * DAY, "5d": 5 * DAY}
MODELS = [{}, {"k": 3}, {"k": 6}, {"algorithm": "kmeans", "k": 4}, {"params": {"max_k": 4}}]


def letters(number):
    return "".join("bcdfghjkmn"[int(digit)] + "o" for digit in str(number))


class Scenario:
    """A monitor, and a plain record of what it has acknowledged."""

    def __init__(self, daemon, seed):
        self.daemon, self.pick = daemon, random.Random(seed)
        self.settings = {"window": "2d", "model": {}}
        self.monitor = replay.start(daemon, "m", **self.settings)
        self.now, self.count, self.job = START, 0, None
        self.documents, self.erased = {}, set()  # by id; the words and ids that no document has any longer
        self.labels, self.muted, self.merges = {}, {}, {}  # by cluster
        self.history = {}  # the cluster of each document that no refit can reach any more
        self.events = []
        self.upload_new()
        daemon.run_job(f"{self.monitor}/refits", {})

    def text(self, theme):
        """Each author has a word of their own."""
        return " ".join([*self.pick.sample(THEMES[theme].split(), 4), f"zq{letters(self.count // 12)}x"])

    def store(self, documents, **query):
        self.daemon.upload("m", documents, **query)
        for document in documents:
            self.documents[document["id"]] = {**self.documents.get(document["id"], {}), **document}

    def some_documents(self, most):
        return self.pick.sample(list(self.documents.values()), min(most, len(self.documents) // 2))

    def upload_new(self):
        themes, documents = self.pick.sample(list(THEMES), self.pick.randint(2, 4)), []
        self.now += self.pick.choice([HOUR, HOUR, 12 * HOUR, 7 * DAY])
        for place in range(60):
            self.count += 1
            self.now += 60000
            theme = themes[place * len(themes) // 60]
            documents.append({"id": f"id{self.count}.", "text": self.text(theme), "timestamp": self.now})
        self.store(documents)

    def upload_again(self):
        self.store([{**document, "likes": self.count} for document in self.some_documents(80)])

    def update(self):
        self.store([{"id": d["id"], "likes": -self.count} for d in self.some_documents(80)], mode="update")

    def rewrite(self):
        documents = [{**d, "text": THEMES[self.pick.choice(list(THEMES))]} for d in self.some_documents(10)]
        for document in documents:
            self.history.pop(document["id"], None)
        self.store(documents)

    def delete_author(self):
        word = self.some_documents(1)[0]["text"].split()[-1]
        if word.startswith("zq") and len(self.documents) > 100:
            self.daemon.call("DELETE", "/v1/corpora/m/documents", params={"q": word})
            gone = [id for id, document in self.documents.items() if word in document["text"].split()]
            self.erased |= {word, *gone}
            self.count += 12  # so that the word is not used again
            for id in gone:
                del self.documents[id]
                self.history.pop(id, None)

    def edit(self, method, suffix, body):
        """The cluster, if the edit was acknowledged. A refit may have merged it a moment before."""
        id = self.pick.choice(list(self.clusters()))
        reply = self.daemon.request(method, f"{self.monitor}/clusters/{id}{suffix}", json=body)
        assert reply.status_code in (200, 409) or body.get("into") == id, reply.text
        return [id] if reply.ok else []

    def name(self):
        label = f"name {self.pick.random()}"
        self.labels |= dict.fromkeys(self.edit("PATCH", "", {"label": label}), label)

    def mute(self):
        muted = self.pick.random() < 0.7
        self.muted |= dict.fromkeys(self.edit("PATCH", "", {"muted": muted}), muted)

    def merge(self):
        into = self.pick.choice(list(self.clusters()))
        for id in self.edit("POST", "/merge", {"into": into}):
            self.merges[id] = into
            self.muted.pop(id, None)
            self.labels.pop(id, None)

    def change_settings(self):
        self.settings = {"window": self.pick.choice(list(WINDOWS)), "model": self.pick.choice(MODELS)}
        replay.start(self.daemon, "m", **self.settings)

    def restart(self):
        self.pick.choice([self.daemon.kill, self.daemon.stop])()
        self.daemon.start()

    def clusters(self, **query):
        return {c["id"]: c for c in self.daemon.items(f"{self.monitor}/clusters", state="all", **query)}

    def step(self):
        """A few operations, half of the time while a refit runs."""
        operations = [self.upload_new] * 4 + [
            self.upload_again,
            self.update,
            self.rewrite,
            self.delete_author,
        ]
        operations += [self.name, self.mute, self.merge, self.change_settings, self.restart]
        job = self.pick.random() < 0.6 and self.daemon.call("POST", f"{self.monitor}/refits")
        for operation in self.pick.choices(operations, k=3):
            operation()
        if job:
            assert self.daemon.read(f"/v1/jobs/{job['id']}", wait=60)["state"] == "succeeded"

    def check_counts(self, clusters, assigned):
        page = self.daemon.read(f"{self.monitor}/clusters", state="all")
        as_of = milliseconds(page["as_of"])
        start = as_of - WINDOWS[self.settings["window"]]
        window = [id for id, document in self.documents.items() if start < document["timestamp"] <= as_of]
        assert set(assigned) == set(self.documents)
        assert page["documents"] == len(window) == self.daemon.read(f"{self.monitor}/timeline")["documents"]
        assert page["unassigned"] == sum(assigned[id] is None for id in window)
        for id, cluster in clusters.items():
            assert cluster["size"] == sum(assigned[document] == id for document in window)

    def check_history(self, clusters, assigned):
        for id, cluster in self.history.items():
            assert assigned[id] == (None if cluster is None else heir(clusters, cluster)), id
        # Deleting the newest documents moves the clock back, by an upload's hour at most but for a gap.
        reach = self.now - max(WINDOWS.values()) - 8 * DAY
        self.history |= {id: assigned[id] for id, d in self.documents.items() if d["timestamp"] < reach}
        events = [
            (e["id"], e["type"], e["cluster"], e["time"]) for e in self.daemon.items(f"{self.monitor}/events")
        ]
        assert events[: len(self.events)] == self.events
        self.events = events

    def check_edits(self, clusters):
        for id, label in self.labels.items():
            assert (clusters[id]["label"], clusters[id]["merged_into"]) == (label, None)
        for id, muted in self.muted.items():
            assert clusters[id]["muted"] == muted and not (
                muted and clusters[id]["state"] in ("live", "merged")
            )
        for id, into in self.merges.items():
            assert clusters[id]["merged_into"] == heir(clusters, into)

    def check_erasure(self, clusters):
        reads = ["clusters?state=all", "events", "timeline", "dendrogram", "silhouettes?limit=10000"]
        reads += [
            f"clusters/{id}/terms?rank=frequency&limit=1000" for id in clusters if clusters[id]["terms"]
        ]
        served = "".join(self.daemon.get(f"{self.monitor}/{read}").text for read in reads)
        assert [secret for secret in self.erased if secret in served] == []

    def check(self):
        clusters, assigned = self.clusters(), replay.assignments(self.daemon, self.monitor, **EVER)
        self.check_counts(clusters, assigned)
        self.check_history(clusters, assigned)
        self.check_edits(clusters)
        self.check_erasure(clusters)


def heir(clusters, id):
    return id if clusters[id]["merged_into"] is None else clusters[id]["merged_into"]


@pytest.mark.concurrent
@pytest.mark.parametrize("seed", range(by_length(2, 10, 40)))
def test_a_monitor_keeps_its_promises(seed):
    with Daemon(checked=False) as daemon:
        scenario = Scenario(daemon, seed)
        for _ in range(by_length(25, 60, 60)):
            scenario.step()
            scenario.check()
        assert scenario.history and scenario.erased | {*scenario.labels, *scenario.merges}
