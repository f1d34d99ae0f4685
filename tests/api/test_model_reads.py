"""What can be read from a model, against arithmetic on the uploaded documents."""

import collections
import csv
import io
import random
import statistics

import numpy as np
import pytest
import scipy.io
from scipy.cluster import hierarchy
from sklearn.feature_extraction.text import TfidfVectorizer
from support.samples import THEMES, blobs, themed

DOCUMENTS = [*themed(), {"id": "blank", "text": "the of and"}, {"id": "textless", "stars": 1}]


@pytest.fixture
def model(daemon, name):
    daemon.upload(name, DOCUMENTS)
    return daemon.fit(name, algorithm="kmeans", k=3)


def test_clusters_show_their_theme(daemon, model):
    page = daemon.read(f"{model}/clusters")
    texts = {document["id"]: document.get("text") for document in DOCUMENTS}
    assert page["unassigned"] == 2
    for cluster in page["items"]:
        assert (cluster["size"], cluster["share"]) == (30, pytest.approx(30 / 92))
        words = next(words for words in THEMES.values() if cluster["terms"][0]["term"].split()[0] in words)
        assert set(cluster["label"].replace(",", "").split()) <= set(words.split())
        assert [example["text"] for example in cluster["examples"]] == [
            texts[e["id"]] for e in cluster["examples"]
        ]
        assert daemon.read(f"{model}/clusters/{cluster['id']}") == cluster
    assert daemon.get(f"{model}/clusters/3").json()["code"] == "cluster_not_found"


def test_the_unassigned_have_reasons(daemon, model):
    found = daemon.items(f"{model}/clusters/unassigned/documents")
    assert {item["id"]: item["reason"] for item in found} == {"blank": "no_terms", "textless": "no_text"}


def test_documents_are_ordered_filtered_and_paged(daemon, model):
    path = f"{model}/clusters/0/documents"
    typical = daemon.items(path, limit=7)
    assert len(typical) == 30 and typical == sorted(typical, key=lambda item: -item["score"])
    newest = daemon.items(path, sort="time", limit=7)
    assert newest == sorted(typical, key=lambda item: item["timestamp"], reverse=True)
    stars = typical[0]["fields"]["stars"]
    assert daemon.items(path, **{"where.stars": stars}) == [
        d for d in typical if d["fields"]["stars"] == stars
    ]
    assert daemon.items(path, sort="time", **{"from": newest[2]["timestamp"]}) == newest[:3]


def test_later_changes_to_the_corpus_show_only_in_text_and_lists(daemon, name, model):
    before = daemon.read(f"{model}/clusters/0")
    assignments = daemon.items(f"{model}/assignments")
    gone, changed = (example["id"] for example in before["examples"][:2])
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/{gone}")
    daemon.upload(name, [{"id": changed, "text": "rewritten"}, {"id": "new", "text": "lost bag"}])
    after = daemon.read(f"{model}/clusters/0")
    assert after["examples"][0]["text"] == "rewritten"
    assert {**after, "examples": [], "sentiment": {}} == {**before, "examples": [], "sentiment": {}}
    assert daemon.items(f"{model}/assignments", limit=10) == [a for a in assignments if a["id"] != gone]
    for read in ("clusters/0/documents", "silhouettes"):
        assert gone not in {item["id"] for item in daemon.items(f"{model}/{read}")}


def test_a_label_can_be_set_and_taken_back(daemon, model):
    path = f"{model}/clusters/1"
    own = daemon.read(path)["label"]
    assert daemon.call("PATCH", path, json={"label": '=1+1 "<b>'})["label"] == '=1+1 "<b>'
    assert daemon.items(f"{model}/clusters")[1]["label"] == '=1+1 "<b>'
    assert daemon.patch(path, json={"label": 5}).json()["field"] == "label"
    daemon.call("PATCH", path, json={"label": None})
    assert daemon.read(path)["label"] == own


def test_frequencies_are_counts(daemon, model):
    words = [word for item in daemon.items(f"{model}/clusters/0/documents") for word in item["text"].split()]
    terms = daemon.items(f"{model}/clusters/0/terms", rank="frequency")
    assert {term["term"]: term["weight"] for term in terms} == collections.Counter(words)
    assert "lift" in daemon.get(f"{model}/clusters/0/terms?rank=best").json()["detail"]


