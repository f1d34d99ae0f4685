"""A real daemon on a free loopback port, and a client for it."""

import contextlib
import functools
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import requests

from support import contract
from support.data import ROOT

BINARY = Path(os.environ.get("TEST_BINARY", ROOT / "build" / "kindred")).resolve()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=60, pause=0.01):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return value


def ndjson(documents):
    return "".join(json.dumps(document) + "\n" for document in documents).encode()


class Daemon:
    """Use in a `with`. Every reply is checked against the OpenAPI file unless `checked` is false."""

    def __init__(self, *flags, env=None, checked=True):
        self.flags, self.env, self.checked = [str(flag) for flag in flags], env or {}, checked
        self.folder = Path(tempfile.mkdtemp(prefix="kindred-"))
        self.data_dir, self.log = self.folder / "data", self.folder / "log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.session = requests.Session()
        self.session.trust_env = False
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder)

    def start(self):
        command = [BINARY, "--listen", f"127.0.0.1:{self.port}", "--data-dir", self.data_dir, *self.flags]
        variables = {**os.environ, "KINDRED_ENCODER": "none", **self.env}
        environment = {name: value for name, value in variables.items() if value is not None}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        eventually(self.listening)

    def listening(self):
        assert self.process.poll() is None, self.log.read_text()[-4000:]
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        """SIGTERM. A sanitizer's finding shows here, as an exit code."""
        if self.process is None:
            return
        process, self.process = self.process, None
        self.session.close()
        process.terminate()
        try:
            assert process.wait(120) == 0, self.log.read_text()[-6000:]
        finally:
            process.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None
        self.session.close()

    def is_spooling(self):
        for file in Path(f"/proc/{self.process.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                if "/spool-" in os.readlink(file):
                    return True
        return False

    def memory_mb(self, measure="VmHWM"):
        """The peak by default; VmRSS for now."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{measure}:\s+(\d+)", status)[1]) / 1024

    def request(self, method, path, **options):
        reply = self.session.request(method, self.url + path, **{"timeout": 600, **options})
        if self.checked:
            contract.check(reply)
        return reply

    get = functools.partialmethod(request, "GET")
    post = functools.partialmethod(request, "POST")
    put = functools.partialmethod(request, "PUT")
    patch = functools.partialmethod(request, "PATCH")
    delete = functools.partialmethod(request, "DELETE")

    def call(self, method, path, **options):
        """The JSON of a reply that must succeed."""
        reply = self.request(method, path, **options)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def read(self, path, **query):
        return self.call("GET", path, params=query)

    def items(self, path, **query):
        """Every page of a list."""
        page = self.read(path, **{"limit": 10000, **query})
        items = page["items"]
        while page["next"]:
            page = self.read(path, **{"limit": 10000, **query, "cursor": page["next"]})
            items += page["items"]
        return items

    def upload(self, corpus, documents, headers=None, **query):
        """`documents` is a list, or a body as bytes."""
        body = documents if isinstance(documents, bytes) else ndjson(documents)
        return self.call("POST", f"/v1/corpora/{corpus}/documents", data=body, params=query, headers=headers)

    def run_job(self, path, body):
        """A job that must succeed."""
        job = self.call("POST", path, json=body, params={"wait": 60})
        while job["state"] in ("queued", "running"):
            job = self.read(f"/v1/jobs/{job['id']}", wait=60)
        assert job["state"] == "succeeded", job
        return job

    def fit(self, corpus, **spec):
        """The new model's path."""
        return "/v1/models/" + self.run_job(f"/v1/corpora/{corpus}/models", spec)["model"]

    def clusters_of(self, model, ids):
        """Each id's cluster, with -1 for the unassigned."""
        found = {item["id"]: item["cluster"] for item in self.items(f"{model}/assignments")}
        return [-1 if found[str(id)] is None else found[str(id)] for id in ids]
