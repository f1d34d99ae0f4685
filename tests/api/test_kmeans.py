import io
import json

import numpy as np
import pytest
import scipy.io
from sklearn import metrics
from sklearn.cluster import KMeans
from support import data, docs, mixtures, tables
from support.daemon import Daemon
from support.mixtures import within_ss

FIVE_GROUPS = {"comp.windows.x", "misc.forsale", "rec.sport.baseball", "sci.space", "talk.politics.misc"}
FIVE_FEATURES = {
    "tokenizer": "word",
    "stemmer": "porter",
    "stop_words": "none",
    "min_df": 0.01,
    "max_df": 0.25,
    "weighting": "tfidf",
}


def numbered_table(daemon, name, file):
    """Uploads the rows, with their numbers as ids, and returns them."""
    rows = data.table(file)
    header, *lines = data.path(file).read_text().strip().splitlines()
    body = "\n".join([f"id,{header}", *(f"{number},{line}" for number, line in enumerate(lines))])
    daemon.upload(name, body.encode(), headers={"Content-Type": "text/csv"})
    return rows


def fields(names, **more):
    return {"source": "fields", "fields": list(names), **more}


@pytest.mark.heavy
def test_five_newsgroups(daemon, name):
    posts = [p for p in data.documents("newsgroups") if p["split"] == "train" and p["label"] in FIVE_GROUPS]
    daemon.upload(name, posts)
    vectorization = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {"features": FIVE_FEATURES})
    vectorization = vectorization["vectorization"]
    model = daemon.fit(name, algorithm="kmeans", k=5, vectorization=vectorization, silhouette_sample="all")
    ours = daemon.read(f"{model}/metrics", label_field="label")
    clusters = np.array(daemon.clusters_of(model, [post["id"] for post in posts]))
    kept = clusters >= 0
    labels = np.array([post["label"] for post in posts])[kept]
    matrix = scipy.io.mmread(
        io.BytesIO(daemon.get(f"/v1/vectorizations/{vectorization}/matrix").content)
    ).tocsr()[kept]
    assert ours["nmi"] >= 0.43
    assert ours["within_ss"] <= 2581
    assert ours["nmi"] == pytest.approx(
        metrics.normalized_mutual_info_score(labels, clusters[kept]), abs=1e-6
    )
    assert ours["ari"] == pytest.approx(metrics.adjusted_rand_score(labels, clusters[kept]), abs=1e-6)
    assert ours["silhouette"] == pytest.approx(metrics.silhouette_score(matrix, clusters[kept]), abs=1e-6)


def test_wine_parts_into_red_and_white(daemon, name):
    wines = numbered_table(daemon, name, "wine.csv")
    model = daemon.fit(name, algorithm="kmeans", k=2, features=fields(list(wines[0])[:11]))
    table = metrics.cluster.contingency_matrix(
        daemon.clusters_of(model, range(len(wines))), [wine["color"] for wine in wines]
    )
    assert table.tolist() == [[24, 4830], [1575, 68]]
    assert daemon.read(f"{model}/metrics")["within_ss"] == pytest.approx(56135.279, abs=0.02)


@pytest.mark.heavy
@pytest.mark.concurrent
def test_wine_has_its_least_bic_and_aicc_where_published(daemon, name):
    wines = numbered_table(daemon, name, "wine.csv")
    spec = {"k": list(range(10, 201, 10)), "criterion": "bic", "features": fields(list(wines[0])[:11])}
    model = daemon.fit(name, algorithm="kmeans", **spec)
    assert 40 <= daemon.read(model)["k"] <= 70
    assert 100 <= min(daemon.items(f"{model}/selection"), key=lambda trial: trial["aicc"])["k"] <= 160


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("k", "foods", "best_known"), [(3, 2, 12.0346), (7, 9, 50.5804)])
def test_protein_reaches_the_best_known_within_ss(daemon, name, k, foods, best_known, seed):
    countries = numbered_table(daemon, name, "protein.csv")
    columns = list(countries[0])[1 : 1 + foods]
    model = daemon.fit(name, algorithm="kmeans", k=k, seed=seed, features=fields(columns))
    points = tables.standardized(tables.numbers("protein.csv", without=["Country"]))[:, :foods]
    within = within_ss(points, daemon.clusters_of(model, range(len(countries))))
    assert within <= best_known + 1e-4
    assert daemon.read(f"{model}/metrics")["within_ss"] == pytest.approx(within, rel=1e-5)


@pytest.mark.heavy
def test_a3_reaches_the_true_optimum(daemon, name):
    numbered_table(daemon, name, "shapes/a3.csv")
    for seed in range(3):
        model = daemon.fit(name, algorithm="kmeans", k=50, seed=seed, features=fields("xy"))
        assert daemon.read(f"{model}/metrics", label_field="label")["ari"] >= 0.97


