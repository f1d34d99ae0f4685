"""Columns known by what they hold, and a corpus's memory of them. All the files are invented."""

import gzip
import json
import random
import sqlite3
from contextlib import closing

import pytest
from support.daemon import Daemon, ndjson
from support.data import ROOT
from test_roles import saved, stored, table  # noqa: F401

ENGLISH = [
    f"{who} {what}"
    for who in ("The tram", "Our bus", "My train home", "The night ferry")
    for what in (
        "was late again",
        "had no free seat",
        "left a minute early",
        "smelled of smoke",
        "never came",
    )
]
CHINESE = [
    who + what
    for who in ("快递", "客服", "这次发货", "退款")
    for what in ("太慢了", "很满意", "不行", "还可以吧", "真快")
]
SHORT = [
    f"{how} {what}"
    for how in ("Too", "Very", "Not", "Quite")
    for what in ("slow", "good", "loud", "dear", "clean")
]
PEOPLE = [
    f"{first} van {last}"
    for first in ("Ann Marie", "Bo", "Cy", "Di")
    for last in ("Alder", "Birch", "Cedar", "Elm", "Fir")
]
CHOICES = ["Neither agree nor disagree", "I do not know at all"] * 10


def day(n, clock=" 10:00:00"):
    return f"2025-06-{n + 1:02}{clock}"


def rows(make, texts=ENGLISH):
    return [make(n, text) for n, text in enumerate(texts)]


def as_table(records):
    return table(records[0], *(record.values() for record in records))


def roles(reply):
    return tuple(reply[f"{role}_field"] for role in ("id", "text", "time"))


def ticket(n, text):
    return {
        "Case ID": f"C-{n}",
        "Customer ID": 900 + n,
        "Opened": day(n),
        "What happened": text,
        "Tier": "gold",
    }


