"""What a model goes by when it is not told, and what it says of the rest."""

import pytest
from support import samples


def fit(daemon, name, rows, **options):
    daemon.upload(name, rows, **options)
    return daemon.read(daemon.fit(name))


def table(**columns):
    """Each of `columns` gives a row's value from its number, or None."""
    return [
        {"x": row["x"], "y": row["y"], **{key: value(number) for key, value in columns.items()}}
        for number, row in enumerate(samples.blobs())
    ]


@pytest.mark.parametrize(
    ("columns", "warned_of"),
    [
        ({"text": lambda n: "call back" if n < 2 else None}, []),
        ({"CustomerID": lambda n: n, "order_id": lambda n: n}, []),
        ({"discount": lambda n: 5 if n < 3 else None}, ["discount"]),
        ({"b": lambda n: n if n % 2 else None, "c": lambda n: None if n % 2 else n}, [" b", " c"]),
        ({"q1": lambda n: "yes", "q2": lambda n: "no"}, ["q1", "q2"]),
    ],
)
def test_what_would_spoil_the_clusters_is_left_out(daemon, name, columns, warned_of):
    model = fit(daemon, name, table(**columns))
    assert (model["spec"]["features"]["fields"], model["unassigned"]) == (["x", "y"], 0)
    assert all(field in model["warnings"][0] for field in warned_of) if warned_of else not model["warnings"]


def test_a_field_that_leaves_many_unassigned_is_named(daemon, name):
    model = fit(daemon, name, table(paid=lambda n: n % 2 if n % 4 else None))
    assert model["unassigned"] == 15
    assert any("15 of the 60" in warning and "`paid`" in warning for warning in model["warnings"])


def test_sentences_taken_for_categories_are_pointed_out(daemon, name):
    rows = [{"remark": f"{row['text']} {row['id']}"} for row in samples.themed(30)]
    model = fit(daemon, name, rows, text_field="none")
    assert any("`remark`" in warning and "text_field" in warning for warning in model["warnings"])


def test_predictions_are_read_as_the_corpus_was(daemon, name):
    csv = {"Content-Type": "text/csv"}
    daemon.upload(name, b"code,w\n" + b"1.10,u\n1.2,u\nA1,u\n" * 4, headers=csv)
    predict = daemon.fit(name, algorithm="kmodes", k=3) + "/predict"
    together = daemon.call("POST", predict, data="code,w\n1.10,u\nA1,u\n", headers=csv)["items"]
    alone = daemon.call("POST", predict, data="code,w\n1.10,u\n", headers=csv)["items"]
    assert alone[0] == together[0] and together[0]["cluster"] != together[1]["cluster"]
