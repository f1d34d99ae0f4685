"""A read stops when its client leaves."""

import re
from pathlib import Path

import pytest
from support.daemon import Daemon, eventually
from support.streams import START
from support.wire import Wire, log_lines

pytestmark = pytest.mark.concurrent


def test_an_abandoned_export_is_not_finished():
    with Daemon(env={"KINDRED_MAX_TIMELINE_CELLS": "20000000"}) as daemon:
        daemon.upload("c", [{"x": x} for x in range(200)])
        path = daemon.fit("c", algorithm="kmeans", k=199) + "/timeline"
        with Wire(daemon) as wire:
            wire.begin("GET", f"{path}?interval=minute&from={START}&to={START + 100000 * 60000}&format=csv")
            eventually(lambda: daemon.is_spooling())
        (line,) = eventually(lambda: [line for line in log_lines(daemon) if line.get("path") == path])
        assert (line["status"], line["bytes"]) == (499, 0)
        written = re.search(r"wchar: (\d+)", Path(f"/proc/{daemon.process.pid}/io").read_text())
        assert int(written[1]) < 20000000 * len("2024-01-01T00:00:00Z,2024-01-01T00:01:00Z,0,x,0\r\n")
