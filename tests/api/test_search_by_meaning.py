"""Search by meaning, the encoding job, and the life of a stored vector."""

import concurrent.futures
import contextlib
import csv
import io
import json
import random
import re
import resource
import sqlite3

import numpy as np
import pytest
import requests
from support import docs, encoders, tiny_encoder
from support.daemon import Daemon, eventually
from support.samples import themed

MORE_THAN_A_REQUEST_ENCODES = 8000


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_encoder.make(tmp_path_factory.mktemp("encoders") / "tiny")


@pytest.fixture(scope="module")
def shared(tiny):
    with Daemon("--encoder", tiny) as daemon:
        yield daemon


@pytest.fixture
def own(tiny):
    with Daemon("--encoder", tiny, "--workers", 1, "--threads", 1) as daemon:
        yield daemon


def search(daemon, corpus, **query):
    return daemon.read(f"/v1/corpora/{corpus}/search", **query)


def ids(page):
    return [item["id"] for item in page["items"]]


def encoded(daemon):
    return int(re.search(r"^kindred_texts_encoded_total (\d+)", daemon.get("/metrics").text, re.M)[1])


def sql(daemon, statement, mode="ro"):
    address = f"file:{daemon.data_dir}/kindred.db?mode={mode}"
    with contextlib.closing(sqlite3.connect(address, uri=True)) as database, database:
        return database.execute(statement).fetchall()


def stored(daemon):
    return sql(daemon, "SELECT count(*) FROM text_vectors")[0][0]


def distinct(count, words=6, seed=0):
    pick = random.Random(seed)
    texts = dict.fromkeys(" ".join(pick.choices(tiny_encoder.WORDS, k=words)) for _ in range(2 * count))
    return [{"id": f"d{n}", "text": text, "odd": n % 2} for n, text in enumerate(list(texts)[:count])]


def many():
    return distinct(MORE_THAN_A_REQUEST_ENCODES, words=70)


def test_scores_are_the_cosines_of_a_forward_pass_in_floats(shared, tiny, name):
    documents = distinct(60)
    shared.upload(
        name, [*documents, {"id": "link", "text": "https://example.org/a"}, {"id": "bare", "odd": 1}]
    )
    query, *vectors = tiny_encoder.reference(
        tiny, ["lost bag", *(document["text"] for document in documents)]
    )
    page = search(shared, name, text="lost bag", limit=100)
    assert (page["encoder"], page["searched"], page["pending"], page["job"]) == ("tiny", 61, 0, None)
    scores = {item["id"]: item["score"] for item in page["items"]}
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert scores == pytest.approx({f"d{n}": vector @ query for n, vector in enumerate(vectors)}, abs=0.02)
    assert search(shared, name, text="lost bag", limit=100) == page


def test_like_filters_pages_and_formats(shared, name):
    documents = themed()
    shared.upload(name, documents)
    path = f"/v1/corpora/{name}/search"
    everything = shared.items(path, text=documents[0]["text"], limit=7)
    assert shared.items(path, like="d0") == [item for item in everything if item["id"] != "d0"]
    page = search(shared, name, text=documents[0]["text"], limit=99, **{"where.theme": "delay"})
    assert page["items"] == [item for item in everything if item["fields"]["theme"] == "delay"]
    assert page["searched"] == 30
    query = {"text": documents[0]["text"], "limit": 5}
    table, lines = (shared.get(path, params={**query, "format": format}) for format in ("csv", "ndjson"))
    assert table.headers["Search-Coverage"] == "searched=90, pending=0"
    assert [json.loads(line) for line in lines.text.splitlines()] == everything[:5]
    rows = csv.DictReader(io.StringIO(table.content.decode("utf-8-sig")))
    assert [(row["id"], float(row["score"])) for row in rows] == [
        (i["id"], i["score"]) for i in everything[:5]
    ]


