"""What one machine holds: the figures of docs/scaling.md."""

import contextlib
import itertools
import json
import resource
import socket
import statistics
import time

from support import encoders
from support.daemon import Daemon, eventually, ndjson

from bench import inputs
from bench.bench_encoder import serving
from bench.bench_reads import fetch
from bench.harness import report, timed

USUAL = 216_000


def upload_and_fit(daemon, count):
    body = inputs.varied_tweets_body(count)
    upload, reply = timed(lambda: daemon.upload("c", body))
    fit, model = timed(lambda: daemon.fit("c"))
    assert reply["total"] == count
    quality = daemon.read(f"{model}/metrics", label_field="label")["nmi"]
    found = f"k = {daemon.read(model)['k']}, NMI with the tweets' sources {quality:.3f}"
    report(f"{count:,} tweets: upload {upload:.3g} s, auto {fit:.3g} s, {found}; seconds", upload + fit)
    return upload + fit, model


def compare_pages(daemon, path):
    """Each page is read once, so none comes from the cache."""
    pages, cursor = [], ""
    while cursor is not None:
        milliseconds, body = fetch(daemon.port, f"{path}limit=2000" + f"&cursor={cursor}" * bool(cursor))
        pages.append(milliseconds)
        cursor = json.JSONDecoder().raw_decode(body[body.rindex(b'"next":') + 7 :].decode())[0]
    first, last = statistics.median(pages[:9]), statistics.median(pages[-10:-1])
    report(
        f"{path} {len(pages)} pages, first {first:.1f} ms, last {last:.1f}; ratio", last / first, at_most=1.5
    )


def start_ms(daemon):
    """The best of three, up to the first answer."""
    runs = []
    for _ in range(3):
        daemon.stop()
        runs.append(timed(lambda: (daemon.start(), daemon.read("/v1/corpora")))[0])
    return 1000 * min(runs)


def bench_documents(usual=USUAL, large=2_000_000):
    with Daemon(checked=False) as daemon:
        empty_start = start_ms(daemon)
        usual_seconds, _ = upload_and_fit(daemon, usual)
    with Daemon(checked=False) as daemon:
        seconds, model = upload_and_fit(daemon, large)
        report(f"times as long as {usual:,}", seconds / usual_seconds, at_most=12)
        report("peak memory, MB", daemon.memory_mb(), at_most=2000)
        report("peak memory, bytes a tweet", daemon.memory_mb() * 2**20 / large)
        for path in "/v1/corpora/c/documents?", f"{model}/assignments?", f"{model}/clusters/0/documents?":
            compare_pages(daemon, path)
        report("memory after those reads, MB", daemon.memory_mb("VmRSS"))
        # Starting is watched for every 10 ms.
        report(
            f"ms to start; {empty_start:.0f} when empty", start_ms(daemon), at_most=round(empty_start + 20)
        )
        report("idle memory after starting, MB", daemon.memory_mb("VmRSS"), at_most=50)
        report("disk, bytes a tweet, model included", (daemon.data_dir / "kindred.db").stat().st_size / large)


def disk_bytes(daemon):
    """With the log written back, which stopping does."""
    daemon.stop()
    size = (daemon.data_dir / "kindred.db").stat().st_size
    daemon.start()
    return size


def bench_encoder_documents(count=2_000_000):
    """From the file to the list of clusters, with default settings and nothing encoded beforehand."""
    body = inputs.varied_tweets_body(count)

    def file_to_clusters():
        assert daemon.upload("c", body)["total"] == count
        before = daemon.memory_mb("VmRSS")
        job = daemon.run_job("/v1/corpora/c/models", {})
        assert daemon.items(f"/v1/models/{job['model']}/clusters")
        return before, job

    with serving(encoders.ENGLISH) as daemon:
        seconds, (before, job) = timed(file_to_clusters)
        peak, path = daemon.memory_mb(), f"/v1/models/{job['model']}"
        model, quality = daemon.read(path), daemon.read(f"{path}/metrics", label_field="label")["nmi"]
        assert model["spec"]["features"]["encoder"] == encoders.ENGLISH
        found = f"k = {model['k']}, NMI with the tweets' sources {quality:.3f}"
        report(f"{count:,} tweets with the encoder, {found}; seconds", seconds, at_most=60)
        report("microseconds a tweet", 1e6 * seconds / count)
        report("peak memory, MB", peak, at_most=1500)
        report("peak memory, bytes a tweet", peak * 2**20 / count)
        report("the job's estimate, MB", job["estimated_memory"] / 2**20, at_least=round(peak - before))
        report("disk, bytes a tweet, model included", disk_bytes(daemon) / count)
        report("ms to start", start_ms(daemon))
        report("idle memory after starting, MB", daemon.memory_mb("VmRSS"))


def bench_encoder_vectors(count=20_000):
    with serving(encoders.ENGLISH) as daemon:
        texts = {tweet["text"] for tweet in inputs.varied_tweets(count)}
        daemon.upload("c", [{"text": text} for text in sorted(texts)])
        before = disk_bytes(daemon)
        seconds, _ = timed(lambda: daemon.run_job("/v1/corpora/c/encodings", {}))
        report("tweets encoded and stored a second", len(texts) / seconds)
        report("disk, bytes for each stored vector", (disk_bytes(daemon) - before) / len(texts))


