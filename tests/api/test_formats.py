"""What each release stored still opens, whole."""

import json
import lzma

import pytest
from support import formats
from support.daemon import Daemon
from support.data import ROOT

VERSIONS = sorted(int(file.name.split(".")[0]) for file in formats.FOLDER.glob("*.db.xz"))


def assert_holds(reply, recorded, where):
    """Later releases may add keys, and other processors may round differently."""
    if isinstance(recorded, dict):
        for key, value in recorded.items():
            assert_holds(reply[key], value, f"{where}.{key}")
    elif isinstance(recorded, list):
        for item, value in zip(reply, recorded, strict=True):
            assert_holds(item, value, where)
    else:
        assert reply == (
            pytest.approx(recorded, rel=1e-3, abs=1e-4) if type(recorded) is float else recorded
        ), where


def test_the_newest_format_is_recorded():
    assert VERSIONS[-1] == max(int(file.name[:3]) for file in (ROOT / "migrations").iterdir())


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_database_gives_its_answers(version, tiny):
    daemon = Daemon("--encoder", tiny)
    daemon.data_dir.mkdir()
    (daemon.data_dir / "kindred.db").write_bytes(
        lzma.decompress((formats.FOLDER / f"{version}.db.xz").read_bytes())
    )
    answers = json.loads(lzma.decompress((formats.FOLDER / f"{version}.json.xz").read_bytes()))
    with daemon:
        for path, body, recorded in answers:
            assert_holds(formats.answer(daemon, path, body), recorded, path)