FLAT = {
    "tracker": (
        rows(
            lambda n, t: {
                "Issue key": f"BUS-{n + 10}",
                "Reporter": PEOPLE[n],
                "Resolved": day(n + 1),
                "Opened": day(n),
                "Due date": day(n + 5),
                "Description": t,
            }
        ),
        ("Issue key", "Description", "Opened"),
    ),
    "service desk": (
        rows(
            lambda n, t: {
                "number": f"INC00{n + 10}",
                "sys_updated_on": day(n + 1),
                "opened_at": day(n),
                "caller": PEOPLE[n],
                "short_description": t,
                "priority": "3 - Moderate",
            }
        ),
        ("number", "short_description", "opened_at"),
    ),
    "complaints": (
        rows(
            lambda n, t: {
                "Date received": day(n, ""),
                "Issue": CHOICES[n],
                "Story": t * (n % 3 == 0),
                "Address": f"{n} rue de la petite gare",
                "Complaint ID": 7000 + n,
            }
        ),
        ("Complaint ID", "Story", "Date received"),
    ),
    "survey": (
        rows(
            lambda n, t: {
                "Start time": day(n),
                "Born": f"1980-01-{n + 1:02}",
                "Is it fair?": CHOICES[n],
                "Why is that?": t,
            },
            SHORT,
        ),
        (None, "Why is that?", "Start time"),
    ),
    "app store": (
        rows(lambda n, t: {"User ID": n, "version": f"4.{n % 12 + 1}.10", "stars": n % 5, "says": t}, SHORT),
        (None, "says", None),
    ),
    "shop": (
        rows(
            lambda n, t: {
                "评论ID": 50 + n,
                "用户昵称": t[::-1] + "的小号",
                "商品名称": "不锈钢电热水壶",
                "评论内容": t,
                "评论时间": day(n),
            },
            CHINESE,
        ),
        ("评论ID", "评论内容", "评论时间"),
    ),
    "unknown words": (rows(lambda n, t: {"甲": n % 2, "乙": t}, CHINESE), (None, "乙", None)),
    "capitals": (
        rows(lambda n, t: {"MAKE": "ACME", "CDESCR": f"{t} and {t}".upper()}),
        (None, "CDESCR", None),
    ),
    "chat": (
        rows(lambda n, t: {"user": f"U{n % 3}", "text": t, "ts": f"17500000{n:02}.000200"}),
        (None, "text", "ts"),
    ),
    "passengers": (
        rows(
            lambda n, t: {"PassengerId": n, "Who": f"{t}, Mr. John", "Boarded": day(n), "Fare": n + 0.5},
            PEOPLE,
        ),
        (None, None, None),
    ),
    "measurements": (
        rows(lambda n, t: {"Sample ID": n, "a": n + 0.1, "b": n + 0.2, "c": n + 0.3, "notes": t * (n < 3)}),
        (None, None, None),
    ),
    "categories": (
        rows(lambda n, t: {"q1": CHOICES[n], "q2": CHOICES[n // 2], "age": n}),
        (None, None, None),
    ),
}
NESTED = {
    "help desk": (
        {
            "users": rows(lambda n, t: {"id": n, "name": t}, PEOPLE),
            "count": 20,
            "tickets": rows(lambda n, t: {"id": n, "description": t, "created_at": day(n)}),
        },
        "tickets",
        ("id", "description", "created_at"),
    ),
    "tracker": (
        {
            "total": 20,
            "issues": rows(
                lambda n, t: {
                    "id": f"{n}",
                    "key": f"B-{n}",
                    "fields": {
                        "description": t,
                        "created": day(n),
                        "creator": {"id": 1, "displayName": PEOPLE[n]},
                    },
                }
            ),
        },
        "issues",
        ("id", "description", "created"),
    ),
    "forum": (
        {
            "kind": "Listing",
            "data": {
                "children": rows(
                    lambda n, t: {
                        "kind": "t3",
                        "data": {"id": f"a{n}", "title": t, "selftext": "", "created_utc": 1750000000.0 + n},
                    }
                )
            },
        },
        "data.children",
        ("data.id", "data.title,data.selftext", "data.created_utc"),
    ),
    "video site": (
        {
            "code": 0,
            "message": "success",
            "data": {
                "replies": rows(
                    lambda n, t: {
                        "ctime": 1750000000 + n,
                        "member": {"id": n, "sign": t},
                        "content": {"message": t},
                    },
                    CHINESE,
                )
            },
        },
        "data.replies",
        (None, "content.message", "ctime"),
    ),
    "status last": (
        {"data": rows(lambda n, t: {"id": n, "words": t}), "message": "ok"},
        "data",
        ("id", "words", None),
    ),
    "chat": (
        {
            "id": 5,
            "channel": {"topic": "All about the trams of our town"},
            "messages": rows(
                lambda n, t: {
                    "id": n,
                    "date": day(n),
                    "text": [t[:5], {"type": "bold", "text": t[5:]}],
                    "text_entities": [{"type": "plain", "text": t}],
                }
            ),
        },
        "messages",
        ("id", "text", "date"),
    ),
    "product page": (
        {
            "product": [
                {
                    "description": "A kettle that boils in a minute",
                    "reviews": rows(lambda n, t: {"stars": 3, "verdict": t}),
                }
            ]
        },
        "product.reviews",
        (None, "verdict", None),
    ),
    "beside others": (
        {"items": [{"sku": 1}], "opinions": rows(lambda n, t: {"said": t})},
        "opinions",
        (None, "said", None),
    ),
    "strings": ({"language": "en", "lines": ENGLISH}, "lines", (None, None, None)),
}


@pytest.mark.parametrize("kind", FLAT)
@pytest.mark.parametrize("write", [as_table, ndjson])
def test_columns_are_known_by_what_they_hold(daemon, name, kind, write):
    records, expected = FLAT[kind]
    assert roles(daemon.upload(name, write(records), {"Content-Type": "text/csv"})) == expected
    assert stored(daemon, name, "text") == [record.get(expected[1]) for record in records]


@pytest.mark.parametrize("kind", NESTED)
def test_the_list_of_records_is_found(daemon, name, kind):
    body, path, expected = NESTED[kind]
    reply = daemon.upload(name, json.dumps(body).encode())
    assert (reply["records_field"], roles(reply), reply["total"]) == (path, expected, 20)
    assert stored(daemon, name, "text") in (ENGLISH, CHINESE)


def test_records_with_texts_keep_their_lists(daemon, name):
    records = rows(lambda n, text: {"problem": text, "replies": [{"body": reply} for reply in ENGLISH]})
    assert daemon.upload(name, ndjson(records))["records_field"] is None
    assert stored(daemon, name, "text") == ENGLISH


def test_rivals_are_named_and_an_option_chooses(daemon, name):
    body = {
        "reviews": rows(lambda n, t: {"liked": t, "disliked": f"{t} too"}),
        "questions": [{"q": ENGLISH[0]}],
    }
    lists, texts = daemon.upload(name, json.dumps(body).encode())["warnings"]
    assert all(word in lists for word in ("`reviews`", "`questions`", "records_field="))
    assert all(word in texts for word in ("`liked`", "`disliked`", "text_field="))
    for options in ({"records_field": "questions"}, {}):
        assert daemon.upload(f"{name}-2", json.dumps(body).encode(), **options)["received"] == 1
    refusal = daemon.post(
        f"/v1/corpora/{name}/documents", json=body, params={"records_field": "review"}
    ).json()
    assert (refusal["code"], refusal["field"]) == ("unknown_field", "records_field")


@pytest.mark.parametrize("seed", range(4))
def test_a_long_list_is_read_alike_however_it_arrives(daemon, name, seed):
    chance = random.Random(seed)
    texts = [f"{chance.choice(ENGLISH)} {n}" for n in range(3000)]
    value = {"data": rows(lambda n, text: {"id": n, "said": text}, texts), "message": "ok"}
    for key in "abc"[:seed]:
        value = {"padding": "x" * chance.randrange(200000), key: chance.choice([value, [value]])}
    body = json.dumps(value).encode()
    cuts = [0, *sorted(chance.sample(range(len(body)), 5)), len(body)]
    members = b"".join(gzip.compress(body[start:end], 1) for start, end in zip(cuts, cuts[1:], strict=False))
    for sent in (body, members):
        assert daemon.upload(name, sent)["total"] == 3000
    assert [item["text"] for item in daemon.items(f"/v1/corpora/{name}/documents", limit=1000)] == texts


def test_chats_that_number_their_messages_alike_lose_none(daemon, name):
    chats = [{"name": "a", "messages": [{"id": 1, "text": text}]} for text in ENGLISH]
    for _ in range(2):
        assert daemon.upload(name, json.dumps({"chats": {"list": chats}}).encode())["total"] == 20


def test_a_wrong_guess_of_an_id_loses_no_row(daemon, name, saved):  # noqa: F811
    names = ["Route ID", "What happened"]
    assert daemon.upload(name, saved(names, *enumerate(ENGLISH[:5])))["id_field"] == "Route ID"
    later = saved(names, [0, ENGLISH[0]], [1, "Other"], [9, "New"], [9, "Newer"], [9, "Newer"])
    for added in (4, 0):
        reply = daemon.upload(name, later)
        assert reply["added"] == added and "3 of these" in reply["warnings"][0]
    assert daemon.upload(name, saved(names, [1, "Edited"]), id_field="Route ID")["updated"] == 1
    assert daemon.upload(name, saved(names, [1, "Edited again"]))["updated"] == 1


def test_a_guess_is_remembered_for_a_single_row(daemon, name, saved):  # noqa: F811
    first = daemon.upload(name, saved(list(ticket(0, "")), *(row.values() for row in rows(ticket))))
    later = daemon.upload(name, saved(list(ticket(0, "")), ["C-77", 5, "unknown", "Thanks", ENGLISH[0]]))
    assert roles(first) == roles(later) == ("Case ID", "What happened", "Opened")
    document = daemon.read(f"/v1/corpora/{name}/documents/C-77")
    del document["derived"]
    assert document == {
        "id": "C-77",
        "text": "Thanks",
        "timestamp": None,
        "fields": {"Customer ID": 5, "Opened": "unknown", "Tier": ENGLISH[0]},
    }


def test_options_are_remembered(daemon, name, saved):  # noqa: F811
    names = ["ref", "id", "pros", "cons", "comment", "date"]
    options = {"id_field": "ref", "text_field": "pros,cons", "time_field": "none"}
    daemon.upload(name, saved(names, [1, 7, "a", "b", "c", day(0)]), **options)
    daemon.upload(name, saved(names, [2, 1, "d", "e", "f", day(1)]), id_field="id", dry_run="true")
    assert roles(daemon.upload(name, saved(names, [2, 1, "d", "e", "f", day(1)]))) == (
        "ref",
        "pros,cons",
        None,
    )
    assert stored(daemon, name, "text") == ["a\n\nb", "d\n\ne"]
    for shape in ("ndjson", "csv"):
        download = daemon.get(f"/v1/corpora/{name}/documents", params={"format": shape}).content
        assert daemon.upload(name, download)["updated"] == 2


def test_a_long_question_is_remembered(daemon, name):
    question = "All in all, how was the ride? " * 12 + "Why?"
    daemon.upload(name, table(["n", question], [1, "Fine"]), text_field=question)
    daemon.upload(name, table(["n", question], [2, "Slow"]))
    assert stored(daemon, name, "text") == ["Fine", "Slow"]


def test_an_update_guesses_nothing(daemon, name):
    daemon.upload(name, [{"id": 1, "text": "kept"}])
    daemon.upload(name, [{"id": 1, "note": ENGLISH[0], "seen": day(0)}], mode="update")
    assert (stored(daemon, name, "text"), stored(daemon, name, "timestamp")) == (["kept"], [None])


def test_a_corpus_from_before_choices_were_kept_shows_them_by_its_fields():
    names = ["Vorgang", "id", "Antwort", "comment", "Am"]
    with Daemon() as daemon:
        options = {"id_field": "Vorgang", "text_field": "Antwort", "time_field": "Am"}
        daemon.upload("named", table(names, ["V-100", 1, "Gut", "x", day(0)]), **options)
        daemon.upload("unnamed", table(names, ["V-100", 1, "Gut", "x", day(0)]), id_field="none")
        daemon.stop()
        with closing(sqlite3.connect(daemon.data_dir / "kindred.db")) as database:
            (migration,) = (ROOT / "migrations").glob("*_column_choices.sql")
            database.executescript("DROP TABLE column_choices;" + migration.read_text())
        daemon.start()
        later = table(names, ["V-101", 1, "Schlecht", "y", day(1)])
        for _ in range(2):
            reply = daemon.upload("named", later)
            assert (roles(reply), reply["total"]) == (("Vorgang", "Antwort", "Am"), 2)
        assert roles(daemon.upload("unnamed", later)) == (None, "comment", "Am")


def test_a_long_list_of_rivals_ends_cleanly(daemon, name):
    columns = [f"What about part {n}?" for n in range(12)]
    reply = daemon.upload(name, table(columns, *([text] * 12 for text in ENGLISH)))
    assert reply["warnings"][0].endswith("` or others. Choose with `text_field=`.")


@pytest.mark.parametrize(
    "column",
    [
        lambda n: {"Comment": "we are looking into it" * (n == 0)},
        lambda n: {"Feedback": ["Positive", "Negative"][n % 2]},
        lambda n: {"Resolution": f"The desk rang back and then sent out a voucher by post, number {n}"},
    ],
    ids=["sparse", "stock words", "reply"],
)
def test_the_customers_words_win_over_a_column_that_only_seems_the_text(daemon, name, saved, column):  # noqa: F811
    records = rows(lambda n, text: {**column(n), "Description": text, "Stars": n % 5})
    reply = daemon.upload(name, saved(list(records[0]), *(list(record.values()) for record in records)))
    assert stored(daemon, name, "text") == ENGLISH
    assert f"could also be `{next(iter(column(0)))}`" in reply["warnings"][0]


@pytest.mark.parametrize(("text", "other"), [("text", "Description"), ("Review", "Developer reply")])
def test_a_sparse_text_keeps_its_place_by_our_own_name_or_beside_replies(daemon, name, text, other):
    body = table([text, other], *(["too slow" * (n == 0), said] for n, said in enumerate(ENGLISH)))
    assert daemon.upload(name, body)["text_field"] == text


@pytest.mark.parametrize(
    "frame",
    [
        {"said": dict(enumerate(ENGLISH[:2])), "stars": {0: 1, 1: 5}},
        {n: {"said": text} for n, text in enumerate(ENGLISH[:2])},
        {f"k{n}": {"said": f"{text} {n}"} for n, text in enumerate(ENGLISH * 2)},
    ],
    ids=["by column", "by row", "by id"],
)
def test_rows_under_keys_of_their_own_are_not_taken_for_one_document(daemon, name, frame):
    assert 'orient="records"' in daemon.post(f"/v1/corpora/{name}/documents", json=frame).json()["detail"]


def test_a_short_table_with_a_ragged_row_is_not_taken_for_lines(daemon, name):
    ragged = b"Name,Said\nAnn,lost my bag\nBo,on hold, again\n"
    assert daemon.post(f"/v1/corpora/{name}/documents", data=ragged).json()["code"] == "ambiguous_input"
    assert daemon.upload(name, b"Well, that was slow\nLost my bag\nLate, cold, and rude\n")["input"] == "text"


def test_a_title_with_few_bodies_stays_the_text(daemon, name):
    body = table(
        ["title", "selftext", "bio", "score"], *([SHORT[n], "", t, n] for n, t in enumerate(ENGLISH))
    )
    assert daemon.upload(name, body)["text_field"] == "title,selftext"
