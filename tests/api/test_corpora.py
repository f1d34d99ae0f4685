"""Uploading, reading and deleting documents."""

import gzip
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY
from urllib.parse import quote

import pytest
import requests
from support import data
from support.daemon import eventually, ndjson

DAY = 86_400_000
MENTIONS = [
    {"id": "a", "text": "Lost my bag", "timestamp": "2024-03-01T10:00:00Z", "mood": "bad", "likes": 3},
    {"id": "b", "text": "Lovely crew", "timestamp": "2024-03-02T10:00:00Z", "mood": "good", "likes": 5},
    {"id": "c", "text": "Bag found", "timestamp": "2024-03-03T10:00:00Z", "mood": "good"},
    {"id": "d", "text": "No date"},
]


def path(name):
    return f"/v1/corpora/{name}/documents"


def ids(daemon, name, **query):
    return [item["id"] for item in daemon.items(path(name), **query)]


def figures(reply):
    return reply["received"], reply["added"], reply["updated"], reply["total"]


def refusal(reply):
    return reply.status_code, reply.json()["code"]


def test_every_part_of_a_document_comes_back(daemon, name):
    fields = {"n": -1.5, "long": 674294161479200769, "yes": True, "no": False, "word": "é", "list": [1, "x"]}
    document = {
        "id": "x/1 ?",
        "text": "before\0after",
        "timestamp": "1969-12-31T23:59:59.250Z",
        "counts": {"a b": 2, "c": 0.5},
        "vector": [0.1, -2],
    }
    daemon.upload(name, [{**document, **fields}])
    expected = {**document, "fields": fields, "derived": ANY}
    assert daemon.read(f"{path(name)}/{quote('x/1 ?', safe='')}") == expected
    assert daemon.items(path(name)) == [expected]


@pytest.mark.parametrize("form", ["ndjson", "csv"])
def test_a_download_uploads_again(daemon, name, form):
    daemon.upload(name, [*MENTIONS, {"id": "e", "text": "=1+1"}])
    download = daemon.get(path(name), params={"format": form})
    daemon.upload(name + "2", download.content, {"Content-Type": download.headers["Content-Type"]})
    assert daemon.items(path(name + "2")) == daemon.items(path(name))


def test_the_same_id_replaces_and_the_description_follows(daemon, name):
    assert figures(daemon.upload(name, MENTIONS)) == (4, 4, 0, 4)
    again = [{"id": "a", "text": "1"}, {"id": "e", "text": "22"}, {"id": "e", "text": "333"}]
    assert figures(daemon.upload(name, again)) == (3, 1, 2, 5)
    texts = {item["id"]: item["text"] for item in daemon.items(path(name))}
    assert texts == {"b": "Lovely crew", "c": "Bag found", "d": "No date", "a": "1", "e": "333"}
    corpus = daemon.read(f"/v1/corpora/{name}")
    assert (corpus["documents"], corpus["with_text"], corpus["with_timestamp"]) == (5, 5, 2)
    assert corpus["text_bytes"] == sum(map(len, texts.values()))
    assert corpus["fields"] == [
        {"name": "mood", "type": "text", "documents": 2},
        {"name": "likes", "type": "number", "documents": 1},
    ]
    assert corpus in daemon.items("/v1/corpora", limit=3)


def test_long_numeric_ids_stay_apart_and_missing_ones_are_given(daemon, name):
    daemon.upload(name, [{"id": 674294161479200769, "text": "x"}, {"id": 674294161479200770, "text": "y"}])
    daemon.upload(name, ["same", "same"])
    daemon.upload(name, ["same"])
    found = ids(daemon, name)
    assert found[:2] == ["674294161479200769", "674294161479200770"]
    assert len(set(found)) == 5


def test_a_bad_record_changes_nothing_unless_it_is_skipped(daemon, name):
    body = [{"id": "a", "vector": [1, 2]}, {"id": "b", "vector": [1]}, {"id": "c", "vector": [3, 4]}]
    reply = daemon.post(path(name), json=body)
    assert (reply.status_code, reply.json()["record"]) == (422, 2)
    assert refusal(daemon.get(f"/v1/corpora/{name}")) == (404, "corpus_not_found")
    kept = daemon.upload(name, body, on_error="skip")
    assert (figures(kept), kept["skipped"], kept["errors"][0]["record"]) == ((3, 2, 0, 2), 1, 2)


def test_vector_length_is_settled_until_the_vectors_are_gone(daemon, name):
    daemon.upload(name, [{"id": "a", "vector": [1, 2]}])
    assert daemon.post(path(name), json=[{"vector": [1, 2, 3]}]).status_code == 422
    daemon.call("DELETE", f"{path(name)}/a")
    daemon.upload(name, [{"vector": [1, 2, 3]}])
    assert daemon.read(f"/v1/corpora/{name}")["dimensions"] == 3


def test_types_and_date_order_are_settled_by_the_first_batch(daemon, name):
    table = {"Content-Type": "text/csv"}
    daemon.upload(name, b"id,text,timestamp,zip\n1,x,25/01/2024 10:00,N1 9GU\n", table)
    daemon.upload(name, b"id,text,timestamp,zip\n2,y,01/02/2024 10:00,10115\n", table)
    second = daemon.read(f"{path(name)}/2")
    assert (second["timestamp"], second["fields"]) == ("2024-02-01T10:00:00Z", {"zip": "10115"})


