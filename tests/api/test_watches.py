"""Watches: saved searches that raise an event once an episode."""

import random

import pytest
from support import encoders, replay
from support.daemon import Daemon, eventually
from support.streams import DAY, HOUR, MINUTE, START, Stream, milliseconds

FIRE = {"name": "fire", "filter": {"q": "smoke OR fire"}, "at_least": 3, "within": "1h"}


def at(*minutes, text="smoke in the cabin"):
    return [
        {"id": f"{text[:5]}{minute}", "text": text, "timestamp": START + minute * MINUTE}
        for minute in minutes
    ]


def raised(daemon, monitor):
    """Each watch event's minute."""
    events = daemon.items(f"{monitor}/events")
    return [(milliseconds(event["time"]) - START) // MINUTE for event in events if event["type"] == "watch"]


def behind(daemon, monitor, event):
    return [item["id"] for item in daemon.items(f"{monitor}/events/{event}/documents")]


def test_a_watch_needs_no_fit_and_lists_its_mentions(daemon, name):
    monitor = replay.start(daemon, name, watches=[FIRE])
    assert daemon.read(monitor)["watches"] == [FIRE]
    daemon.upload(name, at(0, 30, 60) + at(61, text="nice crew"))
    assert raised(daemon, monitor) == []
    daemon.upload(name, at(70, 80))
    assert daemon.items(f"{monitor}/events") == [
        {
            **{"id": 1, "type": "watch", "watch": "fire", "cluster": None, "label": None, "related": []},
            **{"time": "2024-03-01T01:10:00Z", "detected_at": "2024-03-01T01:20:00Z"},
            **{"count": 3, "expected": None, "period": "1h"},
        }
    ]
    assert behind(daemon, monitor, 1) == ["smoke30", "smoke60", "smoke70"]
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/smoke60")
    assert behind(daemon, monitor, 1) == ["smoke30", "smoke70"]


def onsets(minutes, at_least):
    hot = [now for now in minutes if sum(now - 60 < minute <= now for minute in minutes) >= at_least]
    return [now for now in hot if not any(now - 60 < earlier < now for earlier in hot)]


@pytest.mark.parametrize("seed", range(6))
def test_episodes_are_the_same_for_any_batches(daemon, name, seed):
    pick = random.Random(seed)
    minutes, at_least = sorted(pick.sample(range(3000), 80)), 1 + seed % 3
    monitor = replay.start(daemon, name, watches=[{**FIRE, "at_least": at_least}])
    for batch in replay.in_batches(at(*minutes), (1, 7, 80)[seed // 2]):
        daemon.upload(name, pick.sample(batch, len(batch)))
    assert raised(daemon, monitor) == onsets(minutes, at_least)


@pytest.mark.parametrize("seed", range(3))
def test_each_of_many_watches_finds_what_its_own_search_does(daemon, name, seed):
    pick = random.Random(seed)
    words = ["bag", "Baggage", "#LostBag", "café", "sooo", "so", "a", "😡", "R&amp;D", "<b>gate</b>", "航班"]
    queries = ["bag", "bag*", "lost", "cafe", "café", "so", "a", "😡", "r&d", "gate", "航", "<b>", '"a bag"']
    filters = [{"q": q} for q in pick.sample([*queries, "bag -gate", "so OR 😡"], len(queries) + 2)]
    watches = [{"name": one["q"], "filter": one, "within": "1m"} for one in filters]
    monitor = replay.start(daemon, name, watches=watches)
    daemon.upload(name, [at(2 * n, text=" ".join(pick.choices(words, k=3)))[0] for n in range(60)])
    events = daemon.items(f"{monitor}/events")
    assert len(events) > 100
    for watch in watches:
        found = daemon.items(f"/v1/corpora/{name}/documents", **watch["filter"])
        own = [event["time"] for event in events if event["watch"] == watch["name"]]
        assert own == [document["timestamp"] for document in found], watch


def test_late_repeated_and_edited_documents_raise_an_episode_once(daemon, name):
    monitor = replay.start(daemon, name, watches=[FIRE])
    for documents in (
        at(20, 30, 40),
        at(0, 10),
        at(20, 30, 40),
        at(0, 10, 20, 30, 40, text="smoke and fire"),
    ):
        daemon.upload(name, documents)
    assert raised(daemon, monitor) == [40]
    daemon.upload(name, at(500, 510, 520, text="fine flight"))
    daemon.upload(name, [{**document, "text": "fire"} for document in at(500, 510, 520, text="fine flight")])
    assert raised(daemon, monitor) == [40, 520]


def test_deleted_documents_and_those_outside_the_monitor_do_not_count(daemon, name):
    monitor = replay.start(daemon, name, watches=[FIRE], model={"filter": {"q": "cabin"}})
    daemon.upload(name, at(0, 1) + at(2, text="fire sale"))
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/smoke0")
    daemon.upload(name, at(3))
    assert raised(daemon, monitor) == []
    daemon.upload(name, at(4))
    assert raised(daemon, monitor) == [4]


def test_a_new_watch_looks_over_the_window_and_a_kept_one_does_not_repeat(daemon, name):
    monitor, week = replay.start(daemon, name, window="2d"), 7 * DAY // MINUTE
    daemon.upload(name, at(0, 1, 2, *range(week, week + 10)))
    for window in ("2d", "3d"):
        replay.start(daemon, name, window=window, watches=[FIRE])
        assert raised(daemon, monitor) == [week + 2]


def test_counts_and_episodes_last_through_kills():
    with Daemon() as daemon:
        monitor = replay.start(daemon, "m", watches=[FIRE])
        for minutes, expected in (
            ((0, 10), []),
            ((20,), [20]),
            ((30, 50, 80), [20]),
            ((300, 301, 302), [20, 302]),
        ):
            daemon.upload("m", at(*minutes))
            daemon.kill()
            daemon.start()
            assert raised(daemon, monitor) == expected


def test_a_watch_by_meaning_works_through_a_backlog_and_outlives_its_encoder(tiny):
    watch = {"name": "outage", "text": "app crash login password error website server", "at_least": 10}
    with Daemon("--encoder", tiny) as daemon:
        stream, monitor = Stream(), replay.start(daemon, "m", watches=[watch, FIRE])
        daemon.upload("m", stream.take(600) + stream.take(20, ["outage"], START + HOUR, 20 * MINUTE))
        (minute,) = eventually(lambda: raised(daemon, monitor))
        assert 69 <= minute < 80
        assert {stream.sent[id]["label"] for id in behind(daemon, monitor, 1)} == {"outage"}
        daemon.stop()
        daemon.flags = []
        daemon.start()
        daemon.upload("m", at(1440, 1441, 1442))
        assert raised(daemon, monitor) == [minute, 1442]
        assert "`outage` is idle" in daemon.read(monitor)["warnings"][0]


@pytest.mark.parametrize("encoder", [encoders.ENGLISH, encoders.MULTILINGUAL, encoders.E5])
def test_near_means_the_same_to_each_encoder(encoder):
    near = ["My suitcase never arrived, my luggage is missing", "you lost my bag, where is it?"]
    far = ["Lovely crew today, thank you", "The wifi keeps dropping", "Can I change my seat online?"]
    with Daemon("--encoder", encoders.pulled(encoder)) as daemon:
        monitor = replay.start(daemon, "m", watches=[{"name": "bags", "text": "lost luggage"}])
        daemon.upload("m", [at(120 * place, text=text)[0] for place, text in enumerate(near + far)])
        assert raised(daemon, monitor) == [0, 120]


@pytest.mark.parametrize(
    ("watches", "field"),
    [
        ({}, "watches"),
        ([{**FIRE, "name": str(number)} for number in range(101)], "watches"),
        (["fire"], "watches.0"),
        ([{"name": "a"}], "watches.0.filter"),
        ([{"filter": {}}], "watches.0.name"),
        ([FIRE, FIRE], "watches.1.name"),
        ([{**FIRE, "at_least": 0}], "watches.0.at_least"),
        ([{**FIRE, "within": "soon"}], "watches.0.within"),
        ([{**FIRE, "filter": "smoke"}], "watches.0.filter"),
        ([{**FIRE, "filter": {"where": {"airlien": "x"}}}], "watches.0.filter.where.airlien"),
        ([{**FIRE, "min_score": 0.5}], "watches.0.min_score"),
        ([{"name": "a", "text": "no encoder is loaded"}], "watches.0.text"),
    ],
)
def test_a_watch_that_cannot_work_is_refused(daemon, name, watches, field):
    daemon.upload(name, at(0))
    reply = daemon.put(f"/v1/monitors/{name}", json={"corpus": name, "watches": watches})
    assert (reply.status_code, reply.json()["field"]) == (422, field)
