"""Each read route and export, and predict.

A first read renders its reply, and joins the model to the corpus unless an earlier route in the list has.
The second has another URL, so it is rendered again but finds that join made. A repeat may come from the
cache of replies. The floor is bare libmicrohttpd sending as many bytes from memory to the same client.

A peer runs in this process, with its data loaded and indexed beforehand, and so stands beside the second.
"""

import contextlib
import http.client
import io
import json
import sqlite3
import tempfile
import time

import numpy as np
import pandas as pd
import scipy.io
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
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
CLUSTERS, PAGES = 20, 10
PAGE_ORDERS = {
    "most typical first": ("limit=100", "score"),
    "newest first": ("limit=100&sort=time", "timestamp"),
}


def fetch(port, path, sent=None):
    """Milliseconds and the body, through a client that adds little of its own."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.connect()
    start = time.perf_counter()
    connection.request("POST" if sent else "GET", path, sent)
    reply = connection.getresponse()
    body = reply.read()
    milliseconds = 1000 * (time.perf_counter() - start)
    connection.close()
    assert reply.status == 200, body
    return milliseconds, body


def floor_ms(body):
    with bare_server(body, threads=1) as port:
        return min(fetch(port, "/")[0] for _ in range(3))


def stored_frame(daemon, places):
    """The documents with their assignments."""
    documents, assignments = (
        pd.read_csv(io.BytesIO(fetch(daemon.port, f"{path}?format=csv")[1]), dtype={"id": str})
        for path in (f"{places['corpus']}/documents", f"{places['model']}/assignments")
    )
    frame = documents.rename(columns={"fields.label": "label"}).merge(assignments, on="id")
    return frame.astype({"cluster": "Int32", "label": "category"})


def indexed(frame, file):
    database = sqlite3.connect(file.name)
    frame.to_sql("documents", database, index=False)
    database.executescript("""
        CREATE INDEX by_score ON documents (cluster, score DESC);
        CREATE INDEX by_time ON documents (cluster, timestamp DESC);
    """)
    database.row_factory = sqlite3.Row
    return database


def sqlite_peers(database):
    query = (
        "SELECT * FROM documents WHERE cluster = 0 AND text LIKE '%earthquake%' ORDER BY score DESC LIMIT 100"
    )
    return {
        "{model}/clusters/0/documents?q=earthquake": (
            "indexed SQLite",
            lambda: json.dumps([dict(row) for row in database.execute(query)]),
        )
    }


def walk_ours(port, model, query):
    """Milliseconds for each page after a cluster's first, which sorts the cluster as an index would have."""
    times = []
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        for cluster in range(CLUSTERS):
            cursor = ""
            for page in range(PAGES):
                start = time.perf_counter()
                connection.request("GET", f"{model}/clusters/{cluster}/documents?{query}&cursor={cursor}")
                body = connection.getresponse().read()
                milliseconds = 1000 * (time.perf_counter() - start)
                if not (cursor := json.loads(body)["next"]):
                    break
                times += [milliseconds] if page else []
    return times


def walk_sqlite(database, key):
    """The same. Each page starts in the index where the last one ended."""
    times = []
    for cluster in range(CLUSTERS):
        after, last = "", ()
        for page in range(PAGES):
            query = f"SELECT * FROM documents WHERE cluster = ? {after} ORDER BY {key} DESC LIMIT 100"
            start = time.perf_counter()
            json.dumps(rows := [dict(row) for row in database.execute(query, (cluster, *last))])
            milliseconds = 1000 * (time.perf_counter() - start)
            if len(rows) < 100:
                break
            times += [milliseconds] if page else []
            after, last = f"AND {key} < ?", (rows[-1][key],)
    return times


def bench_pages(sizes=(20_000, 200_000)):
    """The median full page of a cluster's documents. Neither side is asked for a page twice."""
    for size in sizes:
        with Daemon(checked=False) as daemon, tempfile.NamedTemporaryFile() as file:
            daemon.upload("c", inputs.varied_tweets_body(size))
            model = daemon.fit("c", k=CLUSTERS)
            database = indexed(stored_frame(daemon, {"corpus": "/v1/corpora/c", "model": model}), file)
            for name, (query, key) in PAGE_ORDERS.items():
                ours = np.median(walk_ours(daemon.port, model, query)) / 1000
                theirs = np.median(walk_sqlite(database, key)) / 1000
                report_speedup(f"{size:,}: {name}", ours, "indexed SQLite", theirs, at_least=1)


