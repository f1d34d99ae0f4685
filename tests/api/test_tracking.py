"""What becomes of a monitor's clusters from refit to refit, and the events that say so."""

import collections
import random

import pytest
from support import data, replay, samples
from support.streams import DAY, HOUR, START, THEMES, USUAL, Stream, milliseconds


@pytest.fixture
def stream(request):
    return Stream(getattr(request, "param", 0))


@pytest.fixture
def monitor(daemon, name, stream):
    path = replay.start(daemon, name, window="3d")
    replay.feed(daemon, path, stream.take(240))
    return path


def events(daemon, monitor, **query):
    return [
        (item["type"], item["cluster"], item["related"]) for item in replay.events(daemon, monitor, **query)
    ]


def test_themes_keep_their_ids_and_labels_and_a_new_one_gets_a_new_id(daemon, monitor, stream):
    ids = stream.ids(daemon, monitor)
    daemon.call("PATCH", f"{monitor}/clusters/{ids['refund']}", json={"label": "Money back"})
    labels = {item["id"]: item["label"] for item in daemon.items(f"{monitor}/clusters")}
    replay.feed(daemon, monitor, stream.take(240, [*USUAL, "refund", "outage"], START + DAY))
    assert stream.ids(daemon, monitor) == {**ids, "outage": 3}
    assert (
        labels.items() <= {item["id"]: item["label"] for item in daemon.items(f"{monitor}/clusters")}.items()
    )
    (event,) = replay.events(daemon, monitor)
    assert (event["type"], event["cluster"], event["count"]) == ("emerged", 3, 48)
    assert replay.events(daemon, monitor, since=event["id"]) == []


def test_two_themes_that_arrive_together_get_a_cluster_each(daemon, monitor, stream):
    replay.feed(daemon, monitor, stream.take(60, ["outage", "meal"], START + DAY))
    assert set(stream.ids(daemon, monitor)) == set(THEMES)


def test_a_theme_fades_and_its_id_is_not_used_again(daemon, monitor, stream):
    ids = stream.ids(daemon, monitor)
    label = daemon.read(f"{monitor}/clusters/{ids['refund']}")["label"]
    replay.feed(daemon, monitor, stream.take(160, ["baggage", "delay"], START + 9 * DAY))
    assert stream.ids(daemon, monitor) == {"baggage": ids["baggage"], "delay": ids["delay"]}
    assert events(daemon, monitor) == [("faded", ids["refund"], [])]
    faded = daemon.read(f"{monitor}/clusters/{ids['refund']}", **{"from": START})
    assert (faded["state"], faded["label"], faded["size"]) == ("faded", label, 80)
    replay.feed(daemon, monitor, stream.take(60, ["meal"], START + 10 * DAY))
    assert stream.ids(daemon, monitor)["meal"] == 3
    assert [item["id"] for item in daemon.items(f"{monitor}/events", order="newest", limit=1)] == [2, 1]


def test_a_users_merge_lasts(daemon, monitor, stream):
    ids = stream.ids(daemon, monitor)
    gone, kept = ids["baggage"], ids["delay"]
    merged = daemon.call("POST", f"{monitor}/clusters/{gone}/merge", json={"into": kept})
    assert (merged["state"], merged["merged_into"], merged["size"]) == ("merged", kept, 0)
    for day in range(1, 5):
        replay.feed(daemon, monitor, stream.take(240, start=START + day * DAY))
    sizes = {item["id"]: item["size"] for item in daemon.items(f"{monitor}/clusters", state="all")}
    assert sizes == {kept: 480, ids["refund"]: 240, gone: 0}
    assert events(daemon, monitor) == [("merged", gone, [kept])]
    for source, body, status in [
        (gone, {"into": kept}, 200),
        (kept, {"into": gone}, 409),
        (kept, {"into": kept}, 422),
        (kept, {"into": 99}, 422),
        (kept, {}, 422),
        (99, {"into": kept}, 404),
    ]:
        assert daemon.post(f"{monitor}/clusters/{source}/merge", json=body).status_code == status