def test_breakdowns(daemon, model):
    documents = daemon.items(f"{model}/clusters/2/documents")
    stars = [document["fields"]["stars"] for document in documents]
    numeric = daemon.items(f"{model}/breakdown", field="stars")
    assert (numeric[2]["mean"], numeric[2]["sd"]) == pytest.approx(
        (statistics.mean(stars), statistics.stdev(stars))
    )
    assert (numeric[3]["cluster"], numeric[3]["documents"], numeric[3]["missing"]) == (None, 2, 1)
    counted = daemon.items(f"{model}/breakdown", field="stars", categorical="true")
    assert counted[2]["counts"] == collections.Counter(map(str, stars))
    assert daemon.items(f"{model}/breakdown", field="theme")[2]["counts"] == {
        documents[0]["fields"]["theme"]: 30
    }


def test_agreement_with_a_field_and_with_another_model(daemon, name, model):
    by_field = daemon.read(f"{model}/metrics", label_field="theme")
    assert (by_field["nmi"], by_field["ari"], by_field["compared"]) == pytest.approx((1, 1, 90))
    assert sorted(by_field["contingency"]["counts"]) == [[0, 0, 30], [0, 30, 0], [30, 0, 0]]
    other = daemon.fit(name, algorithm="groups", params={"field": "stars"})
    against = daemon.read(f"{model}/metrics", against=other.split("/")[-1])
    assert against["nmi"] == pytest.approx(daemon.read(f"{model}/metrics", label_field="stars")["nmi"])


def test_predictions_match_the_fit_singly_and_in_a_batch(daemon, model):
    batch = daemon.call("POST", f"{model}/predict", json=DOCUMENTS)["items"]
    assert [item["cluster"] for item in batch] == [
        item["cluster"] for item in daemon.items(f"{model}/assignments")
    ]
    assert daemon.call("POST", f"{model}/predict", json=DOCUMENTS[5:6])["items"] == batch[5:6]
    assert daemon.call("POST", f"{model}/predict", json=[])["items"] == []


def test_centres_are_in_the_fields_own_units(daemon, name):
    points = blobs()
    daemon.upload(name, [*points, {"id": "gap", "x": 1}])
    model = daemon.fit(name, algorithm="kmeans", k=3)
    cluster = daemon.read(f"{model}/clusters/1")
    ys = [point["y"] for point in points]
    assert cluster["center"]["y"] == pytest.approx(statistics.mean(ys[30:50]), rel=1e-5)
    deviation = (statistics.mean(ys[30:50]) - statistics.mean(ys)) / statistics.stdev(ys)
    assert cluster["center_sd"]["y"] == pytest.approx(deviation, abs=1e-4)
    assert daemon.items(f"{model}/assignments")[-1]["reason"] == "missing_value"


def test_the_exported_matrix_is_scikit_learns(daemon, name):
    daemon.upload(name, [{"id": "empty", "text": "!"}, *themed()])
    features = {"tokenizer": "word", "stemmer": "none", "stop_words": "none", "min_docs": 1}
    job = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {"features": features})
    path = f"/v1/vectorizations/{job['vectorization']}"
    peer = TfidfVectorizer()
    expected = peer.fit_transform(["!", *(document["text"] for document in themed())])
    ours = scipy.io.mmread(io.BytesIO(daemon.get(f"{path}/matrix").content))
    assert np.allclose(ours.toarray(), expected.toarray(), atol=1e-6)
    assert [item["term"] for item in daemon.items(f"{path}/vocabulary")] == list(peer.get_feature_names_out())
    assert daemon.items(f"{path}/rows")[:2] == [{"id": "empty", "reason": "no_terms"}, {"id": "d0"}]
    assert (daemon.read(path)["rows"], daemon.read(path)["nonzeros"]) == (91, expected.nnz)


