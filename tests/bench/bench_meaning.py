"""`auto` with an encoder: its clusters beside those of words alone and of its peers, and what they cost.

The constants for meaning were chosen on TUNED. The other sets are held out.
"""

import functools
import gzip
import itertools
import json
import os
import random
import statistics

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from support import data, encoders, replay

from bench.bench_auto import (
    NINE_SETS,
    bertopic,
    clusters_of,
    labelled,
    mean_nmi,
    nmi,
    ours_from_file,
    true_k,
    unlabelled,
)
from bench.bench_encoder import embed, onnx_runtime, serving
from bench.bench_monitors import BATCH, ingest_seconds, tweet_batches
from bench.harness import report, report_speedup, timed

FIVE_SETS = ["airline_tweets", "banking77", "hwu64", "cfpb", "finnews_topic"]
ENGLISH_SETS = list(dict.fromkeys(NINE_SETS + FIVE_SETS))
TUNED = [
    "stackoverflow",
    "airline_tweets",
    "banking77",
    "crisis26_tweets",
    "searchsnippets",
    "newsgroups",
    "cfpb",
    "xsid",
]
WORDS_ALONE = {"encoder": "none"}


def title(name):
    return f"{name} ({'tuned' if name in TUNED else 'held out'})"


def report_mean(what, names, ours, words, at_least=None):
    ours, words = (statistics.mean(scores[name] for name in names) for scores in (ours, words))
    report(f"mean NMI, {what}; words {words:.3f}", ours, at_least=at_least)


def bench_quality():
    given, chosen, words_given, words_chosen = {}, {}, {}, {}
    with serving(encoders.ENGLISH) as daemon:
        for name in ENGLISH_SETS:
            documents = labelled(name)
            k, measure = true_k(documents), functools.partial(mean_nmi, daemon, name, documents)
            daemon.upload(name, unlabelled(documents))
            words_given[name], _ = measure(k=k, features=WORDS_ALONE)
            words_chosen[name], _ = measure(features=WORDS_ALONE)
            given[name], _ = measure(k=k)
            chosen[name], models = measure()
            report(
                f"{title(name)}, k = {k}: NMI; words {words_given[name]:.3f}",
                given[name],
                at_least=round(words_given[name] - 0.01, 3),
            )
            ks = [daemon.read(model)["k"] for model in models]
            report(f"  k auto {ks}: NMI; words {words_chosen[name]:.3f}", chosen[name])
    report_mean("nine sets, true k", NINE_SETS, given, words_given, at_least=0.71)
    report_mean("nine sets, k auto", NINE_SETS, chosen, words_chosen, at_least=0.68)
    report_mean("five sets, true k", FIVE_SETS, given, words_given, at_least=0.55)
    for half, is_tuned in (("tuned", True), ("held-out", False)):
        names = [name for name in ENGLISH_SETS if (name in TUNED) == is_tuned]
        report_mean(f"{half} sets, true k", names, given, words_given)
        report_mean(f"{half} sets, k auto", names, chosen, words_chosen)


def one_of_each_pair(rows):
    """In a random language, so that no text has its translation beside it."""
    translations, pick = {}, random.Random(0)
    for row in rows:
        translations.setdefault(row["pair"], []).append(row)
    return [pick.choice(versions) for versions in translations.values()]


def bench_languages():
    sets = {
        "xsid": (data.documents("xsid"), 0.72),
        "sib200": (one_of_each_pair(data.documents("sib200")), 0.56),
    }
    with serving(encoders.MULTILINGUAL) as daemon:
        for name, (documents, target) in sets.items():
            k, languages = true_k(documents), [document["lang"] for document in documents]
            daemon.upload(name, unlabelled(documents))
            words, _ = mean_nmi(daemon, name, documents, k=k, features=WORDS_ALONE)
            ours, models = mean_nmi(daemon, name, documents, k=k)
            by_language = statistics.mean(
                normalized_mutual_info_score(languages, clusters_of(daemon, model, documents))
                for model in models
            )
            report(f"{title(name)}, k = {k}: NMI; words {words:.3f}", ours, at_least=target)
            report("  NMI with the language", by_language, at_most=0.15)


def read_texts(path):
    with gzip.open(path, "rb") as file:
        return [json.loads(line)["text"] for line in file]


def peer_seconds(path, k, one_in):
    """Encoding and k-means are timed on one text in `one_in`. The model is loaded beforehand, as ours is."""
    encode = onnx_runtime(len(os.sched_getaffinity(0)))
    reading, texts = timed(lambda: read_texts(path))
    return reading + one_in * timed(lambda: KMeans(k, random_state=0).fit(encode(texts[::one_in])))[0]


def bench_file_to_clusters():
    for name, k, one_in, ratio in (("airline_tweets", 10, 1, 6), ("tweets_bulk", 50, 10, 40)):
        path = data.path(f"{name}.jsonl.gz")
        with serving(encoders.ENGLISH) as daemon:
            first, _ = timed(functools.partial(ours_from_file, daemon, path, k))
            report(f"{name}: the daemon's peak MB", daemon.memory_mb())
            second, words = (
                timed(functools.partial(daemon.fit, "timed", k=k, seed=1, features=features))[0]
                for features in ({}, WORDS_ALONE)
            )
        report_speedup(
            f"{name}, nothing cached", first, "ONNX Runtime", peer_seconds(path, k, one_in), at_least=ratio
        )
        report(
            f"{name}, a second model: {second:.3g} s; words {words:.3g} s; ratio", second / words, at_most=2
        )


def bench_monitor(batches=200):
    stream = tweet_batches()
    with serving(encoders.ENGLISH) as daemon:
        monitor = replay.start(daemon, "stream")
        replay.feed(daemon, monitor, b"".join(itertools.islice(stream, 10)))
        assert encoders.ENGLISH in json.dumps(daemon.read(monitor))
        seconds = ingest_seconds(daemon, "stream", list(itertools.islice(stream, batches)))
    report("mentions a second, with an encoder", batches * BATCH / seconds, at_least=50000)


def bench_peers():
    """Slow: the peers get the daemon's own vector of every text. Noise counts as one more cluster."""
    from evoc import EVoC

    scores = {}
    with serving(encoders.ENGLISH) as daemon:
        for name in ENGLISH_SETS:
            documents = labelled(name)
            k, texts = true_k(documents), [document["text"].strip() or "." for document in documents]
            vectors = np.vstack([embed(daemon, batch) for batch in replay.in_batches(texts, 256)])
            topics = bertopic(texts, vectors)
            found = {
                "k-means, true k": KMeans(k, random_state=0).fit_predict(vectors),
                "EVoC, its own k": EVoC(random_state=0).fit_predict(vectors),
                "BERTopic, its own k": list(topics.topics_),
                "BERTopic, true k": topics.reduce_topics(texts, nr_topics=k + 1).topics_,
            }
            for peer, clusters in found.items():
                scores.setdefault(peer, {})[name] = nmi(documents, clusters)
                report(f"{name}: NMI of {peer}", scores[peer][name])
    for peer, (what, names) in itertools.product(scores, (("nine", NINE_SETS), ("five", FIVE_SETS))):
        report(f"mean NMI on the {what} sets: {peer}", statistics.mean(scores[peer][name] for name in names))
