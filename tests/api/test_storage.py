"""What is on the disk: backups, deletion, a full disk and the data directory."""

import itertools
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from support import docs
from support.daemon import BINARY, Daemon, eventually, free_port, ndjson
from support.unattended import sql

DOCUMENTS = "/v1/corpora/c/documents"


def batch(version, count, size=20):
    return [{"id": i, "text": f"{version} " + "x" * size, "version": version} for i in range(count)]


def stored_bytes(daemon):
    return b"".join(file.read_bytes() for file in daemon.data_dir.glob("kindred.db*"))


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


def test_the_manual_s_backup_command(daemon):
    assert docs.run("docs/operations.md", daemon) == ["SQLite format 3"]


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


@pytest.mark.concurrent
def test_a_new_corpus_that_is_written_while_it_is_read_is_all_or_nothing():
    documents = batch("refused", 6000, 1000)
    with Daemon() as daemon:
        assert daemon.post(DOCUMENTS, data=ndjson(documents) + b"{broken").status_code == 400
        assert daemon.get("/v1/corpora/c").status_code == 404
        eventually(lambda: b"refused" not in stored_bytes(daemon))

        body = ndjson([*batch(1, 3000, 1000), *batch(2, 2000, 1000)])
        assert daemon.post(DOCUMENTS, data=body + b"{broken").status_code == 400
        url, headers = daemon.url + DOCUMENTS, {"Idempotency-Key": "once"}
        with ThreadPoolExecutor() as threads:
            replies = list(
                threads.map(lambda _: requests.post(url, body, headers=headers, timeout=60), range(3))
            )
        assert {(reply.json()["added"], reply.json()["updated"]) for reply in replies} == {(3000, 2000)}
        assert [item["fields"]["version"] for item in daemon.items(DOCUMENTS)] == [1] * 1000 + [2] * 2000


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


@pytest.mark.heavy
def test_a_real_disk_keeps_room_for_deleting(tmp_path, monkeypatch):
    """The daemon gets a small file system of its own, in a namespace that ends with it."""
    apart = f"unshare -rm sh -c 'mount -t tmpfs -o size=96M none {tmp_path} && exec \"$@\"' sh"
    if subprocess.run(f"{apart} true", shell=True, capture_output=True, check=False).returncode:
        pytest.skip("this machine allows no user namespaces")
    wrapper = tmp_path / "kindred"
    wrapper.write_text(f'#!/bin/sh\nexec {apart} {BINARY} "$@" --data-dir {tmp_path}/data\n')
    wrapper.chmod(0o700)
    monkeypatch.setattr("support.daemon.BINARY", wrapper)
    with Daemon() as daemon:
        body = ndjson(batch(1, 500, 3000))
        for number in range(100):
            if not (reply := daemon.post(f"/v1/corpora/c{number}/documents", data=body)).ok:
                break
        assert (reply.status_code, reply.json()["code"]) == (507, "disk_full")
        assert len(daemon.items("/v1/corpora/c1/documents")) == 500
        for full in range(number):
            daemon.call("DELETE", f"/v1/corpora/c{full}")
        eventually(lambda: daemon.post(DOCUMENTS, data=body).ok)


def test_a_long_log_is_emptied_once_the_daemon_is_idle():
    with Daemon() as daemon:
        daemon.upload("c", batch("one", 10))
        daemon.call("DELETE", f"{DOCUMENTS}/0")  # so that the scrub that is due at a start is done
        log = daemon.data_dir / "kindred.db-wal"
        daemon.upload("c", batch("two", 5000, size=1000))
        eventually(lambda: log.stat().st_size < 2**20)
        assert daemon.read("/v1/corpora/c")["documents"] == 5000
