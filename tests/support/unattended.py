"""For the tests of running unattended. Some have a long form, which `make long-NAME` asks for."""

import contextlib
import os
import random
import sqlite3

from support.daemon import BINARY

LONG = bool(os.environ.get("TEST_LONG"))
SANITIZER = BINARY.parent.name if BINARY.parent.name in ("asan", "tsan") else None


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
