"""How fast a report is and what it leads with, and how well a monitor tells that a theme has turned negative."""

import collections
import random
import statistics
import time

from support import replay
from support.streams import DAY, HOUR, milliseconds

from bench import inputs
from bench.bench_events import STREAMS, daemons, tweets
from bench.harness import report, timed

MENTIONS = 200_000
BY_WORDS = {"algorithm": "spherical_kmeans", "k": 20, "features": {"encoder": "none"}}


def bench_report_speed():
    """Each call differs, so none comes from the cache of replies. The periods hold all the mentions."""
    body = inputs.varied_tweets_body(MENTIONS)
    middle = inputs.START_MS + 125 * MENTIONS
    for way, daemon in daemons():
        daemon.upload("all", body)
        paths = {"model": daemon.fit("all", **BY_WORDS)}
        for kind in ("model", "monitor"):
            if kind == "monitor":
                daemon.upload("live", body)
                paths[kind] = replay.start(daemon, "live", model={"features": BY_WORDS["features"]})
                daemon.run_job(f"{paths[kind]}/refits", {})
                time.sleep(2)

            def milliseconds_for(shift, daemon=daemon, path=paths[kind], **query):
                query["from"] = middle + shift
                return 1000 * timed(lambda: daemon.get(f"{path}/report", params=query).raise_for_status())[0]

            report(f"{kind}, {way}: ms for the first report", milliseconds_for(0), at_most=200)
            for query in ({}, {"by": "label", "format": "html"}):
                later = statistics.median(milliseconds_for(shift, **query) for shift in (1, 2, 3))
                report(f"{kind}, {way}: ms for a later one {query or ''}", later, at_most=200)


def bench_southwest_report():
    stream = [{key: t[key] for key in ("id", "text", "timestamp", "sentiment")} for t in tweets("Southwest")]
    period = {"from": "2015-02-21", "to": "2015-02-24"}
    for way, daemon in daemons():
        monitor = replay.start(daemon, "southwest")
        replay.feed(daemon, monitor, stream)
        for kind, path in {"model": daemon.fit("southwest"), "monitor": monitor}.items():
            for field in ("sentiment", "derived.sentiment"):
                themes = daemon.read(f"{path}/report", **period, sentiment=field)["themes"]
                labels = [theme["label"].lower() for theme in themes]
                for subject, words in {"cancellations": ["cancel"], "time on hold": ["hold"]}.items():
                    ranks = (n for n, label in enumerate(labels, 1) if any(word in label for word in words))
                    report(f"{kind}, {way}, {field}: rank of {subject}", next(ranks, 99), at_most=2)
                days = [quote["timestamp"][:10] for theme in themes[:2] for quote in theme["quotes"]]
                within = sum(period["from"] <= day < period["to"] for day in days)
                report("  quotes of the first two from those days", within, at_least=6)


def plain(tweet, **changes):
    return {**{key: tweet[key] for key in ("id", "text", "timestamp")}, **changes}


def turns(daemon, monitor):
    """The watcher looks five times a second."""
    time.sleep(0.6)
    return [event for event in daemon.items(f"{monitor}/events") if event["type"] == "negative"]


def bench_false_negative_turns(seeds=8):
    """Texts are shuffled over the real times, with a refit each day."""
    _, daemon = next(running := daemons())
    for title, airline in STREAMS.items():
        stream, alarms = tweets(airline), 0
        for seed in range(seeds):
            texts = random.Random(seed).sample(stream, len(stream))
            days = collections.defaultdict(list)
            for text, tweet in zip(texts, stream, strict=True):
                days[tweet["timestamp"] // DAY].append(plain(text, timestamp=tweet["timestamp"]))
            monitor = replay.start(daemon, f"s{len(stream)}-{seed}")
            for day in list(days.values())[1:]:
                replay.feed(daemon, monitor, day)
                found = turns(daemon, monitor)
            alarms += len(found)
            daemon.delete(monitor)
        weeks = seeds * (stream[-1]["timestamp"] - stream[0]["timestamp"]) / (7 * DAY)
        report(f"{title}, shuffled: false turns a week, in {weeks:.0f} weeks", alarms / weeks, at_most=0.3)
    running.close()


def bench_negative_turns(complaints=30):
    """Each theme that is mostly not negative gets 30 of its own complaints in an hour, by people's labels."""
    for way, daemon in daemons():
        stream = tweets()
        by_id, start = {t["id"]: t for t in stream}, stream[0]["timestamp"] + 4 * DAY
        monitor = replay.start(daemon, "turns")
        replay.feed(daemon, monitor, [plain(t) for t in stream if t["timestamp"] < start])
        before = turns(daemon, monitor)
        report(f"{way}: turns in the real stream's first four days", len(before))
        themes = [c for c in daemon.items(f"{monitor}/clusters") if 2 * c["sentiment"]["negative"] < c["size"]]
        daemon.upload("turns", [plain(t) for t in stream if t["timestamp"] >= start + 2 * HOUR])
        pools = collections.defaultdict(list)
        for id, cluster in replay.assignments(daemon, monitor, **{"from": start}).items():
            if by_id[id]["sentiment"] == "negative":
                pools[cluster].append(by_id[id])
        daemon.call("DELETE", "/v1/corpora/turns/documents", params={"from": start})
        daemon.upload("turns", [plain(t) for t in stream if start <= t["timestamp"] < start + HOUR])
        tried = [theme["id"] for theme in themes if len(pools[theme["id"]]) >= complaints]
        known, step = len(turns(daemon, monitor)), HOUR // complaints
        surge = [
            plain(tweet, timestamp=start + place * step)
            for cluster in tried
            for place, tweet in enumerate(pools[cluster][:complaints])
        ]
        daemon.upload("turns", surge)
        needed = [
            (milliseconds(event["time"]) - start) // step + 1
            for event in turns(daemon, monitor)[known:]
            if event["cluster"] in tried
        ]
        report(f"{way}: share of {len(tried)} themes whose turn is raised", len(needed) / len(tried))
        report("  complaints until then, at the median", statistics.median(needed or [float("inf")]))
