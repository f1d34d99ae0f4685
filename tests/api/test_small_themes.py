"""With k left to it, `auto` finds small themes beside a giant one, and does not split a theme by phrasing."""

import random

import pytest
from support.corpora import WORDS
from support.themes import clusters_owned, has_own_cluster

each_seed = pytest.mark.parametrize("seed", range(3))


def fitted(daemon, name, texts, **spec):
    daemon.upload(name, [{"id": n, "text": text} for n, text in enumerate(texts)])
    return daemon.clusters_of(daemon.fit(name, **spec), range(len(texts)))


def lopsided(seed):
    """Theme 0 is 70%, three are 8% and the last six 1%. Each has its own words, and all share the chatter."""
    pick = random.Random(seed)
    words = pick.sample(WORDS, len(WORDS))
    labels = [theme for theme, share in enumerate([70] + [8] * 3 + [1] * 6) for _ in range(20 * share)]

    def draw(start, size, count):
        return pick.choices(words[start : start + size], [1 / (rank + 2) for rank in range(size)], k=count)

    return labels, [
        " ".join(draw(100 * theme, 30 if theme > 3 else 100, 6) + draw(1000, 500, 4)) for theme in labels
    ]


@each_seed
def test_small_themes_get_their_own_clusters_beside_a_giant(daemon, name, seed):
    labels, texts = lopsided(seed)
    clusters = fitted(daemon, name, texts)
    assert sum(has_own_cluster(labels, clusters, theme) for theme in range(4, 10)) >= 5
    assert len(clusters_owned(labels, clusters, 0)) <= 8


def test_small_themes_stay_within_max_k_and_a_given_k(daemon, name):
    _, texts = lopsided(0)
    assert len(set(fitted(daemon, name, texts, params={"max_k": 7})) - {-1}) <= 7
    assert len(set(fitted(daemon, name, texts, k=4)) - {-1}) == 4


def templated(seed, themes):
    """Each theme has a name and three templates. All templates fill their slots from the same words."""
    pick = random.Random(seed)
    words = iter(pick.sample(WORDS, len(WORDS)))
    slots = [[next(words) for _ in range(12)] for _ in range(3)]
    templates = [
        [[name, next(words), next(words), next(words)] for _ in range(3)]
        for name in [next(words) for _ in range(themes)]
    ]
    labels = [pick.randrange(themes) for _ in range(200 * themes)]
    return labels, [" ".join(pick.choice(templates[t]) + [pick.choice(s) for s in slots]) for t in labels]


@each_seed
@pytest.mark.parametrize("themes", [3, 8])
def test_the_templates_of_a_theme_make_one_cluster(daemon, name, seed, themes):
    labels, texts = templated(seed, themes)
    clusters = fitted(daemon, name, texts)
    assert len(set(zip(labels, clusters, strict=True))) == len(set(clusters)) == themes


def test_a_brands_name_does_not_make_its_mentions_one_theme(daemon, name):
    _, texts = templated(0, 1)
    strangers = [
        " ".join(random.Random(n).sample([f"spam{letter}x" for letter in "bdfgklmn"], 4)) for n in range(20)
    ]
    assert len(set(fitted(daemon, name, texts + strangers)[: len(texts)])) >= 3
