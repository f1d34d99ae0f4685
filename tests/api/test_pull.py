"""`kindred pull`, against a hub on loopback."""

import contextlib
import os
import pty
import resource
import signal
import subprocess

import pytest
from support.daemon import BINARY, Daemon, free_port
from support.hub import COMMIT, Hub, checksum

WEIGHTS, TOKEN = "model.safetensors", "hf_madeUpForTests"


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    for variable in list(os.environ):
        if variable.startswith("HF_") or variable.lower().endswith("_proxy"):
            monkeypatch.delenv(variable)
    with Hub(tiny) as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
        yield running


@pytest.fixture
def pulled(tmp_path):
    return tmp_path / "kindred" / "encoders"


def start(*names, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([BINARY, "pull", *names], text=True, **{**pipes, **options})


def finish(process, code):
    printed = process.communicate(timeout=60)[0]
    assert process.returncode == code and TOKEN not in printed, printed
    return printed


def pull(*names, code=0, **options):
    return finish(start(*names, **options), code)


def assert_whole(folder, hub):
    assert {path: (folder / path).read_bytes() for path in hub.files} == hub.files
    assert os.listdir(folder.parent) == [folder.name]


def test_the_daemon_finds_what_was_pulled_and_a_second_pull_downloads_nothing(hub, pulled):
    assert "\r" not in pull("someone/small")
    assert_whole(pulled / "small", hub)
    first, *others = [path for path, _ in hub.requests]
    assert first.startswith("/someone/small/resolve/main/") and all(COMMIT in path for path in others)
    hub.requests.clear()
    assert "already" in pull("someone/small")
    with Daemon("--encoder", "small") as daemon:
        assert [encoder["name"] for encoder in daemon.items("/v1/encoders")] == ["small"]
    assert hub.requests == []


def test_the_default_folder_is_under_the_home(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", "")
    pull("someone/small")
    assert_whole(tmp_path / ".local/share/kindred/encoders/small", hub)


def test_a_terminal_gets_a_bar(hub):
    screen, terminal = pty.openpty()
    pull("someone/small", stderr=terminal)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):
        while more := reader.read(4096):
            shown += more
    assert b"#] 100%" in shown and WEIGHTS.encode() in shown


def test_a_damaged_copy_is_replaced_but_no_other_model_is(hub, pulled):
    pull("someone/small")
    (pulled / "small" / WEIGHTS).write_bytes(b"")
    assert "holds someone/small" in pull("another/small", code=1)
    assert "damaged" in pull("someone/small")
    assert_whole(pulled / "small", hub)
    (pulled / "mine").mkdir()
    (pulled / "mine" / "notes").write_text("kept")
    assert "remove" in pull("someone/mine", code=1)
    assert os.listdir(pulled / "mine") == ["notes"]


@pytest.mark.parametrize(
    "names, model", [([], "all-MiniLM-L6-v2"), (["multilingual"], "paraphrase-multilingual-MiniLM-L12-v2")]
)
def test_the_known_models_are_held_to_their_own_checksums(hub, pulled, names, model):
    assert "checksum" in pull(*names, code=1)
    assert hub.requests[0][0].startswith(f"/sentence-transformers/{model}/resolve/")
    assert os.listdir(pulled) == []


@pytest.mark.parametrize("file", ["config.json", WEIGHTS])
@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_a_changed_byte_is_caught(hub, pulled, file, method):
    hub.sends_hashes_to = [method]
    hub.files[file] = hub.files[file][:-1] + b"?"
    assert f"checksum of {file}" in pull("someone/small", code=1)
    assert os.listdir(pulled) == []


def test_a_file_without_a_checksum_is_pointed_out(hub):
    hub.checksums[WEIGHTS] = "no-hash"
    assert f"no checksum for {WEIGHTS}" in pull("someone/small")


def test_what_does_not_open_is_not_kept(hub, pulled):
    hub.files[WEIGHTS], hub.checksums[WEIGHTS] = b"no weights", checksum(WEIGHTS, b"no weights")
    assert "Cannot use someone/small" in pull("someone/small", code=1)
    del hub.files[WEIGHTS]
    assert f"no {WEIGHTS}" in pull("someone/small", code=1)
    assert os.listdir(pulled) == []


def test_a_redirect_takes_the_checksum_along_but_not_the_token(hub, pulled, tiny, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN + "\n")
    with Hub(tiny) as hub.storage:
        hub.storage.checksums[WEIGHTS] = "0" * 64
        pull("someone/small")
        assert_whole(pulled / "small", hub)
        hub.storage.files[WEIGHTS] += b" "
        assert "checksum" in pull("someone/other", code=1)
    assert {header for _, header in hub.requests} == {f"Bearer {TOKEN}"}
    assert [header for _, header in hub.storage.requests] == [None, None]


def test_a_proxy_is_used(hub, pulled, monkeypatch):
    closed = f"http://127.0.0.1:{free_port()}/"
    monkeypatch.setenv("HF_ENDPOINT", closed)
    assert "Check the network" in pull("someone/small", code=1)
    assert os.listdir(pulled) == []
    monkeypatch.setenv("http_proxy", hub.url)
    pull("someone/small")
    assert hub.requests[0][0].startswith(closed + "someone/small/")


@pytest.mark.parametrize(
    "status, token, advice",
    [(401, "", "set HF_TOKEN"), (401, TOKEN, "expired"), (403, TOKEN, "terms"), (404, "", "there is no")],
)
def test_a_refusal_is_explained(hub, pulled, monkeypatch, status, token, advice):
    monkeypatch.setenv("HF_TOKEN", token)
    hub.status = status
    printed = pull("someone/small", code=1)
    assert str(status) in printed and advice in printed and os.listdir(pulled) == []


@pytest.mark.parametrize(
    "name",
    [
        "",
        "small",
        "../x",
        "a/..",
        "a/.",
        "a/.partial",
        "a/b/c",
        "/a",
        "a/",
        "a/b?c",
        "a/none",
        "a/" + "b" * 128,
    ],
)
def test_a_wrong_name_is_refused_at_once(hub, tmp_path, name):
    pull(name, code=2)
    assert hub.requests == [] and os.listdir(tmp_path) == []


@pytest.mark.parametrize("ending", ["interrupt", "hang up"])
def test_a_download_cut_short_leaves_nothing(hub, pulled, ending):
    hub.breaks_off = WEIGHTS
    process = start("someone/small")
    assert hub.halfway.wait(60) and not (pulled / "small").exists()
    if ending == "interrupt":
        process.send_signal(signal.SIGINT)
    else:
        hub.hang_up.set()
    assert ("Stopped" if ending == "interrupt" else "Cannot fetch") in finish(process, 1)
    assert os.listdir(pulled) == []


def test_a_pull_waits_its_turn_and_clears_what_a_killed_one_left(hub, pulled):
    hub.breaks_off = WEIGHTS
    first = start("someone/killed")
    assert hub.halfway.wait(60)
    hub.breaks_off = None
    second = start("someone/small")
    assert "Waiting" in second.stdout.readline()
    first.kill()
    finish(first, -signal.SIGKILL)
    finish(second, 0)
    assert_whole(pulled / "small", hub)


def test_a_failed_write_leaves_nothing(hub, pulled):
    room = [len(hub.files[WEIGHTS]) - 1] * 2
    printed = pull(
        "someone/small", code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room)
    )
    assert "Cannot write" in printed and os.listdir(pulled) == []
