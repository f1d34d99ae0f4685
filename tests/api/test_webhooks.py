"""Only receivers that a test starts are called. tests/unit/test_net.c has the judging of addresses."""

import base64
import json
import re
import ssl
import subprocess
import time

import pytest
from support import contract, docs
from support.daemon import BINARY, Daemon, eventually
from support.streams import DAY, milliseconds
from support.unattended import sql
from support.webhooks import HANG, HANG_UP, Receiver, Spikes

pytestmark = pytest.mark.concurrent
MESSAGE = json.dumps({"$ref": "#/components/schemas/WebhookMessage"})


@pytest.fixture(scope="module")
def shared():
    with Daemon("--webhook-hosts", "127.0.0.1", "--public-url", "https://kindred.example/app/") as daemon:
        yield daemon


@pytest.fixture
def daemon(shared):
    """No monitor outlives its receivers."""
    yield shared
    for monitor in shared.items("/v1/monitors"):
        shared.delete(f"/v1/monitors/{monitor['name']}")


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def ids(events):
    return [event["id"] for event in events]


def test_an_event_arrives_signed_with_its_theme_quotes_and_link(daemon, name, receiver):
    spikes = Spikes(daemon, name, receiver.webhook)
    event = spikes.next()
    (message,) = receiver.messages(1)
    contract.validator(MESSAGE).validate(message)
    data, end = message["data"], milliseconds(event["time"]) + 1
    assert (message["type"], message["timestamp"], data["monitor"]) == ("spike", event["time"], name)
    assert event.items() <= data.items()
    assert data["theme"] == daemon.read(f"{spikes.path}/clusters/{event['cluster']}")
    count, unit = re.fullmatch(r"(\d+)(ms|s)", event["period"]).groups()
    start = end - int(count) * {"ms": 1, "s": 1000}[unit]
    query = f"cluster={event['cluster']}&start={start}&end={end}"
    assert data["link"] == f"https://kindred.example/app/#/monitors/{name}?{query}"
    quoted = [spikes.stream.sent[example["id"]] for example in data["examples"]]
    assert [example["text"] for example in data["examples"]] == [document["text"] for document in quoted]
    assert [(sent["label"], start <= sent["timestamp"] < end) for sent in quoted] == [("baggage", True)] * 3
    assert spikes.settled()["failure"] is None
    (delivery,), (call,) = spikes.deliveries(), receiver.calls
    assert (delivery["id"], delivery["events"], delivery["state"]) == (call.id, [event["id"]], "delivered")
    assert (receiver.origin + call.path, call.headers["Content-Type"]) == (receiver.url, "application/json")


def test_a_webhook_gets_only_its_types_and_only_from_when_it_was_added(daemon, name, receiver):
    spikes = Spikes(daemon, name)
    spikes.next()
    spikes.put({**receiver.webhook, "events": ["merged"]})
    spikes.next()
    spikes.put(receiver.webhook)
    daemon.call("POST", f"{spikes.path}/clusters/0/merge", json={"into": 1})
    spikes.settled()
    assert [(event["id"], event["type"]) for event in receiver.events()] == [(3, "merged")]


def test_a_watch_quotes_the_start_of_long_texts(daemon, name, receiver):
    watches = [{"name": "fire", "filter": {"q": "smoke"}, "at_least": 2, "within": "1h"}]
    webhooks = [receiver.webhook, {**receiver.webhook, "format": "slack"}]
    daemon.call(
        "PUT", f"/v1/monitors/{name}", json={"corpus": name, "watches": watches, "webhooks": webhooks}
    )
    texts = ["smoke in the cabin", "smoke " * 50_000]
    daemon.upload(name, [{"text": text} for text in texts])
    message, slack = sorted(receiver.messages(2), key=lambda message: "blocks" in message)
    contract.validator(MESSAGE).validate(message)
    assert (message["type"], message["data"]["watch"], message["data"]["theme"]) == ("watch", "fire", None)
    assert {example["text"] for example in message["data"]["examples"]} == {text[:1000] for text in texts}
    assert slack["text"] == f"Watch in {name}: “fire”. 2 mentions within 1h."


