"""The encoder's network: its vectors against a forward pass in floats, and the files that it refuses."""

import json
import os
import random
import struct
import subprocess

import numpy as np
import pytest
from support import encoders, tiny_encoder
from support.daemon import BINARY, Daemon

QUERY = "encoder.layer.1.attention.self.query.weight"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"

# Every length up to and past the limit, so that texts end in every lane and batches break in many places.
TEXTS = [" ".join(random.Random(n).choices(tiny_encoder.WORDS, k=n)) for n in range(1, 70)]


def serving(*folders, flags=(), env=None):
    return Daemon("--encoder", ",".join(map(str, folders)), *flags, env=env)


def embed(daemon, texts, folder):
    reply = daemon.call("POST", "/v1/embeddings", json={"input": texts, "model": folder.name})
    return np.array([item["embedding"] for item in reply["data"]])


def change(name, **members):
    def apply(folder):
        before = json.loads((folder / name).read_text()) if (folder / name).exists() else {}
        (folder / name).write_text(json.dumps({**before, **members}))

    return apply


def change_bytes(name, edit):
    return lambda folder: (folder / name).write_bytes(edit((folder / name).read_bytes()))


def change_weight(value, dtype="F32", name=QUERY):
    def apply(folder):
        tensors = tiny_encoder.read_tensors(folder)
        tensors[name].flat[-1] = value
        tiny_encoder.write_tensors(folder, tensors, dtype)

    return apply


def change_entry(**members):
    def edit(data):
        end = 8 + struct.unpack_from("<Q", data)[0]
        header = json.loads(data[8:end])
        header[QUERY].update(members)
        text = json.dumps(header).encode()
        return struct.pack("<Q", len(text)) + text + data[end:]

    return change_bytes("model.safetensors", edit)


def changed(folder, *changes):
    tiny_encoder.make(folder)
    for apply in changes:
        apply(folder)
    return folder


def assert_near(vectors, expected):
    assert np.linalg.norm(vectors - expected, axis=1).max() < 0.025


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"hidden_size": 39, "num_attention_heads": 3, "intermediate_size": 150, "num_hidden_layers": 3},
        {"hidden_size": 80, "num_attention_heads": 1, "intermediate_size": 17, "layer_norm_eps": 0.5},
        {"model_type": "xlm-roberta", "pad_token_id": 1},
    ],
)
def test_vectors_match_a_forward_pass_in_floats(tmp_path, config):
    folder = tiny_encoder.make(tmp_path / "tiny", seed=1, **config)
    with serving(folder) as daemon:
        assert_near(embed(daemon, TEXTS, folder), tiny_encoder.reference(folder, TEXTS))


@pytest.mark.parametrize("dtype", ["F16", "BF16"])
def test_weights_of_16_bits(tmp_path, tiny, dtype):
    folder = tiny_encoder.make(tmp_path / "halves")
    tiny_encoder.write_tensors(folder, tiny_encoder.read_tensors(folder), dtype)
    with serving(folder) as daemon:
        assert_near(embed(daemon, TEXTS, folder), tiny_encoder.reference(tiny, TEXTS))


@pytest.mark.parametrize("mode", [{"pooling_mode_cls_token": True}, {"pooling_mode": "cls"}])
def test_pooling_by_the_first_piece(tmp_path, mode):
    folder = changed(tmp_path / "first", change(POOLING, pooling_mode_mean_tokens=False, **mode))
    with serving(folder) as daemon:
        assert_near(embed(daemon, TEXTS, folder), tiny_encoder.reference(folder, TEXTS, lambda rows: rows[0]))


@pytest.mark.concurrent
def test_same_bits_in_any_batch_on_any_threads_and_without_vnni(tmp_path):
    folder = tiny_encoder.make(tmp_path / "wide", hidden_size=128, intermediate_size=512)
    with serving(folder, flags=["--threads", 1]) as daemon:
        alone = np.vstack([embed(daemon, [text], folder) for text in TEXTS])
    for threads, env in [(3, {}), (2, {"ONEDNN_MAX_CPU_ISA": "AVX2"})]:
        with serving(folder, flags=["--threads", threads], env=env) as daemon:
            assert (embed(daemon, TEXTS[::-1], folder)[::-1] == alone).all()


def test_onednn_starts_no_threads(tmp_path):
    folder = tiny_encoder.make(tmp_path / "wide", hidden_size=256, intermediate_size=1024)
    with serving(folder, env={"OMP_NUM_THREADS": "100"}) as daemon:
        tasks = f"/proc/{daemon.process.pid}/task"
        before = len(os.listdir(tasks))
        embed(daemon, TEXTS, folder)
        # A lane may start a thread for the request.
        assert len(os.listdir(tasks)) <= before + 1 < 100


def test_files_may_change_under_a_running_daemon(tmp_path):
    folder = tiny_encoder.make(tmp_path / "tiny")
    expected = tiny_encoder.reference(folder, TEXTS)
    with serving(folder) as daemon:
        os.truncate(folder / "model.safetensors", 0)
        assert_near(embed(daemon, TEXTS, folder), expected)


