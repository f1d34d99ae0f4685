"""From the start of the upload that raises an event to its arrival, beside a receiver that hangs."""

import statistics
import time

from support.daemon import Daemon, ndjson
from support.streams import DAY, HOUR, MINUTE, USUAL, Stream
from support.webhooks import HANG, Receiver, Spikes

from bench.harness import report


def small_monitor(daemon, webhooks):
    spikes = Spikes(daemon, "m", *webhooks)
    return [spikes.documents() for _ in range(15)]  # any more would be a storm


def large_monitor(daemon, webhooks):
    stream, start = Stream(), round(time.time() * 1000) - HOUR
    daemon.upload("m", stream.take(200_000, start=start - 7 * DAY, length=7 * DAY))
    settings = {"corpus": "m", "refit": "manual", "model": {"algorithm": "spherical_kmeans", "k": 3}}
    daemon.call("PUT", "/v1/monitors/m", json={**settings, "webhooks": webhooks})
    daemon.run_job("/v1/monitors/m/refits", None)
    return [stream.take(2000, USUAL[:1], start=start, length=MINUTE)]


def delays(prepare):
    with (
        Receiver() as receiver,
        Receiver(HANG) as hanging,
        Daemon("--webhook-hosts", "127.0.0.1", checked=False) as daemon,
    ):
        for count, documents in enumerate(prepare(daemon, [hanging.webhook, receiver.webhook]), 1):
            body = ndjson(documents)
            time.sleep(0.3 + count / 150)
            start = time.monotonic()
            daemon.upload("m", body)
            assert receiver.messages(count)[count - 1]["data"]["id"] == count
            yield 1000 * (receiver.calls[count - 1].at - start)


def bench_latency():
    times = list(delays(small_monitor))
    report(f"ms to a verified message, the slowest of {len(times)}", max(times), at_most=1000)
    report("  the median", statistics.median(times))
    report("  with 200,000 documents in the window", max(delays(large_monitor)), at_most=1000)
