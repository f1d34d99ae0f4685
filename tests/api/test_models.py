"""Making models, and what is refused."""

import random

import pytest
from support import data
from support.daemon import Daemon
from support.samples import blobs, mentions, themed

READS = ["", "/clusters", "/assignments", "/metrics", "/silhouettes", "/selection", "/clusters/0/terms"]
READS += ["/clusters/1/documents", "/dendrogram"]


def test_an_empty_request_finds_the_demo_themes(daemon, name):
    daemon.upload(name, mentions())
    model = daemon.fit(name)
    assert daemon.read(f"{model}/metrics", label_field="theme")["purity"] > 0.9
    assert daemon.read(model)["algorithm"] == "auto"


def test_every_algorithm_is_described(daemon):
    page = daemon.read("/v1/algorithms")
    kmeans = next(item for item in page["items"] if item["name"] == "kmeans")
    assert {"restarts", "max_iterations", "tolerance", "init"} <= {row["name"] for row in kmeans["params"]}
    assert daemon.read("/v1/algorithms/kmeans") == kmeans
    assert "min_df" in {row["name"] for row in page["features"]}


@pytest.mark.parametrize("algorithm", ["auto", "kmeans", "topics", "agglomerative"])
def test_a_spec_posted_again_gives_the_same_model(daemon, name, algorithm):
    daemon.upload(name, themed())
    first = daemon.fit(name, algorithm=algorithm, k=4, seed=7, filter={"where": {"stars": [0, 1, 2]}})
    spec = daemon.read(first)["spec"]
    second = daemon.fit(name, **spec)
    assert daemon.read(second)["spec"] == spec
    assert daemon.items(f"{second}/assignments") == daemon.items(f"{first}/assignments")


def test_a_vectorization_stands_for_its_features(daemon, name):
    daemon.upload(name, themed())
    features = {"weighting": "binary", "svd": 5}
    made = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {"features": features})["vectorization"]
    stored = daemon.fit(name, algorithm="kmeans", k=5, seed=3, vectorization=made)
    direct = daemon.fit(name, algorithm="kmeans", k=5, seed=3, features=features)
    grouped = daemon.fit(name, algorithm="groups", params={"field": "theme"}, vectorization=made)
    daemon.call("DELETE", f"/v1/vectorizations/{made}")
    assert daemon.items(f"{stored}/clusters") == daemon.items(f"{direct}/clusters")
    assert daemon.read(stored)["spec"] == daemon.read(direct)["spec"]
    assert {cluster["label"] for cluster in daemon.items(f"{grouped}/clusters")} == {
        "baggage",
        "delay",
        "refund",
    }


@pytest.mark.concurrent
@pytest.mark.parametrize("algorithm", ["auto", "kmeans"])
def test_threads_and_upload_order_change_nothing(algorithm):
    documents = mentions()[:1500]
    found = []
    for threads in (1, 8):
        with Daemon("--threads", threads) as daemon:
            daemon.upload("c", random.Random(threads).sample(documents, len(documents)))
            model = daemon.fit("c", algorithm=algorithm, k=8)
            assignments = sorted(daemon.items(f"{model}/assignments"), key=lambda item: item["id"])
            found.append((assignments, daemon.items(f"{model}/clusters"), daemon.read(f"{model}/metrics")))
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("spec", "field", "words"),
    [
        ({"k": 91}, "k", ["91", "90"]),
        ({"k": 0}, "k", ["from 1"]),
        ({"k": "many"}, "k", ["auto"]),
        ({"k": []}, "k", ["1 to"]),
        ({"kk": 3}, "kk", ["algorithm"]),
        ({"algorithm": "kmean"}, "algorithm", ["kmeans"]),
        ({"algorithm": "kmeans", "params": {"restarts": -1}}, "params.restarts", ["-1"]),
        ({"algorithm": "kmeans", "params": {'re"st': 1}}, 'params.re"st', ["restarts"]),
        ({"algorithm": "kmeans", "k": [2, 3], "criterion": "bayes_factor"}, "criterion", ["bayes_factor"]),
        ({"algorithm": "groups", "params": {"field": "them"}}, "params.field", ["theme"]),
        ({"features": {"min_df": 5}}, "features.min_df", ["0 to 1"]),
        ({"features": {"source": "vector"}}, "features.source", ["vector"]),
        ({"features": {"fields": ["star"]}}, "features.fields", ["stars"]),
        ({"algorithm": "kmeans", "features": {"fields": ["theme"]}}, "features.fields", ["kmodes"]),
        ({"filter": {"q": "absent"}}, "filter", ["90"]),
        ({"vectorization": "999999"}, "vectorization", ["999999"]),
        ({"silhouette_sample": "some"}, "silhouette_sample", ["all"]),
    ],
)
def test_bad_requests_are_refused_before_queueing(daemon, name, spec, field, words):
    daemon.upload(name, themed())
    reply = daemon.post(f"/v1/corpora/{name}/models", json=spec)
    assert (reply.status_code, reply.json()["field"]) == (422, field)
    assert all(word in reply.json()["detail"] for word in words), reply.text
    assert daemon.items("/v1/jobs", corpus=name) == []


