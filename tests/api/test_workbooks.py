"""A workbook gives the documents that its CSV gives."""

import csv
import gzip
import io
import random
import shutil
import subprocess
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl.comments import Comment
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from support.daemon import Daemon
from support.workbooks import by_openpyxl, ods, ods_row, saved, xlsx_parts, xlsx_row, zipped

PIECES = ["late again", 'a "free" drink', "one, two", "東京", "👍🏽", "a\nb", "<b> & c", "two  spaces", "a_b"]
NOTES = [["id", "text"], [1, "the seat was fine"], [2, "the bag was lost"]]


def documents(daemon, name):
    return daemon.items(f"/v1/corpora/{name}/documents")


def refusal(daemon, body, **query):
    return daemon.post("/v1/corpora/refused/documents", data=body, params=query).json()


def reviews(count=60):
    draw = random.Random(count)
    rows = [["Review ID", "Comment", "Created", "Day", "Clock", "Score", "Stars", "Verified", "Code", "Note"]]
    for n in range(count):
        when = datetime(1999, 1, 1) + timedelta(seconds=draw.randrange(10**9))
        text = " ".join(draw.choices(PIECES, k=4))
        values = [when.date(), when.time(), draw.randrange(-(10**5), 10**5) / 1000, n % 5, n % 2 == 0]
        values += [f"0{n}", "seen"]
        rows.append([str(570306133677760513 + n), text, when, *(draw.choice([v, v, None]) for v in values)])
    return [["Reviews, all stores"], [], *rows]


def assert_like_its_csv(daemon, name, rows, body):
    table = io.StringIO()
    csv.writer(table).writerows([*row, *[None] * (max(map(len, rows)) - len(row))] for row in rows)
    expected = daemon.upload(f"{name}-csv", table.getvalue().encode())
    reply = daemon.upload(name, body)
    for key in ("received", "id_field", "text_field", "time_field", "fields", "warnings"):
        assert reply[key] == expected[key]
    assert documents(daemon, name) == documents(daemon, f"{name}-csv")


@pytest.mark.parametrize("from_1904", [False, True])
def test_written_by_openpyxl(daemon, name, from_1904):
    book = by_openpyxl(Reviews=reviews())
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    assert_like_its_csv(daemon, name, reviews(), saved(book))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_written_by_libreoffice(daemon, name, tmp_path, kind):
    rows = reviews()
    book = by_openpyxl(Secret=NOTES, Reviews=rows)
    book["Secret"].sheet_state, book.active, sheet = "hidden", 1, book["Reviews"]
    sheet["B4"].comment = Comment("not part of the text", "reader")
    sheet["G4"], rows[3][6] = "=2+2", 4
    sheet["G5"], rows[4][6] = "=1/0", "#DIV/0!"
    sheet["J4"], rows[3][9] = '="se"&"en"', "seen"
    sheet["I4"], sheet["I4"].number_format, rows[3][8] = 501, "00000", "00501"
    book.save(tmp_path / "book.xlsx")
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless", "--convert-to"]
    subprocess.run([*command, kind, "--outdir", "out", "book.xlsx"], cwd=tmp_path, check=True)
    assert_like_its_csv(daemon, name, rows, (tmp_path / f"out/book.{kind}").read_bytes())


def test_larger_than_is_kept_in_memory(daemon, name):
    texts = [f"note {n} " + "on the delay " * 100 for n in range(1500)]
    rows = xlsx_row("text") + "".join(xlsx_row(f'<c t="s"><v>{n}</v></c>') for n in reversed(range(1500)))
    daemon.upload(name, zipped(xlsx_parts(rows, "".join(f"<si><t>{text}</t></si>" for text in texts))))
    assert [item["text"] for item in documents(daemon, name)] == texts[::-1]


