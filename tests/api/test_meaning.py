"""Models, monitors and calls that go by an encoder's vectors as well as by words."""

import random
import shutil

import numpy as np
import pytest
from support import encoders, tiny_encoder
from support.daemon import Daemon, eventually
from support.samples import THEMES, themed

SPANISH = "no me han devuelto la maleta y el vuelo de las {} sale con mucho retraso"

# No content word is shared within a group.
PARAPHRASES = {
    "luggage": [
        "My suitcase never came",
        "They lost our bags",
        "Where is the missing luggage?",
        "Still waiting at the carousel for baggage",
        "Someone misplaced a checked duffel",
    ],
    "food": [
        "The sandwich was stale",
        "Dinner tasted awful",
        "Such a delicious meal",
        "Cold soup and soggy bread",
        "They ran out of snacks to eat",
    ],
    "money": [
        "I want a refund",
        "You charged my credit card twice",
        "Please reimburse the payment",
        "Give me the money back",
        "This fee on the bill is wrong",
    ],
}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders")
    tiny_encoder.make(folder / "tiny")
    tiny_encoder.make(folder / "other" / "tiny", seed=1)
    tiny_encoder.make(folder / "polyglot", seed=2, multilingual=True)
    return folder


@pytest.fixture(scope="module")
def daemon(tiny):
    with Daemon("--encoder", tiny / "tiny") as running:
        yield running


def partition(labels):
    groups = {}
    for place, label in enumerate(labels):
        groups.setdefault(label, []).append(place)
    return sorted(groups.values())


def assert_finds_themes(daemon, model, documents):
    found = daemon.clusters_of(model, [document["id"] for document in documents])
    assert partition(found) == partition(document["theme"] for document in documents)


def encoded_so_far(daemon):
    lines = daemon.get("/metrics").text.splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("kindred_texts_encoded_total"))


def refusal(daemon, name, **spec):
    reply = daemon.post(f"/v1/corpora/{name}/models", json=spec, params={"wait": 60})
    return reply.json()["error"] if reply.ok else reply.json()


def spanish(count):
    return [{"id": f"s{number}", "text": SPANISH.format(number)} for number in range(count)]


def test_auto_takes_the_encoder_and_other_algorithms_ask_for_it(daemon, name):
    documents = themed()
    daemon.upload(name, documents)
    for spec, expected in [
        ({}, "tiny"),
        ({"features": {"encoder": "none"}}, "none"),
        ({"features": {"weighting": "tfidf"}}, None),
        ({"algorithm": "kmeans"}, None),
        ({"algorithm": "spherical_kmeans", "features": {"encoder": "auto"}}, "tiny"),
        ({"algorithm": "gmm", "features": {"encoder": "tiny", "svd": 3}}, "tiny"),
        ({"algorithm": "agglomerative", "features": {"encode_sample": "all"}}, "tiny"),
    ]:
        model = daemon.fit(name, k=3, **spec)
        resource = daemon.read(model)
        assert resource["spec"]["features"].get("encoder") == expected
        assert ("encoded" in resource["features"]) == (expected == "tiny")
        assert_finds_themes(daemon, model, documents)
        again = daemon.fit(name, **resource["spec"])
        assert daemon.items(f"{again}/assignments") == daemon.items(f"{model}/assignments")


def test_with_all_encoded_the_matrix_is_the_encoder_s_vectors(daemon, name):
    documents = themed(30)
    daemon.upload(name, documents)
    job = daemon.run_job(f"/v1/corpora/{name}/vectorizations", {"features": {"encoder": "tiny"}})
    path = f"/v1/vectorizations/{job['vectorization']}"
    lines = [line for line in daemon.get(f"{path}/matrix").text.splitlines() if not line.startswith("%")]
    matrix = np.zeros([int(size) for size in lines[0].split()[:2]])
    for row, column, value in map(str.split, lines[1:]):
        matrix[int(row) - 1, int(column) - 1] = value
    reply = daemon.call(
        "POST", "/v1/embeddings", json={"input": [document["text"] for document in documents]}
    )
    assert matrix == pytest.approx(np.array([item["embedding"] for item in reply["data"]]), abs=0.01)
    model = daemon.fit(name, k=3, vectorization=job["vectorization"])
    assert_finds_themes(daemon, model, documents)
    assert daemon.call("POST", f"{model}/predict", json=documents[:3])["items"][0]["cluster"] is not None


