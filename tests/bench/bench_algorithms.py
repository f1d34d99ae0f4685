"""Every algorithm and feature source at 100 documents, a usual size and ten times that, and on odd inputs.

Ours is a whole durable job over HTTP, with terms, silhouettes and storing. A peer only vectorizes and fits,
on data in memory. The ratio is to the fastest peer whose quality is near ours, or else to the best one.
Near is 0.1% of a sum of squares, as in bench_kmeans.py, or 0.02 of NMI. Every peer's figures are printed.
"""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from sklearn import cluster, mixture
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import StandardScaler
from support import data
from support.daemon import Daemon
from support.mixtures import overlapping, vector_documents, within_ss
from support.tables import stretched_blobs, table_documents

from bench import inputs
from bench.bench_auto import PIPELINES
from bench.bench_kmeans import faiss_labels
from bench.harness import report, report_speedup, timed

SMALL = 100
NEAR = {"NMI": 0.02, "-100 ln(within SS / total)": 0.1}


@dataclass
class Input:
    documents: list
    given: object  # what a peer gets
    quality: Callable  # of labels; higher is better
    measure: str = "NMI"


def against(truth):
    return lambda labels: normalized_mutual_info_score(truth, labels)


def labelled(rows, key="text"):
    documents = [{"id": number, key: row[key]} for number, row in enumerate(rows)]
    return Input(documents, [row[key] for row in rows], against([row["label"] for row in rows]))


def sample(name, count):
    return [
        data.documents(name)[i]
        for i in np.random.default_rng(0).permutation(len(data.documents(name)))[:count]
    ]


def tweets(count):
    return labelled(sample("crisis26_tweets", count))


