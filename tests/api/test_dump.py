"""`kindred dump` gives, in plain tables, what the API gives."""

import json
import lzma
import os
import re
import resource
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from support import formats
from support.daemon import BINARY, Daemon, eventually
from support.data import ROOT
from support.samples import themed

AWKWARD = ['it\'s "quoted"; DROP TABLE documents', "two\nlines\ttab \\u0000", "Zürich 🧳", "=1+1"]
ALWAYS = {"from": "0001-01-01T00:00:00Z", "to": "9999-01-01T00:00:00Z"}


def run(*arguments, **options):
    command = [BINARY, "dump", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)


def select(file, query, *values):
    with closing(sqlite3.connect(file)) as database:
        return database.execute(query, values).fetchall()


def dump(source, file):
    result = run("--data-dir", source, file)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert select(file, "PRAGMA foreign_key_check") == []
    return file


def contents(file):
    tables = select(file, "SELECT name FROM sqlite_schema WHERE type = 'table'")
    return {name: select(file, f"SELECT * FROM {name}") for (name,) in tables}


def parsed(text):
    return None if text is None else json.loads(text)


@pytest.fixture(scope="module")
def filled():
    with Daemon() as daemon:
        formats.fill(daemon)
        daemon.upload(
            "awkward", [{"id": f"'{i}", "text": text, "note": text} for i, text in enumerate(AWKWARD)]
        )
        daemon.upload("texts", [{**themed(1)[0], "id": "old", "timestamp": "1969-07-20T20:17:00Z"}])
        daemon.call("PUT", "/v1/monitors/waiting", json={"corpus": "nothing-yet"})
        yield daemon


def test_corpora_and_documents_are_the_api_s(filled, tmp_path):
    file = dump(filled.data_dir, tmp_path / "out.db")
    corpora = filled.items("/v1/corpora")
    assert select(file, "SELECT name, documents, created_at, updated_at FROM corpora") == [
        (corpus["name"], corpus["documents"], corpus["created_at"], corpus["updated_at"])
        for corpus in corpora
    ]
    for corpus in corpora:
        rows = select(file, "SELECT * FROM documents WHERE corpus = ? ORDER BY rowid", corpus["name"])
        assert [(*row[1:4], *map(parsed, row[4:7]), *row[7:]) for row in rows] == [
            tuple(document.get(key) for key in ("id", "text", "timestamp", "fields", "counts", "vector"))
            + tuple(document["derived"].values())
            for document in filled.items(f"/v1/corpora/{corpus['name']}/documents")
        ]
    assert ("674294161479200769",) in select(file, "SELECT id FROM documents")
    assert file.stat().st_mode & 0o077 == 0
    assert list(tmp_path.iterdir()) == [file]


def test_models_and_monitors_are_the_api_s(filled, tmp_path):
    file = dump(filled.data_dir, tmp_path / "out.db")
    models = filled.items("/v1/models")
    assert select(file, "SELECT id, corpus, algorithm, k FROM models ORDER BY id DESC") == [
        (int(model["id"]), model["corpus"], model["algorithm"], model["k"]) for model in models
    ]
    assert select(file, "SELECT name FROM monitors ORDER BY name") == [("live",), ("waiting",)]
    for kind, key in [*(("model", int(model["id"])) for model in models), ("monitor", "live")]:
        path, is_monitor = f"/v1/{kind}s/{key}", kind == "monitor"
        clusters = filled.items(f"{path}/clusters", **({"state": "all"} if is_monitor else {}))
        rows = select(
            file, f"SELECT cluster, label, size, state, resource FROM clusters WHERE {kind} = ?", key
        )
        assert [(*row[:4], parsed(row[4])) for row in rows] == [
            (item["id"], item["label"], item["size"], item.get("state"), item) for item in clusters
        ]
        query = f"SELECT document, cluster, score, reason, weights FROM assignments WHERE {kind} = ?"
        assert [(*row[:4], parsed(row[4])) for row in select(file, query, key)] == [
            (
                item["id"],
                item["cluster"],
                pytest.approx(item["score"]),
                item.get("reason"),
                item.get("weights"),
            )
            for item in filled.items(f"{path}/assignments", **(ALWAYS if is_monitor else {}))
        ]
        for cluster in clusters:
            terms = filled.read(f"{path}/clusters/{cluster['id']}/terms", limit=100)["items"]
            query = f"SELECT rank, term, weight FROM terms WHERE {kind} = ? AND cluster = ?"
            assert select(file, query, key, cluster["id"]) == [
                (rank, item["term"], pytest.approx(item["weight"])) for rank, item in enumerate(terms, 1)
            ]
    assert select(file, "SELECT count(*) FROM assignments WHERE monitor = 'live' AND document = 'old'") == [
        (1,)
    ]
    events = filled.items("/v1/monitors/live/events")
    assert events
    assert select(file, "SELECT id, type, cluster, label, related, time FROM events") == [
        (item["id"], item["type"], item["cluster"], item["label"], [*item["related"], None][0], item["time"])
        for item in events
    ]


