"""Every text has a sentiment, which works wherever a field does."""

import collections
import json
import random
import statistics

import pytest
from support import docs, encoders, replay
from support.daemon import Daemon

CLEAR = {
    "negative": [
        "the parcel arrived broken and the courier was rude",
        "awful coffee, and the barista ignored us",
        "this parcel service is not good",
        "coffee 😡😡",
    ],
    "neutral": ["is the parcel office open on Monday?", "which coffee is on the menu in March?"],
    "positive": [
        "thank you, the parcel came early!",
        "wonderful coffee and a friendly barista",
        "parcel 😍👍🏽",
    ],
}
FOREIGN = {
    "negative": ["El servicio es horrible, odio esta empresa", "Ужасный сервис, всё очень плохо"],
    "positive": [
        "Vielen Dank, das war ein wunderschöner Tag",
        "Dankjewel, het was echt geweldig en heel mooi",
    ],
}
WORDLESS = [None, "", "   ", "@someone https://example.com/a", "12345 ?!"]
SCRAPS = "good bad not it #SoSad #x @a :) ! ... &amp; <b> \\n 😡 👍🏽 1️⃣ 東京 é U.S.A. http://a.bc/d \0 ' -"
HOUR, START = 3_600_000, 1_700_000_000_000
NEGATIVE = {"where.sentiment": "negative"}


def judged(daemon, name, texts):
    daemon.upload(name, [{"text": text, "n": 1} for text in texts])
    return [document["derived"] for document in daemon.items(f"/v1/corpora/{name}/documents")]


def misjudged(daemon, name, texts):
    pairs = [(text, polarity) for polarity in texts for text in texts[polarity]]
    answers = judged(daemon, name, [text for text, _ in pairs])
    return [
        (*pair, answer) for pair, answer in zip(pairs, answers, strict=True) if answer["sentiment"] != pair[1]
    ]


def mentions(count, seed=0):
    """Each with the answer that it should get, as `known`."""
    chooser = random.Random(seed)
    pairs = [(text, polarity) for polarity in CLEAR for text in CLEAR[polarity]] + [
        (FOREIGN["negative"][0], None)
    ]
    return [
        {
            "id": f"{seed}-{i}",
            "text": text,
            "known": polarity,
            "shop": chooser.choice("ab"),
            "timestamp": START + chooser.randrange(72 * HOUR),
        }
        for i, (text, polarity) in enumerate(chooser.choices(pairs, k=count))
    ]


def tally(documents):
    counts = collections.Counter(document["known"] for document in documents)
    return {polarity: counts[polarity] for polarity in CLEAR}


def test_plain_english_needs_no_encoder(daemon, name):
    assert misjudged(daemon, name, CLEAR) == []


def test_what_cannot_be_judged_is_null(daemon, name):
    texts = [*WORDLESS, *FOREIGN["negative"], *FOREIGN["positive"], "这家店的服务太差了"]
    assert judged(daemon, name, texts) == [{"sentiment": None, "sentiment_score": None}] * len(texts)


@pytest.mark.parametrize("encoder", [encoders.ENGLISH, encoders.MULTILINGUAL])
def test_the_weights_belong_to_the_pulled_encoders(daemon, name, encoder):
    texts = CLEAR["negative"] + CLEAR["positive"]
    with Daemon("--encoder", encoders.pulled(encoder)) as own:
        assert misjudged(own, "clear", CLEAR) == []
        assert judged(own, name, texts) != judged(daemon, name, texts)
        foreign = FOREIGN if encoder == encoders.MULTILINGUAL else {None: FOREIGN["negative"]}
        assert misjudged(own, "foreign", foreign) == misjudged(own, "wordless", {None: WORDLESS}) == []


def test_remembered_words_change_no_answer(name):
    """There are more words than places for them, and the texts come in both orders."""
    chooser = random.Random(2)
    texts = [
        f"the {' and the '.join(''.join(chooser.choices('aeioulnrst', k=6)) for _ in range(40))} is good"
        for _ in range(2500)
    ]
    with Daemon("--encoder", encoders.pulled()) as own:
        answers = judged(own, "forward", texts)
        assert len({answer["sentiment_score"] for answer in answers} - {None}) > 1
        assert judged(own, "backward", texts[::-1]) == answers[::-1]