@pytest.mark.parametrize("sample", [100, "all"])
def test_a_sample_places_the_rest_whatever_the_order_or_the_cache(daemon, tiny, name, sample):
    documents = themed(900, seed=7)
    spec = {"k": 3, "features": {"encode_sample": sample}}
    daemon.upload(name, documents)
    model = daemon.fit(name, **spec)
    distinct = len({document["text"] for document in documents})
    assert daemon.read(model)["features"]["encoded"] == (distinct if sample == "all" else sample)
    assert_finds_themes(daemon, model, documents)
    expected = {item["id"]: item for item in daemon.items(f"{model}/assignments")}

    before = encoded_so_far(daemon)
    second = daemon.fit(name, **spec)
    daemon.run_job(f"{second}/cuts", {"k": 2})
    daemon.read(f"{second}/projection", sample=50)
    assert encoded_so_far(daemon) == before
    assert daemon.items(f"{second}/assignments") == list(expected.values())

    for some in (documents, documents[:1]):
        for item in daemon.call("POST", f"{model}/predict", json=some)["items"]:
            assert (item["cluster"], item["score"]) == (
                expected[item["id"]]["cluster"],
                expected[item["id"]]["score"],
            )
    with Daemon("--encoder", tiny / "tiny", "--threads", 3) as fresh:
        fresh.upload("c", random.Random(0).sample(documents, len(documents)))
        assert {item["id"]: item for item in fresh.items(fresh.fit("c", **spec) + "/assignments")} == expected


@pytest.mark.heavy
@pytest.mark.parametrize("texts", [1, 30])
def test_many_copies_of_few_texts_stay_within_the_estimate(tmp_path, texts):
    wide = tiny_encoder.make(tmp_path / "wide", hidden_size=1536, num_hidden_layers=1)
    documents = [{**document, "id": n} for n, document in enumerate(themed(30)[:texts] * (90_000 // texts))]
    with Daemon("--encoder", wide, "--threads", 2, checked=False) as daemon:
        daemon.upload("c", documents)
        before = daemon.memory_mb("VmRSS")
        job = daemon.run_job("/v1/corpora/c/models", {"k": min(texts, 3)})
        assert daemon.memory_mb() - before < job["estimated_memory"] / 2**20
        model = f"/v1/models/{job['model']}"
        fitted = daemon.clusters_of(model, [document["id"] for document in documents[:texts]])
        assert partition(fitted) == partition([document["theme"] for document in documents[:texts]])
        predicted = daemon.call("POST", f"{model}/predict", json=documents[:texts])["items"]
        assert [item["cluster"] for item in predicted] == fitted


def test_one_call_uses_it_and_a_text_needs_something_to_read(daemon):
    documents = [
        *themed(30),
        {"id": "link", "text": "https://example.com/a @user"},
        {"id": "stop", "text": "it is"},
    ]
    reply = daemon.call("POST", "/v1/cluster", json={"documents": documents, "k": 3})
    assert reply["spec"]["features"]["encoder"] == "tiny"
    assert [item.get("reason") for item in reply["assignments"][-2:]] == ["no_terms", None]


def test_an_english_encoder_is_kept_from_other_languages(daemon, tiny, name):
    chinese = [{"id": f"z{number}", "text": f"我的行李还没有到{number}航班晚点"} for number in range(40)]
    for corpus, documents in ((name, themed(10) + spanish(40)), (name + "-zh", chinese)):
        daemon.upload(corpus, documents)
        resource = daemon.read(daemon.fit(corpus, k=2))
        assert resource["spec"]["features"]["encoder"] == "none"
        assert any("pull multilingual" in warning for warning in resource["warnings"])
        assert refusal(daemon, corpus, features={"encoder": "tiny"})["code"] == "encoder_unsuited"

    english = [{**document, "text": "i " + document["text"]} for document in themed(90)]
    daemon.upload(name + "-few", english + spanish(5))
    resource = daemon.read(daemon.fit(name + "-few", k=3))
    assert resource["features"]["encoded"] == len({document["text"] for document in english})
    assert any(warning.startswith("5 texts are not in English") for warning in resource["warnings"])

    with Daemon("--encoder", f"{tiny / 'polyglot'},{tiny / 'tiny'}") as both:
        for corpus, documents, expected in (("a", english, "tiny"), ("b", english + spanish(30), "polyglot")):
            both.upload(corpus, documents)
            assert both.read(both.fit(corpus, k=3))["spec"]["features"]["encoder"] == expected


def test_a_language_without_a_list_of_stop_words_is_not_taken_for_english(daemon, tiny, name):
    czech = [f"kufr {number} nedorazil do Prahy a nikdo mi nezvedá telefon" for number in range(40)]
    daemon.upload(name, czech)
    assert daemon.read(daemon.fit(name))["spec"]["features"]["encoder"] == "none"
    with Daemon("--encoder", f"{tiny / 'tiny'},{tiny / 'polyglot'}") as both:
        both.upload("c", czech)
        assert both.read(both.fit("c"))["spec"]["features"]["encoder"] == "polyglot"


def test_emoji_that_the_encoder_does_not_know_are_placed_by_words(daemon, name):
    faces = [
        {"id": f"{face}{count}", "text": face * count, "theme": face}
        for face in "😀😡"
        for count in range(1, 9)
    ]
    daemon.upload(name, faces)
    model = daemon.fit(name, k=2)
    resource = daemon.read(model)
    assert resource["spec"]["features"]["encoder"] == "none"
    assert not any("English" in warning for warning in resource["warnings"])
    assert_finds_themes(daemon, model, faces)

    words = themed(30)
    daemon.upload(name, words)
    model = daemon.fit(name, k=5)
    assert daemon.read(model)["features"]["encoded"] == len({document["text"] for document in words})
    assert daemon.call("POST", f"{model}/predict", json=["🎉"])["items"][0]["reason"] == "no_terms"


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"features": {"encoder": "absent"}}, "encoder"),
        ({"features": {"encoder": "tiny", "weighting": "binary"}}, "weighting"),
        ({"features": {"encoder": "auto", "standardize": True}}, "standardize"),
        ({"features": {"encoder": "none", "encode_sample": 500}}, "encode_sample"),
        ({"features": {"encode_sample": "most"}}, "encode_sample"),
        ({"features": {"encode_sample": 5}}, "encode_sample"),
        ({"features": {"encoder": "tiny", "source": "fields"}}, "encoder"),
        ({"algorithm": "topics", "features": {"encoder": "tiny"}}, "encoder"),
    ],
)
def test_contradictions_are_named(daemon, name, spec, field):
    daemon.upload(name, themed(12))
    assert refusal(daemon, name, **spec)["field"] == f"features.{field}"


