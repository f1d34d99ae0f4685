"""A small encoder with random weights, in the files of sentence-transformers, and its forward pass in floats.

Its layers change the embeddings only moderately, so texts that share words are near each other."""

import json
import math
import string
import struct
from pathlib import Path

import numpy as np

from support.samples import THEMES

WORDS = " ".join(THEMES.values()).split()
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
MOST_PIECES = 64
# The daemon takes a vocabulary of this size to cover many languages.
MULTILINGUAL_PIECES = 100_000


def vocabulary(words=WORDS, multilingual=False):
    """Each piece's id."""
    letters = string.ascii_lowercase + string.digits
    pieces = [*SPECIAL, *letters, *(f"##{letter}" for letter in letters), *string.punctuation, *words]
    if multilingual:
        pieces += [f"[unused{number}]" for number in range(MULTILINGUAL_PIECES)]
    return {piece: id for id, piece in enumerate(dict.fromkeys(pieces))}


def tokenizer_file(ids):
    def special(piece):
        return {"SpecialToken": {"id": piece, "type_id": 0}}

    single = [special("[CLS]"), {"Sequence": {"id": "A", "type_id": 0}}, special("[SEP]")]
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [{"id": ids[piece], "content": piece, **flags} for piece in SPECIAL],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, {"Sequence": {"id": "B", "type_id": 1}}, special("[SEP]")],
            "special_tokens": {
                piece: {"id": piece, "ids": [ids[piece]], "tokens": [piece]} for piece in ("[CLS]", "[SEP]")
            },
        },
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": ids,
        },
    }


def random_tensors(config, seed):
    random = np.random.default_rng(seed)
    width, inner = config["hidden_size"], config["intermediate_size"]
    tensors = {
        f"embeddings.{name}_embeddings.weight": random.normal(0, spread, (config[rows], width))
        for name, rows, spread in [
            ("word", "vocab_size", 1),
            ("position", "max_position_embeddings", 0.2),
            ("token_type", "type_vocab_size", 0.1),
        ]
    }

    def norm(name):
        tensors[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, width)
        tensors[f"{name}.LayerNorm.bias"] = random.normal(0, 0.05, width)

    def linear(name, outputs, inputs, gain):
        tensors[f"{name}.weight"] = random.normal(0, gain / math.sqrt(inputs), (outputs, inputs))
        tensors[f"{name}.bias"] = random.normal(0, 0.05, outputs)

    norm("embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        for name in ("query", "key", "value"):
            linear(f"{layer}.attention.self.{name}", width, width, 1)
        linear(f"{layer}.attention.output.dense", width, width, 0.4)
        norm(f"{layer}.attention.output")
        linear(f"{layer}.intermediate.dense", inner, width, 1)
        linear(f"{layer}.output.dense", width, inner, 0.4)
        norm(f"{layer}.output")
    return tensors


def write_tensors(folder, tensors, dtype="F32"):
    header, data = {}, bytearray()
    for name, tensor in tensors.items():
        stored = tensor.astype("<f2" if dtype == "F16" else "<f4")
        start = len(data)
        data += ((stored.view("<u4") >> 16).astype("<u2") if dtype == "BF16" else stored).tobytes()
        header[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)


def read_tensors(folder):
    """Those that are stored as F32."""
    data = (folder / "model.safetensors").read_bytes()
    end = 8 + struct.unpack_from("<Q", data)[0]
    header, body = json.loads(data[8:end]), data[end:]
    return {
        name: np.frombuffer(body[slice(*entry["data_offsets"])], "<f4").reshape(entry["shape"]).copy()
        for name, entry in header.items()
        if entry.get("dtype") == "F32"
    }


def make(folder, seed=0, multilingual=False, words=WORDS, **changes):
    """Writes the model and returns its folder. `changes` go into config.json."""
    folder, ids = Path(folder), vocabulary(words, multilingual)
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
        "layer_norm_eps": 1e-12,
        "max_position_embeddings": 2 * MOST_PIECES,
        "pad_token_id": 0,
        "type_vocab_size": 2,
        "vocab_size": len(ids),
        **changes,
    }
    files = {
        "config.json": config,
        "tokenizer.json": tokenizer_file(ids),
        "sentence_bert_config.json": {"max_seq_length": MOST_PIECES, "do_lower_case": False},
        "modules.json": [
            {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
            {"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
        ],
        "1_Pooling/config.json": {
            "word_embedding_dimension": config["hidden_size"],
            "pooling_mode_mean_tokens": True,
        },
    }
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    write_tensors(folder, random_tensors(config, seed))
    return folder


def hidden_states(config, tensors, ids):
    def linear(name, rows):
        return rows @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def norm(name, rows):
        rows = rows - rows.mean(1, keepdims=True)
        rows /= np.sqrt(rows.var(1, keepdims=True) + config["layer_norm_eps"])
        return rows * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        tensors[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    first = config["pad_token_id"] + 1 if config["model_type"] == "xlm-roberta" else 0
    rows = norm("embeddings", word[ids].astype(float) + position[first : first + len(ids)] + kind[0])
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        query, key, value = (
            np.stack(np.hsplit(linear(f"{layer}.attention.self.{name}", rows), config["num_attention_heads"]))
            for name in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[2])
        weights = np.exp(scores - scores.max(2, keepdims=True))
        context = np.hstack(list(weights / weights.sum(2, keepdims=True) @ value))
        rows = norm(f"{layer}.attention.output", rows + linear(f"{layer}.attention.output.dense", context))
        inner = linear(f"{layer}.intermediate.dense", rows)
        inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        rows = norm(f"{layer}.output", rows + linear(f"{layer}.output.dense", inner))
    return rows


def reference(folder, texts, pool=lambda rows: rows.mean(0)):
    """Unit vectors for texts that are whole pieces of the vocabulary, with spaces between."""
    config, tensors = json.loads((folder / "config.json").read_text()), read_tensors(folder)
    ids = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    lists = [[ids[piece] for piece in ["[CLS]", *text.split()[: MOST_PIECES - 2], "[SEP]"]] for text in texts]
    vectors = np.array([pool(hidden_states(config, tensors, pieces)) for pieces in lists])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
