"""The encoder through /v1/embeddings, beside sentence-transformers and ONNX Runtime in 8 bits."""

import base64
import itertools
import os
import random

import numpy as np
from support import data, encoders, replay
from support.daemon import Daemon

from bench.harness import report, report_speedup, timed

SIZES = SMALL, USUAL, LARGE = 100, 20_000, 200_000
MODELS = {encoders.ENGLISH: 100, encoders.MULTILINGUAL: 300, encoders.E5: 100}  # the most MB that each adds


def sample(name, count):
    return [document["text"] for document in random.Random(0).sample(data.documents(name), count)]


def comments(count):
    """Distinct Reddit comments, on which no part of the encoder was tuned. Past the last, they come round
    again with one more word."""
    pick = random.Random(0)
    known = sorted({document["text"] for document in data.documents("goemotions_sentiment")})
    pick.shuffle(known)
    texts, words = dict.fromkeys(known[:count]), " ".join(known).split()
    for text in itertools.cycle(known):
        if len(texts) == count:
            return list(texts)
        texts[f"{text} {pick.choice(words)}"] = None


def serving(*names, env=None):
    folders = ",".join(str(encoders.pulled(name)) for name in names)
    return Daemon("--encoder", folders or "none", env=env, checked=False)


def embed(daemon, texts):
    reply = daemon.call("POST", "/v1/embeddings", json={"input": texts, "encoding_format": "base64"})
    return np.array([np.frombuffer(base64.b64decode(item["embedding"]), "<f4") for item in reply["data"]])


def sentence_transformer(name):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(encoders.pulled(name)), device="cpu")
    return lambda texts: model.encode(texts, normalize_embeddings=True)


def onnx_runtime(threads):
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    file = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(file, options)
    tokenizer = Tokenizer.from_file(str(encoders.pulled() / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)

    def encode(texts, batch_size=32):
        lists = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
        order = np.argsort([len(ids) for ids in lists])
        vectors = np.empty((len(texts), 384), np.float32)
        for start in range(0, len(texts), batch_size):
            batch = order[start : start + batch_size]
            longest = len(lists[batch[-1]])
            ids = np.array([lists[text] + [0] * (longest - len(lists[text])) for text in batch])
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            vectors[batch] = (session.run(None, inputs)[0] * (ids > 0)[:, :, None]).sum(1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return encode


def bench_cosines():
    texts = sample("airline_tweets", 200) + sample("xsid", 100) + sample("sib200", 30)
    texts += [text for text in sample("newsgroups", 20) if text]
    for name in MODELS:
        expected = sentence_transformer(name)(texts)
        for label, env in [("", {}), (", without VNNI", {"ONEDNN_MAX_CPU_ISA": "AVX2"})]:
            with serving(name, env=env) as daemon:
                cosines = (embed(daemon, texts) * expected).sum(1).astype(float)
            report(f"{name}{label}: mean cosine", cosines.mean(), at_least=0.99)
            report(f"{name}{label}: least cosine", cosines.min(), at_least=0.97)


def bench_speed():
    texts = sample("airline_tweets", 2000)
    with serving(encoders.ENGLISH) as daemon:
        ours, vectors = timed(lambda: embed(daemon, texts), repeats=3)
    report("airline tweets a second", len(texts) / ours)
    peers = [
        ("ONNX Runtime, int8", onnx_runtime(len(os.sched_getaffinity(0))), 1.25),
        ("sentence-transformers", sentence_transformer(encoders.ENGLISH), 3),
    ]
    for name, encode, target in peers:
        seconds, theirs = timed(lambda encode=encode: encode(texts), repeats=3)
        report_speedup("2,000 tweets", ours, name, seconds, at_least=target)
        report(f"mean cosine with {name}", float((vectors * theirs).sum(1).mean()), at_least=0.97)


def peer_seconds(encode, texts):
    """Its time is linear, so past the usual size it is scaled up."""
    timed_texts = texts[:USUAL]
    seconds, _ = timed(lambda: encode(timed_texts), repeats=5 if len(texts) <= SMALL else 1)
    return seconds * len(texts) / len(timed_texts)


def compare_sizes(what, our_seconds, sizes):
    encode = onnx_runtime(len(os.sched_getaffinity(0)))
    for size in sizes:
        texts = comments(size)
        with serving(encoders.ENGLISH) as daemon:
            embed(daemon, sample("airline_tweets", SMALL))  # oneDNN compiles its kernels at first use
            ours = our_seconds(daemon, texts)
        report_speedup(f"{what}, {size:,} comments", ours, "ONNX Runtime, int8", peer_seconds(encode, texts))


def bench_embeddings_by_size(sizes=SIZES):
    def seconds(daemon, texts):
        batches = list(replay.in_batches(texts, 2000))
        return timed(lambda: [embed(daemon, batch) for batch in batches], 5 if len(texts) <= SMALL else 1)[0]

    compare_sizes("/v1/embeddings", seconds, sizes)


def bench_job_by_size(sizes=SIZES):
    """The job also stores the vectors, which the peer does not."""

    def seconds(daemon, texts):
        daemon.upload("c", [{"text": text} for text in texts])
        return timed(lambda: daemon.run_job("/v1/corpora/c/encodings", {}))[0]

    compare_sizes("the encoding job", seconds, sizes)


def bench_memory_and_start():
    texts = sample("airline_tweets", 300) + sample("sib200", 200)
    with serving() as daemon:
        bare = daemon.memory_mb()
    for name, most in MODELS.items():
        with serving(name) as daemon:
            embed(daemon, texts)
            report(f"{name}: MB added at the peak", daemon.memory_mb() - bare, at_most=most)
    with serving(*MODELS) as daemon:
        daemon.stop()
        seconds, _ = timed(lambda: (daemon.start(), daemon.read("/v1/encoders")))
        report("seconds to start with all three", seconds, at_most=1)
