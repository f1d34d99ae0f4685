"""How fast a report is and what it leads with, and how well a monitor raises negative turns."""

import collections
import random
import statistics
import time

from support import replay
from support.daemon import Daemon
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
                for subject, word in {"cancellations": "cancel", "time on hold": "hold"}.items():
                    ranks = (n for n, label in enumerate(labels, 1) if word in label)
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


def shuffled_turns(daemon, stream, seed):
    """Texts are shuffled over the real times, with a refit each day."""
    texts, days = random.Random(seed).sample(stream, len(stream)), collections.defaultdict(list)
    for text, tweet in zip(texts, stream, strict=True):
        day = (tweet["timestamp"] - stream[0]["timestamp"]) // DAY
        days[day].append(plain(text, timestamp=tweet["timestamp"]))
    monitor = replay.start(daemon, f"shuffled{seed}")
    for day in days.values():
        replay.feed(daemon, monitor, day)
        found = turns(daemon, monitor)
    return found


def bench_false_negative_turns(seeds=8):
    for title, airline in STREAMS.items():
        stream = tweets(airline)
        with Daemon(checked=False) as daemon:
            alarms = sum(len(shuffled_turns(daemon, stream, seed)) for seed in range(seeds))
        weeks = seeds * (stream[-1]["timestamp"] - stream[0]["timestamp"]) / (7 * DAY)
        report(f"{title}, shuffled: false turns a week, in {weeks:.0f} weeks", alarms / weeks, at_most=0.3)


def bench_negative_turns(complaints=30):
    """Each theme that is mostly not negative gets 30 of its own later complaints in an hour of the stream.
    Those that people call complaints try the sentiment too; those that Kindred does try the test alone."""
    for way, daemon in daemons():
        for judge, field in {"people": "sentiment", "Kindred": "derived.sentiment"}.items():
            tried, needed = inject_complaints(daemon, judge.lower(), field, complaints)
            report(f"{way}, complaints by {judge}: share raised, of {tried} themes", len(needed) / tried)
            report("  complaints until then, at the median", statistics.median(needed or [float("inf")]))


def inject_complaints(daemon, name, field, complaints):
    stream, step = tweets(), HOUR // complaints
    by_id, start = {t["id"]: t for t in stream}, stream[0]["timestamp"] + 4 * DAY
    monitor = replay.start(daemon, name, window="30d")
    replay.feed(daemon, monitor, [plain(t) for t in stream if t["timestamp"] < start])
    themes = [
        c["id"] for c in daemon.items(f"{monitor}/clusters") if 2 * c["sentiment"]["negative"] < c["size"]
    ]
    later = [t for t in stream if t["timestamp"] >= start + HOUR]
    daemon.upload(f"{name}-later", [plain(t, sentiment=t["sentiment"]) for t in later])
    negative = daemon.items(f"/v1/corpora/{name}-later/documents", **{f"where.{field}": "negative"})
    pools = collections.defaultdict(list)
    for item in daemon.call("POST", f"{monitor}/predict", json=[plain(t) for t in negative])["items"]:
        pools[item["cluster"]].append(by_id[item["id"]])
    tried = [theme for theme in themes if len(pools[theme]) >= complaints]
    surge = [
        plain(tweet, timestamp=start + place * step)
        for theme in tried
        for place, tweet in enumerate(pools[theme][:complaints])
    ]
    daemon.upload(name, surge + [plain(t) for t in stream if start <= t["timestamp"] < start + HOUR])
    times = [milliseconds(event["time"]) for event in turns(daemon, monitor) if event["cluster"] in tried]
    return len(tried), [(when - start) // step + 1 for when in times if when >= start]
