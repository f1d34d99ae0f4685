"""Keys, origins, hosts and TLS."""

import subprocess

import pytest
import requests
from support.daemon import Daemon, eventually
from support.wire import log_lines

FULL, READER = {"Authorization": "Bearer full-secret"}, {"Authorization": "bearer read-secret"}
FRIEND = "https://app.example.com"
DOCUMENTS = "/v1/corpora/c/documents"


@pytest.fixture(scope="module")
def locked():
    with Daemon("--api-key", "full-secret", "--read-key", "read-secret", "--cors-origins", FRIEND) as daemon:
        yield daemon


def code_of(reply):
    return reply.status_code, reply.json()["code"]


def test_only_the_whole_key_opens(locked):
    reply = locked.get("/v1/corpora")
    assert code_of(reply) == (401, "key_required") and reply.headers["WWW-Authenticate"] == "Bearer"
    for wrong in ("full", "full-secre", "full-secretf", "full-secretfull-secret", "Full-secret"):
        assert locked.get("/v1/corpora", headers={"Authorization": f"Bearer {wrong}"}).status_code == 401
    assert locked.get("/v1/corpora", headers=FULL).ok
    assert locked.get("/v1/corpora").status_code == 401, "a kept reply needs the key too"
    assert [locked.get(path).status_code for path in ("/", "/healthz", "/metrics")] == [200, 200, 401]


def test_the_read_only_key_changes_nothing(locked):
    assert locked.post(DOCUMENTS, json=["one"], headers=FULL).ok
    assert code_of(locked.post(DOCUMENTS, json=["two"], headers=READER)) == (403, "read_only_key")
    assert code_of(locked.delete("/v1/corpora/c", headers=READER)) == (403, "read_only_key")
    assert [item["text"] for item in locked.get(DOCUMENTS, headers=READER).json()["items"]] == ["one"]
    body = {"algorithm": "kmeans", "k": 2, "documents": [{"vector": [x, 0]} for x in (0, 1, 8, 9)]}
    assert len(locked.post("/v1/cluster", json=body, headers=READER).json()["clusters"]) == 2


def test_the_log_names_requests_and_holds_no_key_or_text(locked):
    locked.post("/v1/corpora/log/documents", json=["confidential"], headers=FULL)
    locked.post("/v1/corpora/log/documents", json=[{"vector": "confidential!"}], headers=FULL)
    reply = locked.get("/v1/corpora/log/documents", params={"q": "confidential"}, headers=READER)
    request_id = reply.headers["X-Request-Id"]
    (line,) = eventually(lambda: [line for line in log_lines(locked) if line.get("id") == request_id])
    assert (line["method"], line["path"], line["status"]) == ("GET", "/v1/corpora/log/documents", 200)
    assert "secret" not in locked.log.read_text() and "confidential" not in locked.log.read_text()


@pytest.mark.parametrize(
    "origin", ["https://other.example", "null", "http://127.0.0.1:1", "http://localhost"]
)
def test_another_site_can_neither_read_nor_write(daemon, name, origin):
    headers = {"Origin": origin, "Content-Type": "text/plain"}
    for reply in (
        daemon.post(f"/v1/corpora/{name}/documents", data='["a"]', headers=headers),
        daemon.get("/v1/corpora", headers=headers),
        daemon.request("OPTIONS", "/v1/corpora", headers=headers),
    ):
        assert code_of(reply) == (403, "origin_not_allowed")
        assert "Access-Control-Allow-Origin" not in reply.headers
    assert daemon.get(f"/v1/corpora/{name}").status_code == 404


def test_our_own_page_and_curl_can_write(daemon, name):
    for headers in ({"Origin": daemon.url}, {"Content-Type": "application/x-www-form-urlencoded"}):
        assert daemon.upload(name, b'["a=b&c"]', headers=headers)["received"] == 1


def test_a_keyless_daemon_answers_to_loopback_names_only(daemon, locked):
    for host in ("localhost:1", "LOCALHOST", "[::1]:8080", "127.0.0.2"):
        assert daemon.get("/v1/corpora", headers={"Host": host}).ok
    for host in (
        "other.example",
        "localhost.other.example",
        "127.0.0.1.other.example",
        "localhost:1@a.example",
    ):
        headers = {"Host": host, "Origin": f"http://{host}"}
        assert code_of(daemon.get("/v1/corpora", headers=headers)) == (403, "host_not_allowed")
    assert locked.get("/v1/corpora", headers={"Host": "kindred.example", **FULL}).ok


def test_a_listed_origin_gets_cors_headers(locked):
    preflight = locked.request("OPTIONS", DOCUMENTS, headers={"Origin": FRIEND})
    assert (
        preflight.status_code == 204 and "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    )
    for reply in (preflight, locked.get("/v1/corpora", headers={"Origin": FRIEND})):
        assert reply.headers["Access-Control-Allow-Origin"] == FRIEND and reply.headers["Vary"] == "Origin"
    assert locked.get("/healthz", headers={"Origin": FRIEND + ".other.example"}).status_code == 403


def test_tls(tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [*command.split(), *names, "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    with Daemon("--tls-cert", certificate, "--tls-key", key) as daemon:
        with pytest.raises(requests.ConnectionError):
            daemon.get("/healthz")
        daemon.url, daemon.session.verify = daemon.url.replace("http", "https"), str(certificate)
        daemon.upload("c", ["word " * 2000] * 150)
        assert daemon.get(DOCUMENTS, params={"format": "ndjson"}).text.count("word") == 2000 * 150