@pytest.mark.parametrize("columns", [8, 96])
def test_one_start_on_a_mixture_is_no_worse_than_scikit_learns(daemon, name, columns):
    points, _ = mixtures.overlapping(2000, columns, 15)
    daemon.upload(name, mixtures.vector_documents(points))
    model = daemon.fit(name, algorithm="kmeans", k=15, params={"restarts": 1})
    clusters = daemon.clusters_of(model, range(len(points)))
    assert within_ss(points, clusters) <= KMeans(15, n_init=1, random_state=0).fit(points).inertia_
    silhouettes = {int(item["id"]): item["silhouette"] for item in daemon.items(f"{model}/silhouettes")}
    ours = [silhouettes[row] for row in range(len(points))]
    assert ours == pytest.approx(metrics.silhouette_samples(points, clusters), abs=1e-4)


@pytest.mark.parametrize(("rows", "columns", "k"), [(34_000, 8, 12), (2000, 64, 40)])
def test_least_effort_is_near_scikit_learn_and_predicts_its_own_clusters(daemon, name, rows, columns, k):
    points, _ = mixtures.overlapping(rows, columns, k)
    documents = mixtures.vector_documents(points)
    daemon.upload(name, documents)
    model = daemon.fit(name, algorithm="kmeans", k=k, params={"effort": "least", "tolerance": 1e-4})
    params = daemon.read(model)["spec"]["params"]
    assert (params["effort"], params["restarts"], params["tolerance"]) == ("least", 1, 1e-4)
    clusters = daemon.clusters_of(model, range(rows))
    assert within_ss(points, clusters) <= 1.01 * KMeans(k, n_init=1, random_state=0).fit(points).inertia_
    predicted = daemon.call("POST", f"{model}/predict", json={"documents": documents[:500]})["items"]
    assert [item["cluster"] for item in predicted] == list(clusters[:500])


def test_only_spherical_kmeans_ignores_length(daemon, name):
    vectors = [[length, 0.1] for length in (1, 2, 100)] + [[0.1, length] for length in (1, 2)]
    daemon.upload(name, mixtures.vector_documents(np.array(vectors)))
    for algorithm, expected in {"spherical_kmeans": [0, 0, 0, 1, 1], "kmeans": [0, 0, 1, 0, 0]}.items():
        assert daemon.clusters_of(daemon.fit(name, algorithm=algorithm, k=2), range(5)) == expected


def test_nine_distinct_points_make_nine_clusters_and_a_warning(daemon, name):
    daemon.upload(name, [{"x": n % 9, "y": n % 9 % 2} for n in range(17)])
    model = daemon.fit(name, algorithm="kmeans", k=10)
    assert len({cluster["center"]["x"] for cluster in daemon.items(f"{model}/clusters")}) == 9
    assert daemon.read(model)["k"] == 9
    assert any("only 9" in warning for warning in daemon.read(model)["warnings"])


def test_one_word_is_one_cluster_with_no_silhouette(daemon, name):
    daemon.upload(name, ["baggage"] * 51)
    model = daemon.fit(name, algorithm="kmeans", k=3)
    [cluster] = daemon.items(f"{model}/clusters")
    assert (cluster["size"], cluster["label"]) == (51, "baggage")
    assert daemon.read(f"{model}/metrics")["silhouette"] is None
    assert any("silhouette" in warning for warning in daemon.read(model)["warnings"])


def test_a_large_offset_changes_no_cluster(daemon, name):
    daemon.upload(name, [{"id": n, "x": n % 3 + n / 500, "far": 1.7e9 + n % 3 + n / 500} for n in range(60)])
    near, far = (
        daemon.fit(name, algorithm="kmeans", k=3, features=fields([column], standardize=False))
        for column in ("x", "far")
    )
    assert daemon.read(f"{far}/metrics", against=near.rsplit("/")[-1])["ari"] == 1


@pytest.mark.parametrize("columns", [3, 64])
def test_values_whose_squares_overflow_are_refused(daemon, name, columns):
    daemon.upload(name, mixtures.vector_documents(mixtures.overlapping(200, columns, 4)[0] * 1e30))
    job = daemon.post(f"/v1/corpora/{name}/models?wait=60", json={"algorithm": "kmeans", "k": 25}).json()
    assert job["state"] == "failed"
    assert "too_large" in job["error"]["code"]


def test_groups_are_a_fields_values(daemon, name):
    points = [{"x": 0, "g": "a"}, {"x": 0.1, "g": "a"}, {"x": 1, "g": "b"}, {"x": 5}]
    daemon.upload(name, [{"id": n, **point} for n, point in enumerate(points)])
    model = daemon.fit(name, algorithm="groups", params={"field": "g"}, features=fields("x"))
    assert [cluster["label"] for cluster in daemon.items(f"{model}/clusters")] == ["a", "b"]
    assert daemon.clusters_of(model, range(4)) == [0, 0, 1, -1]
    silhouettes = {item["id"]: item["silhouette"] for item in daemon.items(f"{model}/silhouettes")}
    assert silhouettes == pytest.approx({"0": 0.9, "1": 0.8889, "2": 0}, abs=1e-4)


