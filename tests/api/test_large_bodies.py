"""Bodies that are long enough to be unpacked, converted and parsed ahead of their reader."""

import gzip
import lzma
import random
import struct
import zlib

import pytest
import zstandard
from support.daemon import Daemon, ndjson
from support.workbooks import xlsx_parts, xlsx_row, zipped

COUNT = 3000
CHUNK = 128 * 1024  # what the daemon reads at a time
CSV = {"Content-Type": "text/csv"}
TEXTS = [f"née {n} " + "très en retard " * 60 for n in range(COUNT)]
LINES = ndjson({"id": str(n), "text": text} for n, text in enumerate(TEXTS))
PACKERS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "xz": lambda body: lzma.compress(body, preset=0),
    "zstd": zstandard.ZstdCompressor(write_content_size=False).compress,
    "zip": lambda body: zipped({"posts.jsonl": body}),
}


def texts(daemon, name):
    return [item["text"] for item in daemon.items(f"/v1/corpora/{name}/documents", limit=1000)]


def outcome(daemon, body, **options):
    return daemon.post("/v1/corpora/tried/documents?dry_run=true", data=body, **options).json()


@pytest.mark.parametrize("kind", PACKERS)
def test_every_text_arrives_in_order(daemon, name, kind):
    daemon.upload(name, PACKERS[kind](LINES))
    assert texts(daemon, name) == TEXTS


@pytest.mark.concurrent
@pytest.mark.parametrize("kind", PACKERS)
def test_the_first_fault_is_the_one_reported(daemon, kind):
    lines = LINES.splitlines(keepends=True)
    lines[2100] = b'{"text": "\xe9"}\n'
    assert "Line 2101 has bytes" in outcome(daemon, PACKERS[kind](b"".join(lines)))["detail"]
    lines[1800] = b'{"text": late}\n'
    assert "Record 1801, line 1801" in outcome(daemon, PACKERS[kind](b"".join(lines)))["detail"]


@pytest.mark.concurrent
def test_a_table_keeps_its_rows_and_their_lines(daemon, name):
    written = [f'{text}\n"{n}"' for n, text in enumerate(TEXTS)]
    rows = ["text,n\n"] + ['"{}",{}\n'.format(text.replace('"', '""'), n) for n, text in enumerate(written)]
    daemon.upload(name, "".join(rows).encode(), CSV)
    assert texts(daemon, name) == written
    rows = [row.encode() for row in rows]
    rows[2900] = b"\xe9,1\n"
    assert "Line 5800 has bytes" in outcome(daemon, b"".join(rows), headers=CSV)["detail"]
    rows[2600] = b"a,1,2\n"
    assert "Record 2600, line 5200" in outcome(daemon, b"".join(rows), headers=CSV)["detail"]


