"""Themes and their sub-themes from `{}`: how few are at the top, and how well the leaves match fine labels.

The constants were chosen on banking77 and airline_tweets, and those for close relatives also on hwu64,
tweet89 and crisis26_tweets. stackoverflow is held out; its labels are as coarse as the top level.
"""

import statistics

from support import data, encoders
from support.daemon import Daemon

from bench.bench_auto import SEEDS, clusters_of, labelled, nmi, unlabelled
from bench.bench_encoder import serving
from bench.harness import report, timed


def leaves_of(daemon, model, documents):
    """Those in no sub-theme count as one more leaf."""
    found, count = {}, 0
    for cluster in daemon.items(f"{model}/clusters"):
        path = f"{model}/clusters/{cluster['id']}"
        for subtheme in daemon.items(f"{path}/subthemes"):
            found |= {row["id"]: count for row in daemon.items(f"{path}/documents", subtheme=subtheme["id"])}
            count += 1
    return [found.get(document["id"], -1) for document in documents]


def bench_two_levels():
    with serving(encoders.ENGLISH) as daemon:
        for name in ("banking77", "hwu64", "stackoverflow"):
            documents = labelled(name)
            daemon.upload(name, unlabelled(documents))
            for way, spec in (("meaning", {}), ("words", {"features": {"encoder": "none"}})):
                has_targets = (name, way) == ("banking77", "meaning")
                models = [daemon.fit(name, seed=seed, **spec) for seed in SEEDS]
                top = statistics.mean(nmi(documents, clusters_of(daemon, m, documents)) for m in models)
                leaves = [leaves_of(daemon, model, documents) for model in models]
                report(
                    f"{name} by {way}: NMI {top:.3f} at the top; most themes",
                    max(daemon.read(model)["k"] for model in models),
                    at_most=25 if has_targets else None,
                )
                report(
                    f"  {[max(found) + 1 for found in leaves]} leaves: NMI",
                    statistics.mean(nmi(documents, found) for found in leaves),
                    at_least=0.78 if has_targets else None,
                )


def bench_one_large_cluster():
    with Daemon(checked=False) as daemon:
        daemon.upload("bulk", data.path("tweets_bulk.jsonl.gz").read_bytes(), {"Content-Encoding": "gzip"})
        cluster = f"{daemon.fit('bulk', k=1)}/clusters/0"
        size, peak = daemon.read(cluster)["size"], daemon.memory_mb()
        report(f"a cluster of {size}: first list, s", timed(lambda: daemon.read(f"{cluster}/subthemes"))[0])
        report("  another, s", timed(lambda: daemon.read(f"{cluster}/subthemes", limit=50))[0])
        report("  a page of documents, s", timed(lambda: daemon.read(f"{cluster}/documents", subtheme=0))[0])
        report("  MB added to the daemon's peak", daemon.memory_mb() - peak)
