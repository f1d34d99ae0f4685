import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from support import data
from support.samples import blobs, mentions


def coordinates(points):
    return np.array([[point["x"], point["y"]] for point in points])


def test_a_table_is_mapped_by_its_principal_components(daemon, name):
    table = np.random.default_rng(0).normal(size=(200, 5)) @ np.random.default_rng(1).normal(size=(5, 5))
    daemon.upload(name, [dict(zip("abcde", row, strict=True)) for row in table.tolist()])
    page = daemon.read(daemon.fit(name, algorithm="kmeans", k=3) + "/projection")
    expected = PCA(2).fit_transform((table - table.mean(0)) / table.std(0, ddof=1))
    assert page["method"] == "pca"
    assert np.allclose(abs(coordinates(page["items"])), abs(expected), atol=1e-3)


def test_two_fields_stand_for_the_map(daemon, name):
    points = blobs()
    daemon.upload(name, [*points, {"x": 1}])
    model = daemon.fit(name, algorithm="kmeans", k=3)
    assert (coordinates(daemon.items(f"{model}/projection", x="x", y="y")) == coordinates(points)).all()
    assert daemon.get(f"{model}/projection?x=x&y=blob").json()["field"] == "y"


@pytest.mark.parametrize("source", ["synthetic", pytest.param("airline_tweets", marks=pytest.mark.heavy)])
def test_text_clusters_lie_apart(daemon, name, source):
    daemon.upload(name, mentions()[:1200] if source == "synthetic" else data.documents(source))
    page = daemon.read(daemon.fit(name, k=10) + "/projection", sample=1000, documents="true")
    points = [point for point in page["items"] if point["cluster"] is not None]
    assert (page["method"], page["sample"]) == ("neighbours", 1000)
    assert all(point["text"] for point in points)
    assert silhouette_score(coordinates(points), [point["cluster"] for point in points]) > 0.4


def test_categories_are_mapped_too(daemon, name):
    daemon.upload(name, [{"a": f"a{n % 3}", "b": f"b{n % 3}", "c": f"c{n % 7}"} for n in range(90)])
    points = daemon.items(daemon.fit(name, algorithm="kmodes", k=3) + "/projection")
    assert silhouette_score(coordinates(points), [point["cluster"] for point in points]) > 0.4
