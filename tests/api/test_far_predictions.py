"""A very distant row goes to the centre that exact arithmetic finds nearest."""

from fractions import Fraction

import numpy as np
import pytest


def nearest(centers, row):
    return min(
        centers,
        key=lambda c: sum((Fraction(a) - Fraction(b)) ** 2 for a, b in zip(centers[c], row, strict=True)),
    )


def document(form, row):
    named = {f"x{i}": value for i, value in enumerate(row)}
    return {"vector": {"vector": row}, "counts": {"counts": named}, "fields": named}[form]


@pytest.mark.parametrize(
    ("algorithm", "form", "k", "columns"),
    [
        ("auto", "vector", 4, 3),
        ("kmeans", "vector", 4, 3),
        ("kmeans", "vector", 34, 48),
        ("kmeans", "counts", 4, 3),
        ("kmodes", "fields", 4, 3),
        ("agglomerative", "fields", 4, 3),
        ("divisive", "vector", 4, 3),
        ("groups", "vector", 4, 3),
    ],
)
def test_far_rows_go_to_the_nearest_centre(daemon, name, algorithm, form, k, columns):
    draw = np.random.default_rng(0)
    groups = np.arange(4 * k) % k
    rows = draw.uniform(1, 20, (k, columns))[groups] + draw.uniform(0, 0.1, (4 * k, columns))
    daemon.upload(
        name,
        [{"id": str(n), "label": f"g{n % k}", **document(form, row)} for n, row in enumerate(rows.tolist())],
    )
    features = {"source": form, "standardize": False} | ({"weighting": "counts"} if form == "counts" else {})
    choice = {"params": {"field": "label"}} if algorithm == "groups" else {"k": k}
    model = daemon.fit(name, algorithm=algorithm, features=features, **choice)
    found = np.array(daemon.clusters_of(model, range(len(rows))))
    centers = {cluster: rows[found == cluster].mean(axis=0) for cluster in range(k)}
    far = draw.normal(size=(12, columns)) * np.repeat([1e8, 1e9, 1e12], 4)[:, None]
    far = (abs(far) if form == "counts" else far).tolist()
    items = daemon.call("POST", f"{model}/predict", json=[document(form, row) for row in far])["items"]
    assert [item["cluster"] for item in items] == [nearest(centers, row) for row in far]
