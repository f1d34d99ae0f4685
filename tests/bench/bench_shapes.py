"""Hierarchies, mixtures, HDBSCAN and k-modes. Our times are whole jobs over HTTP; the peers only fit."""

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from support import data
from support.daemon import Daemon
from support.tables import RAW, stretched_blobs, table_documents

from bench.harness import report, report_speedup, timed

ROWS = 20_000


def blobs(rows, columns):
    points, labels = make_blobs(rows, columns, centers=20, random_state=0)
    return points.astype(np.float32).astype(float), labels


def size_of(points):
    return "{:,} x {}".format(*points.shape)


def job(daemon, repeats=3, **spec):
    """The seconds and the model of a fit on the corpus "table"."""
    return timed(lambda: daemon.fit("table", **spec), repeats)


def compare_linkages(points, kind, linkages):
    import fastcluster

    with Daemon(checked=False) as daemon:
        daemon.upload("table", table_documents(points))
        for linkage in linkages:
            ours, model = job(
                daemon, 2, algorithm="agglomerative", k=20, params={"linkage": linkage}, features=RAW
            )
            routines = [fastcluster.linkage] + [fastcluster.linkage_vector] * (linkage in ("ward", "single"))
            runs = [
                timed(lambda routine=routine, linkage=linkage: routine(points, linkage))
                for routine in routines
            ]
            what = f"{linkage}, {size_of(points)} {kind}"
            fastest = min(seconds for seconds, _ in runs)
            report_speedup(what, ours, "fastcluster", fastest, at_least=4 if linkage == "ward" else 2)
            heights = np.array(daemon.read(f"{model}/dendrogram")["merges"])[:, 2]
            report(
                f"{what}: greatest difference in a height",
                abs(heights - runs[0][1][:, 2]).max(),
                at_most=1e-4,
            )


def bench_linkages():
    compare_linkages(blobs(ROWS, 16)[0], "blobs", ["ward", "average", "complete", "single"])


def bench_linkages_without_clusters():
    """The worst case for a spatial index: nothing is far from anything."""
    points = np.random.default_rng(0).normal(size=(ROWS // 2, 64)).astype(np.float32).astype(float)
    compare_linkages(points, "noise", ["ward", "average", "complete", "single"])


def bench_ward_memory():
    points, _ = blobs(5 * ROWS, 16)
    with Daemon(checked=False) as daemon:
        daemon.upload("table", table_documents(points))
        seconds, _ = job(daemon, 1, algorithm="agglomerative", k=20)
        report(f"ward, {size_of(points)}: seconds", seconds)
        report(
            f"ward, {size_of(points)}: the daemon's peak MB, upload included", daemon.memory_mb(), at_most=200
        )


def bench_trees_of_tweets():
    with Daemon(checked=False) as daemon:
        total = daemon.upload("table", data.raw("tweets_bulk"))["total"]
        for algorithm, params in ("agglomerative", {"micro_clusters": 1000}), ("divisive", {}):
            seconds, model = job(daemon, 1, algorithm=algorithm, k=50, params=params)
            report(f"{algorithm} {params}, {total:,} tweets: seconds", seconds)
            report(f"{algorithm} {params}: clusters", daemon.read(model)["k"], at_least=50)
        report("the daemon's peak MB", daemon.memory_mb())


def bench_gmm():
    from sklearn.mixture import GaussianMixture

    for kind, points, k in (
        ("blobs", blobs(ROWS, 16)[0], 20),
        ("overlapping", stretched_blobs(5 * ROWS // 2, 32, 10, spread=0.4)[0], 10),
    ):
        with Daemon(checked=False) as daemon:
            daemon.upload("table", table_documents(points))
            ours, model = job(daemon, algorithm="gmm", k=k, params={"covariance": "full"}, features=RAW)
            likelihood = daemon.read(f"{model}/metrics")["log_likelihood"] / len(points)
        theirs, peer = timed(lambda k=k, points=points: GaussianMixture(k, random_state=0).fit(points), 2)
        what = f"gmm, {size_of(points)} {kind}"
        report_speedup(what, ours, "scikit-learn", theirs, at_least=3)
        gain = round(likelihood - peer.score(points), 4)
        report(f"{what}: log-likelihood a row, less scikit-learn's", gain, at_least=0)


def bench_hdbscan():
    import fast_hdbscan
    from sklearn.cluster import HDBSCAN

    # fast_hdbscan does not count a point among its own neighbours, and compiles on first use.
    peers = [
        ("scikit-learn", HDBSCAN(15, n_jobs=-1, copy=True), 5, 1),
        ("fast_hdbscan", fast_hdbscan.HDBSCAN(min_cluster_size=15, min_samples=14), 2, 3),
    ]
    for points, labels in blobs(ROWS, 16), stretched_blobs(5 * ROWS // 2, 3, 20, spread=12):
        with Daemon(checked=False) as daemon:
            daemon.upload("table", table_documents(points))
            ours, model = job(daemon, algorithm="hdbscan", params={"min_cluster_size": 15}, features=RAW)
            agreement = adjusted_rand_score(labels, daemon.clusters_of(model, range(len(points))))
        what = f"hdbscan, {size_of(points)}"
        for name, peer, at_least, repeats in peers:
            theirs, found = timed(lambda peer=peer, points=points: peer.fit_predict(points), repeats)
            report_speedup(what, ours, name, theirs, at_least)
            report(
                f"{what}: ARI, less {name}'s", agreement - adjusted_rand_score(labels, found), at_least=-0.02
            )


def bench_kmodes():
    from kmodes.kmodes import KModes

    random = np.random.default_rng(0)
    for rows, columns, levels, k in (ROWS, 16, 6, 20), (ROWS // 4, 60, 3, 8):
        codes = random.integers(levels, size=(k, columns))[random.integers(k, size=rows)]
        codes = np.where(random.random(codes.shape) < 0.3, random.integers(levels, size=codes.shape), codes)
        with Daemon(checked=False) as daemon:
            daemon.upload("table", table_documents(np.array(list("abcdef"))[codes]))
            ours, model = job(daemon, algorithm="kmodes", k=k)
            cost = daemon.read(f"{model}/metrics")["cost"]
        # Cao's start is the package's default and its quickest way to a good cost: it needs only one run.
        theirs, peer = timed(lambda k=k, codes=codes: KModes(k, init="Cao", n_init=1).fit(codes))
        report_speedup(f"kmodes, {size_of(codes)}", ours, "kmodes", theirs, at_least=20)
        report(f"kmodes, {size_of(codes)}: cost over the package's", cost / peer.cost_, at_most=1)
