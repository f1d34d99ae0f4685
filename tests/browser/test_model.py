"""A model's views."""

import re

import pytest
from playwright.sync_api import expect
from support import samples

from browser.steps import MARKUP, download, download_table, hold, open_tab, press, release, settle, visit

pytestmark = pytest.mark.heavy

CATEGORIES = [{"hue": f"h{n % 3}", "cut": f"c{n % 3}"} for n in range(30)]
KINDS = {
    "topics": (
        samples.themed(),
        {"k": [2, 3, 4]},
        "Word clouds,Map,Timeline,Compare,Effects,Hierarchy,Quality",
    ),
    "agglomerative": (samples.blobs(), {"k": 3}, "Centres,Map,Compare,Effects,Hierarchy,Quality"),
    "kmodes": (CATEGORIES, {"k": 3}, "Map,Compare,Effects,Quality"),
}


@pytest.mark.parametrize("algorithm", KINDS)
def test_the_views_that_apply_are_drawn_and_fit_a_phone(page, daemon, name, algorithm):
    documents, spec, tabs = KINDS[algorithm]
    daemon.upload(name, documents)
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    visit(page, daemon.fit(name, algorithm=algorithm, **spec))
    expect(page.locator(".tabs a")).to_have_text(["Clusters", *tabs.split(",")])
    for tab in tabs.split(","):
        open_tab(page, tab)
        expect(page.locator(".chart text, .points circle, .empty").first).to_be_visible()
        assert page.locator(".failure").all_text_contents() == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, tab


@pytest.mark.parametrize("everything", [False, True], ids=["one cluster", "all"])
@pytest.mark.parametrize("algorithm", KINDS)
def test_every_view_outlasts_the_documents_of_a_cluster(page, daemon, name, algorithm, everything):
    documents, spec, _ = KINDS[algorithm]
    daemon.upload(name, documents)
    model = daemon.fit(name, algorithm=algorithm, **spec)
    for item in daemon.items(f"{model}/assignments"):
        if everything or item["cluster"] == 0:
            daemon.call("DELETE", f"/v1/corpora/{name}/documents/{item['id']}")
    left = len({item["cluster"] for item in daemon.items(f"{model}/assignments")})
    visit(page, model)
    expect(page.locator(".card").first).to_contain_text("have been deleted")
    expect(page.get_by_role("button", name="Read the documents")).to_have_count(left)
    for tab in page.locator(".tabs a").all_text_contents():
        open_tab(page, tab)
        assert page.locator(".failure").all_text_contents() == [], tab
        assert not re.search(r"\b(null|undefined|NaN)\b", page.locator("main").inner_html()), tab


def test_cards_are_filtered_as_the_address_says(page, daemon, name):
    rows, sizes = samples.themed(), page.locator(".card .size strong")
    starred = [row for row in rows if row["stars"] == 3]
    gates = [row for row in rows if "gate" in row["text"]]
    daemon.upload(name, rows)
    visit(page, daemon.fit(name, k=3))
    press(page, "Filter")
    page.get_by_role("combobox", name="Field").select_option("stars")
    page.get_by_label("Another value").fill("3")
    press(page, "Apply")
    expect(sizes).to_have_text([str(len(starred))])
    press(page, "Read the documents")
    page.reload()
    expect(page.locator(".documents li")).to_have_count(len(starred))
    page.keyboard.press("Escape")
    assert download(page, page, "Documents").count(b"\n") == 1 + len(starred)
    page.get_by_label("Search documents").fill("gate")
    expect(page.get_by_text("No documents match")).to_be_visible()
    press(page, "Remove this filter")
    expect(sizes).to_have_text([str(len(gates))])
    press(page, "Rename")
    page.locator(".card input").fill("Gates")
    page.keyboard.press("Enter")
    expect(page.locator(".card .name")).to_have_text("Gates")
    page.get_by_label("Search documents").fill("")
    expect(sizes).to_have_text(["30"] * 3)
    expect(page.locator(".card", has_text="Gates")).to_have_count(1)
    press(page, "Custom")
    page.get_by_label("To", exact=True).fill("2023-11-15T04:00")  # after six documents
    expect(sizes).to_have_text(["2"] * 3)
    page.reload()
    expect(page.get_by_label("To", exact=True)).to_have_value("2023-11-15T04:00")


