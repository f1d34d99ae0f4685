"""K-means and silhouettes. Our times are whole jobs over HTTP; the peers only compute, on data in memory.

Every within SS is worked out here, in double precision, from the labels.
"""

import io

import numpy as np
import scipy.io
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples
from support import data
from support.daemon import Daemon
from support.mixtures import overlapping, vector_documents, within_ss

from bench.harness import report, report_speedup, timed

UPLOAD_ROWS = 20_000
NEAR_PERCENT = 0.1

WIDE = {"rows": 100_000, "columns": 384, "k": 100, "components": 100}
TALL = {"rows": 1_000_000, "columns": 16, "k": 50, "components": 50}
WRONG_K = {"rows": 200_000, "columns": 64, "k": 20, "components": 75}


def percent_above(value, base):
    return 100 * (value / base - 1)


def upload(daemon, documents):
    for start in range(0, len(documents), UPLOAD_ROWS):
        daemon.upload("points", documents[start : start + UPLOAD_ROWS])


def faiss_labels(points, k, **settings):
    import faiss

    model = faiss.Kmeans(points.shape[1], k, seed=1, **settings)
    model.train(points)
    return model.assign(points)[1]


def dense_peers(points, k):
    """Faiss samples and stops early by default, so it also gets more rows, starts and iterations."""
    from sklearnex.cluster import KMeans as IntelKMeans

    everything = {"max_points_per_centroid": len(points)}
    return {
        "scikit-learn": lambda: KMeans(k, n_init=1, random_state=0).fit(points).labels_,
        "intelex": lambda: IntelKMeans(k, n_init=1, random_state=0).fit(points).labels_,
        "Faiss, defaults": lambda: faiss_labels(points, k),
        "Faiss, 100 iterations": lambda: faiss_labels(points, k, niter=100),
        "Faiss, 1,000 rows a centre": lambda: faiss_labels(points, k, max_points_per_centroid=1000),
        "Faiss, the same with 5 starts": lambda: faiss_labels(
            points, k, max_points_per_centroid=1000, nredo=5
        ),
        "Faiss, all rows": lambda: faiss_labels(points, k, **everything),
        "Faiss, all rows, 100 iterations": lambda: faiss_labels(points, k, niter=100, **everything),
    }


def compare_dense(rows, columns, k, components):
    points, _ = overlapping(rows, columns, components)
    what = f"{rows:,} x {columns}, k = {k}"
    with Daemon(checked=False) as daemon:
        upload(daemon, vector_documents(points))
        seconds, model = timed(lambda: daemon.fit("points", algorithm="kmeans", k=k), 3)
        ours = within_ss(points, daemon.clusters_of(model, range(rows)))
    runs = []
    for peer, work in dense_peers(points, k).items():
        peer_seconds, labels = timed(work)
        theirs = within_ss(points, labels)
        report(f"{peer}: {peer_seconds:.3g} s; within SS above ours, %", percent_above(theirs, ours))
        runs.append((peer_seconds, theirs, peer))
    best = min(runs, key=lambda run: (run[1], run[0]))
    report(
        f"{what}: our within SS above the best peer's, %", percent_above(ours, best[1]), at_most=NEAR_PERCENT
    )
    near = [run for run in runs if percent_above(run[1], ours) <= NEAR_PERCENT]
    peer_seconds, _, peer = min(near, default=best)
    report_speedup(what, seconds, peer if near else f"none is near; nearest {peer}", peer_seconds, at_least=3)


def bench_wide():
    compare_dense(**WIDE)


def bench_tall():
    compare_dense(**TALL)


def bench_wrong_k():
    """With fewer centres than components there is no one right answer for relocating to find."""
    compare_dense(**WRONG_K)


def default_faiss(points, k):
    """Its seconds and labels on one thread or on all, whichever is quicker."""
    import faiss

    runs = []
    for threads in (1, faiss.omp_get_max_threads()):
        faiss.omp_set_num_threads(threads)
        runs.append(timed(lambda: faiss_labels(points, k), 3))
        report(f"Faiss, defaults, threads = {threads}; seconds", runs[-1][0])
    return min(runs, key=lambda run: run[0])


def compare_least_effort(rows, columns, k, components):
    points, _ = overlapping(rows, columns, components)
    what = f"least effort, {rows:,} x {columns}, k = {k}"
    spec = {"algorithm": "kmeans", "k": k, "params": {"effort": "least"}}
    with Daemon(checked=False) as daemon:
        upload(daemon, vector_documents(points))
        seconds, model = timed(lambda: daemon.fit("points", **spec), 3)
        ours = within_ss(points, daemon.clusters_of(model, range(rows)))
        report(f"{what}: the fit and its metrics alone, seconds", daemon.read(model)["timings"]["fit"])
    peer_seconds, labels = default_faiss(points, k)
    report_speedup(what, seconds, "Faiss", peer_seconds, at_least=1)
    report(f"{what}: our within SS above its, %", percent_above(ours, within_ss(points, labels)), at_most=0)


def bench_least_effort():
    for case in (WIDE, TALL, WRONG_K):
        compare_least_effort(**case)


def bench_sparse():
    features = {"tokenizer": "word", "stemmer": "none", "min_docs": 5, "weighting": "tfidf"}
    with Daemon(checked=False) as daemon:
        daemon.upload("tweets", data.raw("tweets_bulk"))
        made = daemon.run_job("/v1/corpora/tweets/vectorizations", {"features": features})["vectorization"]
        spec = {"algorithm": "kmeans", "k": 50, "params": {"restarts": 1}, "vectorization": made}
        seconds, model = timed(lambda: daemon.fit("tweets", **spec), 3)
        ids = [row["id"] for row in daemon.items(f"/v1/vectorizations/{made}/rows")]
        labels = np.array(daemon.clusters_of(model, ids))
        exported = daemon.get(f"/v1/vectorizations/{made}/matrix").content
    matrix = scipy.io.mmread(io.BytesIO(exported), spmatrix=False).tocsr().astype(np.float32)[labels >= 0]
    peer_seconds, peer = timed(lambda: KMeans(50, n_init=1, random_state=0).fit(matrix))
    what = "tweets_bulk, k = 50"
    report_speedup(what, seconds, "scikit-learn", peer_seconds, at_least=5)
    above = percent_above(within_ss(matrix, labels[labels >= 0]), within_ss(matrix, peer.labels_))
    report(f"{what}: our within SS above its, %", above, at_most=0.2)


def compare_silhouettes(rows, columns):
    points, labels = overlapping(rows, columns, 20)
    documents = [{**document, "group": int(labels[document["id"]])} for document in vector_documents(points)]
    spec = {"algorithm": "groups", "params": {"field": "group"}, "silhouette_sample": "all"}
    with Daemon(checked=False) as daemon:
        upload(daemon, documents)
        seconds, model = timed(lambda: daemon.fit("points", **spec), 3)
        ours = {int(item["id"]): item["silhouette"] for item in daemon.items(f"{model}/silhouettes")}
    peer_seconds, theirs = timed(lambda: silhouette_samples(points, labels))
    what = f"exact silhouettes, {rows:,} x {columns}"
    report_speedup(what, seconds, "scikit-learn", peer_seconds, at_least=4)
    report(
        f"{what}: greatest difference",
        max(abs(ours[r] - float(theirs[r])) for r in range(rows)),
        at_most=1e-4,
    )


def bench_silhouettes():
    compare_silhouettes(20_000, 16)
    compare_silhouettes(20_000, 100)
