"""A deleted document's own words leave all that can be read; what others said too stays."""

import io

import pytest
import scipy.io
from support import replay
from support.samples import themed

SECRET = "zbigniew"
RANKS = ("distinctive", "tfidf", "frequency", "lift", "probability")
PRIVATE = [{"id": id, "text": "Zbigniew Nowak", "theme": "private"} for id in "ab"]


def everything(daemon, model):
    clusters = daemon.items(f"{model}/clusters")
    reads = [
        f"clusters/{cluster['id']}/terms?rank={rank}&limit=1000" for cluster in clusters for rank in RANKS
    ]
    reads += ["clusters", "clusters?format=csv", "timeline", "dendrogram", "breakdown?field=theme"]
    return "".join(daemon.get(f"{model}/{read}").text for read in reads).lower()


def as_counts(document):
    return {**document, "text": None, "counts": dict.fromkeys(document["text"].lower().split(), 1)}


def with_vector(document):
    return {**document, "vector": [100 * (document["theme"] == "private"), len(document["text"])]}


@pytest.mark.parametrize(
    ("spec", "form"),
    [
        ({"algorithm": "groups", "params": {"field": "stars"}}, dict),
        ({"algorithm": "topics", "k": 4}, dict),
        ({"algorithm": "agglomerative", "k": 4}, dict),
        ({"algorithm": "agglomerative", "k": 4}, as_counts),
        ({"algorithm": "kmeans", "k": 4}, with_vector),
    ],
)
@pytest.mark.parametrize("rewritten", [False, True])
def test_a_rare_word_goes_with_the_last_document_that_had_it(daemon, name, spec, form, rewritten):
    daemon.upload(name, [form({"stars": 1, **document}) for document in themed() + PRIVATE])
    model = daemon.fit(name, **spec)
    for document in PRIVATE:
        assert SECRET in everything(daemon, model)
        if rewritten:
            daemon.upload(name, [form({**document, "text": "withdrawn"})])
        else:
            daemon.call("DELETE", f"/v1/corpora/{name}/documents/{document['id']}")
    assert SECRET not in everything(daemon, model)
    assert SECRET not in str(daemon.call("POST", f"{model}/predict", json=[form(PRIVATE[0])])).lower()
    daemon.upload(name, [form(PRIVATE[0])])
    assert SECRET in everything(daemon, model)


def test_a_label_goes_with_its_rare_words_from_a_regression_too(daemon, name):
    daemon.upload(name, [with_vector({"stars": 1, **document}) for document in themed() + PRIVATE])
    model = daemon.fit(name, algorithm="kmeans", k=2)
    path = "/v1/regressions/" + daemon.run_job(f"{model}/regressions", {"target": "stars"})["regression"]
    assert SECRET in daemon.read(path)["coefficients"][1]["label"].lower()
    daemon.upload(name, [with_vector({**document, "text": "withdrawn"}) for document in PRIVATE])
    assert daemon.read(path)["coefficients"][1]["label"] == "cluster 1"


def test_a_small_cluster_loses_its_label_with_its_last_document(daemon, name):
    daemon.upload(name, themed() + PRIVATE)
    cluster = daemon.fit(name, algorithm="groups", params={"field": "theme"}) + "/clusters/3"
    for document in PRIVATE:
        assert daemon.read(cluster)["label"] == "private"
        daemon.call("DELETE", f"/v1/corpora/{name}/documents/{document['id']}")
    assert daemon.read(cluster)["label"] == "cluster 3"


def test_a_label_goes_from_a_comparison_with_a_model_of_another_corpus(daemon, name):
    models = []
    for corpus in (name, f"{name}-other"):
        daemon.upload(corpus, themed() + PRIVATE)
        models.append(daemon.fit(corpus, algorithm="groups", params={"field": "theme"}))

    def labels():
        return daemon.read(f"{models[0]}/metrics", against=models[1].split("/")[-1])["contingency"]["labels"]

    assert labels()[3] == labels()[3] == "private"
    daemon.call("DELETE", f"/v1/corpora/{name}-other/documents?where.theme=private")
    assert labels()[3] == "cluster 3"


def test_a_vectorization_loses_the_row_and_the_word_but_keeps_its_shape(daemon, name):
    daemon.upload(name, [PRIVATE[0], *themed()])
    path = "/v1/vectorizations/" + daemon.run_job(f"/v1/corpora/{name}/vectorizations", {})["vectorization"]

    def export():
        matrix = scipy.io.mmread(io.BytesIO(daemon.get(f"{path}/matrix").content)).toarray()
        return matrix, [item["term"] for item in daemon.items(f"{path}/vocabulary")]

    matrix, terms = export()
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/a")
    after, remaining = export()
    assert matrix[0].any() and not after[0].any() and (after[1:] == matrix[1:]).all()
    assert remaining == ["(deleted)" if own else term for term, own in zip(terms, matrix[0], strict=True)]
    assert daemon.items(f"{path}/rows")[0] == {"id": "(deleted)", "reason": "deleted"}
    model = daemon.fit(name, algorithm="kmeans", k=3, vectorization=path.split("/")[-1])
    assert SECRET not in everything(daemon, model)


def test_a_monitor_s_terms_forget_before_its_next_refit(daemon, name):
    documents = themed()
    documents[0]["text"] += f" {SECRET}"
    daemon.upload(name, documents)
    monitor = replay.start(daemon, name, window="3650d")
    daemon.run_job(f"{monitor}/refits", {})
    assert SECRET in everything(daemon, monitor)
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/{documents[0]['id']}")
    assert SECRET not in everything(daemon, monitor)