def test_in_a_form_gzipped_or_zipped(daemon, name):
    body = saved(by_openpyxl(Notes=NOTES))
    for sent in (
        {"files": {"file": ("notes.csv", body)}},
        {"data": gzip.compress(body)},
        {"data": zipped({"a.xlsx": body})},
    ):
        reply = daemon.call("POST", f"/v1/corpora/{name}/documents", **sent)
        assert (reply["input"], reply["sheet"], reply["received"], reply["total"]) == ("xlsx", "Notes", 2, 2)


def test_the_first_visible_sheet_with_a_table_is_read(daemon, name):
    cover = [["Quarterly report"], [], ["Date", date(2024, 1, 9)], ["Rows", 2], ["Region", "North"]]
    book = by_openpyxl(Cover=cover, Empty=[], Old=NOTES[:2], Notes=NOTES, Reviews=reviews())
    book["Old"].sheet_state = "hidden"
    reply = daemon.upload(name, saved(book), dry_run="true")
    assert (reply["sheet"], reply["received"]) == ("Notes", 2)
    assert "`Reviews`" in reply["warnings"][0]
    for sheet, count in (("reviews", 60), ("Old", 1)):
        assert daemon.upload(name, saved(book), dry_run="true", sheet=sheet)["received"] == count
    problem = refusal(daemon, saved(book), sheet="Other")
    assert problem["code"] == "unknown_sheet" and "`Notes`" in problem["detail"]


def test_a_long_id_is_whole_or_refused(daemon, name):
    assert (
        refusal(daemon, saved(by_openpyxl(A=[["id", "text"], [570306133677760513, "a"]])))["code"]
        == "rounded_ids"
    )
    for rounded in (["17890000000000000"], ["1234567890123450", "1234567890123460"]):
        rows = xlsx_row("id", "text") + "".join(xlsx_row(f"<c><v>{id}</v></c>", "a") for id in rounded)
        assert refusal(daemon, zipped(xlsx_parts(rows)))["code"] == "rounded_ids"
    stored = ["570306133677760513", "1.23456789012345E+14", "7.0"]
    rows = xlsx_row("id", "text") + "".join(xlsx_row(f"<c><v>{id}</v></c>", "a") for id in stored)
    daemon.upload(name, zipped(xlsx_parts(rows)))
    assert [item["id"] for item in documents(daemon, name)] == ["570306133677760513", "123456789012345", "7"]


def test_numbers_do_not_depend_on_a_decimal_mark(daemon, name):
    daemon.upload(name, b"id;text;score\n1;a;0,5\n")
    daemon.upload(name, saved(by_openpyxl(A=[["id", "text", "score"], [2, "b", 1.234]])))
    assert documents(daemon, name)[1]["fields"] == {"score": 1.234}


def test_an_error_names_its_row(daemon):
    rows = [["text", "timestamp"], ["a\nb\nc", datetime(2024, 1, 9)], [], ["d", "soon"]]
    assert "line 4" in refusal(daemon, saved(by_openpyxl(A=rows)))["detail"]


def test_a_date_takes_its_time_of_day(daemon, name):
    daemon.upload(
        name,
        saved(by_openpyxl(A=[["text", "Date", "Time"], ["a", date(2024, 2, 1), time(8, 5)]])),
        tz="+01:00",
    )
    assert documents(daemon, name)[0]["timestamp"] == "2024-02-01T07:05:00Z"