def test_a_muted_cluster_keeps_its_documents_and_says_nothing(daemon, monitor, stream):
    muted = stream.ids(daemon, monitor)["refund"]
    assert daemon.call("PATCH", f"{monitor}/clusters/{muted}", json={"muted": True})["state"] == "muted"
    replay.feed(daemon, monitor, stream.take(200, ["refund"], START + DAY, HOUR))
    page = daemon.read(f"{monitor}/clusters")
    assert (len(page["items"]), page["muted"], page["unassigned"]) == (2, 280, 0)
    assert daemon.read(f"{monitor}/timeline", muted="false")["documents"] == 160
    assert events(daemon, monitor) == []
    assert daemon.call("PATCH", f"{monitor}/clusters/{muted}", json={"muted": False})["state"] == "live"


def test_themes_that_grow_together_are_merged(daemon, monitor, stream):
    ids, pick = stream.ids(daemon, monitor), random.Random(0)
    daemon.call("PATCH", f"{monitor}/clusters/{ids['delay']}", json={"label": "Mine"})
    words = (THEMES["baggage"] + " " + THEMES["delay"]).split()
    for day in range(1, 6):
        batch = stream.take(240, start=START + day * DAY)
        for document in batch:
            if document["label"] != "refund":
                document["text"] = " ".join(pick.sample(words, 7))
        replay.feed(daemon, monitor, batch)
    assert events(daemon, monitor) == [("merged", ids["baggage"], [ids["delay"]])]


def test_a_theme_that_comes_apart_is_split(daemon, name, stream):
    monitor, pick = replay.start(daemon, name, window="2d"), random.Random(0)
    batch = stream.take(240, ["baggage", "refund"])
    for document in batch[::2]:
        document["text"] = " ".join(pick.sample((THEMES["baggage"] + " " + THEMES["delay"]).split(), 8))
    replay.feed(daemon, monitor, batch)
    mixed = stream.ids(daemon, monitor)["baggage"]
    for day in range(1, 5):
        replay.feed(daemon, monitor, stream.take(240, start=START + day * DAY))
    assert stream.ids(daemon, monitor) == {"baggage": mixed, "refund": 1 - mixed, "delay": 2}
    assert events(daemon, monitor) in ([("split", 2, [mixed])], [("spike", 2, [])])


