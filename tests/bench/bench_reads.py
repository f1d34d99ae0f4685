"""Each read route and export, and predict.

A first read renders its reply; a repeat may come from the cache. The floor is bare libmicrohttpd sending as
many bytes from memory to the same client.
"""

import http.client
import json
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from support import data
from support.daemon import Daemon, ndjson

from bench import inputs
from bench.bench_polling import bare_server
from bench.harness import report, report_speedup, timed

READS = """
    {corpus} {corpus}/documents {corpus}/documents/7 {corpus}/documents?q=earthquake
    {corpus}/documents?where.label=nowhere
    {model} {model}/clusters {model}/clusters/0 {model}/clusters/0/terms {model}/clusters/0/terms?rank=lift
    {model}/clusters/0/documents {model}/clusters/0/documents?sort=time
    {model}/clusters/0/documents?q=earthquake {model}/assignments {model}/silhouettes {model}/selection
    {model}/metrics {model}/metrics?label_field=label
    {model}/breakdown?field=label {model}/timeline {model}/dendrogram {model}/projection
    {features}/vocabulary
    {corpus}/documents?format=csv {corpus}/documents?format=ndjson
    {model}/assignments?format=csv {model}/assignments?format=ndjson {features}/matrix
"""


def fetch(port, path):
    """Milliseconds and the body, through a client that adds little of its own."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.connect()
    start = time.perf_counter()
    connection.request("GET", path)
    reply = connection.getresponse()
    body = reply.read()
    milliseconds = 1000 * (time.perf_counter() - start)
    connection.close()
    assert reply.status == 200, body
    return milliseconds, body


def floor_ms(body):
    with bare_server(body, threads=1) as port:
        return min(fetch(port, "/")[0] for _ in range(3))


def bench_routes(sizes=(100, 20_000, 200_000)):
    for size in sizes:
        with Daemon(checked=False) as daemon:
            daemon.upload("c", inputs.varied_tweets_body(size))
            features = daemon.run_job("/v1/corpora/c/vectorizations", {})["vectorization"]
            places = {
                "corpus": "/v1/corpora/c",
                "model": daemon.fit("c", k=20),
                "features": f"/v1/vectorizations/{features}",
            }
            for route in READS.split():
                (first, body), (again, same) = (fetch(daemon.port, route.format(**places)) for _ in range(2))
                assert same == body
                figures = f"{len(body):,} bytes, floor {floor_ms(body):.2f}, repeat {again:.2f}"
                report(f"{size:,}: {route}: {figures}; first, ms", first)


def bench_predict(sizes=(100, 10_000, 100_000)):
    rows = [data.documents("crisis26_tweets")[i] for i in np.random.default_rng(0).permutation(27_000)]
    known, unseen = [row["text"] for row in rows[:15_000]], rows[15_000:]
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2, dtype=np.float32)
    peer = KMeans(26, random_state=0).fit(vectorizer.fit_transform(known))
    with Daemon(checked=False) as daemon:
        daemon.upload("c", known)
        path = daemon.fit("c", k=26) + "/predict"
        for size in sizes:
            batch = [unseen[i % len(unseen)] for i in range(size)]
            texts, truth = [row["text"] for row in batch], [row["label"] for row in batch]
            body = ndjson(texts)
            seconds, reply = timed(lambda body=body: daemon.post(path, data=body).content, 3)
            peer_seconds, theirs = timed(lambda texts=texts: peer.predict(vectorizer.transform(texts)), 2)
            report_speedup(f"predict, {size:,} tweets", seconds, "scikit-learn, in process", peer_seconds)
            ours = [-1 if item["cluster"] is None else item["cluster"] for item in json.loads(reply)["items"]]
            nmi, peer_nmi = (normalized_mutual_info_score(truth, labels) for labels in (ours, theirs))
            report(f"  NMI; scikit-learn {peer_nmi:.3f}", nmi, at_least=round(peer_nmi - 0.02, 3))
