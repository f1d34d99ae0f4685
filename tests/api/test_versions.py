"""`make` accepts the versions that the manual names, and refuses older ones before it builds anything."""

import os
import re
import shutil
import subprocess

import pytest
from support.data import ROOT

pytestmark = pytest.mark.heavy

MANUAL = (ROOT / "docs/installing.md").read_text()
OLDEST = dict(re.findall(r"^\|[^|]+\| `(\S+)` \| ([\d.]+) \|$", MANUAL, re.MULTILINE))
GCC_11 = "CC=cc -U__clang_major__ -U__GNUC__ -D__GNUC__=11"


@pytest.fixture
def make(tmp_path):
    """Runs in a copy of the build's files, where programs and .pc files in tmp_path come first."""
    for folder in ("mk", "scripts", "include", "src"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "Makefile", tmp_path)
    env = {key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "MFLAGS"))}
    for path in ("PATH", "PKG_CONFIG_PATH"):
        env[path] = f"{tmp_path}:{env.get(path, '')}"
    return lambda *words: subprocess.run(
        ["make", *words], cwd=tmp_path, env=env, text=True, capture_output=True, check=False
    )


def pretend_libraries(folder, versions):
    for name, version in versions.items():
        (folder / f"{name}.pc").write_text(f"Name: {name}\nDescription: none\nVersion: {version}\n")


def just_before(version):
    return re.sub(r"\d+$", lambda last: f"{int(last[0]) - 1}.9", version)


def test_the_oldest_libraries_are_accepted(make, tmp_path):
    pretend_libraries(tmp_path, OLDEST)
    assert make("versions").returncode == 0


def test_each_older_library_is_named(make, tmp_path):
    older = {name: just_before(version) for name, version in OLDEST.items()}
    pretend_libraries(tmp_path, older)
    result = make()
    named = re.findall(r"needs (\S+) (\S+) or later, but found (\S+)\.", result.stderr)
    assert ("sqlite3", "3.38", "3.37.9") in named
    assert sorted(named) == sorted((name, OLDEST[name], older[name]) for name in OLDEST)
    assert result.returncode and not (tmp_path / "build").exists()


def test_an_older_compiler_is_refused_but_can_clean(make, tmp_path):
    result = make(GCC_11)
    assert "needs GCC 12 or Clang 14" in result.stderr
    assert result.returncode and not (tmp_path / "build").exists()
    (tmp_path / "build").mkdir()
    assert make(GCC_11, "clean").returncode == 0 and not (tmp_path / "build").exists()


def test_the_demo_installs_before_it_checks(make, tmp_path):
    for program, script in {"id": "echo 0", "dpkg-query": "false", "apt-get": 'echo "$@" >>asked'}.items():
        (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / program).chmod(0o755)
    result = make("CC=absent", "demo")
    assert {"install", "gcc", "tzdata"} <= set((tmp_path / "asked").read_text().split())
    assert result.returncode and "or later, but found none" in result.stderr


def test_html_is_read_without_what_libxml2_has_withdrawn(make, tmp_path):
    """From 2.12 xmlGetGlobalState gives NULL, and 2.15 has none."""
    (tmp_path / "newer.h").write_text(
        "#include <libxml/HTMLparser.h>\n#include <libxml/threads.h>\n"
        "#undef LIBXML_VERSION\n#define LIBXML_VERSION 21200\n"
        "int xmlCheckThreadLocalStorage(void);\n#pragma GCC poison xmlGetGlobalState\n"
    )
    result = make("CPPFLAGS=-include newer.h", "build/src/ingest/json/strip_html.o")
    assert result.returncode == 0, result.stderr
