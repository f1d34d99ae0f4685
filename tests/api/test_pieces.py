"""Word pieces, against the `tokenizers` package."""

import json
import random

import pytest
from support import encoders
from support.pieces import our_pieces, reference
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

SPECIAL = ["<s>", "</s>", "<unk>"]
LETTERS = [
    *"abcdefghijklmnopqrstuvwxyzABCRT0123456789.,:!#@&'éσς中😀",
    "th",
    "ing",
    "bag",
    "lost",
    "!!",
    "aa",
]
AWKWARD = [
    *(
        "My",
        "bag",
        "lost",
        "thing",
        "!!!!!",
        "aaaaa",
        "Café",
        "cafe\u0301",
        "İstanbul",
        "ΟΔΟΣ",
        "中文",
        "한국어",
    ),
    *(
        "हिन्दी",
        "ﬁ",
        "½",
        "\uff21\u0301",
        "😀",
        "👩\u200d🚀",
        "™\ufe0f",
        "▁",
        "¿",
        "\u2e43",
        "\u08d4",
        "\ufffd",
        "\0",
    ),
    *(" ", " ", " ", "  ", "\t", "\r\n", "\x0b", "\x85", "\xa0", "\u3000", "\u200b", "\xad", "x" * 101),
    *("<s>", "<mask>", "<mas", "<end>", "[SEP]", "[sep]"),
]


def awkward_texts():
    pick = random.Random(1)
    return ["".join(pick.choices(AWKWARD, k=k)).strip() for k in [*range(12)] * 100 + [400] * 20]


def save(tokenizer, folder):
    tokenizer.add_special_tokens(
        [*SPECIAL, AddedToken("<mask>", lstrip=True), AddedToken("<end>", rstrip=True)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder / "tokenizer.json"


def wordpiece(folder, **rules):
    pieces = [*SPECIAL, *LETTERS, *(f"##{piece}" for piece in LETTERS)]
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="<unk>"))
    tokenizer.normalizer = normalizers.BertNormalizer(**rules)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 1), ("<s>", 0))
    return save(tokenizer, folder)


def unigram(folder, steps=(), splits=()):
    pick = random.Random(2)
    pieces = [*SPECIAL, "▁", *LETTERS, *(f"▁{piece}" for piece in LETTERS[::2])]
    tokenizer = Tokenizer(models.Unigram([(piece, -pick.uniform(2, 9)) for piece in pieces], 2))
    tokenizer.normalizer = normalizers.Sequence(list(steps))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*splits, pre_tokenizers.Metaspace()])
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 1)])
    return save(tokenizer, folder)


TOKENIZERS = {
    "uncased": wordpiece,
    "cased": lambda folder: wordpiece(folder, lowercase=False),
    "raw": lambda folder: wordpiece(
        folder, clean_text=False, handle_chinese_chars=False, strip_accents=False
    ),
    "unigram": unigram,
    "split": lambda folder: unigram(folder, splits=[pre_tokenizers.WhitespaceSplit()]),
    "replace": lambda folder: unigram(
        folder, [normalizers.Lowercase(), normalizers.Replace(Regex(" {2,}"), " ")]
    ),
    "english": lambda _: encoders.pulled() / "tokenizer.json",
    "multilingual": lambda _: encoders.pulled(encoders.MULTILINGUAL) / "tokenizer.json",
}


@pytest.mark.parametrize("limit", [7, 5000])
@pytest.mark.parametrize("kind", TOKENIZERS)
def test_ids_are_those_of_tokenizers(tmp_path, kind, limit):
    path, texts = TOKENIZERS[kind](tmp_path), awkward_texts()
    pairs = zip(texts, our_pieces(path, texts, limit).ids, reference(path, limit)(texts), strict=True)
    assert [text for text, ours, theirs in pairs if ours != theirs][:3] == []


@pytest.mark.parametrize("make", [wordpiece, unigram])
def test_a_huge_word(tmp_path, make):
    path = make(tmp_path)
    assert our_pieces(path, ["bag" * 350_000], 16).ids == reference(path, 16)(["bag" * 200])


def test_lower_case(tmp_path):
    path = unigram(tmp_path)
    assert our_pieces(path, ["A CAFÉ"], treatment="lowered").ids == reference(path)(["a café"])


def test_texts_for_meaning(tmp_path):
    cleaned = {
        "RT @air_line: Bag lost, again! https://example.com/a?b=1": "Bag lost, again!",
        "@a @b my <b>bag</b> &amp; coat": "my bag & coat",
        "so #BagClaim_2 it is, #late": "so Bag Claim 2 it is, late",
        "ask me@example.com or www.example.com today": "ask or today",
        "RT this @ 5, C# 😀": "RT this @ 5, C# 😀",
        "bag " * 500: "bag " * 500,
    }
    empty = ["", " \n", ".@a http://example.com", "RT @a:", "<p></p>"]
    path = unigram(tmp_path, splits=[pre_tokenizers.WhitespaceSplit()])
    expected = reference(path, 128)([f"query: {text}" for text in cleaned.values()]) + [[]] * len(empty)
    assert our_pieces(path, [*cleaned, *empty], treatment="meaning", prefix="query: ").ids == expected


@pytest.mark.parametrize(
    ("part", "change", "named"),
    [
        ("model", {"type": "BPE"}, "BPE"),
        ("model", {"byte_fallback": True}, "byte_fallback"),
        ("model", {"unk_id": 9999}, "unk_id"),
        ("model", {"vocab": [["a"]]}, "malformed entry"),
        ("model", {"vocab": {"a": 2**40}}, "more than"),
        ("normalizer", {"type": "NFKC"}, "NFKC"),
        ("normalizer", {"type": "Precompiled", "precompiled_charsmap": "/////w=="}, "damaged"),
        ("pre_tokenizer", {"type": "ByteLevel"}, "ByteLevel"),
        ("post_processor", {"special_tokens": {}}, "does not define"),
    ],
)
def test_refusals_name_their_cause(tmp_path, part, change, named):
    path = unigram(tmp_path)
    content = json.loads(path.read_text())
    content[part] |= change
    path.write_text(json.dumps(content))
    with pytest.raises(ValueError, match=named):
        our_pieces(path, ["a"])
