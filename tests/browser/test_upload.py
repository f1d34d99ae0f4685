"""From a file to clusters, and looking after what is stored."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect
from support import samples
from support.daemon import Daemon, ndjson
from support.workbooks import by_openpyxl, saved

from browser.steps import press, visit

pytestmark = pytest.mark.heavy


def choose_file(page, name, content):
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "text/plain", "buffer": content})


def test_a_dropped_table_becomes_clusters(page, daemon, name):
    rows = [f"{row['id']},{row['text']},{row['theme']}" for row in samples.themed()]
    visit(page, "/")
    dropped = page.evaluate_handle(
        """([name, text]) => {
          const held = new DataTransfer();
          held.items.add(new File([text], name));
          return held;
        }""",
        [f"{name}.csv", "\n".join(["id,text,theme", *rows])],
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator(".found")).to_have_text("90 documents read as CSV")
    expect(page.locator(".terms")).to_contain_text("theme")
    assert daemon.get(f"/v1/corpora/{name}").status_code == 404
    press(page, "Find clusters")
    expect(page).to_have_url(re.compile("#/models/"))
    sizes = [cluster["size"] for cluster in daemon.items(f"/v1{page.url.split('#')[1]}/clusters")]
    expect(page.locator(".card .size strong")).to_have_text([str(size) for size in sizes])
    assert sum(sizes) == 90
    page.locator(".card .name").first.click()
    expect(page.locator(".documents li")).to_have_count(sizes[0])
    page.reload()
    expect(page.locator(".documents li")).to_have_count(sizes[0])


def test_a_workbook_is_stored_as_its_dry_run_guessed(page, daemon, name):
    def cases(rows):
        return [
            ["Case ID", "What happened", "Theme"],
            *([n, row["text"], row["theme"]] for n, row in enumerate(rows)),
        ]

    book = saved(
        by_openpyxl(Cover=[["Cases"]], May=cases(samples.themed()), June=cases(samples.themed()[:59:-1]))
    )
    for sheet, count in (("", 90), ("June", 30)):
        visit(page, f"/upload?corpus={name}")
        choose_file(page, "cases.xlsx", book)
        if sheet:
            page.get_by_text("How the file is read", exact=True).click()
            page.get_by_role("textbox", name="Sheet").fill(sheet)
            page.get_by_label("Corpus name").focus()
        expect(page.locator(".found")).to_have_text(
            f"{count} documents read as XLSX from the sheet {sheet or 'May'}"
        )
        expect(page.get_by_role("combobox", name="Text")).to_have_value("What happened")
        expect(page.get_by_role("combobox", name="Id")).to_have_value("Case ID")
        with page.expect_request(lambda sent: sent.method == "POST" and "dry_run" not in sent.url) as stored:
            press(page, "Upload only")
        assert "_field" not in stored.value.url
        expect(page).to_have_url(re.compile("#/corpora/"))
    assert len(daemon.items(f"/v1/corpora/{name}/documents")) == 120


def test_the_list_of_records_is_shown(page, name):
    visit(page, "/upload")
    choose_file(page, f"{name}.json", json.dumps({"store": {"answers": samples.themed()}}).encode())
    expect(page.locator(".found")).to_have_text("90 documents read as JSON from the list store.answers")


def test_refusals_can_be_mended_on_the_page(page, daemon, name):
    page.tolerated = ["status of 4"]
    documents = [{"text": row["text"]} for row in samples.themed()]
    visit(page, "/upload")
    choose_file(page, f"{name}.jsonl", ndjson(documents) + b'{"text": "late", "timestamp": "soon"}\n')
    expect(page.get_by_role("alert")).to_contain_text("soon")
    page.get_by_text("How the file is read", exact=True).click()
    page.get_by_label("On error").select_option("skip")
    expect(page.locator(".notice").first).to_contain_text("1 record will be skipped")
    page.get_by_text("Advanced options").click()
    page.get_by_role("combobox", name="Algorithm").select_option("kmeans")
    page.get_by_label("Restarts").fill("2")
    page.get_by_label("Number of clusters").fill("0")
    press(page, "Find clusters")
    expect(page.get_by_role("alert")).to_contain_text("k")
    page.get_by_label("Number of clusters").fill("2-4")
    press(page, "Find clusters")
    expect(page.locator(".card")).to_have_count(3)
    [model] = daemon.items(f"/v1/corpora/{name}/models")
    assert (model["documents"], model["spec"]["k"], model["spec"]["params"]["restarts"]) == (90, [2, 3, 4], 2)


def upload_stars(page, daemon, name):
    """Gives the documents that an update must leave."""
    daemon.upload(name, samples.themed(6))
    expected = daemon.items(f"/v1/corpora/{name}/documents")
    expected[1]["fields"]["stars"], expected[2]["fields"]["stars"] = 7, 8
    visit(page, f"/upload?corpus={name}")
    choose_file(page, "stars.csv", b"id,stars\nd1,7\nd2,8\nstranger,9\n")
    expect(page.locator(".found")).to_have_text("3 documents read as CSV")
    return expected


def test_some_fields_can_be_updated(page, daemon, name):
    expected = upload_stars(page, daemon, name)
    page.get_by_role("combobox", name="Mode").select_option("update")
    expect(page.get_by_text("These will update")).to_be_visible()
    press(page, "Upload only")
    expect(page.get_by_role("status")).to_contain_text(f"2 updated · 1 skipped in {name}")
    expect(page.get_by_role("status")).to_contain_text("stranger")
    assert daemon.items(f"/v1/corpora/{name}/documents") == expected


@pytest.mark.parametrize("action", ["Upload only", "Find clusters"])
def test_an_upload_that_would_erase_texts_offers_an_update(page, daemon, name, action):
    page.tolerated = ["status of 422"]
    expected = upload_stars(page, daemon, name)
    press(page, action)
    expect(page.get_by_role("alert")).to_contain_text("would erase")
    press(page, "Update only what the file gives")
    expect(page.get_by_role("status")).to_contain_text("2 updated · 1 skipped")
    expect(page.locator(".command")).to_contain_text("mode=update")
    assert daemon.items(f"/v1/corpora/{name}/documents") == expected
    press(page, "Find clusters")
    expect(page).to_have_url(re.compile("#/models/"))
    expect(page.get_by_role("alert")).to_contain_text("2 updated")


def test_a_job_can_be_cancelled(page, daemon, name):
    daemon.upload(name, samples.mentions())
    endless = {"algorithm": "kmeans", "k": list(range(50, 200)), "params": {"restarts": 1000}}
    job = daemon.call("POST", f"/v1/corpora/{name}/models", json=endless)["id"]
    try:
        visit(page, f"/jobs/{job}")
        expect(page.get_by_role("progressbar")).to_be_visible()
        press(page, "Cancel")
        expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()
    finally:
        daemon.post(f"/v1/jobs/{job}/cancel")


def test_a_key_is_asked_for_and_things_can_be_deleted(page):
    page.tolerated = ["status of 401"]
    with Daemon("--api-key", "a-key-for-this-test") as locked:
        locked.session.headers["Authorization"] = "Bearer a-key-for-this-test"
        locked.upload("notes", samples.themed())
        locked.fit("notes")
        page.goto(locked.url)
        page.get_by_label("API key").fill("mistaken")
        press(page, "Continue")
        expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")
        page.get_by_label("API key").fill("a-key-for-this-test")
        press(page, "Continue")
        for section, thing in (("Jobs", "job 1"), ("Models", "model 1"), ("Corpora", "corpus notes")):
            page.get_by_role("link", name=section).click()
            press(page, f"Delete {thing}")
            press(page, "Delete")
            expect(page.get_by_text(f"No {section.lower()} yet")).to_be_visible()
            assert locked.items(f"/v1/{section.lower()}") == []
        press(page, "curl")
        expect(page.locator("dialog")).to_contain_text("$KINDRED_API_KEY")
        assert "a-key-for-this-test" not in page.content()


def test_the_curl_calls_run_as_shown(page, daemon, name):
    daemon.upload(name, [{"id": "a", "text": "it's late"}, {"id": "b", "text": "on time"}])
    visit(page, f"/corpora/{name}?q=it's")
    press(page, "curl")
    command = page.locator(".command", has_text="/documents").text_content()
    reply = json.loads(subprocess.check_output(f"{command} -s --noproxy '*'", shell=True))
    assert [item["id"] for item in reply["items"]] == ["a"]


def test_a_dead_link_leads_back(page):
    page.tolerated = ["status of 404"]
    visit(page, "/models/999999")
    page.get_by_role("link", name="Back to the start").click()
    expect(page).to_have_url(re.compile("#/$"))
    expect(page.locator(".drop")).to_be_visible()
