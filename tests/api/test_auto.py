"""The default algorithm, on planted themes, awkward corpora and public data."""

import itertools
import random
import string

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from support import data, samples

WORDS = ["".join(letters) + "x" for letters in itertools.product("bdfgklmnp", "aiou", "bdfgklmnp", "aiou")]


def planted(count=400, themes=4, seed=0):
    """Five words of a theme's thirty, and three that every theme uses."""
    pick = random.Random(seed)
    return [
        {
            "id": f"s{seed}-{n}",
            "text": " ".join(pick.sample(WORDS[30 * (n % themes) :][:30], 5) + pick.sample(WORDS[-80:], 3)),
            "label": n % themes,
        }
        for n in range(count)
    ]


def embedded(count=300, themes=5, dimensions=48):
    noise = np.random.default_rng(0)
    centers = noise.normal(size=(themes, dimensions)) + 1
    return [
        {
            "id": f"v{n}",
            "vector": list(centers[n % themes] + noise.normal(size=dimensions)),
            "label": n % themes,
        }
        for n in range(count)
    ]


def fit(daemon, name, documents, **spec):
    daemon.upload(name, documents)
    return daemon.fit(name, **spec)


def found(daemon, model, documents):
    return daemon.clusters_of(model, [document["id"] for document in documents])


def agreement(daemon, model, documents, field="label", measure=adjusted_rand_score):
    return measure([document[field] for document in documents], found(daemon, model, documents))


def predict(daemon, model, documents):
    items = daemon.call("POST", f"{model}/predict", json=documents)["items"]
    return [(item["cluster"], item["score"]) for item in items]


def test_no_options_find_the_themes_and_say_what_was_tried(daemon, name):
    documents = planted()
    model = fit(daemon, name, documents)
    assert (daemon.read(model)["algorithm"], daemon.read(model)["k"]) == ("auto", 4)
    assert daemon.read(model)["warnings"] == []
    assert agreement(daemon, model, documents) == 1
    trials = daemon.items(f"{model}/selection")
    assert [trial["k"] for trial in trials[:5]] == [2, 3, 4, 5, 6]
    assert max(trials, key=lambda trial: trial["merit"])["k"] == 4


def test_a_few_short_texts(daemon, name):
    documents = samples.themed(12)
    assert agreement(daemon, fit(daemon, name, documents), documents, "theme") == 1


@pytest.mark.parametrize("max_k", [1, 3])
def test_max_k_bounds_the_choice(daemon, name, max_k):
    model = fit(daemon, name, planted(themes=8), params={"max_k": max_k})
    assert daemon.read(model)["k"] == max_k


def test_max_k_bounds_a_criterion_too(daemon, name):
    model = fit(daemon, name, planted(themes=8), params={"max_k": 3}, criterion="silhouette")
    assert [trial["k"] for trial in daemon.items(f"{model}/selection")] == [2, 3]


def test_clusters_of_unrelated_texts_come_with_a_warning(daemon, name):
    unrelated = daemon.read(fit(daemon, name, ["apples", "cars", "music", "rivers"]))
    assert any("2 of the 4 texts" in warning for warning in unrelated["warnings"])
    assert daemon.read(fit(daemon, f"{name}.themes", planted()))["warnings"] == []


@pytest.mark.parametrize("documents", [planted(), embedded()], ids=["text", "vectors"])
def test_predict_treats_a_fitted_document_as_the_fit_did(daemon, name, documents):
    model = fit(daemon, name, documents, k=7)
    fitted = {item["id"]: (item["cluster"], item["score"]) for item in daemon.items(f"{model}/assignments")}
    assert predict(daemon, model, documents) == [fitted[document["id"]] for document in documents]
    assert predict(daemon, model, documents[5:6]) == [fitted[documents[5]["id"]]]


def test_upload_order_changes_nothing(daemon, name):
    documents = planted()
    forwards = fit(daemon, name, documents, k=9)
    backwards = fit(daemon, name + "b", documents[::-1], k=9)
    assert found(daemon, forwards, documents) == found(daemon, backwards, documents)


def test_scores_tell_a_member_from_a_stranger(daemon, name):
    model = fit(daemon, name, planted())
    member, stranger, unknown = predict(daemon, model, [" ".join(WORDS[:8]), " ".join(WORDS[-8:]), "zebra"])
    assert member[1] > 0.5 > 0.4 > stranger[1]
    assert unknown[0] is None


@pytest.mark.parametrize("changed_words", [0, 2])
def test_a_retweet_storm_is_counted_but_decides_nothing(daemon, name, changed_words):
    documents, pick = planted(), random.Random(1)
    tweet = " ".join(WORDS[200:210])
    storm = [
        {"id": f"rt{n}", "text": f"RT @user{n}: {tweet} " + " ".join(pick.sample(WORDS[300:], changed_words))}
        for n in range(2000)
    ]
    model = fit(daemon, name, documents + storm)
    assert daemon.read(model)["k"] == 5
    assert agreement(daemon, model, documents) > 0.98
    assert len(set(found(daemon, model, storm))) == 1
    clusters = daemon.items(f"{model}/clusters")
    assert [cluster["size"] for cluster in clusters][:1] == [2000]
    assert sum(cluster["size"] for cluster in clusters) == 2400
    assert set(clusters[0]["label"].split()) <= set(WORDS[200:210])
    assert daemon.call("POST", f"{model}/predict", json=[tweet])["items"][0]["cluster"] == 0
    assert "copies of one text" in "".join(daemon.read(daemon.fit(name, k=4))["warnings"])


