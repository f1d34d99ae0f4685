"""Search by meaning: what it finds straight after an upload, and its speed and recall on 200,000 documents.

A scan costs the same whatever the vectors mean. So the quick benchmark of 200,000 uses a one-layer model with
random weights and the English model's 384 dimensions, and the peers scan random vectors."""

import base64
import functools
import itertools
import json
import os
import re
import statistics
import tempfile
import time
from urllib.parse import urlencode

import numpy as np
from support import data, encoders, tiny_encoder
from support.daemon import Daemon, eventually

from bench.bench_encoder import SIZES, SMALL, comments, embed, onnx_runtime, peer_seconds, sample, serving
from bench.bench_reads import fetch, floor_ms
from bench.harness import report, report_speedup, timed

DOCUMENTS, QUERIES, GROUPS = 200_000, 20, 4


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


def search(daemon, **query):
    return fetch(daemon.port, f"/v1/corpora/c/search?{urlencode(query)}")


def peer_scans(vectors, groups):
    """Exact searches of vectors in memory for the best 20, among one group if it is given."""
    import faiss

    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)

    def with_numpy(query, group):
        scores = vectors @ query
        scores = scores if group is None else scores[groups == group]
        best = np.argpartition(-scores, 20)[:20]
        return best[np.argsort(-scores[best])]

    def with_faiss(query, group):
        if group is None:
            return index.search(query[None], 20)
        bits = np.packbits(groups == group, bitorder="little")
        return index.search(query[None], 20, params=faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits)))

    return {"numpy": with_numpy, "Faiss": with_faiss}


def median_ms(work, arguments):
    """After a pause, in which the threads of the one before stop spinning."""
    time.sleep(0.25)
    times = []
    for argument in arguments:
        start = time.perf_counter()
        work(argument)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def compare_first_search(daemon, encode, texts):
    milliseconds, body = search(daemon, text="my dog is ill")
    page, what = json.loads(body), f"{len(texts):,} comments, first search"
    if not page["pending"]:
        report_speedup(what, milliseconds / 1000, "ONNX Runtime", peer_seconds(encode, texts))
        return
    report(f"{what}, which answers from {page['searched']:,} and queues a job, ms", milliseconds)
    eventually(lambda: daemon.read(f"/v1/jobs/{page['job']}", wait=60)["state"] == "succeeded", 600)
    report("  the first after that job, which reads the vectors, ms", search(daemon, text="my cat is ill")[0])


def compare_later_searches(daemon, encode, size):
    """The peers run in this process, so they are charged a bare HTTP exchange of our reply."""
    vectors = np.random.default_rng(0).standard_normal((size, 384), np.float32)
    scans = peer_scans(vectors, np.arange(size) % GROUPS)
    queries, exchange = sample("hwu64", QUERIES), floor_ms(search(daemon, like=size - 1)[1])
    kinds = [
        ("by text", "text", queries, lambda text: encode([text])[0]),
        ("like a document", "like", range(QUERIES), vectors.__getitem__),
    ]
    for (what, key, values, vector_of), group in itertools.product(kinds, (None, 1)):
        where = {} if group is None else {"where.group": group}
        time.sleep(0.25)
        ours = statistics.median(search(daemon, **{key: value}, **where)[0] for value in values)
        theirs, peer = min(
            (exchange + median_ms(functools.partial(peer_search, scan, vector_of, group), values), name)
            for name, scan in scans.items()
        )
        what += ", with a filter" * bool(where)
        report(f"  {what}: {ours:.2f} ms; {peer} {theirs:.2f} ms; ratio", theirs / ours)


def peer_search(scan, vector_of, group, value):
    return scan(vector_of(value), group)


def bench_search_by_size(sizes=SIZES):
    encode = onnx_runtime(len(os.sched_getaffinity(0)))
    for size in sizes:
        texts = comments(size)
        with serving(encoders.ENGLISH) as daemon:
            embed(daemon, sample("airline_tweets", SMALL))  # oneDNN compiles its kernels at first use
            daemon.upload("c", [{"id": n, "text": text, "group": n % GROUPS} for n, text in enumerate(texts)])
            compare_first_search(daemon, encode, texts)
            compare_later_searches(daemon, encode, size)
