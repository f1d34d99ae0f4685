"""Sentiment in a monitor's themes, its mentions and Compare."""

import pytest
from playwright.sync_api import expect
from support import replay, samples

from browser.steps import download_table, fits_a_phone, open_tab, press, sizes, theme, visit

pytestmark = pytest.mark.heavy

ANGER, PRAISE = "awful, the worst, I hate it", "wonderful, the best, I love it"


@pytest.fixture
def monitor(daemon, name):
    """Refunds turn angry on the last day. The corpus's own `sentiment` says otherwise, and is not used."""
    rows = samples.themed()
    for number, row in enumerate(rows):
        angry = row["theme"] == "refund" and number >= 66
        row.update(text=f"{row['text']} {ANGER if angry else PRAISE}", sentiment="neutral")
    features = {"stop_words": f"{ANGER} {PRAISE}".lower().replace(",", "").split()}
    path = replay.start(daemon, name, model={"k": 3, "features": features})
    replay.feed(daemon, path, rows)
    return path


def test_themes_show_sort_and_filter_by_sentiment(page, monitor):
    visit(page, monitor)
    expect(page.locator(".stats > div", has_text="Negative").locator(".value")).to_contain_text("9%")
    page.get_by_role("combobox", name="Sort by").select_option("complaints")
    expect(page.locator("li.theme .mood strong")).to_have_text(["27%", "0%", "0%"])
    expect(page.locator("li.theme .turn")).to_have_text(["↑ worse"])
    assert fits_a_phone(page)
    theme(page, "refund").locator(".name").click()
    sheet = page.get_by_role("dialog")
    expect(sheet).to_contain_text("27% negative, 0% neutral, 73% positive")
    sheet.get_by_label("Sentiment").select_option("negative")
    expect(sheet.locator(".feeling")).to_have_text(["Negative"] * 8)
    press(sheet, "Close")
    page.get_by_label("Sentiment").select_option("positive")
    page.reload()
    expect(sizes(page)).to_have_text(["30", "30", "22"])


def test_compare_gives_rates_within_each_group_for_a_range(page, monitor):
    visit(page, f"{monitor}/compare")
    page.get_by_role("combobox", name="Field").select_option(label="Kindred's sentiment")
    cells = page.locator(".chart g:has(> rect) > text")
    expect(cells).to_have_count(6)
    assert sorted(cells.all_text_contents()) == ["", "", "100%", "27%", "37%", "37%"]
    press(page, "24 hours")
    expect(cells.filter(has_text="47%")).to_have_count(2)
    assert sorted(row[1:] for row in download_table(page, page)[1:]) == [["0", "8"], ["0", "8"], ["8", "1"]]


def test_a_theme_that_turns_negative_is_an_event(page, daemon, name, monitor):
    last = samples.themed()[-1]["timestamp"]
    daemon.upload(name, [{"text": f"lost bag {n} {ANGER}", "timestamp": last + 1000 * n} for n in range(12)])
    visit(page, monitor)
    event = page.locator(".event.negative", has_text="negative mentions within").first
    expect(event).to_contain_text("Turned negative")
    event.click()
    expect(page.locator(".documents .text").first).to_contain_text("lost bag")
    assert set(page.locator(".documents .feeling").all_text_contents()) == {"Negative"}


def test_the_map_gives_sentiment_the_colours_that_it_has_elsewhere(page, monitor):
    visit(page, monitor)
    colour = "mark => getComputedStyle(mark).backgroundColor"
    elsewhere = page.locator(".mix .negative").first.evaluate(colour)
    open_tab(page, "Map")
    page.get_by_role("combobox", name="Colour by").select_option(label="Kindred's sentiment")
    assert page.locator(".legend li", has_text="negative").locator(".dot").evaluate(colour) == elsewhere
