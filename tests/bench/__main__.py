"""Runs the benchmarks whose TOPIC.NAME holds any of the arguments, or all of them."""

import importlib
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from bench import harness


def benchmarks():
    for file in sorted(Path(__file__).parent.glob("bench_*.py")):
        for name in re.findall(r"^def bench_(\w+)", file.read_text(), re.MULTILINE):
            yield f"{file.stem.removeprefix('bench_')}.{name}"


def run_here(benchmark):
    topic, name = benchmark.split(".")
    print(f"{benchmark} (load average {os.getloadavg()[0]:.1f})", flush=True)
    try:
        getattr(importlib.import_module(f"bench.bench_{topic}"), f"bench_{name}")()
    except unittest.SkipTest as reason:
        print(f"  skipped: {reason}")
    return bool(harness.missed)


def run_each(patterns):
    """Each in a process of its own, so that one peer's threads and memory do not touch the next."""
    chosen = [name for name in benchmarks() if not patterns or any(part in name for part in patterns)]
    failed = [name for name in chosen if subprocess.call([sys.executable, "-m", "bench", "--here", name])]
    print(f"{len(chosen) - len(failed)} of {len(chosen)} benchmarks met every target", *failed, sep="\n  ")
    return bool(failed)


sys.exit(run_here(sys.argv[2]) if sys.argv[1:2] == ["--here"] else run_each(sys.argv[1:]))
