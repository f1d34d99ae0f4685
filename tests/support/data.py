"""The public data sets, which live beside the checkout and may be absent."""

import csv
import functools
import gzip
import json
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"


def path(name):
    """The file's path; skips the calling test or benchmark when it is missing."""
    if not (DATA / name).exists():
        raise unittest.SkipTest(f"../shared/data/{name} is not there")
    return DATA / name


def raw(name):
    """The bytes of NAME.jsonl.gz, unzipped."""
    return gzip.decompress(path(f"{name}.jsonl.gz").read_bytes())


@functools.cache
def documents(name):
    """Shared between callers, so copy before changing."""
    return [json.loads(line) for line in raw(name).split(b"\n") if line]


def table(name):
    with path(name).open(newline="") as file:
        return list(csv.DictReader(file, skipinitialspace=True))
