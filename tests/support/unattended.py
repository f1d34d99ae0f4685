"""For the tests of running unattended. Some come in three lengths, which TEST_LENGTH chooses from."""

import contextlib
import os
import random
import sqlite3

from support.daemon import BINARY

LENGTH = os.environ.get("TEST_LENGTH", "short")
SANITIZER = BINARY.parent.name if BINARY.parent.name in ("asan", "tsan") else None


def by_length(short, middling, long):
    return {"short": short, "middling": middling, "long": long}[LENGTH]


def no_jobs_left(daemon):
    return not any(daemon.read("/v1/jobs", state=state, limit=1)["items"] for state in ("queued", "running"))


def sql(daemon, statement):
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "kindred.db")) as database, database:
        return database.execute(statement).fetchall()


# A fit of uniform_points() that outlasts any test.
ENDLESS = {"algorithm": "kmeans", "k": 300, "params": {"restarts": 1000}}


def uniform_points(count):
    generator = random.Random(0)
    return [{"vector": [round(generator.random(), 3) for _ in range(8)]} for _ in range(count)]
