"""A monitor's life: settings, assignment, counts, polling and restarts."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest
from support import replay
from support.daemon import Daemon, eventually
from support.streams import DAY, HOUR, START, THEMES, Stream, milliseconds

LISTS = "clusters assignments silhouettes selection timeline projection events clusters/unassigned/documents"


def sizes(daemon, monitor, **query):
    return {cluster["id"]: cluster["size"] for cluster in daemon.items(f"{monitor}/clusters", **query)}


def live(daemon, name, **settings):
    stream, monitor = Stream(), replay.start(daemon, name, **settings)
    replay.feed(daemon, monitor, stream.take(120))
    return stream, monitor


def test_it_waits_on_an_empty_corpus_and_then_fits_by_itself(daemon, name):
    monitor = f"/v1/monitors/{name}"
    made = daemon.put(monitor, json={"corpus": name})
    assert (made.status_code, made.headers["Location"], made.json()["state"]) == (201, monitor, "waiting")
    for route in LISTS.split():
        assert daemon.read(f"{monitor}/{route}")["items"] == []
    assert daemon.read(f"{monitor}/clusters", **{"where.sentiment": "negative"})["items"] == []
    assert daemon.read(f"{monitor}/breakdown", field="sentiment")["items"] == []
    assert daemon.read(f"{monitor}/metrics")["silhouette"] is None
    assert daemon.read(f"{monitor}/dendrogram")["leaves"] == []
    assert daemon.call("POST", f"{monitor}/predict", json=["bag"])["items"][0]["cluster"] is None
    assert daemon.post(f"{monitor}/refits").json()["code"] == "no_documents"

    daemon.upload(name, Stream().take(90))
    eventually(lambda: daemon.read(monitor)["state"] == "live")
    assert sizes(daemon, monitor) == {0: 30, 1: 30, 2: 30}
    assert daemon.items(f"/v1/corpora/{name}/models") == []
    assert name in [item["name"] for item in daemon.items("/v1/monitors")]


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"corpus": None}, "corpus"),
        ({"corpus": "a/b"}, "corpus"),
        ({"window": "soon"}, "window"),
        ({"clock": "sun"}, "clock"),
        ({"refit": "often"}, "refit"),
        ({"refit": {"every": "0s"}}, "refit.every"),
        ({"widow": "7d"}, "widow"),
        ({"model": {"k": 0}}, "model.k"),
        ({"model": {"algorithm": "hdbscan", "k": 5}}, "model.k"),
        ({"model": {"algorithm": "kmeans", "criterion": "bayes_factor"}}, "model.criterion"),
        ({"model": {"algorithm": "kmodes"}}, "model.algorithm"),
        ({"model": {"vectorization": "1"}}, "model.vectorization"),
        ({"model": {"features": {"source": "fields"}}}, "model.features.source"),
    ],
)
def test_bad_settings_are_refused_by_name(daemon, name, settings, field):
    reply = daemon.put(f"/v1/monitors/{name}", json={"corpus": name, **settings})
    assert (reply.status_code, reply.json()["field"]) == (422, field)
    assert daemon.get(f"/v1/corpora/{name}").status_code == 404


def test_settings_change_but_the_corpus_does_not(daemon, name):
    stream, monitor = live(daemon, name)
    ids = stream.ids(daemon, monitor)
    changed = daemon.put(monitor, json={"corpus": name, "refit": "manual", "window": "12h"})
    assert (changed.status_code, changed.json()["documents"]) == (200, 60)
    assert stream.ids(daemon, monitor) == ids
    assert daemon.put(monitor, json={"corpus": "other"}).status_code == 409
    assert daemon.delete(f"/v1/corpora/{name}").status_code == 409
    assert daemon.delete(monitor).status_code == 204
    assert daemon.get(f"{monitor}/clusters").status_code == 404
    assert daemon.delete(f"/v1/corpora/{name}").status_code == 204


def test_an_upload_is_assigned_by_the_time_it_is_acknowledged(daemon, name):
    stream, monitor = live(daemon, name)
    ids = stream.ids(daemon, monitor)
    strange = {"id": "strange", "text": "quantum lattice gauge", "timestamp": START + DAY}
    daemon.upload(name, [*stream.take(5, ["delay"], START + DAY, HOUR), strange])
    page = daemon.read(f"{monitor}/clusters")
    assert (page["items"][0]["id"], page["items"][0]["size"], page["unassigned"]) == (ids["delay"], 45, 1)
    assert [item["id"] for item in daemon.items(f"{monitor}/clusters/unassigned/documents")] == ["strange"]
    assert (daemon.read(monitor)["refits"], daemon.read(monitor)["pending"]) == (1, 0)


def test_a_pile_of_misfits_brings_the_refit_forward(daemon, name):
    stream, monitor = live(daemon, name, refit={"every": "1d", "after_documents": 10**6})
    daemon.upload(name, stream.take(30, ["outage"], START + DAY, HOUR))
    eventually(lambda: "outage" in stream.ids(daemon, monitor))
    assert [event["type"] for event in replay.events(daemon, monitor)] == ["emerged"]


def test_late_replaced_and_deleted_documents_are_counted(daemon, name):
    stream, monitor = live(daemon, name)
    ids = stream.ids(daemon, monitor)
    daemon.upload(name, stream.take(4, ["refund"], START - DAY, HOUR))
    daemon.upload(name, stream.take(2, ["refund"], START - 30 * DAY, HOUR))
    daemon.upload(name, [{**stream.sent["m0"], "text": "refund money voucher"}])
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/m1")
    assert sizes(daemon, monitor) == {ids["baggage"]: 39, ids["delay"]: 39, ids["refund"]: 45}
    assert sizes(daemon, monitor, **{"from": 0})[ids["refund"]] == 47
    daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"where.label": "delay"})
    (delay,) = [item for item in daemon.items(f"{monitor}/clusters") if item["id"] == ids["delay"]]
    assert (delay["size"], delay["examples"]) == (0, [])


def test_wrong_dates_do_not_move_the_clock(daemon, name):
    stream, monitor = live(daemon, name)
    before = daemon.read(f"{monitor}/clusters")
    for time in (START - 7000 * DAY, START + 200 * DAY, START + 30000 * DAY):
        daemon.upload(name, stream.take(2, start=time))
    assert daemon.read(f"{monitor}/clusters")["as_of"] == before["as_of"]
    assert sum(sizes(daemon, monitor).values()) == 120


@pytest.mark.parametrize("clock", ["data", "wall"])
def test_a_document_without_a_time_takes_its_arrival(daemon, name, clock):
    monitor = replay.start(daemon, name, clock=clock)
    replay.feed(daemon, monitor, [document["text"] for document in Stream().take(60)])
    made = milliseconds(daemon.read(monitor)["created_at"])
    assert sum(sizes(daemon, monitor).values()) == 60
    assert all(
        milliseconds(item["timestamp"]) >= made for item in daemon.items(f"{monitor}/clusters/0/documents")
    )


def test_a_wall_clock_leaves_an_archive_behind(daemon, name):
    monitor = replay.start(daemon, name, clock="wall")
    daemon.upload(name, Stream().take(60))
    assert daemon.read(monitor)["documents"] == 0


def test_trends_and_filters(daemon, name):
    stream, monitor = live(daemon, name)
    daemon.upload(name, stream.take(60, ["delay"], START + DAY))
    path = f"{monitor}/clusters/{stream.ids(daemon, monitor)['delay']}"
    delays = [document for document in stream.sent.values() if document["label"] == "delay"]
    cluster = daemon.read(path, to=START + 2 * DAY)
    assert cluster["trend"].items() >= {"current": 60, "previous": 40, "change": 0.5}.items()
    assert milliseconds(cluster["first_seen"]) == delays[0]["timestamp"]
    assert milliseconds(cluster["last_seen"]) == delays[-1]["timestamp"]
    trend = daemon.read(path, period="12h")["trend"]
    assert trend.items() >= {"current": 30, "previous": 30, "change": 0}.items()
    negative = [document["timestamp"] for document in delays if document["sentiment"] == "negative"]
    late = sum(time >= START + DAY for time in negative)
    cluster = daemon.read(path, **{"where.sentiment": "negative", "from": START + DAY, "to": START + 2 * DAY})
    assert (cluster["size"], cluster["trend"]["previous"]) == (late, len(negative) - late)
    as_of = milliseconds(daemon.read(monitor)["as_of"])
    for length, period in ((DAY, "1d"), (HOUR + 1234, "3601s")):
        page = daemon.read(f"{monitor}/clusters", **{"from": as_of - length})
        assert page["period"] == period
        assert all(item["trend"]["current"] == item["size"] for item in page["items"])


def test_the_model_may_have_a_filter(daemon, name):
    stream, monitor = live(daemon, name, model={"filter": {"where": {"sentiment": "negative"}}})
    negative = {id for id, document in stream.sent.items() if document["sentiment"] == "negative"}
    assert set(replay.assignments(daemon, monitor)) == negative


def test_it_answers_a_models_reads_with_its_own_ids(daemon, name):
    stream, monitor = live(daemon, name, window="2d")
    replay.feed(daemon, monitor, stream.take(80, ["outage", "delay"], START + 5 * DAY))
    ids = stream.ids(daemon, monitor)
    assert ids["outage"] == 3
    for route in ("assignments", "silhouettes", "projection", "breakdown?field=label"):
        assert {item["cluster"] for item in daemon.items(f"{monitor}/{route}")} == set(ids.values())
    assert set(daemon.read(f"{monitor}/dendrogram")["clusters"]) == set(ids.values())
    assert daemon.items(f"{monitor}/clusters/3/terms")[0]["term"] in THEMES["outage"]
    metrics = daemon.read(f"{monitor}/metrics", label_field="label")
    assert (metrics["nmi"], metrics["contingency"]["clusters"]) == (1, sorted(ids.values()))
    model = daemon.fit(name, algorithm="groups", params={"field": "label"})
    assert daemon.read(f"{monitor}/metrics", against=model.rsplit("/")[-1])["ari"] == 1
    predicted = daemon.call("POST", f"{monitor}/predict", json=["login error", "zebra"])["items"]
    assert [item["cluster"] for item in predicted] == [3, None]
    assert [trial["k"] for trial in daemon.items(f"{monitor}/selection")] == [2]


def test_pages_neither_skip_nor_repeat_while_documents_arrive(daemon, name):
    stream, monitor = live(daemon, name)
    path = f"{monitor}/clusters/{stream.ids(daemon, monitor)['delay']}/documents"
    whole = daemon.items(path, sort="time")
    first = daemon.read(path, sort="time", limit=15)
    daemon.upload(name, stream.take(7, ["delay"], START + DAY, HOUR))
    assert first["items"] + daemon.items(path, sort="time", cursor=first["next"]) == whole
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/{whole[15]['id']}")
    assert daemon.items(path, sort="time", cursor=first["next"]) == whole[16:]


@pytest.mark.concurrent
def test_a_poll_is_held_until_something_changes(daemon, name):
    stream, monitor = live(daemon, name)
    headers = {"If-None-Match": daemon.get(f"{monitor}/clusters").headers["ETag"]}
    assert daemon.get(f"{monitor}/clusters", headers=headers).status_code == 304
    with ThreadPoolExecutor(1) as thread:
        poll = thread.submit(daemon.get, f"{monitor}/clusters", headers=headers, params={"wait": 60})
        daemon.upload(name, stream.take(3, start=START + DAY))
        assert poll.result().json()["documents"] == 123


@pytest.mark.concurrent
def test_counts_add_up_while_uploads_refits_and_merges_race(daemon, name):
    stream, monitor = live(daemon, name, refit={"after_documents": 30})
    batches = [stream.take(30, start=START + DAY + hour * HOUR, length=HOUR) for hour in range(30)]
    with ThreadPoolExecutor(3) as threads:
        work = [threads.submit(replay.feed, daemon, monitor, batch) for batch in batches]
        daemon.call("POST", f"{monitor}/clusters/1/merge", json={"into": 0})
        while not all(task.done() for task in work):
            page = daemon.read(f"{monitor}/clusters")
            assert sum(item["size"] for item in page["items"]) + page["unassigned"] == page["documents"]
        [task.result() for task in work]
    assert sizes(daemon, monitor) == {0: 680, 2: 340}


def test_everything_survives_a_kill(name):
    with Daemon() as daemon:
        stream, monitor = live(daemon, name)
        replay.feed(daemon, monitor, stream.take(40, ["outage"], START + DAY, HOUR))
        daemon.call("PATCH", f"{monitor}/clusters/3", json={"label": "App down"})
        daemon.call("POST", f"{monitor}/clusters/1/merge", json={"into": 0})
        daemon.upload(name, stream.take(30, start=START + DAY))
        daemon.call("DELETE", f"/v1/corpora/{name}/documents/m5")
        routes = ["", "/clusters?state=all", "/assignments", "/events", "/timeline"]
        before = [daemon.read(monitor + route) for route in routes]
        daemon.kill()
        daemon.start()
        assert [daemon.read(monitor + route) for route in routes] == before


def test_storage_does_not_grow_with_refits_or_keep_deleted_words(name):
    with Daemon() as daemon:
        _, monitor = live(daemon, name)
        for _ in range(25):
            daemon.run_job(f"{monitor}/refits", {})
        assert len(daemon.items("/v1/jobs")) == 20
        daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"where.label": "baggage"})
        daemon.run_job(f"{monitor}/refits", {})

        def dump():
            database = sqlite3.connect(":memory:")
            copy = bytearray(daemon.post("/v1/backup").content)
            copy[18:20] = b"\1\1"  # SQLite opens no write-ahead log in memory
            database.deserialize(copy)
            tables = ("results", "bundle_pieces", "monitor_clusters", "monitor_events", "monitor_pages")
            return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in tables}

        eventually(lambda: not any(word in str(dump()) for word in ("suitcas", "luggag", "carousel")))
        assert len(dump()["results"]) == 1


def test_retention_empties_it_and_it_starts_again_with_new_ids(daemon, name):
    _, monitor = live(daemon, name)
    daemon.call("PATCH", f"/v1/corpora/{name}", json={"retain": "1d"})
    assert (daemon.read(monitor)["documents"], daemon.read(monitor)["earliest"]) == (0, None)
    daemon.run_job(f"{monitor}/refits", {})
    assert [item["label"] for item in daemon.items(f"{monitor}/clusters", state="faded")] == [
        f"Cluster {id}" for id in range(3)
    ]
    for route in LISTS.replace("events", "").split():
        assert daemon.read(f"{monitor}/{route}")["items"] == []
    replay.feed(daemon, monitor, [document["text"] for document in Stream().take(60)])
    assert sizes(daemon, monitor) == {3: 20, 4: 20, 5: 20}


def test_a_failed_fit_is_reported_and_tried_again_with_more_documents(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, refit={}, model={"k": 40})
    daemon.upload(name, stream.take(35))
    assert "40" in eventually(lambda: daemon.read(monitor)["error"])["detail"]
    replay.feed(daemon, monitor, stream.take(200))
    assert (daemon.read(monitor)["state"], daemon.read(monitor)["error"]) == ("live", None)


def with_private_word(documents):
    """Most of the baggage documents get a word, which ends up in their cluster's label."""
    for document in documents[:108:3]:
        document |= {"text": "zanzibar luggage. " + document["text"].split()[0], "private": "yes"}
    return documents


