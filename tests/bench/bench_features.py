"""Vectorizing, from request to stored result, beside scikit-learn with its texts already in memory."""

from sklearn.feature_extraction.text import TfidfVectorizer
from support import data
from support.daemon import Daemon

from bench.harness import report, report_speedup, timed

SAME_OPTIONS = {
    "words": ({}, {}),
    "words in 5 tweets or more": ({"min_docs": 5}, {"min_df": 5}),
    "words and pairs in 2 or more": ({"ngrams": [1, 2], "min_docs": 2}, {"ngram_range": (1, 2), "min_df": 2}),
}


def vectorize(daemon, features):
    """Seconds, and the vectorization. Each is deleted, so that the next cannot reuse it."""
    runs = []
    for _ in range(3):
        seconds, job = timed(
            lambda: daemon.run_job("/v1/corpora/bulk/vectorizations", {"features": features})
        )
        path = f"/v1/vectorizations/{job['vectorization']}"
        runs.append((seconds, daemon.read(path)))
        daemon.call("DELETE", path)
    return min(runs, key=lambda run: run[0])


def bench_vectorizing():
    texts = [document["text"] for document in data.documents("tweets_bulk")]
    with Daemon(checked=False) as daemon:
        daemon.upload("bulk", data.raw("tweets_bulk"))
        for name, (features, options) in SAME_OPTIONS.items():
            ours, made = vectorize(daemon, {"tokenizer": "word", **features})
            peer, matrix = timed(lambda options=options: TfidfVectorizer(**options).fit_transform(texts), 2)
            assert (made["columns"], made["nonzeros"]) == (matrix.shape[1], matrix.nnz)
            report_speedup(f"tweets_bulk, {name}", ours, "TfidfVectorizer", peer, at_least=3)
        report("tweets_bulk, social tokens with stems and stop words, seconds", vectorize(daemon, {})[0])
