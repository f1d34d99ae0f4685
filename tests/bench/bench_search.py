"""Search by meaning: what it finds straight after an upload, and its speed and recall on 200,000 documents.

Encoding 200,000 texts would take minutes, so the large corpus uses a one-layer model with random weights
and the English model's 384 dimensions. A scan costs the same whatever the vectors mean."""

import base64
import re
import statistics
import tempfile
import time

import numpy as np
from support import data, encoders, tiny_encoder
from support.daemon import Daemon

from bench.harness import report, timed

DOCUMENTS, QUERIES = 200_000, 20


def milliseconds(daemon, **query):
    start = time.perf_counter()
    page = daemon.read("/v1/corpora/c/search", **query)
    assert page["pending"] == 0
    return 1000 * (time.perf_counter() - start)


def exact_vectors(daemon, texts):
    """In floats, as they are before they are stored."""
    rows = []
    for start in range(0, len(texts), 2000):
        body = {"input": texts[start : start + 2000], "encoding_format": "base64"}
        reply = daemon.call("POST", "/v1/embeddings", json=body)
        rows += [np.frombuffer(base64.b64decode(item["embedding"]), "<f4") for item in reply["data"]]
    return np.array(rows)


def recall(daemon, texts, queries):
    vectors, shares = exact_vectors(daemon, texts), []
    for query, vector in zip(queries, exact_vectors(daemon, queries), strict=True):
        cosines = vectors @ vector
        found = [int(item["id"]) for item in daemon.read("/v1/corpora/c/search", text=query)["items"]]
        shares.append(np.mean(cosines[found] >= np.sort(cosines)[-20] - 1e-6))
    return float(np.mean(shares))


def bench_search_finds_rare_things():
    with Daemon("--encoder", encoders.pulled(), checked=False) as daemon:
        daemon.upload("c", data.raw("airline_tweets"))
        seconds, page = timed(
            lambda: daemon.read("/v1/corpora/c/search", text="wheelchair or disability", limit=100)
        )
        report("airline_tweets: first search, which encodes them all, s", seconds)
        report("the next, ms", milliseconds(daemon, text="wheelchair or disability"), at_most=100)
        others = [
            item["text"] for item in page["items"] if not re.search("(?i)wheel ?chair|disab", item["text"])
        ]
        for subject in ("handicap|accessib|walking", "service (dog|animal)", "blind"):
            count = sum(bool(re.search(subject, text, re.I)) for text in others)
            report(f"of the best 100, without the query's words but with `{subject}`", count, at_least=1)


def bench_search_speed():
    pick, words = np.random.default_rng(0), [f"word{number}" for number in range(3000)]
    texts = [" ".join(row) for row in pick.choice(words, (DOCUMENTS + 2 * QUERIES, 4))]
    texts, later, queries = texts[:DOCUMENTS], texts[DOCUMENTS:-QUERIES], texts[-QUERIES:]
    with tempfile.TemporaryDirectory() as folder:
        model = tiny_encoder.make(
            folder, words=words, hidden_size=384, num_hidden_layers=1, num_attention_heads=12
        )
        with Daemon("--encoder", model, checked=False) as daemon:
            # Padded to a tweet's size, for the scan that a filter needs.
            daemon.upload(
                "c", [{"id": n, "text": t, "odd": n % 2, "pad": "x" * 100} for n, t in enumerate(texts)]
            )
            daemon.run_job("/v1/corpora/c/encodings", {})
            report(
                "200,000 documents: first search, which reads the vectors, ms", milliseconds(daemon, like="0")
            )
            for what, options in [("search", {}), ("with a filter", {"where.odd": 1})]:
                times = [milliseconds(daemon, text=query, **options) for query in queries]
                report(f"{what}, median ms", statistics.median(times), at_most=100)
            report("share of the exact 20 nearest", recall(daemon, texts, queries), at_least=0.95)
            times = []
            for number, text in enumerate(later):
                daemon.upload("c", [{"text": text}])
                daemon.call("DELETE", f"/v1/corpora/c/documents/{number}")
                times.append(milliseconds(daemon, text=text))
            report("after an upload and a deletion, median ms", statistics.median(times), at_most=100)
