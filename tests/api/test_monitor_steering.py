"""A monitor's given themes, moves, splits and undo."""

import itertools
import random
import sqlite3

import pytest
from support import replay
from support.daemon import Daemon, eventually
from support.narrow_theme import with_narrow_theme
from support.streams import DAY, HOUR, MINUTE, START, THEMES, USUAL, Stream

FIVE = tuple(THEMES)
BAGS = {"label": "bags", "examples": [THEMES["baggage"]]}
MEALS = {"label": "meals", "examples": [THEMES["meal"]]}


def clusters(daemon, monitor, state="live"):
    return {item["id"]: item for item in daemon.items(f"{monitor}/clusters", state=state)}


def given(daemon, monitor):
    return {c["label"]: id for id, c in clusters(daemon, monitor).items() if c["origin"] == "given"}


def refit(daemon, monitor):
    daemon.run_job(f"{monitor}/refits", {})
    return replay.assignments(daemon, monitor)


def settle(daemon, monitor):
    eventually(lambda: not daemon.read(monitor)["refitting"])
    assert daemon.read(monitor)["error"] is None


def move(daemon, monitor, ids, cluster):
    return daemon.call("POST", f"{monitor}/clusters/{cluster}/documents", json={"ids": ids})["edit"]


def undo(daemon, monitor, edit):
    return daemon.delete(f"{monitor}/edits/{edit}")


def predict(daemon, monitor, text):
    return daemon.call("POST", f"{monitor}/predict", json=[text])["items"][0]["cluster"]


def with_themes(*themes, **params):
    return {"model": {"params": {"themes": list(themes), **params}}}


@pytest.fixture
def fed(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name)
    replay.feed(daemon, monitor, stream.take(300, FIVE))
    return stream, monitor, stream.ids(daemon, monitor)


def test_listed_themes_take_their_documents_and_others_are_found(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, **with_themes(BAGS, MEALS, {"label": "mortgage"}))
    themes = given(daemon, monitor)
    for day in range(3):
        replay.feed(daemon, monitor, stream.take(200, FIVE, START + day * DAY))
        ids = stream.ids(daemon, monitor)
        assert (ids["baggage"], ids["meal"], len(ids)) == (themes["bags"], themes["meals"], len(FIVE))
        assert given(daemon, monitor) == themes
    assert clusters(daemon, monitor)[themes["mortgage"]]["size"] == 0
    assert replay.events(daemon, monitor) == []


def test_a_closed_list_leaves_the_rest_unassigned(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, **with_themes(BAGS, MEALS, discover=False))
    themes = given(daemon, monitor)
    expected = {"baggage": themes["bags"], "meal": themes["meals"]}
    for day in range(2):
        replay.feed(daemon, monitor, stream.take(200, FIVE, START + day * DAY))
    daemon.upload(name, stream.take(50, FIVE, START + 2 * DAY))
    assert set(clusters(daemon, monitor, "all")) == set(themes.values())
    assert replay.assignments(daemon, monitor) == {
        id: expected.get(d["label"]) for id, d in stream.sent.items()
    }


def test_a_posted_theme_takes_its_documents_and_leaves_the_other_ids(daemon, fed):
    stream, monitor, before = fed
    reply = daemon.post(f"{monitor}/clusters", json=MEALS)
    theme = reply.json()
    assert (reply.status_code, theme["origin"], theme["label"]) == (201, "given", "meals")
    settle(daemon, monitor)
    assert stream.ids(daemon, monitor) == {**before, "meal": theme["id"]}
    assert daemon.read(reply.headers["Location"])["size"] == 60


def test_a_posted_narrow_theme_leaves_its_broad_neighbour(daemon, name):
    documents, narrow = with_narrow_theme()
    monitor = replay.start(daemon, name, window="30d")
    replay.feed(daemon, monitor, documents)
    before = replay.assignments(daemon, monitor)
    added = daemon.call("POST", f"{monitor}/clusters", json=narrow)["id"]
    daemon.run_job(f"{monitor}/refits", None)
    assert replay.assignments(daemon, monitor) == {
        one["id"]: added if "stroller" in one["text"] else before[one["id"]] for one in documents
    }


def test_a_keyword_takes_documents_from_a_named_cluster(daemon, fed):
    stream, monitor, ids = fed
    daemon.call("PATCH", f"{monitor}/clusters/{ids['meal']}", json={"label": "mine"})
    theme = daemon.call("POST", f"{monitor}/clusters", json={"label": "drinks", "keywords": ["coffee"]})["id"]
    settle(daemon, monitor)
    assigned = replay.assignments(daemon, monitor)
    assert {assigned[id] for id, d in stream.sent.items() if "coffee" in d["text"]} == {theme}
    assert clusters(daemon, monitor)[ids["meal"]]["size"]


