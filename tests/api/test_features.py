"""Features, terms, labels and examples through the API."""

import io
import random

import numpy as np
import pytest
import scipy.io
from sklearn.feature_extraction.text import TfidfVectorizer
from support import data

FIVE_GROUPS = ("comp.windows.x", "misc.forsale", "rec.sport.baseball", "sci.space", "talk.politics.misc")
PUBLISHED_FEATURES = {"tokenizer": "word", "stemmer": "porter", "min_df": 0.01, "max_df": 0.25}


def vectorize(daemon, corpus, **features):
    job = daemon.run_job(f"/v1/corpora/{corpus}/vectorizations", {"features": features})
    return f"/v1/vectorizations/{job['vectorization']}"


def terms_of(daemon, corpus, **features):
    return {item["term"] for item in daemon.items(f"{vectorize(daemon, corpus, **features)}/vocabulary")}


@pytest.mark.parametrize(
    ("features", "options"),
    [
        ({}, {}),
        ({"weighting": "sublinear_tfidf", "min_docs": 3}, {"sublinear_tf": True, "min_df": 3}),
        (
            {"ngrams": [1, 2], "min_df": 0.02, "max_df": 0.5},
            {"ngram_range": (1, 2), "min_df": 0.02, "max_df": 0.5},
        ),
        ({"ngrams": [2, 3], "weighting": "counts"}, {"ngram_range": (2, 3), "use_idf": False, "norm": None}),
    ],
)
def test_word_tokens_give_scikit_learns_matrix(daemon, name, features, options):
    chance = random.Random(1)
    words = [
        "The",
        "bag",
        "BAGS",
        "don't",
        "a",
        "42",
        "x_y",
        "École",
        "İyi",
        "航班取消",
        "😀",
        "#Late",
        "ΟΔΟΣ",
        "e\u0301te",
    ]
    texts = [
        " ".join(chance.choices(words, k=chance.randrange(4, 14))) + f" end w{i % 70}" for i in range(150)
    ]
    daemon.upload(name, texts)
    path = vectorize(daemon, name, tokenizer="word", **features)
    peer = TfidfVectorizer(**options)
    expected = peer.fit_transform(texts).toarray()
    assert [item["stem"] for item in daemon.items(f"{path}/vocabulary")] == list(peer.get_feature_names_out())
    found = scipy.io.mmread(io.BytesIO(daemon.get(f"{path}/matrix").content)).toarray()
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_social_terms_are_words_as_people_write_them(daemon, name):
    daemon.upload(
        name,
        [
            "RT @acme: the flights are sooo delayed https://t.co/x1 👨‍👩‍👧",
            "#FlightDelay &amp; 45 flights delayed",
            "los vuelos de la mañana",
            "東京でラーメン",
        ],
    )
    assert terms_of(daemon, name) == {
        *("flights", "delayed", "#flightdelay", "👨‍👩‍👧", "vuelos", "mañana", "東京", "ラーメン"),
    }


def test_pruning_to_nothing_names_the_setting(daemon, name):
    daemon.upload(name, ["lost bag", "late flight", "rude crew"])
    job = daemon.post(f"/v1/corpora/{name}/vectorizations?wait=60", json={"features": {"min_docs": 2}}).json()
    assert job["state"] == "failed"
    assert job["error"]["field"] == "features.min_docs"


def test_one_word_many_times_is_one_cluster_with_that_term(daemon, name):
    daemon.upload(name, ["delayed"] * 51)
    [cluster] = daemon.items(f"{daemon.fit(name)}/clusters")
    assert (cluster["label"], cluster["size"], len(cluster["examples"])) == ("delayed", 51, 1)


def test_a_retweet_storm_is_counted_but_names_nothing(daemon, name):
    places = ["Paris", "Lima", "Oslo", "Cairo", "Delhi", "Quito"]
    documents = [
        {"text": f"@acme lost luggage near {place}, {place}{i}", "desk": "bags"}
        for i, place in enumerate(places)
    ]
    documents += [{"text": f"@acme on hold from {place}", "desk": "phone"} for place in places]
    storm = "celebrity singer spotted dancing barefoot beside carousel"
    documents += [{"text": f"RT @fan{i}: {storm} https://t.co/{i}", "desk": "bags"} for i in range(300)]
    daemon.upload(name, documents)
    model = daemon.fit(name, algorithm="groups", params={"field": "desk"}, features={"source": "text"})
    assert daemon.read(f"{model}/clusters/0")["size"] == 306
    assert {item["term"] for item in daemon.items(f"{model}/clusters/0/terms")[:2]} == {"lost", "luggage"}
    assert daemon.items(f"{model}/clusters/0/terms", rank="frequency")[0]["weight"] == 300


@pytest.mark.heavy
def test_five_newsgroups_match_the_published_matrix_and_terms(daemon, name):
    posts = [
        post
        for post in data.documents("newsgroups")
        if post["split"] == "train" and post["label"] in FIVE_GROUPS
    ]
    daemon.upload(name, posts)
    made = daemon.read(vectorize(daemon, name, **PUBLISHED_FEATURES))
    assert [made["rows"], made["columns"], made["nonzeros"]] == pytest.approx([2833, 1431, 136545], rel=0.02)

    model = daemon.fit(name, algorithm="groups", params={"field": "label"}, features=PUBLISHED_FEATURES)
    [space] = [cluster for cluster in daemon.items(f"{model}/clusters") if cluster["label"] == "sci.space"]
    terms = daemon.read(f"{model}/clusters/{space['id']}/terms", rank="tfidf", limit=5)["items"]
    published = {"space": 0.342, "launch": 0.185, "orbit": 0.182, "nasa": 0.168, "satellit": 0.153}
    assert {item["stem"]: item["weight"] for item in terms} == pytest.approx(published, abs=0.02)


@pytest.mark.parametrize(("golfers", "label"), [(4, "golf, tennis"), (9, "golf")])
def test_counts_are_labelled_by_the_terms_that_many_members_have(daemon, name, golfers, label):
    sports = (["golf"] * golfers + ["tennis"] * 3 + ["polo", "judo", "chess"])[:10] * 4
    daemon.upload(name, [{"counts": {sport: 1, f"own{n}": 1}} for n, sport in enumerate(sports)])
    assert daemon.read(f"{daemon.fit(name, k=1)}/clusters/0")["label"] == label


def test_a_label_of_counted_phrases_repeats_no_word(daemon, name):
    phrases = 4 * ["great food"] + 3 * ["food great"] + 2 * ["greater wine"] + ["slow"]
    daemon.upload(name, [{"counts": {phrase: 1, f"own{n}": 1}} for n, phrase in enumerate(phrases * 4)])
    assert daemon.read(f"{daemon.fit(name, k=1)}/clusters/0")["label"] == "great food, greater wine"


@pytest.mark.heavy
def test_airline_labels_are_distinct_phrases_from_the_tweets(daemon, name):
    tweets = data.documents("airline_tweets")
    daemon.upload(name, tweets)
    labels = [cluster["label"].lower() for cluster in daemon.items(f"{daemon.fit(name)}/clusters")]
    written = "\n".join(tweet["text"] for tweet in tweets).lower()
    assert len(set(labels)) == len(labels)
    assert all(part in written for label in labels for part in label.split(", "))
    assert not any(brand in label for label in labels for brand in ("united", "jetblue", "southwest"))
    assert all(any(theme in label for label in labels) for theme in ("hold", "customer service", "cancel"))