def test_a_cut_is_what_scipy_cuts_from_the_dendrogram(daemon, name):
    daemon.upload(name, blobs())
    model = daemon.fit(name, algorithm="agglomerative", k=2)
    tree = daemon.read(f"{model}/dendrogram")
    height = (tree["merges"][-5][2] + tree["merges"][-4][2]) / 2
    cut = "/v1/models/" + daemon.run_job(f"{model}/cuts", {"height": height})["model"]
    expected = hierarchy.fcluster(np.array(tree["merges"], float), height, "distance")
    assert len(set(zip(expected, daemon.clusters_of(cut, tree["leaves"]), strict=True))) == 5
    assert daemon.read(cut)["spec"]["k"] == 5
    assert sorted(daemon.read(f"{model}/dendrogram", top=3)["sizes"]) == [10, 20, 30]
    assert daemon.get(f"{model}/dendrogram?format=newick").text.count("'p") == 60
    assert daemon.post(f"{model}/cuts", json={"k": 61}).json()["field"] == "k"


@pytest.mark.parametrize("algorithm", ["kmeans", "gmm"])
def test_flat_clusters_fold_and_still_predict(daemon, name, algorithm):
    points = blobs((60, 40, 20))
    daemon.upload(name, points)
    model = daemon.fit(name, algorithm=algorithm, k=8)
    assert daemon.read(f"{model}/dendrogram")["over"] == "clusters"
    for k in (5, 3):
        model = "/v1/models/" + daemon.run_job(f"{model}/cuts", {"k": k})["model"]
    predicted = daemon.call("POST", f"{model}/predict", json=points)["items"]
    expected = [0] * 60 + [1] * 40 + [2] * 20
    assert [item["cluster"] for item in predicted] == expected
    assert daemon.clusters_of(model, [point["id"] for point in points]) == expected
    assert all(item.get("weights", [1] * 3)[item["cluster"]] > 0.99 for item in predicted)


def test_a_breakdown_as_csv_has_its_zeros(daemon, model):
    rows = list(csv.DictReader(io.StringIO(daemon.get(f"{model}/breakdown?field=theme&format=csv").text)))
    counts = [[int(row[f"counts.{theme}"]) for theme in THEMES] for row in rows]
    assert sorted(counts) == [[0, 0, 0], [0, 0, 30], [0, 30, 0], [30, 0, 0]]


def test_a_long_example_is_cut_between_characters(daemon, name):
    texts = {"long": "café 😀 " * 5000, "exact": "thé x" * 200}
    daemon.upload(name, [{"id": id, "text": text} for id, text in texts.items()])
    (cluster,) = daemon.items(daemon.fit(name, algorithm="kmeans", k=1) + "/clusters")
    assert {
        example["id"]: (example["text"], example.get("truncated")) for example in cluster["examples"]
    } == {
        "long": (texts["long"][:1000], True),
        "exact": (texts["exact"], None),
    }


def test_an_example_without_text_shows_its_commonest_terms(daemon, name):
    daemon.upload(name, [{"counts": {f"t{i}": i for i in range(1, 41)}}])
    (example,) = daemon.read(daemon.fit(name, algorithm="kmeans", k=1) + "/clusters/0")["examples"]
    assert example["truncated"] and example["counts"] == {f"t{i}": i for i in range(11, 41)}


@pytest.mark.parametrize("query", [{}, {"sort": "time"}, {"from": "2000-01-01T00:00:00Z"}])
def test_deleting_each_page_as_it_is_read_skips_nothing(daemon, name, model, query):
    path = f"{model}/clusters/0/documents"
    expected, seen, page = daemon.items(path, **query), [], {"next": ""}
    while page["next"] is not None:
        page = daemon.read(path, limit=7, cursor=page["next"], **query)
        seen += page["items"]
        daemon.call(
            "DELETE", f"/v1/corpora/{name}/documents", params={"where.id": [d["id"] for d in page["items"]]}
        )
    assert seen == expected and len(seen) == 30