def test_a_formula_without_its_value_gets_a_warning(daemon, name):
    reply = daemon.upload(name, saved(by_openpyxl(A=[["text", "sum"], ["a", "=1+1"]])))
    assert "Formulas" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("code", "stored", "expected"),
    [
        ("dd/mm/yyyy", "59", "1900-02-28"),
        ("dd/mm/yyyy", "61", "1900-03-01"),
        ("[$-409]mmm\\-yy;@", "45292", "2024-01-01"),
        ("yyyy-mm-dd hh:mm", "45292.999999999", "2024-01-02 00:00:00"),
        ("h:mm AM/PM", "0.75", "18:00:00"),
        ("[h]:mm", "1.5", "36:00:00"),
        ('0.0 "days"', "3.5", 3.5),
        ("[Red]0\\h", "3", 3),
        ("0.00E+00", "1.1000000000000001", 1.1),
        ("General", "45292", 45292),
        ("00000", "501", "00501"),
    ],
)
def test_formats(daemon, name, code, stored, expected):
    rows = xlsx_row("text", "value") + xlsx_row("a", f'<c s="1"><v>{stored}</v></c>')
    daemon.upload(name, zipped(xlsx_parts(rows, formats=[code])), time_field="none")
    assert documents(daemon, name)[0]["fields"] == {"value": expected}


def test_rich_and_escaped_texts(daemon, name):
    runs = "<r><rPr><b/></rPr><t>東京</t></r>\n<r><t> is far</t></r><rPh><t>トウキョウ</t></rPh>"
    cells = [
        '<c t="s"><v>0</v></c>',
        f'<c t="inlineStr"><is>{runs}</is></c>',
        "a_x000D_\nb_x005F_x000D_ _xD83D__xDC4D_",
    ]
    daemon.upload(name, zipped(xlsx_parts("".join(map(xlsx_row, ["text", *cells])), f"<si>{runs}</si>")))
    assert [item["text"] for item in documents(daemon, name)] == [
        "東京 is far",
        "東京 is far",
        "a\r\nb_x000D_ 👍",
    ]


def test_repeated_cells_and_rows(daemon, name):
    twice = '<table:table-cell table:number-columns-repeated="2" office:value="7"/>'
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = ods_row("text", "a", "b", rest) + ods_row('x<text:s text:c="2"/>y<text:tab/>z', twice, repeats=3)
    daemon.upload(name, ods(rows + ods_row(rest, repeats=1048000)))
    assert [(item["text"], item["fields"]) for item in documents(daemon, name)] == [
        ("x  y\tz", {"a": 7, "b": 7})
    ] * 3


def with_sheet(xml):
    return zipped({**xlsx_parts(""), "xl/worksheets/sheet1.xml": xml})


REFUSED = {
    "old .xls": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
    "is encrypted": ods("", "<manifest:encryption-data/>"),
    "document type": with_sheet('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'),
    "undefined entity": with_sheet("<a>&b;</a>"),
    "too deep": with_sheet("<a>" * 10**6),
    "text is missing": zipped(xlsx_parts(xlsx_row('<c t="s"><v>0</v></c>'))),
    "cut short": zipped(xlsx_parts(""))[:-30],
    "nothing in any": zipped(xlsx_parts("")),
    "beyond column": ods(ods_row("a", repeats=10**9)),
    "once unzipped": ods(ods_row("a" * 1000, repeats=10**7)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause(daemon, cause):
    assert cause in refusal(daemon, REFUSED[cause])["detail"]


def test_a_shared_text_counts_each_time_it_is_used():
    rows = xlsx_row("text") + xlsx_row('<c t="s"><v>0</v></c>') * 200
    with Daemon("--max-body-bytes", "100000") as small:
        assert (
            refusal(small, zipped(xlsx_parts(rows, f"<si><t>{'a' * 1000}</t></si>")))["code"]
            == "body_too_large"
        )


def test_a_pivot_table_is_read_only_if_there_is_no_other(daemon, name):
    pivot = [["Status", "Count", "Share"], ["open", 4, 0.4], ["closed", 6, 0.6]]
    notes = [[f"This is what note {n} says"] for n in range(8)]
    assert daemon.upload(name, saved(by_openpyxl(Pivot=pivot, Data=NOTES)), dry_run="true")["sheet"] == "Data"
    book = by_openpyxl(Before=notes, Pivot=pivot, After=notes, Again=pivot + pivot[1:])
    assert daemon.upload(name, saved(book), dry_run="true")["sheet"] == "Pivot"
