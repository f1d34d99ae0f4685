"""What `{}` makes of far outliers, of little but copies, and of data with no groups."""

import collections
import random

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from support import data

CORNERS = np.array([[30, 30000], [30, 90000], [60, 30000], [60, 90000]])


def people(size=500):
    """Ages and incomes, and their four groups."""
    groups = np.arange(4 * size) % 4
    return CORNERS[groups] + np.random.default_rng(0).normal(size=(4 * size, 2)) * [3, 5000], groups


def documents_of(rows, form):
    return [
        {"id": str(n), **({"vector": row} if form == "vector" else {f"x{i}": x for i, x in enumerate(row)})}
        for n, row in enumerate(np.asarray(rows, float).tolist())
    ]


def fit(daemon, name, documents, **spec):
    """The model, and each document's cluster."""
    daemon.upload(name, documents)
    model = daemon.fit(name, **spec)
    return model, np.array(daemon.clusters_of(model, [document["id"] for document in documents]))


def predict(daemon, model, documents):
    return daemon.call("POST", f"{model}/predict", json=documents)["items"]


def warns(daemon, model, words):
    return any(words in warning for warning in daemon.read(model)["warnings"])


@pytest.mark.parametrize("form", ["fields", "vector"])
@pytest.mark.parametrize(
    ("size", "incomes"),
    [
        (500, [9999999]),
        (10, [9999999]),
        (100, [9999999] * 12),
        (100, [9999998, 9999999] * 5),
        (100, [-9999999, 600000, 2e6, 3e6, 7e7, 1e30]),
    ],
    ids=["one", "small table", "sentinel", "two sentinels", "scattered"],
)
def test_far_outliers_are_set_aside(daemon, name, form, size, incomes):
    rows, groups = people(size)
    count = len(incomes)
    rows[:count, 1] = incomes
    documents = documents_of(rows / [1, 2000] if form == "vector" else rows, form)
    model, found = fit(daemon, name, documents)
    assert adjusted_rand_score(groups[count:], found[count:]) == 1
    reasons = {item["id"]: item.get("reason") for item in daemon.items(f"{model}/assignments")}
    assert [reasons[str(n)] for n in range(count)] == ["outlier"] * count
    assert warns(daemon, model, f"{count} of {len(rows)} documents")
    predicted = predict(daemon, model, documents[: count + 8])
    assert [item["reason"] for item in predicted[:count]] == ["outlier"] * count
    assert [item["cluster"] for item in predicted[count:]] == list(found[count : count + 8])


def test_outliers_do_not_spoil_a_given_k_or_mixed_fields_and_can_be_kept(daemon, name):
    rows, groups = people(50)
    rows[0, 1] = 9999999
    documents = [{**document, "country": "fr"} for document in documents_of(rows, "fields")]
    for spec in ({"k": 4}, {"features": {"fields": ["x0", "x1", "country"]}}):
        _, found = fit(daemon, name, documents, **spec)
        assert (found[0], adjusted_rand_score(groups[1:], found[1:])) == (-1, 1)
    for spec in ({"features": {"outliers": "keep"}}, {"algorithm": "kmeans"}):
        assert fit(daemon, name, documents, **spec)[1].min() == 0


def test_a_small_distant_group_is_a_cluster_even_beside_an_outlier(daemon, name):
    rows, _ = people(100)
    rows[:12, 1] = np.random.default_rng(1).normal(1e6, 5e4, 12)
    rows[12, 1] = 1e9
    _, found = fit(daemon, name, documents_of(rows, "fields"))
    assert list(np.flatnonzero(found < 0)) == [12]
    assert list(np.flatnonzero(found == found[0])) == list(range(12))


def test_long_tails_flags_and_mostly_zero_columns_lose_no_row(daemon, name):
    draw = np.random.default_rng(0)
    rare = draw.random((2, 600)) < 0.02
    rows = np.column_stack([*draw.lognormal(0, 1.5, (4, 600)), rare[0], rare[1] * draw.lognormal(3, 1, 600)])
    assert fit(daemon, name, documents_of(rows, "fields"), k=3)[1].min() == 0


@pytest.mark.parametrize("file", ["wine.csv", "shapes/unbalance.csv", "shapes/spiral.csv"])
def test_public_tables_keep_their_rows_and_their_structure(daemon, name, file):
    daemon.upload(name, data.path(file).read_bytes(), headers={"Content-Type": "text/csv"})
    model = daemon.fit(name, params={"max_k": 3})
    assert daemon.read(model)["k"] > 1
    assert not warns(daemon, model, "Outliers")


ANSWERS = ["price", "quality", "delivery", "support", "design"]
SENTENCES = ["my parcel never arrived", "the app crashes at login", "please refund the second charge"]
STRAYS = ["colour", "my neighbour recommended it", "habit", "no idea really", "warranty terms"]
MADE_UP = [f"{a}{b}{c}ox" for a in "bdgkm" for b in "aiou" for c in "lnprt"]


