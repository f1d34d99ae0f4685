"""`/assignments?include=`, and uploads' bodies in `POST /v1/cluster`."""

import csv
import gzip
import io
import json

import pytest
from support.daemon import ndjson
from support.samples import themed

ALL = "label,text,timestamp,fields"
TEXTS = [post["text"] for post in themed(30)]
TABLE = ("Review,n\n" + "".join(f"{text},{n % 2}\n" for n, text in enumerate(TEXTS))).encode()


def table(reply):
    assert reply.ok, reply.text
    return list(csv.DictReader(io.StringIO(reply.text, newline="")))


@pytest.fixture(params=["model", "monitor"])
def clustering(request, daemon, name):
    odd = [{"id": "formula", "text": "=bag+luggage", "note": "@x", "stars": -1}, {"id": "empty", "text": ""}]
    daemon.upload(name, themed(30) + [{**document, "timestamp": 1700000000000} for document in odd])
    if request.param == "model":
        yield daemon.fit(name, k=3)
        return
    daemon.call("PUT", f"/v1/monitors/{name}", json={"corpus": name, "refit": "manual", "model": {"k": 3}})
    daemon.run_job(f"/v1/monitors/{name}/refits", None)
    yield f"/v1/monitors/{name}"
    daemon.delete(f"/v1/monitors/{name}")


def test_each_format_joins_the_documents_as_they_are_now(daemon, name, clustering):
    path = f"{clustering}/assignments"
    daemon.items(path, include=ALL, limit=7)
    daemon.call("PATCH", f"{clustering}/clusters/{daemon.items(path)[0]['cluster']}", json={"label": "=mine"})
    daemon.upload(name, [{"id": "d1", "stars": 9}], mode="update")
    daemon.delete(f"/v1/corpora/{name}/documents/d2")
    labels = {cluster["id"]: cluster["label"] for cluster in daemon.items(f"{clustering}/clusters")}
    documents = {document["id"]: document for document in daemon.items(f"/v1/corpora/{name}/documents")}
    expected = [
        row
        | {"label": labels.get(row["cluster"])}
        | {key: documents[row["id"]][key] for key in ("text", "timestamp", "fields")}
        for row in daemon.items(path)
    ]
    assert len(expected) == 31 and daemon.items(path, include=ALL, limit=7) == expected
    lines = daemon.get(path, params={"include": ALL, "format": "ndjson"}).text.splitlines()
    assert [json.loads(line) for line in lines] == expected
    rows = {row["id"]: row for row in table(daemon.get(path, params={"include": ALL, "format": "csv"}))}
    assert list(rows) == [row["id"] for row in expected]
    assert list(rows["d0"])[:7] == ["id", "cluster", "label", "score", "reason", "text", "timestamp"]
    assert (rows["d0"]["label"], rows["empty"]["label"], rows["d1"]["fields.stars"]) == ("'=mine", "", "9")
    shown = [rows["formula"][key] for key in ("text", "fields.note", "fields.stars")]
    assert shown == ["'=bag+luggage", "'@x", "-1"]


def test_only_what_is_named_is_joined(daemon, clustering):
    rows = daemon.items(f"{clustering}/assignments", include="text", **{"where.theme": "delay"})
    assert [set(row) for row in rows] == [{"id", "cluster", "score", "text"}] * 10
    assert daemon.get(f"{clustering}/assignments?include=text,colour").json()["field"] == "include"


@pytest.mark.parametrize(
    "sent",
    [
        {"data": TABLE},
        {"data": gzip.compress(TABLE)},
        {"files": {"file": ("reviews.csv", TABLE)}},
        {"data": "\n".join(TEXTS), "headers": {"Content-Type": "text/plain"}},
        {"data": ndjson({"text": text} for text in TEXTS)},
        {"data": ndjson([{"documents": TEXTS[:9]}, {"documents": TEXTS[9:]}])},
        {"json": TEXTS},
        {"json": {"documents": TEXTS, "next": None}},
        {"json": {"export": {"reviews": [{"said": text} for text in TEXTS]}}},
    ],
)
def test_one_call_takes_what_an_upload_takes(daemon, sent):
    expected = daemon.call("POST", "/v1/cluster", json={"k": 3, "documents": TEXTS})["assignments"]
    found = daemon.call("POST", "/v1/cluster?k=3", **sent)["assignments"]
    assert [row | {"id": ""} for row in found] == [row | {"id": ""} for row in expected]


def test_one_call_reads_keys_from_the_query(daemon):
    query = {"k": 3, "features.ngrams": "1,2", "features": '{"min_docs": 2}', "filter.where.n": "1"}
    reply = daemon.call("POST", "/v1/cluster", params=query, data=TABLE)
    features = reply["spec"]["features"]
    assert (features["ngrams"], features["min_docs"]) == ([1, 2], 2)
    assert (reply["documents"], reply["text_field"]) == (15, "Review")
    rows = table(daemon.post("/v1/cluster", params={**query, "format": "csv"}, data=TABLE))
    assert [row["Review"] for row in rows] == TEXTS
    assert [int(row["cluster"]) for row in rows[1::2]] == [row["cluster"] for row in reply["assignments"]]


@pytest.mark.parametrize(
    ("query", "body", "code"),
    [
        ("k=2", {"k": 3, "documents": TEXTS}, "duplicate_option"),
        ("", {"kk": 3, "documents": TEXTS}, "unknown_option"),
        ("", {"k": 3}, "missing_documents"),
        ("features.colour=red", TEXTS, "unknown_option"),
        ("colours.red=1", TEXTS, "unknown_option"),
        ("params={", TEXTS, "invalid_option"),
        ("features=3&features.svd=2", TEXTS, "duplicate_option"),
    ],
)
def test_one_call_refuses(daemon, query, body, code):
    assert daemon.post(f"/v1/cluster?{query}", json=body).json()["code"] == code


def test_examples_are_their_clusters_own_when_ids_repeat(daemon):
    documents = [{"id": "same", "text": text} for text in TEXTS]
    reply = daemon.call("POST", "/v1/cluster?k=3&id_field=id", json=documents)
    clusters = {text: row["cluster"] for text, row in zip(TEXTS, reply["assignments"], strict=True)}
    assert [clusters[cluster["examples"][0]["text"]] for cluster in reply["clusters"]] == [0, 1, 2]
