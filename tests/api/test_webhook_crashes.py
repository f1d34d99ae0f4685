"""`kill -9` at random moments, while a receiver refuses, hangs and returns."""

import contextlib
import itertools
import random
import threading

import requests
from support.daemon import Daemon
from support.unattended import by_length, sql
from support.webhooks import HANG, HANG_UP, Receiver, Spikes

KILLS = by_length(6, 20, 50)


def test_kill_9_loses_no_event_and_keeps_their_order():
    pick = random.Random(0)
    moods = itertools.cycle([200, 503, HANG, 200, HANG_UP, 200, HANG])
    with Receiver() as receiver, Daemon(*receiver.allowed, checked=False) as daemon:
        spikes = Spikes(daemon, "m", receiver.webhook)
        for receiver.status in itertools.islice(moods, KILLS):
            daemon.upload("m", spikes.documents())
            documents = spikes.documents()
            killer = threading.Timer(pick.uniform(0, 0.5) ** 2, daemon.process.kill)
            killer.start()
            with contextlib.suppress(requests.RequestException):
                daemon.upload("m", documents)
            killer.join()
            daemon.kill()
            daemon.start()
            # As if time had passed. In one long storm or wait, a kill would seldom meet a call.
            sql(daemon, "UPDATE webhook_deliveries SET due_at = 0, created_at = iif(state, 0, created_at)")
            daemon.upload("m", documents)
        receiver.status = 200
        receiver.released.set()
        spikes.settled()
        raised = [event["id"] for event in spikes.events()]
        deliveries = spikes.deliveries()
    assert len(raised) >= KILLS and [event["id"] for event in receiver.events()] == raised
    runs = [id for id, _ in itertools.groupby(call.id for call in receiver.calls)]
    assert runs == [delivery["id"] for delivery in deliveries], "a message came between another's attempts"
    print(
        f"{KILLS} kills; {len(raised)} events in {len(deliveries)} messages and {len(receiver.calls)} calls"
    )