@pytest.mark.concurrent
def test_a_monitor_assigns_small_and_large_uploads(daemon, name):
    documents = [{**document, "timestamp": 1700000000000} for document in themed(700, seed=3)]
    monitor = f"/v1/monitors/{name}"
    daemon.upload(name, documents[:150])
    daemon.call("PUT", monitor, json={"corpus": name, "refit": "manual", "model": {"k": 3}})
    daemon.run_job(f"{monitor}/refits", None)
    assert daemon.read(monitor)["spec"]["features"]["encoder"] == "tiny"
    daemon.upload(name, documents[150:160])
    before = encoded_so_far(daemon)
    daemon.upload(name, documents[160:])
    assert encoded_so_far(daemon) == before
    found = daemon.clusters_of(monitor, [document["id"] for document in documents])
    pairs = {
        (document["theme"], cluster)
        for document, cluster in zip(documents, found, strict=True)
        if cluster >= 0
    }
    assert len(pairs) == len(THEMES)
    assert found.count(-1) < 35


@pytest.mark.concurrent
def test_a_fit_that_is_encoding_holds_nothing_up_and_can_be_cancelled(tmp_path):
    slow = tiny_encoder.make(tmp_path / "slow", num_hidden_layers=24, intermediate_size=1024)
    pick, count = random.Random(0), 4000
    with Daemon("--encoder", slow, "--workers", 1, "--threads", 2) as daemon:
        daemon.upload("c", [" ".join(pick.choices(tiny_encoder.WORDS, k=70)) for _ in range(count)])
        spec = {"features": {"encode_sample": "all"}}
        job = "/v1/jobs/" + daemon.call("POST", "/v1/corpora/c/models", json=spec)["id"]
        eventually(lambda: daemon.read(job)["stage"] == "encoding")
        for corpus in ("c", "other"):
            assert daemon.upload(corpus, themed(9))["added"] == 9
            assert daemon.read(f"/v1/corpora/{corpus}/documents/d0")["id"] == "d0"
        assert daemon.read(job)["stage"] == "encoding"
        daemon.call("POST", f"{job}/cancel")
        assert daemon.read(job, wait=60)["state"] == "cancelled"
        assert encoded_so_far(daemon) < count / 2
        assert daemon.items("/v1/corpora/c/models") == []
        daemon.fit("other", k=3)


