"""The operators of `q`."""

import itertools
import json
import lzma
import random
import sqlite3
from contextlib import closing

import pytest
from support import formats
from support.daemon import Daemon

TEXTS = {
    "bag": "lost bag at check-in :(",
    "case": "lost suitcase, on hold :))",
    "cold": "bag froze at -5 or -$20 (sic) -_-",
    "plan": "my 401(k) in Portland OR (: --help",
    "face": "hold on 5 (^_^) :'( #late",
}
FOUND = {
    "bag OR suitcase": "bag case cold",
    "lost bag OR suitcase": "bag case",
    "lost AND bag OR portland": "bag",
    "(lost bag)OR(portland)": "bag plan",
    "bag OR suitcase -lost": "cold",
    "bag or": "cold",
    "bag\u3000OR\tsuit*": "bag case cold",
    'hold -"on hold"': "face",
    "-(lost OR bag) -#late": "plan bare",
    "-lost": "cold plan face bare",
    "check-in": "bag",
    "-check-in lost": "case",
    "-5": "cold",
    "-$20": "cold",
    'hold -"5"': "case",
    "-_-": "cold",
    "--help": "plan",
    ":(": "bag",
    ":))": "case",
    "(:": "plan",
    "(^_^)": "face",
    "(:( OR :))": "bag case",
    "(:'( OR (:)": "plan face",
    "lost -:(": "case",
    "(401(k))": "plan",
    '"(sic"': "cold",
    'portland "OR"': "plan",
    'lost "" "on hold': "case",
    "(" * 16 + "froze" + ")" * 16: "cold",
}
REFUSED = {
    "never closed": ["(bag", "(", "bag(lost", "((a) b", '(a "b)', "-("],
    "closes nothing": ["bag)", ")", "(a))", "a ) b"],
    "`OR` that lacks": ["OR", "bag OR", "OR bag", "a OR OR b", "(a OR) b", 'a OR ""', "a AND OR b"],
    "`AND` that lacks": ["AND", "bag AND", "AND bag", "a AND AND b", "a OR AND b"],
    "empty": ["()", "a -( )", '-""'],
    "16 deep": ["(" * 17 + "a" + ")" * 17, "-(" * 1000],
    "64 words": [" OR ".join("a" * 65)],
}


def found(daemon, name, query):
    return [item["id"] for item in daemon.items(f"/v1/corpora/{name}/documents", q=query)]


def upload_texts(daemon, name):
    daemon.upload(name, [*({"id": id, "text": text} for id, text in TEXTS.items()), {"id": "bare", "n": 1}])


def test_what_each_query_finds(daemon, name):
    upload_texts(daemon, name)
    assert {query: " ".join(found(daemon, name, query)) for query in FOUND} == FOUND


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_syntax_is_named_and_deletes_nothing(daemon, name, cause):
    upload_texts(daemon, name)
    for query in REFUSED[cause]:
        reply = daemon.delete(f"/v1/corpora/{name}/documents", params={"q": query})
        assert (reply.status_code, reply.json()["field"]) == (422, "q"), query
        assert cause in reply.json()["detail"], query
    assert daemon.read(f"/v1/corpora/{name}")["documents"] == len(TEXTS) + 1


def test_negations_alone_are_a_filter(daemon, name):
    upload_texts(daemon, name)
    model = daemon.fit(name, k=1, filter={"q": "-portland"}, features={"source": "text"})
    assert daemon.read(f"{model}/clusters", q="-lost -hold bag OR -bag")["documents"] == 2
    assert daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"q": "-lost"})["deleted"] == 4
    assert found(daemon, name, "") == ["bag", "case"]


WORDS = ["gate", "or", "wi-fi", "-7", ":(", "f(x)", '"on (hold"']


def random_query(rng, depth):
    """The query, how tightly it binds, and the same condition in Python."""
    kind = rng.choice(["word", "not", "or", "and"] if depth else ["word"])
    if kind == "word":
        word = rng.choice(WORDS)
        return word, 3, f"({word!r} in words)"

    def operand(binding):
        query, own, python = random_query(rng, depth - 1)
        bracketed = own < binding or rng.random() < 0.2 or (kind == "not" and query == "-7")
        return (rng.choice(["({})", "( {} )"]).format(query) if bracketed else query), python

    if kind == "not":
        query, python = operand(3)
        return f"-{query}", 2, f"(not {python})"
    binding, joint = (1, " OR ") if kind == "or" else (0, rng.choice([" ", " AND "]))
    queries, pythons = zip(*(operand(binding) for _ in range(rng.randint(2, 3))), strict=True)
    return joint.join(queries), binding, "(" + f" {kind} ".join(pythons) + ")"


def test_random_queries_agree_with_python(daemon, name):
    subsets = [words for size in range(len(WORDS) + 1) for words in itertools.combinations(WORDS, size)]
    texts = [" ".join(["so", *words]).replace('"', "") for words in subsets]
    daemon.upload(name, [{"id": str(id), "text": text} for id, text in enumerate(texts)])
    rng = random.Random(1)
    for _ in range(300):
        query, _, python = random_query(rng, 3)
        holds = eval(f"lambda words: {python}")
        assert found(daemon, name, query) == [str(id) for id, words in enumerate(subsets) if holds(words)], (
            query
        )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(gate OR\u00a0-late", '"(gate" "OR"\u00a0"-late"'),
        ('é) "a OR (b" or AND"c" "(d', '"é)" "a OR (b" or "AND""c" "(d'),
        ("check-in bag*", "check-in bag*"),
    ],
)
def test_a_query_stored_before_the_operators_keeps_its_meaning(old, new):
    daemon = Daemon()
    daemon.data_dir.mkdir()
    file = daemon.data_dir / "kindred.db"
    file.write_bytes(lzma.decompress((formats.FOLDER / "4.db.xz").read_bytes()))
    with closing(sqlite3.connect(file)) as database, database:
        stored = [json.dumps({"q": old})]
        database.execute("UPDATE monitors SET spec = json_set(spec, '$.model.filter', json(?))", stored)
        database.execute("UPDATE results SET summary = json_set(summary, '$.spec.filter', json(?))", stored)
    with daemon:
        assert daemon.read("/v1/monitors/live")["model"]["filter"] == {"q": new}
        assert daemon.items("/v1/monitors/live/clusters")
        model = daemon.items("/v1/corpora/texts/models")[-1]
        assert model["spec"]["filter"] == {"q": new}
        assert daemon.call("POST", f"/v1/models/{model['id']}/predict", json=formats.TEXTS[:1])["items"]


def test_a_mark_that_folds_to_a_letter_finds_itself(daemon, name):
    word = "\u03c4\u03b7\u0345"  # Greek, with its iota subscript as a character of its own
    daemon.upload(name, [{"id": "greek", "text": f"{word} a"}, {"id": "other", "text": "a"}])
    assert [item["id"] for item in daemon.items(f"/v1/corpora/{name}/documents", q=word)] == ["greek"]