def start_monitors(daemon, count, tweets):
    names = [f"m{number}" for number in range(count)]
    for name in names:
        daemon.upload(name, tweets)
        daemon.call("PUT", f"/v1/monitors/{name}", json={"corpus": name})
    settle(daemon, names)
    return names


def settle(daemon, names):
    for name in names:
        path = f"/v1/monitors/{name}"
        eventually(
            lambda path=path: (now := daemon.read(path))["state"] == "live" and not now["pending"], 300
        )


def bench_mentions(window=100_000, batch=1000, batches=100):
    """From the first upload until the monitor has counted the last, with its default refits going on."""
    stream = inputs.varied_tweets(window + batch * batches)
    with Daemon(checked=False) as daemon:
        names = start_monitors(daemon, 1, ndjson(itertools.islice(stream, window)))
        bodies = [ndjson(itertools.islice(stream, batch)) for _ in range(batches)]
        seconds, _ = timed(
            lambda: ([daemon.upload(names[0], body) for body in bodies], settle(daemon, names))
        )
        counted = daemon.read(f"/v1/monitors/{names[0]}")["documents"]
        assert counted == window + batch * batches
        report(
            f"mentions a second into a monitor of {window:,}, in batches of {batch:,}",
            batch * batches / seconds,
        )
        refit, _ = timed(lambda: daemon.run_job(f"/v1/monitors/{names[0]}/refits", {}))
        report(f"seconds to refit {counted:,}, after any refit under way", refit)


def bench_monitors(count=100, window=5000):
    with Daemon(checked=False) as daemon:
        body = inputs.varied_tweets_body(window)
        seconds, names = timed(lambda: start_monitors(daemon, count, body))
        report(f"{count} monitors of {window:,} tweets: seconds each to upload and fit", seconds / count)
        for name in names:
            assert daemon.read(f"/v1/monitors/{name}/clusters")["items"]
        report("memory for each, MB, the daemon's own included", daemon.memory_mb("VmRSS") / count)
        report("ms to start with them all", start_ms(daemon))


def bench_encoder_monitors(count=20, small=5000, large=200_000):
    """The small ones hold the same tweets, so only the first of them has any to encode."""
    with serving(encoders.ENGLISH) as daemon:
        body = inputs.varied_tweets_body(small)
        names = start_monitors(daemon, 1, body)
        assert encoders.ENGLISH in json.dumps(daemon.read(f"/v1/monitors/{names[0]}"))
        one = resting_mb(daemon, names)
        names = start_monitors(daemon, count, body)
        each = (resting_mb(daemon, names) - one) / (count - 1)
        report(f"{count} monitors of {small:,} tweets with the encoder: MB for each after the first", each)
    with serving(encoders.ENGLISH) as daemon:
        names = start_monitors(daemon, 1, inputs.varied_tweets_body(large))
        refit, _ = timed(lambda: daemon.run_job(f"/v1/monitors/{names[0]}/refits", {}))
        report(f"a monitor of {large:,} with the encoder: seconds to refit, with its sample encoded", refit)
        report("the whole daemon at the peak, MB", daemon.memory_mb())
        report("the whole daemon at rest, MB", resting_mb(daemon, names))


def resting_mb(daemon, monitors):
    """With the monitors in use, once the daemon has handed back what it freed, as it does every 5 s."""
    for name in monitors:
        daemon.upload(name, [{"text": "One more mention", "timestamp": inputs.START_MS}])
        assert daemon.read(f"/v1/monitors/{name}/clusters")["items"]
    time.sleep(6)
    return daemon.memory_mb("VmRSS")


def bench_pollers(count=4000):
    """Long polls held on one reply, which then changes. bench_polling.py has the rate of plain polls."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with Daemon(checked=False) as daemon, contextlib.ExitStack() as stack:
        daemon.upload("c", inputs.varied_tweets_body(5000))
        path = daemon.fit("c", k=12) + "/clusters"
        tag, before = daemon.get(path).headers["ETag"], daemon.memory_mb("VmRSS")
        pollers = [
            stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port), 60))
            for _ in range(count)
        ]
        for poller in pollers:
            poller.sendall(
                f"GET {path}?wait=60 HTTP/1.1\r\nHost: localhost\r\nIf-None-Match: {tag}\r\n\r\n".encode()
            )
        eventually(lambda: f"kindred_http_waiting_requests {count}" in daemon.get("/metrics").text)
        report(f"{count:,} long polls held: KB each", 1024 * (daemon.memory_mb("VmRSS") - before) / count)
        start = time.perf_counter()
        daemon.call("PATCH", f"{path}/0", json={"label": "Changed"})
        assert all(poller.recv(12) == b"HTTP/1.1 200" for poller in pollers)
        report("ms from a change until all have their answer", 1000 * (time.perf_counter() - start))