def labels(daemon, monitor):
    return {item["id"]: item["label"] for item in daemon.items(f"{monitor}/clusters", state="all")}


def delete_private(daemon, name):
    daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"where.private": "yes"})


def test_a_deletion_brings_a_refit_that_takes_its_words_off_the_disk(name):
    def stored():
        return any(b"zanzibar" in path.read_bytes() for path in daemon.data_dir.glob("kindred.db*"))

    with Daemon() as daemon:
        daemon.upload(name, with_private_word(Stream().take(120)))
        monitor = replay.start(daemon, name, refit={})
        eventually(lambda: "zanzibar" in str(daemon.items(f"{monitor}/clusters")))
        assert stored()
        delete_private(daemon, name)
        eventually(lambda: not stored(), 20)
        assert "zanzibar" not in str(daemon.items(f"{monitor}/clusters"))
        assert not any(label.startswith("Cluster") for label in labels(daemon, monitor).values())


@pytest.mark.parametrize("state", ["live", "faded", "merged"])
@pytest.mark.parametrize("replaced", [False, True])
def test_a_label_goes_with_the_last_document_that_has_its_words(daemon, name, state, replaced):
    stream, monitor = Stream(), replay.start(daemon, name, window="2d", model={"k": 3})
    replay.feed(daemon, monitor, with_private_word(stream.take(120)))
    ids = stream.ids(daemon, monitor)
    if state == "merged":
        daemon.call("POST", f"{monitor}/clusters/{ids['baggage']}/merge", json={"into": ids["delay"]})
    if state != "live":
        replay.feed(daemon, monitor, stream.take(80, ["delay", "refund"], START + 9 * DAY))
    before = labels(daemon, monitor)
    assert "zanzibar" in before[ids["baggage"]]
    assert daemon.read(f"{monitor}/clusters/{ids['baggage']}")["state"] == state
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/m0")
    assert labels(daemon, monitor) == before
    if replaced:
        daemon.upload(
            name, [{**item, "text": "lost luggage"} for item in stream.sent.values() if "private" in item]
        )
    else:
        delete_private(daemon, name)
    assert labels(daemon, monitor) == {**before, ids["baggage"]: f"Cluster {ids['baggage']}"}


