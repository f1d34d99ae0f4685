"""Local times, in uploads and timelines. Python's zoneinfo reads the same tzdata with other code."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import pytest


def times(daemon, name, body, **query):
    warnings = daemon.upload(name, body, **query)["warnings"]
    return [item.get("timestamp") for item in daemon.items(f"/v1/corpora/{name}/documents")], warnings


def utc(local, zone):
    return local.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def around_changes(zone, year):
    """Each half hour of the local days on which the offset changes."""
    days = [datetime(year, 1, 1) + timedelta(days=n) for n in range(366)]
    changing = [day for day in days if zone.utcoffset(day) != zone.utcoffset(day + timedelta(days=1))]
    return [day + timedelta(minutes=30 * n) for day in changing for n in range(52)]


def test_every_zone_follows_tzdata(daemon, name):
    chance = random.Random(1)
    zones = sorted(zone for zone in available_timezones() if "/" in zone)
    cases = [
        (datetime(year, 1, 1) + timedelta(minutes=chance.randrange(525600)), zone)
        for zone in zones
        for year in (chance.randrange(1900, 2020), 2025, chance.randrange(2038, 2400))
    ]
    for zone in ["Europe/Dublin", "America/Nuuk", "Australia/Lord_Howe", "America/Santiago", "Africa/Cairo"]:
        cases += [(local, zone) for year in (2024, 2071) for local in around_changes(ZoneInfo(zone), year)]
    body = "text,date,timezone\n" + "".join(f"a,{local},{zone}\n" for local, zone in cases)
    assert times(daemon, name, body.encode()) == ([utc(*case) for case in cases], [])


@pytest.mark.parametrize(
    ("written", "zone", "tz", "expected"),
    [
        ("10:00", "", "America/Mexico_City", "16:00"),
        ("10:00", "", "Asia/Almaty", "05:00"),
        ("10:00", "", "JST", "01:00"),
        ("10:00", "", "GMT-3", "13:00"),
        ("10:00", "+0545", None, "04:15"),
        ("10:00", "UTC-04:00", None, "14:00"),
        ("10:00", "PDT", None, "17:00"),
        ("10:00", "+0545", "UTC", "10:00"),
        ("10:00Z", "+0545", None, "10:00"),
        ("10:00 CST", "", "Asia/Taipei", "02:00"),
        ("10:00 CST", "", "America/Chicago", "16:00"),
        ("10:00 CST", "", "-06:00", "16:00"),
        ("10:00 CST", "+0800", None, "02:00"),
        ("10:00 +0800 CST", "", None, "02:00"),
        ("10:00 IST", "Europe/Dublin", None, "09:00"),
        ("10:00 IST", "", "Asia/Kolkata", "04:30"),
        ("10:00 PST", "", "Asia/Manila", "02:00"),
        ("10:00 PST", "+0800", None, "02:00"),
        ("10:00 PST", "", "+08:00", "18:00"),
        ("10:00 CDT", "", "America/New_York", "15:00"),
    ],
)
def test_the_zone_of_a_time(daemon, name, written, zone, tz, expected):
    table = f"text,created_at,Time Zone\na,2025-06-10 {written},{zone}\n".encode()
    records = [{"text": "a", "created_at": f"2025-06-10 {written}", "timezone": zone}]
    assert times(daemon, name, table, tz=tz) == ([f"2025-06-10T{expected}:00Z"], [])
    assert times(daemon, f"{name}-json", records, tz=tz) == ([f"2025-06-10T{expected}:00Z"], [])


def test_a_date_a_clock_and_a_zone_are_one_time(daemon, name):
    records = [{"date": "2025-06-10", "time": "01:15:00", "timezone": "+0300", "tweet": "a"}]
    assert times(daemon, name, records) == (["2025-06-09T22:15:00Z"], [])


def test_a_time_named_as_utc_ignores_its_authors_zone(daemon, name):
    body = b"text,created_utc,timezone\na,2025-06-10 10:00,Asia/Tokyo\n"
    assert times(daemon, name, body)[0] == ["2025-06-10T10:00:00Z"]


@pytest.mark.parametrize("zone", ["Middle Earth", "-300", "../../../etc/passwd", "Europe"])
def test_a_zone_that_is_not_understood_is_named(daemon, name, zone):
    (warning,) = times(daemon, name, f"text,date,tz\na,2025-06-10 10:00,{zone}\n".encode())[1]
    assert f"`{zone}`" in warning


@pytest.mark.parametrize("query", [{}, {"tz": "Europe/Berlin"}, {"tz": "UTC", "on_error": "skip"}])
@pytest.mark.parametrize("letters", ["CST", "IST", "AST"])
def test_a_shared_abbreviation_is_refused_by_name(daemon, name, letters, query):
    body = f"text,date\na,2025-06-10 10:00 {letters}\n"
    problem = daemon.post(f"/v1/corpora/{name}/documents", data=body, params=query).json()
    assert (problem["code"], problem["field"]) == ("ambiguous_zone", "tz") and letters in problem["detail"]


def test_a_timeline_follows_tzdata(daemon, name):
    stamps = ["2025-06-10T05:30:00Z", "2025-06-10T06:30:00Z"]
    daemon.upload(name, [{"x": n, "timestamp": stamps[n % 2]} for n in range(6)])
    model = daemon.fit(name, k=2)
    rows = daemon.items(f"{model}/timeline", interval="day", tz="America/Mexico_City", layout="wide")
    assert [row["time"] for row in rows] == ["2025-06-09T06:00:00Z", "2025-06-10T06:00:00Z"]
