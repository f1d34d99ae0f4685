"""agglomerative and divisive, against SciPy."""

import numpy as np
import pytest
from scipy import io
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from support import data
from support.daemon import Daemon
from support.tables import RAW, numbers, shape, standardized, stretched_blobs, table_documents

LINKAGES = ["ward", "average", "complete", "single"]


def merges_of(daemon, model):
    merges = np.array(daemon.read(f"{model}/dendrogram")["merges"], dtype=float)
    assert hierarchy.is_valid_linkage(merges) and hierarchy.is_monotonic(merges)
    return merges


def scipy_merges(points, linkage, metric="euclidean"):
    if (linkage, metric) == ("ward", "cosine"):
        return hierarchy.linkage(normalize(points), "ward")
    return hierarchy.linkage(points, linkage, metric)


def cut(daemon, model, **where):
    return "/v1/models/" + daemon.run_job(f"{model}/cuts", where)["model"]


def predicted(daemon, model, points):
    return [
        item["cluster"]
        for item in daemon.call("POST", f"{model}/predict", json=table_documents(points))["items"]
    ]


def test_heights_on_protein_are_scipys(daemon, name):
    points = numbers("protein.csv", without=["Country"])
    daemon.upload(name, table_documents(points))
    for linkage in LINKAGES:
        model = daemon.fit(name, algorithm="agglomerative", k=7, params={"linkage": linkage})
        expected = scipy_merges(standardized(points), linkage)
        assert merges_of(daemon, model)[:, 2:] == pytest.approx(expected[:, 2:], abs=1e-4)


@pytest.mark.concurrent
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_heights_and_clusters_on_random_data_are_scipys(daemon, name, metric):
    points, _ = stretched_blobs(700, 9, 5)
    daemon.upload(name, table_documents(points))
    for linkage in LINKAGES:
        params = {"linkage": linkage, "metric": metric}
        model = daemon.fit(name, algorithm="agglomerative", k=9, params=params, features=RAW)
        expected = scipy_merges(points, linkage, metric)
        assert merges_of(daemon, model)[:, 2] == pytest.approx(expected[:, 2], abs=1e-4)
        clusters = daemon.clusters_of(model, range(len(points)))
        assert adjusted_rand_score(hierarchy.fcluster(expected, 9, "maxclust"), clusters) == 1


def test_heights_on_text_are_scipys(daemon, name, tmp_path):
    random = np.random.default_rng(1)
    themes = [[f"{letter}word{i}" for i in range(40)] for letter in "abc"]
    daemon.upload(name, [" ".join(random.choice(themes[i % 3] + themes[0][:9], 30)) for i in range(150)])
    vectorization = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {})["vectorization"]
    (tmp_path / "rows.mtx").write_bytes(daemon.get(f"/v1/vectorizations/{vectorization}/matrix").content)
    points = io.mmread(tmp_path / "rows.mtx").toarray()
    for linkage in LINKAGES:
        params = {"linkage": linkage, "metric": "cosine"}
        model = daemon.fit(name, algorithm="agglomerative", k=3, params=params, vectorization=vectorization)
        expected = scipy_merges(points, linkage, "cosine")
        assert merges_of(daemon, model)[:, 2] == pytest.approx(expected[:, 2], abs=1e-4)


def test_single_linkage_follows_the_spirals(daemon, name):
    points, labels = shape("spiral")
    daemon.upload(name, table_documents(points))
    model = daemon.fit(name, algorithm="agglomerative", k=3, params={"linkage": "single"})
    assert adjusted_rand_score(labels, daemon.clusters_of(model, range(len(points)))) == 1


def test_single_linkage_and_its_cuts_predict_by_shape(daemon, name):
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    rings = np.vstack([radius * np.c_[np.cos(angles), np.sin(angles)] for radius in (1, 3, 6)])
    daemon.upload(name, table_documents(rings))
    model = daemon.fit(name, algorithm="agglomerative", k=3, params={"linkage": "single"}, features=RAW)
    for fitted in model, cut(daemon, model, k=2):
        assert predicted(daemon, fitted, rings * 1.1) == daemon.clusters_of(fitted, range(len(rings)))