def test_settings_and_posted_themes_live_side_by_side(daemon, name):
    monitor = replay.start(daemon, name, **with_themes(BAGS))
    daemon.call("POST", f"{monitor}/clusters", json=MEALS)
    themes = given(daemon, monitor)
    replay.feed(daemon, monitor, Stream().take(300, FIVE))
    read = daemon.read(monitor)
    assert read["model"] == with_themes(BAGS, discover=True)["model"]
    assert daemon.call("PUT", monitor, json=read) == read
    replay.start(daemon, name, **with_themes(BAGS))
    assert given(daemon, monitor) == themes
    replay.start(daemon, name, **with_themes({**MEALS, "keywords": ["tray"]}))
    assert given(daemon, monitor) == {"meals": themes["meals"]}
    replay.start(daemon, name)
    assert (given(daemon, monitor), daemon.read(monitor)["model"]) == ({}, {})


def test_a_theme_that_is_given_up_fades_and_its_documents_are_found_again(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, **with_themes(MEALS))
    replay.feed(daemon, monitor, stream.take(300, FIVE))
    ids = stream.ids(daemon, monitor)
    assert daemon.delete(f"{monitor}/clusters/{ids['delay']}").json()["code"] == "cluster_not_given"
    move(daemon, monitor, ["m0"], ids["meal"])
    assert daemon.delete(f"{monitor}/clusters/{ids['meal']}").status_code == 204
    settle(daemon, monitor)
    assert ids["meal"] in clusters(daemon, monitor, "faded")
    assert stream.ids(daemon, monitor)["meal"] not in ids.values()
    assert daemon.items(f"{monitor}/edits") == daemon.items(f"{monitor}/themes") == []


def test_an_example_counts_after_it_has_left_the_window(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, window="2d")
    replay.feed(daemon, monitor, stream.take(3, ("meal",)) + stream.take(90, USUAL, START + 9 * DAY))
    theme = daemon.call("POST", f"{monitor}/clusters", json={"label": "x7", "documents": ["m0", "m1", "m2"]})
    settle(daemon, monitor)
    replay.feed(daemon, monitor, stream.take(120, (*USUAL, "meal"), START + 10 * DAY))
    assert stream.ids(daemon, monitor)["meal"] == theme["id"]


def test_themes_can_be_given_to_another_monitor(daemon, name, fed):
    stream, monitor, _ = fed
    meals = [id for id, document in stream.sent.items() if document["label"] == "meal"][:4]
    daemon.call("POST", f"{monitor}/clusters", json={"label": "x7", "documents": meals, "keywords": ["tray"]})
    themes = daemon.items(f"{monitor}/themes")
    assert themes == [
        {"label": "x7", "examples": [stream.sent[id]["text"] for id in meals], "keywords": ["tray"]}
    ]
    other, second = Stream(1), replay.start(daemon, f"{name}-2", **with_themes(*themes))
    replay.feed(daemon, second, other.take(300, FIVE))
    assert other.ids(daemon, second)["meal"] == given(daemon, second)["x7"]


@pytest.mark.parametrize(
    ("theme", "code"),
    [
        ({"label": "Bags"}, "conflicting_themes"),
        ({"label": "cases", "examples": BAGS["examples"]}, "conflicting_themes"),
        ({"label": "the and of"}, "empty_theme"),
        ({"label": "cases", "documents": ["nobody"]}, "unknown_document"),
    ],
)
def test_a_theme_that_cannot_work_is_refused_by_name(daemon, name, theme, code):
    monitor = replay.start(daemon, name, **with_themes(BAGS))
    posted = daemon.post(f"{monitor}/clusters", json=theme).json()
    put = daemon.put(monitor, json={"corpus": name, **with_themes(BAGS, theme)}).json()
    assert [(reply["code"], theme["label"] in reply["detail"]) for reply in (posted, put)] == [
        (code, True)
    ] * 2
    assert list(given(daemon, monitor)) == ["bags"]


def test_documents_like_the_moved_ones_follow_and_come_back(daemon, name):
    pick, stream, monitor = random.Random(0), Stream(), replay.start(daemon, name, model={"k": 3})
    documents = stream.take(600)
    vouchers = [document["id"] for document in documents if document["label"] == "delay"][:20]
    for id in vouchers:
        stream.sent[id]["text"] = " ".join([*pick.sample(THEMES["delay"].split(), 2), "goodwill", "gesture"])
    replay.feed(daemon, monitor, documents)
    ids, before = stream.ids(daemon, monitor), replay.assignments(daemon, monitor)
    edit = move(daemon, monitor, vouchers[:5], ids["refund"])
    assert replay.assignments(daemon, monitor) == before | dict.fromkeys(vouchers[:5], ids["refund"])
    for _ in range(2):
        assert refit(daemon, monitor) == before | dict.fromkeys(vouchers, ids["refund"])
    assert predict(daemon, monitor, stream.sent[vouchers[-1]]["text"]) == ids["refund"]
    assert undo(daemon, monitor, edit).status_code == 204
    assert refit(daemon, monitor) == before


