"""Automatic labels: whether another encoder files each mention under its own cluster's, how long they last,
and what they cost.

The constants for labels were chosen on TUNED.
"""

import html
import itertools
import re
import statistics

import numpy as np
from huggingface_hub import snapshot_download
from support import data, encoders, replay
from support.daemon import Daemon

from bench.bench_encoder import embed, serving
from bench.harness import CACHE, report

JUDGE = "all-MiniLM-L12-v2"
TUNED, HELD_OUT = ["United", "Southwest", "Delta"], ["American", "US Airways"]
K = 12
FIRST_FIT = 30


def mentions_of(airline):
    tweets = (tweet for tweet in data.documents("airline_tweets") if tweet["airline"] == airline)
    fields = ("id", "text", "timestamp")
    return list({tweet["id"]: {field: tweet[field] for field in fields} for tweet in tweets}.values())


def judging():
    folder = CACHE / "judges" / JUDGE
    if not (folder / "model.safetensors").exists():
        snapshot_download(
            f"sentence-transformers/{JUDGE}", allow_patterns=["*.json", "model.safetensors"], local_dir=folder
        )
    return Daemon("--encoder", folder, checked=False)


def bare(text):
    """Every mention has the airline's handle, which draws it to any label about flying."""
    return re.sub(r"https?://\S+|@\w+", "", html.unescape(text)).strip() or "."


def judged_vectors(judge, name, texts):
    file = CACHE / "judges" / f"{name}.npy"
    if not file.exists():
        np.save(file, np.vstack([embed(judge, texts[at : at + 256]) for at in range(0, len(texts), 256)]))
    return np.load(file)


def share_filed(vectors, targets, clusters):
    """An unassigned mention counts as misfiled."""
    return float(((vectors @ targets.T).argmax(1) == clusters).mean())


def measure_filing(daemon, judge, airline):
    mentions, corpus = mentions_of(airline), airline.replace(" ", "")
    daemon.upload(corpus, mentions)
    model = daemon.fit(corpus, k=K)
    labels = [cluster["label"] for cluster in daemon.items(f"{model}/clusters")]
    clusters = np.array(daemon.clusters_of(model, [mention["id"] for mention in mentions]))
    written = judged_vectors(judge, corpus, [mention["text"] for mention in mentions])
    cleaned = judged_vectors(judge, f"{corpus}-bare", [bare(mention["text"]) for mention in mentions])
    centres = np.array([cleaned[clusters == cluster].mean(0) for cluster in range(len(labels))])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    print(f"    {airline}: {' | '.join(labels)}")
    targets = embed(judge, labels)
    return (
        share_filed(written, targets, clusters),
        share_filed(cleaned, targets, clusters),
        share_filed(cleaned, centres, clusters),
        max(len(label.split()) for label in labels),
    )


def bench_filing():
    for how, names in (("by meaning", [encoders.ENGLISH]), ("by words", [])):
        with judging() as judge, serving(*names) as daemon:
            for airlines, target in ((TUNED, 0.6), (HELD_OUT, None)):
                *shares, words = zip(*(measure_filing(daemon, judge, name) for name in airlines), strict=True)
                written, cleaned, centres = map(statistics.mean, shares)
                report(f"{how}, {', '.join(airlines)}: filed under their own label", written, at_least=target)
                report("  without handles and links", cleaned, at_least=target)
                report("  the same, with each cluster's mean vector for its label", centres)
                report("  most words in a label", max(words), at_most=5)


def share_relabelled(daemon, airline):
    """Of the clusters that outlive a refit, in a replay by the hour."""
    corpus, hours = airline.replace(" ", ""), replay.by_hour(mentions_of(airline))
    monitor, before, changes = replay.start(daemon, corpus, window="30d"), {}, []
    for hour, total in zip(hours, itertools.accumulate(map(len, hours)), strict=True):
        if total < FIRST_FIT:
            daemon.upload(corpus, hour)
            continue
        replay.feed(daemon, monitor, hour)
        now = {cluster["id"]: cluster["label"] for cluster in daemon.items(f"{monitor}/clusters")}
        changes += [label != before[id] for id, label in now.items() if id in before]
        before = now
    print(f"    {airline}: {' | '.join(before.values())}")
    return statistics.mean(changes)


def bench_steadiness():
    for how, names in (("by meaning", [encoders.ENGLISH]), ("by words", [])):
        with serving(*names) as daemon:
            for airline in ("Delta", "US Airways"):
                share = share_relabelled(daemon, airline)
                report(f"{how}, {airline}: labels changed by an hourly refit", share, at_most=0.03)


def bench_cost():
    with serving(encoders.ENGLISH) as daemon:
        daemon.upload("airlines", data.raw("airline_tweets"))
        for what, features, target in (
            ("by meaning", {}, 0.15),
            ("by meaning, with the texts' vectors stored", {}, None),
            ("by words", {"encoder": "none"}, 0.15),
        ):
            timings = daemon.read(daemon.fit("airlines", features=features))["timings"]
            seconds = timings["describe"]
            report(
                f"{what}: describing, {seconds:.3g} s; share of the model's time",
                seconds / sum(timings.values()),
                at_most=target,
            )