@pytest.mark.parametrize("algorithm", ["agglomerative", "divisive"])
def test_a_cut_and_a_sweep_give_what_a_fit_at_that_k_does(daemon, name, algorithm):
    points, labels = stretched_blobs(400, 4, 6, spread=15)
    daemon.upload(name, table_documents(points))
    swept = daemon.fit(name, algorithm=algorithm, k=[2, 6, 12], features=RAW)
    assert adjusted_rand_score(labels, daemon.clusters_of(swept, range(400))) == 1
    direct = daemon.fit(name, algorithm=algorithm, k=9, features=RAW)
    heights = merges_of(daemon, swept)[:, 2]
    for model in cut(daemon, swept, k=9), cut(daemon, swept, height=heights[-9]):
        assert daemon.items(f"{model}/assignments") == daemon.items(f"{direct}/assignments")
        assert predicted(daemon, model, points[:50] + 0.5) == predicted(daemon, direct, points[:50] + 0.5)


def test_divisive_heights_are_the_sums_of_squares_that_its_splits_remove(daemon, name):
    daemon.upload(name, table_documents([[0], [1], [10], [13], [100], [100]]))
    model = daemon.fit(name, algorithm="divisive", k=3, features=RAW)
    gains = [0.5, 4.5, 121, 94**2 * 4 * 2 / 6]
    assert merges_of(daemon, model)[:, 2] == pytest.approx(np.sqrt(2 * np.array(gains)))


@pytest.mark.parametrize("far", [1e9, 1e12])
def test_divisive_splits_rows_that_lie_far_from_the_origin(daemon, name, far):
    points, labels = stretched_blobs(400, 3, 4, spread=30)
    sides = np.arange(400) // 200
    daemon.upload(name, table_documents(np.c_[points, far * sides]))
    model = daemon.fit(name, algorithm="divisive", k=8, features=RAW)
    assert adjusted_rand_score(2 * labels + sides, daemon.clusters_of(model, range(400))) == 1


@pytest.mark.heavy
def test_exact_linkage_past_the_budget_is_refused_and_the_advice_works():
    points, labels = stretched_blobs(8000, 3, 4, spread=20)
    with Daemon("--max-job-memory-bytes", 64 << 20) as daemon:
        daemon.upload("table", table_documents(points))
        spec = {"algorithm": "agglomerative", "k": 4, "params": {"linkage": "average"}}
        refusal = daemon.post("/v1/corpora/table/models", json=spec).json()
        assert refusal["field"] == "params.micro_clusters"
        assert "8000 documents" in refusal["detail"] and "micro_clusters to 1000" in refusal["detail"]

        spec["params"]["micro_clusters"] = 1000
        model = daemon.fit("table", **spec)
        described = daemon.read(model)
        assert described["spec"]["params"]["micro_clusters"] == 1000
        assert "micro-clusters" in str(described["warnings"])
        assert sum(daemon.read(f"{model}/dendrogram")["sizes"]) == 8000
        assert adjusted_rand_score(labels, daemon.clusters_of(model, range(8000))) == 1

        for linkage in "ward", "single":
            model = daemon.fit("table", algorithm="agglomerative", k=4, params={"linkage": linkage})
            assert len(merges_of(daemon, model)) == 7999


@pytest.mark.parametrize("algorithm, limit", [("agglomerative", "micro_clusters"), ("divisive", "leaves")])
def test_a_k_above_the_leaves_is_refused(daemon, name, algorithm, limit):
    daemon.upload(name, table_documents(stretched_blobs(50, 2, 2)[0]))
    spec = {"algorithm": algorithm, "k": 9, "params": {limit: 8}}
    assert daemon.post(f"/v1/corpora/{name}/models", json=spec).json()["field"] == f"params.{limit}"


@pytest.mark.heavy
def test_micro_clusters_and_divisive_find_themes_about_as_well_as_exact_ward(daemon, name):
    tweets = data.documents("tweet89")
    daemon.upload(name, tweets)

    def agreement(algorithm, **params):
        model = daemon.fit(name, algorithm=algorithm, k=89, params=params)
        return daemon.read(f"{model}/metrics", label_field="label")["nmi"]

    exact = agreement("agglomerative")
    assert agreement("agglomerative", micro_clusters=400) > exact - 0.02
    assert agreement("divisive") > exact > 0.75
