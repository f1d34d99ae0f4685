"""HDBSCAN, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score
from support.tables import RAW, shape, stretched_blobs, table_documents


def fitted(daemon, name, points, **params):
    daemon.upload(name, table_documents(points))
    model = daemon.fit(name, algorithm="hdbscan", params=params, features=RAW)
    return model, np.array(daemon.clusters_of(model, range(len(points))))


@pytest.mark.heavy
@pytest.mark.parametrize("file", ["a3", "aggregation", "jain", "s1", "spiral", "unbalance"])
def test_agreement_with_the_labels_is_within_two_hundredths_of_scikit_learns(daemon, name, file):
    points, labels = shape(file)
    for size in 5, 15:
        ours = adjusted_rand_score(labels, fitted(daemon, name, points, min_cluster_size=size)[1])
        theirs = adjusted_rand_score(labels, HDBSCAN(size, copy=True).fit_predict(points))
        assert ours >= theirs - 0.02
        # Here ties decide: scikit-learn's own figure runs from 0.24 to 0.39 with the order of the rows.
        assert ours <= theirs + 0.02 or (file, size) == ("s1", 5)


@pytest.mark.concurrent
@pytest.mark.parametrize("selection", ["eom", "leaf"])
def test_without_ties_clusters_and_scores_are_scikit_learns(daemon, name, selection):
    points, _ = stretched_blobs(800, 3, 7, spread=3)
    model, clusters = fitted(daemon, name, points, min_cluster_size=12, min_samples=1, selection=selection)
    peer = HDBSCAN(12, min_samples=1, cluster_selection_method=selection, copy=True).fit(points)
    assert adjusted_rand_score(peer.labels_, clusters) == 1
    assert ((peer.labels_ < 0) == (clusters < 0)).all()
    scores = {int(item["id"]): item["score"] for item in daemon.items(f"{model}/assignments")}
    members = np.flatnonzero(clusters >= 0)
    assert [scores[i] for i in members] == pytest.approx(peer.probabilities_[members], abs=1e-4)


def test_outliers_are_noise_and_predictions_follow_the_shapes(daemon, name):
    moons, labels = make_moons(400, noise=0.04, random_state=0)
    model, clusters = fitted(daemon, name, np.vstack([moons, [[9, 9], [-7, 3]]]), min_cluster_size=15)
    assert adjusted_rand_score(labels, clusters[:400]) == 1
    noise = [item for item in daemon.items(f"{model}/assignments") if item["cluster"] is None]
    assert {item["id"]: item["reason"] for item in noise} == {"400": "noise", "401": "noise"}
    new = table_documents(np.vstack([moons + 0.02, [[0.5, -3], [9, 9.1]]]))
    items = daemon.call("POST", f"{model}/predict", json=new)["items"]
    assert [item["cluster"] for item in items] == [*clusters[:400], None, None]
    assert items[-1]["reason"] == items[-2]["reason"] == "noise"


def test_copies_stay_together(daemon, name):
    _, clusters = fitted(daemon, name, np.repeat([[0, 0], [5, 0], [0, 5]], [300, 40, 20], axis=0))
    assert clusters.tolist() == [0] * 300 + [1] * 40 + [2] * 20


def test_nothing_but_noise_is_a_model_with_a_warning(daemon, name):
    model, clusters = fitted(daemon, name, stretched_blobs(30, 2, 1)[0], min_cluster_size=50)
    assert (clusters == -1).all()
    assert "min_cluster_size" in str(daemon.read(model)["warnings"])
