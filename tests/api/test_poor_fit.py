"""What fits no theme is unassigned, and each cluster says how well it holds together."""

import itertools
import random

import numpy as np
import pytest
from support import encoders, samples
from support.daemon import Daemon

WORDS = ["".join(letters) + "x" for letters in itertools.product("bdfgklmnp", "aiou", "bdfgklmnp", "aiou")]
THEMES, COMMON, STRANGE = [WORDS[n * 30 :][:30] for n in range(4)], WORDS[120:200], WORDS[200:]


def texts(count, seed=0):
    """Five words of a theme, three common ones, and now and then one that is never used again."""
    pick = random.Random(seed)
    rare = [[f"q{pick.choice(WORDS)}{pick.choice(WORDS)}"] * (pick.random() < 0.5) for _ in range(count)]
    return [" ".join(pick.sample(THEMES[n % 4], 5) + pick.sample(COMMON, 3) + rare[n]) for n in range(count)]


def upload(daemon, name, values, key="text"):
    daemon.upload(name, [{"id": str(n), key: value} for n, value in enumerate(values)])


def predict(daemon, model, documents):
    return daemon.call("POST", f"{model}/predict", json=documents)["items"]


def assigned(items):
    return np.mean([item["cluster"] is not None for item in items])


@pytest.mark.parametrize("count", [60, 400, 3000])
def test_strangers_are_unassigned_and_unseen_members_are_not(daemon, name, count):
    pick = random.Random(1)
    upload(daemon, name, texts(count))
    model = daemon.fit(name, k=4)
    strangers = [" ".join(pick.sample(STRANGE, 7) + pick.sample(WORDS[:200], 2)) for _ in range(100)]
    items = predict(daemon, model, strangers)
    assert assigned(items) <= 0.1
    assert "poor_fit" in {item.get("reason") for item in items}
    assert assigned(predict(daemon, model, texts(300, seed=2))) >= 0.85
    assert daemon.read(f"{model}/metrics")["unassigned"] <= count // 100


def test_one_word_is_enough_unless_it_is_lost_among_others(daemon, name):
    upload(daemon, name, texts(400))
    word, member = THEMES[0][0], " ".join(THEMES[0][:6])
    short, buried, plain, diluted = predict(
        daemon, daemon.fit(name), [word, " ".join([word, *STRANGE[:20]]), member, f"{member} {STRANGE[0]}"]
    )
    assert short["cluster"] == plain["cluster"] == diluted["cluster"] is not None
    assert buried["reason"] == "poor_fit"
    assert diluted["score"] < plain["score"]


@pytest.mark.parametrize("stored", [False, True], ids=["corpus", "vectorization"])
def test_the_fit_and_predict_leave_out_the_same_documents(daemon, name, stored):
    documents = texts(1200) + [" ".join([WORDS[n], *STRANGE[n * 9 :][:9]]) for n in range(10)]
    upload(daemon, name, documents)
    job = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {}) if stored else None
    model = daemon.fit(name, k=4, **({"vectorization": job["vectorization"]} if stored else {}))
    fitted = daemon.items(f"{model}/assignments")
    assert [item.get("reason") for item in fitted[1200:]] == ["poor_fit"] * 10
    for item, again in zip(fitted, predict(daemon, model, documents), strict=True):
        assert all(again.get(key) == item.get(key) for key in ("cluster", "score", "reason"))


def test_a_vector_far_from_every_theme_is_unassigned(daemon, name):
    noise = np.random.default_rng(0)
    centers = noise.normal(size=(13, 64))
    rows = centers[np.arange(400) % 3] + noise.normal(scale=0.7, size=(400, 64))
    upload(daemon, name, rows[:300].tolist(), "vector")
    model = daemon.fit(name, k=3)
    items = predict(daemon, model, [{"vector": list(row)} for row in (*rows[300:], *centers[3:])])
    assert [item.get("reason") for item in items] == [None] * 100 + ["poor_fit"] * 10


@pytest.mark.heavy
def test_a_multilingual_encoder_places_a_language_that_the_corpus_lacks():
    english = [
        f"{who} {what}"
        for who in ("I think", "Today", "Again", "Sadly", "Once more", "Yesterday")
        for thing in ("suitcase", "bag", "luggage")
        for what in (f"the airline lost my {thing} at the airport", f"my {thing} was lost on the flight")
    ] + [
        f"the {food} on board was {how}"
        for food in ("meal", "food", "dinner", "soup", "bread", "lunch")
        for how in ("cold", "stale", "awful", "bad", "salty", "terrible")
    ]
    with Daemon("--encoder", encoders.pulled(encoders.MULTILINGUAL)) as daemon:
        upload(daemon, "c", english)
        model = daemon.fit("c", k=2)
        german = ["Die Fluggesellschaft hat leider wieder meinen Koffer am Flughafen verloren"]
        assert [item["cluster"] for item in predict(daemon, model, german)] == daemon.clusters_of(model, [0])


def test_cohesion_agrees_with_a_count_of_all_pairs(daemon, name):
    noise, spreads = np.random.default_rng(0), np.array([0.5, 2, 3, 30])
    groups = np.arange(400) % 4
    rows = noise.normal(size=(4, 32))[groups] + noise.normal(size=(400, 32)) * spreads[groups, None]
    daemon.upload(
        name, [{"id": str(n), "vector": list(rows[n]), "group": f"g{groups[n]}"} for n in range(400)]
    )
    clusters = daemon.items(daemon.fit(name, algorithm="groups", params={"field": "group"}) + "/clusters")
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    assert len(clusters) == 4
    for cluster in clusters:
        inside = groups == int(cluster["label"][1:])
        within = (units[inside] @ units[inside].T)[np.triu_indices(100, 1)]
        share = np.mean(within > np.quantile(units[inside] @ units[~inside].T, 0.95))
        assert cluster["cohesion"] == pytest.approx(max(share - 0.05, 0) / 0.95, abs=0.05)


def test_cohesion_tells_themes_from_a_grab_bag(daemon, name):
    pick = random.Random(0)
    documents = [{"text": text, "group": f"theme {n % 4}"} for n, text in enumerate(texts(200))]
    documents += [{"text": " ".join(pick.sample(WORDS[:400], 8)), "group": "rest"} for _ in range(50)]
    daemon.upload(name, [*documents, {"text": WORDS[0], "group": "one"}])
    model = daemon.fit(name, algorithm="groups", params={"field": "group"})
    cohesions = {cluster["label"]: cluster["cohesion"] for cluster in daemon.items(f"{model}/clusters")}
    assert cohesions.pop("one") is None
    assert cohesions.pop("rest") < 0.15
    assert min(cohesions.values()) >= 0.3


def test_cohesion_is_null_for_fields_and_for_an_only_cluster(daemon, name):
    daemon.upload(name, [{**document, "x": n % 7} for n, document in enumerate(samples.themed(30))])
    for spec in ({"k": 1}, {"k": 2, "features": {"source": "fields", "fields": ["x"]}}):
        clusters = daemon.items(daemon.fit(name, **spec) + "/clusters")
        assert {cluster["cohesion"] for cluster in clusters} == {None}
