"""Seeded inputs of any size."""

import itertools
import json
import random

import numpy as np
from support import data

from bench.harness import CACHE

START_MS = 1_700_000_000_000


def varied_tweets(count):
    """tweets_bulk in a shuffled order, then again and again with changes, so that no round copies another.

    A changed tweet has two words swapped for words of other tweets. One in four also gains a misspelling,
    so that the vocabulary keeps growing as a real one does.
    """
    pick = random.Random(0)
    tweets = pick.sample(data.documents("tweets_bulk"), len(data.documents("tweets_bulk")))
    words = [word for tweet in tweets[: count // 4] for word in tweet["text"].split()]
    for number, tweet in enumerate(itertools.islice(itertools.cycle(tweets), count)):
        text = tweet["text"]
        if number >= len(tweets):
            parts = text.split() or [""]
            for word in pick.choices(words, k=2):
                parts[pick.randrange(len(parts))] = word
            if number % 4 == 0:
                parts.append(pick.choice(parts)[:-1] + pick.choice("abcdefghijklmnopqrstuvwxyz"))
            text = " ".join(parts)
        yield {"id": f"{number}", "text": text, "timestamp": START_MS + 250 * number, "label": tweet["label"]}


def varied_tweets_body(count):
    """The same as NDJSON, kept between runs."""
    path = CACHE / "inputs" / f"varied-tweets-{count}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".part").open("w") as file:
            file.writelines(json.dumps(tweet) + "\n" for tweet in varied_tweets(count))
        path.with_suffix(".part").rename(path)
    return path.read_bytes()


def long_documents(count, posts=40):
    """Each is many posts of one newsgroup: about 7,000 words."""
    pick, groups = random.Random(0), {}
    for post in data.documents("newsgroups"):
        groups.setdefault(post["label"], []).append(post["text"])
    labels = pick.choices(sorted(groups), k=count)
    return [
        {"id": f"{n}", "text": "\n".join(pick.sample(groups[label], posts)), "label": label}
        for n, label in enumerate(labels)
    ]


def with_copies(rows, count):
    """`count` draws from `rows`, the first ones far more often, as with retweets."""
    weights = 1 / np.arange(1, len(rows) + 1)
    return [rows[i] for i in np.random.default_rng(0).choice(len(rows), count, p=weights / weights.sum())]


def categories(rows, columns, levels, k):
    """Codes around k prototypes, with three cells in ten drawn again, and each row's prototype."""
    pick = np.random.default_rng(0)
    prototypes, truth = pick.integers(levels, size=(k, columns)), pick.integers(k, size=rows)
    redrawn = pick.random((rows, columns)) < 0.3
    return np.where(redrawn, pick.integers(levels, size=redrawn.shape), prototypes[truth]), truth