def frame_peers(frame, matrix):
    documents, assigned = frame[["id", "text", "timestamp", "label"]], frame.dropna(subset="cluster")
    assignments, times = (
        frame[["id", "cluster", "score", "reason"]],
        pd.to_datetime(frame.timestamp, format="ISO8601"),
    )
    partitions = assigned.label.cat.codes.to_numpy(), assigned.cluster.to_numpy(int)
    lines = {"orient": "records", "lines": True}

    def counts(key):
        return frame.groupby([key, "cluster"], dropna=False).size().unstack(fill_value=0).to_json()

    return {
        "{model}/metrics?label_field=label": (
            "scikit-learn",
            lambda: (normalized_mutual_info_score(*partitions), adjusted_rand_score(*partitions)),
        ),
        "{model}/breakdown?field=label": ("pandas", lambda: counts("label")),
        "{model}/timeline": ("pandas", lambda: counts(times.dt.floor("h").astype("int64"))),
        "{corpus}/documents?format=csv": ("pandas", lambda: documents.to_csv(index=False)),
        "{corpus}/documents?format=ndjson": ("pandas", lambda: documents.to_json(**lines)),
        "{model}/assignments?format=csv": ("pandas", lambda: assignments.to_csv(index=False)),
        "{model}/assignments?format=ndjson": ("pandas", lambda: assignments.to_json(**lines)),
        "{features}/matrix": ("SciPy", lambda: scipy.io.mmwrite(io.BytesIO(), matrix)),
    }


def time_route(port, path, name):
    """The seconds of its second read."""
    first, body = fetch(port, path)
    second = min(fetch(port, f"{path}{'&' if '?' in path else '?'}wait={wait}")[0] for wait in (1, 2, 3))
    again, same = fetch(port, path)
    assert same == body
    figures = f"{len(body):,} bytes, floor {floor_ms(body):.2f}, repeat {again:.2f}, second {second:.2f}"
    report(f"{name}: {figures}; first, ms", first)
    return second / 1000


def bench_routes(sizes=(100, 20_000, 200_000)):
    for size in sizes:
        with Daemon(checked=False) as daemon, tempfile.NamedTemporaryFile() as file:
            daemon.upload("c", inputs.varied_tweets_body(size))
            features = daemon.run_job("/v1/corpora/c/vectorizations", {})["vectorization"]
            places = {
                "corpus": "/v1/corpora/c",
                "model": daemon.fit("c", k=20),
                "features": f"/v1/vectorizations/{features}",
            }
            seconds = {
                route: time_route(daemon.port, route.format(**places), f"{size:,}: {route}")
                for route in READS.split()
            }
            frame = stored_frame(daemon, places)
            matrix = scipy.io.mmread(
                io.BytesIO(fetch(daemon.port, f"{places['features']}/matrix")[1]), spmatrix=False
            )
            peers = sqlite_peers(indexed(frame, file)) | frame_peers(frame, matrix.astype(np.float32))
            for route, (peer, work) in peers.items():
                report_speedup(f"{size:,}: {route}", seconds[route], peer, timed(work, 3)[0])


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
            seconds, reply = timed(lambda body=body: fetch(daemon.port, path, body)[1], 3)
            peer_seconds, theirs = timed(lambda texts=texts: peer.predict(vectorizer.transform(texts)), 2)
            report_speedup(f"predict, {size:,} tweets", seconds, "scikit-learn, in process", peer_seconds)
            ours = [-1 if item["cluster"] is None else item["cluster"] for item in json.loads(reply)["items"]]
            nmi, peer_nmi = (normalized_mutual_info_score(truth, labels) for labels in (ours, theirs))
            report(f"  NMI; scikit-learn {peer_nmi:.3f}", nmi, at_least=round(peer_nmi - 0.02, 3))
