"""Timelines, against Python's calendar."""

import collections
import csv
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from support import replay, samples
from support.daemon import Daemon
from support.streams import DAY, HOUR, START, Stream, milliseconds


@pytest.fixture(scope="module")
def year(daemon):
    """A model and a monitor of the same documents, of which the monitor's window holds the last month."""
    stream, monitor = Stream(), replay.start(daemon, "timeline", window="30d")
    replay.feed(daemon, monitor, stream.take(1500, length=300 * DAY))
    return list(stream.sent.values()), daemon.fit("timeline", k=3), monitor


def bucket(time, interval, zone):
    local = datetime.fromtimestamp(time / 1000, ZoneInfo(zone)).replace(minute=0, second=0, microsecond=0)
    if interval != "hour":
        back = {"day": 0, "week": local.weekday(), "month": local.day - 1}[interval]
        local = local.replace(hour=0, fold=0) - timedelta(days=back)
    return round(local.astimezone(UTC).timestamp() * 1000)


# Havana's clocks skip and repeat midnight.
@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Asia/Kathmandu", "America/Havana"])
@pytest.mark.parametrize("interval", ["hour", "day", "week", "month"])
def test_buckets_follow_the_calendar(daemon, year, interval, zone):
    documents, model, monitor = year
    expected = collections.Counter(bucket(document["timestamp"], interval, zone) for document in documents)
    for path in (model, monitor):
        rows = daemon.items(f"{path}/timeline", interval=interval, tz=zone, layout="wide", **{"from": START})
        counts = {milliseconds(row.pop("time")): sum(row.values()) for row in rows}
        assert {time: count for time, count in counts.items() if count} == expected


def test_it_is_zero_filled_and_a_bucket_drills_down(daemon, year):
    _, model, monitor = year
    for path, documents in ((model, 1500), (monitor, 150)):
        rows = daemon.items(f"{path}/timeline", interval="day", tz="+05:30", limit=97)
        assert sum(row["count"] for row in rows) == documents
        assert [row["cluster"] for row in rows] == [0, 1, 2, None] * (len(rows) // 4)
        assert all(a["end"] == b["time"] for a, b in zip(rows, rows[4:], strict=False))
        row = rows[9]
        found = daemon.items(f"{path}/clusters/1/documents", **{"from": row["time"], "to": row["end"]})
        assert len(found) == row["count"] > 0


def test_the_day_when_clocks_go_back_has_25_hours(daemon, year):
    span = {"from": "2024-11-03T00:00:00-04:00", "to": "2024-11-04T00:00:00-05:00"}
    assert (
        len(
            daemon.items(f"{year[2]}/timeline", interval="hour", tz="America/New_York", layout="wide", **span)
        )
        == 25
    )


def test_a_date_is_read_in_the_zone(daemon, year):
    span = {"from": "2024-11-03", "to": "2024-11-04", "tz": "America/New_York"}
    page = daemon.read(f"{year[2]}/timeline", **span)
    assert (page["from"], page["to"]) == ("2024-11-03T04:00:00Z", "2024-11-04T05:00:00Z")
    assert page["from"] == daemon.read(f"{year[2]}/report", **span)["from"]


def test_filters(daemon, year):
    documents, model, monitor = year
    span = {"from": START + 5 * HOUR, "to": START + 40 * DAY, "where.sentiment": "negative"}
    expected = sum(
        span["from"] <= document["timestamp"] < span["to"] and document["sentiment"] == "negative"
        for document in documents
    )
    for path in (model, monitor):
        page = daemon.read(f"{path}/timeline", **span)
        assert (page["interval"], sum(row["count"] for row in page["items"])) == ("day", expected)


def test_columns_are_never_ambiguous(daemon, name):
    daemon.upload(name, [document["text"] for document in Stream().take(60)])
    model = daemon.fit(name, k=3)
    for cluster, label in enumerate(["time", "=same", "=same"]):
        daemon.call("PATCH", f"{model}/clusters/{cluster}", json={"label": label})
    (row,) = daemon.items(f"{model}/timeline", layout="wide")
    assert list(row.items())[1:] == [("time (0)", 20), ("=same", 20), ("=same (2)", 20), ("unassigned", 0)]
    assert [row["label"] for row in daemon.items(f"{model}/timeline")] == ["time", "=same", "=same (2)", None]
    header = next(csv.reader(daemon.get(f"{model}/timeline?layout=wide&format=csv").text.splitlines()))
    assert not any(column.startswith("=") for column in header)


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ({"tz": "Mars/Olympus"}, "tz"),
        ({"interval": "minute", "from": 0}, "interval"),
        ({"interval": "eon"}, "interval"),
    ],
)
def test_refusals(daemon, year, query, field):
    reply = daemon.get(f"{year[2]}/timeline", params=query)
    assert (reply.status_code, reply.json()["field"]) == (422, field)


def test_cells_are_limited(daemon, name):
    daemon.upload(name, [{"x": x} for x in range(60)])
    path = daemon.fit(name, algorithm="kmeans", k=39) + "/timeline"
    span = {"interval": "minute", "from": START, "to": START + 50000 * 60000, "limit": 1}
    assert daemon.get(path, params=span).ok
    problem = daemon.get(path, params={**span, "to": span["to"] + 1}).json()
    assert problem["code"] == "too_many_buckets" and "2000000 (max-timeline-cells)" in problem["detail"]


def test_the_default_interval_takes_any_span(daemon, year):
    page = daemon.read(f"{year[1]}/timeline", limit=1, **{"from": "0001-01-01", "to": "9999-01-01"})
    assert (page["interval"], page["stride"], page["documents"]) == ("month", 2, 1500)


@pytest.mark.parametrize("limit", [("--max-timeline-buckets", 7), ("--max-timeline-cells", 28)])
def test_the_default_interval_joins_buckets_to_stay_within_a_limit(limit):
    with Daemon(*limit) as daemon:
        daemon.upload("c", samples.themed(90))
        rows = daemon.items(daemon.fit("c", k=3) + "/timeline", layout="wide")
        assert [sum(list(row.values())[1:]) for row in rows] == [13] * 6 + [12]