def test_labels_of_words_in_entities_or_underscores_outlast_a_deletion(daemon, name):
    monitor = replay.start(daemon, name, model={"k": 2})
    texts = ["caf&eacute; cr&egrave;me", "_wifi_ _broken_"]
    replay.feed(daemon, monitor, [{"id": f"m{n}", "text": f"{texts[n % 2]} {n}"} for n in range(60)])
    before = labels(daemon, monitor)
    assert not any(label.startswith("Cluster") for label in before.values())
    for id in "m0", "m1":
        daemon.call("DELETE", f"/v1/corpora/{name}/documents/{id}")
    assert labels(daemon, monitor) == before


def test_labels_of_counts_outlast_a_deletion(daemon, name):
    monitor = replay.start(daemon, name)
    counts = [
        {"id": item["id"], "counts": dict.fromkeys(item["text"].split(), 1)} for item in Stream().take(120)
    ]
    replay.feed(daemon, monitor, counts)
    before = labels(daemon, monitor)
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/m0")
    assert labels(daemon, monitor) == before


def test_a_window_left_without_a_word_keeps_none(daemon, name):
    _, monitor = live(daemon, name)
    daemon.upload(name, [{"text": "the", "timestamp": START + DAY}])
    daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"to": START + DAY})
    daemon.run_job(f"{monitor}/refits", {})
    page = daemon.read(f"{monitor}/clusters", state="all")
    assert [(item["state"], item["terms"]) for item in page["items"]] == [("faded", [])] * 3
    assert (page["documents"], page["unassigned"]) == (1, 1)


