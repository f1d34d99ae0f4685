"""How soon a monitor with the default settings raises a surge in a real stream, and how often it cries wolf.

Most of the time goes in waiting for monitors to be idle, so several are replayed at once."""

import collections
import functools
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

from support import data, encoders, replay
from support.daemon import Daemon
from support.streams import DAY, HOUR, milliseconds

from bench.harness import report

MENTIONS, IN_TIME, AT_ONCE, APART = 40, 20, 4, 13 * HOUR
ALARMS = ("emerged", "split", "spike")
STREAMS = {"United": "United", "all airlines": ""}
REASONS = (
    "Customer Service Issue",
    "Late Flight",
    "Cancelled Flight",
    "Lost Luggage",
    "Flight Booking Problems",
)
WORDS = ("on hold", "seats?", "gate", "refund|voucher", "thanks?", "weather", "email|dm")
SOUTHWEST_SPIKE = milliseconds("2015-02-21T15:17:00Z")


def tweets(airline=""):
    unique = {tweet["id"]: tweet for tweet in data.documents("airline_tweets")}.values()
    chosen = [
        {**t, "timestamp": milliseconds(t["timestamp"])} for t in unique if t["airline"].startswith(airline)
    ]
    return sorted(chosen, key=lambda tweet: tweet["timestamp"])


def daemons():
    for way in ("by words", "by meaning"):
        with Daemon(
            "--encoder", encoders.pulled() if way == "by meaning" else "none", checked=False
        ) as daemon:
            yield way, daemon


def on_each_stream(work, seeds):
    """A title, and the outcome of `work(daemon, airline, seed)` for each seed."""
    for way, daemon in daemons():
        with ThreadPoolExecutor(len(STREAMS) * seeds) as pool:
            runs = {
                stream: [pool.submit(work, daemon, airline, seed) for seed in range(seeds)]
                for stream, airline in STREAMS.items()
            }
        for stream, futures in runs.items():
            yield f"{stream}, {way}", [future.result() for future in futures]


def rest_left(monitor):
    """In seconds. After a refit, a monitor rests for twice as long as that took."""
    if "timings" not in monitor:
        return 0
    ended = milliseconds(monitor["refitted_at"]) / 1000
    return max(0, ended + 2 * sum(monitor["timings"].values()) - time.time())


