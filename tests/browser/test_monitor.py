"""A monitor, while documents arrive."""

import pytest
from playwright.sync_api import expect
from support import replay, samples
from support.daemon import Daemon

from browser.steps import choose_action, hold, open_tab, press, release, sizes, theme, visit

pytestmark = pytest.mark.heavy

LAST_TIME = samples.themed()[-1]["timestamp"]


def lost_bags(count):
    return [
        {"text": f"lost bag luggage suitcase {n}", "timestamp": LAST_TIME + 1000 * n} for n in range(count)
    ]


def test_an_update_arrives_without_disturbing_the_reader(page, daemon, name, monitor):
    visit(page, monitor)
    expect(sizes(page)).to_have_text(["30"] * 3)
    colour = theme(page, "baggage").locator(".dot").get_attribute("style")
    press(theme(page, "refund"), "Rename")
    page.keyboard.type("Half typ")
    daemon.upload(name, lost_bags(40))
    expect(page.locator(".stats .value").first).to_have_text("130")
    page.keyboard.type("ed\n")
    expect(theme(page, "refund").locator(".name")).to_have_text("Half typed")
    expect(theme(page, "refund").locator(".name")).to_be_focused()
    expect(sizes(page)).to_have_text(["70", "30", "30"])
    assert page.locator("li.theme .dot").first.get_attribute("style") == colour
    expect(page.get_by_text("A triangle marks a spike.")).to_be_visible()
    page.locator(".event.spike").click()
    expect(page.locator(".documents .text").last).to_have_text("lost bag luggage suitcase 0")
    press(page, "Whole theme")
    press(page, "Newest")
    expect(page.locator(".documents")).to_contain_text("lost bag luggage suitcase 39")


def test_a_rename_survives_a_refit(page, daemon, name, monitor):
    visit(page, monitor)
    press(theme(page, "baggage"), "Rename")
    page.keyboard.type("Lost <b>bags</b>\n")
    expect(theme(page, "baggage").locator(".name")).to_have_text("Lost <b>bags</b>")
    daemon.upload(name, lost_bags(5))
    press(page, "Refit now")
    expect(page.locator(".working")).to_have_count(0)
    assert daemon.read(monitor)["refits"] == 2
    page.reload()
    expect(page.locator("li.theme .name").first).to_have_text("Lost <b>bags</b>")
    expect(sizes(page).first).to_have_text("35")


def test_muting_and_merging(page, monitor):
    visit(page, monitor)
    choose_action(theme(page, "refund"), "Mute")
    expect(page.locator(".legend li")).to_have_count(2)
    choose_action(theme(page, "delay"), "Merge into another theme")
    press(page, "Merge")
    expect(sizes(page)).to_have_text(["60", "30"])
    choose_action(theme(page, "refund"), "Unmute")
    expect(page.locator("li.theme.live")).to_have_count(2)
    for tab in ("Word clouds", "Map", "Compare"):
        open_tab(page, tab)
        expect(page.locator(".chart text").first).to_be_visible()


def test_filters_are_kept_in_the_address(page, monitor):
    visit(page, monitor)
    press(page, "24 hours")
    press(page, "Filter")
    page.get_by_role("checkbox", name="delay").check()
    press(page, "Apply")
    expect(sizes(page)).to_have_text(["8"])
    page.reload()
    expect(page.locator(".stats dt").nth(1)).to_have_text("Last 24 hours")
    page.locator("li.theme .name").click()
    expect(page.locator(".documents li")).to_have_count(8)
    page.keyboard.press("Escape")
    page.get_by_label("Search mentions").fill("voucher")
    expect(page.get_by_text("No mentions match")).to_be_visible()
    press(page, "Remove this filter")
    press(page, "All")
    expect(sizes(page)).to_have_text([str(sum("voucher" in row["text"] for row in samples.themed()))])


def test_a_refused_filter_can_be_taken_back(page, monitor):
    page.tolerated = ["status of 422"]
    visit(page, f"{monitor}?range=custom&from={LAST_TIME}&to={LAST_TIME - 1}")
    expect(page.get_by_role("alert")).to_contain_text("must not be after")
    press(page, "7 days")
    expect(sizes(page)).to_have_text(["30"] * 3)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_late_refusal_is_not_shown_over_newer_themes(page, monitor):
    page.tolerated = ["status of 422"]
    visit(page, f"{monitor}?range=custom&from={LAST_TIME - 60000}&to={LAST_TIME}")
    held = hold(page, "**/*from=4102444800000*")
    page.get_by_label("From", exact=True).fill("2100-01-01T00:00")
    press(page, "7 days")
    expect(sizes(page)).to_have_text(["30"] * 3)
    release(page, held)
    assert page.get_by_role("alert").count() == 0


