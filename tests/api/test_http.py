"""What holds for every route: errors, caching, long polls, limits and shutdown."""

import contextlib
import csv
import io
import resource
import select
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from support import contract
from support.daemon import Daemon, eventually
from support.wire import Wire, metric

WAITING = "kindred_http_waiting_requests"
DOCUMENTS = "/v1/corpora/c/documents"


def hold(wire, daemon, path):
    """Begins a long poll on the present reply."""
    return wire.begin("GET", f"{path}?wait=600", {"If-None-Match": daemon.get(path).headers["ETag"]})


def test_the_served_reference_is_the_file(daemon):
    assert daemon.read("/openapi.json") == contract.specification()
    assert daemon.get("/openapi.yaml").text.startswith("openapi: 3.1")


def test_the_page_is_served_under_a_strict_policy(daemon):
    page = daemon.get("/")
    assert page.text == daemon.get("/assets/index.html").text and "<title>" in page.text
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    for name in ("missing.js", "..%2F..%2Fapi%2Fopenapi.yaml", "index.html%00"):
        assert daemon.get(f"/assets/{name}").status_code == 404


@pytest.mark.parametrize(
    "method, path, status, code",
    [
        ("GET", "/v1/nothing%22%0A", 404, "route_not_found"),
        ("PUT", "/healthz", 405, "method_not_allowed"),
        ("GET", "/v1/corpora?limt=5", 422, "unknown_option"),
        ("GET", "/v1/corpora?where.a=b", 422, "unknown_option"),
        ("GET", "/v1/corpora?limit=1&limit=2", 422, "duplicate_option"),
        ("GET", "/v1/corpora?limit=10001", 422, "invalid_option"),
        ("GET", "/v1/corpora?limit=1%002", 422, "invalid_option"),
        ("GET", "/v1/corpora?format", 422, "invalid_option"),
        ("GET", "/v1/corpora?cursor=12345", 422, "invalid_cursor"),
        ("GET", "/v1/corpora/%FF", 400, "malformed_url"),
    ],
)
def test_mistakes_are_problems(daemon, method, path, status, code):
    reply = daemon.request(method, path)
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert (reply.status_code, reply.json()["status"], reply.json()["code"]) == (status, status, code)
    assert reply.headers.get("Allow") == ("GET, HEAD" if status == 405 else None)


def test_json_bodies_are_read_strictly(daemon, name):
    daemon.upload(name, ["a"])
    bodies = ['{"retain": "1d"} x', '{"retain": "1d", "retain": "2d"}', "[]"]
    codes = [daemon.patch(f"/v1/corpora/{name}", data=body).json()["code"] for body in bodies]
    assert codes == ["malformed_json", "duplicate_key", "invalid_body"]


def test_paths_and_queries_carry_any_text(daemon, name):
    ids = ["a/b", "a?b#c", "a+b c", "100%", "日本"]
    daemon.upload(name, [{"id": id, "text": "x", "a&b": id} for id in ids])
    path = f"/v1/corpora/{name}/documents"
    assert [daemon.read(f"{path}/{quote(id, safe='')}")["id"] for id in ids] == ids
    assert {item["id"] for item in daemon.items(path, **{"where.a&b": ids[2:4]})} == set(ids[2:4])


def test_etags_follow_what_is_shown(daemon, name):
    daemon.upload(name, ["a"])
    path = f"/v1/corpora/{name}/documents"
    first, head = daemon.get(path), daemon.request("HEAD", path)
    assert head.content == b"" and int(head.headers["Content-Length"]) == len(first.content)
    known = {"If-None-Match": f'"other", W/{head.headers["ETag"]}'}
    daemon.upload(name + "x", ["elsewhere"])
    unmodified = daemon.get(path, headers=known)
    can_omit = subprocess.call(["pkg-config", "--atleast-version=1", "libmicrohttpd"]) == 0
    assert unmodified.status_code == 304
    assert unmodified.headers.get("Content-Length") == (None if can_omit else "0")
    assert daemon.get(path, headers=known, params={"wait": 0.05}).status_code == 304
    daemon.upload(name, ["b"])
    assert len(daemon.get(path, headers=known).json()["items"]) == 2


