"""The walk-throughs print what they show, and what their prose says of that is true."""

import json
import re

import pytest
from support import data, docs
from support.daemon import Daemon


@pytest.fixture
def fresh():
    with Daemon() as daemon:
        yield daemon


def values(output):
    return [json.loads(line) for line in output.splitlines()]


def test_exploring_a_file(fresh):
    table, rows, upload, inside, two_days, predicted = docs.run_as_shown(
        "docs/walkthroughs/explore.md", fresh
    )
    themes = [re.split(r"\s{2,}", line.strip())[1:3] for line in table.splitlines()[1:]]
    planted = re.findall(r"^= \w+ (\d+)", (data.ROOT / "demo/mentions.txt").read_text(), re.MULTILINE)
    assert sorted(int(size) for _, size in themes) == sorted(map(int, planted))
    assert rows.splitlines()[0] == "id,timestamp,text,likes,cluster,label,score"
    assert json.loads(upload)["total"] == sum(map(int, planted))

    outage, size = themes[0]
    terms, *subthemes = values(inside)
    assert "outage" in terms and len(subthemes) > 1
    assert values(two_days)[0] == [outage, int(size)]
    assert "baggage" in predicted


def test_monitoring_a_brand(fresh):
    _, themes, alerts, mentions, report = docs.run_as_shown("docs/walkthroughs/monitor.md", fresh)
    assert "outage" not in themes
    _, watch, emerged = values(alerts)
    assert watch["type"] == "watch" and watch["time"] < "2026-03-07T00:15"
    assert emerged["type"] == "emerged" and "outage" in emerged["about"]
    assert [bool(re.search("app|website|outage", text)) for text in mentions.splitlines()] == [True, True]
    assert f"**New:** “{emerged['about']}”" in report


@pytest.mark.heavy
def test_the_lectures(fresh):
    for file in ("newsgroups.jsonl.gz", "protein.csv", "wine.csv", "we8there.jsonl.gz"):
        data.path(file)
    space, newsgroups, diets, colours, wine, reviews = docs.run_as_shown(
        "docs/walkthroughs/lectures.md", fresh
    )

    published = {"space": 0.342, "launch": 0.185, "orbit": 0.182, "nasa": 0.168, "satellit": 0.153}
    assert dict(values(space)) == pytest.approx(published, abs=0.02)
    *clusters, agreement = values(newsgroups)
    assert agreement["nmi"] > 0.431
    assert agreement["silhouette"] == pytest.approx(0.0106, abs=0.003)
    assert len(clusters) == 5 and all(abs(silhouette) < 0.05 for _, silhouette, *_ in clusters)

    regions = {
        "Denmark, Finland, Norway, Sweden",
        "Albania, Bulgaria, Romania, Yugoslavia",
        "Portugal, Spain",
    }
    assert regions <= set(diets.splitlines())
    assert values(colours) == [{"red": 24, "white": 4830}, {"red": 1575, "white": 68}]
    least, r2, _ = values(wine)
    assert least == {"bic": 50, "aicc": 130}
    assert r2["clusters"] < r2["raw"] == 0.29

    *factors, r2, (label, effect) = values(reviews)
    assert dict(factors) == pytest.approx({5: 76021, 10: 90042, 15: 7651, 20: -62745}, abs=5000)
    assert max(factors, key=lambda trial: trial[1])[0] == 10
    assert r2["clusters"] > r2["raw"]
    assert label == "never go" and effect == pytest.approx(-0.4, abs=0.05)


@pytest.mark.parametrize(
    ("printed", "same"),
    [
        ("lost bag  100 at 2026-03-07T00:59:41Z\n\n", True),
        ("lost bag 101 at 2026-03-07T00:59:41Z", True),
        ("lost bag 110 at 2026-03-07T00:59:41Z", False),
        ("lost bag -100 at 2026-03-07T00:59:41Z", False),
        ("lost case 100 at 2026-03-07T00:59:41Z", False),
        ("lost bag 100 at 2027-03-07T00:59:41Z", False),
        ("lost bag 100 at 2026-03-07T00:58:41Z", False),
        ("lost bag 100 at 2026-03-07T00:59:41Z 1", False),
        ("", False),
    ],
)
def test_only_spacing_and_small_differences_in_figures_are_let_pass(printed, same):
    assert docs.reads_the_same("lost bag 100 at 2026-03-07T00:59:41Z\n", printed) == same
