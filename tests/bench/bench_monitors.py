"""Monitors on replayed streams, and ingest with assignment. Polling is in bench_polling.py."""

import collections
import itertools
import random
import time

from support import data, replay
from support.daemon import Daemon, ndjson

from bench.harness import report

BATCH = 1000


def bench_crisis_replay():
    tweets = data.documents("crisis26_tweets")
    with Daemon(checked=False) as daemon:
        monitor = replay.start(daemon, "crisis", window="30d")
        steps, found = replay.follow_labels(daemon, monitor, replay.in_batches(tweets, 500))

    def overall(part, whole):
        return sum(getattr(step, part) for step in steps) / sum(getattr(step, whole) for step in steps)

    def worst(part, whole):
        return min(getattr(step, part) / getattr(step, whole) for step in steps if getattr(step, whole))

    report(
        "assigned in two consecutive refits, and kept their id", overall("kept", "compared"), at_least=0.95
    )
    report("  at the worst refit", worst("kept", "compared"))
    report("events that became the majority of a new cluster", len(found), at_least=26)
    report("assigned, of the worst batch", worst("assigned", "documents"), at_least=0.9)
    report("of the assigned, in a cluster of their own event", overall("right", "assigned"), at_least=0.95)
    report("  in the worst batch", worst("right", "assigned"), at_least=0.95)
    report("most clusters live at once", max(step.live for step in steps), at_most=20)


def replay_hours(hours):
    """The events, by type. The first refit waits for as many documents as an automatic one would."""
    with Daemon(checked=False) as daemon:
        monitor = replay.start(daemon, "airline")
        for hour, total in zip(hours, itertools.accumulate(map(len, hours)), strict=True):
            if total < 30:
                daemon.upload("airline", hour)
            else:
                replay.feed(daemon, monitor, hour)
        return collections.Counter(event["type"] for event in daemon.items(f"{monitor}/events"))


def airline_hours():
    return replay.by_hour({tweet["id"]: tweet for tweet in data.documents("airline_tweets")}.values())


def bench_airline_events():
    hours = airline_hours()
    events = replay_hours(hours)
    report(f"events in {len(hours)} hours of airline tweets, {dict(events)}", events.total(), at_most=30)


def bench_unchanging_stream():
    """The same tweets in random order, at the real ones' times: only the daily rhythm stays."""
    hours = airline_hours()
    tweets = [tweet for hour in hours for tweet in hour]
    random.Random(0).shuffle(tweets)
    shuffled = [[{**tweets.pop(), "timestamp": tweet["timestamp"]} for tweet in hour] for hour in hours]
    report("events in the same tweets, shuffled", replay_hours(shuffled).total(), at_most=0)


def tweet_batches():
    """Without end: real texts with new ids, ten to the second."""
    texts = [tweet["text"] for tweet in data.documents("tweets_bulk")]
    random.Random(0).shuffle(texts)
    tweets = (
        {"id": number, "text": text, "timestamp": 1_700_000_000_000 + 100 * number}
        for number, text in enumerate(itertools.cycle(texts))
    )
    while True:
        yield ndjson(itertools.islice(tweets, BATCH))


def ingest_seconds(daemon, corpus, batches):
    """An upload is assigned before it is acknowledged."""
    start = time.perf_counter()
    for batch in batches:
        total = daemon.upload(corpus, batch)["total"]
    seconds = time.perf_counter() - start
    state = daemon.read(f"/v1/monitors/{corpus}")
    assert (state["documents"], state["pending"]) == (total, 0)
    assert state["unassigned"] < total / 2
    return seconds


def bench_ingest_with_assignment(stored=1_000_000, timed=100, rounds=5):
    """Two daemons take the same batches in turn. The small monitor starts afresh each round, and there are
    enough rounds for both daemons to checkpoint their logs, which one round is too short to need."""
    batches = tweet_batches()

    def take(count):
        return list(itertools.islice(batches, count))

    first, early, late = b"".join(take(10)), 0, 0
    with Daemon(checked=False) as small, Daemon(checked=False) as large:
        monitor = replay.start(large, "stream")
        replay.feed(large, monitor, first)
        ingest_seconds(large, "stream", take(stored // BATCH - 10))
        for corpus in (f"round{number}" for number in range(rounds)):
            replay.feed(small, replay.start(small, corpus), first)
            for some in (take(10) for _ in range(timed // 10)):
                early += ingest_seconds(small, corpus, some)
                late += ingest_seconds(large, "stream", some)
        replay.start(large, "stream", refit={})
        refitting = ingest_seconds(large, "stream", take(rounds * timed))
        refits = large.read(monitor)["refits"] - 1
    mentions = rounds * timed * BATCH
    report("mentions a second, from 10,000 stored", mentions / early, at_least=20000)
    report(f"mentions a second, from {stored:,} stored", mentions / late, at_least=20000)
    report("the second over the first, less a tenth for noise", early / late, at_least=0.9)
    report(
        f"mentions a second with automatic refits, of which {refits} ended",
        mentions / refitting,
        at_least=20000,
    )
