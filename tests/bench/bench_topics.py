"""Topic models beside maptpx, MALLET, scikit-learn and tomotopy, and regression beside scikit-learn's lasso.

Every peer is given Kindred's own counts and is timed on fitting alone. Kindred is timed over HTTP, from
stored documents to a stored model. One function scores the coherence of all of them.
"""

import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.io
from sklearn.metrics import normalized_mutual_info_score
from support import data
from support.coherence import npmi
from support.daemon import Daemon

from bench.harness import CACHE, report, report_speedup, timed

PEERS = CACHE / "peers" / "bin"
CORES = len(os.sched_getaffinity(0))
SWEEP = [5, 10, 15, 20, 25]
TOPICS = 20
NEWS_FEATURES = {"weighting": "counts", "min_docs": 5}
GIBBS_ITERATIONS = 1000

MAPTPX = """
suppressMessages(library(maptpx))
cells <- read.table(commandArgs(TRUE)[1])
counts <- simple_triplet_matrix(cells[[1]], cells[[2]], cells[[3]])
seconds <- system.time(fit <- topics(counts, K = as.integer(commandArgs(TRUE)[-1]), verb = 0))[["elapsed"]]
cat(seconds, fit$K, max(fit$BF))
"""


def run_peer(program, *arguments):
    if not (PEERS / program).exists():
        raise unittest.SkipTest(f"{program} is not installed")
    environment = {**os.environ, "PATH": f"{PEERS}:{os.environ['PATH']}"}
    command = [PEERS / program, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def vectorize(daemon, corpus, features):
    """The counts of the documents that have any, their places in the upload, and each column's stem."""
    job = daemon.run_job(f"/v1/corpora/{corpus}/vectorizations", {"features": features})
    path = f"/v1/vectorizations/{job['vectorization']}"
    counts = scipy.io.mmread(io.BytesIO(daemon.get(f"{path}/matrix").content)).tocsr()
    kept = np.flatnonzero(counts.getnnz(axis=1))
    return counts[kept], kept, [item["stem"] for item in daemon.items(f"{path}/vocabulary")]


def bench_we8there():
    with Daemon(checked=False) as daemon:
        daemon.upload("reviews", data.raw("we8there"))
        ours, model = timed(lambda: daemon.fit("reviews", algorithm="topics", k=SWEEP), repeats=3)
        report("we8there, k = 5 to 25: k chosen", daemon.read(model)["k"], at_least=10, at_most=10)
        peak = daemon.read(f"{model}/metrics")["log_bayes_factor"]
        report("log Bayes factor (published: 90,042)", float(peak), at_least=81038, at_most=99046)
        cells = vectorize(daemon, "reviews", {"weighting": "counts"})[0].tocoo()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sweep.R").write_text(MAPTPX)
        np.savetxt(f"{folder}/cells", np.column_stack([cells.row + 1, cells.col + 1, cells.data]), fmt="%d")
        printed = run_peer("Rscript", f"{folder}/sweep.R", f"{folder}/cells", *SWEEP)
    seconds, k, peak = map(float, printed.splitlines()[-1].split())  # maptpx may print lines of its own
    report(f"maptpx: log Bayes factor, at its choice of k = {k:.0f}", peak)
    report_speedup("the sweep", ours, "maptpx", seconds, at_least=10)


class Newsgroups:
    """Kindred's fit, and what a peer needs to be compared with it."""

    def __init__(self):
        documents = data.documents("newsgroups")
        with Daemon(checked=False) as daemon:
            daemon.upload("news", documents)
            self.counts, kept, stems = vectorize(daemon, "news", NEWS_FEATURES)
            self.seconds, model = timed(
                lambda: daemon.fit("news", algorithm="topics", k=TOPICS, features=NEWS_FEATURES), repeats=3
            )
            clusters = daemon.clusters_of(model, [documents[i]["id"] for i in kept])
            columns = {stem: column for column, stem in enumerate(stems)}
            ranked = [
                daemon.read(f"{model}/clusters/{topic}/terms", rank="probability", limit=10)["items"]
                for topic in range(daemon.read(model)["k"])
            ]
        self.labels = [documents[i]["label"] for i in kept]
        self.nmi, self.npmi = self.score(
            clusters, [[columns[item["stem"]] for item in top] for top in ranked]
        )

    def score(self, clusters, top_terms):
        coherence = np.mean([npmi(self.counts, terms) for terms in top_terms])
        return float(normalized_mutual_info_score(self.labels, clusters)), float(coherence)

    def show(self, peer, clusters, top_terms):
        nmi, coherence = self.score(clusters, top_terms)
        report(f"{peer}: NMI (Kindred {self.nmi:.3f})", nmi)
        report(f"{peer}: NPMI (Kindred {self.npmi:.3f})", coherence)
        return coherence

    def tokens(self):
        return [[f"w{j}" for j in np.repeat(row.indices, row.data.astype(int))] for row in self.counts]


def bench_newsgroups_sklearn():
    from sklearn.decomposition import LatentDirichletAllocation

    news = Newsgroups()
    report("newsgroups, K = 20: NMI of the largest topic", news.nmi, at_least=0.45)
    lda = LatentDirichletAllocation(TOPICS, n_jobs=-1, random_state=0)
    seconds, _ = timed(lambda: lda.fit(news.counts))
    news.show("scikit-learn", lda.transform(news.counts).argmax(1), np.argsort(-lda.components_)[:, :10])
    report_speedup("the fit", news.seconds, "scikit-learn", seconds, at_least=10)


def bench_newsgroups_mallet():
    news = Newsgroups()
    with tempfile.TemporaryDirectory() as folder:
        text, instances, keys, weights = (
            Path(folder, name) for name in ("text", "instances", "keys", "weights")
        )
        text.write_text("".join(f"{i} x {' '.join(tokens)}\n" for i, tokens in enumerate(news.tokens())))
        run_peer(
            "mallet",
            "import-file",
            "--input",
            text,
            "--output",
            instances,
            "--keep-sequence",
            "--token-regex",
            r"\S+",
        )
        options = {
            "input": instances,
            "num-topics": TOPICS,
            "num-iterations": GIBBS_ITERATIONS,
            "num-threads": CORES,
            "optimize-interval": 10,
            "random-seed": 1,
            "output-topic-keys": keys,
            "output-doc-topics": weights,
        }
        flags = [part for key, value in options.items() for part in (f"--{key}", value)]
        seconds, _ = timed(lambda: run_peer("mallet", "train-topics", *flags))
        top_terms = [[int(word[1:]) for word in line.split()[2:12]] for line in keys.read_text().splitlines()]
        coherence = news.show("MALLET", np.loadtxt(weights)[:, 2:].argmax(1), top_terms)
    report("NPMI, against MALLET's at 1,000 iterations", news.npmi, at_least=round(coherence, 4))
    report_speedup("the fit", news.seconds, "MALLET", seconds, at_least=10)


def bench_newsgroups_tomotopy():
    """tomotopy is timed up to the first checkpoint that is within 0.005 of its best NMI."""
    import tomotopy

    news = Newsgroups()
    lda = tomotopy.LDAModel(k=TOPICS, seed=0)
    for tokens in news.tokens():
        lda.add_doc(tokens)
    checkpoints, seconds = [], 0
    for done in range(100, GIBBS_ITERATIONS + 1, 100):
        seconds += timed(lambda: lda.train(100, workers=CORES))[0]
        clusters = [np.argmax(document.get_topic_dist()) for document in lda.docs]
        top_terms = [[int(word[1:]) for word, _ in lda.get_topic_words(topic, 10)] for topic in range(TOPICS)]
        checkpoints.append(
            (normalized_mutual_info_score(news.labels, clusters), done, seconds, clusters, top_terms)
        )
    best = max(checkpoint[0] for checkpoint in checkpoints)
    _, done, seconds, clusters, top_terms = next(each for each in checkpoints if each[0] >= best - 0.005)
    news.show(f"tomotopy, {done} iterations", clusters, top_terms)
    report_speedup("the fit", news.seconds, "tomotopy", seconds, at_least=3)


def bench_tweets_memory():
    with Daemon(checked=False) as daemon:
        daemon.upload("tweets", data.raw("tweets_bulk"))
        seconds, model = timed(lambda: daemon.fit("tweets", algorithm="topics", k=TOPICS))
        shape = daemon.read(model)["features"]
        report("216,115 tweets, K = 20: seconds", seconds)
        report("documents x terms as float32, MB", shape["rows"] * shape["columns"] * 4 / 2**20)
        report("the daemon's peak, MB", daemon.memory_mb(), at_most=500)


def bench_regression():
    """Kindred fits twelve paths here; the peer fits the six of the baseline, in steps of the same size."""
    from sklearn.linear_model import LassoCV
    from sklearn.model_selection import KFold
    from sklearn.preprocessing import StandardScaler, normalize

    with Daemon(checked=False) as daemon:
        daemon.upload("reviews", data.raw("we8there"))
        model = daemon.fit("reviews", algorithm="topics", k=10)
        ours, job = timed(lambda: daemon.run_job(f"{model}/regressions", {"target": "overall"}), repeats=3)
        regression = daemon.read(f"/v1/regressions/{job['regression']}")
        counts, kept, _ = vectorize(daemon, "reviews", {"weighting": "counts"})
    baseline = regression["baseline"]["oos_r2"]
    report("we8there, overall on bigram proportions: out-of-sample R squared", baseline)
    report("on ten topics", regression["oos_r2"], at_least=round(baseline, 4))
    stars = np.array([data.documents("we8there")[i]["overall"] for i in kept], dtype=float)
    columns = StandardScaler(with_mean=False).fit_transform(normalize(counts, "l1")).tocsc()
    folds = KFold(5, shuffle=True, random_state=0)  # the file is sorted by rating
    seconds, lasso = timed(
        lambda: LassoCV(alphas=30, eps=0.04, cv=folds, n_jobs=-1).fit(columns, stars), repeats=3
    )
    report(
        "scikit-learn's LassoCV, at its best lambda", float(1 - lasso.mse_path_.mean(1).min() / stars.var())
    )
    report_speedup("the regression", ours, "LassoCV", seconds)
