"""Models that follow a user's list of themes."""

import contextlib
import random
import sqlite3

import pytest
from support import encoders, tiny_encoder
from support.daemon import Daemon, eventually
from support.narrow_theme import with_narrow_theme
from support.samples import THEMES, blobs, themed

DOCUMENTS = themed(300)
BAGS = {"label": "Bags", "examples": ["lost suitcase claim", "luggage carousel courier"]}
DELAYS = {"label": "Delays", "keywords": ["tarmac"], "examples": ["late departure gate"]}


@pytest.fixture(scope="module", params=["words", "encoder"])
def daemon(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders") / "tiny"
    tiny_encoder.make(folder)
    with Daemon("--encoder", folder if request.param == "encoder" else "none") as running:
        running.upload("air", DOCUMENTS)
        yield running


@pytest.fixture(scope="module")
def plain():
    with Daemon() as running:
        running.upload("air", DOCUMENTS)
        yield running


def fit(daemon, themes, corpus="air", discover=True, **spec):
    return daemon.fit(corpus, params={"themes": themes, "discover": discover}, **spec)


def names(daemon, model):
    """By cluster: a given theme's label, or "found"."""
    clusters = daemon.items(f"{model}/clusters")
    return {one["id"]: one["label"] if one["origin"] == "given" else one["origin"] for one in clusters}


def filed(daemon, model):
    by_id = names(daemon, model)
    return {item["id"]: by_id.get(item["cluster"]) for item in daemon.items(f"{model}/assignments")}


def by_theme(daemon, model):
    where = filed(daemon, model)
    return {theme: {where[one["id"]] for one in DOCUMENTS if one["theme"] == theme} for theme in THEMES}


def predicted(daemon, model, texts):
    by_id = names(daemon, model)
    return [
        by_id.get(item["cluster"]) for item in daemon.call("POST", f"{model}/predict", json=texts)["items"]
    ]


def test_what_the_list_leaves_out_is_found(daemon):
    model = fit(daemon, [BAGS, DELAYS])
    assert by_theme(daemon, model) == {"baggage": {"Bags"}, "delay": {"Delays"}, "refund": {"found"}}
    assert daemon.read(model)["documents"] == len(DOCUMENTS)
    assert predicted(daemon, model, [one["text"] for one in DOCUMENTS]) == list(filed(daemon, model).values())
    assert filed(daemon, daemon.fit("air", **daemon.read(model)["spec"])) == filed(daemon, model)


def test_a_closed_list_leaves_the_rest_unassigned(daemon):
    model = fit(daemon, [BAGS, DELAYS], discover=False)
    assert by_theme(daemon, model) == {"baggage": {"Bags"}, "delay": {"Delays"}, "refund": {None}}
    assert (daemon.read(model)["k"], daemon.read(model)["unassigned"]) == (2, 100)
    (item,) = daemon.call("POST", f"{model}/predict", json=["refund money to my bank card"])["items"]
    assert (item["cluster"], item["reason"]) == (None, "poor_fit")


@pytest.mark.parametrize("seed", range(4))
def test_any_documents_of_any_themes_will_do(daemon, seed):
    pick = random.Random(seed)
    listed = pick.sample(list(THEMES), 1 + seed % 3)
    ids = {theme: [one["id"] for one in DOCUMENTS if one["theme"] == theme] for theme in listed}
    model = fit(
        daemon, [{"label": theme, "documents": pick.sample(ids[theme], 4)} for theme in listed], seed=seed
    )
    assert by_theme(daemon, model) == {theme: {theme if theme in listed else "found"} for theme in THEMES}


def test_labels_alone(plain):
    model = fit(plain, [{"label": "lost_luggage"}, {"label": "Refunds"}])
    assert by_theme(plain, model) == {"baggage": {"lost_luggage"}, "delay": {"found"}, "refund": {"Refunds"}}


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_theme_leaves_its_broad_neighbour(plain, name, seed):
    documents, narrow = with_narrow_theme(seed)
    plain.upload(name, documents)
    where = filed(plain, fit(plain, [narrow], name))
    assert {one["id"] for one in documents if "stroller" in one["text"]} == {
        id for id, label in where.items() if label == narrow["label"]
    }


def test_a_label_takes_its_root_only_if_the_two_are_used_alike(plain, name):
    pick = random.Random(0)
    subjects = {
        "bag": "carousel lost claim courier tag handle zip belt",
        "car": "rental garage driver fuel tyre parking valet road",
        "fee": "refund money voucher charged payment bank receipt price",
    }
    longer = {"bag": "baggage", "car": "car", "fee": "card"}
    documents = [
        {
            "id": f"{word}-{n}",
            "text": " ".join([word if n % 8 else longer[word], *pick.sample(rest.split(), 5)]),
        }
        for word, rest in subjects.items()
        for n in range(80)
    ]
    plain.upload(name, documents)
    where = filed(plain, fit(plain, [{"label": "baggage"}, {"label": "card"}], name))
    assert {where[f"bag-{n}"] for n in range(80)} == {"baggage"}
    assert {where[f"car-{n}"] for n in range(80)} == {"found"}


def test_a_named_document_stays_where_it_is_put(daemon):
    where = filed(daemon, fit(daemon, [{**BAGS, "documents": ["d1"]}, DELAYS]))
    assert (where["d1"], where["d4"]) == ("Bags", "Delays")


def test_keywords_outweigh_other_words(daemon):
    model = fit(daemon, [{**BAGS, "keywords": ["duffel", "torn strap"]}, DELAYS])
    refund = "refund money voucher bank"
    texts = [
        f"{refund} duffels",
        f"{refund} strap was torn",
        f"{refund} strap",
        "tarmac duffel gate late delay",
    ]
    answers = predicted(daemon, model, texts)
    assert answers[2] != "Bags" and answers[:2] + answers[3:] == ["Bags", "Bags", "Delays"]


def test_a_theme_with_no_documents_is_listed_and_can_be_read(plain):
    model = fit(plain, [BAGS, {"label": "Fire", "examples": ["smoke and flames"]}, {"label": "Pets"}])
    clusters = plain.items(f"{model}/clusters")
    assert [(one["label"], one["size"]) for one in clusters[-2:]] == [("Fire", 0), ("Pets", 0)]
    assert predicted(plain, model, ["flames and smoke"]) == ["Fire"]
    warnings = " ".join(plain.read(model)["warnings"])
    assert "`Fire`" in warnings and "`Pets`" in warnings and BAGS["label"] not in warnings
    empty = f"clusters/{clusters[-1]['id']}"
    for read in (
        f"{empty} {empty}/terms {empty}/documents dendrogram silhouettes metrics projection timeline".split()
    ):
        assert plain.get(f"{model}/{read}").ok, read
    plain.run_job(f"{model}/regressions", {"target": "stars"})
    cut = "/v1/models/" + plain.run_job(f"{model}/cuts", {"k": 2})["model"]
    assert sum(one["size"] for one in plain.items(f"{cut}/clusters")) == len(DOCUMENTS)


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_k_counts_given_and_found(plain, k):
    assert sorted(names(plain, fit(plain, [BAGS], k=k)).values()) == ["Bags"] + ["found"] * (k - 1)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_a_few_documents_in_one_call(daemon, count):
    body = {"documents": DOCUMENTS[:count], "params": {"themes": [{**BAGS, "documents": ["d0"]}, DELAYS]}}
    reply = daemon.call("POST", "/v1/cluster", json=body)
    labels = {one["id"]: one["label"] for one in reply["clusters"] if one["origin"] == "given"}
    assert sorted(labels.values()) == ["Bags", "Delays"]
    assert [labels.get(item["cluster"]) for item in reply["assignments"][:2]] == ["Bags", "Delays"][:count]


def test_a_stored_vectorization(daemon):
    features = daemon.run_job("/v1/corpora/air/vectorizations", {})["vectorization"]
    assert by_theme(daemon, fit(daemon, [BAGS], vectorization=features))["baggage"] == {"Bags"}


def test_vectors_are_guided_by_documents(plain):
    pick = random.Random(0)
    vectors = [[pick.gauss(i % 3 == n % 3, 0.2) for i in range(24)] for n in range(90)]
    plain.upload("vectors", [{"id": n, "vector": vector} for n, vector in enumerate(vectors)])
    where = filed(plain, fit(plain, [{"label": "first", "documents": [0, 3]}], "vectors"))
    assert where == {str(n): "found" if n % 3 else "first" for n in range(90)}
    reply = plain.post("/v1/corpora/vectors/models", json={"params": {"themes": [BAGS]}})
    assert reply.status_code == 422 and "`Bags`" in reply.json()["detail"]


def themes_of(*themes, **params):
    return {"params": {"themes": list(themes), **params}}


@pytest.mark.parametrize(
    ("spec", "code", "named"),
    [
        (themes_of(BAGS, {"label": "bags "}), "conflicting_themes", ["Bags", "bags "]),
        (themes_of(BAGS, {**BAGS, "label": "Cases"}), "conflicting_themes", ["Bags", "Cases", "suitcase"]),
        (
            themes_of(DELAYS, {"label": "Taxi", "keywords": ["Tarmac"]}),
            "conflicting_themes",
            ["Delays", "Taxi"],
        ),
        (
            themes_of(*({"label": x, "documents": ["d1"]} for x in "XY")),
            "conflicting_themes",
            ["X", "Y", "d1"],
        ),
        (themes_of({**BAGS, "documents": ["nowhere"]}), "unknown_document", ["Bags", "nowhere"]),
        ({**themes_of({**BAGS, "documents": ["d1"]}), "filter": {"q": "bag"}}, "unknown_document", ["d1"]),
        (themes_of(BAGS, {"label": "the"}), "empty_theme", ["`the`"]),
        (themes_of({"examples": ["unnamed"]}), "invalid_option", ["label", "unnamed"]),
        (themes_of({"label": "Bags", "examples": [" "]}), "invalid_option", ["Bags", "examples"]),
        (themes_of({"label": "Bags", "keywords": "bag"}), "invalid_option", ["Bags", "keywords"]),
        (themes_of({"label": "Bags", "example": []}), "unknown_option", ["examples"]),
        (themes_of(*({"label": str(n)} for n in range(501))), "invalid_option", ["501", "500"]),
        (themes_of({"label": "Bags", "examples": ["bag"] * 10001}), "invalid_option", ["Bags", "10000"]),
        (themes_of(discover=False), "invalid_option", ["discover"]),
        ({**themes_of(BAGS, DELAYS), "k": 1}, "invalid_option", ["2 given"]),
        ({**themes_of(BAGS, discover=False), "k": 2}, "invalid_option", ["discover"]),
        ({**themes_of(BAGS), "algorithm": "kmeans"}, "unknown_option", ["themes"]),
    ],
)
def test_refusals_name_the_cause(plain, spec, code, named):
    reply = plain.post("/v1/corpora/air/models?wait=60", json=spec).json()
    problem = reply.get("error") or reply
    assert problem["code"] == code and all(name in problem["detail"] for name in named), problem


def test_fields_take_no_themes(plain):
    plain.upload("table", blobs())
    reply = plain.post("/v1/corpora/table/models", json=themes_of({"label": "near", "documents": ["p0-0"]}))
    assert reply.json()["field"] == "params.themes"


def test_an_erased_document_leaves_the_list():
    secret = {"id": "hushid", "text": "quillon lost a bag"}
    with Daemon() as daemon:
        daemon.upload("air", [*DOCUMENTS, secret])
        model = fit(daemon, [{"label": "Our cases", "documents": ["d0", "hushid"], "keywords": ["duffel"]}])
        daemon.call("DELETE", "/v1/corpora/air/documents/hushid")

        def check():
            assert daemon.read(model)["spec"]["params"]["themes"][0]["documents"] == ["d0"]
            assert predicted(daemon, model, ["duffel"]) == ["Our cases"]

        check()
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.data_dir / "kindred.db")) as database, database:
            database.execute("UPDATE results SET redaction_due = 1")
        daemon.start()
        eventually(lambda: b"hushid" not in daemon.post("/v1/backup").content, pause=0.1)
        check()


