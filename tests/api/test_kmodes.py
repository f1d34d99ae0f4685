"""k-modes and k-prototypes."""

import pytest
from support import data


def test_soybean_costs_no_more_than_with_the_kmodes_package(daemon, name):
    rows = [{**row, "id": i} for i, row in enumerate(data.table("soybean.csv"))]
    fields = [field for field in rows[0] if field not in ("id", "label")]
    daemon.upload(name, rows)
    model = daemon.fit(name, algorithm="kmodes", k=19, features={"fields": fields})
    modes = {cluster["id"]: cluster["modes"] for cluster in daemon.items(f"{model}/clusters")}
    clusters = daemon.clusters_of(model, range(len(rows)))
    cost = sum(row[f] != modes[c][f] for row, c in zip(rows, clusters, strict=True) for f in fields)
    assert cost == daemon.read(f"{model}/metrics")["cost"] <= 3553


@pytest.mark.concurrent
@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_modes_cost_and_unseen_values(daemon, name, init):
    fruit, cars = {"a": "red", "b": "round", "c": "sweet"}, {"a": "grey", "b": "long", "c": "loud"}
    daemon.upload(name, [fruit] * 5 + [{**fruit, "a": "green"}] + [cars] * 3 + [{**cars, "c": "quiet"}])
    model = daemon.fit(name, algorithm="kmodes", k=2, params={"init": init})
    assert [cluster["modes"] for cluster in daemon.items(f"{model}/clusters")] == [fruit, cars]
    assert daemon.read(f"{model}/metrics")["cost"] == 2
    new = [{"a": "blue", "b": "long", "c": "salty"}, {"b": "round"}, fruit]
    items = daemon.call("POST", f"{model}/predict", json=new)["items"]
    assert [item["cluster"] for item in items] == [1, 0, 0]
    assert items[1]["score"] < items[2]["score"] == 1


@pytest.mark.parametrize("gamma, cost, together", [(0.5, 2, 1), (1000, 100, 2)])
def test_gamma_weighs_categories_against_numbers(daemon, name, gamma, cost, together):
    rows = [(0, "a"), (1, "b"), (10, "a"), (11, "b")]
    daemon.upload(name, [{"id": i, "size": size, "kind": kind} for i, (size, kind) in enumerate(rows)])
    model = daemon.fit(
        name, algorithm="kmodes", k=2, params={"gamma": gamma}, features={"standardize": False}
    )
    clusters = daemon.clusters_of(model, range(4))
    assert clusters[0] == clusters[together]
    assert daemon.read(f"{model}/metrics")["cost"] == pytest.approx(cost)
