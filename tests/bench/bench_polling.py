"""Polling a monitor's clusters, under wrk, with the log on."""

import contextlib
import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support import replay
from support.daemon import BINARY, Daemon, free_port, ndjson

from bench.harness import report

SECONDS = 4
MILLISECONDS = {"us": 0.001, "ms": 1, "s": 1000}


def mentions(count):
    generator = random.Random(0)
    themes = [[f"word{theme}x{word}" for word in range(300)] for theme in range(12)]
    return ndjson(" ".join(generator.choices(generator.choice(themes), k=15)) for _ in range(count))


def wrk(url, connections=32):
    """Requests a second, the 99th percentile in milliseconds, and failures."""
    command = ["wrk", "--latency", "-t1", f"-c{connections}", f"-d{SECONDS}s", url]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    number, unit = re.search(r"99%\s+([\d.]+)(\w+)", output).groups()
    failures = re.findall(r"(?:connect|read|write|timeout|responses:) (\d+)", output)
    rate = float(re.search(r"Requests/sec:\s+(\S+)", output)[1])
    return rate, float(number) * MILLISECONDS[unit], sum(map(int, failures))


@contextlib.contextmanager
def bare_server(body, threads):
    """The port on which libmicrohttpd answers everything with `body`."""
    port = free_port()
    command = [BINARY.parent / "bare_server", str(port), str(threads)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        try:
            server.stdin.write(body)
            server.stdin.close()
            assert server.stdout.readline() == b"listening\n"
            yield port
        finally:
            server.kill()


def bare_rate(body, threads):
    with bare_server(body, threads) as port:
        return wrk(f"http://127.0.0.1:{port}/")[0]


def clusters_path(daemon):
    monitor = replay.start(daemon, "polled", refit={})
    replay.feed(daemon, monitor, mentions(5000))
    return f"{monitor}/clusters"


def bench_polling_rate():
    with Daemon(checked=False) as daemon:
        path = clusters_path(daemon)
        body = daemon.get(path).content
        rate, _, failures = wrk(daemon.url + path)
    bare = max(bare_rate(body, threads) for threads in {1, os.cpu_count()})
    report(
        f"/clusters, {len(body):,} bytes: {rate:,.0f}/s; bare libmicrohttpd {bare:,.0f}/s; ratio",
        rate / bare,
        at_least=0.6,
    )
    report("failed polls", failures, at_most=0)


def bench_polling_under_load():
    with Daemon(checked=False) as daemon, ThreadPoolExecutor(1) as thread:
        path, batch = clusters_path(daemon), mentions(1000)
        daemon.upload("large", mentions(200000))
        spec = {"algorithm": "kmeans", "k": 500, "params": {"restarts": 100}}
        job = daemon.call("POST", "/v1/corpora/large/models", json=spec)
        polling = thread.submit(wrk, daemon.url + path, connections=8)
        while not polling.done():
            daemon.upload("polled", batch)
        assert daemon.read(f"/v1/jobs/{job['id']}")["state"] == "running"
        rate, slowest, failures = polling.result()
    report(
        f"/clusters during a fit, uploads to it and its refits: {rate:,.0f}/s; p99 in ms", slowest, at_most=20
    )
    report("failed polls", failures, at_most=0)
