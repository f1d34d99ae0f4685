"""If-Match and If-None-Match, against RFC 9110."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import replay, samples
from support.daemon import Daemon
from support.wire import Wire


def tag_of(daemon, path):
    return daemon.get(path).headers["ETag"]


def test_every_write_needs_the_present_tag(daemon, name):
    monitor, corpus = replay.start(daemon, name, model={"k": 3}), f"/v1/corpora/{name}"
    replay.feed(daemon, monitor, samples.themed())
    job = daemon.run_job(f"{corpus}/models", {"k": 3})
    model = f"/v1/models/{job['model']}"
    for method, path, body in [
        ("GET", corpus, None),
        ("HEAD", model, None),
        ("PATCH", f"{model}/clusters/0", {"label": "Mine"}),
        ("PATCH", f"{monitor}/clusters/0", {"label": "Mine"}),
        ("PUT", monitor, {"corpus": name, "refit": "manual", "model": {"k": 3}}),
        ("DELETE", monitor, None),
        ("POST", f"{corpus}/documents", ["more"]),
        ("DELETE", f"{corpus}/documents/d0", None),
        ("DELETE", f"{corpus}/documents?q=refund", None),
        ("DELETE", f"/v1/jobs/{job['id']}", None),
        ("DELETE", model, None),
        ("PATCH", corpus, {"retain": "9000d"}),
        ("DELETE", corpus, None),
    ]:
        tag = tag_of(daemon, path)
        for stale in ('"stale"', f"W/{tag}", tag.strip('"'), '"*"'):
            assert daemon.request(method, path, json=body, headers={"If-Match": stale}).status_code == 412
        assert tag_of(daemon, path) == tag
        daemon.call(method, path, json=body, headers={"If-Match": f'"a,b", {tag}'})


def test_a_star_asks_whether_it_exists(daemon, name):
    corpus, monitor, spec = f"/v1/corpora/{name}", f"/v1/monitors/{name}", {"corpus": name}
    steps = [
        ("DELETE", corpus, None, "If-Match", 404),
        ("POST", f"{corpus}/documents", ["a"], "If-Match", 412),
        ("PUT", monitor, spec, "If-Match", 412),
        ("PUT", monitor, spec, "If-None-Match", 201),
        ("PUT", monitor, spec, "If-None-Match", 412),
        ("POST", f"{monitor}/refits", {}, "If-Match", 412),
        ("DELETE", monitor, None, "If-Match", 204),
    ]
    for method, path, body, header, status in steps:
        assert daemon.request(method, path, json=body, headers={header: "*"}).status_code == status, path


def test_if_match_comes_first_and_may_take_several_lines(daemon):
    tag = tag_of(daemon, "/healthz")
    with Wire(daemon) as wire:
        refusal = wire.begin("GET", "/healthz?wait=600", {"If-Match": '"a"', "If-None-Match": tag}).reply()
        assert (refusal.status, refusal.json["code"]) == (412, "precondition_failed")
        assert wire.begin("GET", "/healthz", {"If-Match": '"a"', "if-match": tag}).reply().status == 200


@pytest.mark.concurrent
def test_of_writers_with_one_tag_only_one_wins(daemon, name):
    daemon.upload(name, samples.themed())
    path = daemon.fit(name, k=3) + "/clusters/0"

    def rename(label, tag):
        body = f'{{"label": "{label}"}}'.encode()
        with Wire(daemon) as wire:
            wire.begin("PATCH", path, {"If-Match": tag, "Content-Length": len(body)}).send(body)
            return wire.reply().status

    with ThreadPoolExecutor(6) as threads:
        for turn in range(10):
            statuses = threads.map(rename, [f"{turn} {n}" for n in range(6)], [tag_of(daemon, path)] * 6)
            assert sorted(statuses) == [200] + [412] * 5


def test_other_origins_may_send_it():
    with Daemon("--cors-origins", "https://app.example") as daemon:
        reply = daemon.request("OPTIONS", "/v1/corpora/c", headers={"Origin": "https://app.example"})
        assert "If-Match" in reply.headers["Access-Control-Allow-Headers"].split(", ")
