"""The OpenAPI document is valid, names just the routes that exist, and holds for generated requests."""

import collections
import contextlib
import re
import subprocess

import hypothesis
import pytest
import schemathesis
from openapi_spec_validator import OpenAPIV31SpecValidator
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks
from support.contract import follow, specification
from support.daemon import Daemon
from support.data import ROOT
from support.samples import themed
from support.unattended import LENGTH, by_length
from support.webhooks import Receiver

OPERATIONS = [
    (method.upper(), path)
    for path, item in specification()["paths"].items()
    for method in item
    if method in ("get", "post", "put", "patch", "delete")
]
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# What a free string must be for a request to get past the first look-up.
FITTING = {
    **dict.fromkeys(["field", "label_field", "target", "x", "y", "by"], "stars"),
    "sentiment": "derived.sentiment",
    **dict.fromkeys(["window", "period", "every"], "30d"),
    **{"retain": "9000d", "corpus": "real", "tz": "Asia/Tokyo", "q": "gate", "cursor": "1"},
    **{"from": "2023-11-15T00:00:00Z", "to": "1700200000000", "id_field": "id", "text_field": "text"},
}
# Where the simplest request that the schema allows is refused.
NEEDED = {
    ("GET", "/v1/corpora/{name}/search"): {"query": {"text": "gate"}},
    ("DELETE", "/v1/corpora/{name}/documents"): {"query": {"q": "gate"}},
    ("POST", "/v1/cluster"): {"body": {"documents": themed(9)}, "media_type": "application/json"},
    ("POST", "/v1/embeddings"): {"body": {"input": "gate"}},
    ("POST", "/v1/models/{id}/cuts"): {"body": {"k": 2}},
    ("POST", "/v1/monitors/{name}/clusters"): {"body": {"label": "gate"}},
    ("POST", "/v1/monitors/{name}/clusters/{c}/documents"): {"body": {"ids": ["d1"]}},
}


def test_the_document_is_valid():
    OpenAPIV31SpecValidator(specification()).validate()


def test_routes_and_documented_operations_agree():
    routes = subprocess.check_output([ROOT / "build" / "list_routes"], text=True).replace("...}", "}")
    assert sorted(tuple(line.split()) for line in routes.splitlines()) == sorted(OPERATIONS)


class Stocked(Daemon):
    """Has one of everything, made again whenever a generated request has changed it."""

    def stock(self):
        for monitor in self.items("/v1/monitors"):
            self.delete(f"/v1/monitors/{monitor['name']}")
        self.delete("/v1/corpora/real")
        self.upload("real", themed(60))
        self.upload("spare", themed(3))
        settings = {"corpus": "real", "refit": "manual", "watches": [{"name": "all", "filter": {}}]}
        settings["webhooks"] = [{"url": self.receiver.url}]
        settings["model"] = {"params": {"themes": [{"label": "bag"}, {"label": "refund"}]}}
        (self.webhook,) = self.call("PUT", "/v1/monitors/real", json=settings)["webhooks"]
        self.run_job("/v1/monitors/real/refits", None)
        move = self.call("POST", "/v1/monitors/real/clusters/0/documents", json={"ids": ["d2"]})
        job = self.run_job("/v1/corpora/real/models", {"algorithm": "agglomerative", "k": 4})
        regression = self.run_job(f"/v1/models/{job['model']}/regressions", {"target": "stars"})
        self.ids = {
            "corpora": "d1",
            "jobs": job["id"],
            "monitors": move["edit"],
            "models": job["model"],
            "regressions": regression["regression"],
            "vectorizations": self.run_job("/v1/corpora/real/vectorizations", {})["vectorization"],
        }

    def real_ids(self, path):
        return {
            "name": "kmeans" if path.startswith("/v1/algorithms") else "real",
            "c": "1",
            "event": "1",
            "file": "app.js",
            "id": self.webhook["id"] if "/webhooks/" in path else self.ids.get([*path.split("/"), ""][2]),
        }

    def make_real(self, case, turn):
        """Three requests in four get real ids, and of those two get real names in their options. The first
        is Hypothesis's simplest, and gets all that it needs to succeed."""
        choice = 3 - turn % 4
        real = self.real_ids(case.path)
        if (case.method, case.path) == ("DELETE", "/v1/corpora/{name}"):
            real["name"] = "spare"  # a monitor holds on to the other
        if choice > 0:
            case.path_parameters = {key: real.get(key, value) for key, value in case.path_parameters.items()}
        if choice > 1:
            names = {**FITTING, "against": self.ids["models"], "vectorization": self.ids["vectorizations"]}
            case.query, case.body = fitted(case.query, names), fitted(case.body, names)
        # No generated URL is ever called.
        with contextlib.suppress(KeyError, TypeError):
            for webhook in case.body["webhooks"]:
                with contextlib.suppress(TypeError):
                    webhook["url"] = self.receiver.url
        if turn == 0:
            for part, value in NEEDED.get((case.method, case.path), {}).items():
                setattr(case, part, value)


def fitted(value, names):
    if not isinstance(value, dict):
        return value
    return {
        key: names.get(key, item) if isinstance(item, str) else fitted(item, names)
        for key, item in value.items()
    }


@pytest.fixture(scope="module")
def stocked(tiny):
    flags = ["--max-job-seconds", 2, "--threads", 1, "--encoder", tiny]
    with Receiver() as receiver, Stocked(*flags, *receiver.allowed, checked=False) as daemon:
        daemon.receiver = receiver
        daemon.stock()
        daemon.schema = schemathesis.openapi.from_dict(daemon.read("/openapi.json"))
        daemon.statuses = collections.Counter()
        yield daemon
        print(len(OPERATIONS), "operations; replies by status:", dict(sorted(daemon.statuses.items())))


def test_each_operation_takes_just_its_documented_query_options(stocked):
    """The refusal of an unknown option lists the known ones."""
    for method, path in OPERATIONS:
        parameters = map(follow, specification()["paths"][path][method.lower()].get("parameters", []))
        documented = {parameter["name"] for parameter in parameters if parameter["in"] == "query"}
        address = path.format(**stocked.real_ids(path))
        problem = stocked.request(method, address, params={"misspelt": 1}).json()
        assert problem["code"] == "unknown_option", (method, path)
        taken = re.findall(r"[a-z_]+", problem["detail"].partition("Choose from:")[2])
        assert {"more_keys" if name == "params" else name for name in taken} == documented, (method, path)


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_generated_requests_get_documented_replies(stocked, method, path):
    operation = stocked.schema[path][method]
    requests = operation.as_strategy()
    if LENGTH != "short":
        requests |= operation.as_strategy(GenerationMode.NEGATIVE)
    successes = []

    @hypothesis.given(requests)
    @hypothesis.settings(
        max_examples=by_length(8, 40, 100),
        derandomize=True,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    def send(case):
        stocked.make_real(case, len(successes))
        # A generated `wait` may be an hour.
        with contextlib.suppress(KeyError, TypeError, ValueError):
            case.query["wait"] = min(float(case.query["wait"]), 2)
        reply = case.call_and_validate(base_url=stocked.url, session=stocked.session, checks=CHECKS)
        stocked.statuses[reply.status_code] += 1
        successes.append(reply.status_code < 300)

    send()
    if method != "GET" and any(successes):
        stocked.stock()
    assert any(successes), "no request got through"