def test_cards_need_one_script_and_no_documents(page, daemon, name):
    daemon.upload(name, samples.themed())
    model, asked = daemon.fit(name, k=3), []
    page.on("request", lambda request: asked.append(request.url.removeprefix(daemon.url).split("?")[0]))
    visit(page, model)
    expect(page.locator(".card")).to_have_count(3)
    assert {url for url in asked if "/v1" in url} == {
        model,
        f"{model}/clusters",
        f"/v1/corpora/{name}",
        "/v1/encoders",
    }
    files = {url for url in asked if "/v1" not in url}
    assert files == {"/", "/assets/app.css", "/assets/app.js", "/assets/icon.svg"}


def test_the_page_works_under_a_prefix(page, daemon, name):
    daemon.upload(name, samples.blobs())
    model, prefix = daemon.fit(name, k=3), f"{daemon.url}/shards/a/"

    def proxy(route):
        url = route.request.url
        if url.startswith(prefix):
            route.fulfill(response=route.fetch(url=f"{daemon.url}/{url.removeprefix(prefix)}"))
        else:
            route.abort()

    page.route("**/*", proxy)
    page.goto(f"{prefix}#{model.removeprefix('/v1')}/map")
    expect(page.locator(".points circle")).to_have_count(60)


def test_markup_stays_text(page, daemon, name):
    daemon.upload(
        name, [{**row, "text": f"{row['text']} {MARKUP}", "theme": MARKUP} for row in samples.themed()]
    )
    model = daemon.fit(name, k=3)
    daemon.call("PATCH", f"{model}/clusters/0", json={"label": MARKUP})
    made = page.locator("#made, img[src=x]")
    visit(page, model)
    expect(page.locator("blockquote").first).to_contain_text(MARKUP)
    press(page, MARKUP)
    expect(page.locator(".documents .text").first).to_contain_text(MARKUP)
    assert made.count() == 0
    page.keyboard.press("Escape")
    for tab in ("Compare", "Timeline", "Map"):
        open_tab(page, tab)
        expect(page.locator(".panel")).to_contain_text(MARKUP[:20])
        assert made.count() == 0
    page.locator(".points circle").first.hover(force=True)
    expect(page.get_by_role("tooltip")).to_contain_text(MARKUP)
    assert made.count() == 0


def test_documents_without_text_show_their_counts(page, daemon, name):
    daemon.upload(name, [{"counts": {"bag": 1, "lost": 3}}, {"counts": {"gate": 1, "late": 2}}] * 10)
    model = daemon.fit(name, algorithm="kmeans", k=2)
    visit(page, f"/v1/corpora/{name}")
    expect(page.locator("td.text").first).to_have_text("lost \u00d73, bag")
    visit(page, model)
    expect(page.locator(".card", has_text="lost").locator("blockquote").first).to_have_text(
        "lost \u00d73, bag"
    )
    press(page, "lost")
    expect(page.locator(".documents .text").first).to_have_text("lost \u00d73, bag")
    page.keyboard.press("Escape")
    open_tab(page, "Map")
    page.locator(".points circle").last.hover(force=True)
    expect(page.get_by_role("tooltip")).to_contain_text("\u00d7")


def test_a_long_text_is_quoted_where_it_matters_and_can_be_read_whole(page, daemon, name):
    preamble = "To whom it may concern, and with all that is due to them. " * 12
    rows = [{"text": f"{preamble}{row['text']} {'and so on ' * 40}THE END"} for row in samples.themed()]
    daemon.upload(name, rows)
    model = daemon.fit(name, k=3)
    term = daemon.items(f"{model}/clusters")[0]["terms"][0]["term"]
    visit(page, model)
    quote = page.locator("blockquote").first.text_content()
    assert term in quote[:140] and len(quote) < 300
    page.locator(".card .name").first.click()
    first = page.locator(".documents li").first
    expect(first.locator(".text")).to_have_text(preamble[:399] + "\u2026")
    press(first, "Read all")
    expect(first.locator(".text")).to_contain_text("THE END")


def test_a_late_reply_does_not_replace_a_newer_table(page, daemon, name):
    daemon.upload(name, samples.blobs())
    visit(page, daemon.fit(name, algorithm="kmeans", k=3) + "/compare?field=x")
    held = hold(page, "**/metrics?*")
    for field in ("blob", "y"):
        page.get_by_role("combobox", name="Field").select_option(field)
    settle(page)
    release(page, held)
    assert download_table(page, page)[0] == ["cluster", "mean", "sd"]


