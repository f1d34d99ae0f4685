"""The manual's commands work as written."""

import json

from support import docs
from support.daemon import Daemon


def test_the_api_walk_through():
    with Daemon() as daemon:
        printed = docs.run("docs/api.md", daemon)
    assert '"Biggest theme"' in printed[2]
    assert [cluster["size"] for cluster in json.loads(printed[-1])["clusters"]] == [2, 2]


def test_the_readme():
    with Daemon() as daemon:
        (printed,) = docs.run("README.md", daemon)
    assert 'bag",2]' in printed and 'on hold",2]' in printed