def test_a_corpus_that_is_judged_during_its_fit_is_counted_whole(daemon, name):
    given = mentions(20_000)
    daemon.upload(name, given)
    model = daemon.fit(name, algorithm="groups", params={"field": "shop"})
    assert {cluster["label"]: cluster["sentiment"] for cluster in daemon.items(f"{model}/clusters")} == {
        shop: tally(mention for mention in given if mention["shop"] == shop) for shop in "ab"
    }


def test_another_encoder_changes_nothing(daemon, name, tiny):
    with Daemon("--encoder", tiny) as own:
        assert judged(own, name, CLEAR["negative"]) == judged(daemon, name, CLEAR["negative"])


def test_any_text_gets_a_score_that_agrees_with_its_polarity(daemon, name):
    chooser = random.Random(1)
    parts = SCRAPS.split(" ")
    texts = [
        chooser.choice(["", " "]).join(chooser.choices(parts, k=chooser.choice([1, 3, 9, 2000])))
        for _ in range(400)
    ]
    answers = judged(daemon, name, texts)
    assert judged(daemon, name + "2", texts[::-1]) == answers[::-1]
    assert {answer["sentiment"] for answer in answers} == {None, *CLEAR}
    for polarity, score in (answer.values() for answer in answers):
        low, high = {"negative": (-1, 0), "neutral": (-0.5, 0.5), "positive": (0, 1)}.get(polarity, (0, 0))
        assert score is None if polarity is None else low <= score <= high


def test_filters_select_and_delete(daemon, name):
    given, path = mentions(60), f"/v1/corpora/{name}/documents"
    daemon.upload(name, given)
    expected = [mention["id"] for mention in given if mention["known"] == "negative"]
    for field in ("sentiment", "derived.sentiment"):
        assert [item["id"] for item in daemon.items(path, **{f"where.{field}": "negative"})] == expected
    assert daemon.get(path, params={"where.sentiment": "Negative"}).json()["code"] == "invalid_filter"
    assert daemon.call("DELETE", path, params=NEGATIVE)["deleted"] == len(expected)


def test_the_corpus_s_own_field_keeps_its_name(daemon, name):
    daemon.upload(name, mentions(40))
    model = daemon.fit(name, k=2)
    assert daemon.read(f"{model}/clusters", **NEGATIVE)["documents"] == tally(mentions(40))["negative"]
    daemon.upload(name, [{"id": "own", "text": CLEAR["positive"][0], "sentiment": "negative"}])
    path = f"/v1/corpora/{name}/documents"
    assert [item["id"] for item in daemon.items(path, **NEGATIVE)] == ["own"]
    assert daemon.read(f"{model}/clusters", **NEGATIVE)["documents"] == 0
    assert daemon.items(path, **{"where.derived.sentiment": "positive"})[-1]["id"] == "own"


def test_one_call_reads_the_name_in_the_same_way(daemon):
    def clustered(documents):
        body = {"documents": documents, "k": 2, "filter": {"where": {"sentiment": "negative"}}}
        return daemon.call("POST", "/v1/cluster", json=body)["documents"]

    given = mentions(60)
    assert clustered(given) == tally(given)["negative"]
    assert clustered(given[:40] + [{**mention, "sentiment": "negative"} for mention in given[40:]]) == 20


def test_breakdowns_agreement_groups_and_regression(daemon, name):
    daemon.upload(name, mentions(120))
    model = daemon.fit(name, algorithm="groups", params={"field": "known"})
    by_polarity = daemon.items(f"{model}/breakdown", field="sentiment")
    by_score = daemon.items(f"{model}/breakdown", field="derived.sentiment_score")
    for counted, scored in zip(by_polarity[:3], by_score, strict=False):
        members = daemon.items(f"{model}/clusters/{counted['cluster']}/documents")
        assert counted["counts"] == {counted["label"]: len(members)}
        assert scored["mean"] == pytest.approx(
            statistics.mean(m["derived"]["sentiment_score"] for m in members)
        )
    assert daemon.read(f"{model}/metrics", label_field="sentiment")["ari"] == pytest.approx(1)
    for body in ({"target": "sentiment_score"}, {"target": "sentiment", "positive": "negative"}):
        job = daemon.run_job(f"{model}/regressions", body)
        assert daemon.read(f"/v1/regressions/{job['regression']}")["oos_r2"] > 0.5
    grouped = daemon.fit(name, algorithm="groups", params={"field": "sentiment"})
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/0-0")
    assert {cluster["label"] for cluster in daemon.items(f"{grouped}/clusters")} == set(CLEAR)


