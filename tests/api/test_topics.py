import math

import numpy as np
import pytest
from scipy.special import gammaln
from support import data
from support.coherence import npmi

PUBLISHED_LOG_BAYES_FACTORS = {5: 76021, 10: 90042, 15: 7651, 20: -62745}
PUBLISHED_DISPERSIONS = {5: 7.19, 10: 5.06, 15: 4.02, 20: 3.43}


def planted_counts(documents, terms, k, seed):
    random = np.random.default_rng(seed)
    shares = random.dirichlet([1 / k] * k, documents) @ random.dirichlet([0.2] * terms, k)
    counts = random.multinomial(random.integers(1, 60, documents), shares)
    return counts[:, counts.sum(0) > 0]


def as_documents(counts):
    return [
        {"id": i, "counts": {f"t{j}": int(count) for j, count in enumerate(row) if count}}
        for i, row in enumerate(counts)
    ]


def read_tables(daemon, model, counts):
    """The weights, by document, and the probabilities, by topic."""
    by_id = {int(item["id"]): item["weights"] for item in daemon.items(f"{model}/assignments")}
    weights = np.array([by_id[i] for i in range(len(counts))])
    theta = np.zeros((weights.shape[1], counts.shape[1]))
    for topic, row in enumerate(theta):
        for item in daemon.items(f"{model}/clusters/{topic}/terms", rank="probability"):
            row[int(item["stem"][1:])] = item["weight"]
    return weights, theta


def log_bayes_factor(x, w, theta):
    """Taddy's approximation, with each block of the Hessian written out."""
    (n, p), k = x.shape, len(theta)
    q, a = w @ theta, 1 / (k * p)
    blocks = [(w.T * x[:, j] / q[:, j] ** 2) @ w + np.diag(a / theta[:, j] ** 2) for j in range(p)]
    for row, weights, shares in zip(x, w, q, strict=True):
        base = np.count_nonzero(row) + row.sum()
        block = -np.outer(weights, weights) * (base - (theta * row / shares**2) @ theta.T)
        blocks.append((block + np.diag(weights * (base - theta @ (row / shares))))[1:, 1:])
    determinants = np.maximum([np.linalg.slogdet(block)[1] for block in blocks], -10)
    evidence = (
        (x * np.log(q)).sum()
        + a * np.log(theta).sum()
        + np.log(w).sum() / k
        + gammaln(k + 1)
        - determinants.sum() / 2
        + (k * p + (w > 0.01).sum()) / 2 * math.log(2 * math.pi)
        + k * (gammaln(p * (a + 1)) - p * gammaln(a + 1))
        + (determinants[p:] > -10).sum() * (gammaln(k + 1) - k * gammaln(1 + 1 / k))
    )
    null = x.sum(0) @ np.log(x.sum(0) / x.sum()) - (n + p) / 2 * math.log(x.sum() / (2 * math.pi))
    return evidence - null


def dispersion(x, w, theta):
    (n, p), k = x.shape, len(theta)
    q = w @ theta
    expected = x.sum(1, keepdims=True) * q
    freedom = (expected > 0.01).sum() - p - n * (k - 1) - k * (p - 1)
    return ((x - expected) ** 2 / (expected * (1 - q))).sum() / freedom


@pytest.mark.parametrize("k", [3, 10])
def test_figures_follow_their_formulas(daemon, name, k):
    counts = planted_counts(300, 80, k, seed=k)
    daemon.upload(name, as_documents(counts))
    model = daemon.fit(name, algorithm="topics", k=k)
    weights, theta = read_tables(daemon, model, counts)
    np.testing.assert_allclose([*weights.sum(1), *theta.sum(1)], 1, atol=1e-5)

    metrics = daemon.read(f"{model}/metrics")
    assert metrics["log_bayes_factor"] == pytest.approx(log_bayes_factor(counts, weights, theta), abs=2)
    assert metrics["dispersion"] == pytest.approx(dispersion(counts, weights, theta), rel=1e-3)
    coherences = [npmi(counts, np.argsort(-row)[:10]) for row in theta]
    assert metrics["coherence"] == pytest.approx(np.mean(coherences), abs=1e-5)
    usages = [cluster["usage"] for cluster in daemon.items(f"{model}/clusters")]
    np.testing.assert_allclose(usages, weights.mean(0), atol=1e-5)
    for item in daemon.read(f"{model}/clusters/0/terms", rank="lift", limit=5)["items"]:
        term = int(item["stem"][1:])
        assert item["weight"] == pytest.approx(
            theta[0, term] * counts.sum() / counts[:, term].sum(), rel=1e-4
        )


