"""Reports on a period, checked against counts of what was uploaded."""

import collections
import html.parser
import random
import re

import pytest
from support import data, docs, replay
from support.daemon import Daemon
from support.streams import DAY, HOUR, START, milliseconds
from support.toned import ANGRY, MODEL, PLEASED, toned

WEEK = 7 * DAY
SECOND_WEEK = {"from": START + WEEK, "to": START + 2 * WEEK}
MARKUP = "<script>alert(1)</script> | *a* [b](//c) `d` &lt; \\ \u202e\n# e"


def fortnight():
    """In the second week delays turn negative, refunds spike, and an outage is new."""
    documents = [
        *toned("baggage", 280, START, 2 * WEEK, angry_every=1),
        *toned("delay", 70, START, WEEK, angry_every=10),
        *toned("delay", 70, START + WEEK, WEEK, angry_every=1),
        *toned("refund", 140, START, 2 * WEEK, angry_every=10),
        *toned("refund", 40, START + 10 * DAY, HOUR, angry_every=10),
        *toned("outage", 50, START + WEEK, WEEK, angry_every=1),
    ]
    pick = random.Random(0)
    return [{**document, "brand": pick.choice(["Alto", "Alto", "Brio", None])} for document in documents]


def clustered(daemon, name, kind, documents, k=4):
    if kind == "model":
        daemon.upload(name, documents)
        return daemon.fit(name, **{**MODEL, "k": k})
    monitor = replay.start(daemon, name, window="30d", model={**MODEL, "k": k})
    replay.feed(daemon, monitor, documents)
    return monitor


@pytest.fixture(scope="module", params=["model", "monitor"])
def source(request, daemon):
    """Its path, and the documents with their clusters."""
    path = clustered(daemon, f"report-{request.param}", request.param, fortnight())
    assigned = replay.assignments(daemon, path)
    return path, [{**document, "cluster": assigned[document["id"]]} for document in fortnight()]


def between(documents, start, end):
    return [document for document in documents if start <= document["timestamp"] < end]


def check_counts(shown, documents):
    tones = collections.Counter(document["tone"] for document in documents)
    assert shown["documents"] == len(documents)
    assert shown["sentiment"] == {tone: tones[tone] for tone in ("negative", "neutral", "positive")}
    assert shown["negative_share"] == (
        pytest.approx(tones["negative"] / len(documents)) if documents else None
    )


@pytest.mark.parametrize("seed", range(6))
def test_counts_are_those_of_the_documents(daemon, source, seed):
    (path, documents), pick = source, random.Random(seed)
    start, length = START + WEEK + pick.randrange(3 * DAY), pick.randrange(HOUR, 4 * DAY)
    query = {"from": start, "to": start + length, "by": "brand", "themes": 2 + seed % 3}
    if seed % 2:
        query["where.brand"] = "Alto"
        documents = [document for document in documents if document["brand"] == "Alto"]
    report = daemon.read(f"{path}/report", **query)
    now, before = between(documents, start, start + length), between(documents, start - length, start)
    check_counts(report, now)
    check_counts(report["previous"], before)
    assert report["change"] == pytest.approx(len(now) / len(before) - 1)
    assert sum(bucket["documents"] for bucket in report["timeline"]) == len(now) + len(before)
    for bucket in report["timeline"]:
        check_counts(bucket, between(documents, milliseconds(bucket["time"]), milliseconds(bucket["end"])))
    parts = [*report["themes"], report["other_themes"], report["unassigned"]]
    assert sum(part["documents"] for part in parts) == len(now)
    complaints = [theme["sentiment"]["negative"] for theme in report["themes"]]
    assert complaints == sorted(complaints, reverse=True)
    for theme in report["themes"]:
        own = [document for document in now if document["cluster"] == theme["cluster"]]
        check_counts(theme, own)
        check_counts(theme["previous"], [d for d in before if d["cluster"] == theme["cluster"]])
        assert {quote["id"] for quote in theme["quotes"]} <= {document["id"] for document in own}
        assert {group["value"] for group in theme["groups"]} == {document["brand"] for document in now}
        for group in theme["groups"]:
            check_counts(group, [document for document in own if document["brand"] == group["value"]])
            size = sum(document["brand"] == group["value"] for document in now)
            assert group["rate"] == pytest.approx(group["documents"] / size)