def test_tables_and_figures_download(page, daemon, name):
    daemon.upload(name, samples.blobs())
    model = daemon.fit(name, algorithm="kmeans", k=3)
    for cluster, label in enumerate(("=1+1", 'a, "b"', "c;=2")):
        daemon.call("PATCH", f"{model}/clusters/{cluster}", json={"label": label})
    visit(page, f"{model}/compare?field=blob")
    assert download_table(page, page) == [
        ["cluster", "b0", "b1", "b2"],
        ["'=1+1", "30", "0", "0"],
        ['a, "b"', "0", "20", "0"],
        ["c;=2", "0", "0", "10"],
    ]
    assert b'"c;=2"' in download(page, page, "CSV"), "some spreadsheets split cells at a bare semicolon"
    open_tab(page, "Map")
    expect(page.locator(".points circle")).to_have_count(60)
    assert len(download_table(page, page)) == 61
    assert download(page, page, "PNG").startswith(b"\x89PNG")


def test_a_click_refits_and_a_dragged_cut_folds(page, daemon, name):
    daemon.upload(name, samples.blobs())
    visit(page, daemon.fit(name, algorithm="kmeans", k=[2, 3, 4, 5]) + "/quality")
    press(page, "Refit with 5 clusters")
    expect(page.locator(".card")).to_have_count(5)
    open_tab(page, "Hierarchy")
    page.locator(".cut rect").drag_to(page.locator(".chart"), target_position={"x": 150, "y": 60})
    press(page, "Make a model of 2 clusters")
    expect(page.locator(".card")).to_have_count(2)


def test_a_regression_runs_from_the_page(page, daemon, name):
    daemon.upload(name, samples.themed())
    model = daemon.fit(name, k=3)
    visit(page, f"{model}/effects?target=theme&positive=refund")
    press(page, "Run the regression")
    expect(page.locator(".chart rect")).to_have_count(3)
    [regression] = daemon.items(f"{model}/regressions")
    assert (regression["target"], regression["positive"]) == ("theme", "refund")


def test_entities_show_as_their_characters_and_stay_text(page, daemon, name):
    sent = "&amp; &amp;gt; &#x1F600; &eacute; &lt;b id=made&gt;x&lt;/b&gt; &quot; AT&T ?a&copy=1 &copyright;"
    shown = '& > 😀 é <b id=made>x</b> " AT&T ?a&copy=1 &copyright;'
    daemon.upload(name, [f"{document['text']} {sent}" for document in samples.themed(30)])
    visit(page, f"/v1/corpora/{name}")
    expect(page.locator("td.text").first).to_contain_text(shown)
    visit(page, daemon.fit(name, k=3))
    expect(page.locator("blockquote").first).to_contain_text(shown)
    press(page.locator(".card").first, "Read the documents")
    expect(page.locator(".documents .text").first).to_contain_text(shown)
    expect(page.locator("#made")).to_have_count(0)


def test_compare_opens_on_a_field_that_varies(page, daemon, name):
    daemon.upload(name, [{"airline": "Skylark", **row} for row in samples.themed()])
    model = daemon.fit(name, k=3)
    visit(page, f"{model}/compare")
    expect(page.get_by_role("combobox", name="Field")).to_have_value("theme")
    expect(page.locator(".chart rect")).to_have_count(9)
    page.get_by_role("combobox", name="Field").select_option("airline")
    expect(page.locator(".chart rect")).to_have_count(3)


def test_effects_call_sentiment_by_its_label(page, daemon, name):
    daemon.upload(name, samples.themed())
    visit(page, daemon.fit(name, k=3) + "/effects?target=derived.sentiment")
    expect(page.locator(".empty h3")).to_contain_text("go with Sentiment being")


def test_a_small_hierarchy_names_its_leaves(page, daemon, name):
    towns = ["Oslo", "Lima", "Pune", "Graz"]
    daemon.upload(name, [{"kind": "town", "town": town, "x": n * n} for n, town in enumerate(towns)])
    model = daemon.fit(name, algorithm="agglomerative", k=2, features={"fields": ["x"]})
    visit(page, f"{model}/hierarchy")
    expect(page.locator(".chart .label")).to_have_count(4)
    assert sorted(page.locator(".chart .label").all_text_contents()) == sorted(towns)
