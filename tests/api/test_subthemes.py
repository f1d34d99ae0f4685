"""Sub-themes, on texts whose two levels are known by construction."""

import collections
import random

import pytest
from support import replay
from support.daemon import Daemon

THEMES = {
    "luggage": {
        "lost": "lost missing vanished tracing search whereabouts mislaid stolen locate",
        "damaged": "broken handle wheel cracked zipper torn dented ripped smashed",
        "fees": "fee charge overweight dollars expensive paid price surcharge receipt",
    },
    "coffee": {"coffee": "espresso roast latte beans barista grinder mug aroma brew foam crema kettle"},
}
SHARED = {"luggage": "luggage suitcase baggage", "coffee": "coffee cafe morning"}


def mentions(count, prefix="d", seed=0):
    pick, kinds = random.Random(seed), [(theme, part) for theme in THEMES for part in THEMES[theme]]
    made = []
    for n in range(count):
        theme, part = kinds[n % len(kinds)]
        words = pick.sample(SHARED[theme].split(), 2) + pick.sample(THEMES[theme][part].split(), 4)
        pick.shuffle(words)
        made.append(
            {"id": f"{prefix}{n}", "text": " ".join(words), "theme": theme, "part": part, "odd": n % 7 % 2}
        )
    return made


@pytest.fixture(scope="module")
def daemon():
    with Daemon() as running:
        yield running


def by_theme(daemon, corpus, documents):
    """The path of each theme's cluster, in a model that has one for each."""
    daemon.upload(corpus, documents)
    model = daemon.fit(corpus, algorithm="groups", params={"field": "theme"})
    return {item["label"]: f"{model}/clusters/{item['id']}" for item in daemon.items(f"{model}/clusters")}


def members(daemon, cluster, **query):
    """Each sub-theme's documents, having checked that its list agrees with them."""
    page, found = daemon.read(f"{cluster}/subthemes", **query), {}
    for item in page["items"]:
        listed = found[item["id"]] = daemon.items(f"{cluster}/documents", subtheme=item["id"], **query)
        assert len(listed) == item["size"]
        assert {example["id"] for example in item["examples"]} <= {row["id"] for row in listed}
        assert bool(item["examples"]) == bool(listed)
    strays = daemon.items(f"{cluster}/documents", subtheme="unassigned", **query)
    together = [row["id"] for listed in [*found.values(), strays] for row in listed]
    assert sorted(together) == sorted(row["id"] for row in daemon.items(f"{cluster}/documents", **query))
    assert (page["documents"], page["unassigned"]) == (len(together), len(strays))
    return found


def parts_of(found):
    return {id: {row["fields"]["part"] for row in rows} for id, rows in found.items()}


def test_a_broad_cluster_opens_into_its_parts_named_by_their_own_words(daemon):
    cluster = by_theme(daemon, "broad", mentions(400))["luggage"]
    parts = parts_of(members(daemon, cluster))
    assert sorted(map(list, parts.values())) == [["damaged"], ["fees"], ["lost"]]
    for item in daemon.items(f"{cluster}/subthemes"):
        own = set(THEMES["luggage"][min(parts[item["id"]])].split())
        assert own & set(item["label"].lower().split())
        assert item["terms"][0]["term"] in own


@pytest.mark.parametrize("count", [8, 400, 4000])
def test_a_cluster_that_is_one_thing_has_one(daemon, count):
    cluster = by_theme(daemon, f"one{count}", mentions(count))["coffee"]
    (only,) = daemon.items(f"{cluster}/subthemes")
    assert (only["label"], only["size"], only["share"]) == ("coffee", count // 4, 1)


def test_a_filter_changes_counts_and_examples_but_not_ids(daemon):
    cluster = by_theme(daemon, "filtered", mentions(400))["luggage"]
    whole = members(daemon, cluster)
    for id, rows in members(daemon, cluster, **{"where.odd": 1}).items():
        assert rows == [row for row in whole[id] if row["fields"]["odd"] == 1]
    assert sorted(map(bool, members(daemon, cluster, q="zipper").values())) == [False, False, True]


def test_pages_go_from_the_most_typical_down(daemon):
    documents = by_theme(daemon, "paged", mentions(400))["luggage"] + "/documents"
    rows = daemon.items(documents, subtheme=1)
    assert daemon.items(documents, subtheme=1, limit=7) == rows
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)


def test_members_beyond_the_sample_are_placed(daemon):
    cluster = by_theme(daemon, "large", mentions(4800))["luggage"]
    assert [item["size"] for item in daemon.items(f"{cluster}/subthemes")] == [1200] * 3


def test_ids_last_through_a_restart():
    with Daemon() as daemon:
        cluster = by_theme(daemon, "kept", mentions(400))["luggage"]
        before = daemon.items(f"{cluster}/subthemes")
        daemon.stop()
        daemon.start()
        assert daemon.items(f"{cluster}/subthemes") == before


