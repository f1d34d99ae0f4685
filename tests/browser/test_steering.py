"""Given themes, sub-themes and edits, and how far a theme can be trusted."""

import re

import pytest
from playwright.sync_api import expect
from support import replay, samples

from browser.steps import MARKUP, choose_action, fits_a_phone, press, sizes, theme, visit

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


@pytest.fixture
def merged(daemon, monitor):
    """The monitor, with one theme that holds both baggage and delays."""
    clusters = replay.assignments(daemon, monitor)
    daemon.call("POST", f"{monitor}/clusters/{clusters['d0']}/merge", json={"into": clusters["d1"]})
    return monitor


def test_a_sub_theme_narrows_the_mentions(page, merged):
    visit(page, merged)
    page.locator("li.theme .name").first.click()
    parts = page.get_by_role("group", name="Sub-themes").get_by_role("button")
    expect(parts.locator(".number")).to_have_text(["30", "30"])
    assert fits_a_phone(page)
    parts.first.click()
    expect(page.locator(".documents li")).to_have_count(30)
    assert len(set(page.locator(".documents .values span", has_text="theme").all_text_contents())) == 1
    parts.first.click()
    expect(page.locator(".documents li")).to_have_count(50)


def test_a_split_and_a_merge_are_undone(page, merged):
    visit(page, merged)
    choose_action(page.locator("li.theme").first, "Split")
    expect(page.locator("dialog .terms small")).to_have_text(["30", "30"])
    press(page, "Split")
    expect(sizes(page)).to_have_text(["30"] * 3)
    press(page.locator(".toast"), "Undo")
    expect(sizes(page)).to_have_text(["60", "30"])
    press(page, "Edits")
    expect(page.locator(".entries li")).to_contain_text(["Merged"])
    press(page.locator(".entries"), "Undo")
    expect(page.get_by_text("No edits")).to_be_visible()
    expect(sizes(page)).to_have_text(["30"] * 3)


def test_chosen_mentions_are_moved_moved_back_and_made_a_theme(page, daemon, monitor):
    visit(page, monitor)
    refunds = theme(page, "refund").locator(".name").text_content()
    theme(page, "delay").locator(".name").click()
    rows = page.locator(".documents li")
    for place in (0, 2):
        rows.nth(place).get_by_label("Choose").check()
    texts = rows.locator(".text").all_text_contents()[0:3:2]
    assert fits_a_phone(page)
    press(page, "Move to…")
    page.get_by_role("combobox", name="To").select_option(label=refunds)
    press(page, "Move")
    expect(rows).to_have_count(28)
    expect(sizes(page)).to_have_text(["32", "30", "28"])
    press(page, "Undo")
    expect(rows).to_have_count(30)
    for text in texts:
        rows.filter(has_text=text).first.get_by_label("Choose").check()
    press(page, "Make a theme")
    page.get_by_label("Theme name").fill(MARKUP)
    page.locator(".belonging input").last.uncheck()
    press(page, "Make the theme")
    expect(page.locator("li.theme", has_text="yours").locator(".name")).to_have_text(MARKUP)
    [given] = daemon.items(f"{monitor}/themes")
    assert given["examples"] == texts[:1] and page.locator("#made").count() == 0


def test_a_search_becomes_a_theme_that_settings_keep_and_that_is_given_up(page, daemon, monitor):
    visit(page, f"{monitor}?q=voucher+OR+bank")
    press(page, "Make this a theme")
    expect(page.get_by_label("Keywords")).to_have_value("voucher, bank")
    page.get_by_label("Theme name").fill("Money")
    press(page, "Make the theme")
    mine = page.locator("li.theme", has_text="yours")
    matches = sum(bool({"voucher", "bank"} & set(row["text"].split())) for row in samples.themed())
    expect(mine.locator(".volume strong")).to_have_text(str(matches))
    [money] = daemon.items(f"{monitor}/themes")
    press(page, "Monitor settings")
    page.get_by_text("Your own themes").click()
    add_theme(page, "Bags", keywords="bag")
    press(page, "Save")
    expect(page.locator("dialog")).to_have_count(0)
    kept, bags = daemon.items(f"{monitor}/themes")
    assert (kept, bags["keywords"]) == (money, ["bag"])
    visit(page, monitor)
    expect(mine).to_have_count(2)
    choose_action(mine.filter(has=page.get_by_title("Money")), "Give up this theme")
    press(page, "Give up")
    expect(mine.locator(".name")).to_have_text(["Bags"])
