"""What `make install` and `make deb` leave does its main job away from the checkout."""

import os
import subprocess

import pytest
from support.daemon import Daemon
from support.data import ROOT
from support.hub import Hub
from support.samples import themed
from support.unattended import LENGTH

pytestmark = pytest.mark.heavy


def run(*command):
    alone = {key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "MFLAGS"))}
    return subprocess.check_output(command, cwd=ROOT, env=alone, text=True)


@pytest.fixture
def assert_it_clusters(monkeypatch, tiny, tmp_path_factory):
    """By words, and then by an encoder that it has pulled."""

    def check(binary, config):
        monkeypatch.setattr("support.daemon.BINARY", binary)
        monkeypatch.chdir("/")
        home = {"XDG_DATA_HOME": str(tmp_path_factory.mktemp("home"))}
        for encoder in ("none", "tiny"):
            with Daemon("--config", config, env={**home, "KINDRED_ENCODER": None}) as daemon:
                daemon.upload("c", themed())
                model = daemon.fit("c", k=3)
                assert daemon.read(model)["spec"]["features"].get("encoder", "none") == encoder
                assert [cluster["size"] for cluster in daemon.items(f"{model}/clusters")] == [30] * 3
                assert daemon.get("/").ok and daemon.read("/openapi.json")["paths"]
            with Hub(tiny) as hub:
                subprocess.run(
                    [binary, "pull", "acme/tiny"], env={**home, "HF_ENDPOINT": hub.url}, check=True
                )

    return check


def test_make_install(tmp_path, assert_it_clusters):
    # The binary under test is not rebuilt beneath the other tests.
    make = ["make", "--old-file=all", f"DESTDIR={tmp_path}", "PREFIX=/opt/k"]
    run(*make, "install")
    prefix = tmp_path / "opt/k"
    config, unit = prefix / "etc/kindred/kindred.conf", prefix / "lib/systemd/system/kindred.service"
    assert "ExecStart=/opt/k/bin/kindred --config /opt/k/etc/kindred/kindred.conf\n" in unit.read_text()
    assert "\ndata-dir = /var/lib/kindred\n" in config.read_text()
    assert not config.stat().st_mode & 0o007
    assert_it_clusters(prefix / "bin/kindred", config)
    page = prefix / "share/man/man1/kindred.1"
    assert run("sh", "-c", f"groff -man -ww -z {page} 2>&1") == ""
    shown = run("groff", "-man", "-Tascii", "-P-cbu", page)
    assert all(part in shown for part in ("kindred cluster", "--text-field", "--data-dir", "EXIT STATUS"))
    config.write_text("workers = 1\n")
    run(*make, "install")
    run(*make, "uninstall")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["workers = 1\n"]


@pytest.mark.skipif(LENGTH == "short", reason="too slow for the short form")
def test_make_deb(tmp_path, assert_it_clusters):
    run("make", "deb")
    package = max(ROOT.glob("build/kindred_*.deb"), key=os.path.getmtime)
    run("dpkg-deb", "--raw-extract", package, tmp_path / "root")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(
        name in depends
        for name in (
            "libmicrohttpd",
            "libsqlite3",
            "libopenblas0-pthread",
            "libicu",
            "tzdata",
            "libcurl",
            "libdnnl",
        )
    )
    assert (tmp_path / "root/usr/share/man/man1/kindred.1.gz").exists()
    assert (tmp_path / "root/DEBIAN/conffiles").read_text() == "/etc/kindred/kindred.conf\n"
    assert_it_clusters(tmp_path / "root/usr/bin/kindred", tmp_path / "root/etc/kindred/kindred.conf")
