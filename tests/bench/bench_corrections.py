"""Steering a monitor: what fifty corrections fix, and how given themes last through a stream.

A cluster stands for the class that most of its documents had before any correction, and a given theme for its
own. The mistakes are drawn at random among the documents whose class has a cluster, and each is moved to the
largest such. The figure is the other documents that became right, less those that became wrong.

The rule's constants were chosen on the first three sets.
"""

import collections
import random
import statistics

from support import encoders, replay

from bench.bench_auto import labelled, unlabelled
from bench.bench_encoder import serving
from bench.harness import report

SETS = ["stackoverflow", "airline_tweets", "searchsnippets", "banking77", "agnews", "crisis26_tweets"]
FEATURES = {"encoder": {}, "words": {"encoder": "none"}}
CORRECTIONS, EXAMPLES, BATCHES = 50, 5, 12


def refit(daemon, monitor):
    daemon.run_job(f"{monitor}/refits", {})
    return replay.assignments(daemon, monitor)


def shuffled(name):
    documents = labelled(name)
    random.Random(0).shuffle(documents)
    return documents


def listed(documents, discover):
    """The classes, whose numbers are the given themes' ids, and the `params` with five examples of each."""
    texts = collections.defaultdict(list)
    for document in {one["text"].strip().lower(): one for one in documents if one["text"].strip()}.values():
        texts[document["label"]].append(document["text"])
    themes = [{"label": str(n), "examples": examples[:EXAMPLES]} for n, examples in enumerate(texts.values())]
    return dict(enumerate(texts)), {"themes": themes, "discover": discover}


def watch(daemon, corpus, model):
    daemon.delete("/v1/monitors/bench")
    daemon.call("PUT", "/v1/monitors/bench", json={"corpus": corpus, "refit": "manual", "model": model})
    return "/v1/monitors/bench"


def interpret(assigned, truth, classes=None):
    """Each cluster's class, and each class's cluster."""
    counts = collections.Counter(
        (cluster, truth[id]) for id, cluster in assigned.items() if cluster is not None
    )
    rising = [pair for pair, _ in reversed(counts.most_common())]
    meanings = classes or dict(rising)
    return meanings, {label: cluster for cluster, label in rising if meanings[cluster] == label}


def count_fixed(before, after, meanings, truth, moved):
    return sum(
        (meanings.get(after[id]) == truth[id]) - (meanings.get(before[id]) == truth[id])
        for id in truth.keys() - moved
    )


def net_fixed(daemon, monitor, truth, draws, classes=None):
    """The mean of a few draws, each of which is undone before the next."""
    refit(daemon, monitor)
    gains, control = [], refit(daemon, monitor)
    for draw in range(draws):
        before = control
        meanings, homes = interpret(before, truth, classes)
        wrong = [id for id in sorted(truth) if meanings.get(before[id]) != truth[id] and truth[id] in homes]
        moved = random.Random(draw).sample(wrong, CORRECTIONS)
        edits = [
            daemon.call("POST", f"{monitor}/clusters/{homes[truth[id]]}/documents", json={"ids": [id]})[
                "edit"
            ]
            for id in moved
        ]
        after = refit(daemon, monitor)
        assert all(after[id] == homes[truth[id]] for id in moved)
        for edit in edits:
            daemon.call("DELETE", f"{monitor}/edits/{edit}")
        # What a refit changes with no correction is no gain of theirs.
        control = refit(daemon, monitor)
        gains.append(count_fixed(control, after, meanings, truth, moved))
    return statistics.mean(gains)


def net_fixed_with_new_themes(daemon, monitor, truth):
    """Here the mistakes are drawn among all. Those of a class that has no cluster become a theme."""
    before = refit(daemon, monitor)
    meanings, homes = interpret(before, truth)
    moved = random.Random(0).sample(
        [id for id in sorted(truth) if meanings.get(before[id]) != truth[id]], CORRECTIONS
    )
    for number, label in enumerate(sorted({truth[id] for id in moved})):
        ids = [id for id in moved if truth[id] == label]
        if label in homes:
            daemon.call("POST", f"{monitor}/clusters/{homes[label]}/documents", json={"ids": ids})
        else:
            theme = {"label": str(number), "documents": ids}
            meanings[daemon.call("POST", f"{monitor}/clusters", json=theme)["id"]] = label
    return count_fixed(before, refit(daemon, monitor), meanings, truth, moved)


def bench_fifty_corrections():
    with serving(encoders.ENGLISH) as daemon:
        for name in SETS:
            documents = shuffled(name)
            truth = {document["id"]: document["label"] for document in documents}
            classes, params = listed(documents, discover=False)
            floor, draws = (100, 3) if name == "stackoverflow" else (0, 1)
            daemon.upload(name, unlabelled(documents))
            for by, features in FEATURES.items():
                found = net_fixed(daemon, watch(daemon, name, {"features": features}), truth, draws)
                report(f"{name}, {by}: other documents fixed, net, among found themes", found, at_least=floor)
                if name == "stackoverflow":
                    report(
                        "  where a subject with no cluster may become a theme",
                        net_fixed_with_new_themes(daemon, "/v1/monitors/bench", truth),
                    )
                given = net_fixed(
                    daemon,
                    watch(daemon, name, {"features": features, "params": params}),
                    truth,
                    draws,
                    classes,
                )
                report("  among given themes, with five examples each", given, at_least=floor)


def bench_given_themes_in_a_stream():
    with serving(encoders.ENGLISH) as daemon:
        for name in ["stackoverflow", "searchsnippets", "banking77"]:
            documents = shuffled(name)[:6000]
            for by, features in FEATURES.items():
                classes, params = listed(documents, discover=True)
                kept = len(classes) * 3 // 4
                params["themes"] = params["themes"][:kept]
                corpus, model = f"{name}-{by}", {"features": features, "params": params}
                monitor, now, stayed = watch(daemon, corpus, model), {}, []
                for batch in replay.in_batches(documents, len(documents) // BATCHES):
                    daemon.upload(corpus, unlabelled(batch))
                    before, now = now, refit(daemon, monitor)
                    stayed.append(
                        [
                            now[id] == cluster
                            for id, cluster in before.items()
                            if cluster is not None and cluster < kept
                        ]
                    )
                report(
                    f"{name}, {by}: share of given themes' documents that a refit leaves",
                    statistics.mean(map(float, sum(stayed, []))),
                    at_least=0.95,
                )
                for how, assigned in (
                    ("a stream", now),
                    ("one fit", refit(daemon, watch(daemon, corpus, model))),
                ):
                    numbers = {label: number for number, label in classes.items()}
                    pairs = [(numbers[one["label"]], assigned[one["id"]]) for one in documents]
                    report(
                        f"  after {how}, accuracy in the given themes",
                        statistics.mean(float(own == got) for own, got in pairs if own < kept),
                    )
                    report(
                        "    share of left-out themes' documents in found themes",
                        statistics.mean(float((got or 0) >= kept) for own, got in pairs if own >= kept),
                    )
