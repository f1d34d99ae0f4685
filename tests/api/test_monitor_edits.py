"""A name, mute or merge that was acknowledged always holds."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import replay
from support.daemon import eventually
from support.streams import DAY, START, THEMES, USUAL, Stream


def clusters(daemon, monitor):
    return {item["id"]: item for item in daemon.items(f"{monitor}/clusters", state="all")}


@pytest.mark.concurrent
def test_names_given_during_a_refit_are_not_merged_away(daemon, name):
    pick = random.Random(0)
    words = [[f"topic{chr(97 + theme)}{letter}x" for letter in "bcdfghk"] for theme in range(20)]
    monitor = replay.start(daemon, name, model={"algorithm": "kmeans", "k": 20})
    replay.feed(daemon, monitor, [" ".join(pick.sample(words[n % 20], 4)) for n in range(12000)])
    replay.start(daemon, name, model={"algorithm": "kmeans", "k": 2})
    job = daemon.call("POST", f"{monitor}/refits")
    eventually(lambda: daemon.read(f"/v1/jobs/{job['id']}")["state"] != "queued", pause=0)
    with ThreadPoolExecutor(4) as threads:
        replies = threads.map(
            lambda id: daemon.patch(f"{monitor}/clusters/{id}", json={"label": f"mine {id}"}), range(20)
        )
        named = [id for id, reply in enumerate(replies) if reply.ok]
    assert daemon.read(f"/v1/jobs/{job['id']}", wait=60)["state"] == "succeeded"
    after = clusters(daemon, monitor)
    assert named
    assert [(after[id]["state"], after[id]["label"]) for id in named] == [
        ("live", f"mine {id}") for id in named
    ]


def test_a_merged_cluster_cannot_be_named(daemon, name):
    monitor = replay.start(daemon, name)
    replay.feed(daemon, monitor, Stream().take(90))
    daemon.call("POST", f"{monitor}/clusters/1/merge", json={"into": 0})
    assert daemon.patch(f"{monitor}/clusters/1", json={"label": "lost"}).json()["code"] == "cluster_merged"


@pytest.mark.parametrize("edit", ["name", "mute", "merge", "merge when faded"])
@pytest.mark.parametrize("meanwhile", ["other themes", "a new k", "another algorithm"])
def test_a_theme_that_pauses_comes_back_as_itself(daemon, name, edit, meanwhile):
    stream, monitor = Stream(), replay.start(daemon, name, window="2d")
    replay.feed(daemon, monitor, stream.take(240))
    ids = stream.ids(daemon, monitor)
    path = f"{monitor}/clusters/{ids['refund']}"
    if edit == "merge":
        daemon.call("POST", f"{path}/merge", json={"into": ids["delay"]})
    elif edit != "merge when faded":
        daemon.call("PATCH", path, json={"label": "Money"} if edit == "name" else {"muted": True})
    for day in (5, 10):
        replay.feed(daemon, monitor, stream.take(160, USUAL[:2], START + day * DAY))
    if edit == "merge when faded":
        daemon.call("POST", f"{path}/merge", json={"into": ids["delay"]})
    assert daemon.read(path)["state"] == ("merged" if "merge" in edit else "faded")
    if meanwhile != "other themes":
        model = {"k": 3} if meanwhile == "a new k" else {"algorithm": "kmeans"}
        replay.start(daemon, name, window="2d", model=model)
    back = stream.take(240, start=START + 15 * DAY)
    replay.feed(daemon, monitor, back)
    assigned = replay.assignments(daemon, monitor)
    expected = ids["delay" if "merge" in edit else "refund"]
    assert {assigned[document["id"]] for document in back if document["label"] == "refund"} == {expected}
    cluster = daemon.read(path)
    assert cluster["state"] == {"name": "live", "mute": "muted"}.get(edit, "merged")
    assert (cluster["label"] == "Money") == (edit == "name")


def test_a_paused_theme_takes_no_room_nor_documents_and_returns_without_being_asked(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, window="2d", model={"params": {"max_k": 3}})
    replay.feed(daemon, monitor, stream.take(240))
    refund = stream.ids(daemon, monitor)["refund"]
    daemon.call("PATCH", f"{monitor}/clusters/{refund}", json={"label": "Money"})
    for day in (5, 6):
        replay.feed(daemon, monitor, stream.take(150, ["baggage", "delay", "outage"], START + day * DAY))
    assert set(stream.ids(daemon, monitor)) == {"baggage", "delay", "outage"}
    assert (daemon.read(monitor)["unassigned"], clusters(daemon, monitor)[refund]["size"]) == (0, 0)
    replay.start(daemon, name, window="2d", model={"params": {"max_k": 3}}, refit={"every": "1d"})
    daemon.upload(name, stream.take(5, ["refund"], START + 7 * DAY, 1000))
    eventually(lambda: clusters(daemon, monitor)[refund]["state"] == "live")
    assert ("emerged", refund) in [(e["type"], e["cluster"]) for e in daemon.items(f"{monitor}/events")]


def test_a_named_theme_outlasts_an_empty_window(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, window="2d")
    replay.feed(daemon, monitor, stream.take(240))
    refund = stream.ids(daemon, monitor)["refund"]
    daemon.call("PATCH", f"{monitor}/clusters/{refund}", json={"label": "Money"})
    replay.start(daemon, name, window="2d", clock="wall")
    daemon.run_job(f"{monitor}/refits", {})
    assert daemon.items(f"{monitor}/clusters") == []
    fresh = [{**document, "timestamp": None} for document in stream.take(200, list(THEMES))]
    replay.feed(daemon, monitor, fresh)
    assert stream.ids(daemon, monitor)["refund"] == refund
    assert len(daemon.items(f"{monitor}/clusters")) == 5
