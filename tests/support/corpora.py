"""Seeded corpora whose labels are known, and hard enough that a weaker method finds fewer of them."""

import itertools

import numpy as np

WORDS = ["".join(letters) + "x" for letters in itertools.product("bdfgklmnprt", "aiou", repeat=2)]


def short_texts(count, themes, seed, on_theme=0.55):
    """Texts of about ten words, with their `label`. Words follow Zipf's law, and themes differ severalfold in
    size and share part of their words. The other words are chatter, in one of four styles that cut across
    the themes."""
    random = np.random.default_rng(seed)

    def vocabulary(pool, size):
        weights = np.zeros(len(WORDS))
        weights[random.choice(pool, size, replace=False)] = 1 / np.arange(3, size + 3)
        return weights / weights.sum()

    topical = np.array([vocabulary(np.arange(600, len(WORDS)), 80) for _ in range(themes)])
    styles = np.array([vocabulary(600, 400) for _ in range(4)])
    shares = random.lognormal(sigma=0.5, size=themes)
    documents = []
    for id, label in enumerate(random.choice(themes, count, p=shares / shares.sum()).tolist()):
        chances = on_theme * topical[label] + (1 - on_theme) * styles[random.integers(4)]
        words = random.choice(len(WORDS), 4 + random.poisson(6), p=chances)
        documents.append({"id": id, "text": " ".join(WORDS[word] for word in words), "label": label})
    return documents


def crowded_blobs(k, seed):
    """Points, labels and centres of `k` round blobs on a shaken grid. Most starts of k-means miss a few."""
    random = np.random.default_rng(seed)
    side = int(np.ceil(np.sqrt(k))) + 1
    cells = random.choice(side * side, k, replace=False)
    centers = 6 * np.column_stack(divmod(cells, side)) + random.uniform(-0.7, 0.7, (k, 2))
    labels = np.repeat(np.arange(k), 40)
    return centers[labels] + random.normal(size=(len(labels), 2)), labels, centers


def noisy_categories(count, k, seed):
    """Rows and their `k` modes. A row is a mode with a third of its 20 codes drawn again."""
    random = np.random.default_rng(seed)
    modes = random.integers(3, size=(k, 20))
    rows = modes[random.integers(k, size=count)]
    return np.where(random.random(rows.shape) < 1 / 3, random.integers(3, size=rows.shape), rows), modes
