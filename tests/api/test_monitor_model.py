"""Random operations on a monitor, some during refits, against a plain statement of what must hold."""

import random

import pytest
from support import replay
from support.daemon import Daemon, eventually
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
        self.edits = {}  # by id, oldest first: the type, the cluster, and the documents or clusters concerned
        self.themes, self.listed = {}, []  # the given ones' labels by cluster; those of the settings
        self.placed = []  # oldest first: a document, its cluster, and the edit or theme that put it there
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
            self.placed = [placement for placement in self.placed if placement[0] in self.documents]

    def edit(self, method, suffix, body):
        """The cluster, if the edit was acknowledged. A refit may have merged it a moment before."""
        id = self.pick.choice(list(self.clusters()))
        reply = self.daemon.request(method, f"{self.monitor}/clusters/{id}{suffix}", json=body)
        assert reply.status_code in (200, 409) or body.get("into") == id, reply.text
        return {id: reply.json()} if reply.ok else {}

    def name(self):
        label = f"name {self.pick.random()}"
        self.labels |= dict.fromkeys(self.edit("PATCH", "", {"label": label}), label)

    def mute(self):
        muted = self.pick.random() < 0.7
        self.muted |= dict.fromkeys(self.edit("PATCH", "", {"muted": muted}), muted)

    def merge(self):
        into = self.pick.choice(list(self.clusters()))
        for id, reply in self.edit("POST", "/merge", {"into": into}).items():
            if "edit" in reply:
                self.edits.setdefault(reply["edit"], ("merge", id, [into]))
                self.merges[id] = self.edits[reply["edit"]][2][0]
            self.muted.pop(id, None)
            self.labels.pop(id, None)

    def place(self, ids, cluster, cause):
        self.placed += [(id, cluster, cause) for id in ids]
        for id in ids:
            self.history.pop(id, None)

    def move(self):
        ids = [document["id"] for document in self.some_documents(6)]
        cluster = self.pick.choice([None, *self.clusters(state="live")])
        path = f"{self.monitor}/clusters/{'unassigned' if cluster is None else cluster}/documents"
        reply = self.daemon.post(path, json={"ids": ids})
        assert reply.status_code in (200, 409), reply.text
        if reply.ok:
            self.edits[reply.json()["edit"]] = ("move", cluster, [])
            self.place(ids, cluster, reply.json()["edit"])

    def split(self):
        id = self.pick.choice([*self.clusters(state="live")] or [0])
        body = self.pick.choice([{}, {"k": 2}, {"k": 3}])
        job = self.daemon.post(f"{self.monitor}/clusters/{id}/split", json=body, params={"wait": 60}).json()
        if job.get("edit"):
            parts = self.daemon.items(f"{self.monitor}/edits")[0]["related"]
            self.edits[job["edit"]] = ("split", id, parts)
        else:
            assert job.get("error", job)["code"] in ("cannot_split", "cluster_merged", "cluster_faded")

    def forget(self, edit):
        type, cluster, related = self.edits.pop(edit)
        self.placed = [placement for placement in self.placed if placement[2] != edit]
        self.history = {}
        if type == "merge":
            del self.merges[cluster]
        for part in related if type == "split" else []:
            self.merges[part] = cluster
            self.muted.pop(part, None)
            self.labels.pop(part, None)

    def undo(self):
        for edit in self.pick.sample(list(self.edits), min(1, len(self.edits))):
            reply = self.daemon.delete(f"{self.monitor}/edits/{edit}")
            if reply.ok:
                self.forget(edit)
            else:
                later = reply.json()["detail"].split()[1]
                assert (
                    reply.json()["code"] == "edit_in_use" and int(later) > int(edit) and later in self.edits
                )

    def new_theme(self):
        taken = {id for id, _, cause in self.placed if cause in self.themes.values()}
        documents = [d["id"] for d in self.some_documents(2) if d["id"] not in taken]
        label = f"theme {self.pick.random()}"
        return {
            "label": label,
            "examples": [f"{self.pick.choice(list(THEMES.values()))} {label}"],
            "documents": documents,
        }

    def note_theme(self, theme, id):
        self.themes[id] = self.labels[id] = theme["label"]
        self.place(theme["documents"], id, theme["label"])

    def give_theme(self):
        theme = self.new_theme()
        self.note_theme(theme, self.daemon.call("POST", f"{self.monitor}/clusters", json=theme)["id"])

    def list_theme(self):
        theme = self.new_theme()
        self.listed.append(theme)
        self.settings["model"] = {}
        self.put()
        self.note_theme(theme, max(id for id, c in self.clusters().items() if c["label"] == theme["label"]))

    def note_withdrawal(self, id):
        label = self.themes.pop(id)
        self.listed = [theme for theme in self.listed if theme["label"] != label]
        self.placed = [placement for placement in self.placed if placement[2] != label]
        self.muted.pop(id, None)
        self.labels.pop(id, None)
        for edit, (type, cluster, related) in list(self.edits.items()):
            if (
                id not in self.merges
                and type != "split"
                and id == (cluster if type == "move" else related[0])
            ):
                self.forget(edit)

    def withdraw_theme(self):
        for id in self.pick.sample(list(self.themes), min(1, len(self.themes))):
            assert self.daemon.delete(f"{self.monitor}/clusters/{id}").ok
            self.note_withdrawal(id)

    def put(self):
        model = self.settings["model"]
        if self.listed:
            model = {**model, "params": {**model.get("params", {}), "themes": self.listed}}
        replay.start(self.daemon, "m", **{**self.settings, "model": model})

    def change_settings(self):
        self.settings = {"window": self.pick.choice(list(WINDOWS)), "model": self.pick.choice(MODELS)}
        dropped = [theme["label"] for theme in self.listed if "algorithm" in self.settings["model"]]
        for id in sorted(id for id, label in self.themes.items() if label in dropped):
            self.note_withdrawal(id)
        self.put()

    def restart(self):
        self.pick.choice([self.daemon.kill, self.daemon.stop])()
        self.daemon.start()

    def clusters(self, state="all"):
        return {c["id"]: c for c in self.daemon.items(f"{self.monitor}/clusters", state=state)}

    def step(self):
        """A few operations, half of the time while a refit runs."""
        operations = [self.upload_new] * 8 + [
            self.upload_again,
            self.update,
            self.rewrite,
            self.delete_author,
        ]
        operations += [self.name, self.mute, self.merge, self.change_settings, self.restart]
        operations += [
            self.move,
            self.split,
            self.undo,
            self.undo,
            self.give_theme,
            self.list_theme,
            self.withdraw_theme,
        ]
        job = self.pick.random() < 0.6 and self.daemon.call("POST", f"{self.monitor}/refits")
        for operation in self.pick.choices(operations, k=3):
            operation()
        if job:
            assert self.daemon.read(f"/v1/jobs/{job['id']}", wait=60)["state"] == "succeeded"
        assert eventually(lambda: not self.daemon.read(self.monitor)["refitting"])
        assert self.daemon.read(self.monitor)["error"] is None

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

    def check_steering(self, clusters, assigned):
        for id, cluster in {id: cluster for id, cluster, _ in self.placed}.items():
            assert assigned[id] == (None if cluster is None else heir(clusters, cluster)), id
        assert {id for id, cluster in clusters.items() if cluster["origin"] == "given"} == set(self.themes)
        for id in self.themes.keys() - self.merges.keys():
            assert clusters[id]["state"] in ("live", "muted")
        edits = self.daemon.items(f"{self.monitor}/edits")[::-1]
        assert [(e["id"], (e["type"], e["cluster"], e["related"])) for e in edits] == list(self.edits.items())
        for type, cluster, parts in self.edits.values():
            for id in {cluster, *parts} - self.merges.keys() if type == "split" else []:
                assert clusters[id]["merged_into"] is None

    def check_erasure(self, clusters):
        reads = ["clusters?state=all", "events", "timeline", "dendrogram", "silhouettes?limit=10000", "edits"]
        reads += [
            f"clusters/{id}/terms?rank=frequency&limit=1000" for id in clusters if clusters[id]["terms"]
        ]
        served = "".join(self.daemon.get(f"{self.monitor}/{read}").text for read in reads)
        served += self.daemon.get(self.monitor).text + self.daemon.get(f"{self.monitor}/themes").text
        assert [secret for secret in self.erased if secret in served] == []

    def check(self):
        clusters, assigned = self.clusters(), replay.assignments(self.daemon, self.monitor, **EVER)
        self.check_counts(clusters, assigned)
        self.check_history(clusters, assigned)
        self.check_edits(clusters)
        self.check_steering(clusters, assigned)
        self.check_erasure(clusters)


def heir(clusters, id):
    return id if clusters[id]["merged_into"] is None else clusters[id]["merged_into"]


@pytest.mark.concurrent
@pytest.mark.parametrize("seed", range(by_length(2, 10, 40)))
def test_a_monitor_keeps_its_promises(seed):
    with Daemon(checked=False) as daemon:
        scenario, compared = Scenario(daemon, seed), 0
        for _ in range(by_length(25, 60, 60)):
            scenario.step()
            scenario.check()
            compared += len(scenario.history)
        assert compared and scenario.erased | {*scenario.labels, *scenario.merges}
