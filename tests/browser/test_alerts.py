"""Events, watches and webhooks."""

import pytest
from playwright.sync_api import expect
from support import replay, samples
from support.daemon import Daemon
from support.webhooks import Receiver, Spikes

from browser.steps import MARKUP, fits_a_phone, is_uncovered, open_tab, press, visit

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
        assert page.evaluate("String(getSelection())") == secret
        page.mouse.click(5, 5)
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


def test_a_webhook_that_gave_up_says_so_and_is_turned_on_again(page):
    with Receiver(410) as receiver, Daemon(*receiver.allowed) as daemon:
        spikes = Spikes(daemon, "feed", receiver.webhook)
        spikes.next()
        assert spikes.settled()["events"] == []
        page.goto(f"{daemon.url}/#/monitors/feed/alerts")
        press(page, "Deliveries")
        expect(page.locator("dialog li")).to_contain_text("answered 410. Kindred has given up")
        press(page, "Close")
        receiver.status = 200
        press(page, "Turn on")
        press(page, "Save")
        expect(page.get_by_role("button", name="Events")).to_be_visible()
        event = spikes.next()
        assert receiver.messages(1)[0]["data"]["id"] == event["id"]
        page.goto("about:blank")


def test_settings_keep_what_they_do_not_show_even_if_it_came_while_they_were_open(page):
    themes = [
        {"label": "Bags", "examples": ["lost bag\nagain"], "keywords": ["bag, lost"], "documents": ["d0"]},
        {"label": "Money", "keywords": ["refund"]},
    ]
    with Receiver() as receiver, Daemon(*receiver.allowed) as daemon:
        daemon.upload("feed", samples.themed())
        monitor = replay.start(daemon, "feed", model={"seed": 7, "params": {"themes": themes}})
        daemon.run_job(f"{monitor}/refits", {})
        daemon.call("DELETE", "/v1/corpora/feed/documents/d0")
        page.set_viewport_size({"width": 390, "height": 844})
        page.goto(f"{daemon.url}/#/monitors/feed")
        press(page, "Monitor settings")
        assert is_uncovered(page.get_by_role("button", name="Save"))
        for _ in range(12):
            page.keyboard.press("Tab")
            assert is_uncovered(page.locator(":focus"))
        page.get_by_label("Keywords").last.fill("refund, voucher")
        page.mouse.click(2, 2)

        watches = [{"name": "Gates", "filter": {"q": "gate", "where": {"stars": [1]}}, "within": "2h"}]
        webhooks = [receiver.webhook, {"url": receiver.origin + "/off", "format": "slack", "events": []}]
        changed = {**daemon.read(monitor), "watches": watches, "webhooks": webhooks}
        changed["model"]["params"]["themes"].append({"label": "Gates", "keywords": ["gate"]})
        daemon.call("PUT", monitor, json=changed)
        daemon.call("POST", f"{monitor}/clusters", json={"label": "Late", "keywords": ["late"]})
        before, given = daemon.read(monitor), daemon.items(f"{monitor}/themes")
        press(page, "Save")
        expect(page.locator("dialog")).to_have_count(0)

        after = daemon.read(monitor)
        for theme in (before["model"]["params"]["themes"][1], given[1]):
            theme["keywords"].append("voucher")
        for key in ("model", "window", "clock", "refit", "watches"):
            assert after[key] == before[key]
        assert [(one["id"], one["format"], one["events"]) for one in after["webhooks"]] == [
            (one["id"], one["format"], one["events"]) for one in before["webhooks"]
        ]
        assert daemon.items(f"{monitor}/themes") == given
        daemon.call("POST", f"{monitor}/webhooks/{after['webhooks'][0]['id']}/test?wait=60")
        assert receiver.verified(receiver.calls[0])["type"] == "test"
        assert "token-in-path" in receiver.calls[0].path
        page.goto("about:blank")
