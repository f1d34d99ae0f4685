"""config/nginx.conf in front of two daemons. Only its ports are changed."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from support import samples
from support.daemon import Daemon, eventually, free_port, ndjson
from support.data import ROOT

UNPACKED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "kindred/nginx/usr/sbin")
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin:{UNPACKED}")
KEY = "a-key-that-both-shards-share"

pytestmark = [pytest.mark.heavy, pytest.mark.skipif(not NGINX, reason="nginx is not installed")]


class Proxy:
    def __init__(self, shards):
        self.shards, self.url = shards, f"http://127.0.0.1:{free_port()}"

    def config(self):
        urls = {"8080": self.url, "8081": self.shards["a"].url, "8082": self.shards["b"].url}
        shipped = (ROOT / "config" / "nginx.conf").read_text()
        return re.sub(r"127\.0\.0\.1:(\d+)", lambda found: urls[found[1]].removeprefix("http://"), shipped)

    def ask(self, method, path, key=KEY, headers=None, **options):
        with requests.Session() as session:
            session.trust_env = False
            headers = {"Authorization": key and f"Bearer {key}", **(headers or {})}
            return session.request(method, self.url + path, headers=headers, timeout=60, **options)

    def answers(self):
        with contextlib.suppress(requests.ConnectionError):
            return self.ask("GET", "/shards/a/healthz").ok

    def fit(self, corpus, k):
        """The path of a model of a new corpus, found as a client would: by following the job's Location."""
        assert self.ask("POST", f"/v1/corpora/{corpus}/documents", json=samples.themed()).ok
        started = self.ask("POST", f"/v1/corpora/{corpus}/models", json={"algorithm": "kmeans", "k": k})
        job = self.ask("GET", started.headers["Location"].removeprefix(self.url), params={"wait": 60}).json()
        return f"/shards/{started.headers['Kindred-Shard']}/v1/models/{job['model']}"


@pytest.fixture(scope="module")
def proxy():
    keyed = {"KINDRED_API_KEY": KEY}
    with Daemon(env=keyed) as a, Daemon(env=keyed) as b, tempfile.TemporaryDirectory() as folder:
        for daemon in a, b:
            daemon.session.headers["Authorization"] = f"Bearer {KEY}"
        proxy, config = Proxy({"a": a, "b": b}), Path(folder, "nginx.conf")
        config.write_text(proxy.config())
        Path(folder).chmod(0o755)  # Started by root, nginx works as nobody.
        with subprocess.Popen([NGINX, "-p", folder, "-c", config]) as nginx:
            try:
                eventually(lambda: nginx.poll() is not None or proxy.answers())
                yield proxy
            finally:
                nginx.terminate()


@pytest.mark.parametrize(("corpus", "home", "other"), [("acme", "a", "b"), ("zenith", "b", "a")])
def test_a_corpus_and_its_monitors_live_on_one_shard(proxy, corpus, home, other):
    uploaded = proxy.ask("POST", f"/v1/corpora/{corpus}/documents", json=samples.themed())
    assert uploaded.headers["Kindred-Shard"] == home
    assert proxy.ask("PUT", f"/v1/monitors/{corpus}.week", json={"corpus": corpus}).ok
    eventually(lambda: proxy.ask("GET", f"/v1/monitors/{corpus}.week/clusters").json()["items"])
    for path in f"/v1/corpora/{corpus}", f"/v1/monitors/{corpus}.week":
        assert proxy.shards[home].get(path).status_code == 200
        assert proxy.shards[other].get(path).status_code == 404


def test_jobs_and_models_are_reached_under_their_shard(proxy):
    models = [proxy.fit("bolt", k=2), proxy.fit("yarn", k=3)]
    assert [proxy.ask("GET", model).json()["k"] for model in models] == [2, 3]


@pytest.mark.parametrize("path", ["/v1/models/1", "/v1/corpora", "/shards/c/healthz", "/v1/corpora/%7Aenith"])
def test_an_address_without_a_shard_is_refused(proxy, path):
    # `requests` would decode the last one.
    command = ["curl", "--silent", "--noproxy", "127.0.0.1", proxy.url + path]
    assert '"code": "no_shard"' in subprocess.check_output(command, text=True)


def test_polls_are_cached_for_each_key_and_soon_fresh(proxy):
    path = proxy.fit("cargo", k=3) + "/clusters/0"
    eventually(lambda: proxy.ask("GET", path).headers["Kindred-Cache"] == "HIT")
    assert [proxy.ask("GET", path, key=key).status_code for key in (None, "wrong")] == [401, 401]
    tag = proxy.ask("GET", path).headers["ETag"]
    assert proxy.ask("GET", path, headers={"If-None-Match": tag}).status_code == 304
    assert proxy.ask("PATCH", path, json={"label": "Renamed"}).ok
    eventually(lambda: proxy.ask("GET", path).json()["label"] == "Renamed", seconds=10)


def test_a_long_poll_is_held_by_the_daemon(proxy):
    path = proxy.fit("wharf", k=3) + "/clusters/0"
    held = {"headers": {"If-None-Match": proxy.ask("GET", path).headers["ETag"]}, "params": {"wait": 30}}
    with ThreadPoolExecutor(1) as thread:
        poll = thread.submit(proxy.ask, "GET", path, **held)
        eventually(lambda: "kindred_http_waiting_requests 1" in proxy.shards["b"].get("/metrics").text)
        proxy.ask("PATCH", path, json={"label": "Changed"})
        assert poll.result().json()["label"] == "Changed"


def test_large_uploads_and_encoded_ids_pass_through(proxy):
    chunks = (ndjson([{"id": f"at://post/{n}", "text": "word " * 20000}]) for n in range(30))
    assert proxy.ask("POST", "/v1/corpora/delta/documents", data=chunks).json()["total"] == 30
    for prefix in "", "/shards/a":
        found = proxy.ask("GET", f"{prefix}/v1/corpora/delta/documents/at:%2F%2Fpost%2F7")
        assert found.json()["id"] == "at://post/7"


def test_a_shard_that_is_down_takes_only_its_own_names_with_it(proxy):
    proxy.shards["b"].stop()
    try:
        assert proxy.ask("POST", "/v1/corpora/umber/documents", json=["text"]).status_code == 502
        assert proxy.shards["a"].get("/v1/corpora/umber").status_code == 404
        assert proxy.ask("POST", "/v1/corpora/ember/documents", json=["text"]).ok
    finally:
        proxy.shards["b"].start()
