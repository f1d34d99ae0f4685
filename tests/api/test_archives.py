"""Zip archives, and bodies compressed with xz or Zstandard."""

import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
from pathlib import Path

import pytest
import zstandard
from support.daemon import Daemon, ndjson
from support.workbooks import zipped

EXPORTS = Path(__file__).parents[1] / "fixtures" / "exports"
LITTER = {
    "export/": "",
    "__MACOSX/export/._a.csv": b"\0\5\26\7",
    "export/.DS_Store": b"\0\0\0\1Bud1",
    "README.txt": "Hi",
}
PACKERS = {
    "xz": lzma.compress,
    "zst": zstandard.compress,
    "zip": lambda body: zipped({"posts.jsonl": body}),
}


def documents(daemon, name):
    return daemon.items(f"/v1/corpora/{name}/documents")


def refusal(daemon, body, **query):
    return daemon.post("/v1/corpora/refused/documents", data=body, params=query).json()


@pytest.mark.parametrize("kind", PACKERS)
def test_a_packed_file_is_read_like_the_plain_one(daemon, name, kind):
    for number, export in enumerate(["x_v2_pages.jsonl", "listening_utf16.tsv"]):
        plain = (EXPORTS / export).read_bytes()
        body = zipped({**LITTER, f"export/März {export}": plain}) if kind == "zip" else PACKERS[kind](plain)
        daemon.upload(f"{name}-{number}", plain)
        daemon.call("POST", f"/v1/corpora/{name}-{number}p/documents", files={"file": ("download", body)})
        assert documents(daemon, f"{name}-{number}p") == documents(daemon, f"{name}-{number}")


@pytest.mark.parametrize("kind", PACKERS)
def test_a_long_body_is_whole_or_refused(daemon, name, kind):
    lines = ndjson({"text": f"note {n} " + "on the delay " * 30} for n in range(3000))
    body = PACKERS[kind](lines)
    assert daemon.upload(name, body, dry_run="true")["received"] == 3000
    assert refusal(daemon, body[:-9], on_error="skip")["code"] == "malformed_archive"
    if kind != "zip":
        assert daemon.upload(name, body * 2, dry_run="true")["received"] == 6000


def test_only_the_posts_of_an_x_archive_are_read(daemon, name):
    def part(number):
        tweet = {
            "id_str": f"{number}1",
            "full_text": "late &amp; cold",
            "created_at": "Mon Jan 09 08:05:00 +0000 2023",
        }
        return f"window.YTD.tweets.part{number} = {json.dumps([{'tweet': tweet}])}"

    files = {"data/tweets.js": part(1), "data/tweets-part1.js": part(2), "data/deleted-tweets.js": part(3)}
    files |= {
        "data/like.js": "window.YTD.like.part0 = []",
        "assets/a.json": "{}",
        "data/tweets_media/1.jpg": b"\xff",
    }
    reply = daemon.upload(name, zipped(files))
    assert (reply["layout"], reply["files"]) == ("x_archive", 2)
    assert [(item["id"], item["text"]) for item in documents(daemon, name)] == [
        ("11", "late & cold"),
        ("21", "late & cold"),
    ]


def test_each_file_is_read_in_its_own_way(daemon, name):
    files = {
        "a.csv": "id,text,stars\n1,late,2",
        "b.csv": "Monthly report;;\ntext;town;id\ncold;Köln;2\n".encode("utf-16"),
        "c.json.gz": gzip.compress(b'[{"id": "3", "text": "fine", "stars": 5}]'),
        "d.json": "[]",
    }
    reply = daemon.upload(name, zipped({**LITTER, **files}))
    assert (reply["files"], reply["text_field"], [field["name"] for field in reply["fields"]]) == (
        4,
        "text",
        ["stars", "town"],
    )
    assert [(item["id"], item["text"], item["fields"]) for item in documents(daemon, name)] == [
        ("1", "late", {"stars": 2}),
        ("2", "cold", {"town": "Köln"}),
        ("3", "fine", {"stars": 5}),
    ]


