import os
import re
import subprocess

import pytest
from support.daemon import BINARY, Daemon
from support.data import ROOT


def run(folder, *flags, env=None):
    """For flags that keep the daemon from starting."""
    command = [BINARY.resolve(), "--listen", "127.0.0.1:0", *map(str, flags)]
    environment = {**os.environ, **(env or {})}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=30)


def test_help_version_config_file_and_manual_agree(tmp_path, daemon):
    described = re.findall(r"  --(\S+) \w+(?: \(default (.*)\))?\n {8}(.*)", run(tmp_path, "--help").stdout)
    config = (ROOT / "config" / "kindred.conf").read_text()
    listed = [(name, value, text) for text, name, value in re.findall(r"# (.*)\n#(\S+) = ?(.*)", config)]
    assert len(described) > 20 and listed == described
    manual = (ROOT / "docs" / "configuration.md").read_text()
    assert [name for name, _, _ in described if f"`{name}`" not in manual] == []
    version = daemon.read("/healthz")["version"]
    assert run(tmp_path, "--version").stdout == f"kindred {version}\n"
    assert daemon.read("/openapi.json")["info"]["version"] == version


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path):
    config = tmp_path / "kindred.conf"
    long_list = ", ".join(f"host{number}.example" for number in range(50))
    config.write_text(
        f"api-key = file\nread_key = file\n  max-body-bytes = 1K\nallowed-hosts = {long_list}\n"
    )
    variables = {"KINDRED_API_KEY": "variable", "KINDRED_READ_KEY": "reader"}
    with Daemon("--config", config, "--api-key=flag", env=variables) as daemon:
        statuses = [
            daemon.get("/metrics", headers={"Authorization": f"Bearer {key}"}).status_code
            for key in ("flag", "reader", "variable", "file")
        ]
        assert statuses == [200, 200, 401, 401]
        headers = {"Authorization": "Bearer flag", "Host": "host49.example"}
        refusal = daemon.post("/v1/corpora/c/documents", data=b" " * 1025, headers=headers)
        assert "1024 bytes" in refusal.json()["detail"]


@pytest.mark.parametrize(
    "flags, complaint",
    [
        (["--api-kye=secret"], "no option `api-kye`"),
        (["secret"], "not a flag"),
        (["--threads", "0"], "from 1 to 1024, not `0`"),
        (["--max-body-bytes", "2GB"], "K, M, G or T"),
        (["--api-key"], "needs a value"),
        (["--api-key", ""], "is empty"),
        (["--api-key", "secret", "--read-key", "secret"], "must differ"),
        (["--listen", "8080"], "HOST:PORT"),
        (["--listen", "127.0.0.1:70000"], "HOST:PORT"),
        (["--listen", "0.0.0.0:0"], "needs a key"),
        (["--listen", "[::]:0"], "needs a key"),
        (["--cors-origins", "*"], "if there is a key"),
        (["--tls-cert", "cert.pem"], "both"),
        (["--config", "missing.conf"], "Cannot read missing.conf"),
    ],
)
def test_wrong_settings_are_named_and_nothing_is_stored(tmp_path, flags, complaint):
    result = run(tmp_path, *flags)
    assert result.returncode == 2 and complaint in result.stderr
    assert "secret" not in result.stderr and list(tmp_path.iterdir()) == []


def test_mistakes_in_the_file_and_the_environment_say_where(tmp_path):
    (tmp_path / "bad.conf").write_text("# comment\nworkers = many\n")
    assert "bad.conf, line 2: `workers` must be" in run(tmp_path, "--config", "bad.conf").stderr
    assert "KINDRED_MAX_K: `max-k` must be" in run(tmp_path, env={"KINDRED_MAX_K": "-1"}).stderr


def test_a_port_in_use_is_named(tmp_path, daemon):
    result = run(tmp_path, "--listen", f"127.0.0.1:{daemon.port}")
    assert result.returncode == 1 and f"Cannot listen on 127.0.0.1:{daemon.port}" in result.stderr