def test_it_tells_what_changed_and_quotes_each_theme_in_its_tone(daemon, source):
    path, documents = source
    names = {document["cluster"]: document["theme"] for document in documents}
    report = daemon.read(f"{path}/report", **SECOND_WEEK)
    highlights = {(item["type"], names[item["cluster"]]): item for item in report["highlights"]}
    assert set(highlights) == {("new", "outage"), ("spike", "refund"), ("negative", "delay")}
    assert milliseconds(highlights["spike", "refund"]["from"]) == START + 10 * DAY
    assert [names[theme["cluster"]] for theme in report["themes"]] == ["baggage", "delay", "outage", "refund"]
    for theme, endings in zip(report["themes"], [ANGRY, ANGRY, ANGRY, PLEASED], strict=True):
        quotes = {quote["text"] for quote in theme["quotes"]}
        assert len(quotes) == 3 and all(quote.endswith(endings) for quote in quotes)


def test_the_period_is_a_week_unless_two_do_not_fit(daemon, source):
    def days(**query):
        report = daemon.read(f"{source[0]}/report", **query)
        return (milliseconds(report["to"]) - milliseconds(report["from"])) / DAY, bool(report["previous"])

    assert days() == (7, True)
    assert days(to=START + 5 * DAY) == (1, True)
    assert days(to=START + DAY) == (1, False)
    assert days(**{"from": START + DAY, "to": START + 4 * DAY}) == (3, False)


def test_dates_are_in_the_zone_and_days_stay_whole(daemon, source):
    """New York's clocks went forward on 10 March 2024."""
    query = {"from": "2024-03-09", "to": "2024-03-12", "tz": "America/New_York"}
    report = daemon.read(f"{source[0]}/report", **query)
    bounds = [report[key] for key in ("previous_from", "from", "to")]
    assert bounds == ["2024-03-06T05:00:00Z", "2024-03-09T05:00:00Z", "2024-03-12T04:00:00Z"]
    page = daemon.get(f"{source[0]}/report", params={**query, "format": "markdown"}).text
    assert "9 to 11 March 2024" in page.splitlines()[0]
    exact = daemon.read(f"{source[0]}/report", **{**query, "from": "2024-03-09T00:00:00Z"})
    assert exact["from"] == "2024-03-09T00:00:00Z"


@pytest.mark.parametrize("form", ["json", "html", "markdown"])
@pytest.mark.parametrize(
    "period",
    [
        {"from": "2030-01-01"},
        {"to": "1999-01-01"},
        {"from": "0001-01-01", "to": "9999-12-31"},
        {"q": "zebra"},
    ],
)
def test_any_period_has_a_report(daemon, source, period, form):
    reply = daemon.get(
        f"{source[0]}/report", params={**period, "format": form, "by": "brand", "tz": "+14:00"}
    )
    assert f"{len(source[1]) if len(period) == 2 else 0} mentions" in reply.text
    assert not re.search(r"\b(nan|inf)\b", reply.text)


@pytest.mark.parametrize(
    "query",
    [{"by": "absent"}, {"sentiment": "absent"}, {"sentiment": "brand"}, {"tz": "Mars"}, {"themes": 0}],
)
def test_a_wrong_option_is_named(daemon, source, query):
    reply = daemon.get(f"{source[0]}/report", params=query)
    assert reply.status_code == 422 and [reply.json()["field"]] == list(query)


@pytest.mark.parametrize(
    ("values", "used"),
    [(["Neutral"], "sentiment"), (["neutral", None], "derived.sentiment"), ([0, 4], "derived.sentiment")],
)
def test_the_corpus_s_own_sentiment_is_used_where_it_can_be(daemon, name, values, used):
    documents = [
        {**d, "sentiment": values[n % len(values)]} for n, d in enumerate(toned("delay", 20, START, DAY))
    ]
    path = clustered(daemon, name, "model", documents, k=2)
    report = daemon.read(f"{path}/report")
    assert (report["sentiment_field"], report["sentiment"]["neutral"]) == (used, 20 * (used == "sentiment"))
    check_counts(daemon.read(f"{path}/report", sentiment="derived.sentiment"), documents)


