"""A corpus that is fed one document a request has its blocks merged, and nothing else shows it."""

import contextlib
import random
import re
import sqlite3
import time

import pytest
from support.daemon import Daemon, eventually
from support.samples import themed

DOCUMENTS = "/v1/corpora/c/documents"
MONITOR = "/v1/monitors/live"


def count_blocks(daemon):
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "kindred.db")) as database:
        return database.execute("SELECT count(*) FROM blocks").fetchone()[0]


def marks_on_disk(daemon):
    files = b"".join(path.read_bytes() for path in daemon.data_dir.glob("kindred.db*"))
    return {mark.decode() for mark in re.findall(rb"<\d+>", files)}


def check(daemon, plain, model, fitted):
    """`plain` has each id's text and stars, in the order of the corpus."""
    listed = daemon.items(DOCUMENTS, limit=70)
    assert [(item["id"], (item["text"], item["fields"]["stars"])) for item in listed] == list(plain.items())
    for view, ids in ((model, fitted & plain.keys()), (MONITOR, plain.keys())):
        clusters = [cluster["id"] for cluster in daemon.items(f"{view}/clusters")] + ["unassigned"]
        members = [
            item for id in clusters for item in daemon.items(f"{view}/clusters/{id}/documents", limit=30)
        ]
        assert len(members) == len(ids)
        assert {item["id"]: (item["text"], item["fields"]["stars"]) for item in members} == {
            id: plain[id] for id in ids
        }


@pytest.mark.parametrize("seed", [1, 2])
def test_single_changes_and_kills_match_a_plain_dictionary(seed):
    pick, plain, texts = random.Random(seed), {}, [document["text"] for document in themed()]
    with Daemon(checked=False) as daemon:

        def put(id, step):
            plain.pop(id, None)
            plain[id] = (f"{pick.choice(texts)} <{step}>", 0)
            daemon.upload("c", [{"id": id, "text": plain[id][0], "stars": 0}])

        for step in range(100):
            put(f"d{step}", step)
        model, fitted = daemon.fit("c", k=3), set(plain)
        daemon.call("PUT", MONITOR, json={"corpus": "c", "refit": "manual"})
        daemon.run_job(f"{MONITOR}/refits", None)
        for step in range(100, 600):
            id, action = pick.choice(list(plain)), pick.random()
            if action < 0.1:
                daemon.call("DELETE", f"{DOCUMENTS}/{id}")
                del plain[id]
            elif action < 0.25:
                daemon.upload("c", [{"id": id, "stars": step}], mode="update")
                plain[id] = (plain[id][0], step)
            else:
                put(id if action < 0.3 else f"d{step}", step)
            if step % 170 == 0:
                daemon.kill()
                daemon.start()
            if step % 50 == 49:
                check(daemon, plain, model, fitted)
        assert count_blocks(daemon) < 70
        kept = {text.split()[-1] for text, _ in plain.values()}
        eventually(lambda: marks_on_disk(daemon) <= kept, pause=0.1)


def test_an_undated_document_keeps_its_own_time_of_arrival():
    with Daemon(checked=False) as daemon:
        documents = [{"id": document["id"], "text": document["text"]} for document in themed(150)]
        for document in documents[:40]:
            daemon.upload("c", [document])
        time.sleep(0.01)
        between = int(1000 * time.time())
        time.sleep(0.01)
        for document in documents[40:]:
            daemon.upload("c", [document])
        assert count_blocks(daemon) < 70
        model = daemon.fit("c", k=3)
        earlier = daemon.items(f"{model}/assignments", to=between)
        assert [item["id"] for item in earlier] == [document["id"] for document in documents[:40]]