def test_a_refit_that_is_owed_outlasts_a_restart():
    settings = {
        "untouched": {},
        "merge": {},
        "deletion": {},
        "window": {"window": "12h"},
        "model": {"model": {"k": 2}},
    }
    with Daemon() as daemon:
        for name, changed in settings.items():
            live(daemon, name)
            replay.start(daemon, name, **changed)
        daemon.call("POST", "/v1/monitors/merge/clusters/1/merge", json={"into": 0})
        daemon.call("DELETE", "/v1/corpora/deletion/documents/m0")
        daemon.kill()
        daemon.start()
        for name, changed in settings.items():
            replay.start(daemon, name, refit={}, **changed)
        eventually(lambda: [item["refits"] for item in daemon.items("/v1/monitors")] == [1, 2, 2, 2, 2], 20)


def test_a_refit_that_is_owed_outlasts_one_that_does_not_finish(daemon, name):
    stream, monitor = live(daemon, name)
    replay.start(daemon, name, refit={}, model={"algorithm": "kmeans", "k": 121})
    eventually(lambda: daemon.read(monitor)["error"])
    daemon.upload(name, stream.take(120))
    eventually(lambda: daemon.read(monitor)["refits"] == 2, 20)


def test_two_monitors_of_one_corpus_go_their_own_ways(daemon, name):
    stream, monitor = live(daemon, name)
    other, model = f"{monitor}-negative", {"filter": {"where": {"sentiment": "negative"}}}
    daemon.call("PUT", other, json={"corpus": name, "refit": "manual", "model": model})
    daemon.run_job(f"{other}/refits", {})
    daemon.call("POST", f"{monitor}/clusters/1/merge", json={"into": 0})
    flipped = {"negative": "neutral", "neutral": "negative"}
    daemon.upload(name, [{**item, "sentiment": flipped[item["sentiment"]]} for item in stream.sent.values()])
    assert sizes(daemon, monitor) == {0: 80, 2: 40}
    daemon.call("DELETE", monitor)
    daemon.run_job(f"{other}/refits", {})
    assert set(replay.assignments(daemon, other)) == {
        id for id, item in stream.sent.items() if item["sentiment"] == "neutral"
    }
    assert set(sizes(daemon, other)) == {0, 1, 2}
    assert daemon.delete(f"/v1/corpora/{name}").status_code == 409


