"""Steering, sub-themes, sentiment, reports, watches, exports and the command line, at three sizes.

Each row is timed once, as a user first meets it, beside a peer or a floor. A peer runs in this process with
its data loaded, and with the clusters and sentiments given, unless those are what is timed. A floor is the
nearest thing that Kindred does without the feature.
"""

import functools
import io
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pandas
from sklearn.cluster import KMeans
from support import data, encoders, replay
from support.daemon import BINARY, Daemon, eventually
from support.streams import HOUR
from support.webhooks import Receiver
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from bench import bench_workbooks, inputs
from bench.bench_auto import plain_pipeline
from bench.bench_encoder import onnx_runtime
from bench.bench_reads import fetch
from bench.harness import report_speedup, timed

SIZES = (100, 20_000, 200_000)
WATCHES, SOURCES, SAMPLE = 100, 8, 2000
THEMES = [
    {"label": "earnings", "examples": ["Results beat estimates", "Revenue fell last quarter"]},
    {"label": "new phones", "keywords": ["iphone"]},
    {"label": "storms and floods", "examples": ["The river has flooded the town", "A storm is coming"]},
]


def mentions(size):
    """A real stream where one is long enough, moved into the last hours, whose events webhooks are sent."""
    stream = data.documents("stream_aapl")
    frame = pandas.DataFrame(stream[:size] if size <= len(stream) else inputs.varied_tweets(size))
    times = pandas.to_datetime(frame.timestamp).astype("int64")
    ages = (times.max() - times) / (times.max() - times.min()) * 20 * HOUR
    return frame[["id", "text"]].assign(
        timestamp=(1000 * time.time() - ages).astype("int64"), source=[f"s{n % SOURCES}" for n in range(size)]
    )


def as_lines(frame):
    return frame.to_json(orient="records", lines=True).encode()


def seconds(work, *arguments, **keywords):
    return timed(lambda: work(*arguments, **keywords))[0]


def seconds_from_sample(work, texts):
    """For a slow peer whose time goes with the number of texts."""
    return seconds(work, texts[:SAMPLE]) * max(1, len(texts) / SAMPLE)


def given_themes(daemon, _):
    daemon.fit("c", seed=1)  # so that neither has the first encoding to pay for
    plain = seconds(daemon.fit, "c")
    yield "a model with given themes", seconds(daemon.fit, "c", params={"themes": THEMES}), "without", plain


def table(daemon, path):
    return pandas.read_csv(io.BytesIO(fetch(daemon.port, f"{path}?format=csv")[1]), dtype=str)


def sentiment(daemon, frame):
    vader = SentimentIntensityAnalyzer()
    peer = seconds_from_sample(lambda texts: texts.map(vader.polarity_scores), frame.text)
    daemon.upload("unjudged", as_lines(frame))
    ours = seconds(fetch, daemon.port, "/v1/corpora/unjudged/documents?format=csv")
    yield "an export that judges every text", ours, "VADER", peer


def subthemes(daemon, frame):
    """The peer goes by words and is told k. By meaning, the time is that of encoding the sample."""
    model = daemon.fit("c")
    largest = frame.merge(table(daemon, f"{model}/assignments")).query("cluster == '0'").text
    ours, found = timed(lambda: daemon.items(f"{model}/clusters/0/subthemes"))
    peer = seconds(plain_pipeline, largest, len(found))
    yield f"{len(found)} sub-themes of {len(largest):,}", ours, "scikit-learn", peer


def reads(daemon, frame):
    """A report's peer only counts. It chooses no quotes, looks for no spikes and writes nothing."""
    model = daemon.fit("c")
    assigned = table(daemon, f"{model}/assignments")
    judged = table(daemon, "/v1/corpora/c/documents")["derived.sentiment"]
    whole = frame.merge(assigned, how="left").assign(sentiment=judged)
    whole = whole.astype(dict.fromkeys(["cluster", "source", "sentiment"], "category"))

    def tally(*keys, rows=whole):
        return rows.groupby(list(keys), observed=True).size()

    def tables():
        hours = whole.timestamp // HOUR
        return tally("cluster", "sentiment", hours), tally("cluster", "source", "sentiment")

    joined, report = "assignments?include=label,text,timestamp,fields", "report?by=source"
    for route, peer in {
        "clusters?where.sentiment=negative": lambda: tally(
            "cluster", rows=whole[whole.sentiment == "negative"]
        ),
        "breakdown?field=sentiment": lambda: tally("cluster", "sentiment"),
        f"{report}&format=json": tables,
        f"{report}&format=markdown": tables,
        f"{report}&format=html": tables,
        f"{joined}&format=csv": lambda: frame.merge(assigned).to_csv(index=False),
        f"{joined}&format=ndjson": lambda: as_lines(frame.merge(assigned)),
    }.items():
        ours = seconds(fetch, daemon.port, f"{model}/{route}")
        yield route.replace(joined, "assignments?include=..."), ours, "pandas", seconds(peer)