def test_a_target_may_be_a_whole_url_whose_host_then_counts(daemon, name):
    daemon.upload(name, ["a", "b"])
    with Wire(daemon) as wire:
        page = wire.begin("GET", f"HTTP://localhost:{daemon.port}/v1/corpora/{name}/documents?q=b").reply()
        assert [item["text"] for item in page.json["items"]] == ["b"]
        assert wire.begin("GET", "http://other.invalid/healthz").reply().json["code"] == "host_not_allowed"
        assert wire.begin("HEAD", "http://localhost?wait=0").socket.recv(12) == b"HTTP/1.1 200"


def test_metrics_count_requests_by_route(daemon):
    labels = 'method="GET",route="/healthz"'
    names = [f'kindred_http_requests_total{{{labels},status="2xx"}}', "kindred_http_cache_hits_total"]
    names.append(f'kindred_http_request_duration_seconds_bucket{{{labels},le="+Inf"}}')
    daemon.get("/healthz")
    before = [metric(daemon, name) for name in names]
    daemon.get("/healthz")
    assert [metric(daemon, name) for name in names] == [count + 1 for count in before]


def test_a_list_larger_than_a_buffer_downloads_whole(daemon, name):
    texts = [f'{number} "quoted",\n' + "word " * 300 + "end" for number in range(1500)]
    daemon.upload(name, [{"text": text} for text in texts])
    table = daemon.get(f"/v1/corpora/{name}/documents", params={"format": "csv"})
    assert sorted(row["text"] for row in csv.DictReader(io.StringIO(table.text))) == sorted(texts)
    assert list(daemon.data_dir.glob("spool*")) == []


@pytest.mark.concurrent
def test_long_polls_hold_no_thread_and_all_wake(daemon, name):
    daemon.upload(name, ["a"])
    path = f"/v1/corpora/{name}/documents"
    with contextlib.ExitStack() as stack:
        polls = [hold(stack.enter_context(Wire(daemon)), daemon, path) for _ in range(50)]
        eventually(lambda: metric(daemon, WAITING) == 50)
        daemon.upload(name + "x", ["elsewhere"])
        daemon.upload(name, ["b"])
        assert [len(poll.reply().json["items"]) for poll in polls] == [2] * 50


@pytest.mark.concurrent
def test_a_post_that_waits_queues_one_job(daemon, name):
    daemon.upload(name, [{"vector": [x, x % 7]} for x in range(500)])
    spec = {"algorithm": "kmeans", "k": 5}
    reply = daemon.post(f"/v1/corpora/{name}/models", json=spec, params={"wait": 60})
    (job,) = daemon.items("/v1/jobs", corpus=name)
    assert (reply.status_code, reply.json()["state"]) == (200, "succeeded")
    assert reply.headers["Location"] == f"/v1/jobs/{job['id']}"


@pytest.mark.concurrent
def test_a_write_shows_in_the_next_read_while_others_poll(daemon, name):
    path = f"/v1/corpora/{name}/documents"
    daemon.upload(name, ["first"])

    def write_and_read(writer):
        with Wire(daemon) as wire:
            for number in range(10):
                body = f'["{writer} {number}"]'.encode()
                wire.begin("POST", path, {"Content-Length": len(body)}).send(body)
                total = wire.reply().json["total"]
                assert len(wire.begin("GET", path).reply().json["items"]) >= total

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write_and_read, range(4)))
    assert len(daemon.items(path)) == 41


def test_bodies_past_their_limit_are_refused():
    with Daemon("--max-body-bytes", 1000, "--max-json-bytes", 20) as daemon:
        assert daemon.upload("c", b'["a"]'.ljust(1000))["total"] == 1
        over = b'["b"]'.ljust(1001)
        for body in (over, iter([over[:600], over[600:]])):
            assert daemon.post(DOCUMENTS, data=body).json()["code"] == "body_too_large"
        assert daemon.patch("/v1/corpora/c", data="{}".ljust(21)).status_code == 413
        for headers in ({"Content-Length": 10**12}, {"Content-Length": 1001, "Expect": "100-continue"}):
            with Wire(daemon) as wire:
                assert wire.begin("POST", DOCUMENTS, headers).reply().status == 413
        with Wire(daemon) as wire, pytest.raises(ConnectionError):
            wire.begin("POST", DOCUMENTS, {"Transfer-Encoding": "chunked"})
            for _ in range(10000):
                wire.send(b"10000\r\n" + b" " * 0x10000 + b"\r\n")
        assert len(daemon.items(DOCUMENTS)) == 1