def test_damaged_assignments_are_worked_out_again(name):
    with Daemon() as daemon:
        _, monitor = live(daemon, name)
        before = replay.assignments(daemon, monitor)
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.data_dir / "kindred.db")) as database, database:
            assert database.execute("UPDATE monitor_pages SET checksum = 0").rowcount == 1
        daemon.start()
        assert replay.assignments(daemon, monitor) == before


@pytest.mark.parametrize("first", [True, False])
def test_undated_documents_do_not_drive_the_clock_of_an_archive(name, first):
    stream = Stream()
    dated, undated = stream.take(120), [document["text"] for document in stream.take(30)]
    with Daemon() as daemon:
        monitor = replay.start(daemon, name)
        for batch in (undated, dated) if first else (dated, undated):
            replay.feed(daemon, monitor, batch)
        for _ in range(2):
            assert milliseconds(daemon.read(monitor)["as_of"]) == dated[-1]["timestamp"]
            assert list(sizes(daemon, monitor).values()) == [40] * 3
            daemon.stop()
            daemon.start()


@pytest.mark.parametrize("of_model", [False, True])
@pytest.mark.parametrize(
    "query",
    [
        {"from": START + 20 * HOUR},
        {"to": START + 2 * HOUR},
        {"q": "gate"},
        {"where.sentiment": "negative", "from": START + 12 * HOUR},
    ],
)
def test_sizes_and_examples_are_of_the_documents_that_pass_a_filter(daemon, name, of_model, query):
    _, path = live(daemon, name)
    path = daemon.fit(name, k=3) if of_model else path
    page = daemon.read(f"{path}/clusters", **query)
    assert page["documents"] == len(daemon.items(f"/v1/corpora/{name}/documents", **query))
    for cluster in page["items"]:
        passing = {
            d["id"]: d["text"] for d in daemon.items(f"{path}/clusters/{cluster['id']}/documents", **query)
        }
        shown = {example["id"] for example in cluster["examples"]}
        assert (cluster["size"], cluster["share"]) == (len(passing), len(passing) / page["documents"])
        assert shown <= set(passing) and len(shown) == min(3, len(set(passing.values())))
        assert daemon.read(f"{path}/clusters/{cluster['id']}", **query) == cluster


def test_a_fit_with_nothing_to_go_by_is_not_tried_again_on_the_same_documents(daemon, name):
    monitor = replay.start(daemon, name, refit={})
    daemon.upload(name, [document | {"text": "..."} for document in Stream().take(35)])
    assert eventually(lambda: daemon.read(monitor)["error"])["code"] == "no_terms"
    sleep(3)  # longer than a monitor rests after a failure
    assert len(daemon.items("/v1/jobs", corpus=name)) == 1
