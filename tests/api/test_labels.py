"""Automatic labels are true of most members, and a monitor's last while they are."""

import pytest
from support import encoders, replay
from support.daemon import Daemon, eventually
from support.samples import THEMES, themed


def labels_of(daemon, clustering):
    return [cluster["label"] for cluster in daemon.items(f"{clustering}/clusters")]


def label_of(daemon, name, texts):
    daemon.upload(name, [{"text": text} for text in texts])
    [label] = labels_of(daemon, daemon.fit(name, k=1))
    return label


def saying(phrase, count, first=0):
    """No two are copies."""
    return [
        {"id": f"d{n}", "text": f"{phrase}. ref{n}a, ref{n}b", "timestamp": 1700000000000 + n}
        for n in range(first, first + count)
    ]


def test_short_reviews_are_named_by_what_most_say(daemon, name):
    texts = ["Solid"] * 70 + ["Handy", "Handy tool", "So handy", "Handy enough"] * 4
    assert label_of(daemon, name, texts) == "solid"


def test_reviews_that_are_mostly_an_emoji_get_it(daemon, name):
    texts = ["🔥", "🔥🔥", "🔥🔥🔥"] * 8 + ["Brisk 🔥", "Tidy 🔥", "Tidy"]
    assert label_of(daemon, name, texts) == "🔥"


def test_a_name_that_few_mention_is_no_label(daemon, name):
    texts = [document["text"] for document in saying("thanks", 36) + saying("thanks Marisol", 4, 36)]
    assert label_of(daemon, name, texts) == "thanks"


@pytest.mark.parametrize(
    ("phrase", "sentences"),
    [
        ("retard du train", ["encore un {} ce matin", "le {} me fatigue", "{}, comme toujours"]),
        ("defekte Heizung", ["die {} ist noch da", "wir haben eine {}", "schon wieder {} im Haus"]),
        ("задержка рейса", ["опять {} и всё", "у нас {}", "{} уже надоела"]),
    ],
)
def test_other_languages_get_whole_phrases(daemon, name, phrase, sentences):
    assert label_of(daemon, name, [sentence.format(phrase) for sentence in sentences] * 2) == phrase


def test_a_number_that_all_members_share_is_given(daemon, name):
    daemon.upload(name, [{"stars": stars} for stars in [5] * 30 + [4] * 6 + [3] * 3])
    assert labels_of(daemon, daemon.fit(name, k=3)) == ["stars 5", "stars 4", "stars 3"]


def test_figures_tell_apart_clusters_that_are_both_high(daemon, name):
    prices = [10] * 40 + [70] * 20 + [80] * 10
    daemon.upload(name, [{"price": price + n % 2 / 5} for n, price in enumerate(prices)])
    model = daemon.fit(name, algorithm="kmeans", k=3)
    assert labels_of(daemon, model) == ["low price", "high price", "price about 80"]


@pytest.mark.parametrize("features", [{}, {"encode_sample": 100}, {"svd": 5}])
def test_labels_by_meaning_are_short_and_use_their_own_themes_words(tiny, features):
    documents = themed(600)
    with Daemon("--encoder", tiny) as daemon:
        daemon.upload("themes", documents)
        model = daemon.fit("themes", k=3, features={"encoder": "tiny", **features})
        assert daemon.read(model)["features"]["encoded"]
        clusters = daemon.clusters_of(model, [document["id"] for document in documents])
        for cluster, label in enumerate(labels_of(daemon, model)):
            members = [document for document, own in zip(documents, clusters, strict=True) if own == cluster]
            words = label.replace(",", "").split()
            assert 1 <= len(words) <= 5
            assert set(words) <= {word for member in members for word in THEMES[member["theme"]].split()}


def test_meaning_prefers_the_phrase_that_speaks_for_those_who_use_other_words():
    """As many wrote each of the first two."""
    said = ["purple balloon", "lost luggage"] * 2 + [
        "missing suitcase",
        "no baggage",
        "bags gone",
        "stolen duffel",
    ]
    with Daemon("--encoder", encoders.pulled()) as daemon:
        assert label_of(daemon, "bags", said).startswith("lost luggage")


def test_a_monitors_label_outlasts_a_narrow_lead_but_not_a_wide_one(daemon, name):
    monitor = replay.start(daemon, name, model={"k": 1})
    first = saying("parcel. late courier", 20) + saying("parcel. late courier. broken box", 20, 20)
    replay.feed(daemon, monitor, first)
    assert labels_of(daemon, monitor) == ["late courier"]
    replay.feed(daemon, monitor, saying("parcel. late courier. broken box", 900, 40))
    replay.feed(daemon, monitor, saying("parcel. broken box", 50, 940))
    assert labels_of(daemon, monitor) == ["late courier"]
    assert labels_of(daemon, daemon.fit(name, k=1)) == ["broken box"]
    replay.feed(daemon, monitor, saying("parcel. broken box", 900, 990))
    assert labels_of(daemon, monitor) == ["broken box"]


@pytest.mark.parametrize("phrase", ["🔥", "late courier"])
def test_a_label_goes_with_the_last_member_that_has_it(daemon, name, phrase):
    daemon.upload(name, saying(phrase, 8) + saying("other", 1, 8))
    model = daemon.fit(name, k=1)
    for n in range(8):
        assert labels_of(daemon, model) == [phrase]
        daemon.delete(f"/v1/corpora/{name}/documents/d{n}")
    eventually(lambda: labels_of(daemon, model) == ["cluster 0"])