@pytest.mark.parametrize("limit", [1, 9, 60, 119, 120])
def test_pages_of_any_size_keep_the_order_of_copies(shared, name, limit):
    texts = [document["text"] for document in distinct(15)] + ["@nobody"]
    pick = random.Random(limit)
    shared.upload(name, [{"id": n, "text": pick.choice(texts)} for n in range(120)])
    path = f"/v1/corpora/{name}/search"
    lines = shared.get(path, params={"text": "lost bag", "format": "ndjson"}).text.splitlines()
    expected = sorted(map(json.loads, lines), key=lambda item: (-item["score"], int(item["id"])))
    assert len(expected) > 100
    assert shared.items(path, text="lost bag", limit=limit) == expected


def test_the_manual(own):
    own.upload("mentions", themed())
    (printed,) = docs.run("docs/search.md", own)
    assert [item["fields"]["theme"] for item in json.loads(printed)["items"]] == ["baggage"] * 5


def test_like_uses_uploaded_vectors_and_needs_no_encoder(daemon, name):
    vectors = np.random.default_rng(0).normal(size=(30, 5))
    daemon.upload(name, [{"id": n, "vector": vector.tolist()} for n, vector in enumerate(vectors)])
    cosines = vectors @ vectors[0] / np.linalg.norm(vectors, axis=1)
    assert ids(search(daemon, name, like="0")) == [str(n) for n in np.argsort(-cosines)[1:21]]


def test_refusals_name_the_cause(daemon, shared, name):
    for each in (daemon, shared):
        each.upload(name, themed(6))
    path = f"/v1/corpora/{name}/search"
    assert "kindred pull" in daemon.get(path, params={"text": "bag"}).json()["detail"]
    assert "kindred pull" in daemon.post(f"/v1/corpora/{name}/encodings", json={}).json()["detail"]
    for query, code in [
        ({}, "invalid_search"),
        ({"text": "bag", "like": "d1"}, "invalid_search"),
        ({"text": "@someone"}, "invalid_search"),
        ({"like": "nobody"}, "document_not_found"),
        ({"text": "bag", "encoder": "other"}, "encoder_not_loaded"),
        ({"text": "мой чемодан так и не приехал"}, "encoder_unsuited"),
    ]:
        assert shared.get(path, params=query).json()["code"] == code, query


def test_the_encoder_suits_the_corpus_and_the_query(tiny, tmp_path):
    wide = tiny_encoder.make(tmp_path / "wide", seed=1, multilingual=True)
    russian = "мой чемодан так и не приехал, lost bag"
    with Daemon("--encoder", f"{tiny},{wide}") as daemon:
        daemon.upload("english", themed(9))
        daemon.upload("russian", [{"text": f"{russian} {n}"} for n in range(9)])
        asked = [("english", "lost bag"), ("english", russian), ("russian", "lost bag")]
        assert [search(daemon, corpus, text=text)["encoder"] for corpus, text in asked] == [
            "tiny",
            "wide",
            "wide",
        ]
        daemon.upload("english", [{"text": f"{russian} {n}"} for n in range(9)])
        assert search(daemon, "english", text="lost bag")["encoder"] == "wide"
        daemon.upload("mostly", [*themed(200), {"id": "russian", "text": russian}])
        assert search(daemon, "mostly", text="lost bag")["encoder"] == "tiny"
        assert search(daemon, "mostly", like="russian")["encoder"] == "wide"


def test_signs_that_the_encoder_does_not_know_are_not_searched(shared, name):
    shared.upload(name, [{"id": "words", "text": "lost bag 😡"}, {"id": "glad", "text": "😀"}])
    assert [item["id"] for item in search(shared, name, text="bag")["items"]] == ["words"]
    assert shared.get(f"/v1/corpora/{name}/search", params={"text": "😡"}).json()["code"] == "invalid_search"


@pytest.mark.heavy
def test_a_corpus_that_does_not_fit_in_memory_gives_the_same_results(shared, tiny, name):
    with Daemon("--encoder", tiny, "--search-cache-bytes", 0) as small:
        for daemon in (small, shared):
            daemon.upload(name, distinct(4096 * 14, words=5))
            daemon.run_job(f"/v1/corpora/{name}/encodings", {})
        assert (
            search(small, name, like="d0")
            == search(small, name, like="d0")
            == search(shared, name, like="d0")
        )