@pytest.mark.parametrize(
    ("replacement", "code"), [("none", "encoder_missing"), ("other/tiny", "encoder_changed")]
)
def test_without_its_encoder_a_result_is_read_but_predicts_nothing(tiny, replacement, code):
    secret = [
        {"id": f"x{number}", "text": "zanzibarite bag", "timestamp": 1700000000000} for number in range(9)
    ]
    with Daemon("--encoder", tiny / "tiny") as daemon:
        daemon.upload("c", themed() + secret)
        daemon.call("PUT", "/v1/monitors/m", json={"corpus": "c", "refit": "manual"})
        daemon.run_job("/v1/monitors/m/refits", None)
        paths = [daemon.fit("c", k=3), "/v1/monitors/m"]
        before = [(daemon.items(f"{path}/clusters"), daemon.items(f"{path}/assignments")) for path in paths]
        daemon.stop()
        daemon.flags = ["--encoder", "none" if replacement == "none" else str(tiny / replacement)]
        daemon.start()
        for path, expected in zip(paths, before, strict=True):
            assert (daemon.items(f"{path}/clusters"), daemon.items(f"{path}/assignments")) == expected
            assert any("`tiny`" in warning for warning in daemon.read(path)["warnings"])
            reply = daemon.post(f"{path}/predict", json=["lost bag"])
            assert (reply.status_code, reply.json()["code"]) == (409, code)

        daemon.call("DELETE", "/v1/corpora/c/documents", params={"q": "zanzibarite"})
        assert not any("zanzibarite" in daemon.get(f"{path}/clusters").text for path in paths)
        daemon.upload("c", [{**themed()[-1], "id": "new"}])
        assert daemon.clusters_of("/v1/monitors/m", ["new"]) == [-1]
        daemon.run_job("/v1/monitors/m/refits", None)
        assert eventually(lambda: daemon.clusters_of("/v1/monitors/m", ["new"]) != [-1])
        assert daemon.read("/v1/monitors/m")["warnings"] == []


def test_a_deleted_document_s_pieces_leave_the_map(daemon, name):
    def scores():
        """By a cut, which is stored without what was deleted at once."""
        cut = daemon.run_job(f"{model}/cuts", {"k": 2})["model"]
        probes = [documents[0]["text"] + " 7", *(document["text"] for document in documents)]
        return [
            item["score"] for item in daemon.call("POST", f"/v1/models/{cut}/predict", json=probes)["items"]
        ]

    # Digits are pieces but not terms, so only the map knows them.
    documents = themed(300)
    daemon.upload(name, documents)
    daemon.upload(
        name, [{"text": document["text"] + " 7", "secret": "yes"} for document in themed(90, seed=5)]
    )
    model = daemon.fit(name, k=3, features={"encode_sample": 100})
    before = scores()
    daemon.call("DELETE", f"/v1/corpora/{name}/documents", params={"where.secret": "yes"})
    after = scores()
    assert after[0] != before[0]
    assert after[1:] == before[1:]


def test_the_same_files_under_another_name_will_do(tiny, tmp_path):
    shutil.copytree(tiny / "tiny", tmp_path / "renamed")
    with Daemon("--encoder", tiny / "tiny") as daemon:
        daemon.upload("c", themed())
        model = daemon.fit("c", k=3)
        expected = daemon.call("POST", f"{model}/predict", json=themed(9))
        daemon.stop()
        daemon.flags = ["--encoder", str(tmp_path / "renamed")]
        daemon.start()
        assert daemon.call("POST", f"{model}/predict", json=themed(9)) == expected


@pytest.mark.heavy
def test_paraphrases_meet_without_a_shared_word():
    documents = [
        {"id": f"{theme}{number}", "text": text, "theme": theme}
        for theme, texts in PARAPHRASES.items()
        for number, text in enumerate(texts)
    ]
    with Daemon("--encoder", encoders.pulled()) as daemon:
        daemon.upload("c", documents)
        model = daemon.fit("c", k=3)
        assert_finds_themes(daemon, model, documents)
        items = daemon.call("POST", f"{model}/predict", json=["The backpack vanished", "Inedible pasta"])[
            "items"
        ]
        assert [item["cluster"] for item in items] == daemon.clusters_of(model, ["luggage0", "food0"])
