"""What is on the disk: crashes, backups, deletion, a full disk and the data directory."""

import contextlib
import itertools
import random
import resource
import sqlite3
import subprocess
import threading
import time

import pytest
import requests
from support.daemon import BINARY, Daemon, eventually, free_port, ndjson

DOCUMENTS = "/v1/corpora/c/documents"


def batch(version, count, size=20):
    return [{"id": i, "text": f"{version} " + "x" * size, "version": version} for i in range(count)]


def stored_bytes(daemon):
    return b"".join(file.read_bytes() for file in daemon.data_dir.glob("kindred.db*"))


def sql(daemon, statement):
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "kindred.db")) as database:
        return database.execute(statement).fetchall()


def refused_start(daemon):
    command = [BINARY, "--listen", f"127.0.0.1:{free_port()}", "--data-dir", daemon.data_dir]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode != 0
    return result.stderr


def test_the_data_directory_is_private_and_holds_one_daemon():
    with Daemon() as daemon:
        daemon.upload("c", batch(1, 1))
        assert not any(path.stat().st_mode & 0o077 for path in [daemon.data_dir, *daemon.data_dir.iterdir()])
        assert "Another daemon" in refused_start(daemon)
        assert len(daemon.items(DOCUMENTS)) == 1


def test_a_newer_foreign_or_damaged_database_is_named():
    with Daemon() as daemon:
        daemon.stop()
        sql(daemon, "PRAGMA user_version = 9999")
        assert "newer version" in refused_start(daemon)
        sql(daemon, "PRAGMA application_id = 1")
        assert "not a Kindred database" in refused_start(daemon)
        (daemon.data_dir / "kindred.db").write_bytes(b"rubbish" * 1000)
        assert "damaged" in refused_start(daemon)


def test_a_backup_restores():
    with Daemon() as daemon, Daemon() as restored:
        daemon.upload("c", batch(1, 2000))
        backup = daemon.post("/v1/backup").content
        expected = daemon.items(DOCUMENTS)
        daemon.upload("c", batch(2, 10))
        assert {file.name for file in daemon.data_dir.iterdir()} == {
            "kindred.db",
            "kindred.db-wal",
            "kindred.db-shm",
        }
        restored.stop()
        (restored.data_dir / "kindred.db").write_bytes(backup)
        restored.start()
        assert restored.items(DOCUMENTS) == expected
        assert restored.upload("c", batch(2, 2001))["added"] == 1


def test_deleted_text_leaves_the_files_and_a_deleted_corpus_its_space():
    with Daemon() as daemon:
        secrets = [{"id": word, "text": f"secret-{word}"} for word in ("deleted", "replaced", "kept")]
        daemon.upload("c", [*secrets, *batch(1, 3000, 2000)])
        daemon.upload("c", [{"id": "replaced", "text": "new"}])
        daemon.call("DELETE", f"{DOCUMENTS}/deleted")
        files = stored_bytes(daemon)
        assert [word["text"].encode() in files for word in secrets] == [False, False, True]
        daemon.call("DELETE", "/v1/corpora/c")
        assert b"secret" not in stored_bytes(daemon)
        assert len(stored_bytes(daemon)) < len(files) / 8


@pytest.mark.parametrize("count", [300, 3000])
def test_a_full_disk_fails_the_write_alone(count):
    with Daemon() as daemon:
        daemon.upload("c", batch(1, 10))
        unlimited = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
        # No file may grow past this, which to the daemon is a full disk.
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1500 * count + 100_000, unlimited[1]))
        for version in itertools.count(2):
            reply = daemon.post(f"/v1/corpora/c{version}/documents", data=ndjson(batch(version, count, 1000)))
            if not reply.ok:
                break
        assert (reply.status_code, reply.json()["code"]) == (507, "disk_full")
        assert daemon.get(f"/v1/corpora/c{version}").status_code == 404
        assert len(daemon.items(DOCUMENTS)) == 10
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, unlimited)
        assert daemon.upload(f"c{version}", batch(version, count, 1000))["added"] == count


def upload_until_killed(url, corpus, count, size, acknowledged):
    with contextlib.suppress(requests.RequestException):
        while True:
            body = ndjson(batch(acknowledged[corpus] + 1, count, size))
            requests.post(f"{url}/v1/corpora/{corpus}/documents", data=body, timeout=600).raise_for_status()
            acknowledged[corpus] += 1


@pytest.mark.heavy
def test_kill_9_loses_nothing_acknowledged_and_leaves_nothing_half_made():
    shapes, moments = {"small": (5, 20), "large": (600, 10_000)}, random.Random(0)
    acknowledged = dict.fromkeys(shapes, 0)
    with Daemon() as daemon:
        for corpus, shape in shapes.items():
            daemon.upload(corpus, batch(0, *shape))
        for _ in range(6):
            threads = [
                threading.Thread(target=upload_until_killed, args=(daemon.url, corpus, *shape, acknowledged))
                for corpus, shape in shapes.items()
            ]
            for thread in threads:
                thread.start()
            time.sleep(moments.uniform(0.05, 0.3))
            daemon.kill()
            for thread in threads:
                thread.join()
            daemon.start()
            for corpus, (count, _) in shapes.items():
                versions = [
                    item["fields"]["version"] for item in daemon.items(f"/v1/corpora/{corpus}/documents")
                ]
                assert versions == versions[:1] * count
                assert versions[0] - acknowledged[corpus] in (0, 1)
                acknowledged[corpus] = versions[0]
        eventually(lambda: sql(daemon, "SELECT sum(count) FROM blocks") == [(605,)])
        assert sql(daemon, "PRAGMA integrity_check") == [("ok",)]