@pytest.mark.concurrent
def test_a_text_is_encoded_once(own):
    documents = distinct(700)
    own.upload("a", documents + [{"text": document["text"]} for document in documents])
    address = f"{own.url}/v1/corpora/a/search?like=d0"
    with concurrent.futures.ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: requests.get(address, timeout=600).json(), range(3)))
    assert replies[0] == replies[1] == replies[2]
    assert 700 <= encoded(own) <= 703  # each may have encoded the liked text before it was stored
    own.stop()
    own.start()
    own.upload("a", documents)
    own.upload("b", documents)
    assert own.run_job("/v1/corpora/b/encodings", {})["encoder"] == "tiny"
    assert search(own, "a", like="d0") == replies[0]
    assert (encoded(own), stored(own)) == (0, 700)


SECRET = {"id": "secret", "text": "courier voucher tarmac", "timestamp": "2020-01-01", "kind": "secret"}
WAYS_TO_GO = {
    "delete": lambda daemon: daemon.call("DELETE", "/v1/corpora/a/documents/secret"),
    "filter": lambda daemon: daemon.call("DELETE", "/v1/corpora/a/documents?where.kind=secret"),
    "retain": lambda daemon: daemon.call("PATCH", "/v1/corpora/a", json={"retain": "1d"}),
    "replace": lambda daemon: daemon.upload("a", [{"id": "secret", "text": "gate"}]),
    "update": lambda daemon: daemon.upload("a", [{"id": "secret", "text": "gate"}], mode="update"),
    "corpus": lambda daemon: daemon.call("DELETE", "/v1/corpora/a"),
}


@pytest.mark.parametrize("way", WAYS_TO_GO)
def test_a_vector_and_its_hash_leave_the_disk_with_the_last_document(own, way):
    # With `counts`, which stay, an update of the text is an edit in place.
    own.upload("a", [{**SECRET, "counts": {"x": 1}}])
    own.upload("b", [SECRET])
    for corpus in "ab":
        search(own, corpus, text="bag")
    (traces,) = sql(own, "SELECT hash, vector FROM text_vectors")
    own.upload("a", distinct(300))
    search(own, "a", text="bag")
    own.call("DELETE", "/v1/corpora/b/documents/secret")
    assert stored(own) == 301
    WAYS_TO_GO[way](own)
    files = list(own.data_dir.glob("kindred.db*"))
    eventually(lambda: not any(trace in file.read_bytes() for file in files for trace in traces))
    assert stored(own) == (0 if way == "corpus" else 300)


def test_searches_follow_random_changes(shared, name):
    pick, texts, documents = random.Random(0), [document["text"] for document in distinct(30)], {}
    shared.upload(f"{name}-all", [{"id": text, "text": text} for text in texts])
    score = {
        item["id"]: item["score"] for item in search(shared, f"{name}-all", text="bag", limit=99)["items"]
    }
    # Documents without a text, so that the others lie in two segments.
    shared.upload(name, [{"n": n} for n in range(4085)])
    for _ in range(80):
        id, text = str(pick.randrange(12)), pick.choice(texts)
        if id in documents and pick.random() < 0.3:
            shared.call("DELETE", f"/v1/corpora/{name}/documents/{id}")
            del documents[id]
        else:
            mode = pick.choice(["replace", "update"]) if id in documents else "replace"
            shared.upload(
                name, [{"id": id, "text": text, **pick.choice([{}, {"counts": {"x": 1}}])}], mode=mode
            )
            documents[id] = text
        found = {item["id"]: item["score"] for item in search(shared, name, text="bag")["items"]}
        assert found == {id: score[text] for id, text in documents.items()}


def test_a_large_corpus_is_answered_from_promising_documents_while_one_job_encodes_it(own):
    own.upload("a", [*many(), {"id": "rare", "text": "zebra bag"}])
    first, second = (search(own, "a", text="zebra bag") for _ in range(2))
    assert ids(first)[0] == "rare"
    assert first["pending"] > first["searched"] > 0
    assert first["pending"] + first["searched"] == MORE_THAN_A_REQUEST_ENCODES + 1
    assert second["job"] in (first["job"], None)
    eventually(lambda: own.read(f"/v1/jobs/{first['job']}")["state"] == "succeeded")
    assert len(own.items("/v1/jobs")) == 1
    assert search(own, "a", like="rare")["pending"] == 0
    assert encoded(own) == MORE_THAN_A_REQUEST_ENCODES + 2  # and the query