@pytest.mark.heavy
def test_a_body_waits_on_disk_and_an_abandoned_one_leaves_nothing():
    with Daemon() as daemon:
        memory = daemon.memory_mb()
        with Wire(daemon) as wire:
            wire.begin("POST", DOCUMENTS, {"Content-Length": 2**30})
            for _ in range(100):
                wire.send(b'{"text": "abcd"}\n' * 2**16)
            assert daemon.is_spooling()
        eventually(lambda: metric(daemon, "kindred_http_received_bytes_total") > 10**8)
        eventually(lambda: not daemon.is_spooling())
        assert daemon.memory_mb() < memory + 20 and daemon.items("/v1/corpora") == []


def test_a_body_with_no_room_on_disk_is_refused_and_reads_go_on():
    with Daemon() as daemon:
        body = b'["a"]'.ljust(4 << 20)
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (2 << 20, limits[1]))
        assert daemon.post(DOCUMENTS, data=body).status_code == 507
        assert daemon.items("/v1/corpora") == []
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
        assert daemon.upload("c", body)["total"] == 1


@pytest.mark.concurrent
def test_connections_past_the_limit_are_told_so_and_a_poller_that_left_frees_its_own():
    with Daemon("--max-connections", 2) as daemon:
        eventually(lambda: daemon.get("/healthz").ok and metric(daemon, "kindred_http_connections") == 1)
        with Wire(daemon) as poll:
            hold(poll, daemon, "/healthz")
            eventually(lambda: metric(daemon, WAITING) == 1)
            with Wire(daemon) as excess:
                refusal = excess.begin("GET", "/healthz").reply()
        assert (refusal.status, refusal.json["code"]) == (503, "too_many_connections")
        assert refusal.headers["Retry-After"]
        eventually(lambda: metric(daemon, "kindred_http_connections") == 1)


@pytest.mark.concurrent
def test_idle_and_trickling_clients_are_dropped_but_long_polls_are_not():
    with Daemon("--idle-seconds", 1) as daemon, contextlib.ExitStack() as stack:
        poll = hold(stack.enter_context(Wire(daemon)), daemon, "/v1/corpora")
        silent, slow_headers, slow_body = (stack.enter_context(Wire(daemon)) for _ in range(3))
        slow_headers.send(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
        slow_body.begin("POST", DOCUMENTS, {"Content-Length": 10**6})
        trickling = {slow_headers.socket, slow_body.socket}

        def trickle():
            trickling.difference_update(select.select(trickling, [], [], 0.1)[0])
            for socket in trickling:
                with contextlib.suppress(ConnectionError):
                    socket.send(b" ")
            return not trickling

        eventually(trickle)
        assert slow_body.reply().json["code"] == "too_slow"
        assert silent.socket.recv(1) == b""
        daemon.session.close()
        daemon.upload("c", ["a"])
        assert poll.reply().status == 200


@pytest.mark.concurrent
def test_sigterm_answers_polls_and_lets_an_upload_finish():
    with Daemon() as daemon, Wire(daemon) as poll, Wire(daemon) as upload:
        upload.begin("POST", DOCUMENTS, {"Content-Length": 5, "Expect": "100-continue"})
        assert upload.socket.recv(100).startswith(b"HTTP/1.1 100")
        hold(poll, daemon, "/v1/corpora")
        eventually(lambda: metric(daemon, WAITING) == 1)
        daemon.process.terminate()
        assert poll.reply().status == 304
        assert daemon.get("/healthz").json()["code"] == "shutting_down"
        upload.send(b'["a"]')
        assert upload.reply().json["added"] == 1
        assert daemon.process.wait(60) == 0