@pytest.mark.parametrize("query", [{}, {"sort": "time"}, {"from": "2000-01-01T00:00:00Z"}])
def test_a_cursor_outlives_its_document(daemon, name, model, query):
    path = f"{model}/clusters/0/documents"
    whole, first = daemon.items(path, **query), daemon.read(path, limit=7, **query)
    for document in whole[5:9]:
        daemon.call("DELETE", f"/v1/corpora/{name}/documents/{document['id']}")
    assert daemon.items(path, cursor=first["next"], **query) == whole[9:]


def test_a_cursor_keeps_its_place_when_its_document_is_redated(daemon, name, model):
    path = f"{model}/clusters/0/documents"
    whole, first = daemon.items(path, sort="time"), daemon.read(path, sort="time", limit=7)
    daemon.upload(name, [{"id": whole[7]["id"], "timestamp": "2001-01-01T00:00:00Z"}], mode="update")
    rest = daemon.items(path, sort="time", cursor=first["next"])
    assert [d["id"] for d in rest] == [d["id"] for d in [*whole[8:], whole[7]]]


def test_a_sorted_list_refuses_a_cursor_that_is_only_a_place(daemon, model):
    cursor = daemon.read(f"{model}/assignments", limit=7)["next"]
    reply = daemon.get(f"{model}/clusters/0/documents", params={"cursor": cursor})
    assert reply.json()["code"] == "invalid_cursor"


@pytest.mark.concurrent
def test_joined_reads_follow_any_run_of_changes(daemon, name):
    """Against a dictionary of the documents, in a corpus large enough to be read by several threads."""
    generator = random.Random(0)

    def document(id):
        words = generator.choices(generator.choice(list(THEMES.values())).split(), k=5)
        day = generator.randint(10, 19)
        return {
            "id": str(id),
            "text": " ".join(words),
            "timestamp": f"2024-03-{day}T00:00:00Z",
            "kind": generator.choice("abc"),
            "padding": "x" * 3000,
        }

    now = {str(id): document(id) for id in range(900)}
    daemon.upload(name, list(now.values()))
    model = daemon.fit(name, algorithm="kmeans", k=3, filter={"where": {"kind": ["a", "b"]}})
    fitted = daemon.items(f"{model}/assignments", limit=1000)
    assert [a["id"] for a in fitted] == [id for id in now if now[id]["kind"] != "c"]
    for added, deleted in [
        ((), ()),
        (range(900, 920), ()),
        ((), range(50)),
        (range(25), ()),
        (range(400, 450), ()),
    ]:
        if added:
            now |= {str(id): document(id) for id in added}
            daemon.upload(name, [now[str(id)] for id in added])
        if deleted:
            daemon.call(
                "DELETE",
                f"/v1/corpora/{name}/documents",
                params={"where.id": [now.pop(str(id))["id"] for id in deleted]},
            )
        own = [
            now[a["id"]]
            for a in sorted(fitted, key=lambda a: -a["score"])
            if a["cluster"] == 0 and a["id"] in now
        ]
        found = daemon.items(f"{model}/clusters/0/documents", sort="time", limit=40, **{"where.kind": "a"})
        newest = sorted(own, key=lambda d: d["timestamp"], reverse=True)
        assert [d["id"] for d in found] == [d["id"] for d in newest if d["kind"] == "a"]
        assert daemon.items(f"{model}/breakdown", field="kind")[0]["counts"] == collections.Counter(
            d["kind"] for d in own
        )
        days = daemon.items(f"{model}/timeline", interval="day", **{"from": "2024-03-15T00:00:00Z"})
        assert {day["time"]: day["count"] for day in days if day["cluster"] == 0} == collections.Counter(
            d["timestamp"] for d in own if d["timestamp"] > "2024-03-15"
        )


def test_a_skipped_record_is_reported_and_keeps_its_place(daemon, model):
    documents = ["lost bag", 5, "lost bag too"]
    predicted = daemon.call("POST", f"{model}/predict?on_error=skip", json=documents)
    clustered = daemon.call("POST", "/v1/cluster?on_error=skip", json={"k": 1, "documents": documents})
    for reply, key in ((predicted, "items"), (clustered, "assignments")):
        assert [item["id"] for item in reply[key]] == ["0", "2"]
        assert (reply["skipped"], [error["record"] for error in reply["errors"]]) == (1, [2])
