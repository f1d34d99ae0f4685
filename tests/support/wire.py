"""A daemon below the level of `requests`: half-sent requests, held replies, its metrics and log."""

import http.client
import json
import re
import socket


class Wire:
    """A connection that sends exactly what it is told. Use in a `with`."""

    def __init__(self, daemon):
        self.socket = socket.create_connection(("127.0.0.1", daemon.port), timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def begin(self, method, path, headers=None):
        fields = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
        self.send(f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n{fields}\r\n".encode())
        return self

    def reply(self):
        """An http.client response, with its JSON as `json`."""
        response = http.client.HTTPResponse(self.socket)
        response.begin()
        response.json = json.loads(response.read() or "null")
        return response


def metric(daemon, name):
    found = re.search(rf"^{re.escape(name)} (\S+)$", daemon.get("/metrics").text, re.MULTILINE)
    return float(found[1]) if found else 0


def log_lines(daemon):
    return [json.loads(line) for line in daemon.log.read_text().split("\n")[:-1]]