@pytest.mark.parametrize("target", ["meal", None])
def test_a_move_holds_whatever_happens_to_the_document(name, target):
    with Daemon() as daemon:
        stream, monitor = Stream(), replay.start(daemon, name)
        replay.feed(daemon, monitor, stream.take(300, FIVE))
        cluster = stream.ids(daemon, monitor).get(target)
        move(daemon, monitor, ["m0"], "unassigned" if cluster is None else cluster)

        def damage():
            daemon.stop()
            with sqlite3.connect(daemon.data_dir / "kindred.db") as database:
                database.execute("UPDATE monitor_pages SET checksum = 0")
            database.close()
            daemon.start()

        for change in (
            lambda: daemon.upload(name, [{"id": "m0", "likes": 1}], mode="update"),
            lambda: daemon.upload(name, [{**stream.sent["m0"], "text": THEMES["outage"]}]),
            lambda: (daemon.kill(), daemon.start()),
            damage,
            lambda: replay.start(daemon, name, model={"algorithm": "kmeans", "k": 2}),
        ):
            change()
            assert replay.assignments(daemon, monitor)["m0"] == refit(daemon, monitor)["m0"] == cluster


def test_an_erased_id_leaves_the_database(name):
    with Daemon() as daemon:
        stream, secrets = Stream(), ["moved-secret", "listed-secret", "posted-secret"]
        documents = stream.take(300, FIVE)
        daemon.upload(name, documents + [{**d, "id": id} for d, id in zip(documents, secrets, strict=False)])
        settings = with_themes({"label": "x7", "documents": [secrets[1], "m6"]})
        monitor = replay.start(daemon, name, **settings)
        daemon.call("POST", f"{monitor}/clusters", json={"label": "x8", "documents": [secrets[2]]})
        move(daemon, monitor, secrets[:1], 0)
        refit(daemon, monitor)
        for id in secrets:
            daemon.delete(f"/v1/corpora/{name}/documents/{id}")
        replay.start(daemon, name, **settings)
        assert daemon.read(monitor)["model"]["params"]["themes"] == [{"label": "x7", "documents": ["m6"]}]
        refit(daemon, monitor)
        daemon.stop()
        database = sqlite3.connect(daemon.data_dir / "kindred.db")
        assert [line for line in database.iterdump() if "secret'" in line or 'secret"' in line] == []
        database.close()
        daemon.start()


def test_edits_raise_no_spike(daemon, name):
    def spikes():
        return [event["cluster"] for event in replay.events(daemon, monitor) if event["type"] == "spike"]

    stream, monitor = Stream(), replay.start(daemon, name)
    replay.feed(daemon, monitor, stream.take(3000, FIVE, length=3 * DAY))
    ids, latest = stream.ids(daemon, monitor), list(stream.sent)[-80:]
    move(daemon, monitor, latest[:40], ids["meal"])
    replay.feed(daemon, monitor, stream.take(5, FIVE, START + 3 * DAY, 7 * MINUTE))
    assert spikes() == []
    daemon.upload(name, stream.take(80, ("outage",), START + 3 * DAY + HOUR, 10 * MINUTE))
    assert eventually(spikes, seconds=10) == [ids["outage"]]
    daemon.call("POST", f"{monitor}/clusters", json={"label": "x7", "documents": latest[40:]})
    settle(daemon, monitor)
    assert spikes() == [ids["outage"]]


def test_a_split_lasts_until_it_is_undone(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, model={"k": 1})
    replay.feed(daemon, monitor, stream.take(400, ("delay", *USUAL)))
    job = daemon.call("POST", f"{monitor}/clusters/0/split", json={"k": 3}, params={"wait": 60})
    (edit,) = daemon.items(f"{monitor}/edits")
    assert (edit["id"], edit["type"], edit["related"], edit["count"]) == (job["edit"], "split", [1, 2], 200)
    assert [(e["type"], e["related"]) for e in replay.events(daemon, monitor)] == [("split", [0])] * 2
    ids = stream.ids(daemon, monitor)
    assert (ids["delay"], predict(daemon, monitor, THEMES["refund"])) == (0, ids["refund"])
    replay.feed(daemon, monitor, stream.take(90, start=START + DAY))
    assert stream.ids(daemon, monitor) == ids
    later = move(daemon, monitor, ["m0"], 1)
    refusal = undo(daemon, monitor, edit["id"]).json()
    assert (refusal["code"], f"Edit {later} " in refusal["detail"]) == ("edit_in_use", True)
    assert undo(daemon, monitor, later).ok and undo(daemon, monitor, edit["id"]).ok
    assert set(replay.assignments(daemon, monitor).values()) == set(refit(daemon, monitor).values()) == {0}


