"""Files as users have them. The exports are model-written mentions of an invented airline."""

import base64
import csv
import gzip
import io
import json
import random
import struct
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import ANY
from zoneinfo import ZoneInfo

import pytest
from support import data

EXPORTS = Path(__file__).parents[1] / "fixtures" / "exports"
EXPECTED = [json.loads(line) for line in (EXPORTS / "expected.jsonl").read_text("utf-8").splitlines()]
CURL = {"Content-Type": "application/x-www-form-urlencoded"}
LAYOUTS = {
    "bluesky.json": "bluesky",
    "listening_title_rows.csv": "table",
    "listening_utf16.tsv": "table",
    "mastodon.json": "mastodon",
    "spreadsheet_semicolons.csv": "table",
    "x_archive_tweets.js": "x_archive",
    "x_v1.jsonl": "x_v1",
    "x_v2_pages.jsonl": "x_v2",
}


def path(name):
    return f"/v1/corpora/{name}/documents"


def mentions(daemon, name):
    """Without fields, and with Bluesky's addresses cut down to their ids."""
    return [
        {"id": item["id"].split("/")[-1], "timestamp": item["timestamp"], "text": item["text"]}
        for item in daemon.items(path(name))
    ]


def write_table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("file", LAYOUTS)
def test_every_export_gives_the_same_mentions(daemon, name, file):
    body = (EXPORTS / file).read_bytes()
    halves = gzip.compress(body[:501]) + gzip.compress(body[501:])
    ways = [
        {"data": body, "headers": CURL},
        {"data": halves},
        {"data": gzip.compress(body), "headers": {"Content-Encoding": "gzip", "Content-Type": "text/plain"}},
        {"files": {"file": (file, body)}},
        {"files": {"file": (file + ".gz", halves, "application/octet-stream")}},
    ]
    for number, way in enumerate(ways):
        assert daemon.call("POST", path(f"{name}-{number}"), **way)["layout"] == LAYOUTS[file]
        assert mentions(daemon, f"{name}-{number}") == EXPECTED


