"""The event for a theme that turns negative."""

import time

from support import replay
from support.daemon import Daemon, eventually
from support.streams import DAY, HOUR, MINUTE, START, milliseconds
from support.toned import ANGRY, MODEL, toned
from support.webhooks import Receiver


def calm(start, hours):
    """Each theme has four an hour, of which one in eight is a complaint."""
    return [
        document
        for theme in ("baggage", "delay", "refund")
        for document in toned(theme, 4 * hours, start, hours * HOUR, angry_every=8)
    ]


def turn(theme, start, hours=8):
    """The same volume as ever, but that theme has only complaints."""
    others = [document for document in calm(start, hours) if document["theme"] != theme]
    return others + toned(theme, 4 * hours, start, hours * HOUR, angry_every=1)


def begin(daemon, name, start=START, **settings):
    monitor = replay.start(daemon, name, model=MODEL, **settings)
    replay.feed(daemon, monitor, calm(start - 2 * DAY, 48))
    return monitor


def turns(daemon, monitor, at_least):
    def found():
        events = [event for event in daemon.items(f"{monitor}/events") if event["type"] == "negative"]
        return len(events) >= at_least and events

    return eventually(found, pause=0.05)


def themes_of(daemon, monitor, events):
    listed = (daemon.items(f"{monitor}/events/{event['id']}/documents") for event in events)
    return [" ".join({document["fields"]["theme"] for document in documents}) for documents in listed]


def test_a_turn_is_raised_soon_and_alike_for_any_batch_size(daemon, name):
    stream = sorted(turn("baggage", START), key=lambda document: document["timestamp"])
    outcomes = []
    for size in (1, 7, 1000):
        monitor = begin(daemon, f"{name}-{size}")
        for batch in replay.in_batches(stream, size):
            daemon.upload(f"{name}-{size}", batch)
        (event,) = turns(daemon, monitor, 1)
        outcomes.append({key: event[key] for key in ("time", "count", "expected", "period")})
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert milliseconds(event["time"]) <= START + 2 * HOUR
    documents = daemon.items(f"{monitor}/events/{event['id']}/documents")
    assert len(documents) == event["count"] > 3 * event["expected"]
    assert {(d["fields"]["theme"], d["derived"]["sentiment"]) for d in documents} == {("baggage", "negative")}


def test_an_episode_is_raised_once_through_refits_and_restarts():
    with Daemon() as daemon:
        monitor = begin(daemon, "m")
        daemon.upload("m", turn("baggage", START))
        turns(daemon, monitor, 1)
        replay.feed(daemon, monitor, turn("baggage", START + 8 * HOUR))
        daemon.kill()
        daemon.start()
        daemon.upload("m", calm(START + 16 * HOUR, 56) + turn("baggage", START + 3 * DAY))
        events = turns(daemon, monitor, 2)
        assert [milliseconds(event["time"]) // DAY - START // DAY for event in events] == [0, 3]


def test_neither_a_muted_theme_nor_more_of_the_same_turns(daemon, name):
    monitor = begin(daemon, name)
    (muted,) = [c for c in daemon.items(f"{monitor}/breakdown", field="theme") if "delay" in c["counts"]]
    daemon.call("PATCH", f"{monitor}/clusters/{muted['cluster']}", json={"muted": True})
    surge = toned("refund", 200, START + MINUTE, HOUR, angry_every=8)
    daemon.upload(name, turn("delay", START) + surge + turn("baggage", START + 8 * HOUR))
    assert themes_of(daemon, monitor, turns(daemon, monitor, 1)) == ["baggage"]


def test_a_move_raises_no_turn_then_or_after_a_refit_or_a_restart():
    with Daemon() as daemon:
        monitor = begin(daemon, "m")
        steady = toned("refund", 224, START - 2 * DAY + 1, 56 * HOUR, angry_every=1)
        daemon.upload("m", steady + turn("delay", START))
        turns(daemon, monitor, 1)
        (bags,) = daemon.clusters_of(monitor, [f"baggage-{START}-0"])
        latest = [document["id"] for document in steady[-20:]]
        daemon.call("POST", f"{monitor}/clusters/{bags}/documents", json={"ids": latest})
        daemon.run_job(f"{monitor}/refits", None)
        daemon.kill()
        daemon.start()
        daemon.upload("m", calm(START + 8 * HOUR, 64) + turn("baggage", START + 3 * DAY))
        events = turns(daemon, monitor, 2)
        assert [milliseconds(event["time"]) // DAY - START // DAY for event in events] == [0, 3]


def test_a_webhook_gets_complaints_as_quotes():
    start = round(time.time() * 1000) - 9 * HOUR
    with Receiver() as receiver, Daemon("--webhook-hosts", "127.0.0.1") as daemon:
        begin(daemon, "m", start, webhooks=[{**receiver.webhook, "events": ["negative"]}])
        daemon.upload("m", turn("refund", start))
        (message,) = receiver.messages(at_least=1)
    quotes = [example["text"] for example in message["data"]["examples"]]
    assert message["type"] == "negative"
    assert len(quotes) == 3 and all(quote.endswith(ANGRY) for quote in quotes)
