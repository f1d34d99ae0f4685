"""Each kind of upload, beside a bare SQLite loop that inserts the same values, already parsed, and beside
the fastest peer that only parses the same bytes, in this process and on every core."""

import csv
import gzip
import io
import json
import time

import orjson
import pyarrow
import pyarrow.csv
import pyarrow.json
from support.daemon import Daemon, ndjson
from support.mixtures import overlapping, vector_documents

from bench import inputs
from bench.bench_ingest import bare_insert_seconds
from bench.harness import report, timed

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


def arrow_json(body):
    return pyarrow.json.read_json(pyarrow.BufferReader(body))


def arrow_csv(body, delimiter=",", encoding="utf8"):
    return pyarrow.csv.read_csv(
        pyarrow.BufferReader(body),
        pyarrow.csv.ReadOptions(encoding=encoding),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
    )


# Each peer's name, and how it parses a body into rows.
NDJSON_PEERS = {"pyarrow": arrow_json, "orjson": lambda body: list(map(orjson.loads, body.splitlines()))}
GZIP_PEERS = {"pyarrow": lambda body: arrow_json(gzip.decompress(body))}
CSV_PEERS = {"pyarrow": arrow_csv}
UTF16_PEERS = {"pyarrow": lambda body: arrow_csv(body, "\t", "utf-16")}
LINE_PEERS = {"Python": lambda body: body.decode().splitlines()}

# The body of some tweets, its content type, and its peers.
TEXT_FORMATS = {
    "NDJSON": (ndjson, "application/x-ndjson", NDJSON_PEERS),
    "JSON array": (lambda tweets: json.dumps(tweets).encode(), "application/json", {"orjson": orjson.loads}),
    "gzipped NDJSON": (lambda tweets: gzip.compress(ndjson(tweets), 1), "application/gzip", GZIP_PEERS),
    "CSV": (lambda tweets: table(tweets).encode(), "text/csv", CSV_PEERS),
    "UTF-16 TSV": (lambda tweets: table(tweets, delimiter="\t").encode("utf-16"), "text/csv", UTF16_PEERS),
    "X API posts": (x_posts, "application/x-ndjson", NDJSON_PEERS),
    "plain lines": (plain_lines, "text/plain", LINE_PEERS),
}


def parse_seconds(parse, body, count):
    seconds, rows = timed(lambda: len(parse(body)), repeats=2)
    assert rows == count
    return seconds


def upload_seconds(daemon, body, kind, count):
    runs = []
    for _ in range(2):
        corpus, start = f"c{time.monotonic_ns()}", time.perf_counter()
        reply = daemon.upload(corpus, body, {"Content-Type": kind})
        runs.append(time.perf_counter() - start)
        assert reply["total"] == count
    return min(runs)


def compare(daemon, name, body, kind, peers, count, floor, at_least=None):
    seconds = upload_seconds(daemon, body, kind, count)
    rate = f"{count / seconds:,.0f} and {len(body) / seconds / 1e6:.0f} MB a second"
    what = f"{name}, {count:,}: {seconds * 1000:,.1f} ms, {rate}; share of the bare loop"
    report(what, floor / seconds, at_least=at_least)
    parsing, peer = min((parse_seconds(parse, body, count), peer) for peer, parse in peers.items())
    report(f"  {peer}, parsing only: {parsing * 1000:,.1f} ms; share of its rate", parsing / seconds)


def bench_texts(sizes=SIZES):
    with Daemon(checked=False) as daemon:
        for size in sizes:
            tweets = list(inputs.varied_tweets(size))
            floor = bare_insert_seconds(tweets)
            for name, (encode, kind, peers) in TEXT_FORMATS.items():
                compare(daemon, name, encode(tweets), kind, peers, size, floor)


def bench_numbers(sizes=(100, 5_000, 50_000)):
    """The target is for the largest size, where a request's fixed cost no longer counts."""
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
                peers = CSV_PEERS if kind == "text/csv" else NDJSON_PEERS
                compare(daemon, name, body, kind, peers, size, floor, 0.5 if size == max(sizes) else None)