@pytest.mark.parametrize("file", [file for file, layout in LAYOUTS.items() if layout == "table"])
def test_tables_saved_again(daemon, name, file):
    text = (EXPORTS / file).read_bytes().decode("utf-16" if "utf16" in file else "utf-8-sig")
    rows = list(
        csv.reader(io.StringIO(text), delimiter={"u": "\t", "s": ";", "t": ","}[file.split("_")[1][0]])
    )
    padded = [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]
    for number, (delimiter, charset) in enumerate([(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")]):
        daemon.upload(f"{name}-{number}", write_table(padded, delimiter=delimiter).encode(charset), CURL)
        assert mentions(daemon, f"{name}-{number}") == EXPECTED


def test_a_hidden_character_set_is_refused_by_name(daemon, name):
    body = (EXPORTS / "spreadsheet_semicolons.csv").read_text("utf-8").encode("cp1252", "replace")
    problem = daemon.post(path(name), data=body).json()
    assert problem["code"] == "invalid_charset"
    assert "Line 3" in problem["detail"] and "charset=" in problem["detail"]
    assert daemon.get(f"/v1/corpora/{name}").status_code == 404
    daemon.upload(name, body, charset="windows-1252")
    assert mentions(daemon, name)[1]["text"] == EXPECTED[1]["text"].replace("🧳", "?")


def test_gzip_that_is_cut_short_stores_nothing(daemon, name):
    body = gzip.compress((EXPORTS / "x_v1.jsonl").read_bytes())
    assert daemon.post(path(name), data=body[:-4]).json()["code"] == "malformed_gzip"
    assert daemon.get(f"/v1/corpora/{name}").status_code == 404


def test_a_dry_run_says_what_was_understood(daemon, name):
    reply = daemon.upload(name, (EXPORTS / "listening_title_rows.csv").read_bytes(), dry_run="true")
    assert [reply[f"{role}_field"] for role in ("id", "text", "time")] == ["Resource Id", "Full Text", "Date"]
    assert reply["fields"] == [{"name": "Sentiment", "type": "text"}, {"name": "Reach", "type": "number"}]
    assert daemon.get(f"/v1/corpora/{name}").status_code == 404


@pytest.mark.parametrize("file", ["protein.csv", "wine.csv", "soybean.csv", "shapes/spiral.csv"])
def test_public_tables_match_pythons_reading(daemon, name, file):
    def typed(cell):
        try:
            return float(cell)
        except ValueError:
            return cell

    daemon.upload(name, data.path(file).read_bytes(), CURL)
    expected = [{key: typed(cell) for key, cell in row.items() if cell != "?"} for row in data.table(file)]
    assert [item["fields"] for item in daemon.items(path(name))] == expected


def test_the_published_airline_table(daemon, name):
    daemon.upload(name, data.path("airline_sample.csv").read_bytes(), CURL)
    assert {
        item["id"]: (item["text"], datetime.fromisoformat(item["timestamp"]))
        for item in mentions(daemon, name)
    } == {
        row["tweet_id"]: (row["text"], datetime.strptime(row["tweet_created"], "%Y-%m-%d %H:%M:%S %z"))
        for row in data.table("airline_sample.csv")
    }


PIECES = [
    "bag",
    "late",
    " ",
    " ",
    ",",
    ";",
    "\t",
    "|",
    '"',
    "'",
    "\n",
    "\r\n",
    "@a",
    "=1",
    "é",
    "行李",
    "🧳",
    "\\",
    "NA",
    "7",
]
DATE_FORMATS = [
    "%Y-%m-%dT%H:%M:%S%z",
    "%Y-%m-%d %H:%M:%S",
    "%a %b %d %H:%M:%S %z %Y",
    "%d.%m.%Y %H:%M:%S",
    "%d/%m/%y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d-%b-%Y %I:%M:%S%p",
    "%B %d, %Y %H:%M:%S",
    1,
    1000,
]


def invent_documents(chance, count):
    """The last one shows the order of a date, being from a 20th, and the decimal mark."""
    start = datetime(2023, 4, 1, tzinfo=UTC)
    documents = []
    for number in range(count):
        last = number == count - 1
        time = start + timedelta(
            days=19 if last else chance.randrange(150), seconds=chance.randrange(30000, 50000)
        )
        fields = {"score": 0.5 if last else round(chance.uniform(-1e4, 1e4), 3), "code": f"0{number}"}
        if number and chance.random() < 0.2 and not last:
            del fields["score"]
        documents.append(
            {
                "id": chance.choice([f"00{number}", str(1612345678901234561 + number), f"a/{number}"]),
                "text": "".join(chance.choices(PIECES, k=chance.randrange(1, 30))),
                "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ"),
                "fields": fields,
            }
        )
    return documents


def in_random_dialect(chance, documents, zone):
    date_format, marks = chance.choice(DATE_FORMATS), chance.choice([".", ",", ".,", ",.", ",\u00a0"])
    missing = chance.choice(["", "NA", "#N/A", "nan"])

    def cells(document):
        time = datetime.fromisoformat(document["timestamp"]).astimezone(zone)
        score = document["fields"].get("score")
        return [
            document["id"],
            document["text"],
            time.strftime(date_format)
            if isinstance(date_format, str)
            else int(time.timestamp()) * date_format,
            missing if score is None else f"{score:,}".translate({ord("."): marks[0], ord(","): marks[1:]}),
            document["fields"]["code"],
        ]

    names = [
        ["ID", "Tweet Id", "id "],
        ["text", "Full Text", "CONTENT"],
        ["Date", "created_at"],
        ["score"],
        ["code"],
    ]
    order = chance.sample(range(5), 5)
    rows = [[row[i] for i in order] for row in [[*map(chance.choice, names)], *map(cells, documents)]]
    if chance.random() < 0.3:
        rows = [[number - 1 if number else "", *row] for number, row in enumerate(rows)]
    rows.insert(chance.randrange(1, len(rows) + 1), chance.choice([[], [""] * len(rows[0])]))
    rows = chance.choice([[], [["Mentions"], []], [["Report", "Weekly"], ["Date", "9 Jan 2023"]]]) + rows
    dialect = {
        "delimiter": chance.choice(",;\t|"),
        "quoting": chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    ending = chance.choice(["\n", "\r\n", "\r"])
    text = "".join(write_table([row], **dialect)[:-2] + ending for row in rows)
    return text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))


@pytest.mark.parametrize("seed", range(60))
def test_a_random_dialect_comes_back_the_same(daemon, name, seed):
    chance = random.Random(seed)
    documents = invent_documents(chance, 3000 if seed % 20 == 0 else chance.randrange(1, 25))
    zone = chance.choice(["UTC", "Europe/Berlin", "America/Los_Angeles"])
    body = in_random_dialect(chance, documents, ZoneInfo(zone))
    daemon.upload(name, body, chance.choice([CURL, {"Content-Type": "text/csv"}]), tz=zone)
    documents = [{**document, "derived": ANY} for document in documents]
    assert daemon.items(path(name)) == documents


@pytest.mark.parametrize("shape", ["json", "ndjson", "csv"])
def test_our_own_listing_uploads_unchanged(daemon, name, shape):
    documents = invent_documents(random.Random(1), 200)
    documents[0] |= {"vector": base64.b64encode(struct.pack("<2f", 0.1, -2)).decode(), "counts": {"a, b": 2}}
    documents[1]["fields"] |= {"text": "NA", "user.name": "", "flag": True, "long": 1612345678901234561}
    documents += [{"id": "-1"}, {"id": "blank", "text": ""}]
    daemon.upload(name, documents)
    download = daemon.get(path(name), params={"limit": 1000} if shape == "json" else {"format": shape})
    daemon.upload(f"{name}-again", download.content, CURL)
    assert daemon.items(path(f"{name}-again")) == daemon.items(path(name))


@pytest.mark.parametrize(
    "body",
    [
        {"flowers": [{"petals": 4}, {"petals": 5}]},
        {"hits": {"total": 1, "hits": [{"n": 1}]}},
        {"texts": ["a", "b"]},
    ],
)
def test_an_unknown_wrapper_is_not_taken_for_a_document(daemon, name, body):
    reply = daemon.post(path(name), json=body)
    assert reply.status_code == 422 and "records_field=" in reply.json()["detail"]
    assert daemon.upload(name, [body], text_field="none")["total"] == 1


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ([{"complaint": "my bag went to Oslo"}] * 3, "text_field="),
        ([{"text": "a", "embedding": [0.5] * 8}], "`vector`"),
        ([{"texts": ["a", "b"], "language": "en"}], "records_field="),
        ([{"id": "request", "data": [{"n": 1}]}], "records_field="),
        ([{"x": "1.5"}, {"x": "2"}], "all numbers"),
        (b"id,x\n1,1e3\n2,inf\n", "`inf`"),
        (b"id,x\n1,(1.50)\n2,2.25\n3,(0.75)\n", "`(1.50)`"),
    ],
)
def test_a_field_that_was_probably_meant_otherwise_is_pointed_out(daemon, name, body, hint):
    assert [hint in warning for warning in daemon.upload(name, body)["warnings"]] == [True]