@pytest.mark.parametrize("footers_in_ten", [7, 10])
def test_boilerplate_does_not_hide_the_themes(daemon, name, footers_in_ten):
    documents, pick = planted(), random.Random(2)
    for document in documents:
        if pick.randrange(10) < footers_in_ten:
            document["text"] += " " + " ".join(WORDS[200:240])
    assert agreement(daemon, fit(daemon, name, documents), documents) > 0.98


@pytest.mark.parametrize("count", [1, 51])
def test_one_word_is_one_cluster(daemon, name, count):
    model = fit(daemon, name, ["luggage"] * count)
    [cluster] = daemon.items(f"{model}/clusters")
    assert (cluster["size"], cluster["label"]) == (count, "luggage")


def test_fewer_distinct_texts_than_k(daemon, name):
    model = daemon.read(fit(daemon, name, [f"{WORDS[n % 9]} {WORDS[n % 9 + 1]}" for n in range(17)], k=10))
    assert model["k"] == 9
    assert any("only 9" in warning for warning in model["warnings"])


def test_texts_with_no_word_in_common_are_all_assigned(daemon, name):
    model = fit(daemon, name, WORDS[:300], k=3)
    assert sum(cluster["size"] for cluster in daemon.items(f"{model}/clusters")) == 300


def test_texts_with_nothing_to_go_on_are_unassigned(daemon, name):
    empty = [{"id": f"e{n}", "text": text} for n, text in enumerate(["", "the of and", "https://t.co/abc"])]
    model = fit(daemon, name, planted(60) + empty)
    unassigned = {
        item["id"]: item["reason"] for item in daemon.items(f"{model}/assignments") if item["cluster"] is None
    }
    assert unassigned.keys() == {"e0", "e1", "e2"}
    assert all(unassigned.values())


def test_counts_work_as_text_does(daemon, name):
    documents = planted()
    for document in documents:
        document["counts"] = dict.fromkeys(document.pop("text").split(), 2)
    assert agreement(daemon, fit(daemon, name, documents), documents) == 1


def test_counts_of_a_few_terms_that_every_document_holds(daemon, name):
    draw = np.random.default_rng(0)
    shares = draw.dirichlet([3] * 12, size=3)
    documents = [
        {
            "id": str(n),
            "counts": dict(
                zip(string.ascii_lowercase[:12], draw.multinomial(400, shares[n % 3]).tolist(), strict=True)
            ),
            "label": n % 3,
        }
        for n in range(150)
    ]
    assert agreement(daemon, fit(daemon, name, documents, k=3), documents) > 0.95


def test_reduced_text(daemon, name):
    documents = planted()
    assert agreement(daemon, fit(daemon, name, documents, k=4, features={"svd": 8}), documents) > 0.98


@pytest.mark.parametrize("text", [None, "same words", "unrelated themes"])
def test_vectors_decide_whatever_the_text(daemon, name, text):
    documents = embedded()
    for document, other in zip(documents, planted(300), strict=True):
        document["text"] = other["text"] if text == "unrelated themes" else text
    model = fit(daemon, name, documents, features={"source": "vector"})
    assert agreement(daemon, model, documents) > 0.98


def test_short_vectors_are_coordinates(daemon, name):
    documents = [{"id": p["id"], "vector": [p["x"], p["y"]], "blob": p["blob"]} for p in samples.blobs()]
    assert agreement(daemon, fit(daemon, name, documents), documents, "blob") == 1


@pytest.mark.parametrize("fields", [["x", "y"], ["x", "blob"], ["blob"]])
def test_fields_get_a_method_and_a_k(daemon, name, fields):
    documents = samples.blobs()
    spec = {"features": {"source": "fields", "fields": fields}}
    model = fit(daemon, name, documents, **spec)
    assert agreement(daemon, model, documents, "blob") == 1
    assert [cluster for cluster, _ in predict(daemon, model, documents)] == found(daemon, model, documents)
    assert daemon.read(daemon.fit(name, params={"max_k": 2}, **spec))["k"] == 2


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("corpus", "k", "least"), [("tweet89", 89, 0.87), ("searchsnippets", 8, 0.62), ("zh_thucnews", 10, 0.5)]
)
def test_public_sets(daemon, name, corpus, k, least):
    documents = data.documents(corpus)
    model = fit(daemon, name, data.raw(corpus), k=k)
    assert agreement(daemon, model, documents, measure=normalized_mutual_info_score) > least
    assert daemon.items(f"{model}/clusters")[0]["share"] < 1 / 3
