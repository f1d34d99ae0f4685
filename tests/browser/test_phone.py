"""Every page, tab and dialog on a narrow screen. The `page` fixture fails on a console error."""

import pytest
from playwright.sync_api import expect
from support import replay, samples, workbooks
from support.daemon import Daemon
from support.webhooks import Receiver

from browser.steps import choose_action, fits_a_phone, open_tab, press, settle

pytestmark = pytest.mark.heavy

LONG = "unbroken_" * 6


def check(page):
    settle(page)
    assert page.locator(".failure").all_text_contents() == []
    assert fits_a_phone(page), page.url


def check_dialog(page):
    expect(page.get_by_role("dialog")).to_be_visible()
    check(page)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)


def check_page(page, daemon, route, *buttons):
    page.goto("about:blank")
    page.goto(f"{daemon.url}/#{route.removeprefix('/v1')}")
    check(page)
    for label in buttons:
        page.get_by_role("button", name=label).first.click()
        check_dialog(page)


def check_tabs(page):
    for tab in page.locator(".tabs a").all_text_contents()[1:]:
        open_tab(page, tab)
        check(page)


def test_no_view_scrolls_sideways(page, tiny):
    rows = [{**row, LONG: LONG + row["theme"]} for row in samples.themed()]
    with Receiver() as receiver, Daemon(*receiver.allowed, "--encoder", tiny) as daemon:
        watch = {"name": LONG, "filter": {"q": f"gate OR {LONG}"}}
        model = {"params": {"themes": [{"label": LONG, "keywords": ["bag"]}]}}
        monitor = replay.start(daemon, LONG, model=model, watches=[watch], webhooks=[receiver.webhook])
        replay.feed(daemon, monitor, rows)
        daemon.upload("points", samples.blobs())
        topics, points = daemon.fit(LONG, algorithm="topics", k=3), daemon.fit("points", k=3)
        daemon.run_job(f"{topics}/regressions", {"target": "stars"})

        for route in ("/", "/monitors", "/corpora", "/models", "/jobs", "/jobs/1"):
            check_page(page, daemon, route)
        check_page(page, daemon, f"/corpora/{LONG}", "curl", "Monitor", "Delete corpus", "More like this")
        for path in (topics, points):
            check_page(page, daemon, path, "Read the documents")
            check_tabs(page)

        dialogs = ("Report", "Monitor settings", "Filter", "Search by meaning", "New theme", "Edits", "Watch")
        check_page(page, daemon, f"{monitor}?range=custom", *dialogs)
        for action in ("Split", "Merge into another theme", "Give up this theme"):
            choose_action(page.locator("li.theme", has_text="yours"), action)
            check_dialog(page)
        check_tabs(page)
        check_page(page, daemon, f"{monitor}/alerts", "Add a watch", "Add a webhook", "Events", "Deliveries")

        check_page(page, daemon, "/upload")
        book = workbooks.by_openpyxl(Mentions=[list(rows[0]), *(list(row.values()) for row in rows)])
        file = {"name": f"{LONG}.xlsx", "mimeType": "application/zip", "buffer": workbooks.saved(book)}
        page.locator("input[type=file]").set_input_files(file)
        for part in ("How the file is read", "Your own themes", "Advanced options"):
            page.locator("summary", has_text=part).click()
        press(page, "Add a theme")
        check(page)
        page.goto("about:blank")