class Replay:
    def __init__(self, daemon, stream):
        self.daemon, self.name = daemon, f"m{random.getrandbits(48)}"
        self.waiting, self.path = collections.deque(stream), f"/v1/monitors/{self.name}"
        daemon.call("PUT", self.path, json={"corpus": self.name})

    def advance(self, until, extra=()):
        """Uploads the stream so far, and waits for as long as the monitor may take to start a refit."""
        batch = list(extra)
        while self.waiting and self.waiting[0]["timestamp"] <= until:
            batch.append(self.waiting.popleft())
        if not batch:
            return
        self.daemon.upload(self.name, [{key: t[key] for key in ("id", "text", "timestamp")} for t in batch])
        before = None
        while (now := self.daemon.read(self.path))["refitting"] or now["refits"] != before:
            before = None if now["refitting"] else now["refits"]
            time.sleep(0.1 if now["refitting"] else 0.25 + rest_left(now))

    def run(self, step):
        while self.waiting:
            self.advance((self.waiting[0]["timestamp"] // step + 1) * step - 1)
        return self.alarms()

    def alarms(self, since=0):
        return [e for e in self.daemon.items(f"{self.path}/events", since=since) if e["type"] in ALARMS]

    def clusters_of(self, mentions):
        assigned = replay.assignments(self.daemon, self.path, **{"from": mentions[0]["timestamp"]})
        return collections.Counter(assigned.get(mention["id"]) for mention in mentions)

    def inject(self, texts, start):
        """Whether it is raised in time, on a cluster that holds a quarter of the mentions so far, and the
        share of them that its main cluster holds in the end."""
        mentions = [
            {"id": f"{start}-{place}", "text": text, "timestamp": start + place * HOUR // MENTIONS}
            for place, text in enumerate(texts)
        ]
        self.advance(start - 1)
        since, raised, sent = max((event["id"] for event in self.alarms()), default=0), False, 0
        while sent < IN_TIME and not raised:
            sent += AT_ONCE
            self.advance(mentions[sent - 1]["timestamp"], mentions[sent - AT_ONCE : sent])
            held = self.clusters_of(mentions[:sent])
            raised = any(held[event["cluster"]] >= max(3, sent / 4) for event in self.alarms(since))
        self.advance(mentions[-1]["timestamp"], mentions[sent:])
        held = self.clusters_of(mentions)
        return raised, max((count for id, count in held.items() if id is not None), default=0) / MENTIONS


def old_subjects(pick):
    """Tweets with one reason or one word. They are taken out of the stream."""
    pools = [[t for t in tweets() if t.get("label") == reason] for reason in REASONS]
    pools += [[t for t in tweets() if re.search(rf"(?i)\b({word})\b", t["text"])] for word in WORDS]
    return [pick.sample(pool, MENTIONS) for pool in pick.sample(pools, len(pools))]


def new_subjects(pick):
    subjects = []
    for name in ("crisis26_tweets", "stackoverflow", "hwu64", "banking77"):
        classes = collections.defaultdict(list)
        for document in data.documents(name):
            classes[document["label"]].append({"id": None, "text": document["text"]})
        pools = [pool for pool in classes.values() if len(pool) >= MENTIONS]
        subjects += [pick.sample(pool, MENTIONS) for pool in pick.sample(pools, 3)]
    return pick.sample(subjects, len(subjects))


def trials(subjects_of, daemon, airline, seed):
    pick = random.Random(seed)
    subjects = subjects_of(pick)
    taken = {mention["id"] for subject in subjects for mention in subject}
    stream = [tweet for tweet in tweets(airline) if tweet["id"] not in taken]
    monitor, start = Replay(daemon, stream), stream[0]["timestamp"] + DAY + pick.randrange(APART)
    return [
        monitor.inject([mention["text"] for mention in subject], start + place * APART)
        for place, subject in enumerate(subjects)
    ]


def report_surges(kind, subjects_of, seeds):
    for title, runs in on_each_stream(functools.partial(trials, subjects_of), seeds):
        outcomes = [outcome for run in runs for outcome in run]
        what = f"{title}: {kind} raised by the 20th mention, of {len(outcomes)}"
        report(what, sum(raised for raised, _ in outcomes) / len(outcomes), at_least=0.9)
        if whole := [raised for raised, share in outcomes if share >= 0.6]:
            report(
                f"  of the {len(whole)} with 60% of their mentions in one cluster", sum(whole) / len(whole)
            )


def bench_old_subjects():
    report_surges("old subjects", old_subjects, seeds=2)


def bench_new_subjects():
    report_surges("new subjects", new_subjects, seeds=1)


def shuffled_alarms(daemon, airline, seed):
    stream = tweets(airline)
    texts = random.Random(seed).sample(stream, len(stream))
    shuffled = [{**text, "timestamp": tweet["timestamp"]} for text, tweet in zip(texts, stream, strict=True)]
    return Replay(daemon, shuffled).run(12 * HOUR), (stream[-1]["timestamp"] - stream[0]["timestamp"]) / (
        7 * DAY
    )


def bench_false_alarms():
    for title, runs in on_each_stream(shuffled_alarms, seeds=3):
        types = collections.Counter(event["type"] for alarms, _ in runs for event in alarms)
        rate = types.total() / sum(weeks for _, weeks in runs)
        report(f"{title}, shuffled: alarms a week, {dict(types)}", rate, at_most=1)


def bench_southwest_spike():
    """A replay by the hour cannot raise it before the end of the hour in which it happens."""
    for way, daemon in daemons():
        stream = [tweet for tweet in tweets("Southwest") if tweet["timestamp"] < SOUTHWEST_SPIKE + 12 * HOUR]
        delays = [
            (milliseconds(event["detected_at"]) - SOUTHWEST_SPIKE) / 60_000
            for event in Replay(daemon, stream).run(HOUR)
            if "cancel" in event["label"].lower()
            and milliseconds(event["time"]) > SOUTHWEST_SPIKE - 12 * HOUR
        ]
        what = f"{way}: minutes after 15:17 on 21 February that cancellations are raised"
        report(what, min(delays, default=float("inf")), at_most=60)