def test_fire_in_the_cabin_is_not_baggage():
    pick = random.Random(0)
    subjects = {
        "delays": [
            "We are {} hours late",
            "Flight {} is delayed again",
            "Stuck on the runway for {} minutes",
        ],
        "baggage": [
            "You lost {} of my bags",
            "No suitcase after {} days",
            "My luggage from flight {} is broken",
        ],
        "booking": ["Cannot reserve {} seats online", "The site failed to book my {} tickets"],
        "staff": ["The agent at gate {} was rude", "Lovely crew on flight {}", "Employee {} shouted at us"],
    }
    endings = ["", " today", ", please help", " in Denver", ". Never again", " this morning"]
    texts = [
        (label, pick.choice(forms).format(pick.randint(2, 90)) + pick.choice(endings))
        for label, forms in list(subjects.items()) * 50
    ]
    with Daemon("--encoder", encoders.pulled()) as daemon:
        daemon.upload("air", [{"id": n, "text": text} for n, (_, text) in enumerate(texts)])
        model = fit(daemon, [{"label": label} for label in subjects], discover=False)
        right = sum(
            where == label for where, (label, _) in zip(filed(daemon, model).values(), texts, strict=True)
        )
        assert right >= 0.8 * len(texts)
        assert predicted(daemon, model, ["fire in the cabin", "my luggage is lost"]) == [None, "baggage"]