def test_a_spike_is_reported_once_with_its_counts_and_without_a_refit(daemon, name, monitor, stream):
    delay = stream.ids(daemon, monitor)["delay"]
    for hour in range(3):
        start = START + DAY + hour * HOUR
        daemon.upload(
            name, stream.take(10, start=start, length=HOUR) + stream.take(60, ["delay"], start, HOUR)
        )
    (event,) = replay.events(daemon, monitor)
    assert (event["type"], event["cluster"], event["period"]) == ("spike", delay, "10m")
    end = milliseconds(event["time"]) + 1
    assert (
        event["count"]
        == daemon.read(f"{monitor}/clusters/{delay}", **{"from": end - HOUR // 6, "to": end})["size"]
    )
    assert 0.5 <= event["expected"] <= 1


def test_a_daily_rhythm_is_no_event(daemon, name, monitor, stream):
    for hour in range(48):
        count = 150 if 8 <= hour % 24 < 12 else 3
        replay.feed(daemon, monitor, stream.take(count, start=START + DAY + hour * HOUR, length=HOUR))
    assert events(daemon, monitor) == []


def test_a_new_model_keeps_the_ids_of_the_themes_that_it_finds_again(daemon, name, stream):
    monitor = replay.start(daemon, name, model={"k": 2})
    replay.feed(
        daemon, monitor, stream.take(300, ["baggage", "baggage", "baggage", "delay", "delay", "refund"])
    )
    before = stream.ids(daemon, monitor)
    replay.start(daemon, name, model={"algorithm": "kmeans", "k": 3})
    daemon.run_job(f"{monitor}/refits", {})
    assert stream.ids(daemon, monitor) == {**before, "refund": 2}


def test_documents_with_vectors(daemon, name):
    pick = random.Random(0)
    common = [pick.gauss(0, 2) for _ in range(32)]
    centers = {theme: [shared + pick.gauss(0, 1) for shared in common] for theme in THEMES}
    stream, monitor = Stream(), replay.start(daemon, name)

    def embedded(*arguments):
        return [
            {**document, "text": None, "vector": [pick.gauss(x, 0.4) for x in centers[document["label"]]]}
            for document in stream.take(*arguments)
        ]

    replay.feed(daemon, monitor, embedded(240))
    ids = stream.ids(daemon, monitor)
    daemon.upload(name, embedded(120, [*USUAL, "outage"], START + DAY))
    assert 30 <= daemon.read(monitor)["unassigned"] <= 33
    daemon.run_job(f"{monitor}/refits", {})
    assert stream.ids(daemon, monitor) == {**ids, "outage": 3}
    assert events(daemon, monitor) == [("emerged", 3, [])]


@pytest.mark.parametrize("size", [300, 10**6])
def test_the_demos_outage_shows_whether_streamed_or_uploaded_whole(daemon, name, size):
    monitor, mentions = replay.start(daemon, name), samples.mentions()
    for batch in replay.in_batches(mentions, size):
        replay.feed(daemon, monitor, batch)
    news = [item for item in replay.events(daemon, monitor) if item["type"] in ("emerged", "spike")]
    themes = daemon.items(f"{monitor}/breakdown", field="theme")
    outages = {item["cluster"] for item in themes if 2 * item["counts"].get("outage", 0) > item["documents"]}
    assert outages & {item["cluster"] for item in news}
    assert len(news) <= 4
    assert daemon.read(f"{monitor}/timeline", **{"from": daemon.read(monitor)["earliest"]})[
        "documents"
    ] == len(mentions)


@pytest.mark.heavy
def test_real_events_are_told_apart_as_they_come(daemon, name):
    tweets = data.documents("crisis26_tweets")
    steps, found = replay.follow_labels(
        daemon, replay.start(daemon, name, window="30d"), replay.in_batches(tweets, 500)
    )
    assert found == {tweet["label"] for tweet in tweets}
    assert sum(step.kept for step in steps) >= 0.95 * sum(step.compared for step in steps)
    assert sum(step.right for step in steps) >= 0.95 * sum(step.assigned for step in steps)


def padded(documents, words=4):
    """With words that every theme uses."""
    pick, filler = random.Random(0), ["passenger", "flight", "airline", "airport", "ticket", "trip"]
    return [{**item, "text": " ".join([item["text"], *pick.sample(filler, words)])} for item in documents]


def test_words_that_every_theme_uses_do_not_make_a_fit(daemon, name, stream):
    monitor = replay.start(daemon, name)
    replay.feed(daemon, monitor, padded(stream.take(240)))
    daemon.upload(name, padded(stream.take(80, [*USUAL, "outage"], START + DAY)))
    assert {item["fields"]["label"] for item in daemon.items(f"{monitor}/clusters/unassigned/documents")} == {
        "outage"
    }
    assert daemon.read(monitor)["unassigned"] >= 15


@pytest.fixture
def full(daemon, name, stream):
    """A monitor with no room for a fourth cluster. Its smallest, of 40, is about refunds."""
    path = replay.start(daemon, name, model={"params": {"max_k": 3}})
    replay.feed(daemon, path, padded(stream.take(280, ["baggage", "delay"] * 3 + ["refund"]), 6))
    return path


def unassigned(daemon, monitor):
    return collections.Counter(
        item["fields"]["label"] for item in daemon.items(f"{monitor}/clusters/unassigned/documents")
    )


def test_at_the_limit_a_new_theme_waits_unassigned_and_then_displaces_the_smallest(
    daemon, name, full, stream
):
    ids = stream.ids(daemon, full)
    replay.feed(daemon, full, padded(stream.take(30, ["outage"], START + DAY), 6))
    daemon.upload(name, padded(stream.take(10, ["outage"], START + 2 * DAY), 6))
    assert unassigned(daemon, full) == {"outage": 40}
    replay.feed(daemon, full, padded(stream.take(200, ["baggage", "delay"], START + 2 * DAY), 6))
    assert (unassigned(daemon, full), events(daemon, full)) == ({"outage": 40}, [])
    replay.feed(daemon, full, padded(stream.take(60, ["outage"], START + 3 * DAY), 6))
    for _ in range(3):
        assert stream.ids(daemon, full) == {"baggage": ids["baggage"], "delay": ids["delay"], "outage": 3}
        assert unassigned(daemon, full) == {"refund": 40}
        daemon.run_job(f"{full}/refits", {})
    assert events(daemon, full) == [("emerged", 3, []), ("faded", ids["refund"], [])]


@pytest.mark.parametrize("stream", range(8), indirect=True)
def test_at_the_limit_a_named_cluster_stays_and_a_merge_makes_room(daemon, full, stream):
    ids = stream.ids(daemon, full)
    daemon.call("PATCH", f"{full}/clusters/{ids['refund']}", json={"label": "Money back"})
    replay.feed(daemon, full, padded(stream.take(100, ["outage"], START + DAY), 6))
    assert (stream.ids(daemon, full), unassigned(daemon, full)) == (ids, {"outage": 100})
    daemon.call("POST", f"{full}/clusters/{ids['refund']}/merge", json={"into": ids["delay"]})
    daemon.run_job(f"{full}/refits", {})
    assert daemon.read(f"{full}/clusters/3")["size"] == 100
    later = stream.take(400, ["baggage", "delay", "outage", "meal"], START + 20 * DAY)
    replay.feed(daemon, full, padded(later, 6))
    assert (daemon.read(full)["k"], unassigned(daemon, full)) == (3, {"meal": 100})


@pytest.mark.parametrize("themes", [USUAL, ["delay"]])
def test_uploading_documents_again_changes_nothing(daemon, monitor, stream, themes):
    def shown():
        return {(item["id"], item["label"], item["size"]) for item in daemon.items(f"{monitor}/clusters")}

    before = shown()
    replay.feed(
        daemon, monitor, [{**item, "likes": 1} for item in stream.sent.values() if item["label"] in themes]
    )
    assert (shown(), events(daemon, monitor)) == (before, [])


@pytest.mark.parametrize("way", ["wider window", "wrong dates deleted"])
def test_a_faded_cluster_whose_documents_are_back_in_the_window_lives_again(
    daemon, name, monitor, stream, way
):
    ids = stream.ids(daemon, monitor)
    daemon.call("PATCH", f"{monitor}/clusters/{ids['refund']}", json={"label": "Money back"})
    replay.feed(daemon, monitor, stream.take(80, ["baggage", "delay"], START + 20 * DAY))
    if way == "wider window":
        replay.start(daemon, name, window="30d")
    else:
        daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"from": START + 20 * DAY})
    daemon.run_job(f"{monitor}/refits", {})
    refund = daemon.read(f"{monitor}/clusters/{ids['refund']}")
    assert (refund["state"], refund["label"], refund["size"]) == ("live", "Money back", 80)
    assert events(daemon, monitor) == [("faded", ids["refund"], []), ("emerged", ids["refund"], [])]


