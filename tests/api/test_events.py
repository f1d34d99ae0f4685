"""When spikes are raised, and what they say. Events that refits raise are in test_tracking.py."""

import random

import pytest
from support import replay
from support.streams import DAY, HOUR, MINUTE, START, USUAL, Stream, milliseconds

SURGE = START + 2 * DAY


def usual(daemon, name, themes=USUAL, **settings):
    """A monitor that has had two days of ten documents an hour."""
    stream, monitor = Stream(), replay.start(daemon, name, **settings)
    replay.feed(daemon, monitor, stream.take(480, themes, length=2 * DAY))
    return stream, monitor


def in_order(*parts):
    return sorted((document for part in parts for document in part), key=lambda d: d["timestamp"])


def spikes(daemon, monitor):
    return [event for event in replay.events(daemon, monitor) if event["type"] == "spike"]


def test_a_spike_has_the_same_time_for_any_batch_size_and_says_when_it_was_detected(daemon, name):
    found = []
    for size in (1, 7, 1000):
        stream, monitor = usual(daemon, f"{name}-{size}")
        later = in_order(
            stream.take(30, start=SURGE, length=3 * HOUR), stream.take(40, ["delay"], SURGE + 1, HOUR)
        )
        batches = replay.in_batches(later, size)
        for batch in batches:
            daemon.upload(f"{name}-{size}", batch)
        (event,) = replay.events(daemon, monitor)
        time = milliseconds(event["time"])
        assert event["cluster"] == stream.ids(daemon, monitor)["delay"] and time < SURGE + HOUR / 2
        ends = [batch[-1]["timestamp"] for batch in batches]
        assert milliseconds(event.pop("detected_at")) == min(end for end in ends if end >= time)
        found.append(event)
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize(("count", "length"), [(15, MINUTE), (100, 8 * HOUR)])
def test_a_burst_and_a_slow_swell_are_each_one_spike_with_its_documents(daemon, name, count, length):
    stream, monitor = usual(daemon, name)
    daemon.upload(name, stream.take(240, start=SURGE) + stream.take(count, ["delay"], SURGE + HOUR, length))
    (event,) = spikes(daemon, monitor)
    end, period = (
        milliseconds(event["time"]),
        int(event["period"][:-1]) * {"m": MINUTE, "h": HOUR}[event["period"][-1]],
    )
    behind = {
        id for id, d in stream.sent.items() if d["label"] == "delay" and end - period < d["timestamp"] <= end
    }
    assert {
        item["id"] for item in daemon.items(f"{monitor}/events/{event['id']}/documents", limit=5)
    } == behind
    assert event["count"] == len(behind) > 2.5 * event["expected"]


def test_a_theme_spikes_again_after_a_calm_and_no_refit_repeats_either(daemon, name):
    stream, monitor = usual(daemon, name)
    for start in (SURGE, SURGE + 12 * HOUR):
        daemon.upload(
            name,
            stream.take(120, start=start, length=12 * HOUR) + stream.take(90, ["delay"], start, 2 * HOUR),
        )
    before = spikes(daemon, monitor)
    assert [(milliseconds(event["time"]) - SURGE) // HOUR for event in before] == [0, 12]
    replay.feed(daemon, monitor, stream.take(240, start=SURGE + DAY))
    assert spikes(daemon, monitor) == before


def test_a_surge_that_arrives_late_is_raised_with_its_own_time(daemon, name):
    stream, monitor = usual(daemon, name)
    daemon.upload(name, stream.take(60, ["delay"], START + DAY, HOUR))
    (event,) = spikes(daemon, monitor)
    assert 0 < milliseconds(event["time"]) - (START + DAY) < HOUR / 2
    assert event["detected_at"] == daemon.read(monitor)["as_of"]


def test_a_spike_while_muted_is_not_raised_afterwards(daemon, name):
    stream, monitor = usual(daemon, name)
    cluster = f"{monitor}/clusters/{stream.ids(daemon, monitor)['delay']}"
    daemon.call("PATCH", cluster, json={"muted": True})
    daemon.upload(name, stream.take(240, start=SURGE) + stream.take(60, ["delay"], SURGE, HOUR))
    daemon.call("PATCH", cluster, json={"muted": False})
    daemon.run_job(f"{monitor}/refits", {})
    assert spikes(daemon, monitor) == []


def redraw(daemon, name, k):
    daemon.run_job(replay.start(daemon, name, model={"algorithm": "kmeans", "k": k}) + "/refits", {})


@pytest.mark.parametrize(("count", "seen_at_once"), [(20, False), (200, True)])
def test_redrawn_themes_raise_only_the_surge_that_was_not_reported(daemon, name, count, seen_at_once):
    """Refunds start as a small part of a theme with the same words."""
    stream, monitor = Stream(), replay.start(daemon, name, model={"algorithm": "kmeans", "k": 2})
    themes = ["baggage"] * 15 + ["delay"] * 14 + ["refund"]

    def take(*arguments):
        return [
            {**d, "text": d["text"] + " late again today" * (d["label"] != "baggage")}
            for d in stream.take(*arguments)
        ]

    replay.feed(daemon, monitor, take(2400, themes, START, 2 * DAY))
    daemon.upload(name, take(1200, themes, SURGE) + take(count, ["refund"], SURGE, HOUR))
    assert len(spikes(daemon, monitor)) == seen_at_once
    redraw(daemon, name, 3)
    refund = stream.ids(daemon, monitor)["refund"]
    (event,) = spikes(daemon, monitor)
    assert 0 < milliseconds(event["time"]) - SURGE < HOUR
    assert event["detected_at"] == daemon.read(monitor)["as_of"]
    assert seen_at_once or event["cluster"] == refund
    for k in (2, 4):
        redraw(daemon, name, k)
    assert [item["id"] for item in spikes(daemon, monitor)] == [event["id"]]


def test_random_streams_with_a_daily_rhythm_raise_few_spikes(daemon, name):
    pick = random.Random(0)
    stream, monitor = usual(daemon, name)
    for day in range(28):
        documents = stream.take(400, pick.choices(USUAL, k=400))
        for document in documents:
            document["timestamp"] = SURGE + day * DAY + int(pick.triangular(0, DAY))
        daemon.upload(name, documents)
    assert len(spikes(daemon, monitor)) <= 1


def test_an_event_that_is_not_there_has_no_documents(daemon, name):
    monitor = replay.start(daemon, name)
    for event in ("1", "x"):
        assert daemon.get(f"{monitor}/events/{event}/documents").json()["code"] == "event_not_found"