def test_muted_clusters_and_deleted_documents_stay_out(daemon, name):
    monitor = clustered(daemon, name, "monitor", fortnight())
    first, second, *_ = daemon.read(f"{monitor}/report", **SECOND_WEEK)["themes"]
    daemon.call("PATCH", f"{monitor}/clusters/{first['cluster']}", json={"muted": True})
    gone = second["quotes"][0]["id"]
    daemon.call("DELETE", f"/v1/corpora/{name}/documents/{gone}")
    reply = daemon.get(f"{monitor}/report", params=SECOND_WEEK)
    left = [d for d in fortnight() if d["theme"] != "baggage" and d["id"] != gone]
    check_counts(reply.json(), between(left, *SECOND_WEEK.values()))
    assert "baggage" not in reply.text and f'"{gone}"' not in reply.text


def test_a_monitor_without_themes_says_so(daemon, name):
    monitor = replay.start(daemon, name)
    assert daemon.read(f"{monitor}/report", by="brand", sentiment="tone")["from"] is None
    daemon.upload(name, toned("delay", 8, START, DAY))
    report = daemon.read(f"{monitor}/report")
    assert report["unassigned"]["documents"] == 8 and "no themes yet" in report["summary"]


def test_copies_are_quoted_once_and_scraps_last(daemon, name):
    whole = [
        "My bag was lost on the way to Oslo and it is awful that nobody can tell me where it is",
        "Three horrible days without clothes because you lost the bag that I paid you to carry for me",
    ]
    texts = [whole[0]] * 50 + [f"RT @fan: {whole[0]}", whole[1], "bag lost, awful https://example.com/a"]
    documents = [{"text": text} for text in texts] + toned("refund", 9, START, DAY)
    path = clustered(daemon, name, "model", documents, k=2)
    quotes = [quote["text"] for quote in daemon.read(f"{path}/report", q="bag")["themes"][0]["quotes"]]
    assert sorted(quote.removeprefix("RT @fan: ") for quote in quotes[:2]) == whole
    assert quotes[2:] == texts[-1:]


class Page(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text(daemon, name):
    documents = [
        {**d, "text": f"{MARKUP} {d['text']}", MARKUP: MARKUP} for d in toned("delay", 9, START, DAY)
    ]
    path = clustered(daemon, name, "model", documents, k=1)
    daemon.call("PATCH", f"{path}/clusters/0", json={"label": MARKUP})
    query = {"by": MARKUP, f"where.{MARKUP}": MARKUP}
    report = daemon.read(f"{path}/report", **query)
    assert report["by"] == report["groups"][0]["value"] == report["themes"][0]["label"] == MARKUP
    shown = MARKUP.replace("\u202e\n", "")
    # The filter's two, the summary, the two tables, the field, its value, the heading and the quotes.
    times = 8 + len(report["themes"][0]["quotes"])

    page = Page(daemon.get(f"{path}/report", params={**query, "format": "html"}).text)
    assert page.text.count(shown) == times
    assert not page.tags & {"script", "link", "img", "a"} and not page.attributes & {"src", "href"}

    markdown = daemon.get(f"{path}/report", params={**query, "format": "markdown"}).text
    assert re.sub(r"\\(.)", r"\1", markdown).count(shown) == times
    unescaped = re.sub(r"\\.", "", markdown)
    assert not set("<[`&*") & set(unescaped) and "\n# e" not in markdown


@pytest.mark.heavy
def test_southwests_bad_weekend_leads_with_cancellations_and_time_on_hold(daemon, name):
    daemon.upload(name, [t for t in data.documents("airline_tweets") if t["airline"] == "Southwest"])
    themes = daemon.read(f"{daemon.fit(name)}/report", **{"from": "2015-02-21", "to": "2015-02-24"})["themes"]
    assert "cancel" in themes[0]["label"].lower() and "hold" in themes[1]["label"]


def test_markdown_links_to_nothing(daemon, name):
    addresses = ["https://a", "www.1", "evil.example", "WWW.EVIL.EXAMPLE", "@ann", "#12"]
    path = clustered(daemon, name, "model", toned("delay", 9, START, DAY), k=1)
    daemon.call("PATCH", f"{path}/clusters/0", json={"label": " ".join(addresses)})
    markdown = daemon.get(f"{path}/report", params={"format": "markdown"}).text
    assert [a for a in addresses if a in markdown or a not in markdown.replace("\u2060", "")] == []


def test_the_manual():
    with Daemon() as daemon:
        (printed,) = docs.run("docs/reports.md", daemon)
    assert "Complaints were led by" in printed
