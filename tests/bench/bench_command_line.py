"""`kindred cluster`, from the start of the process to its exit."""

import csv
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from support import data
from support.daemon import BINARY

from bench.harness import report, timed


def milliseconds(*arguments):
    """The median of nine runs."""

    def run():
        subprocess.run([BINARY, *arguments], capture_output=True, check=True)

    return 1000 * statistics.median(timed(run)[0] for _ in range(9))


def bench_thousand_tweets():
    tweets = random.Random(0).sample(data.documents("airline_tweets"), 1000)
    with tempfile.TemporaryDirectory(prefix="kindred-") as folder:
        path = Path(folder, "tweets.csv")
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, ["id", "text", "timestamp", "airline"], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(tweets)
        for kind in ("table", "csv", "json"):
            taken = milliseconds("cluster", path, "--format", kind)
            report(f"1,000 tweets by words, as {kind}, ms", taken, at_most=100)
    report("  of which to load the program and its libraries", milliseconds("--version"))