def test_the_last_documents_of_two_themes_do_not_make_them_one(daemon, name, monitor):
    daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"from": START + DAY * 2 // 240})
    daemon.run_job(f"{monitor}/refits", {})
    assert daemon.items(f"{monitor}/clusters", state="merged") == []


def test_a_young_monitor_keeps_its_ids_and_reports_only_what_is_new(daemon, name, stream):
    monitor = replay.start(daemon, name)
    replay.feed(daemon, monitor, stream.take(45))
    ids = stream.ids(daemon, monitor)
    replay.feed(
        daemon, monitor, stream.take(120, start=START + DAY) + stream.take(40, ["outage"], START + 2 * DAY)
    )
    assert stream.ids(daemon, monitor) == {**ids, "outage": 3}
    assert events(daemon, monitor) == [("emerged", 3, [])]


@pytest.mark.heavy
def test_a_window_too_large_to_learn_from_whole_loses_neither_ids_nor_a_small_new_theme(daemon, name, stream):
    monitor = replay.start(daemon, name, model={"k": 3})
    replay.feed(daemon, monitor, stream.take(60000))
    before = daemon.read(f"{monitor}/clusters")["items"]
    replay.feed(daemon, monitor, stream.take(50, ["outage"], START + DAY, HOUR))
    after = daemon.read(f"{monitor}/clusters")["items"]
    assert [(item["id"], item["size"]) for item in after] == [
        *((item["id"], 20000) for item in before),
        (3, 50),
    ]
    assert daemon.read(monitor)["features"]["rows"] < 41000


