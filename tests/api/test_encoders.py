"""Which encoders the daemon loads."""

import os
import shutil
import subprocess

import pytest
from support.daemon import BINARY, Daemon
from support.wire import log_lines


@pytest.fixture
def pulled(tiny, tmp_path, monkeypatch):
    folder = tmp_path / "kindred" / "encoders"
    for name in ("b", "a", ".partial", "broken"):
        shutil.copytree(tiny, folder / name)
    (folder / "broken" / "config.json").write_text("{")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    return folder


def names(daemon):
    return [encoder["name"] for encoder in daemon.items("/v1/encoders", limit=1)]


def test_by_default_all_that_were_pulled_and_open(pulled):
    with Daemon(env={"KINDRED_ENCODER": None}) as daemon:
        assert names(daemon) == ["a", "b"]
        daemon.stop()
        (skipped,) = [line for line in log_lines(daemon) if line["event"] == "encoder_skipped"]
    assert skipped["folder"] == str(pulled / "broken") and "config.json" in skipped["detail"]


def test_those_that_are_named_in_their_order(pulled, tiny):
    with Daemon("--encoder", f"b, {tiny}/") as daemon:
        assert names(daemon) == ["b", tiny.name]
        assert daemon.call("POST", "/v1/embeddings", json={"input": "bag"})["model"] == "b"


def test_none(pulled):
    with Daemon("--encoder", "none") as daemon:
        assert names(daemon) == []
        refusal = daemon.post("/v1/embeddings", json={"input": "bag"})
    assert refusal.status_code == 422 and "kindred pull" in refusal.json()["detail"]


@pytest.mark.parametrize(
    "setting, complaint", [("a,broken", "config.json"), ("absent", "kindred pull"), ("a,a", "named `a` too")]
)
def test_one_that_is_named_and_fails_stops_the_start(pulled, tmp_path, setting, complaint):
    command = [BINARY, "--listen", "127.0.0.1:0", "--encoder", setting]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False)
    assert ended.returncode == 2 and complaint in ended.stderr
    assert f"Cannot load the encoder `{setting.split(',')[-1]}`" in ended.stderr
    assert os.listdir(tmp_path) == ["kindred"]


def test_a_dump_loads_none(daemon, tmp_path):
    command = [BINARY, "dump", "--data-dir", daemon.data_dir, "--encoder", "absent", tmp_path / "out.db"]
    assert subprocess.run(command, check=False).returncode == 0