def test_a_rare_value_stays_in_a_filter_that_is_applied_again(page, monitor):
    visit(page, f"{monitor}?where.theme=rare")
    press(page, "Filter")
    page.get_by_role("checkbox", name="delay").check()
    press(page, "Apply")
    expect(page.locator(".chip")).to_have_text("theme: rare, delay")


def test_a_new_monitor_waits_then_outlasts_a_restart(page):
    page.tolerated = ["net::ERR_", "status of 503"]
    with Daemon() as daemon:
        daemon.upload("feed", samples.themed()[:1])
        page.goto(f"{daemon.url}/#/corpora/feed")
        press(page, "Monitor")
        press(page, "Start monitoring")
        expect(page.get_by_text("Waiting for mentions")).to_be_visible()
        daemon.stop()
        expect(page.locator(".state")).to_have_text("offline")
        daemon.start()
        daemon.upload("feed", samples.themed())
        expect(sizes(page).first).to_be_visible()
        expect(page.locator(".state")).to_have_text("live")
        page.locator(".top [aria-current=true]", has_text="Monitors").click()
        expect(page.locator(".monitor-card h3")).to_have_text(["feed"])


def test_column_heads_keep_to_their_columns(page, monitor):
    visit(page, monitor)
    expect(page.locator(".theme.head .change")).to_contain_text("Last")
    overflowing = "heads => heads.filter(head => head.scrollWidth > head.clientWidth).length"
    for period in ("Last 24 hours", "Last 59.5 minutes"):
        page.locator(".theme.head .change").evaluate("(head, text) => head.textContent = text", period)
        for width in (800, 1200, 1400):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.locator(".theme.head span").evaluate_all(overflowing) == 0


def test_no_trend_is_shown_against_a_time_without_data(page, monitor):
    day = 24 * 3600000
    for query, reason in (
        ("range=30d", "mentions begin Nov 14"),
        (f"range=custom&from={LAST_TIME - day // 24}&to={LAST_TIME + day}", "mentions end Nov 18"),
    ):
        visit(page, f"{monitor}?{query}")
        expect(page.locator(".stats")).to_contain_text(reason)
        expect(page.locator(".stats")).to_contain_text("no two whole periods")
        assert set(page.locator(".trend").all_text_contents()) == {"–"}
    visit(page, f"{monitor}?range=custom&from={LAST_TIME - 2 * day}&to={LAST_TIME - day}")
    expect(page.locator(".stats")).to_contain_text("against 24 the period before")
    expect(page.locator(".stats dt").nth(1)).to_have_text("This period")
    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.locator("li.theme .change").first).to_contain_text("This period", use_inner_text=True)


def test_a_spike_is_marked_despite_a_busy_watch_but_not_over_a_search(page, daemon, name, monitor):
    daemon.upload(name, lost_bags(40))
    watch = {"name": "Any", "filter": {"q": "-nothing"}, "within": "1m"}
    daemon.call("PUT", monitor, json={**daemon.read(monitor), "watches": [watch]})
    visit(page, monitor)
    expect(page.locator(".event")).to_have_count(30)
    expect(page.locator(".event.spike")).to_have_count(0)
    expect(page.locator(".chart .spike")).to_have_count(1)
    page.get_by_label("Search mentions").fill("refund")
    expect(page.locator(".chart .spike")).to_have_count(0)


def test_the_turn_of_a_month_does_not_crowd_the_time_axis(page, daemon, name):
    new_year = 1704067200000
    rows = [{**row, "timestamp": new_year + (n - 66) * 6600000} for n, row in enumerate(samples.themed())]
    monitor = replay.start(daemon, name, model={"k": 3})
    replay.feed(daemon, monitor, rows)
    visit(page, monitor)
    expect(page.locator(".chart .axis").last.locator("text")).to_have_text(["Dec 27", "Dec 29", "2024"])


def test_a_corpus_leads_to_its_monitor(page, name, monitor):
    visit(page, f"/corpora/{name}")
    page.locator(".facts a").click()
    expect(sizes(page)).to_have_text(["30"] * 3)