def retweets(count):
    return labelled(inputs.with_copies(sample("crisis26_tweets", count // 50), count))


def long_texts(count):
    return labelled(inputs.long_documents(count))


def counts(count):
    rows = sample("stackoverflow", count)
    return labelled([{**row, "counts": Counter(row["text"].lower().split())} for row in rows], "counts")


def compact(documents, points):
    """Judged on a scale where 1 more is 1% less sum of squares."""
    total = within_ss(points, np.zeros(len(points)))
    return Input(
        documents, points, lambda labels: -100 * np.log(within_ss(points, labels) / total), [*NEAR][1]
    )


def vectors(columns, copies=1):
    def make(count):
        points = overlapping(count // copies, columns, 30, seed=7)[0]
        points = np.array(inputs.with_copies(points, count)) if copies > 1 else points
        return compact(vector_documents(points), points)

    return make


def table(columns):
    def make(count):
        points = overlapping(count, columns, 12, seed=7)[0].astype(float).round(4)
        return compact(table_documents(points), StandardScaler().fit_transform(points).astype(np.float32))

    return make


def blobs(columns, spread):
    def make(count):
        points, truth = stretched_blobs(count, columns, 6, seed=7, spread=spread)
        return Input(vector_documents(points), points, against(truth))

    return make


def categories(count):
    codes, truth = inputs.categories(count, 24, 4, 6)
    return Input(table_documents(np.char.add("v", codes.astype(str))), codes, against(truth))


def kmeans_peers():
    from sklearnex.cluster import KMeans as IntelKMeans

    def intelex(starts):
        return lambda points, k: IntelKMeans(k, n_init=starts, random_state=0).fit(points).labels_

    return {
        "Faiss": lambda points, k: faiss_labels(points, k, min_points_per_centroid=1),
        "intelex": intelex(1),
        "intelex, 10 starts": intelex(10),
    }


def text_peers():
    return {f"scikit-learn {name}": pipeline for name, pipeline in PIPELINES.items()}


def tfidf_peers(make, vectorizer=lambda: CountVectorizer(stop_words="english", dtype=np.float32)):
    def work(given, k, starts=1):
        matrix = TfidfTransformer().fit_transform(vectorizer().fit_transform(given))
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        return make(k, n_init=starts, random_state=0).fit(matrix).labels_

    return lambda: {"scikit-learn": work, "scikit-learn, 10 starts": partial(work, starts=10)}


def topic_peers():
    import tomotopy

    def work(texts, k):
        model, words = tomotopy.LDAModel(k=k, seed=0), CountVectorizer(stop_words="english").build_analyzer()
        for text in texts:
            model.add_doc(words(text) or ["empty"])
        model.train(200)
        return [np.argmax(document.get_topic_dist()) for document in model.docs]

    return {"tomotopy, 200 sweeps": work}


def linkage_peers(method):
    def work(points, k):
        import fastcluster
        from scipy.cluster.hierarchy import fcluster

        # Beyond a few dozen columns the matrix of distances is quicker than working from the rows.
        from_rows = method == "ward" and points.shape[1] < 32
        merges = (fastcluster.linkage_vector if from_rows else fastcluster.linkage)(
            points.astype(float), method
        )
        return fcluster(merges, k, "maxclust")

    return lambda: {"fastcluster": work}


def scikit(make):
    return lambda: {"scikit-learn": lambda points, k: make(k, random_state=0).fit(points).predict(points)}


def hdbscan_peers():
    from fast_hdbscan import HDBSCAN

    def work(points, _):
        return HDBSCAN(min_cluster_size=10, min_samples=9).fit_predict(points)

    work(blobs(2, 9)(500).given, None)  # It compiles on first use.
    return {"fast_hdbscan": work}


def kmodes_peers():
    from kmodes.kmodes import KModes

    return {"kmodes": lambda codes, k: KModes(k, init="Cao", n_init=1).fit(codes).labels_}


@dataclass
class Case:
    algorithm: str
    name: str
    make: Callable
    sizes: tuple
    k: int | None
    peers: Callable
    params: dict = field(default_factory=dict)
    peers_up_to: float = float("inf")  # documents; beyond, they would take minutes


def best_of_few(work):
    """Quick work runs again, since its first run pays for imports and cold caches."""
    seconds, result = timed(work)
    return (min(seconds, timed(work)[0]) if seconds < 1 else seconds), result


def compare(daemon, case, size, floor):
    made, what = case.make(size), f"{case.algorithm}, {size:,} {case.name}" + f", k = {case.k}" * bool(case.k)
    daemon.upload("timed", made.documents)
    spec = {"algorithm": case.algorithm, "params": case.params, **({"k": case.k} if case.k else {})}
    seconds, model = best_of_few(lambda: daemon.fit("timed", **spec))
    ours = made.quality(daemon.clusters_of(model, range(size)))
    if case.algorithm.endswith("kmeans"):
        least = {**spec, "params": {"restarts": 1, "patience": 0}}
        quick, model = best_of_few(lambda: daemon.fit("timed", **least))
        quality = made.quality(daemon.clusters_of(model, range(size)))
        report(f"{what}: one start and no relocating, {made.measure} {quality:.3f}; ms", quick * 1000)
    daemon.call("DELETE", "/v1/corpora/timed")
    if size == SMALL:
        body = json.dumps({**spec, "documents": made.documents})
        call = best_of_few(lambda: daemon.call("POST", "/v1/cluster", data=body))[0]
        report(f"{what}: through /v1/cluster, which stores nothing, ms", call * 1000)
    if size > case.peers_up_to:
        report(f"{what}: {made.measure} {ours:.3f}; peers left out, as too slow; seconds", seconds)
        return
    runs, near = [], NEAR[made.measure]
    for peer, work in case.peers().items():
        # More starts are needless once one is near, and left out where they would take many seconds.
        if runs and (runs[-1][1] >= ours - near or runs[-1][0] > 1) and "starts" in peer:
            break
        peer_seconds, labels = best_of_few(lambda work=work: work(made.given, case.k))
        runs.append((peer_seconds, made.quality(labels), peer))
    best = max(runs, key=lambda run: run[1])
    nearest = (*best[:2], f"none is near; nearest {best[2]}")
    peer_seconds, _, peer = min((run for run in runs if run[1] >= ours - near), default=nearest)
    if peer_seconds < 2 * floor:
        report_speedup(f"{what} (no job can be twice as quick)", seconds, peer, peer_seconds, at_least=None)
    else:
        report_speedup(what, seconds, peer, peer_seconds)
    if min(runs)[0] < peer_seconds:
        report(f"  against the quickest, {min(runs)[2]}, whatever its quality; ratio", min(runs)[0] / seconds)
    theirs = "; ".join(f"{name} {quality:.3f} in {taken:.2g} s" for taken, quality, name in runs)
    report(f"  {made.measure}: {theirs}; ours", ours, at_least=round(best[1] - near, 3))


def run(*cases):
    with Daemon(checked=False) as daemon:
        daemon.upload("least", [{"x": 0}, {"x": 1}])
        floor = timed(lambda: daemon.fit("least", algorithm="kmeans", k=1), 3)[0]
        report("the least that a job takes, with its request and two commits, ms", floor * 1000)
        for case in cases:
            for size in case.sizes:
                compare(daemon, case, size, floor)


def bench_text():
    sizes = (100, 2_500, 25_000)
    run(
        Case("auto", "tweets", tweets, sizes, 26, text_peers),
        Case("spherical_kmeans", "tweets", tweets, sizes, 26, tfidf_peers(cluster.KMeans)),
        Case("topics", "tweets", tweets, sizes, 26, topic_peers),
        Case(
            "kmeans", "counts", counts, (100, 2_000, 20_000), 20, tfidf_peers(cluster.KMeans, DictVectorizer)
        ),
    )


def bench_odd_text():
    run(
        Case("auto", "long texts", long_texts, (400,), 20, text_peers),
        Case("auto", "retweets", retweets, (100_000,), 26, text_peers),
        Case("auto", "tweets", tweets, (10_000,), 300, text_peers),
        Case("kmeans", "tweets", tweets, (10_000,), 500, tfidf_peers(cluster.KMeans)),
        Case("divisive", "tweets", tweets, (25_000,), 200, tfidf_peers(cluster.BisectingKMeans)),
    )


def bench_centres():
    run(
        Case("kmeans", "x 96 vectors", vectors(96), (100, 10_000, 100_000), 12, kmeans_peers),
        Case("kmeans", "x 7 fields", table(7), (100, 20_000, 200_000), 12, kmeans_peers),
        Case("kmeans", "x 24 vectors", vectors(24), (50_000,), 1_000, kmeans_peers),
        Case("kmeans", "x 1,536 vectors", vectors(1536), (10_000,), 40, kmeans_peers),
        Case("kmeans", "x 24 repeated vectors", vectors(24, copies=200), (200_000,), 40, kmeans_peers),
    )


def bench_trees():
    sizes = (100, 3_000, 30_000)
    ward, average = linkage_peers("ward"), linkage_peers("average")
    run(
        Case("agglomerative", "x 6, Ward", vectors(6), sizes, 12, ward),
        Case("agglomerative", "x 6, average", vectors(6), sizes, 12, average, {"linkage": "average"}, 3_000),
        Case("agglomerative", "x 768, Ward", vectors(768), (3_000,), 12, ward),
        Case("divisive", "x 40", vectors(40), (100, 10_000, 100_000), 50, scikit(cluster.BisectingKMeans)),
    )


def bench_densities_and_modes():
    sizes = (100, 5_000, 50_000)
    run(
        Case("gmm", "x 10", blobs(10, 0.7), sizes, 6, scikit(mixture.GaussianMixture)),
        Case("hdbscan", "x 5", blobs(5, 6), sizes, None, hdbscan_peers, {"min_cluster_size": 10}),
        Case("kmodes", "x 24", categories, sizes, 6, kmodes_peers, peers_up_to=5_000),
    )
