"""What the way of storing documents costs: a corpus that came one at a time, `kindred dump`, and erasure."""

import contextlib
import http.client
import json
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

from support.daemon import BINARY, Daemon, eventually, ndjson

from bench import inputs
from bench.bench_reads import fetch
from bench.harness import report, report_speedup, timed

SIZES = (100, 20_000, 200_000)
MONITOR = "/v1/monitors/live"
STREAM_READS = {
    "a search": "{corpus}/documents?q=nowhere",
    "a filter": "{corpus}/documents?where.label=nowhere",
    "an export": "{corpus}/documents?format=ndjson",
    "a cluster's page": "{model}/clusters/0/documents?limit=100",
}


def upload_singly(daemon, corpus, lines):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", daemon.port)) as connection:
        for line in lines:
            connection.request("POST", f"/v1/corpora/{corpus}/documents", line)
            reply = connection.getresponse()
            assert reply.status < 300, reply.read()
            reply.read()


def bench_streamed(size=50_000):
    """The same tweets, sent in one request and in one each. A new `wait` keeps a reply from being cached."""
    body = inputs.varied_tweets_body(size)
    with Daemon(checked=False) as daemon:
        daemon.upload("bulk", body)
        seconds, _ = timed(lambda: upload_singly(daemon, "stream", body.splitlines()))
        report("single uploads a second, from one client", size / seconds)
        times = {}
        for corpus in ("bulk", "stream"):
            # Grouping by a field is little more than loading the documents.
            spec = {"algorithm": "groups", "params": {"field": "label"}}
            seconds, model = timed(lambda corpus=corpus, spec=spec: daemon.fit(corpus, **spec), 5)
            times.setdefault("a fit by groups", []).append(1000 * seconds)
            for name, route in STREAM_READS.items():
                path = route.format(corpus=f"/v1/corpora/{corpus}", model=model)
                least = min(fetch(daemon.port, f"{path}&wait={wait}")[0] for wait in range(15))
                times.setdefault(name, []).append(least)
        for name, (bulk, stream) in times.items():
            what = f"{size:,}: {name}: {stream:.2f} ms streamed, {bulk:.2f} in bulk; ratio"
            report(what, stream / bulk, at_most=1.25)


def cluster_and_watch(daemon, tweets):
    daemon.upload("c", ndjson(tweets))
    daemon.fit("c", k=10)
    daemon.call("PUT", MONITOR, json={"corpus": "c", "refit": "manual", "window": "3650d"})
    daemon.run_job(f"{MONITOR}/refits", None)


def tweets_of(size):
    return [json.loads(line) for line in inputs.varied_tweets_body(size).splitlines()]


def insert_all(file, schema, tables):
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; {schema}")
        for name, rows in tables.items():
            database.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", rows)
        database.commit()


def bench_dump(sizes=SIZES):
    """The floor inserts the finished rows, which Python has in memory, into the same tables."""
    for size in sizes:
        with Daemon(checked=False) as daemon:
            cluster_and_watch(daemon, tweets_of(size))
            daemon.stop()
            files = (daemon.folder / f"{number}.db" for number in range(6))

            def dump(files=files):
                subprocess.run(
                    [BINARY, "dump", "--data-dir", daemon.data_dir, file := next(files)], check=True
                )
                return file

            seconds, file = timed(dump, 3)
            with contextlib.closing(sqlite3.connect(file)) as database:
                parts = database.execute(
                    "SELECT type, name, sql FROM sqlite_schema WHERE sql NOTNULL"
                ).fetchall()
                names = [name for kind, name, _ in parts if kind == "table"]
                tables = {
                    name: rows
                    for name in names
                    if (rows := database.execute(f"SELECT * FROM {name}").fetchall())
                }
            assert len(tables["documents"]) == size
            schema = ";".join(sql for _, _, sql in parts)
            floor, _ = timed(lambda f=files, s=schema, t=tables: insert_all(next(f), s, t), 3)
            report_speedup(f"{size:,}: dump", seconds, "plain inserts", floor, at_least=None)


def marked(tweets):
    """One tweet, and then a hundredth of them, get a text, an id and a field that can be looked for."""
    for number, tweet in enumerate(tweets):
        mark = "zqone" if number == 0 else "zqsome" if number % 100 == 1 else "zqrest"
        yield {**tweet, "id": f"{mark}id{number}", "text": f"{tweet['text']} ({mark}!)", "mark": mark}


def on_disk(folder, text):
    return any(text.encode() in file.read_bytes() for file in folder.glob("kindred.db*"))


def sqlite_erasures(tweets):
    """The seconds of each deletion, with the text overwritten and the log emptied."""
    deletions = {
        "zqone": "DELETE FROM documents WHERE id = 'zqoneid0'",
        "zqsome": "DELETE FROM documents WHERE mark = 'zqsome'",
        "zqrest": "DELETE FROM documents",
    }
    folder = Path(tempfile.mkdtemp())
    with contextlib.closing(sqlite3.connect(folder / "peer.db")) as database:
        database.executescript("""
            PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
            CREATE TABLE documents (id TEXT UNIQUE, text, timestamp, label, mark);
        """)
        database.executemany("INSERT INTO documents VALUES (:id, :text, :timestamp, :label, :mark)", tweets)
        database.executescript("PRAGMA wal_checkpoint(TRUNCATE)")
        seconds = {
            mark: timed(lambda sql=sql: database.executescript(f"{sql}; PRAGMA wal_checkpoint(TRUNCATE)"))[0]
            for mark, sql in deletions.items()
        }
    shutil.rmtree(folder)
    return seconds


def time_erasure(daemon, mark, paths):
    """Seconds to the last reply, until the text is off the disk, and until ids and terms are too."""
    assert on_disk(daemon.data_dir, f"({mark}!)")
    replied, _ = timed(lambda: [daemon.call("DELETE", path) for path in paths])
    start = time.perf_counter() - replied

    def gone_after(text):
        """As of the start of the look that no longer finds it."""
        looked_at = time.perf_counter()
        return None if on_disk(daemon.data_dir, text) else looked_at - start

    text_gone = eventually(lambda: gone_after(f"({mark}!)"), pause=0.05)
    return replied, text_gone, eventually(lambda: gone_after(mark), pause=0.25)


def bench_erasure(sizes=SIZES):
    """With a model and a monitor on the corpus, which SQLite has not. They are stored again 20 s later."""
    corpus = "/v1/corpora/c"
    deletions = {
        "zqone": ("one document", [f"{corpus}/documents/zqoneid0"]),
        "zqsome": ("a hundredth", [f"{corpus}/documents?where.mark=zqsome"]),
        "zqrest": ("the corpus", [MONITOR, corpus]),
    }
    for size in sizes:
        tweets = list(marked(tweets_of(size)))
        peer = sqlite_erasures(tweets)
        with Daemon(checked=False) as daemon:
            cluster_and_watch(daemon, tweets)
            time.sleep(3)  # An idle daemon checkpoints, as the peer has.
            for mark, (name, paths) in deletions.items():
                replied, text_gone, all_gone = time_erasure(daemon, mark, paths)
                report_speedup(f"{size:,}: {name}, reply", replied, "SQLite", peer[mark], at_least=None)
                report("  until its text is off the disk, s", text_gone, at_most=2)
                report("  until its ids and terms are too, s", all_gone, at_most=30)
