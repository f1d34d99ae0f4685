"""A receiver of webhooks on loopback, and a monitor that raises an event when asked."""

import base64
import collections
import itertools
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from support.daemon import eventually
from support.streams import HOUR, MINUTE, USUAL, Stream

Call = collections.namedtuple("Call", "id path headers body status at")
HANG, HANG_UP = "hang", "hang up"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        receiver, status = self.server, self.server.status
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:  # the sender was killed
            return
        call = Call(self.headers["webhook-id"], self.path, dict(self.headers), body, status, time.monotonic())
        receiver.calls.append(call)
        if status == HANG:
            receiver.released.wait(60)
        elif status != HANG_UP:
            self.send_response(status)
            for name, value in {"Content-Length": 2, **receiver.reply_headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"ok")


class Receiver(ThreadingHTTPServer):
    """Use in a `with`. `status` may also be HANG or HANG_UP."""

    secret = "whsec_" + base64.b64encode(b"a secret that only tests know").decode()

    def __init__(self, status=200, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.status, self.reply_headers, self.calls, self.released = status, {}, [], threading.Event()
        self.first_verified = {}
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.url = self.origin + "/hooks/token-in-path?key=token-in-query"
        self.allowed = ["--webhook-hosts", f"127.0.0.1:{self.server_port}"]
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The sender may hang up at any point."""

    @property
    def webhook(self):
        return {"url": self.url, "secret": self.secret}

    def verified(self, call, secret=None):
        return Webhook(secret or self.secret).verify(call.body, call.headers)

    def messages(self, at_least=0):
        """Those that it accepted, once each. A signature lasts five minutes, so a long test asks often."""

        def accepted():
            return {call.id: call for call in list(self.calls) if call.status == 200}

        eventually(lambda: len(accepted()) >= at_least)
        for id, call in accepted().items():
            if id not in self.first_verified:
                self.first_verified[id] = self.verified(call)
        return list(self.first_verified.values())

    def events(self):
        """With those of digests."""
        news = [message["data"] for message in self.messages() if message["type"] != "test"]
        return [event for data in news for event in data.get("events", [data])]


class Spikes:
    """A monitor whose clock starts `age` ago, and moves on ten minutes with each spike."""

    def __init__(self, daemon, name, *webhooks, age=20 * HOUR):
        self.daemon, self.name, self.path = daemon, name, f"/v1/monitors/{name}"
        self.stream, self.themes = Stream(), itertools.cycle(USUAL)
        self.clock = round(time.time() * 1000) - age
        model = {"algorithm": "spherical_kmeans", "k": 3, "features": {"encoder": "none"}}
        self.settings = {"corpus": name, "window": "30m", "refit": "manual", "model": model}
        self.made = self.put(*webhooks)
        daemon.upload(name, self.stream.take(270, start=self.clock - 30 * MINUTE, length=30 * MINUTE))
        daemon.run_job(f"{self.path}/refits", None)

    def put(self, *webhooks):
        self.settings["webhooks"] = list(webhooks)
        return self.daemon.call("PUT", self.path, json=self.settings)["webhooks"]

    @property
    def webhook(self):
        return f"{self.path}/webhooks/{self.made[0]['id']}"

    def documents(self, suffix=""):
        calm = self.stream.take(90, start=self.clock, length=10 * MINUTE)
        self.clock += 10 * MINUTE
        burst = self.stream.take(45, (next(self.themes),), start=self.clock - 5000, length=5000)
        return calm + [{**document, "text": document["text"] + suffix} for document in burst]

    @property
    def has_room(self):
        """Whether another spike would still lie in the past."""
        return self.clock + 10 * MINUTE < time.time() * 1000

    def events(self):
        return self.daemon.items(f"{self.path}/events")

    def next(self, suffix=""):
        """Raises one, and returns it."""
        before = len(self.events())
        self.daemon.upload(self.name, self.documents(suffix))
        (event,) = eventually(lambda: self.events()[before:])
        return event

    def deliveries(self):
        """The first webhook's, oldest first."""
        return self.daemon.items(f"{self.webhook}/deliveries")[::-1]

    def test(self):
        return self.daemon.call("POST", f"{self.webhook}/test?wait=60")

    def settled(self):
        """The first webhook, once none has events pending."""

        def webhooks():
            shown = self.daemon.read(self.path)["webhooks"]
            return not any(webhook["pending"] for webhook in shown) and shown

        return eventually(webhooks, 120)[0]
