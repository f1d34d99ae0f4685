"""The manual's commands work as written."""

import json
import re

from support import docs
from support.daemon import Daemon
from support.data import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def test_the_api_walk_through():
    with Daemon() as daemon:
        printed = docs.run("docs/api.md", daemon)
    assert '"Biggest cluster"' in printed[3]
    assert [cluster["size"] for cluster in json.loads(printed[-1])["clusters"]] == [2, 2]


def test_the_readme():
    with Daemon() as daemon:
        table, printed = docs.run("README.md", daemon)
    assert "on hold" in table and table.count("50.0%") == 2
    assert 'bag",2]' in printed and 'on hold",2]' in printed


def test_the_uploads():
    with Daemon() as daemon:
        docs.run("docs/input-formats.md", daemon)
        (document,) = daemon.items("/v1/corpora/air/documents")
    assert (document["id"], document["text"], document["fields"]) == ("1", "Lost my bag", {"Likes": 3})
    assert document["timestamp"].startswith("2023-01-13T08:05")


def test_the_regression():
    with Daemon() as daemon:
        printed = docs.run("docs/regression.md", daemon)
    assert json.loads(printed[-1])["oos_r2"] > 0


def test_every_page_with_commands_has_a_test():
    tests = "".join(file.read_text() for file in (ROOT / "tests" / "api").glob("*.py"))
    pages = [page.relative_to(ROOT) for page in PAGES if docs.blocks(page) or docs.blocks(page, "python")]
    assert [page for page in pages if not re.search(rf'docs\.run\w*\(\s*"{page}"', tests)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """Each relative link's target and anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def test_relative_links_lead_somewhere():
    broken = [
        f"{page.relative_to(ROOT)}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_is_listed_in_the_readme_or_among_the_algorithms():
    readme = ROOT / "README.md"
    listed = {target for index in (readme, ROOT / "docs/algorithms.md") for target, _ in links(index)}
    assert set(PAGES) - {readme} - listed == set()