def test_it_is_a_feature_only_when_named(daemon, name):
    daemon.upload(name, [{**mention, "likes": i} for i, mention in enumerate(mentions(40))])
    model = daemon.fit(name, algorithm="kmeans", k=2, features={"source": "fields"})
    assert daemon.read(model)["spec"]["features"]["fields"] == ["likes"]
    model = daemon.fit(name, algorithm="kmeans", k=2, features={"fields": ["sentiment_score"]})
    low, high = sorted(cluster["center"]["sentiment_score"] for cluster in daemon.items(f"{model}/clusters"))
    assert low < 0 < high


@pytest.mark.parametrize("form", ["csv", "ndjson"])
def test_an_export_has_it_and_uploads_as_it_was(daemon, name, form):
    daemon.upload(name, mentions(20))
    export = daemon.get(f"/v1/corpora/{name}/documents", params={"format": form}).content
    assert b"derived" in export and b"sentiment_score" in export
    daemon.upload(name + "2", export)
    assert daemon.items(f"/v1/corpora/{name}2/documents") == daemon.items(f"/v1/corpora/{name}/documents")


@pytest.mark.parametrize("kind", ["model", "monitor"])
def test_clusters_count_their_members_through_changes(daemon, name, kind):
    given = {mention["id"]: {**mention, "vector": [1, 2]} for mention in mentions(150)}
    daemon.upload(name, list(given.values()))
    if kind == "model":
        path = daemon.fit(name, k=2)
    else:
        path = replay.start(daemon, name, window="30d", model={"features": {"source": "text"}})
        daemon.run_job(f"{path}/refits", {})

    def check():
        for query in (
            {},
            {"where.shop": "a"},
            NEGATIVE,
            {**NEGATIVE, "where.shop": "a"},
            {"from": START + 30 * HOUR},
        ):
            assigned = replay.assignments(daemon, path, **query)
            if "where.sentiment" in query:
                assert {given[id]["known"] for id in assigned} == {"negative"}
            by_known = daemon.items(f"{path}/breakdown", field="known", **query)
            assert daemon.items(f"{path}/breakdown", field="sentiment", **query) == by_known
            assert sum(row["documents"] for row in by_known) == len(assigned)
            clusters = daemon.items(f"{path}/clusters", **query)
            assert [cluster["sentiment"] for cluster in clusters] == [
                tally(given[id] for id in assigned if assigned[id] == cluster["id"]) for cluster in clusters
            ]
            assert any(cluster["sentiment"]["negative"] for cluster in clusters)

    check()
    # The vector stays, so these keep their places in the corpus.
    for id in list(given)[:30]:
        given[id] |= {"text": CLEAR["positive"][0], "known": "positive"}
    given |= {mention["id"]: mention for mention in mentions(20, seed=1)}
    daemon.upload(name, list(given.values()))
    check()
    daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"q": "awful"})
    check()


def test_a_monitor_s_trend_has_both_periods(daemon, name):
    given, end = mentions(200), START + 72 * HOUR
    monitor = replay.start(daemon, name, window="1d")
    replay.feed(daemon, monitor, given)
    assigned = replay.assignments(daemon, monitor, **{"from": START})
    clusters = daemon.items(f"{monitor}/clusters", to=end, period="20h")
    assert clusters
    for cluster in clusters:
        for key, until in (("current_sentiment", end), ("previous_sentiment", end - 20 * HOUR)):
            within = (m for m in given if until - 20 * HOUR <= m["timestamp"] < until)
            assert cluster["trend"][key] == tally(m for m in within if assigned[m["id"]] == cluster["id"])


def test_a_monitor_of_complaints(daemon, name):
    monitor = replay.start(daemon, name, window="30d", model={"filter": {"where": {"sentiment": "negative"}}})
    replay.feed(daemon, monitor, mentions(100))
    daemon.upload(name, mentions(30, seed=1))
    expected = {m["id"] for m in mentions(100) + mentions(30, seed=1) if m["known"] == "negative"}
    assert set(replay.assignments(daemon, monitor)) == expected


def test_the_manual():
    with Daemon() as own:
        (printed,) = docs.run("docs/sentiment.md", own)
    answers = [json.loads(line)["sentiment"] for line in printed.splitlines()]
    assert answers == ["negative", "neutral", "positive", None]
