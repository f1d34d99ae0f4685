"""Streams replayed into an empty monitor, beside a plain model of the documents that its window ends with.

The rules of a refit were chosen on TUNED. The other streams are held out.
"""

import collections
import itertools
import random
import statistics

from sklearn.metrics import normalized_mutual_info_score
from support import data, encoders, replay
from support.daemon import Daemon
from support.streams import DAY, START, milliseconds

from bench.harness import report

AIRLINES = ["United", "US Airways", "American", "Southwest", "Delta"]
SHUFFLED = ["banking77", "stackoverflow", "finnews_topic", "hwu64", "agnews"]
TUNED = ["Southwest", "Delta", "stackoverflow", "banking77", "agnews"]
SEEDS = 3

Replay = collections.namedtuple("Replay", "nmi model_nmi kept kept_often k model_k alarms")


def airline_hours(airline):
    tweets = {tweet["id"]: tweet for tweet in data.documents("airline_tweets") if tweet["airline"] == airline}
    return replay.by_hour(tweets.values())


def shuffled_batches(name):
    rows = random.Random(0).sample(data.documents(name), 6000)
    return replay.in_batches([{key: row[key] for key in ("id", "text", "label")} for row in rows], 50)


def passing_themes(name, days=180, at_once=8, a_day=12):
    """Each class in turn is about for a spell of up to 40 days, and the next begins as it ends."""
    pick, rows, numbers = random.Random(0), collections.defaultdict(list), itertools.count()
    for row in data.documents(name):
        rows[row["label"]].append(row)
    labels = itertools.cycle(pick.sample([label for label in sorted(rows) if len(rows[label]) >= 150], 20))
    spells = [[] for _ in range(at_once)]
    for day in range(days):
        batch = []
        for spell in spells:
            if not spell:
                unused = rows[
                    next(label for label in labels if all(s[0]["label"] != label for s in spells if s))
                ]
                spell += pick.sample(
                    unused, pick.randint(min(10 * a_day, len(unused) // 2), min(40 * a_day, len(unused)))
                )
            batch += [spell.pop() for _ in range(min(a_day, len(spell)))]
        pick.shuffle(batch)
        yield [
            {
                "id": next(numbers),
                "text": row["text"],
                "label": row["label"],
                "timestamp": START + day * DAY + DAY * place // len(batch),
            }
            for place, row in enumerate(batch)
        ]


def nmi(assigned, labels):
    """Of the labelled documents. The unassigned count as a cluster."""
    ids = [id for id in assigned if labels[id] is not None]
    return normalized_mutual_info_score([labels[id] for id in ids], [str(assigned[id]) for id in ids])


def run(daemon, name, batches, **settings):
    """The first refit waits for as many documents as an automatic one would."""
    monitor, labels, before, steps = replay.start(daemon, name, **settings), {}, {}, []
    for batch in filter(None, batches):
        labels |= {str(document["id"]): document.get("label") for document in batch}
        if len(labels) < 30:
            daemon.upload(name, batch)
            continue
        replay.feed(daemon, monitor, batch)
        now = replay.assignments(daemon, monitor)
        both = [id for id in now if before.get(id) is not None]
        steps.append((sum(now[id] == before[id] for id in both), len(both)))
        before = now
    state = daemon.read(monitor)
    window = {"from": milliseconds(state["as_of"]) + 1 - 7 * DAY} if len(before) < len(labels) else {}
    models = [daemon.fit(name, seed=seed, filter=window) for seed in range(SEEDS)]
    return Replay(
        nmi(before, labels),
        statistics.mean(nmi(replay.assignments(daemon, model), labels) for model in models),
        sum(kept for kept, _ in steps) / sum(both for _, both in steps),
        statistics.mean(kept >= 0.95 * both for kept, both in steps),
        state["k"],
        statistics.median(daemon.read(model)["k"] for model in models),
        sum(event["type"] in ("emerged", "split", "spike") for event in daemon.items(f"{monitor}/events")),
    )


def compare(name, outcome):
    title = f"{name}{'' if name in TUNED else ' (held out)'}"
    report(
        f"{title}: NMI {outcome.nmi:.3f} at k {outcome.k}; a model's {outcome.model_nmi:.3f} at {outcome.model_k}; gap",
        outcome.nmi - outcome.model_nmi,
        at_least=-0.02,
    )
    report(
        f"  kept their id (95% did at {outcome.kept_often:.0%} of refits; {outcome.alarms} alarms)",
        outcome.kept,
        at_least=0.95,
    )


def replay_all(encoder):
    with Daemon("--encoder", encoder, checked=False) as daemon:
        numbers = map("replay{}".format, itertools.count())
        airlines = [run(daemon, next(numbers), airline_hours(airline)) for airline in AIRLINES]
        for airline, outcome in zip(AIRLINES, airlines, strict=True):
            compare(airline, outcome)
        mean = statistics.mean(outcome.nmi for outcome in airlines)
        report("the airlines' mean NMI", mean, at_least=None if encoder == "none" else 0.25)
        for name in SHUFFLED:
            compare(name, run(daemon, next(numbers), shuffled_batches(name)))
        for name in ("hwu64", "stackoverflow"):
            compare(f"180 days of {name}", run(daemon, next(numbers), passing_themes(name)))


def bench_by_words():
    replay_all("none")


def bench_by_meaning():
    replay_all(encoders.pulled())