def test_a_dry_run_reports_and_stores_nothing(daemon, name):
    reply = daemon.upload(name, MENTIONS, dry_run="true")
    assert (figures(reply), reply["dry_run"], reply["text_field"]) == ((4, 0, 0, 0), True, "text")
    assert {"name": "likes", "type": "number"} in reply["fields"]
    assert daemon.get(f"/v1/corpora/{name}").status_code == 404


def test_a_retry_with_its_key_is_stored_once(daemon, name):
    key, body = {"Idempotency-Key": "k1"}, ndjson([{"text": "one", "n": 1}, {"text": "two"}])
    first = daemon.upload(name, body, key)
    assert daemon.upload(name, gzip.compress(body), {**key, "Content-Encoding": "gzip"}) == first
    assert refusal(daemon.post(path(name), json=["other"], headers=key)) == (422, "idempotency_key_reused")
    assert len(ids(daemon, name)) == 2


def test_filters_and_cursors(daemon, name):
    daemon.upload(name, MENTIONS)
    assert ids(daemon, name, limit=1) == ["a", "b", "c", "d"]
    assert ids(daemon, name, q="bag", limit=1) == ["a", "c"]
    assert ids(daemon, name, **{"where.mood": "good", "to": "2024-03-03T10:00:00Z"}) == ["b"]
    assert ids(daemon, name, **{"where.likes": [3, 5], "from": 1709373600000}) == ["b"]
    unknown = daemon.get(path(name), params={"where.mod": "good"}).json()
    assert (unknown["code"], unknown["field"]) == ("unknown_field", "where.mod")
    assert "`mood`" in unknown["detail"]


def test_deleting(daemon, name):
    daemon.upload(name, MENTIONS)
    assert daemon.delete(f"{path(name)}/a").status_code == 204
    assert refusal(daemon.delete(f"{path(name)}/a")) == (404, "document_not_found")
    assert refusal(daemon.get(f"{path(name)}/a")) == (404, "document_not_found")
    for empty in ({}, {"q": ""}, {"q": "  "}):
        assert daemon.delete(path(name), params=empty).status_code == 422
    reply = daemon.call("DELETE", path(name), params={"where.mood": "good"})
    assert reply == {"corpus": name, "deleted": 2, "total": 1}
    assert figures(daemon.upload(name, MENTIONS[:1])) == (1, 1, 0, 2)
    assert daemon.delete(f"/v1/corpora/{name}").status_code == 204
    assert daemon.get(path(name)).status_code == 404
    assert figures(daemon.upload(name, MENTIONS)) == (4, 4, 0, 4)


def test_a_name_that_cannot_be_one_is_refused(daemon, name):
    daemon.upload(name, MENTIONS)
    assert refusal(daemon.post(path("a%20b"), json=["x"])) == (422, "invalid_name")
    assert daemon.delete(f"/v1/corpora/{name}%00x").status_code in (400, 404, 422)
    assert len(ids(daemon, name)) == 4


def test_retain_deletes_what_is_older(daemon, name):
    now = int(time.time() * 1000)
    aged = [{"id": str(days), "text": "x", "timestamp": now - days * DAY} for days in (100, 80)]
    daemon.upload(name, [*aged, {"id": "undated", "text": "x"}])
    assert daemon.patch(f"/v1/corpora/{name}", json={"retain": "soon"}).json()["field"] == "retain"
    assert daemon.call("PATCH", f"/v1/corpora/{name}", json={"retain": "90d"})["retain"] == "90d"
    assert ids(daemon, name) == ["80", "undated"]
    assert daemon.call("PATCH", f"/v1/corpora/{name}", json={})["retain"] == "90d"
    assert daemon.call("PATCH", f"/v1/corpora/{name}", json={"retain": None})["retain"] is None


def test_retain_goes_on_deleting(daemon, name):
    daemon.upload(name, ["new"])
    daemon.call("PATCH", f"/v1/corpora/{name}", json={"retain": "1d"})
    daemon.upload(name, MENTIONS[:2])
    assert eventually(lambda: len(ids(daemon, name)) == 1)


@pytest.mark.concurrent
def test_readers_see_whole_uploads_only(daemon, name):
    url, size = daemon.url + path(name), 1500

    def upload(version):
        order = random.Random(version).sample(range(size), size)
        documents = [{"id": i, "text": "x" * 2000, "version": version} for i in order]
        return requests.post(url, data=ndjson(documents), timeout=600).json()["total"]

    upload(0)
    with ThreadPoolExecutor(2) as pool:
        uploads = [pool.submit(upload, version) for version in range(1, 5)]
        while not all(future.done() for future in uploads):
            lines = daemon.get(path(name), params={"format": "ndjson"}).content.splitlines()
            assert len(lines) == size
            assert len({json.loads(line)["fields"]["version"] for line in lines}) == 1
    assert [future.result() for future in uploads] == [size] * 4


def test_airline_tweets(daemon, name):
    assert figures(daemon.upload(name, data.raw("airline_tweets"))) == (14640, 14485, 155, 14485)


def test_a_deletion_that_might_take_too_much_is_refused(daemon, name):
    daemon.upload(name, [{"text": "kept", "timestamp": 1700000000, "group": "a"}])
    documents = f"/v1/corpora/{name}/documents"
    for start in (1700700000, 20231122, 2024, 202311220800, 20231122080000):
        assert daemon.delete(documents, params={"from": start}).json()["field"] == "from"
    assert daemon.delete(f"{documents}?where.group=a", json={"q": "other"}).json()["code"] == "invalid_body"
    assert len(daemon.items(documents)) == 1
