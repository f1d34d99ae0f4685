"""Given themes, and how far a theme can be trusted."""

import re

import pytest
from playwright.sync_api import expect
from support import samples

from browser.steps import MARKUP, fits_a_phone, press, visit

pytestmark = pytest.mark.heavy


def add_theme(page, label, examples="", keywords=""):
    press(page, "Add a theme")
    page.keyboard.type(label)
    page.get_by_label("Examples").last.fill(examples)
    page.get_by_label("Keywords").last.fill(keywords)


def test_a_model_follows_a_closed_list_and_says_why_the_rest_is_left(page, daemon, name):
    daemon.upload(name, [*samples.themed(), {"id": "bare"}])
    visit(page, f"/corpora/{name}")
    page.get_by_text("Your own themes").click()
    add_theme(page, "Dropped")
    press(page, "Remove this theme")
    add_theme(page, MARKUP, examples="lost bag, claim\n\nsuitcase carousel\n")
    add_theme(page, "Money", keywords="refund, voucher,")
    page.get_by_label("Only these themes").check()
    assert fits_a_phone(page)
    press(page, "Find clusters")
    expect(page.locator(".card .tag")).to_have_text(["yours"] * 2)
    assert sorted(page.locator(".card .name").all_text_contents()) == [MARKUP, "Money"]
    params = daemon.items(f"/v1/corpora/{name}/models")[0]["spec"]["params"]
    assert params["discover"] is False
    assert params["themes"][0]["examples"] == ["lost bag, claim", "suitcase carousel"]
    assert params["themes"][1]["keywords"] == ["refund", "voucher"]
    page.get_by_role("button", name="in no cluster").click()
    expect(page.locator(".documents li", has_text="Document bare").locator(".tag")).to_have_text("No text")


def test_a_loose_cluster_is_called_so(page, daemon, name):
    daemon.upload(name, samples.themed())
    model = daemon.fit(name, k=3)

    def loosen(route):
        reply = route.fetch().json()
        for cluster in reply.get("items", [reply]):
            cluster["cohesion"] = [0.14, 0.15, 0.3][cluster["id"]]
        route.fulfill(json=reply)

    page.route(re.compile(r"/clusters(/\d)?(\?.*)?$"), loosen)
    visit(page, f"{model}?cluster=1")
    expect(page.locator(".portrait")).to_contain_text("A broad group")
    press(page, "Close")
    expect(page.locator(".card .tag")).to_have_text(["loose"])
    press(page.locator(".card", has_text="loose"), "Read the documents")
    expect(page.locator(".portrait")).to_contain_text("little in common")