def test_an_archive_pages_nobody(daemon, name, receiver):
    spikes = Spikes(daemon, name, receiver.webhook, age=2 * DAY)
    spikes.next()
    spikes.next()
    assert (spikes.settled()["skipped"], spikes.deliveries(), receiver.calls) == (2, [], [])


def test_retries_keep_their_id_and_their_order_and_quote_nothing_erased(daemon, name, receiver):
    receiver.status = 500
    spikes = Spikes(daemon, name, receiver.webhook)
    raised = [spikes.next(" zanzibar"), spikes.next(), spikes.next()]
    (delivery,) = eventually(lambda: [item for item in spikes.deliveries() if item["attempts"]])
    assert (delivery["state"], delivery["status"]) == ("pending", 500)
    assert milliseconds(delivery["due_at"]) > milliseconds(delivery["attempted_at"])
    (webhook,) = daemon.read(spikes.path)["webhooks"]
    assert (webhook["pending"], webhook["failure"]) == (3, "The receiver answered 500.")
    assert b"zanzibar" in receiver.calls[0].body
    daemon.call("DELETE", f"/v1/corpora/{name}/documents?q=zanzibar")
    assert b"zanzibar" not in daemon.post("/v1/backup").content
    attempts = len(receiver.calls)
    eventually(lambda: len(receiver.calls) > attempts)
    receiver.status = 200
    spikes.settled()
    assert ids(receiver.events()) == ids(raised) and "zanzibar" not in str(receiver.events())
    assert {call.id for call in receiver.calls[:-2]} == {delivery["id"]}


def test_waits_grow_and_end_and_a_receiver_may_ask_for_longer(daemon, name, receiver):
    def wait_after(change):
        (before,) = eventually(lambda: [item for item in spikes.deliveries() if item["attempts"]])
        sql(daemon, f"UPDATE webhook_deliveries SET due_at = 0, {change}")
        (item,) = eventually(
            lambda: [item for item in spikes.deliveries() if item["attempted_at"] != before["attempted_at"]]
        )
        return item["due_at"] and (milliseconds(item["due_at"]) - milliseconds(item["attempted_at"])) / 1000

    receiver.status, receiver.reply_headers = 429, {"Retry-After": 900}
    spikes = Spikes(daemon, name, receiver.webhook)
    spikes.next()
    assert wait_after("status = 0") == 900
    receiver.reply_headers = {}
    assert 80 <= wait_after("created_at = created_at - 200000") <= 150
    assert 240 <= wait_after(f"created_at = created_at - {DAY}") <= 300
    assert wait_after("attempts = 999") is None
    assert [item["state"] for item in spikes.deliveries()] == ["failed"]


def test_with_nothing_to_send_the_database_is_left_alone_until_an_event(daemon, name, receiver):
    spikes = Spikes(daemon, name, receiver.webhook)
    first = spikes.next()
    spikes.settled()
    time.sleep(1)
    sql(daemon, f"INSERT INTO webhook_queue VALUES ({spikes.made[0]['id']}, {first['id']})")
    time.sleep(1.5)
    assert len(receiver.calls) == 1
    second = spikes.next()
    assert ids(message["data"] for message in receiver.messages(3)) == ids([first, first, second])


def test_a_receiver_that_is_gone_is_turned_off(daemon, name, receiver):
    receiver.status = 410
    spikes = Spikes(daemon, name, receiver.webhook)
    spikes.next()
    assert spikes.settled()["events"] == []
    spikes.next()
    assert (spikes.settled()["failure"], len(receiver.calls)) == ("The receiver answered 410.", 1)


def test_a_backlog_is_a_digest_which_a_successful_test_lets_through(daemon, name, receiver):
    receiver.status, receiver.reply_headers = 503, {"Retry-After": 900}
    spikes = Spikes(daemon, name, receiver.webhook, {**receiver.webhook, "events": []})
    raised = [spikes.next()]
    eventually(lambda: [item for item in spikes.deliveries() if item["attempts"]])
    raised += [spikes.next() for _ in range(7)]
    receiver.status = 200
    assert spikes.test()["state"] == "delivered"
    messages = receiver.messages(3)
    for message in messages:
        contract.validator(MESSAGE).validate(message)
    assert [message["type"] for message in messages] == ["test", "spike", "digest"]
    assert ids(receiver.events()) == ids(raised)
    assert ["examples" in event for event in messages[2]["data"]["events"]] == [True] * 5 + [False] * 2
    first = daemon.read(f"{spikes.webhook}/deliveries", limit=1)
    rest = daemon.read(f"{spikes.webhook}/deliveries", cursor=first["next"])
    assert [item["kind"] for item in first["items"] + rest["items"]] == ["digest", "test", "event"]


