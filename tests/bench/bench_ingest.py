"""Durable uploads, from request to acknowledgement."""

import csv
import io
import itertools
import random
import subprocess
import tempfile
from pathlib import Path

from support import data
from support.daemon import Daemon, ndjson

from bench.harness import report, timed

COLUMNS = ("id", "text", "label")
BATCH = 1000
ROUNDS = 5


def bare_insert_seconds(tweets):
    with tempfile.TemporaryDirectory() as folder:
        program, rows = Path(folder, "bare_insert"), Path(folder, "rows")
        source = Path(__file__).with_name("bare_insert.c")
        subprocess.run(["cc", "-O2", "-o", program, source, "-lsqlite3"], check=True)
        rows.write_text(
            "".join(f"{tweet[key]}".replace("\0", "") + "\0" for tweet in tweets for key in COLUMNS)
        )
        with rows.open("rb") as stream:
            runs = [
                subprocess.check_output([program, f"{folder}/{run}.db"], stdin=stream) for run in range(3)
            ]
        return min(map(float, runs))


def as_csv(tweets):
    table = io.StringIO()
    csv.writer(table).writerows([COLUMNS, *([tweet[key] for key in COLUMNS] for tweet in tweets)])
    return table.getvalue().encode()


def bench_ingest_formats(count=None):
    tweets = data.documents("tweets_bulk")[:count]
    bare = bare_insert_seconds(tweets)
    report("bare SQLite insert loop, rows a second", len(tweets) / bare)
    names = (f"c{number}" for number in itertools.count())
    for kind, body in (("application/x-ndjson", ndjson(tweets)), ("text/csv", as_csv(tweets))):
        with Daemon(checked=False) as daemon:
            headers = {"Content-Type": kind}
            seconds, reply = timed(lambda b=body, h=headers: daemon.upload(next(names), b, h), repeats=3)
        assert reply["received"] == len(tweets)
        report(
            f"{kind}: {len(tweets) / seconds:,.0f} a second; share of the bare loop",
            bare / seconds,
            at_least=0.5,
        )


def mentions(ids):
    """Endless tweets with these ids."""
    return ({**tweet, "id": id} for id, tweet in zip(ids, itertools.cycle(data.documents("tweets_bulk"))))


def fill(daemon, corpus, stream, count):
    daemon.upload(corpus, itertools.islice(stream, count))
    return corpus


def batch_rate(daemon, stream, corpora):
    """The best round, each being ten batches into one of `corpora`."""
    seconds = []
    for corpus in corpora:
        bodies = [ndjson(itertools.islice(stream, BATCH)) for _ in range(10)]
        seconds.append(timed(lambda c=corpus, bodies=bodies: [daemon.upload(c, body) for body in bodies])[0])
    return 10 * BATCH / min(seconds)


def bench_ingest_batches(large=1_000_000):
    generator = random.Random(0)
    kinds = {
        "rising": itertools.count(570_000_000_000_000_000, 7),
        "random": (f"{generator.getrandbits(128):032x}" for _ in itertools.count()),
    }
    for kind, ids in kinds.items():
        stream = mentions(ids)
        with Daemon(checked=False) as daemon:
            small = [fill(daemon, f"small{round}", stream, 10_000) for round in range(ROUNDS)]
            few = batch_rate(daemon, stream, small)
            many = batch_rate(daemon, stream, [fill(daemon, "large", stream, large)] * ROUNDS)
            daemon.stop()
            start_seconds, _ = timed(daemon.start)
        report(
            f"batches of {BATCH:,}, {kind} ids, {large:,} stored: documents a second", many, at_least=20_000
        )
        report(
            f"share of the rate with 10,000 stored ({few:,.0f}), 10% noise allowed", many / few, at_least=0.9
        )
        report("seconds to start on that corpus", start_seconds)


def bench_ingest_memory(size=10**9):
    template = ndjson({**tweet, "id": f"ROUND-{tweet['id']}"} for tweet in data.documents("tweets_bulk"))
    rounds = -(-size // len(template))
    body = (template.replace(b'"ROUND-', b'"%d-' % round) for round in range(rounds))
    with Daemon(checked=False) as daemon:
        seconds, reply = timed(lambda: daemon.call("POST", "/v1/corpora/c/documents", data=body))
        assert reply["received"] == rounds * len(data.documents("tweets_bulk"))
        megabytes = rounds * len(template) / 1e6
        report(
            f"{megabytes:,.0f} MB uploaded in {seconds:.3g} s: peak memory, MB",
            daemon.memory_mb(),
            at_most=100,
        )