@pytest.mark.heavy
@pytest.mark.parametrize(("head", "row"), [("text,n\n", "{},1\n"), ("", '{{"text": "{}"}}\n')])
def test_long_records_are_not_read_far_ahead(head, row):
    megabytes, count = 4, 40
    with Daemon() as daemon:
        peaks = []
        for rows in (2, count):
            body = (head + row.format("a long text " * (megabytes * 2**20 // 12)) * rows).encode()
            assert outcome(daemon, body, headers=CSV if head else None)["received"] == rows
            peaks.append(daemon.memory_mb())
        assert peaks[1] - peaks[0] < 5 * megabytes


def test_the_limit_holds_for_what_is_unpacked():
    with Daemon("--max-body-bytes", "2M") as daemon:
        for kind in ("gzip", "xz", "zstd", "zip"):
            assert outcome(daemon, PACKERS[kind](LINES))["code"] == "body_too_large"


@pytest.mark.concurrent
def test_reposts_count_against_the_limit_with_the_body_that_is_read_ahead():
    repost = {"text": "RT @ann: No…", "referenced_tweets": [{"type": "retweeted", "id": "0"}]}
    original = {"id": "0", "text": "No tram. " * 20}
    pages = [
        {"data": [{"id": f"{page}{n}", **repost} for n in range(10, 99)], "includes": {"tweets": [original]}}
        for page in range(1, 401)
    ]
    # A page has about 10 kB, and its reposts take 16 kB more.
    with Daemon("--max-body-bytes", "8M") as daemon:
        assert outcome(daemon, ndjson(pages[:280]))["received"] == 280 * 89
        assert outcome(daemon, ndjson(pages))["code"] == "body_too_large"


def named_member(body, name_length):
    packed = gzip.compress(body)
    return packed[:3] + b"\x08" + packed[4:10] + b"n" * name_length + b"\0" + packed[10:]


def test_gzip_members_may_end_anywhere_in_a_chunk(daemon):
    first, second = b'{"text": "a"}\n', b'{"text": "b"}\n'
    shortest = len(named_member(first, 0))
    for end in range(CHUNK - 24, CHUNK + 24):
        body = named_member(first, end - shortest) + named_member(second, 5) + gzip.compress(b"")
        assert outcome(daemon, body)["received"] == 2


def test_damaged_gzip_is_refused(daemon):
    body, generator = gzip.compress(LINES), random.Random(1)
    wrong_sum = body[:-8] + struct.pack("<I", zlib.crc32(LINES) ^ 1) + body[-4:]
    wrong_length = body[:-4] + struct.pack("<I", len(LINES) + 1)
    cut = [body[:end] for end in (5, 10, *generator.sample(range(len(body)), 3), -8, -1)]
    for damaged in (wrong_sum, wrong_length, body + b"junk", *cut):
        assert outcome(daemon, damaged)["code"] == "malformed_gzip"


def test_zlibs_wrapping_is_taken_as_deflate(daemon):
    headers = {"Content-Encoding": "deflate"}
    assert outcome(daemon, zlib.compress(LINES), headers=headers)["received"] == COUNT
    assert outcome(daemon, zlib.compress(LINES) + b"xx", headers=headers)["code"] == "malformed_gzip"


@pytest.mark.concurrent
def test_a_sheet_is_read_while_the_list_of_sheets_is_being_unpacked(daemon, name):
    parts = xlsx_parts("".join(xlsx_row(text) for text in ["text", *TEXTS]))
    main = next(part for part in parts if part.endswith("workbook.xml"))
    padding = " " * (12 * CHUNK)
    parts[main] = (
        parts[main].replace("<sheets>", f"<sheets>{padding}").replace("</sheets>", f"{padding}</sheets>")
    )
    assert len(parts[main]) > 2 * len(padding)
    daemon.upload(name, zipped(parts))
    assert texts(daemon, name) == TEXTS


def shared_parts(order):
    rows = xlsx_row("text") + "".join(xlsx_row(f'<c t="s"><v>{n}</v></c>') for n in order)
    padded = rows.replace("<row>", f"<row>{' ' * 600}")
    return xlsx_parts(padded, "".join(f"<si><t>{text}</t></si>" for text in TEXTS))


@pytest.mark.concurrent
def test_cells_find_shared_texts_that_are_still_being_read(daemon, name):
    draw = random.Random(1)
    order = [place for n in range(COUNT) for place in (n, draw.randint(0, n))]
    daemon.upload(name, zipped(shared_parts(order)))
    assert texts(daemon, name) == [TEXTS[n] for n in order]


@pytest.mark.concurrent
def test_a_workbooks_first_fault_is_the_one_reported(daemon):
    parts = shared_parts([*range(2500), COUNT, 0])
    sheet, strings = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
    parts[sheet] = parts[sheet].replace("</sheetData>", "</other>")
    assert "a cell's text is missing" in outcome(daemon, zipped(parts))["detail"]
    parts[sheet] = parts[sheet].replace("<v>2400<", "<v>&unknown;<")
    assert f"`{sheet}`: undefined entity" in outcome(daemon, zipped(parts))["detail"]
    for damaged in (parts, shared_parts([0, 1])):
        damaged[strings] = damaged[strings].replace("</sst>", "</other>")
        assert f"`{strings}`: mismatched tag" in outcome(daemon, zipped(damaged))["detail"]


def test_a_damaged_member_of_a_zip_is_refused(daemon):
    whole, draw = zipped({"posts.jsonl": LINES}), random.Random(2)
    start, end = whole.index(b"posts.jsonl") + len("posts.jsonl"), whole.rindex(b"PK\x01\x02")
    for place in draw.sample(range(start, end - 1), 20):
        body = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        assert outcome(daemon, body)["code"] == "malformed_archive"


def test_a_character_may_not_be_cut_short_where_a_chunk_ends(daemon):
    head = (b"a" * 63 + b"\n") * (2 * CHUNK // 64)
    reply = outcome(daemon, head[:-1] + b"\xc3" + head[:CHUNK] + b"\xa9\n")
    assert f"Line {2 * CHUNK // 64} has bytes" in reply["detail"]
