"""Events, watches and webhooks."""

import pytest
from playwright.sync_api import expect
from support import replay, samples
from support.daemon import Daemon
from support.webhooks import Receiver

from browser.steps import MARKUP, fits_a_phone, open_tab, press, visit

pytestmark = pytest.mark.heavy


def test_a_search_becomes_a_watch_whose_event_shows_its_mentions(page, daemon, name, monitor):
    early = samples.themed()[0]["timestamp"]
    texts = [f"smoke at the gate {n} {MARKUP}" for n in range(4)]
    daemon.upload(
        name, [{"text": text, "timestamp": early + n, "stars": min(n, 1)} for n, text in enumerate(texts)]
    )
    visit(page, f"{monitor}?q=smoke+OR+fire&where.stars=1&range=30d")
    press(page, "Watch this search")
    page.get_by_label("Name").fill(MARKUP)
    press(page, "Watch")
    event = page.locator(".event.watch")
    expect(event.locator("strong")).to_have_text(MARKUP)
    expect(event.locator("time")).to_have_text("Nov 14, 10:13 PM")
    expect(event.locator(".hint")).to_have_text("3 mentions within 1 hour · noticed Nov 18, 3:13 PM")
    event.click()
    page.reload()
    expect(page.locator(".documents li")).to_have_count(3)
    assert sorted(page.locator(".documents .text").all_text_contents()) == texts[1:]
    page.keyboard.press("Escape")
    open_tab(page, "Alerts")
    expect(page.locator(".entries").first).to_contain_text("matching “smoke OR fire” where stars is 1")
    assert fits_a_phone(page) and page.locator("#made").count() == 0
    press(page, "Remove this watch")
    press(page, "Remove")
    expect(page.get_by_text("No watches")).to_be_visible()
    assert daemon.read(monitor)["watches"] == []


def test_a_webhook_is_added_tested_kept_by_other_changes_and_removed(page):
    with Receiver() as receiver, Daemon(*receiver.allowed) as daemon:
        monitor = replay.start(daemon, "feed")
        page.goto(f"{daemon.url}/#/monitors/feed/alerts")
        press(page, "Add a webhook")
        page.get_by_role("combobox", name="To").select_option("json")
        page.get_by_label("Address").fill(receiver.url)
        page.get_by_label("New theme").uncheck()
        press(page, "Add")
        secret = page.locator("dialog .command").text_content()
        press(page, "Done")
        expect(page.locator("dialog")).to_have_count(0)
        assert secret not in page.content() and "token-in" not in page.content()

        press(page, "Add a watch")
        page.get_by_label("Name").fill("Anger")
        page.get_by_role("combobox", name="Sentiment").select_option("negative")
        press(page, "Watch")
        expect(page.get_by_text("that are negative")).to_be_visible()
        before = daemon.read(monitor)
        press(page, "Monitor settings")
        page.get_by_role("textbox", name="Window").fill("3d")
        press(page, "Save")
        expect(page.locator(".facts")).to_contain_text("3 days")
        assert daemon.read(monitor) == {**before, "window": "3d"}
        assert sorted(before["webhooks"][0]["events"]) == ["negative", "spike", "watch"]

        press(page, "Send a test")
        expect(page.locator(".toast")).to_have_text("The test arrived.")
        assert receiver.verified(receiver.calls[0], secret)["type"] == "test"
        receiver.status = 500
        press(page, "Send a test")
        expect(page.locator(".toast")).to_contain_text("The test failed.")
        press(page, "Deliveries")
        expect(page.locator("dialog .state")).to_have_text(["failed", "delivered"])
        assert fits_a_phone(page)
        press(page, "Close")
        press(page, "Remove this webhook")
        press(page, "Remove")
        expect(page.get_by_text("Nobody is told")).to_be_visible()
        assert daemon.read(monitor)["watches"] == before["watches"]
        page.goto("about:blank")