def edits(daemon, frame):
    """A theme and a split refit by themselves. The others hold at the reply, and teach at the next refit."""

    def edit(method, route, body, settle):
        """Returns the seconds to the reply. The daemon works on from there, so nothing may rest between."""
        start = time.perf_counter()
        reply = daemon.call(method, f"{monitor}/{route}", json=body)
        replied = time.perf_counter() - start
        settle(reply)
        return replied

    def refit(_=None):
        daemon.run_job(f"{monitor}/refits", {})

    def await_job(reply):
        assert daemon.read(f"/v1/jobs/{reply['id']}", wait=60)["state"] == "succeeded"

    def await_refit(_):
        eventually(lambda: not daemon.read(monitor)["refitting"])

    monitor = replay.start(daemon, "c")
    refit()
    plain, write = seconds(refit), seconds(daemon.upload, "other", [{"text": "one line"}])
    yield "a plain refit", plain, "a model", seconds(daemon.fit, "c")
    first, second = (cluster["id"] for cluster in daemon.items(f"{monitor}/clusters")[:2])
    for name, method, route, body, settle in (
        ("a move", "POST", f"clusters/{first}/documents", {"ids": list(frame.id[::-1][:20])}, refit),
        ("a merge", "POST", f"clusters/{second}/merge", {"into": first}, refit),
        ("an undo", "DELETE", "edits/{latest}", None, refit),
        ("a split", "POST", f"clusters/{first}/split", {}, await_job),
        ("a new theme", "POST", "clusters", THEMES[0], await_refit),
    ):
        latest = next((made["id"] for made in daemon.items(f"{monitor}/edits")), None)
        settled, replied = timed(functools.partial(edit, method, route.format(latest=latest), body, settle))
        yield f"{name}, to its reply", replied, "a one-line upload", write
        yield f"{name}, until refitted", settled, "a plain refit", plain
    daemon.delete(monitor)


def watches(daemon, frame):
    """Each is for a common word, so all fire at once. The peer only counts substrings."""
    words = (
        frame.text[:SAMPLE].str.lower().str.findall(r"\b[a-z]{5,}\b").explode().value_counts().index[:WATCHES]
    )
    listed = [{"name": word, "filter": {"q": word}, "within": "1d"} for word in words]
    body = as_lines(frame)

    def search(texts):
        folded = texts.str.lower()
        return [folded.str.contains(word, regex=False).sum() for word in words]

    with Receiver() as receiver:

        def burst():
            monitor = replay.start(daemon, "c", watches=listed, webhooks=[receiver.webhook])
            eventually(lambda: not daemon.read(monitor)["webhooks"][0]["pending"], pause=0.002)

        ours, peer = seconds(burst), seconds_from_sample(search, frame.text)
        yield f"{len(words)} new watches, until {len(receiver.events())} events arrive", ours, "pandas", peer
    replay.start(daemon, "watched", watches=listed)
    yield "an upload under those watches", seconds(daemon.upload, "watched", body), "pandas", peer


def run(features, encoder, sizes):
    for size in sizes:
        frame = mentions(size)
        with Daemon("--encoder", encoder, "--webhook-hosts", "127.0.0.1", checked=False) as daemon:
            daemon.upload("c", as_lines(frame))
            for feature in features:
                for what, *figures in feature(daemon, frame):
                    report_speedup(f"{size:,}: {what}", *figures, at_least=None)


def bench_by_words(sizes=SIZES):
    run((given_themes, sentiment, subthemes, reads, edits, watches), "none", sizes)


def bench_by_meaning(sizes=SIZES):
    run((given_themes, sentiment, subthemes, edits), encoders.pulled(), sizes)


def bench_spreadsheets(sizes=SIZES[:2]):
    """`workbooks` has the largest size."""
    for size in sizes:
        bench_workbooks.compare(size, "shared")


def bench_command(sizes=SIZES, k=20):
    """The peers have been imported and have their model loaded. ONNX Runtime encodes only a sample."""

    def cluster(*flags):
        subprocess.run([BINARY, "cluster", path, "--k", str(k), *flags], capture_output=True, check=True)

    def by_words():
        frame = pandas.read_csv(path, na_filter=False)
        frame.assign(cluster=plain_pipeline(frame.text, k)).to_csv(index=False)

    def seconds_by_meaning():
        reading, frame = timed(lambda: pandas.read_csv(path, na_filter=False))
        texts = list(frame.text.sample(frac=1, random_state=0))
        clustering = seconds_from_sample(lambda some: KMeans(k, random_state=0).fit(encode(some)), texts)
        return reading + clustering + seconds(frame.assign(cluster=0).to_csv, index=False)

    encode = onnx_runtime(len(os.sched_getaffinity(0)))
    news = data.documents("finnews_topic")
    for size in sizes:
        with tempfile.TemporaryDirectory(prefix="kindred-") as folder:
            path = Path(folder, "texts.csv")
            rows = news[:size] if size <= len(news) else inputs.varied_tweets(size)
            pandas.DataFrame(rows).to_csv(path, index=False, lineterminator="\r\n")
            for way, encoder, peer, theirs in (
                ("words", "none", "scikit-learn", seconds(by_words)),
                ("meaning", encoders.pulled(), "ONNX Runtime and k-means", seconds_by_meaning()),
            ):
                for kind in ("table", "csv"):
                    ours = seconds(cluster, "--encoder", encoder, "--format", kind)
                    report_speedup(f"{size:,} by {way}, as {kind}", ours, peer, theirs, at_least=None)