def test_new_text_is_a_mixture(daemon, name):
    themes = ["goal striker referee penalty keeper", "oven flour butter dough yeast"]
    random = np.random.default_rng(0)
    daemon.upload(name, [" ".join(random.choice(themes[i % 2].split(), 12)) for i in range(60)])
    model = daemon.fit(name, algorithm="topics", k=2)
    texts = [themes[0], f"{themes[0]} {themes[0]} {themes[0]} {themes[1]}", "zebra"]
    pure, mixed, unknown = daemon.call("POST", f"{model}/predict", json=texts)["items"]
    assert pure["weights"][pure["cluster"]] == pytest.approx((5 + 1 / 2) / (5 + 1), abs=1e-3)
    assert mixed["weights"][pure["cluster"]] == pytest.approx((15 + 1 / 2) / (20 + 1), abs=1e-3)
    assert unknown["cluster"] is None


def test_what_topics_cannot_do_is_refused_before_queueing(daemon, name):
    daemon.upload(name, [{"counts": {f"t{i}": 1}, "x": i} for i in range(600)])
    for spec, field in [
        ({"k": 513}, "k"),
        ({"k": [2, 3], "criterion": "bic"}, "criterion"),
        ({"k": 2, "params": {"tolerance": -1}}, "params.tolerance"),
    ]:
        reply = daemon.post(f"/v1/corpora/{name}/models", json={"algorithm": "topics", **spec})
        assert (reply.status_code, reply.json()["field"]) == (422, field)


def test_running_out_of_iterations_is_a_warning(daemon, name):
    daemon.upload(name, as_documents(planted_counts(100, 40, 3, seed=0)))
    model = daemon.fit(name, algorithm="topics", k=3, params={"max_iterations": 2})
    assert any("max_iterations" in warning for warning in daemon.read(model)["warnings"])


@pytest.fixture(scope="module")
def we8there(daemon):
    daemon.upload("topics-we8there", data.raw("we8there"))
    return daemon.fit("topics-we8there", algorithm="topics", k=[5, 10, 15, 20, 25])


@pytest.mark.heavy
def test_we8there_has_ten_topics(daemon, we8there):
    assert daemon.read(we8there)["k"] == 10
    trials = {trial["k"]: trial for trial in daemon.items(f"{we8there}/selection")}
    peak = PUBLISHED_LOG_BAYES_FACTORS[10]
    for k, published in PUBLISHED_LOG_BAYES_FACTORS.items():
        assert trials[k]["log_bayes_factor"] == pytest.approx(published, abs=0.1 * peak)
        assert trials[k]["dispersion"] == pytest.approx(PUBLISHED_DISPERSIONS[k], rel=0.05)


@pytest.mark.heavy
def test_we8there_bad_service_costs_stars_and_topics_beat_bigrams(daemon, we8there):
    job = daemon.run_job(f"{we8there}/regressions", {"target": "overall"})
    regression = daemon.read(f"/v1/regressions/{job['regression']}")
    worst = min(regression["coefficients"], key=lambda item: item["effect"])
    assert worst["effect"] < -0.25
    terms = daemon.read(f"{we8there}/clusters/{worst['cluster']}/terms", rank="lift", limit=300)["items"]
    assert {"over minut", "flag down", "speak manag"} <= {item["stem"] for item in terms}
    assert regression["baseline"]["oos_r2"] == pytest.approx(0.36, abs=0.03)
    assert regression["oos_r2"] > regression["baseline"]["oos_r2"]


@pytest.mark.heavy
@pytest.mark.usefixtures("we8there")
def test_kmeans_runs_on_standardised_proportions_of_we8there(daemon):
    features = {"weighting": "proportions", "standardize": True}
    model = daemon.fit("topics-we8there", algorithm="kmeans", k=4, features=features, params={"restarts": 1})
    assert sum(cluster["size"] for cluster in daemon.items(f"{model}/clusters")) == 6166
    metrics = daemon.read(f"{model}/metrics")
    assert metrics["within_ss"] / (1 - metrics["between_ss_ratio"]) == pytest.approx(6165 * 2640, rel=1e-3)