def test_themes_and_edits_are_the_api_s(tmp_path):
    monitor, theme = "/v1/monitors/m", {"label": "Bags", "keywords": ["suitcase"], "documents": ["d0"]}
    with Daemon() as daemon:
        daemon.upload("c", themed(90))
        daemon.call("PUT", monitor, json={"corpus": "c", "model": {"params": {"themes": [theme]}}})
        daemon.run_job(f"{monitor}/refits", None)
        daemon.call("POST", f"{monitor}/clusters/unassigned/documents", json={"ids": ["d1", "d2"]})
        daemon.call("POST", f"{monitor}/clusters/2/merge", json={"into": 1})
        file, edits = dump(daemon.data_dir, tmp_path / "out.db"), daemon.items(f"{monitor}/edits")
    assert [(*row[:2], *map(parsed, row[2:])) for row in select(file, "SELECT * FROM themes")] == [
        ("m", "Bags", [themed(90)[0]["text"]], ["suitcase"])
    ]
    assert [edit["type"] for edit in edits] == ["merge", "move"]
    assert [(*row[:5], parsed(row[5]), *row[6:]) for row in select(file, "SELECT * FROM edits")] == [
        ("m", int(edit.pop("id")), *edit.values()) for edit in edits
    ]


def test_a_running_stopped_or_killed_daemon_and_its_backup_give_the_same(tmp_path):
    backup = tmp_path / "odd ?#% folder" / "backup.db"
    backup.parent.mkdir()
    with Daemon() as daemon:
        formats.fill(daemon)
        daemon.call("POST", "/v1/monitors/live/clusters", json={"label": "Given", "keywords": ["suitcase"]})
        daemon.run_job("/v1/monitors/live/refits", None)
        backup.write_bytes(daemon.post("/v1/backup").content)
        expected = contents(dump(daemon.data_dir, tmp_path / "running.db"))
        assert all(expected.values())
        daemon.kill()
        assert contents(dump(daemon.data_dir, tmp_path / "killed.db")) == expected
        daemon.start()
        daemon.stop()
        before = (daemon.data_dir / "kindred.db").read_bytes()
        assert contents(dump(daemon.data_dir, tmp_path / "stopped.db")) == expected
        assert (daemon.data_dir / "kindred.db").read_bytes() == before
    assert contents(dump(backup, tmp_path / "backup.db")) == expected
    assert list(backup.parent.iterdir()) == [backup]


@pytest.mark.parametrize("recorded", sorted(formats.FOLDER.glob("*.db.xz")), ids=lambda path: path.name)
def test_a_released_database_is_read_and_left_as_it_was(recorded, tmp_path):
    source, stored = tmp_path / "old.db", lzma.decompress(recorded.read_bytes())
    source.write_bytes(stored)
    file = dump(source, tmp_path / "out.db")
    assert select(file, "SELECT id, text FROM documents WHERE corpus = 'texts' ORDER BY rowid") == [
        (document["id"], document["text"]) for document in formats.TEXTS[1:]
    ]
    query = "SELECT count(DISTINCT model) FROM assignments WHERE corpus IN ('texts', 'points')"
    assert select(file, query) == [(len(formats.MODELS) + 1,)]
    assert source.read_bytes() == stored


def test_a_nul_does_not_cut_a_text_short(tmp_path):
    with Daemon() as daemon:
        daemon.upload("c", [{"id": 1, "text": "a\0b \\\0"}])
        file = dump(daemon.data_dir, tmp_path / "out.db")
    assert select(file, "SELECT text FROM documents") == [("a\ufffdb \\\ufffd",)]