@pytest.mark.parametrize("criterion", ["silhouette", "bic", "aicc"])
def test_auto_closes_in_on_the_k_of_plain_groups(daemon, name, criterion):
    random = np.random.default_rng(0)
    points = 12 * np.eye(13)[np.arange(390) % 13] + random.normal(scale=0.7, size=(390, 13))
    daemon.upload(name, mixtures.vector_documents(points))
    model = daemon.fit(name, algorithm="kmeans", k="auto", criterion=criterion)
    assert daemon.read(model)["k"] == 13
    assert {12, 13, 14} <= {trial["k"] for trial in daemon.items(f"{model}/selection")}


@pytest.mark.parametrize(
    "points",
    [
        np.random.default_rng(0).normal(size=(300, 2)),
        np.random.default_rng(0).integers(18, 60, (500, 1)) * 1.0,
    ],
    ids=["cloud", "ages"],
)
def test_a_table_without_groups_gets_few_clusters_unless_the_silhouette_is_named(daemon, name, points):
    daemon.upload(name, tables.table_documents(points))
    model = daemon.fit(name, algorithm="kmeans", k="auto")
    plain = daemon.fit(name, algorithm="kmeans", k="auto", criterion="silhouette")
    assert daemon.read(model)["k"] <= 4 and daemon.read(plain)["k"] >= 30
    counted = min(len(points), len(np.unique(points, axis=0)) + 20)
    trial = daemon.items(f"{model}/selection")[0]
    assert trial["merit"] == pytest.approx(trial["silhouette"] / 2**0.02 - 0.8 * 2 / counted, abs=1e-5)


@pytest.mark.concurrent
def test_the_selection_keeps_each_k_with_its_criteria_and_profiles(daemon, name):
    points, _ = mixtures.overlapping(300, 4, 5)
    daemon.upload(name, mixtures.vector_documents(points))
    model = daemon.fit(name, algorithm="kmeans", k=[6, 1, 3, 3, 2])
    trials = daemon.items(f"{model}/selection")
    assert [trial["k"] for trial in trials] == [1, 2, 3, 6]
    for trial in trials:
        within, freedom = trial["within_ss"], 4 * trial["k"]
        assert trial["bic"] == pytest.approx(within + freedom * np.log(300))
        assert trial["aicc"] == pytest.approx(within + 2 * freedom * 300 / (299 - freedom))
    [chosen] = [trial for trial in trials if trial["chosen"]]
    assert chosen == max(trials[1:], key=lambda trial: trial["silhouette"])
    clusters = np.array(daemon.clusters_of(model, range(300)))
    largest = metrics.silhouette_samples(points, clusters)[clusters == 0]
    expected = [largest.mean(), *np.quantile(largest, [0, 0.25, 0.5, 0.75, 1])]
    assert list(chosen["clusters"][0]["silhouette"].values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("criterion", ["bic", "aicc"])
def test_a_criterion_that_assumes_unit_variance_warns_on_text(daemon, name, criterion):
    random = np.random.default_rng(0)
    words = [[f"{theme}x{a}{b}" for a in "bcdfg" for b in "klmnp"] for theme in "qwz"]
    daemon.upload(name, [" ".join(random.choice(words[i % 3], 6)) for i in range(90)])
    spec = {"algorithm": "kmeans", "k": [2, 3, 4]}

    def fit(**keys):
        model = daemon.read(daemon.fit(name, **spec, **keys))
        return model["k"], [warning for warning in model["warnings"] if "variance of 1" in warning]

    k, [warning] = fit(criterion=criterion)
    assert k == 2 and f"`{criterion}`" in warning and "`silhouette`" in warning
    assert fit(criterion="silhouette") == (3, [])
    assert fit(criterion=criterion, features={"standardize": True})[1] == []


def test_a_criterion_that_does_not_apply_is_refused_by_name(daemon, name):
    daemon.upload(name, ["red bag", "red bag", "blue bag"])
    spec = {"algorithm": "kmeans", "k": [1, 2], "criterion": "bayes_factor"}
    problem = daemon.post(f"/v1/corpora/{name}/models", json=spec).json()
    assert problem["field"] == "criterion"
    assert "bayes_factor" in problem["detail"] and "silhouette, bic, aicc" in problem["detail"]


def test_the_manual_chooses_k_as_it_says():
    with Daemon() as daemon:
        printed = docs.run("docs/choosing-k.md", daemon)
    assert [trial["k"] for trial in json.loads(printed[-1])["items"] if trial["chosen"]] == [3]


def test_many_clusters_of_text_are_stored_sparse_and_still_predict():
    documents = [
        {"id": n, "counts": {f"t{n // 4}x{word}": 1 for word in range(n % 4, 20)}} for n in range(1200)
    ]
    with Daemon() as daemon:
        daemon.upload("c", documents)
        model = daemon.fit("c", algorithm="kmeans", k=300)
        predicted = daemon.call("POST", f"{model}/predict", json=documents)["items"]
        assert [item["cluster"] for item in predicted] == daemon.clusters_of(model, range(1200))
        daemon.stop()
        assert (daemon.data_dir / "kindred.db").stat().st_size < 4 * 300 * 6000 / 2
