"""Uploading documents that are there already."""

import random

import pytest
from support import replay
from support.daemon import Daemon, ndjson
from support.streams import DAY, HOUR, START, Stream


def stored(daemon, name):
    return daemon.items(f"/v1/corpora/{name}/documents")


def post(daemon, name, documents, **query):
    return daemon.post(f"/v1/corpora/{name}/documents", data=ndjson(documents), params=query)


@pytest.mark.parametrize(
    ("content", "field"),
    [({"text": "lost bag"}, "text"), ({"vector": [1, 2]}, "vector"), ({"counts": {"bag": 1}}, "counts")],
)
def test_a_record_that_would_erase_a_document_is_refused_by_name(daemon, name, content, field):
    daemon.upload(name, [{"id": "kept", **content}])
    before = stored(daemon, name)
    records = [{"id": "new", **content}, {"id": "kept", "likes": 3}]
    problem = post(daemon, name, records).json()
    assert (problem["code"], problem["field"]) == ("would_erase", field)
    assert "`kept`" in problem["detail"] and "mode=update" in problem["detail"]
    assert stored(daemon, name) == before
    report = daemon.upload(name, records, on_error="skip")
    assert (report["added"], report["skipped"], report["errors"][0]["code"]) == (1, 1, "would_erase")
    assert stored(daemon, name)[:1] == before


def test_an_update_changes_only_what_it_gives(daemon, name):
    first = {"id": "a", "text": "lost bag", "timestamp": START, "likes": 1, "by": "x", "vector": [1, 2]}
    daemon.upload(name, [first, {**first, "id": "b"}])
    before = stored(daemon, name)
    report = daemon.upload(name, b"id,likes,shares\na,7,\ngone,9,9\na,,2\n", mode="update")
    assert [report[key] for key in ("received", "added", "updated", "skipped", "total")] == [3, 0, 2, 1, 2]
    assert ("`gone`" in report["errors"][0]["detail"], report["warnings"]) == (True, [])
    assert stored(daemon, name) == [{**before[0], "fields": {"likes": 7, "by": "x", "shares": 2}}, before[1]]
    assert post(daemon, name, [{"likes": 1}], mode="update").json()["code"] == "missing_id"
    assert post(daemon, f"{name}-none", [first], mode="update").status_code == 404


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_uploads_leaves_what_a_dictionary_would(daemon, name, seed):
    pick, expected = random.Random(seed), {}
    for step in range(12):
        updates = step > 0 and pick.random() < 0.5
        records = []
        for _ in range(pick.choice([1, 30, 900])):
            record = {"id": f"d{pick.randrange(600)}", pick.choice("abc"): pick.randrange(3)}
            if not updates or pick.random() < 0.2:
                record["text"] = f"{record['id']} {pick.random() < 0.2} " + "padding " * 20
            records.append(record)
            if not updates or record["id"] in expected:
                expected[record["id"]] = {**expected[record["id"]], **record} if updates else record
        report = daemon.upload(name, records, mode="update" if updates else "replace")
        found = {d["id"]: {"id": d["id"], "text": d["text"], **d["fields"]} for d in stored(daemon, name)}
        assert (found, report["total"]) == (expected, len(expected))
        corpus = daemon.read(f"/v1/corpora/{name}")
        assert corpus["text_bytes"] == sum(len(document["text"]) for document in expected.values())
        for field in corpus["fields"]:
            assert field["documents"] == sum(field["name"] in document for document in expected.values())


@pytest.mark.parametrize("mode", ["replace", "update"])
def test_new_likes_leave_history_where_it_was(daemon, name, mode):
    stream, monitor = Stream(), replay.start(daemon, name, window="2d")
    old = stream.take(120)
    replay.feed(daemon, monitor, old)
    replay.feed(daemon, monitor, stream.take(120, ["outage", "meal"], START + 9 * DAY))
    history = {"from": 0, "to": START + 20 * DAY}
    before = daemon.items(f"{monitor}/assignments", **history)
    daemon.upload(
        name, [{**(d if mode == "replace" else {}), "id": d["id"], "likes": 5} for d in old], mode=mode
    )
    assert daemon.items(f"{monitor}/assignments", **history) == before
    daemon.upload(name, [{**old[0], "timestamp": START - DAY}])
    assert daemon.items(f"{monitor}/assignments", **{"from": 0, "to": START}) == before[:1]


def test_a_document_keeps_its_arrival_time(daemon, name):
    documents = [{"id": d["id"], "text": d["text"]} for d in Stream().take(60)]
    monitor = replay.start(daemon, name)
    replay.feed(daemon, monitor, documents)
    before = [(d["id"], d["timestamp"]) for d in daemon.items(f"{monitor}/clusters/0/documents")]
    daemon.upload(name, [{**document, "likes": 1} for document in documents])
    assert [(d["id"], d["timestamp"]) for d in daemon.items(f"{monitor}/clusters/0/documents")] == before


@pytest.mark.parametrize("source", ["text", "vector"])
def test_a_monitor_assigns_again_only_when_what_it_goes_by_changes(daemon, name, source):
    documents = [
        {**d, "vector": [n % 3 == axis for axis in range(3)]} for n, d in enumerate(Stream().take(90))
    ]
    for document in documents:
        document["vector"] = [int(value) + 0.01 * len(document["text"]) for value in document["vector"]]
    monitor = replay.start(daemon, name, model={"k": 3, "features": {"source": source}})
    replay.feed(daemon, monitor, documents)
    before = replay.assignments(daemon, monitor)
    other = "text" if source == "vector" else "vector"
    daemon.upload(name, [{**documents[0], other: documents[1][other]}])
    daemon.upload(name, [{**documents[3], source: documents[1][source]}])
    assert replay.assignments(daemon, monitor) == {**before, "m3": before["m1"]}


def test_rounds_of_new_likes_do_not_grow_the_database(name):
    documents = Stream().take(5000, length=HOUR)
    with Daemon(checked=False) as daemon:
        replay.feed(daemon, replay.start(daemon, name), documents)
        sizes = []
        for likes in range(20):
            daemon.upload(name, [{**document, "likes": likes} for document in documents])
            sizes.append(len(daemon.post("/v1/backup").content))
    assert max(sizes) <= 1.1 * sizes[1]
