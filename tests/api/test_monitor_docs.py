"""The pages on monitors work as written."""

import json
import re
import time

from support import docs
from support.daemon import Daemon
from support.data import ROOT


def test_the_walk_through_and_every_grafana_panel():
    panels = re.findall(
        r"^\| [^|]+ \| `(/v1/\S+)` \| (.*) \|$", (ROOT / "docs/grafana.md").read_text(), re.MULTILINE
    )
    now = round(time.time() * 1000)
    with Daemon() as daemon:
        (printed,) = docs.run("docs/monitors.md", daemon)
        assert '"Biggest cluster"' in printed and '"type":"spike"' in printed
        assert len(json.loads(docs.run("docs/grafana.md", daemon)[0])["items"]) == 3
        assert len(panels) == 5
        for url, columns in panels:
            path = url.replace("${__timeFrom}", str(now - 10**9)).replace("${__timeTo}", str(now))
            first = daemon.read(path.replace("$cluster", "0"))["items"][0]
            assert {column.split(".")[0] for column in re.findall(r"`(\S+)`", columns)} <= first.keys()
