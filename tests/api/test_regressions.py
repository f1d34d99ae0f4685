import numpy as np
import pytest
from support import data
from support.daemon import Daemon

GROUPS = {"a": (0, 1.0), "b": (10, 1.0), "c": (20, 4.0)}  # the centre of x, and the mean rating


def rated(count=600):
    random = np.random.default_rng(0)
    for i in range(count):
        group = "abc"[i % 3]
        centre, rating = GROUPS[group]
        yield {
            "id": i,
            "x": centre + random.normal(),
            "y": random.normal(),
            "group": group,
            "rating": rating + random.normal() / 2,
            "liked": bool(random.random() < (0.8 if group == "c" else 0.2)),
            "stars": int(rating),
        }


def fit_on(daemon, corpus, *fields, algorithm="kmeans", k=3):
    features = {"source": "fields", "fields": fields, "standardize": False}
    return daemon.fit(corpus, algorithm=algorithm, k=k, features=features)


def regress(daemon, model, **request):
    return daemon.read("/v1/regressions/" + daemon.run_job(f"{model}/regressions", request)["regression"])


def effects(regression):
    return sorted(item["effect"] for item in regression["coefficients"])


@pytest.fixture(scope="module")
def model(daemon):
    daemon.upload("regressions-rated", list(rated()))
    return fit_on(daemon, "regressions-rated", "x", "y")


def test_a_number_gets_a_linear_fit(daemon, model):
    regression = regress(daemon, model, target="rating")
    assert (regression["family"], regression["regressors"]) == ("linear", "memberships")
    assert effects(regression) == pytest.approx([0, 0, 3], abs=0.12)
    assert regression["intercept"] == pytest.approx(1, abs=0.1)
    # The groups' means have a variance of 2, of which a line catches three quarters; the noise's is 0.25.
    assert regression["oos_r2"] == pytest.approx(2 / 2.25, abs=0.02)
    assert regression["baseline"]["oos_r2"] == pytest.approx(0.75 * 2 / 2.25, abs=0.03)
    assert regression["baseline"]["columns"] == 2
    assert regression["warnings"] == []


def test_a_class_gets_a_logistic_fit(daemon, model):
    liked = regress(daemon, model, target="liked")
    assert (liked["family"], liked["positive"]) == ("logistic", "true")
    assert liked["positives"] == sum(document["liked"] for document in rated())
    assert effects(liked)[2] - effects(liked)[1] == pytest.approx(np.log(16), abs=0.5)
    assert regress(daemon, model, target="liked", positive=False)["r2"] == pytest.approx(
        liked["r2"], abs=1e-3
    )
    by_text = regress(daemon, model, target="group", positive="c", baseline=False)
    by_number = regress(daemon, model, target="stars", positive=4, baseline=False)
    assert by_text["oos_r2"] == by_number["oos_r2"] > 0.99
    assert by_text["baseline"] is None


def test_documents_without_the_target_or_a_cluster_are_counted(daemon, name):
    documents = list(rated(90))
    for document in documents[:7]:
        del document["rating"]
    for document in documents[5:10]:
        del document["x"]
    documents[20]["rating"] = "unknown"
    daemon.upload(name, documents)
    model = fit_on(daemon, name, "x")
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/89")
    regression = regress(daemon, model, target="rating")
    assert [regression[key] for key in ("documents", "missing_target", "unassigned")] == [78, 8, 3]


def test_the_target_is_never_its_own_baseline(daemon, name):
    daemon.upload(name, list(rated()))
    regression = regress(daemon, fit_on(daemon, name, "y", "rating"), target="rating")
    assert regression["baseline"]["columns"] == 1
    assert regression["baseline"]["oos_r2"] < 0.02
    assert "made from" in regression["warnings"][0]
    assert regress(daemon, fit_on(daemon, name, "rating"), target="rating")["baseline"]["columns"] == 0


def test_categories_and_vectors_have_baselines(daemon, name):
    daemon.upload(
        name, [{**document, "vector": [document["rating"], document["y"], 1]} for document in rated()]
    )
    modes = daemon.fit(
        name, algorithm="kmodes", k=3, features={"source": "fields", "fields": ["group", "liked"]}
    )
    baseline = regress(daemon, modes, target="rating")["baseline"]
    assert (baseline["columns"], baseline["oos_r2"]) == (5, pytest.approx(2 / 2.25, abs=0.02))
    vectors = daemon.fit(name, algorithm="kmeans", k=3, features={"source": "vector"})
    baseline = regress(daemon, vectors, target="y")["baseline"]
    assert (baseline["regressors"], baseline["nonzero"]) == ("vector", 1)
    assert baseline["oos_r2"] > 0.99


def test_upload_order_changes_nothing(daemon, name, model):
    daemon.upload(name, list(rated())[::-1])
    first, second = (
        regress(daemon, each, target="rating") for each in (model, fit_on(daemon, name, "x", "y"))
    )
    assert (first["oos_r2"], first["baseline"]) == (second["oos_r2"], second["baseline"])
    assert regress(daemon, model, target="rating", seed=1)["oos_r2"] != first["oos_r2"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "target"),
        ({"target": "ratnig"}, "target"),
        ({"target": 5}, "target"),
        ({"target": "group"}, "positive"),
        ({"target": "group", "positive": ["a"]}, "positive"),
        ({"target": "rating", "lambda": 1}, "lambda"),
    ],
)
def test_bad_requests_are_refused_before_queueing(daemon, model, body, field):
    reply = daemon.post(f"{model}/regressions", json=body)
    assert (reply.status_code, reply.json()["field"]) == (422, field)


def test_an_unknown_class_fails_with_the_known_ones(daemon, model):
    job = daemon.call("POST", f"{model}/regressions?wait=60", json={"target": "group", "positive": "z"})
    assert (job["state"], job["error"]["field"]) == ("failed", "positive")
    assert '"a", "b", "c"' in job["error"]["detail"]


def test_regressions_are_listed_kept_and_deleted():
    with Daemon() as daemon:
        daemon.upload("rated", list(rated(60)))
        models = [fit_on(daemon, "rated", "x") for _ in range(2)]
        first, second, third = (regress(daemon, models[i], target="rating") for i in (0, 0, 1))
        daemon.stop()
        daemon.start()
        assert daemon.items("/v1/regressions", limit=2) == [third, second, first]
        assert daemon.items(f"{models[0]}/regressions") == [second, first]
        daemon.call("DELETE", f"/v1/regressions/{second['id']}")
        daemon.call("DELETE", models[1])
        assert daemon.items("/v1/regressions") == [first]
        assert daemon.get(f"/v1/regressions/{third['id']}").status_code == 404
        assert daemon.get(f"{models[1]}/regressions").status_code == 404
        assert daemon.post(f"{models[1]}/regressions", json={"target": "rating"}).status_code == 404


@pytest.mark.heavy
def test_wine_chemistry_explains_quality_better_than_its_clusters(daemon, name):
    daemon.upload(name, data.path("wine.csv").read_bytes(), headers={"Content-Type": "text/csv"})
    chemistry = [column for column in data.table("wine.csv")[0] if column not in ("quality", "color")]
    model = daemon.fit(name, algorithm="kmeans", k=20, features={"fields": chemistry}, params={"restarts": 1})
    regression = regress(daemon, model, target="quality")
    assert regression["baseline"]["columns"] == 11
    assert regression["baseline"]["oos_r2"] == pytest.approx(0.29, abs=0.005)
    assert 0.1 < regression["oos_r2"] < regression["baseline"]["oos_r2"]
