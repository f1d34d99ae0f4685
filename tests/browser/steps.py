"""What a person does on the page."""

import csv
import re
from pathlib import Path

from playwright.sync_api import expect
from support import samples

MARKUP = '<img src="x" onerror="document.title=1"><b id="made">bold</b>'


def visit(page, resource):
    """Opens the view of a path in the API."""
    page.goto("/#" + resource.removeprefix("/v1"))
    settle(page)


def settle(page):
    expect(page.locator("[aria-busy=true], .skeleton")).to_have_count(0)


def press(scope, label):
    scope.get_by_role("button", name=label, exact=True).click()


def open_tab(page, label):
    page.locator(".tabs").get_by_text(label).click()
    expect(page.locator(".tabs [aria-current=true]")).to_have_text(label)
    settle(page)


def hold(page, pattern):
    """Keeps the matching requests from the daemon until `release`."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


def release(page, held):
    assert held
    for route in held:
        with page.expect_request_finished(lambda request, url=route.request.url: request.url == url):
            route.continue_()


def download(page, scope, label):
    with page.expect_download() as started:
        press(scope, label)
    return Path(started.value.path()).read_bytes()


def download_table(page, scope):
    return list(csv.reader(download(page, scope, "CSV").decode("utf-8-sig").splitlines()))


def fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    boxes = page.locator("html, dialog .body")
    return boxes.evaluate_all("boxes => boxes.every(box => box.scrollWidth <= box.clientWidth)")


def is_uncovered(control):
    """Whether a finger could press it, with no scrolling."""
    return control.evaluate("""control => {
        const { x, y, width, height } = control.getBoundingClientRect();
        return control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def theme(page, name):
    """The row of one of the samples' themes."""
    words = re.compile(samples.THEMES[name].replace(" ", "|"))
    return page.locator("li.theme").filter(has=page.locator(".hint", has_text=words))


def sizes(page):
    return page.locator("li.theme .volume strong")


def choose_action(row, label):
    press(row, "More")
    press(row.page.get_by_role("dialog"), label)