def test_a_guessed_id_loses_no_row_of_another_file(daemon, name):
    files = {
        f"{what}.csv": f"Case ID,text\n1,the {what} came late\n2,the {what} was cold\n"
        for what in ("tea", "soup")
    }
    assert daemon.upload(name, zipped(files))["total"] == 4


def test_files_of_different_kinds_need_a_choice(daemon, name):
    body = zipped(
        {
            "x/posts-1.csv": "id,text\n1,a\n",
            "x/posts-2.csv": "id,text\n2,b\n",
            "x/users.csv": "id,age\n1,30\n",
        }
    )
    problem = refusal(daemon, body)
    assert problem["code"] == "mixed_files" and "`x/users.csv`" in problem["detail"]
    assert "`x/posts-1.csv`" in refusal(daemon, body, file="other.csv")["detail"]
    assert daemon.upload(name, body, file="posts-*")["total"] == 2


def with_directory_field(body, offset, layout, value):
    changed = bytearray(body)
    struct.pack_into(layout, changed, body.index(b"PK\1\2") + offset, value)
    return bytes(changed)


ONE_FILE = zipped({"a.csv": "text\n" + "late\n" * 100}, zipfile.ZIP_STORED)
REFUSED = {
    "encrypted": with_directory_field(ONE_FILE, 8, "<H", 1),
    "larger than it says": with_directory_field(zipped({"a.csv": "text\nlate\n"}), 24, "<I", 4),
    "CRC": ONE_FILE.replace(b"late", b"gate"),
    "`b.png`": zipped({"a.png": "a", "b.png": "b"}),
    "within an archive": zipped({"a.zip": ONE_FILE}),
    "File `b.json`": zipped({"a.json": '{"text": "a"}', "b.json": '{"text": '}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause(daemon, cause):
    # Newer versions of libzip notice a wrong size themselves.
    assert any(words in refusal(daemon, REFUSED[cause])["detail"] for words in (cause, "inconsistent"))


def test_a_tar_is_refused_by_name(daemon):
    body = io.BytesIO()
    with tarfile.open(fileobj=body, mode="w:gz") as archive:
        archive.add(EXPORTS / "x_v1.jsonl", "a.jsonl")
    assert "tar" in refusal(daemon, body.getvalue())["detail"]


def test_the_limit_is_on_all_that_is_unpacked():
    lines = b'{"text": "late"}\n' * 4000
    bodies = [pack(lines * 2) for pack in PACKERS.values()]
    bodies += [
        zipped({"a.json": lines, "b.json": lines}),
        zipped({f"{n}.json.gz": gzip.compress(lines) for n in "ab"}),
    ]
    with Daemon("--max-body-bytes", "100000") as small:
        assert [refusal(small, body)["code"] for body in bodies] == ["body_too_large"] * 5


def cases(column, numbers, said="was late"):
    return f"{column},What happened\n" + "".join(f"{n},the tram of day {n} {said}\n" for n in numbers)


def test_files_that_overlap_give_what_uploading_them_in_turn_gives(daemon, name):
    parts = [cases("Case ID", range(6)), cases("Case ID", range(3, 9)), cases("Case ID", [1], "never came")]
    parts.append(parts[-1])
    for part in parts:
        daemon.upload(f"{name}-apart", part.encode())
    expected = {(item["id"], item["text"]) for item in documents(daemon, f"{name}-apart")}
    for _ in range(2):
        daemon.upload(name, zipped({f"{n}.csv": part for n, part in enumerate(parts)}))
        assert {(item["id"], item["text"]) for item in documents(daemon, name)} == expected
    assert len(expected) == 10


def test_files_that_each_number_their_rows_get_a_warning(daemon, name):
    body = zipped({"may.csv": cases("ID", range(30)), "june.csv": cases("ID", range(3), "never came")})
    assert "At least 3 of these documents replaced" in daemon.upload(name, body)["warnings"][-1]
