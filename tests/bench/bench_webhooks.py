"""From the start of the upload that raises an event to its arrival, beside a receiver that hangs."""

import statistics
import time

from support.daemon import Daemon, ndjson
from support.streams import MINUTE
from support.webhooks import HANG, Receiver, Spikes

from bench.harness import report

EVENTS = 15  # any more would be a storm


def delays(older_documents):
    with (
        Receiver() as receiver,
        Receiver(HANG) as hanging,
        Daemon("--webhook-hosts", "127.0.0.1", checked=False) as daemon,
    ):
        spikes = Spikes(daemon, "m", hanging.webhook, receiver.webhook)
        daemon.upload("m", spikes.stream.take(older_documents, start=spikes.clock - 2000 * MINUTE))
        for count in range(1, EVENTS + 1):
            body = ndjson(spikes.documents())
            time.sleep(0.3 + count / 150)
            start = time.monotonic()
            daemon.upload("m", body)
            assert receiver.messages(count)[-1]["data"]["id"] == count
            yield 1000 * (receiver.calls[-1].at - start)


def bench_latency():
    for older in (1000, 200_000):
        times = list(delays(older))
        report(
            f"ms to a verified message, slowest of {EVENTS}; {older:,} documents", max(times), at_most=1000
        )
        report("  median", statistics.median(times))