def test_a_steady_storm_is_held_back_and_folded(daemon, name, receiver):
    spikes = Spikes(daemon, name, receiver.webhook)
    for count in range(1, 16):
        spikes.next()
        receiver.messages(count)
    held = [spikes.next(), spikes.next()]
    assert spikes.test()["state"] == "delivered" and len(receiver.events()) == 15
    sql(daemon, "UPDATE webhook_deliveries SET created_at = created_at - 20000")
    assert ids(receiver.messages(17)[-1]["data"]["events"]) == ids(held)


def test_on_port_0_links_name_the_port_that_was_chosen(receiver):
    class OnAnyPort(Daemon):
        def listening(self):
            assert self.process.poll() is None, self.log.read_text()
            if found := re.search(r'"event":"listening","url":"(.*?)"', self.log.read_text()):
                self.url = found[1]
            return found

    with OnAnyPort("--listen", "127.0.0.1:0", "--webhook-hosts", "127.0.0.1") as daemon:
        Spikes(daemon, "m", receiver.webhook).next()
        (message,) = receiver.messages(1)
        assert message["data"]["link"].startswith(f"{daemon.url}/#/monitors/m?")


def test_a_hanging_receiver_holds_up_nothing_else(receiver):
    with Receiver(HANG) as hanging, Daemon("--webhook-hosts", "127.0.0.1") as daemon:
        spikes = Spikes(daemon, "m", hanging.webhook, receiver.webhook)
        raised = [spikes.next(), spikes.next()]
        assert ids(message["data"] for message in receiver.messages(2)) == ids(raised)
        assert receiver.events()[0]["link"].startswith(f"{daemon.url}/#/monitors/m?")
        eventually(lambda: hanging.calls)
        daemon.stop()
        assert sql(daemon, "SELECT attempts FROM webhook_deliveries WHERE webhook = 1") == [(0,)], (
            "it timed out"
        )
        hanging.status = 200
        daemon.start()
        spikes.settled()
        assert ids(hanging.events()) == ids(raised) and hanging.calls[0].id == hanging.calls[1].id


def texts_in(node):
    """Each object with a text, at any depth."""
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    own = [node] if isinstance(node, dict) and isinstance(node.get("text"), str) else []
    return own + [found for child in children for found in texts_in(child)]


def test_in_slack_users_words_stay_text(daemon, name, receiver):
    spikes = Spikes(daemon, name, {**receiver.webhook, "format": "slack"})
    for cluster in range(3):
        daemon.call("PATCH", f"{spikes.path}/clusters/{cluster}", json={"label": "<!here> @everyone\0*hi*"})
    event = spikes.next(" <!channel> <@U1> & " + "<" * 900)
    (message,) = receiver.messages(1)
    summary, headline, *quotes, link = texts_in(message)
    assert summary["mrkdwn"] is False and not re.search(r"[<>]|@\w", summary["text"])
    assert (
        f"“&lt;!here&gt; @everyone *hi*”. {event['count']} mentions within {event['period']}"
        in headline["text"]
    )
    assert len(quotes) == 3 and any(
        "&lt;!channel&gt; &lt;@U1&gt; &amp; &lt;" in item["text"] for item in quotes
    )
    for item in (headline, *quotes):
        assert (
            item["type"] == "plain_text" and not re.search("[<>]", item["text"]) and len(item["text"]) <= 3000
        )
    assert link["verbatim"] and re.fullmatch(r"<https://kindred\.example/app/[^<>|]*\|[\w ]*>", link["text"])
    spikes.test()
    assert "This is a test" in receiver.messages(2)[1]["text"]


