"""How good the clusters are, on generated corpora, against a peer or against what was planted."""

import io

import numpy as np
import pytest
import scipy.io
from scipy.optimize import linear_sum_assignment
from sklearn import metrics
from sklearn.cluster import AgglomerativeClustering, BisectingKMeans, KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from support import corpora, mixtures, replay, tables, tiny_encoder
from support.daemon import Daemon
from support.mixtures import within_ss
from support.streams import DAY, START

nmi = metrics.normalized_mutual_info_score
each_seed = pytest.mark.parametrize("seed", range(2))


def clusters(daemon, name, count, **spec):
    return daemon.clusters_of(daemon.fit(name, **spec), range(count))


@each_seed
def test_auto_finds_themes_as_well_as_a_classifier_that_was_told_them(daemon, name, seed):
    """K-means on TF-IDF, with or without an SVD, reaches about 0.5 here, and the classifier 0.88."""
    documents = corpora.short_texts(1500, 15, seed, on_theme=0.45)
    labels = [document["label"] for document in documents]
    counts = CountVectorizer().fit_transform(document["text"] for document in documents)
    taught = nmi(labels, cross_val_predict(MultinomialNB(alpha=0.1), counts, labels, cv=10))
    daemon.upload(name, documents)
    for k in (15, "auto"):
        found = clusters(daemon, name, 1500, k=k)
        assert nmi(labels, found) >= taught
        assert 12 <= len(set(found) - {-1}) <= 18


def with_vectors(documents, seed, noise):
    """Each vector is its theme's centre, plus noise."""
    random = np.random.default_rng(seed)
    centers = random.normal(size=(1 + max(document["label"] for document in documents), 32))
    return [
        {**document, "vector": (centers[document["label"]] + random.normal(0, noise, 32)).tolist()}
        for document in documents
    ]


@each_seed
def test_words_and_vectors_together_beat_either_alone(daemon, name, seed):
    documents = with_vectors(corpora.short_texts(1200, 8, seed, on_theme=0.45), seed, noise=2)
    labels, scores = [document["label"] for document in documents], []
    daemon.upload(name, documents)
    daemon.upload(f"{name}.bare", [{**document, "text": None} for document in documents])
    for corpus, source in ((name, "vector"), (name, "text"), (f"{name}.bare", "vector")):
        scores.append(nmi(labels, clusters(daemon, corpus, 1200, k=8, features={"source": source})))
    assert scores[0] > max(scores[1:])


@each_seed
def test_words_that_follow_the_language_do_not_divide_the_vectors(daemon, name, seed):
    documents = with_vectors(corpora.short_texts(1200, 6, seed), seed, noise=1)
    languages = np.random.default_rng(seed).choice(list("bdfgkl"), 1200)
    for document, language in zip(documents, languages, strict=True):
        greeting = [f"salut{letter}x" for letter in "mnpqrt"]
        document["text"] = " ".join(language + word for word in document["text"].split() + greeting)
    daemon.upload(name, documents)
    found = clusters(daemon, name, 1200, k=6, features={"source": "vector"})
    daemon.upload(f"{name}.bare", [{**document, "text": None} for document in documents])
    labels = [document["label"] for document in documents]
    assert nmi(labels, found) >= max(nmi(labels, clusters(daemon, f"{name}.bare", 1200, k=6)) - 0.02, 0.85)
    assert nmi(languages, found) < 0.03


@each_seed
def test_words_place_the_documents_whose_vectors_are_zeros(daemon, name, seed):
    documents = with_vectors(corpora.short_texts(900, 5, seed, on_theme=0.7), seed, noise=1)
    for document in documents[:300]:
        document["vector"] = [0] * 32
    daemon.upload(name, documents)
    model = daemon.fit(name, k=5, features={"source": "vector"})
    found = daemon.clusters_of(model, range(900))
    assert nmi([document["label"] for document in documents], found) > 0.9
    unknown = {"text": "zebra", "vector": [0] * 32}
    items = daemon.call("POST", f"{model}/predict", json=[*documents[:300], unknown])["items"]
    assert [item["cluster"] for item in items] == [*(c if c >= 0 else None for c in found[:300]), None]
    assert np.median([item["score"] for item in items if item["score"]]) == pytest.approx(0.5, abs=0.05)


@pytest.fixture(scope="module")
def encoding_daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders") / "tiny"
    tiny_encoder.make(folder)
    with Daemon("--encoder", folder) as running:
        yield running


def test_with_an_encoder_repeated_answers_are_known_by_their_words(encoding_daemon, name):
    answers = [[f"{word}{end}" for end in ("", "!", "...", " ?")] * 5 for word in ("late", "lost", "rude")]
    encoding_daemon.upload(name, [{"id": str(n), "text": text} for n, text in enumerate(np.ravel(answers))])
    assert nmi(np.repeat(range(3), 20), clusters(encoding_daemon, name, 60)) == pytest.approx(1)


def test_with_an_encoder_a_much_copied_text_gets_a_cluster(encoding_daemon, name):
    text = "win a free holiday for two by sharing this post with your friends today"
    copies = [{"id": str(400 + n), "text": f"{text}{'!' * (n % 9)}"} for n in range(600)]
    encoding_daemon.upload(name, corpora.short_texts(400, 4, 0) + copies)
    model = encoding_daemon.fit(name, features={"encoder": "tiny"})
    found = encoding_daemon.clusters_of(model, range(1000))
    assert "encoded" in encoding_daemon.read(model)["features"]
    assert len(set(found[400:])) == 1 and found[400] not in found[:400]


