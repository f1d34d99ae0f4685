"""Reports and joined exports."""

import csv
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect
from support import samples

from browser.steps import download, fits_a_phone, press, visit

pytestmark = pytest.mark.heavy


def test_a_report_covers_the_days_chosen_within_the_pages_filter(page, daemon, monitor):
    visit(page, f"{monitor}?q=-bank")
    press(page, "Report")
    page.get_by_label("First day").fill("2023-11-16")
    page.get_by_label("Last day").fill("2023-11-17")
    page.get_by_role("combobox", name="Compare by").select_option("theme")
    assert fits_a_phone(page)
    with page.context.expect_page() as opened:
        press(page, "Make the report")
    expect(opened.value.locator("h1")).to_be_visible()
    query = dict(parse_qsl(urlsplit(opened.value.url).query))
    report = daemon.read(f"{monitor}/report", **{**query, "format": "json"})
    assert (report["from"], report["to"]) == ("2023-11-16T00:00:00Z", "2023-11-18T00:00:00Z")
    assert (report["by"], query["q"]) == ("theme", "-bank")
    press(page, "Report")
    page.get_by_role("combobox", name="As", exact=True).select_option("markdown")
    assert download(page, page, "Make the report").startswith(b"# ")


def test_mentions_download_with_their_themes_and_columns(page, monitor):
    visit(page, f"{monitor}?where.theme=delay")
    rows = list(csv.DictReader(download(page, page, "Mentions").decode("utf-8-sig").splitlines()))
    delays = samples.themed()[1::3]
    assert [row["text"] for row in rows] == [one["text"] for one in delays]
    assert [int(row["fields.stars"]) for row in rows] == [one["stars"] for one in delays]
    assert {row["label"] for row in rows} == {page.locator("li.theme .name").text_content()}