def test_secrets_are_shown_once_and_survive_a_round_trip(receiver, tmp_path):
    with Daemon(*receiver.allowed, "--log-level", "debug") as daemon:
        url = receiver.url.replace("//", "//user:token-as-password@")
        spikes = Spikes(daemon, "m", {"url": url}, {**receiver.webhook, "url": receiver.url + "2"})
        secret = spikes.made[0]["secret"]
        assert len(base64.b64decode(secret.removeprefix("whsec_"))) == 32 and "secret" not in spikes.made[1]
        monitor = daemon.read(spikes.path)
        assert [webhook["url"] for webhook in monitor["webhooks"]] == [f"{receiver.origin}/..."] * 2
        shown = [daemon.call("PUT", spikes.path, json=monitor), spikes.put(*spikes.settings["webhooks"])]
        shown.append(spikes.put(*({"url": webhook["url"]} for webhook in monitor["webhooks"])))
        shown.append(spikes.put(*monitor["webhooks"][::-1])[::-1])
        assert shown[0]["webhooks"] == shown[1] == shown[2] == shown[3] == monitor["webhooks"]
        spikes.next()
        spikes.settled()
        first, second = sorted(receiver.calls, key=lambda call: call.path)
        assert receiver.verified(first, secret) == receiver.verified(second) and first.id != second.id
        assert (
            first.headers["Authorization"] == "Basic " + base64.b64encode(b"user:token-as-password").decode()
        )
        receiver.status = HANG_UP
        assert spikes.test()["failure"].startswith("There was no answer")
        shown += [spikes.deliveries(), daemon.items("/v1/monitors"), daemon.get("/metrics").text]
        subprocess.run([BINARY, "dump", "--data-dir", daemon.data_dir, tmp_path / "dump.db"], check=True)
        daemon.stop()
        everything = str(shown).encode() + daemon.log.read_bytes() + (tmp_path / "dump.db").read_bytes()
    assert b"webhook_failed" in everything
    assert [word for word in ("token-", secret[6:], receiver.secret[6:]) if word.encode() in everything] == []


def test_a_changed_url_gets_what_was_pending_and_a_removed_webhook_is_forgotten(daemon, name, receiver):
    with Receiver(404) as wrong:
        spikes = Spikes(daemon, name, wrong.webhook)
        event = spikes.next()
        eventually(lambda: wrong.calls)
        spikes.put({"id": spikes.made[0]["id"], "url": receiver.url})
        assert receiver.messages(1)[0]["data"]["id"] == event["id"]
    assert daemon.get(spikes.webhook.replace(name, "other") + "/deliveries").status_code == 404
    assert spikes.put() == [] and daemon.post(f"{spikes.webhook}/test").status_code == 404
    assert sql(daemon, "SELECT * FROM webhook_deliveries") == []


@pytest.mark.parametrize(
    ("mistake", "field"),
    [
        ({"url": "ftp://127.0.0.1/token-"}, "url"),
        ({"url": "127.0.0.1/token-"}, "url"),
        ({"url": "http://127.0.0.1/token- \r\nX: y"}, "url"),
        ({"url": ["http://127.0.0.1/token-"]}, "url"),
        ({"url": "http://127.0.0.1/..."}, "url"),
        ({"url": None}, "url"),
        ({"secret": "whsec_token-"}, "secret"),
        ({"secret": "whsec_" + "A" * 31}, "secret"),
        ({"secret": "whsec_" + "A" * 88}, "secret"),
        ({"events": ["spiked"]}, "events"),
        ({"format": "xml"}, "format"),
        ({"format": "http://127.0.0.1/token-"}, "format"),
        ({"format": {"url": "http://127.0.0.1/token-"}}, "format"),
        ({"events": ["spike", "http://127.0.0.1/token-"]}, "events"),
        ({"events": [{"url": "http://127.0.0.1/token-"}]}, "events"),
        ({"id": "http://127.0.0.1/token-"}, "id"),
        ({"id": ["http://127.0.0.1/token-"]}, "id"),
    ],
)
def test_mistakes_are_named_without_quoting_secrets_and_change_nothing(
    daemon, name, receiver, mistake, field
):
    webhooks = [receiver.webhook, {**receiver.webhook, **mistake}]
    reply = daemon.put(f"/v1/monitors/{name}", json={"corpus": name, "webhooks": webhooks})
    assert (reply.status_code, reply.json()["field"]) == (422, f"webhooks[1].{field}")
    assert "token-" not in reply.text and daemon.get(f"/v1/monitors/{name}").status_code == 404