def test_deleted_words_are_not_in_it(tmp_path):
    with Daemon() as daemon:
        secret = [{"id": f"s{i}", "text": "zanzibarite quokka", "group": "gone"} for i in range(20)]
        daemon.upload("c", themed(60) + secret)
        daemon.fit("c", k=4)
        assert b"zanzibarite" in dump(daemon.data_dir, tmp_path / "before.db").read_bytes()
        daemon.call("DELETE", "/v1/corpora/c/documents", params={"where.group": "gone"})
        assert b"zanzibarite" not in dump(daemon.data_dir, tmp_path / "after.db").read_bytes()


def test_uploads_meanwhile_are_whole_or_absent(tmp_path):
    with Daemon() as daemon:
        done = threading.Event()

        def write():
            for version in range(10**6):
                daemon.upload("c", [{"id": i, "text": f"v{version} " + "x" * 500} for i in range(6000)])
                if done.is_set():
                    return

        daemon.upload("c", [{"id": i, "text": "first"} for i in range(6000)])
        writer = threading.Thread(target=write)
        writer.start()
        try:
            files = [dump(daemon.data_dir, tmp_path / f"{turn}.db") for turn in range(4)]
        finally:
            done.set()
            writer.join()
    for file in files:
        assert select(file, "SELECT count(*), count(DISTINCT text) FROM documents") == [(6000, 1)]


def test_mistakes_are_named_and_leave_nothing(filled, tmp_path):
    out, other = tmp_path / "out.db", tmp_path / "other.db"
    select(other, "CREATE TABLE mine (x)")
    stored = other.read_bytes()
    for arguments, cause in [
        (["--data-dir", filled.data_dir], "Name the file"),
        (["--data-dir", filled.data_dir, other], "exists"),
        (["--data-dir", filled.data_dir, tmp_path / "no" / "out.db"], "No such file"),
        (["--data-dir", tmp_path / "missing", out], "missing`: No such file"),
        (["--data-dir", tmp_path, out], "kindred.db`: No such file"),
        (["--data-dir", other, out], "other.db` is not a Kindred database"),
        (["--data-dir", ROOT / "README.md", out], "not a database"),
        (["--data-dir", filled.data_dir, out, "more.db"], "not a flag"),
    ]:
        result = run(*arguments)
        assert result.returncode != 0
        assert cause in result.stderr
        assert list(tmp_path.iterdir()) == [other]
    assert other.read_bytes() == stored


def test_a_full_disk_leaves_nothing(filled, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = run("--data-dir", filled.data_dir, tmp_path / "out.db", preexec_fn=limit_files)
    assert "too full" in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_source_may_come_from_the_environment_and_the_file_first(filled, tmp_path):
    assert (
        run("a.db", env={**os.environ, "KINDRED_DATA_DIR": str(filled.data_dir)}, cwd=tmp_path).returncode
        == 0
    )
    assert run("b.db", f"--data-dir={filled.data_dir}", cwd=tmp_path).returncode == 0
    assert contents(tmp_path / "a.db") == contents(tmp_path / "b.db")


@pytest.mark.heavy
def test_a_large_corpus_takes_little_memory_and_can_be_interrupted(tmp_path):
    with Daemon() as daemon:
        daemon.upload("c", [{"id": i, "text": f"{i} " + "word " * 2000} for i in range(15_000)])
        command = [BINARY, "dump", "--data-dir", daemon.data_dir, tmp_path / "out.db"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            eventually(lambda: list(tmp_path.iterdir()), pause=0.001)
            process.send_signal(signal.SIGINT)
            assert "Stopped" in process.stderr.read()
        assert not list(tmp_path.iterdir())
        peak_kb = 0
        with subprocess.Popen(command) as process:
            while found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak_kb = int(found[1])
                time.sleep(0.005)
    assert (tmp_path / "out.db").stat().st_size > 150e6
    assert 0 < peak_kb < 75_000


def test_the_manual_lists_every_column_and_its_queries_run(filled, tmp_path):
    file = dump(filled.data_dir, tmp_path / "out.db")
    page = (ROOT / "docs" / "dump.md").read_text()
    for table in contents(file):
        (row,) = (line for line in page.splitlines() if line.startswith(f"| `{table}` |"))
        assert all(f"`{column[1]}`" in row for column in select(file, f"PRAGMA table_info({table})"))
    queries = [block.split("```")[0] for block in page.split("```sql")[1:]]
    assert queries
    assert all(select(file, query) for query in queries)