def test_a_guessed_id_column_that_repeats_is_refused(daemon, name):
    tickets = [{"status_id": n % 2, "body": f"ticket {n}"} for n in range(9)]
    assert daemon.post(path(name), json=tickets).json()["code"] == "repeated_ids"
    assert daemon.upload(name, tickets[:2] * 4)["total"] == 2
    assert daemon.upload(name, tickets, id_field="status_id")["total"] == 2
    assert daemon.upload(name, tickets, id_field="none")["added"] == 9


def test_an_id_column_that_names_something_else_is_warned_of(daemon, name):
    reviews = [{"id": n % 2, "text": f"review {n}"} for n in range(9)]
    (warning,) = daemon.upload(name, reviews)["warnings"]
    assert "At least 7" in warning
    assert daemon.upload(name, reviews[:2])["warnings"] == []


@pytest.mark.parametrize("size", [1, 15, 64, 128, 129, 700])
def test_counts_come_back_in_order_of_their_bytes(daemon, name, size):
    chance = random.Random(size)
    starts = ["", "a", "é", "longword", "longwords"]
    terms = {
        chance.choice(starts) + "".join(chance.choices("ab~", k=chance.randrange(7))) for _ in range(9999)
    }
    counts = {term: n + 1 for n, term in enumerate(chance.sample(sorted(terms), size))}
    daemon.upload(name, [{"counts": counts}])
    assert list(daemon.items(path(name))[0]["counts"].items()) == sorted(counts.items())


def form_part(content, disposition='name="file"; filename="a.CSV"'):
    return f"--b\r\nContent-Disposition: form-data; {disposition}\r\n\r\n{content}\r\n"


def post_form(daemon, name, form, parameters="boundary=b"):
    headers = {"Content-Type": f"multipart/form-data; {parameters}"}
    return daemon.request("POST", path(name), data=form.encode(), headers=headers)


@pytest.mark.parametrize(
    ("form", "parameters"),
    [
        (form_part("k,v\na,b") + "--b--\r\n", "boundary=b"),
        (form_part("k,v\na,b") + "--b--", "boundary=b; charset=UTF-8"),
        (form_part("k,v\na,b", "name=file; filename=a.csv") + "--b--\r\n", 'boundary="b"'),
        ("before\r\n" + form_part("k,v\na,b") + "--b--\r\n\r\nafter", "Boundary=b"),
    ],
)
def test_the_file_name_in_a_form_tells_the_format(daemon, name, form, parameters):
    assert post_form(daemon, name, form, parameters).json()["input"] == "csv"
    assert [item["fields"] for item in daemon.items(path(name))] == [{"k": "a", "v": "b"}]


def test_a_form_too_large_for_memory_is_read_to_its_last_row(daemon, name):
    texts = [f"{n} " + "lost bag " * 1000 + "end" for n in range(150)]
    post_form(daemon, name, form_part("\n".join(["text", *texts])) + "--b--\r\n")
    assert [item["text"] for item in daemon.items(path(name))] == texts


@pytest.mark.parametrize(
    ("form", "code"),
    [(2 * form_part("text\na") + "--b--", "several_parts"), (form_part("text\na"), "malformed_form")],
)
def test_a_form_must_have_one_whole_part(daemon, name, form, code):
    assert post_form(daemon, name, form).json()["code"] == code