def test_a_host_that_is_not_public_is_called_only_if_listed(receiver):
    with Receiver() as proxy:
        variables = {
            "http_proxy": proxy.origin,
            "ALL_PROXY": proxy.origin,
            "no_proxy": None,
            "NO_PROXY": None,
        }
        with Daemon(*proxy.allowed, env=variables) as daemon:
            refusal = daemon.put("/v1/monitors/m", json={"corpus": "m", "webhooks": [receiver.webhook]})
            assert refusal.json()["code"] == "address_not_public"
            spikes = Spikes(daemon, "m", {"url": receiver.url.replace("127.0.0.1", "localhost")})
            assert "no public address" in spikes.test()["failure"]
            daemon.stop()
            daemon.flags = receiver.allowed
            daemon.start()
            spikes.made = spikes.put(receiver.webhook)
            assert receiver.calls == [] and spikes.test()["state"] == "delivered"
            daemon.stop()
            daemon.flags = []
            daemon.start()
            assert "no public address" in spikes.test()["failure"]
    assert (len(receiver.calls), proxy.calls) == (1, [])


def test_a_redirect_is_not_followed(daemon, name, receiver):
    with Receiver(307) as moved:
        moved.reply_headers = {"Location": receiver.url}
        delivery = Spikes(daemon, name, moved.webhook).test()
    assert (delivery["state"], delivery["status"], receiver.calls) == ("failed", 307, [])


def test_https_needs_a_trusted_certificate(daemon, name, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with (
        Receiver(tls=tls) as secure,
        Daemon(*secure.allowed, env={"SSL_CERT_FILE": str(certificate)}) as trusting,
    ):
        assert "certificate" in Spikes(daemon, name, secure.webhook).test()["failure"]
        assert Spikes(trusting, name, secure.webhook).test()["state"] == "delivered"


def test_clusters_are_gauges_by_id(daemon, name):
    spikes = Spikes(daemon, name)
    spikes.next()
    daemon.call("PATCH", f"{spikes.path}/clusters/1", json={"muted": True})
    pattern = rf'^kindred_cluster_(\w+){{monitor="{name}",cluster="(\d+)"}} (\d+)$'
    found = re.findall(pattern, daemon.get("/metrics").text, re.MULTILINE)
    expected = {}
    for cluster in daemon.items(f"{spikes.path}/clusters"):
        counts = {"documents": cluster["size"], "recent_documents": cluster["trend"]["current"]}
        counts |= {
            f"{key}_documents": n for key, n in cluster.get("sentiment", {}).items() if key != "neutral"
        }
        expected |= {(gauge, cluster["id"]): count for gauge, count in counts.items()}
    assert {(gauge, int(id)): int(count) for gauge, id, count in found} == expected
    assert {id for _, id in expected} == {0, 2}


def test_the_manual(receiver):
    with Daemon(*receiver.allowed) as daemon, pytest.MonkeyPatch.context() as environment:
        environment.setenv("RECEIVER_URL", receiver.url)
        made, tested = docs.run("docs/webhooks.md", daemon)
    assert '"delivered"' in tested
    assert receiver.verified(receiver.calls[0], json.loads(made)["secret"])["type"] == "test"


def test_a_put_keeps_the_watches_and_webhooks_that_it_does_not_list():
    watch = {"name": "bags", "filter": {"q": "bag"}, "at_least": 2}
    with Receiver() as receiver, Daemon(*receiver.allowed) as daemon:

        def put(**settings):
            monitor = daemon.call("PUT", "/v1/monitors/m", json={"corpus": "m", **settings})
            return monitor["watches"], monitor["webhooks"]

        watches, webhooks = put(watches=[watch], webhooks=[receiver.webhook])
        assert put(window="3d") == (watches, webhooks) and len(watches) == len(webhooks) == 1
        daemon.call("POST", f"/v1/monitors/m/webhooks/{webhooks[0]['id']}/test?wait=60")
        assert receiver.messages(at_least=1)[0]["type"] == "test"
        assert put(watches=[]) == ([], webhooks)
        assert put(webhooks=[]) == ([], [])