def test_a_retweet_storm_that_fits_no_theme_gets_a_cluster(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name)
    replay.feed(daemon, monitor, stream.take(300))
    text = "RT @star: my hamster flew the plane to Reykjavik"
    storm = [{**item, "text": text} for item in stream.take(50, ["meal"], START + DAY, HOUR)]
    replay.feed(daemon, monitor, storm)
    assert (stream.ids(daemon, monitor)["meal"], events(daemon, monitor)) == (3, [("emerged", 3, [])])
    replay.feed(daemon, monitor, stream.take(30, start=START + 2 * DAY))
    assert [item["size"] for item in daemon.items(f"{monitor}/clusters")] == [110, 110, 110, 50]


def test_a_retweet_storm_is_counted_but_does_not_take_its_theme_over(daemon, name):
    pick, stream, monitor = random.Random(0), Stream(), replay.start(daemon, name)

    def wordy(*arguments):
        """Each theme has 300 words."""
        return [
            {**item, "text": " ".join(f"{item['label']}x{int(300 ** pick.random())}" for _ in range(6))}
            for item in stream.take(*arguments)
        ]

    replay.feed(daemon, monitor, wordy(600))
    ids = stream.ids(daemon, monitor)
    text = "RT @fan: delayx1 delayx2 delayx3 delayx150 delayx200"
    replay.feed(
        daemon, monitor, [{**item, "text": text} for item in stream.take(2000, ["delay"], START + DAY, HOUR)]
    )
    later = wordy(300, USUAL, START + 2 * DAY)
    replay.feed(daemon, monitor, later)
    assigned = replay.assignments(daemon, monitor)
    themes = replay.majorities(assigned, {id: document["label"] for id, document in stream.sent.items()})
    assert sum(themes.get(assigned[item["id"]]) == item["label"] for item in later) >= 297
    assert {assigned[item["id"]] for item in later if item["label"] == "delay"} == {ids["delay"]}
    assert daemon.read(monitor)["documents"] == 2900


@pytest.mark.parametrize("in_turn", [False, True])
def test_changing_k_raises_no_events(daemon, name, stream, in_turn):
    """Whether the themes are mixed, or each had its own day, which is one spike."""
    monitor = replay.start(daemon, name, model={"k": 2})
    days = [stream.take(60, [theme], START + day * DAY) for day, theme in enumerate(THEMES)]
    replay.feed(
        daemon, monitor, [d for day in days for d in day] if in_turn else stream.take(300, list(THEMES))
    )
    for k in (5, 3, 8, 2):
        replay.start(daemon, name, model={"k": k})
        daemon.run_job(f"{monitor}/refits", {})
        assert daemon.read(monitor)["k"] == k
    later = replay.events(daemon, monitor)
    days = {event["time"][:10] for event in later if event["type"] == "spike"}
    assert len(later) == len(days) == (len(THEMES) - 1 if in_turn else 0)
