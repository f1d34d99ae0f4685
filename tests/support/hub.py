"""A stand-in for Hugging Face on loopback, which can also be a proxy to itself."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0ffee" * 6 + "abcd"


def checksum(path, content):
    """As the hub does it: SHA-256 for weights, and git's id for small files."""
    if path.endswith(".safetensors"):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send_head(self, status, length, headers):
        self.send_response(status)
        for name, value in {"Content-Length": length, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers["Authorization"]))
        path = re.search(r"/resolve/\w+/(.*)", self.path)[1]
        if hub.status or path not in hub.files:
            return self.send_head(hub.status or 404, 0, {})
        etag, content = f'"{hub.checksums[path]}"', hub.files[path]
        if hub.storage and path.endswith(".safetensors"):
            headers = {"Location": hub.storage.url + self.path, "X-Linked-Etag": etag}
            return self.send_head(302, 0, headers)
        hashes = {"ETag": etag, "X-Repo-Commit": COMMIT} if self.command in hub.sends_hashes_to else {}
        self.send_head(200, len(content), hashes)
        if self.command == "HEAD":
            return None
        if path != hub.breaks_off:
            return self.wfile.write(content)
        self.wfile.write(content[: len(content) // 2])
        hub.halfway.set()
        return hub.hang_up.wait(60)

    do_HEAD = do_GET


class Hub(ThreadingHTTPServer):
    """Serves one folder under every name. Use in a `with`."""

    status = None  # of every reply
    sends_hashes_to = ("GET", "HEAD")
    storage = None  # another Hub, to which requests for weights are redirected
    breaks_off = None  # a file of which half is sent; the connection then stays silent until `hang_up`

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        files = [file for file in folder.rglob("*") if file.is_file()]
        self.files = {str(file.relative_to(folder)): file.read_bytes() for file in files}
        self.checksums = {path: checksum(path, content) for path, content in self.files.items()}
        self.url, self.requests = f"http://127.0.0.1:{self.server_port}", []
        self.halfway, self.hang_up = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *_):
        self.hang_up.set()
        self.shutdown()
        self.server_close()
