"""Steering a monitor: what fifty corrections fix, and how given themes last through a stream.

A cluster stands for the class that most of its documents had before any correction, and a given theme for its
own. The mistakes are drawn at random among the documents whose class has a cluster, and each is moved to the
largest such. The figure is the other documents that became right, less those that became wrong, after a refit.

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


def net_fixed(daemon, monitor, truth, draws, classes=None):
    """The mean of a few draws, each of which is undone before the next."""
    refit(daemon, monitor)
    gains, control = [], refit(daemon, monitor)
    for draw in range(draws):
        before = control
        counts = collections.Counter((cluster, truth[id]) for id, cluster in before.items() if cluster is not None)
        meanings = classes or {cluster: label for (cluster, label), _ in counts.most_common()[::-1]}
        homes = {label: cluster for (cluster, label), _ in counts.most_common()[::-1] if meanings[cluster] == label}
        wrong = [id for id in sorted(truth) if meanings.get(before[id]) != truth[id] and truth[id] in homes]
        moved = random.Random(draw).sample(wrong, CORRECTIONS)
        edits = [daemon.call("POST", f"{monitor}/clusters/{homes[truth[id]]}/documents", json={"ids": [id]})["edit"] for id in moved]
        after = refit(daemon, monitor)
        assert all(after[id] == homes[truth[id]] for id in moved)
        for edit in edits:
            daemon.call("DELETE", f"{monitor}/edits/{edit}")
        # What a refit changes with no correction is no gain of theirs.
        control = refit(daemon, monitor)
        gains.append(sum((meanings.get(after[id]) == truth[id]) - (meanings.get(control[id]) == truth[id]) for id in truth.keys() - moved))
    return statistics.mean(gains)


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
                given = net_fixed(daemon, watch(daemon, name, {"features": features, "params": params}), truth, draws, classes)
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
                    stayed.append([now[id] == cluster for id, cluster in before.items() if cluster is not None and cluster < kept])
                report(f"{name}, {by}: share of given themes' documents that a refit leaves", statistics.mean(map(float, sum(stayed, []))), at_least=0.95)
                for how, assigned in ("a stream", now), ("one fit", refit(daemon, watch(daemon, corpus, model))):
                    numbers = {label: number for number, label in classes.items()}
                    pairs = [(numbers[one["label"]], assigned[one["id"]]) for one in documents]
                    report(f"  after {how}, accuracy in the given themes", statistics.mean(float(own == got) for own, got in pairs if own < kept))
                    report("    share of left-out themes' documents in found themes", statistics.mean(float((got or 0) >= kept) for own, got in pairs if own >= kept))