def answers(texts, copies):
    repeated = [
        text for text, count in zip(texts, np.resize(copies, len(texts)), strict=True) for _ in range(count)
    ]
    return [{"id": str(n), "text": text} for n, text in enumerate(repeated)]


@pytest.mark.parametrize(
    ("texts", "copies"),
    [
        (SENTENCES, 1000),
        (ANSWERS, 100),
        (ANSWERS[:2], 3),
        (ANSWERS, [900, 200, 40, 9, 4]),
        (MADE_UP[:40], 10),
        (["good", "good service", "bad service", "bad"], 50),
        ([f"the morning flight from Oslo to Rome was {how}" for how in ("late", "full", "cheap")], 50),
        (["цена", "качество", "доставка", "价格", "质量", "Lieferung", "precio"], 30),
        (["yes", "no", "maybe", "never", "always"], 100),
        (["satisfied", "very satisfied", "not satisfied", "oui", "non"], 20),
    ],
    ids=[
        "sentences",
        "words",
        "few",
        "uneven",
        "many",
        "shared words",
        "near copies",
        "languages",
        "stop words",
        "scale",
    ],
)
def test_each_of_a_few_repeated_texts_is_a_cluster(daemon, name, texts, copies):
    documents = answers(texts, copies)
    model, found = fit(daemon, name, documents)
    assert adjusted_rand_score([document["text"] for document in documents], found) == 1
    assert daemon.read(model)["warnings"] == []
    assert len({item["cluster"] for item in predict(daemon, model, texts)} - {None}) == len(texts)


@pytest.mark.parametrize("spec", [{}, {"k": 5}])
def test_stray_answers_join_a_repeated_one_only_by_a_word(daemon, name, spec):
    model, found = fit(daemon, name, answers([*ANSWERS, "fair price", *STRAYS], [100] * 5 + [1] * 6), **spec)
    assert [cluster["size"] for cluster in daemon.items(f"{model}/clusters")] == [101, 100, 100, 100, 100]
    assert list(found[500:]) == [found[0]] + [-1] * 5


def test_repeated_answers_stay_apart_among_many_others(daemon, name):
    pick = random.Random(0)
    others = [" ".join(pick.sample(MADE_UP[n % 2 * 15 :][:15], 4)) for n in range(80)]
    _, found = fit(daemon, name, answers(ANSWERS + others, [100] * 5 + [1] * 80))
    sizes = collections.Counter(found)
    assert len(set(found[:500])) == 5
    assert [sizes[cluster] for cluster in found[:500:100]] == [100] * 5


def test_each_of_a_few_repeated_embeddings_is_a_cluster(daemon, name):
    groups = np.arange(200) % 5
    rows = np.random.default_rng(0).normal(size=(5, 32))[groups]
    assert adjusted_rand_score(groups, fit(daemon, name, documents_of(rows, "vector"))[1]) == 1


CLOUDS = {
    "gaussian": lambda draw, shape: draw.normal(size=shape),
    "elongated": lambda draw, shape: draw.normal(size=shape) + 5 * draw.normal(size=(shape[0], 1)),
    "uniform": lambda draw, shape: draw.random(shape),
    "rounded": lambda draw, shape: draw.normal(40, 10, shape).round(),
}


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize(
    ("form", "shape"),
    [("fields", (600, 1)), ("fields", (300, 2)), ("vector", (100, 8)), ("vector", (150, 64))],
)
def test_one_cloud_is_one_cluster(daemon, name, cloud, form, shape):
    model, found = fit(daemon, name, documents_of(CLOUDS[cloud](np.random.default_rng(0), shape), form))
    assert set(found) == {0}
    assert warns(daemon, model, "no structure")
    divided = daemon.fit(name, k=3)
    assert (daemon.read(divided)["k"], warns(daemon, divided, "no structure")) == (3, False)


@pytest.mark.parametrize(
    ("sizes", "dimensions", "apart"),
    [([4] * 3, 2, 20), ([20] * 2, 2, 8), ([150] * 2, 10, 5), ([40] * 4, 64, 7), ([1000, 10], 2, 12)],
)
def test_groups_get_no_warning_of_no_structure(daemon, name, sizes, dimensions, apart):
    draw = np.random.default_rng(0)
    centers = draw.normal(size=(len(sizes), dimensions))
    centers *= apart / np.linalg.norm(centers[0] - centers[1])
    rows = np.repeat(centers, sizes, axis=0) + draw.normal(size=(sum(sizes), dimensions))
    model, found = fit(daemon, name, documents_of(rows, "vector"), params={"max_k": 6})
    assert found.max() > 0
    assert not warns(daemon, model, "no structure")