def test_deleted_words_go_and_ids_stay(daemon):
    documents = mentions(400)
    secret = [document for document in documents if document["part"] == "lost"][1:]
    for document in secret:
        document["text"] += " zanzibars"
    documents[0]["text"] += " zanzibar"
    cluster = by_theme(daemon, "erased", documents)["luggage"]
    before = parts_of(members(daemon, cluster))
    assert "zanzibars" in daemon.get(f"{cluster}/subthemes").text
    for document in secret:
        daemon.call("DELETE", f"/v1/corpora/erased/documents/{document['id']}")
    assert "zanzibars" not in daemon.get(f"{cluster}/subthemes").text.lower()
    assert parts_of(members(daemon, cluster)) == before
    for document in documents:
        if document["theme"] == "luggage" and document not in secret:
            daemon.call("DELETE", f"/v1/corpora/erased/documents/{document['id']}")
    left = daemon.items(f"{cluster}/subthemes")
    assert [(item["size"], item["terms"], item["examples"]) for item in left] == [(0, [], [])] * 3


def test_a_monitors_arrivals_join_the_sub_themes_that_it_has(daemon):
    monitor = replay.start(daemon, "live", model={"k": 1})
    assert members(daemon, f"{monitor}/clusters/unassigned") == {0: []}
    replay.feed(daemon, monitor, mentions(600))
    cluster = f"{monitor}/clusters/{daemon.items(f'{monitor}/clusters')[0]['id']}"
    before = members(daemon, cluster)
    daemon.upload("live", mentions(12, "new", seed=1))
    after = members(daemon, cluster)
    assert len(before) > 1 and parts_of(after) == parts_of(before)
    assert [len(after[id]) - len(before[id]) for id in before] == [3] * len(before)


def test_a_merged_cluster_is_divided_afresh(daemon):
    monitor = replay.start(daemon, "merged", model={"k": 4})
    replay.feed(daemon, monitor, mentions(600))
    kept, gone = (item["id"] for item in daemon.items(f"{monitor}/clusters")[:2])
    cluster = f"{monitor}/clusters/{kept}"
    assert len(members(daemon, cluster)) == 1
    daemon.call("POST", f"{monitor}/clusters/{gone}/merge", json={"into": kept})
    assert [len(parts) for parts in parts_of(members(daemon, cluster)).values()] == [1, 1]


def test_the_unassigned_have_sub_themes(daemon):
    documents = mentions(400)
    for document in documents:
        if document["theme"] == "luggage":
            del document["theme"]
    unassigned = by_theme(daemon, "strays", documents)["coffee"].rsplit("/", 1)[0] + "/unassigned"
    assert sorted(map(len, members(daemon, unassigned).values())) == [100] * 3


def test_fields_are_divided_too(daemon):
    pick = random.Random(0)
    rows = [
        {"id": n, "theme": "all", "part": n % 2, "x": pick.gauss(20 * (n % 2), 1), "y": pick.gauss(20 * (n % 2), 1)}
        for n in range(200)
    ]
    daemon.upload("table", rows)
    model = daemon.fit("table", k=1, features={"source": "fields", "fields": ["x", "y"]})
    assert collections.Counter(map(len, parts_of(members(daemon, f"{model}/clusters/0")).values())) == {1: 2}


@pytest.mark.parametrize("subtheme", ["3", "-1", "x"])
def test_an_unknown_sub_theme_is_named(daemon, subtheme):
    cluster = by_theme(daemon, "unknown", mentions(400))["luggage"]
    reply = daemon.get(f"{cluster}/documents", params={"subtheme": subtheme})
    assert (reply.status_code, reply.json()["code"]) == (404, "subtheme_not_found")


def related_themes(subjects, shades):
    """Each theme has words of its own, and some that it shares with the others of its subject."""
    pick = random.Random(0)

    def words(count, *name):
        stem = "".join("bcdfghjklmnpqrtvwxz"[n // 19] + "o" + "bcdfghjklmnpqrtvwxz"[n % 19] for n in name)
        return [stem + ending for ending in pick.sample([a + b for a in "aiou" for b in "bkp"], count)]

    return [
        {"id": f"{subject}.{shade}.{n}", "text": " ".join(words(5, subject) + words(4, subject, shade))}
        for subject in range(subjects)
        for shade in range(shades)
        for n in range(60)
    ]


def test_a_long_list_of_unrelated_themes_stays_long(daemon):
    daemon.upload("unrelated", related_themes(36, 1))
    assert daemon.read(daemon.fit("unrelated"))["k"] >= 36


def test_close_relatives_are_found_beneath_fewer_themes(daemon):
    daemon.upload("related", related_themes(12, 3))
    model, leaves = daemon.fit("related"), []
    clusters = daemon.items(f"{model}/clusters")
    for cluster in clusters:
        found = members(daemon, f"{model}/clusters/{cluster['id']}")
        leaves += [{row["id"].rsplit(".", 1)[0] for row in rows} for rows in found.values()]
    assert len(clusters) == 25
    assert [len(leaf) for leaf in leaves] == [1] * 36
