"""One narrow theme at a time, given to one airline's tweets: does it get its documents, and no more?

A regular expression says which belong, so a precision well under 1 may still be right.
"""

import random
import re
import statistics

from support import data, encoders

from bench.bench_encoder import serving
from bench.harness import report

# A label, its keywords and what its documents match.
NARROW = [
    ("wifi", ["wifi", "internet"], r"wi-?fi|internet"),
    ("wheelchair assistance", ["wheelchair", "disabled"], r"wheel ?chair|disab|handicap"),
    ("food", ["food", "meal", "snack"], r"food|meal|snack|hungry|dinner|breakfast|lunch"),
    ("hotel", ["hotel"], r"hotel"),
    ("vouchers", ["voucher"], r"voucher"),
    ("refunds", ["refund"], r"refund|money back|reimburs"),
    ("upgrades", ["upgrade"], r"upgrad"),
    ("lounge", ["lounge", "club"], r"lounge|club"),
    ("children", ["child", "kid", "baby", "infant"], r"child|\bkids?\b|baby|infant|toddler|daughter|\bson\b"),
    ("mobile app", ["app"], r"\bapps?\b|mobile"),
    ("snow", ["snow"], r"snow|storm|\bice\b|de-?ic"),
    ("pilots", ["pilot", "captain"], r"pilot|captain"),
]
WAYS = ("label", "keywords", "examples")


def tweets_of(airline):
    return {one["id"]: one["text"] for one in data.documents("airline_tweets") if one["airline"] == airline}


def trials(texts):
    """Each is a way of giving a theme, the theme, and the ids that belong to it."""
    for label, keywords, pattern in NARROW:
        wanted = sorted(id for id, text in texts.items() if re.search(pattern, text, re.IGNORECASE))
        if len(wanted) >= 8:
            examples = sorted({texts[id] for id in random.Random(0).sample(wanted, 5)})
            for way, more in zip(WAYS, ({}, {"keywords": keywords}, {"examples": examples}), strict=True):
                yield way, {"label": label, **more}, set(wanted)


def taken_by(daemon, corpus, theme, features):
    model = daemon.fit(corpus, params={"themes": [theme]}, features=features)
    (given,) = [one["id"] for one in daemon.items(f"{model}/clusters") if one["origin"] == "given"]
    return {item["id"] for item in daemon.items(f"{model}/assignments") if item["cluster"] == given}


def measure(airline):
    texts = tweets_of(airline)
    with serving(encoders.ENGLISH) as daemon:
        daemon.upload("tweets", [{"id": id, "text": text} for id, text in texts.items()])
        for by, features in (("encoder", {}), ("words", {"encoder": "none"})):
            results = {way: [] for way in WAYS}
            for way, theme, wanted in trials(texts):
                taken = taken_by(daemon, "tweets", theme, features)
                results[way].append((len(taken & wanted), len(taken), len(wanted)))
            for way, counts in results.items():
                precision = statistics.mean(right / max(taken, 1) for right, taken, _ in counts)
                report(f"{airline}, {by}, by {way}: precision", precision)
                report("  recall", statistics.mean(right / wanted for right, _, wanted in counts))
                report("  themes over four times too large", sum(n > 4 * wanted for _, n, wanted in counts))


def bench_chosen_on():
    measure("United")


def bench_held_out():
    measure("American")
