"""POST /v1/embeddings, through OpenAI's own client where it can be."""

import json
import random

import numpy as np
import openai
import pytest
from support import docs, tiny_encoder
from support.daemon import Daemon, eventually
from support.encoders import pulled
from support.wire import Wire, log_lines, metric

PATH = "/v1/embeddings"
TEXTS = ["Lost my bag", "still on hold, no answer", "", "Gepäck weg \0 🧳"]


@pytest.fixture(scope="module")
def encoding(tiny):
    with Daemon("--encoder", tiny) as daemon:
        yield daemon


def client(daemon, key="unused"):
    direct = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=daemon.url + "/v1", api_key=key, max_retries=0, http_client=direct)


def vectors(reply):
    return np.array([item.embedding for item in reply.data], np.float32)


def test_floats_and_base64_are_the_same_unit_vectors(encoding, tiny):
    embed = client(encoding).embeddings.create
    (encoder,) = encoding.items("/v1/encoders")
    reply = embed(input=TEXTS, model=tiny.name)
    assert reply.model == tiny.name and [item.index for item in reply.data] == [0, 1, 2, 3]
    assert vectors(reply).shape == (4, encoder["dimensions"])
    assert np.allclose(np.linalg.norm(vectors(reply), axis=1), 1, atol=1e-5)
    floats = embed(
        input=TEXTS, model=tiny.name, encoding_format="float", user="a", dimensions=encoder["dimensions"]
    )
    assert np.array_equal(vectors(floats), vectors(reply))
    assert encoding.items("/v1/corpora") == encoding.items("/v1/jobs") == []


def test_the_vectors_are_those_of_a_forward_pass_in_floats(encoding, tiny):
    texts = [" ".join(tiny_encoder.WORDS[start : start + 5]) for start in range(0, 15, 3)]
    reply = client(encoding).embeddings.create(input=texts, model=tiny.name)
    assert np.sum(vectors(reply) * tiny_encoder.reference(tiny, texts), axis=1).min() > 0.995
    assert reply.usage.prompt_tokens == len(texts) * (5 + 2)  # with [CLS] and [SEP]


def test_a_list_gives_what_each_of_its_texts_gives_alone(encoding):
    draw = random.Random(1)
    words = " ".join(TEXTS).split()
    texts = [" ".join(draw.choices(words, k=draw.randrange(30))) for _ in range(20)]
    together = encoding.call("POST", PATH, json={"input": texts})
    alone = [encoding.call("POST", PATH, json={"input": text}) for text in texts]
    assert [item["embedding"] for item in together["data"]] == [one["data"][0]["embedding"] for one in alone]
    tokens = sum(one["usage"]["prompt_tokens"] for one in alone)
    assert together["usage"] == {"prompt_tokens": tokens, "total_tokens": tokens}


def test_a_long_text_is_cut_off(encoding):
    reply = encoding.call("POST", PATH, json={"input": "bag " * 5000})
    assert reply["usage"]["total_tokens"] == encoding.items("/v1/encoders")[0]["max_tokens"]


@pytest.mark.parametrize(
    "body, status, complaint",
    [
        ({}, 422, "`input`"),
        ({"input": []}, 422, "`input`"),
        ({"input": ["a", None]}, 422, "list of strings"),
        ({"input": [1, 2]}, 422, "token arrays"),
        ({"input": [[1, 2]]}, 422, "token arrays"),
        ({"input": "a", "dimensions": 3}, 422, "`dimensions`"),
        ({"input": "a", "encoding_format": "int8"}, 422, "base64"),
        ({"input": "a", "model": "absent"}, 422, "Choose from: tiny"),
        ({"input": "a", "modle": "tiny"}, 422, "`modle`"),
        ({"input": ["a"] * 2049}, 413, "2048"),
    ],
)
def test_refusals(encoding, body, status, complaint):
    refusal = encoding.post(PATH, json=body)
    assert refusal.status_code == status and complaint in refusal.json()["detail"]


def test_the_read_key_will_do(tiny):
    with Daemon("--encoder", tiny, "--api-key", "all", "--read-key", "reader") as daemon:
        assert len(client(daemon, "reader").embeddings.create(input="bag", model=tiny.name).data) == 1
        with pytest.raises(openai.AuthenticationError):
            client(daemon, "wrong").embeddings.create(input="bag", model=tiny.name)


def test_the_manual(encoding):
    (printed,) = docs.run("docs/meaning.md", encoding)
    assert printed.startswith('["tiny",') and len(printed.splitlines()) == 3


@pytest.mark.heavy
def test_a_pretrained_encoder_knows_a_paraphrase_and_too_many_tokens_are_refused():
    with Daemon("--encoder", pulled()) as daemon:
        texts = ["My suitcase never came", "lost bag", "Two hours on hold"]
        suitcase, bag, hold = vectors(client(daemon).embeddings.create(input=texts, model=pulled().name))
        assert suitcase @ bag > suitcase @ hold + 0.2
        refusal = daemon.post(PATH, json={"input": ["a " * 200] * 2000})
    assert (refusal.status_code, refusal.json()["code"]) == (413, "too_many_tokens")


@pytest.mark.heavy
def test_a_call_stops_when_its_client_leaves():
    body = json.dumps({"input": [f"{number} " + "a " * 140 for number in range(2000)]}).encode()
    with Daemon("--encoder", pulled(), "--threads", 1) as daemon:
        before = metric(daemon, "process_cpu_seconds_total")
        with Wire(daemon) as wire:
            wire.begin("POST", PATH, {"Content-Length": len(body)}).send(body)
            eventually(lambda: metric(daemon, "process_cpu_seconds_total") > before + 0.3, pause=0.1)
        (line,) = eventually(lambda: [line for line in log_lines(daemon) if line.get("path") == PATH])
    assert (line["status"], line["bytes"]) == (499, 0)