def start_encoding(daemon):
    daemon.upload("a", many())
    job = "/v1/jobs/" + daemon.call("POST", "/v1/corpora/a/encodings", json={})["id"]
    eventually(lambda: daemon.read(job)["progress"] > 0.02, pause=0)
    return job


def test_the_job_lends_the_only_worker_and_keeps_its_work_when_cancelled(own, tmp_path):
    own.stop()
    own.flags[1] = str(tiny_encoder.make(tmp_path / "slow", num_hidden_layers=12, intermediate_size=256))
    own.start()
    own.upload("b", themed(9))
    job = start_encoding(own)
    own.fit("b", algorithm="groups", params={"field": "theme"}, features={"encoder": "none"})
    assert own.read(job)["state"] == "running"
    own.call("POST", f"{job}/cancel")
    assert own.read(job, wait=60)["state"] == "cancelled"
    assert 0 < stored(own) == encoded(own) < MORE_THAN_A_REQUEST_ENCODES


@pytest.mark.heavy
def test_the_job_goes_on_after_a_crash(own):
    job = start_encoding(own)
    own.kill()
    kept = stored(own)
    own.start()
    assert own.read(job, wait=60)["state"] == "succeeded"
    assert 0 < kept == MORE_THAN_A_REQUEST_ENCODES - encoded(own)


@pytest.mark.concurrent
def test_documents_deleted_while_they_are_encoded_leave_no_vector(own):
    job = start_encoding(own)
    own.call("DELETE", "/v1/corpora/a/documents?where.odd=1")
    assert own.read(job, wait=60)["state"] == "succeeded"
    assert stored(own) == MORE_THAN_A_REQUEST_ENCODES // 2


def test_a_full_disk_fails_neither_a_search_nor_its_ranking(own):
    own.upload("a", distinct(3000))
    unlimited = resource.prlimit(own.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(own.process.pid, resource.RLIMIT_FSIZE, (100_000, unlimited[1]))
    page = search(own, "a", text="bag")
    assert stored(own) < page["searched"] == 3000
    resource.prlimit(own.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert search(own, "a", text="bag") == page
    assert stored(own) == 3000


@pytest.mark.heavy
def test_a_deletion_that_a_crash_cuts_short_still_erases_the_vectors(own):
    own.upload("a", distinct(20000))
    search(own, "a", text="bag")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        pool.submit(requests.delete, f"{own.url}/v1/corpora/a/documents?where.odd=1", timeout=600)
        eventually(lambda: sql(own, "SELECT erased FROM corpora") != [(0,)], pause=0)
        own.kill()
    own.start()
    page = search(own, "a", text="bag", limit=1000)
    assert (page["searched"], {item["fields"]["odd"] for item in page["items"]}) == (10000, {0})
    eventually(lambda: stored(own) == 10000)


def test_vectors_of_an_encoder_that_is_long_unused_go(own):
    own.upload("a", distinct(5))
    search(own, "a", text="bag")
    own.stop()
    sql(own, "UPDATE encoders SET loaded_at = 0", mode="rw")
    own.start()
    eventually(lambda: sql(own, "SELECT loaded_at FROM encoders") != [(0,)])
    assert stored(own) == 5
    own.stop()
    sql(own, "UPDATE encoders SET loaded_at = 0", mode="rw")
    own.flags = []
    own.start()
    eventually(lambda: stored(own) == 0)


@pytest.mark.heavy
def test_a_real_encoder_finds_an_idea_without_its_words():
    texts = [
        "My guide dog was refused at boarding",
        "Two hours on hold",
        "The coffee was cold",
        "Lost my bag",
    ]
    with Daemon("--encoder", encoders.pulled()) as daemon:
        daemon.upload("a", [{"id": text, "text": text} for text in texts])
        assert ids(search(daemon, "a", text="blind passenger"))[0] == texts[0]
        assert ids(search(daemon, "a", text="suitcase never came"))[0] == texts[3]
