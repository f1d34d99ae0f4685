"""Word pieces beside the `tokenizers` package: the same ids, and CPU time on one thread."""

import os
import time

from support import data, encoders
from support.pieces import our_pieces, reference

from bench.harness import report

MODELS = {encoders.ENGLISH: 256, encoders.E5: 512, encoders.MULTILINGUAL: 128}


def texts_of(name):
    return [row["text"] for row in data.documents(name) if "text" in row]


def bench_ids(every=1):
    data.path("README.md")
    names = sorted(path.name.removesuffix(".jsonl.gz") for path in data.DATA.glob("*.jsonl.gz"))
    texts = [text for name in names for text in texts_of(name)[::every]]
    for model, limit in MODELS.items():
        path = encoders.pulled(model) / "tokenizer.json"
        theirs, differing = reference(path, limit), 0
        for start in range(0, len(texts), 50_000):
            part = texts[start : start + 50_000]
            differing += sum(
                a != b for a, b in zip(our_pieces(path, part, limit).ids, theirs(part), strict=True)
            )
        report(f"{model}: of {len(texts):,} texts, those with other ids", differing, at_most=0)


def bench_speed():
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    tweets = texts_of("tweets_bulk")
    for model, target in ((encoders.ENGLISH, 400_000), (encoders.MULTILINGUAL, 200_000)):
        path = encoders.pulled(model) / "tokenizer.json"
        ours = our_pieces(path, tweets, treatment="meaning")
        report(f"{model}: seconds to load", ours.load_seconds, at_most=0.2)
        report("  MB held", ours.megabytes, at_most=40)
        report("  tweets a second, cleaned for meaning", len(tweets) / ours.seconds, at_least=target)
        theirs, sample = reference(path, 128), tweets[::20]
        start = time.process_time()
        theirs(sample)
        report("  `tokenizers`, without cleaning", len(sample) / (time.process_time() - start))
