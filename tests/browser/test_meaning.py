"""Search by meaning, and what the page says of encoders."""

import re
from datetime import datetime

import pytest
from playwright.sync_api import expect
from support import tiny_encoder
from support.daemon import Daemon
from support.samples import themed

from .steps import press, settle, visit

MARKUP = "<img src=x onerror=alert(1)> <b>lost</b> `bag`"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tiny_encoder.make(tmp_path_factory.mktemp("encoders") / "tiny")
    with Daemon("--encoder", folder, "--workers", 1) as running:
        yield running


def sheet(page):
    return page.get_by_role("dialog", name="Search by meaning")


def search(page, text):
    press(page, "Search by meaning")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def expect_results(page, daemon, name, **query):
    items = daemon.read(f"/v1/corpora/{name}/search", limit=50, **query)["items"]
    assert items
    expect(sheet(page).locator("li .text")).to_have_text([item["text"] for item in items])
    shown = [float(score) for score in sheet(page).locator(".score b").all_text_contents()]
    assert shown == pytest.approx([item["score"] for item in items], abs=0.0051)
    return items


def test_a_corpus_is_searched_within_its_words_and_the_address_keeps_the_search(page, daemon, name):
    daemon.upload(name, themed())
    page.set_viewport_size({"width": 375, "height": 700})
    visit(page, f"/corpora/{name}?q=-courier")
    expect(page.get_by_text("kindred pull")).to_have_count(0)
    search(page, "lost bag")
    items = expect_results(page, daemon, name, text="lost bag", q="-courier")
    page.reload()
    expect_results(page, daemon, name, text="lost bag", q="-courier")
    press(sheet(page).locator("li").nth(3), "More like this")
    expect_results(page, daemon, name, like=items[3]["id"], q="-courier")
    page.reload()
    expect(page.locator(".liked .text")).to_have_text(items[3]["text"])
    assert sheet(page).locator(".body").evaluate("body => body.scrollWidth <= body.clientWidth")


def test_texts_stay_text_and_only_they_offer_more(page, daemon, name):
    daemon.upload(name, [{"id": "a/b?c&d", "text": MARKUP}, {"id": "b", "text": f"{MARKUP} claim"}, {"n": 1}])
    visit(page, f"/corpora/{name}")
    links = page.get_by_role("button", name="More like this")
    expect(links).to_have_count(2)
    links.first.click()
    expect_results(page, daemon, name, like="a/b?c&d")
    page.reload()
    expect(page.locator(".liked .text")).to_have_text(MARKUP)
    expect(page.locator("dialog img")).to_have_count(0)


def test_a_model_is_searched_within_its_own_filter_and_the_pages(page, daemon, name):
    daemon.upload(name, themed())
    model = daemon.fit(name, k=2, filter={"where": {"theme": ["baggage", "delay"]}})
    visit(page, f"{model}?where.stars=1&cluster=0")
    first = daemon.items(f"{model}/clusters/0/documents", **{"where.stars": 1})[0]
    press(page.locator(".documents li").first, "More like this")
    expect_results(
        page, daemon, name, like=first["id"], **{"where.stars": 1, "where.theme": ["baggage", "delay"]}
    )
    press(sheet(page), "Close")
    expect(page).to_have_url(re.compile("cluster=0$"))


def test_a_monitor_names_its_encoder_and_is_searched_within_its_window(page, daemon, name):
    daemon.upload(name, themed())
    daemon.call("PUT", f"/v1/monitors/{name}", json={"corpus": name, "window": "2d", "refit": "manual"})
    daemon.run_job(f"/v1/monitors/{name}/refits", None)
    visit(page, f"/monitors/{name}")
    expect(page.locator(".facts")).to_contain_text("by meaning, with tiny")
    search(page, "refund")
    end = datetime.fromisoformat(daemon.read(f"/v1/monitors/{name}")["as_of"]).timestamp()
    expect_results(page, daemon, name, text="refund", **{"from": int(end - 2 * 86400) * 1000})


@pytest.mark.parametrize(
    ("encoder", "sample", "fact"),
    [
        ("tiny", "all", "with tiny"),
        ("tiny", 100, "with tiny (100 texts encoded)"),
        ("none", None, "by words"),
    ],
)
def test_the_form_chooses_the_encoder(page, daemon, name, encoder, sample, fact):
    daemon.upload(name, themed(300))
    visit(page, f"/corpora/{name}")
    page.get_by_text("Advanced options").click()
    page.get_by_role("combobox", name="Encoder").select_option(encoder)
    page.get_by_label("Encode sample").fill(str(sample or ""))
    press(page, "Find clusters")
    expect(page.locator(".facts")).to_contain_text(fact)
    features = daemon.items(f"/v1/corpora/{name}/models")[0]["spec"]["features"]
    assert (features["encoder"], features.get("encode_sample")) == (encoder, sample)


@pytest.mark.heavy
def test_encoding_can_be_cancelled_and_resumed(page, daemon, name):
    # More than one request encodes. The job that does the rest waits behind another.
    daemon.upload(name, [f"{item['text']} {item['id']} " * 5 for item in themed(25000)])
    endless = {"algorithm": "kmeans", "k": list(range(50, 200)), "params": {"restarts": 1000}}
    blocker = daemon.call("POST", f"/v1/corpora/{name}/models", json=endless)["id"]
    try:
        visit(page, f"/corpora/{name}?meaning=lost+bag")
        note = page.locator(".encoding")
        expect(note).to_contain_text("of 25,000 documents were searched")
        press(note, "Cancel")
        expect(note).to_contain_text("Encoding was cancelled")
        assert daemon.items("/v1/jobs")[0]["state"] == "cancelled"
        press(note, "Resume")
        expect(note.get_by_role("progressbar")).to_be_visible()
    finally:
        daemon.post(f"/v1/jobs/{blocker}/cancel")
    expect(sheet(page)).to_contain_text("25,000 documents, closest first")
    expect(note).to_have_count(0)


def test_without_its_encoder_a_model_warns_and_the_page_says_how_to_add_one(page, tmp_path):
    with Daemon("--encoder", tiny_encoder.make(tmp_path / "tiny")) as own:
        own.upload("c", themed())
        model = own.fit("c")
        own.stop()
        own.flags = []
        own.start()
        for resource in ("/corpora/c", model.removeprefix("/v1")):
            page.goto(f"{own.url}/#{resource}")
            settle(page)
            expect(page.locator(".hint code")).to_have_text("kindred pull")
            expect(page.get_by_role("button", name=re.compile("meaning|More like"))).to_have_count(0)
        expect(page.locator(".notice")).to_contain_text("tiny")


def test_a_meaning_is_watched_and_made_a_theme(page, daemon, monitor):
    visit(page, f"{monitor}?meaning=lost+bag")
    found = sheet(page).locator("li .text").all_text_contents()
    press(page, "Watch this search")
    press(page, "Watch")
    expect(page.locator(".toast")).to_contain_text("Watching")
    assert [watch["text"] for watch in daemon.read(monitor)["watches"]] == ["lost bag"]
    press(page, "Make this a theme")
    press(page, "Make the theme")
    expect(page.locator("li.theme", has_text="yours").locator(".name")).to_have_text("lost bag")
    [given] = daemon.items(f"{monitor}/themes")
    assert set(given["examples"]) == {"lost bag", *found[:8]}
