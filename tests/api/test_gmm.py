"""Gaussian mixtures, against scikit-learn and arithmetic."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from support.mixtures import vector_documents
from support.tables import RAW, numbers, standardized, stretched_blobs, table_documents

COVARIANCES = {"spherical": "spherical", "diagonal": "diag", "full": "full"}


def assert_no_worse_than_scikit_learn(daemon, name, points, k):
    daemon.upload(name, table_documents(points))
    for ours, theirs in COVARIANCES.items():
        model = daemon.fit(name, algorithm="gmm", k=k, params={"covariance": ours}, features=RAW)
        peer = GaussianMixture(k, covariance_type=theirs, random_state=0).fit(points)
        assert daemon.read(f"{model}/metrics")["log_likelihood"] / len(points) >= peer.score(points) - 1e-5


@pytest.mark.concurrent
def test_likelihood_on_overlapping_blobs(daemon, name):
    assert_no_worse_than_scikit_learn(daemon, name, stretched_blobs(900, 5, 4, spread=1.5)[0], 4)


@pytest.mark.heavy
def test_likelihood_on_wine(daemon, name):
    points = standardized(numbers("wine.csv", without=["quality", "color"]))
    assert_no_worse_than_scikit_learn(daemon, name, points, 3)


@pytest.mark.parametrize("covariance, shape_parameters", [("spherical", 1), ("diagonal", 3), ("full", 6)])
def test_likelihood_and_criteria_of_separate_blobs_by_arithmetic(daemon, name, covariance, shape_parameters):
    points, labels = stretched_blobs(200, 3, 2, spread=50)
    likelihood = 0
    for blob in points[labels == 0], points[labels == 1]:
        spread = {"spherical": blob.var(0).mean(), "diagonal": blob.var(0), "full": np.cov(blob.T, ddof=0)}
        likelihood += multivariate_normal(blob.mean(0), spread[covariance]).logpdf(blob).sum()
        likelihood += len(blob) * np.log(len(blob) / 200)
    parameters = 2 * (3 + shape_parameters) + 1
    daemon.upload(name, table_documents(points))
    model = daemon.fit(name, algorithm="gmm", k=2, params={"covariance": covariance}, features=RAW)
    metrics = daemon.read(f"{model}/metrics")
    assert metrics["log_likelihood"] == pytest.approx(likelihood, abs=0.01)
    assert metrics["bic"] == pytest.approx(-2 * likelihood + parameters * np.log(200), abs=0.02)
    assert metrics["aicc"] == pytest.approx(-2 * likelihood + 400 * parameters / (199 - parameters), abs=0.02)


def test_bic_finds_k_and_weights_are_memberships(daemon, name):
    points, labels = stretched_blobs(600, 4, 3, spread=2)
    daemon.upload(name, table_documents(points))
    model = daemon.fit(name, algorithm="gmm", k=[1, 2, 3, 4, 5])
    assert adjusted_rand_score(labels, daemon.clusters_of(model, range(600))) > 0.95
    far_away = daemon.call("POST", f"{model}/predict", json=table_documents([[1e14, -1e14, 0, 0]]))["items"]
    for item in daemon.items(f"{model}/assignments") + far_away:
        assert len(item["weights"]) == 3 and sum(item["weights"]) == pytest.approx(1, abs=1e-4)
        assert item["weights"][item["cluster"]] == max(item["weights"])


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_no_collapse_on_copies_or_on_constant_and_repeated_columns_in_any_units(daemon, name, covariance):
    points, labels = stretched_blobs(300, 2, 3, spread=20)
    points[labels == 0] = points[labels == 0][0]
    points = np.c_[points, 2 * points[:, 0], np.full(300, 14.62)]
    for scale in 1e-6, 1, 1e6:
        daemon.upload(name, table_documents(points * scale))
        model = daemon.fit(name, algorithm="gmm", k=3, params={"covariance": covariance}, features=RAW)
        assert np.isfinite(daemon.read(f"{model}/metrics")["log_likelihood"])
        assert adjusted_rand_score(labels, daemon.clusters_of(model, range(300))) == 1


def test_one_sentinel_value_does_not_blur_the_other_clusters(daemon, name):
    truth = np.arange(600) % 3
    points = np.random.default_rng(0).normal(size=(600, 2)) + np.outer(truth, [10, 0])
    daemon.upload(name, table_documents([*points, [999999999, 0]]))
    model = daemon.fit(name, algorithm="gmm", k=4, features=RAW)
    assert adjusted_rand_score(truth, daemon.clusters_of(model, range(600))) > 0.99


@pytest.mark.heavy
def test_the_search_on_wide_rows_stops_at_50_unless_bic_is_named(daemon, name):
    random = np.random.default_rng(0)
    points = np.repeat(30 * random.normal(size=(65, 48)), 8, axis=0) + random.normal(size=(520, 48))
    daemon.upload(name, vector_documents(points))
    spec = {"algorithm": "gmm", "k": "auto", "params": {"covariance": "spherical"}}
    held = daemon.read(daemon.fit(name, **spec))
    assert held["k"] == 50 and any("largest tried" in warning for warning in held["warnings"])
    assert daemon.read(daemon.fit(name, **spec, criterion="bic"))["k"] == 65


def test_only_a_search_on_text_takes_one_loose_start(daemon, name):
    random = np.random.default_rng(0)
    themes = [["apple", "pear", "plum", "grape", "melon"], ["train", "tram", "ferry", "plane", "truck"]]
    daemon.upload(name, [{"id": i, "text": " ".join(random.choice(themes[i % 2], 9))} for i in range(200)])
    searched, given = (daemon.fit(name, algorithm="gmm", k=k, features={"svd": 2}) for k in ("auto", 2))
    assert [daemon.read(model)["spec"]["params"]["restarts"] for model in (searched, given)] == [1, 10]
    clusters = daemon.clusters_of(searched, range(200))
    assert not set(clusters[::2]) & set(clusters[1::2])