@each_seed
def test_kmeans_on_text_is_tighter_than_scikit_learns_and_is_measured_alike(daemon, name, seed):
    documents = corpora.short_texts(1000, 10, seed)
    labels = [document["label"] for document in documents]
    daemon.upload(name, documents)
    features = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {})["vectorization"]
    matrix = scipy.io.mmread(io.BytesIO(daemon.get(f"/v1/vectorizations/{features}/matrix").content)).tocsr()
    model = daemon.fit(name, algorithm="kmeans", k=10, vectorization=features)
    found, ours = daemon.clusters_of(model, range(1000)), daemon.read(f"{model}/metrics", label_field="label")
    from_the_truth = np.array([matrix[np.equal(labels, label)].toarray().mean(0) for label in range(10)])
    peers = KMeans(10, n_init=10, random_state=0), KMeans(10, init=from_the_truth)
    assert ours["within_ss"] <= min(peer.fit(matrix).inertia_ for peer in peers)
    assert ours["within_ss"] == pytest.approx(within_ss(matrix.toarray(), found), rel=1e-5)
    theirs = (
        nmi(labels, found),
        metrics.adjusted_rand_score(labels, found),
        metrics.silhouette_score(matrix, found),
    )
    assert (ours["nmi"], ours["ari"], ours["silhouette"]) == pytest.approx(theirs, abs=1e-5)


@each_seed
def test_kmeans_misses_none_of_many_blobs(daemon, name, seed):
    points, _, centers = corpora.crowded_blobs(120, seed)
    daemon.upload(name, mixtures.vector_documents(points))
    found = clusters(daemon, name, len(points), algorithm="kmeans", k=120)
    assert within_ss(points, found) <= 1.001 * KMeans(120, init=centers).fit(points).inertia_


@each_seed
def test_bic_counts_the_blobs(daemon, name, seed):
    daemon.upload(name, mixtures.vector_documents(corpora.crowded_blobs(20, seed)[0]))
    spec = {"algorithm": "gmm", "k": list(range(17, 24)), "params": {"covariance": "spherical"}}
    assert daemon.read(daemon.fit(name, **spec, criterion="bic"))["k"] == 20


@each_seed
def test_kmodes_costs_no_more_than_the_planted_modes(daemon, name, seed):
    rows, planted = corpora.noisy_categories(600, 15, seed)
    daemon.upload(name, tables.table_documents(np.array(list("abc"))[rows]))
    model = daemon.fit(name, algorithm="kmodes", k=15)
    items = daemon.items(f"{model}/clusters")
    modes = np.array([["abc".index(value) for _, value in sorted(item["modes"].items())] for item in items])
    cost = (rows != modes[daemon.clusters_of(model, range(600))]).sum()
    assert daemon.read(f"{model}/metrics")["cost"] == cost <= (rows[:, None] != planted).sum(2).min(1).sum()


@each_seed
def test_the_quick_hierarchies_are_about_as_tight_as_scikit_learns(daemon, name, seed):
    points, _ = mixtures.overlapping(2000, 16, 15, seed)
    daemon.upload(name, mixtures.vector_documents(points))
    for spec, peer in [
        ({"algorithm": "agglomerative", "params": {"micro_clusters": 200}}, AgglomerativeClustering(15)),
        ({"algorithm": "divisive"}, BisectingKMeans(15, n_init=3, random_state=0)),
    ]:
        found = clusters(daemon, name, 2000, k=15, **spec)
        assert within_ss(points, found) <= 1.01 * within_ss(points, peer.fit_predict(points)), spec


@each_seed
def test_topics_come_near_what_knowing_each_words_topic_would_give(daemon, name, seed):
    random = np.random.default_rng(seed)
    planted = random.dirichlet([0.1] * 600, 8)
    lengths = random.multinomial(random.integers(20, 60, 1000), random.dirichlet([0.5] * 8, 1000))
    drawn = random.multinomial(lengths, planted)  # by document, topic and term
    rows = [{f"t{term}": count for term, count in enumerate(row) if count} for row in drawn.sum(1).tolist()]
    daemon.upload(name, [{"counts": row} for row in rows])
    model, found = daemon.fit(name, algorithm="topics", k=8), np.zeros_like(planted)
    for topic, row in enumerate(found):
        for item in daemon.items(f"{model}/clusters/{topic}/terms", rank="probability"):
            row[int(item["stem"][1:])] = item["weight"]

    def error(topics):
        distances = np.abs(topics[:, None] - planted).sum(2)
        return distances[linear_sum_assignment(distances)].mean()

    assert error(found) <= 2.5 * error(drawn.sum(0) / lengths.sum(0)[:, None])


@each_seed
def test_a_monitor_finds_each_theme_as_it_comes(daemon, name, seed):
    """Four themes are there from the start, and four more begin one after another."""
    random, documents = np.random.default_rng(seed), corpora.short_texts(2400, 8, seed, on_theme=0.45)
    for document in documents:
        document["timestamp"] = START + int(random.uniform(max(0, document["label"] - 3), 6) * DAY)
    batches = replay.in_batches(sorted(documents, key=lambda document: document["timestamp"]), 200)
    steps, found = replay.follow_labels(daemon, replay.start(daemon, name, window="30d"), batches)
    assert len(found) >= 7 and steps[-1].live <= 10
    assert sum(step.kept for step in steps) >= 0.95 * sum(step.compared for step in steps)
    assert sum(step.right for step in steps) >= 0.82 * len(documents)