def test_the_fingerprint_follows_what_changes_vectors(tmp_path):
    variants = {
        "plain": [],
        "weight": [change_weight(0.5)],
        "embedding": [change_weight(0.5, name="embeddings.word_embeddings.weight")],
        "tokenizer": [change_bytes("tokenizer.json", lambda data: data.replace(b"luggage", b"baggage"))],
        "pooling": [change(POOLING, pooling_mode_mean_tokens=False, pooling_mode_cls_token=True)],
        "heads": [change("config.json", num_attention_heads=4)],
        "length": [change("sentence_bert_config.json", max_seq_length=20)],
        "prompt": [change(PROMPTS, prompts={"topic": "topic: "}, default_prompt_name="topic")],
        "lowered": [change("sentence_bert_config.json", do_lower_case=True)],
        "tiny-e5": [],
    }
    alike = {
        "renamed-e55": [change("config.json", transformers_version="9")],
    }
    folders = [changed(tmp_path / name, *changes) for name, changes in (variants | alike).items()]
    with serving(*folders) as daemon:
        found = {item["name"]: item["fingerprint"] for item in daemon.items("/v1/encoders")}
    assert len({found[name] for name in variants}) == len(variants)
    assert {found[name] for name in alike} == {found["plain"]}


def test_do_lower_case_comes_before_a_cased_tokenizer(tmp_path):
    with serving(changed(tmp_path / "cased", lower_before_a_cased_tokenizer)) as daemon:
        upper, lower = daemon.call("POST", "/v1/embeddings", json={"input": ["Lost BAG", "lost bag"]})["data"]
    assert upper["embedding"] == lower["embedding"]


def test_a_large_vocabulary_is_multilingual(tmp_path, tiny):
    with serving(tiny, tiny_encoder.make(tmp_path / "many", multilingual=True)) as daemon:
        assert [item["multilingual"] for item in daemon.items("/v1/encoders")] == [False, True]


def make_pipe(folder):
    (folder / "config.json").unlink()
    os.mkfifo(folder / "config.json")


def lower_before_a_cased_tokenizer(folder):
    change("sentence_bert_config.json", do_lower_case=True)(folder)
    change_bytes("tokenizer.json", lambda data: data.replace(b'case": true', b'case": false'))(folder)


REFUSALS = [
    ("mpnet", change("config.json", model_type="mpnet")),
    ("relative_key", change("config.json", position_embedding_type="relative_key")),
    ("swish", change("config.json", hidden_act="swish")),
    ("hidden_size", change("config.json", hidden_size=2**40)),
    ("num_attention_heads", change("config.json", num_attention_heads=0)),
    ("multiple of num_attention_heads", change("config.json", num_attention_heads=5)),
    ("layer_norm_eps", change("config.json", layer_norm_eps=0)),
    ("vocab_size", change("config.json", vocab_size=10)),
    ("does not have the shape", change("config.json", vocab_size=1_000_000)),
    ("lacks encoder.layer.2", change("config.json", num_hidden_layers=3)),
    ("config.json is not JSON", change_bytes("config.json", lambda data: data[:-1])),
    ("not a regular file", make_pipe),
    ("max_seq_length", change("sentence_bert_config.json", max_seq_length=1)),
    ("Dense", change_bytes("modules.json", lambda data: data[:-1] + b', {"type": "models.Dense"}]')),
    ("path in modules.json", change_bytes("modules.json", lambda data: data.replace(b"1_Pooling", b".."))),
    ("max_tokens", change(POOLING, pooling_mode_mean_tokens=False, pooling_mode_max_tokens=True)),
    ("several modes", change(POOLING, pooling_mode_cls_token=True)),
    ("model.safetensors cannot be read", lambda folder: (folder / "model.safetensors").unlink()),
    ("Git LFS", change_bytes("model.safetensors", lambda _: b"version 1\noid sha256:0\n")),
    ("cut short", change_bytes("model.safetensors", lambda data: data[:-1])),
    ("cut short", change_bytes("model.safetensors", lambda data: data[:100])),
    ("I8", change_entry(dtype="I8")),
    ("data_offsets", change_entry(data_offsets=[-4096, 0])),
    ("data_offsets", change_entry(data_offsets=[2**50, 2**50 + 4096])),
    ("NaN", change_weight(np.nan)),
    ("NaN", change_weight(np.nan, "F16")),
    ("beyond", change_weight(1e30, "BF16")),
]


@pytest.mark.parametrize(("cause", "apply"), REFUSALS, ids=[cause for cause, _ in REFUSALS])
def test_refusals_name_their_cause(tmp_path, cause, apply):
    changed(tmp_path / "model", apply)
    command = [BINARY, "--listen", "127.0.0.1:0", "--data-dir", "data", "--encoder", "./model"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=30)
    assert result.returncode > 0 and cause in result.stderr


@pytest.mark.heavy
def test_the_english_model_gives_the_similarities_of_sentence_transformers():
    folder = encoders.pulled()
    texts = ["My suitcase never came.", "The airline lost my bag!", "We waited two hours at gate 9."]
    with serving(folder) as daemon:
        vectors = embed(daemon, texts, folder)
    assert (vectors @ vectors.T)[np.triu_indices(3, 1)] == pytest.approx([0.462, 0.228, 0.283], abs=0.02)