@pytest.mark.parametrize("body", [{}, {"k": 2}])
def test_moved_documents_do_not_keep_the_rest_from_being_split(daemon, name, body):
    monitor = replay.start(daemon, name, model={"k": 1})
    texts = {
        "moved": THEMES["meal"],
        "lost": f"{THEMES['baggage']} lost",
        "torn": f"{THEMES['baggage']} torn",
    }
    documents = [{"id": f"{kind}{n}", "text": text} for kind, text in texts.items() for n in range(12)]
    replay.feed(daemon, monitor, documents)
    move(daemon, monitor, [f"moved{n}" for n in range(12)], 0)
    daemon.run_job(f"{monitor}/clusters/0/split", body)
    placed = replay.assignments(daemon, monitor)
    moved, lost, torn = ({placed[f"{kind}{n}"] for n in range(12)} for kind in texts)
    assert moved == {0} and sorted([*lost, *torn]) == [0, 1]


def test_copies_of_one_text_cannot_be_split(daemon, name):
    monitor = replay.start(daemon, name)
    replay.feed(daemon, monitor, [THEMES["meal"]] * 40)
    job = daemon.call("POST", f"{monitor}/clusters/0/split", json={}, params={"wait": 60})
    assert job["error"]["code"] == "cannot_split"


def test_merges_can_be_undone_in_any_order(daemon, fed):
    _, monitor, _ = fed
    before = replay.assignments(daemon, monitor)
    for order in itertools.permutations(range(3)):
        pairs = [(0, 1), (1, 2), (3, 2)]
        edits = [
            daemon.call("POST", f"{monitor}/clusters/{a}/merge", json={"into": b})["edit"] for a, b in pairs
        ]
        assert [edit["id"] for edit in daemon.items(f"{monitor}/edits", limit=2)] == edits[::-1]
        refit(daemon, monitor)
        assert all(undo(daemon, monitor, edits[place]).ok for place in order)
        assert {cluster["size"] for cluster in clusters(daemon, monitor).values()} == {60}
        assert replay.assignments(daemon, monitor) == refit(daemon, monitor) == before
    assert undo(daemon, monitor, edits[0]).json()["code"] == "edit_not_found"


def test_a_move_is_whole_or_not_at_all(daemon, fed):
    _, monitor, ids = fed
    before = replay.assignments(daemon, monitor)
    for wrong, code in (
        (["m0", "nobody"], "unknown_document"),
        ([], "invalid_option"),
        ([{}], "invalid_option"),
    ):
        assert (
            daemon.post(f"{monitor}/clusters/{ids['meal']}/documents", json={"ids": wrong}).json()["code"]
            == code
        )
    first, second = (move(daemon, monitor, ["m0", "m0"], ids[theme]) for theme in ("meal", "outage"))
    assert undo(daemon, monitor, first).json()["code"] == "edit_in_use"
    assert undo(daemon, monitor, second).ok and undo(daemon, monitor, first).ok
    assert replay.assignments(daemon, monitor) == before


def test_a_split_gives_the_subthemes_that_were_listed(daemon, name):
    stream, monitor = Stream(), replay.start(daemon, name, model={"k": 1})
    replay.feed(daemon, monitor, stream.take(400, ("delay", "delay", "baggage", *USUAL)))
    daemon.upload(name, stream.take(30, ["refund"], START + DAY))
    listed = sorted(item["size"] for item in daemon.items(f"{monitor}/clusters/0/subthemes"))
    daemon.run_job(f"{monitor}/clusters/0/split", {})
    assert sorted(item["size"] for item in daemon.items(f"{monitor}/clusters")) == listed == [96, 134, 200]


def test_given_themes_do_not_count_in_a_monitors_k(daemon, name):
    monitor = replay.start(daemon, name, model={"k": 1, "params": {"themes": [BAGS, MEALS]}})
    replay.feed(daemon, monitor, Stream().take(200, FIVE, START, HOUR))
    assert given(daemon, monitor).keys() == {"bags", "meals"} and len(clusters(daemon, monitor)) > 2