def test_default_fields_are_the_numeric_ones_but_not_the_answer(daemon, name):
    daemon.upload(name, [{**point, "label": 1} for point in blobs()])
    model = daemon.fit(name, algorithm="kmeans", k=3)
    assert daemon.read(model)["spec"]["features"]["fields"] == ["x", "y"]


def test_models_are_listed_and_deleted(daemon, name):
    daemon.upload(name, blobs())
    models = [daemon.fit(name, algorithm="kmeans", k=k) for k in (1, 2, 3)]
    assert [item["k"] for item in daemon.items(f"/v1/corpora/{name}/models", limit=2)] == [3, 2, 1]
    for model in models * 2:
        daemon.read(f"{model}/clusters")
    daemon.call("DELETE", models[0])
    assert daemon.get(f"{models[0]}/clusters").json()["code"] == "model_not_found"
    assert daemon.get(f"{models[1]}/clusters").ok
    daemon.call("DELETE", f"/v1/corpora/{name}")
    assert daemon.get(f"{models[1]}/clusters").status_code == 404


@pytest.mark.parametrize("source", ["synthetic", pytest.param("airline_tweets", marks=pytest.mark.heavy)])
def test_a_model_reads_the_same_after_kill_9(source):
    documents = mentions()[:600] if source == "synthetic" else data.documents(source)
    with Daemon() as daemon:
        daemon.upload("air", documents)
        model = daemon.fit("air")
        daemon.call("PATCH", f"{model}/clusters/0", json={"label": "mine"})

        def everything():
            replies = [daemon.get(model + read).text for read in READS]
            replies.append(daemon.get(f"{model}/assignments?format=csv").text)
            replies.append(daemon.get("/v1/corpora/air/documents?format=ndjson").text)
            return [*replies, daemon.post(f"{model}/predict", json=documents[:50]).text]

        before = everything()
        daemon.kill()
        daemon.start()
        assert everything() == before
        assert daemon.read(f"{model}/clusters/0")["label"] == "mine"


def test_one_call_answers_as_a_stored_model_would(daemon, name):
    documents = [*themed(), {"id": "blank", "text": "https://example.com"}]
    reply = daemon.call("POST", "/v1/cluster", json={"k": 3, "documents": documents})
    daemon.upload(name, documents)
    model = daemon.fit(name, k=3)
    assert reply["assignments"] == daemon.items(f"{model}/assignments")
    assert reply["clusters"] == daemon.items(f"{model}/clusters")


def test_one_call_takes_bare_strings_and_refuses_too_many():
    with Daemon("--max-sync-documents", 5) as daemon:
        texts = ["lost bag", "my bag is lost", "late flight", "the flight is late"]
        reply = daemon.call("POST", "/v1/cluster", json={"documents": texts, "k": 2})
        first, second, third, fourth = (item["cluster"] for item in reply["assignments"])
        assert first == second != third == fourth
        assert [item["id"] for item in reply["assignments"]] == ["0", "1", "2", "3"]
        assert daemon.post("/v1/cluster", json={"documents": texts * 2}).status_code == 413
        assert daemon.post("/v1/cluster", json={"documents": []}).json()["code"] == "no_documents"
        assert daemon.items("/v1/corpora") == []
