"""What is kept of a model's join to its corpus stays right through any run of changes."""

import random
import threading
from collections import Counter

import pytest
import requests
from support.samples import THEMES, themed

HOUR = 3600000
START = themed(1)[0]["timestamp"]
FILTERS = [
    ({}, lambda document: True),
    ({"where.stars": 1}, lambda document: document["stars"] == 1),
    ({"q": "gate"}, lambda document: "gate" in document["text"].split()),
    ({"from": START + 40 * HOUR}, lambda document: document["timestamp"] >= START + 40 * HOUR),
]


class Mirror:
    """A corpus and a plain copy of it. Each document has a word of its own, and a time of its own."""

    def __init__(self, daemon, name, seed, count=60):
        self.daemon, self.name, self.pick = daemon, name, random.Random(seed)
        self.original = {d["id"]: {**d, "text": f"{d['text']} {self.word(d['id'])}"} for d in themed(count)}
        self.documents, self.steps = {}, 0
        self.upload(list(self.original.values()))

    @staticmethod
    def word(id):
        return "zq" + "o".join("bcdfghjkmn"[int(digit)] for digit in id[1:]) + "x"

    def upload(self, documents):
        self.daemon.upload(self.name, documents)
        self.documents.update({document["id"]: document for document in documents})

    def change(self):
        self.steps += 1
        chosen = self.pick.sample(list(self.original.values()), 4)
        action = self.pick.choice(["add", "restore", "edit", "rewrite", "delete", "delete"])
        if action == "add":
            self.upload([{**d, "id": f"s{self.steps}{d['id']}"} for d in chosen])
        elif action == "restore":
            self.upload(chosen)
        elif action == "edit":
            edited = self.pick.choice(list(self.documents.values()))
            self.upload([{**edited, "stars": 1, "timestamp": edited["timestamp"] + 9 * HOUR + self.steps}])
        elif action == "rewrite":
            moved = chosen[0]["timestamp"] + self.pick.randrange(30) * HOUR + self.steps
            theme = self.pick.choice(list(THEMES))
            self.upload(
                [{**chosen[0], "text": THEMES[theme], "theme": theme, "stars": 1, "timestamp": moved}]
            )
        else:
            ids = self.pick.sample(sorted(self.documents), 3)
            self.daemon.call("DELETE", f"/v1/corpora/{self.name}/documents", params={"where.id": ids})
            for id in ids:
                del self.documents[id]


def check_lists(daemon, model, fitted, members, query):
    """`members` are the documents that should pass `query`, in the model's order."""
    listed = daemon.items(f"{model}/assignments", limit=25, **query)
    assert listed == [fitted[member["id"]] for member in members]
    own = [member for member in members if fitted[member["id"]]["cluster"] == 0]
    for sort, key in [("typical", lambda d: -fitted[d["id"]]["score"]), ("time", lambda d: -d["timestamp"])]:
        listed = daemon.items(f"{model}/clusters/0/documents", sort=sort, limit=9, **query)
        assert [(d["id"], d["text"]) for d in listed] == [(d["id"], d["text"]) for d in sorted(own, key=key)]


def check_counts(daemon, model, fitted, members, query):
    themes = Counter((fitted[member["id"]]["cluster"], member["theme"]) for member in members)
    rows = daemon.items(f"{model}/breakdown", field="theme", **query)
    assert {(row["cluster"], theme): n for row in rows for theme, n in row["counts"].items()} == themes
    totals = Counter()
    for row in daemon.items(f"{model}/timeline", interval="day", **query):
        totals[row["cluster"]] += row["count"]
    assert +totals == Counter(fitted[member["id"]]["cluster"] for member in members)


def check_model(mirror, model, fitted):
    daemon = mirror.daemon
    members = [mirror.documents[id] for id in fitted if id in mirror.documents]
    query, passes = mirror.pick.choice(FILTERS)
    check_lists(daemon, model, fitted, list(filter(passes, members)), query)
    check_counts(daemon, model, fitted, list(filter(passes, members)), query)
    assert daemon.read(f"{model}/metrics", label_field="theme")["compared"] == len(members)
    terms = {item["term"] for item in daemon.items(f"{model}/clusters/0/terms", rank="frequency")}
    own = [member for member in members if fitted[member["id"]]["cluster"] == 0]
    assert {term for term in terms if term.startswith("zq")} == own_words(own)


def own_words(documents):
    return {word for document in documents for word in document["text"].split() if word.startswith("zq")}


def check_vectorization(mirror, path):
    members = [mirror.documents[id] for id in mirror.original if id in mirror.documents]
    rows = mirror.daemon.items(f"{path}/rows")
    assert [row["id"] for row in rows if "reason" not in row] == [member["id"] for member in members]
    terms = {item["term"] for item in mirror.daemon.items(f"{path}/vocabulary")}
    assert {term for term in terms if term.startswith("zq")} == own_words(members)


def fit_both(mirror):
    daemon, features = mirror.daemon, {"min_df": 0, "ngrams": [1, 1]}
    model = daemon.fit(mirror.name, algorithm="kmeans", k=3, features=features)
    job = daemon.run_job(f"/v1/corpora/{mirror.name}/vectorizations", {"features": features})
    fitted = {item["id"]: item for item in daemon.items(f"{model}/assignments")}
    return model, fitted, f"/v1/vectorizations/{job['vectorization']}"


def poll(urls, stop, statuses):
    with requests.Session() as session:
        session.trust_env = False
        while not stop.is_set():
            statuses.update(session.get(url, timeout=60).status_code for url in urls)


@pytest.mark.concurrent
def test_reads_agree_with_a_plain_copy_while_others_poll(daemon, name):
    mirror = Mirror(daemon, name, seed=0)
    model, fitted, vectorization = fit_both(mirror)
    reads = ["timeline", "breakdown?field=theme", "clusters/0/documents?sort=time", "clusters/0/terms"]
    stop, statuses = threading.Event(), set()
    poller = threading.Thread(target=poll, args=([f"{daemon.url}{model}/{r}" for r in reads], stop, statuses))
    poller.start()
    try:
        for _ in range(15):
            mirror.change()
            check_model(mirror, model, fitted)
            check_vectorization(mirror, vectorization)
    finally:
        stop.set()
        poller.join()
    assert statuses == {200}
