"""Which rows are the header, and which columns the id, the text and the time. All the files are invented."""

import csv
import io
from unittest.mock import ANY

import pytest

ANSWERS = [
    "The tram was late again this morning",
    "No seat was free on the way home",
    "The ticket machine swallowed all my coins",
    "Our driver waited for me in the rain",
    "It is far too warm in the back",
]


def table(*rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def stored(daemon, name, part):
    return [item.get(part) for item in daemon.items(f"/v1/corpora/{name}/documents")]


@pytest.fixture(params=["csv", "json"])
def saved(request):
    """The same rows as a table or as records."""
    if request.param == "csv":
        return table
    return lambda names, *rows: [dict(zip(names, row, strict=True)) for row in rows]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize(
    ("column", "cells"),
    [("answered_by", ["70012", "70013,70019"]), ("tagIds", ["4", "1,3"]), ("Reply id", ["101,102", "103"])],
)
def test_lists_of_ids_stay_as_written(daemon, name, column, cells, delimiter):
    daemon.upload(name, table(["text", column], *(["a", cell] for cell in cells), delimiter=delimiter))
    assert stored(daemon, name, "fields") == [{column: cell} for cell in cells]


def test_a_list_stays_as_written_in_a_field_of_numbers(daemon, name):
    daemon.upload(name, table(["text", "reply_id"], ["a", "100"]))
    daemon.upload(name, table(["text", "reply_id"], ["b", "101,102"]))
    assert stored(daemon, name, "fields") == [{"reply_id": 100}, {"reply_id": "101,102"}]


def test_several_choices_are_no_decimals_beside_decimal_points(daemon, name):
    daemon.upload(name, table(["choices", "score"], ["1,3", 0.5], ["2", 1.5]))
    assert [fields["choices"] for fields in stored(daemon, name, "fields")] == ["1,3", "2"]


def test_long_decimals_are_no_lists(daemon, name):
    daemon.upload(name, b"text;east\na;5120,2575\nb;5121,5\n")
    assert stored(daemon, name, "fields") == [{"east": 5120.2575}, {"east": 5121.5}]


def test_an_empty_text_yields_to_the_next_column(daemon, name, saved):
    rows = [["h1", "o1", "s1"], ["h2", "o2", ""], ["h3", "", " "], ["", "", ""]]
    daemon.upload(
        name, saved(["Headline", "Opening Text", "Hit Sentence", "n"], *([*row, 1] for row in rows))
    )
    assert stored(daemon, name, "text") == ["s1", "o2", "h3", ""]


def test_a_title_goes_before_its_body(daemon, name, saved):
    rows = [["Late", "By an hour"], ["Full", "[removed]"], ["Warm", None], ["[deleted by user]", "[deleted]"]]
    assert daemon.upload(name, saved(["title", "selftext"], *rows))["text_field"] == "title,selftext"
    assert stored(daemon, name, "text") == ["Late\n\nBy an hour", "Full", "Warm", ""]


def test_titles_with_no_bodies_are_the_text(daemon, name, saved):
    daemon.upload(name, saved(["title", "selftext"], ["Late", ""], ["Full", ""]))
    assert stored(daemon, name, "text") == ["Late", "Full"]


def test_our_own_text_is_taken_as_it_is(daemon, name):
    documents = [
        {"text": "[deleted]", "title": "a"},
        {"text": "", "body": "b"},
        {"title": "c"},
        {"body": None},
    ]
    daemon.upload(name, documents)
    assert stored(daemon, name, "text") == ["[deleted]", "", None, None]


def test_text_field_takes_several_names(daemon, name, saved):
    body = saved(["cons", "pros", "Why, then?"], ["slow", "cheap", "habit"], ["loud", "", "work"])
    daemon.upload(name, body, text_field="pros,cons")
    assert stored(daemon, name, "text") == ["cheap\n\nslow", "loud"]
    assert stored(daemon, name, "fields") == [{"Why, then?": "habit"}, {"Why, then?": "work"}]
    daemon.upload(f"{name}-whole", body, text_field="Why, then?")
    assert stored(daemon, f"{name}-whole", "text") == ["habit", "work"]
    sent = {"data" if isinstance(body, bytes) else "json": body}
    problem = daemon.post(f"/v1/corpora/{name}/documents", params={"text_field": "pros,con"}, **sent).json()
    assert problem["code"] == "unknown_field" and "`con`" in problem["detail"]


@pytest.mark.parametrize("guarded", ['"81"', "'81"])
def test_ids_lose_their_guards(daemon, name, guarded):
    daemon.upload(name, table(["Tweet Id", "text", "Author Id"], [guarded, '"81"', '"u7"']))
    assert daemon.items(f"/v1/corpora/{name}/documents") == [
        {"id": "81", "text": '"81"', "timestamp": None, "fields": {"Author Id": "u7"}, "derived": ANY}
    ]


@pytest.mark.parametrize("first_id", ["81", ""])
def test_rows_that_lack_their_id_do_not_double(daemon, name, first_id):
    for reach in (10, 20):
        rows = [[first_id, "a", "https://example.com/1", reach], ["", "a", "https://example.com/2", reach]]
        rows += [["", "same", "", 5]] * 2
        assert daemon.upload(name, table(["Tweet Id", "Content", "URL", "Reach"], *rows))["total"] == 4


@pytest.mark.parametrize(
    ("names", "ids", "taken"),
    [
        (["Post id", "Post text"], "12", True),
        (["Post ID", "Caption"], "12", True),
        (["Post ID", "Caption"], "11", False),
        (["post_id", "comment_text"], "12", False),
    ],
)
def test_a_posts_id_is_not_its_comments(daemon, name, names, ids, taken):
    reply = daemon.upload(name, table(names, *zip(ids, ANSWERS, strict=False)))
    assert (reply["id_field"], reply["total"]) == (names[0] if taken else None, 2)


def test_a_posts_id_in_json(daemon, name):
    assert daemon.upload(name, [{"post_id": 1, "post_text": "a"}])["id_field"] == "post_id"
    assert daemon.upload(f"{name}-2", [{"post_id": 1, "body": "a"}])["id_field"] is None


@pytest.mark.parametrize("count", [1, 5])
def test_a_survey_with_three_header_rows(daemon, name, count):
    names = ["RecordedDate", "ResponseId", "Q1", "Q2"]
    questions = ["Recorded Date", "Response ID", "How many trips?", "Tell us more,\nif you like"]
    rows = [[f"2025-06-1{n} 10:00:00", f"R_{n}", n, answer] for n, answer in enumerate(ANSWERS[:count])]
    reply = daemon.upload(name, table(names, questions, [f'{{"ImportId":"{n}"}}' for n in names], *rows))
    assert [reply[f"{role}_field"] for role in ("id", "text", "time")] == ["ResponseId", "Q2", "RecordedDate"]
    assert stored(daemon, name, "text") == ANSWERS[:count]
    assert reply["fields"] == [{"name": "Q1", "type": "number"}]


@pytest.mark.parametrize("second", [["", "Response", "Open-Ended Response"], ["number", "years", "words"]])
def test_a_second_header_row(daemon, name, second):
    body = table(
        ["Respondent ID", "Age", "Comment"], second, *([700 + n, 30, a] for n, a in enumerate(ANSWERS))
    )
    assert ["line 2" in warning for warning in daemon.upload(name, body)["warnings"]] == [True]
    assert stored(daemon, name, "fields") == [{"Age": 30}] * 5
    assert daemon.upload(f"{name}-told", body, header_row=1)["total"] == (6 if second[0] else 5)


@pytest.mark.parametrize(
    ("second", "is_record"),
    [
        (["", "", "EUR", ""], False),
        (["", "", "EUR", "-"], False),
        (["", "Nobody came", "unknown", ""], True),
        (["699", "", "unknown", ""], True),
    ],
)
def test_units_under_only_some_columns(daemon, name, second, is_record):
    rows = ([700 + n, answer, 2.5, n] for n, answer in enumerate(ANSWERS))
    reply = daemon.upload(name, table(["id", "text", "fare", "stops"], second, *rows))
    assert reply["total"] == len(ANSWERS) + is_record
    assert {"name": "fare", "type": "text" if is_record else "number"} in reply["fields"]
    assert any("describe the columns" in warning for warning in reply["warnings"]) != is_record


@pytest.mark.parametrize(
    "rows",
    [
        list(zip("abcde", ANSWERS, strict=True)),
        list(zip(["feedback", "spam"] * 3, ANSWERS, strict=False)),
        [["ham", "Ok"], ["spam", "Win"], ["ham", "Later"]],
        [[answer] for answer in ANSWERS],
    ],
)
def test_a_first_record_is_not_taken_for_the_header(daemon, name, rows):
    reply = daemon.post(f"/v1/corpora/{name}/documents", data=table(*rows), params={"input": "csv"})
    assert reply.json()["code"] == "missing_header"


@pytest.mark.parametrize(
    ("names", "first"),
    [(["Line", "What did you think of it?"], "red"), (["Age", "Tell us what you thought"], 30)],
)
def test_a_question_is_a_header(daemon, name, names, first):
    assert daemon.upload(name, table(names, *([first, a] for a in ANSWERS)), input="csv")["total"] == 5


def test_a_long_question_is_shortened(daemon, name):
    question = "Would you ride with us again, all in all? " * 9
    reply = daemon.upload(name, table(["Comment", question, question], ["Late", 1, 2]))
    first, second = (field["name"] for field in reply["fields"])
    assert first.endswith("…") and question.startswith(first[:-1]) and second == f"{first}_3"


@pytest.mark.parametrize("column", ["at", "Left on"])
def test_the_one_full_column_of_times_is_the_time(daemon, name, column):
    rows = [["a", "2025-06-10T10:00Z", "2025-06-12T08:00Z"], ["b", "2025-06-11T10:00Z", ""]]
    assert daemon.upload(name, table(["content", column, "answered"], *rows))["warnings"] == []
    assert stored(daemon, name, "timestamp") == ["2025-06-10T10:00:00Z", "2025-06-11T10:00:00Z"]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("Datum", "Dienstag, 10. Juni 2025 um 10:00:00 Mitteleuropäische Sommerzeit"),
        ("タイムスタンプ", "2025年6月10日 10:00"),
        ("travelled", "06/10/2025"),
    ],
)
def test_a_time_that_was_not_taken_is_named(daemon, name, saved, column, value):
    (warning,) = daemon.upload(name, saved([column, "Feedback"], [value, "Late"]))["warnings"]
    assert f"`{column}`" in warning and "time_field=" in warning
