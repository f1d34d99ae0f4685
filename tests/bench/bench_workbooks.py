"""A workbook of tweets, stored durably, against pandas only reading it."""

import io
import itertools
import zipfile
from xml.sax.saxutils import escape

import pandas
from support import data
from support.daemon import Daemon
from support.workbooks import xlsx_parts, zipped

from bench.harness import report, report_speedup, timed

HEADER = ["id", "text", "created_at", "author", "label", "retweets"]
CONTROLS = dict.fromkeys(range(32), " ")


def workbook(count, shares_texts):
    """No two tweets are equal. Excel keeps texts in a shared list, and openpyxl in the cells."""
    strings = {}

    def cell(place, value):
        if isinstance(value, str) and not shares_texts:
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value.translate(CONTROLS))}</t></is></c>'
        if isinstance(value, str):
            return f'<c r="{place}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        return f'<c r="{place}" s="{int(isinstance(value, float))}"><v>{value}</v></c>'

    def line(number, row):
        cells = "".join(cell(f"{letter}{number}", value) for letter, value in zip("ABCDEF", row, strict=True))
        return f'<row r="{number}" spans="1:6">{cells}</row>'

    tweets = zip(range(count), itertools.cycle(data.documents("tweets_bulk")))
    rows = (
        [
            str(570306133677760513 + 7 * n),
            f"{tweet['text']} {n}",
            45000 + n / 8640,
            f"user{n % 50000}",
            str(tweet["label"]),
            n % 17,
        ]
        for n, tweet in tweets
    )
    sheet = "".join(line(n, row) for n, row in enumerate(itertools.chain([HEADER], rows), 1))
    shared = "".join(f"<si><t>{escape(text.translate(CONTROLS))}</t></si>" for text in strings)
    return zipped(xlsx_parts(sheet, shared, ["yyyy-mm-dd hh:mm:ss"]))


def compare(count, kind):
    body = workbook(count, kind == "shared")
    names = (f"c{number}" for number in itertools.count())
    with Daemon(checked=False) as daemon:
        ours, reply = timed(lambda: daemon.upload(next(names), body), repeats=3)
        memory = daemon.memory_mb()
    peer, frame = timed(lambda: pandas.read_excel(io.BytesIO(body), engine="calamine"), repeats=3)
    assert reply["added"] == len(frame) == count and reply["time_field"] == "created_at"
    report_speedup(f"{count:,} tweets, {kind} texts", ours, "pandas with calamine", peer)
    report("peak memory, MB", memory, at_most=100)


def bench_workbooks(count=200_000):
    for kind in ("shared", "inline"):
        compare(count, kind)


def bench_archive_past_the_limit(megabytes=300):
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("notes.txt", b"late\n" * (megabytes * 200_000))
    with Daemon("--max-body-bytes", "256M", checked=False) as daemon:
        seconds, reply = timed(lambda: daemon.post("/v1/corpora/c/documents", data=body.getvalue()))
    assert reply.status_code == 413
    report(f"seconds to refuse a zip that holds {megabytes} MB", seconds, at_most=0.1)
