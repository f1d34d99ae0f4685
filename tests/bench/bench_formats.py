"""Each kind of upload, beside a bare SQLite loop that inserts the same values, already parsed."""

import csv
import gzip
import io
import json
import time

from support.daemon import Daemon, ndjson
from support.mixtures import overlapping, vector_documents

from bench import inputs
from bench.bench_ingest import bare_insert_seconds
from bench.harness import report

SIZES = (100, 20_000, 200_000)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def x_posts(tweets):
    written = "%a %b %d %H:%M:%S +0000 %Y"
    return ndjson(
        {
            "created_at": time.strftime(written, time.gmtime(tweet["timestamp"] // 1000)),
            "id_str": tweet["id"],
            "full_text": tweet["text"],
            "user": {"screen_name": tweet["label"]},
        }
        for tweet in tweets
    )


def plain_lines(tweets):
    return "".join(f"{' '.join(tweet['text'].split())}.\n" for tweet in tweets).encode()


# The body of some tweets, and its content type.
TEXT_FORMATS = {
    "NDJSON": (ndjson, "application/x-ndjson"),
    "JSON array": (lambda tweets: json.dumps(tweets).encode(), "application/json"),
    "gzipped NDJSON": (lambda tweets: gzip.compress(ndjson(tweets), 1), "application/gzip"),
    "CSV": (lambda tweets: table(tweets).encode(), "text/csv"),
    "UTF-16 TSV": (lambda tweets: table(tweets, delimiter="\t").encode("utf-16"), "text/csv"),
    "X API posts": (x_posts, "application/x-ndjson"),
    "plain lines": (plain_lines, "text/plain"),
}


def upload_seconds(daemon, body, kind, count):
    runs = []
    for _ in range(2):
        corpus, start = f"c{time.monotonic_ns()}", time.perf_counter()
        reply = daemon.upload(corpus, body, {"Content-Type": kind})
        runs.append(time.perf_counter() - start)
        assert reply["total"] == count
    return min(runs)


def compare(daemon, name, body, kind, count, floor):
    seconds = upload_seconds(daemon, body, kind, count)
    rate = f"{count / seconds:,.0f} and {len(body) / seconds / 1e6:.0f} MB a second"
    report(f"{name}, {count:,}: {seconds * 1000:,.1f} ms, {rate}; share of the bare loop", floor / seconds)


def bench_texts(sizes=SIZES):
    with Daemon(checked=False) as daemon:
        for size in sizes:
            tweets = list(inputs.varied_tweets(size))
            floor = bare_insert_seconds(tweets)
            for name, (encode, kind) in TEXT_FORMATS.items():
                compare(daemon, name, encode(tweets), kind, size, floor)


def bench_numbers(sizes=(100, 5_000, 50_000)):
    with Daemon(checked=False) as daemon:
        for size in sizes:
            points = overlapping(size, 64, 10)[0]
            encoded, rows = vector_documents(points), points.astype(float).round(5).tolist()
            floor = bare_insert_seconds([{**row, "text": row["vector"], "label": ""} for row in encoded])
            columns = [{f"x{j}": value for j, value in enumerate(row)} for row in rows]
            counts = ({"counts": {f"w{int(100 * value)}": 1 for value in row}} for row in rows)
            for name, body, kind in (
                ("64 floats in base64", ndjson(encoded), "application/x-ndjson"),
                ("64 floats in an array", ndjson({"vector": row} for row in rows), "application/x-ndjson"),
                ("64 columns of CSV", table(columns).encode(), "text/csv"),
                ("up to 64 counts", ndjson(counts), "application/x-ndjson"),
            ):
                compare(daemon, name, body, kind, size, floor)
