"""Mentions whose theme and tone are both known."""

import random

from support.streams import THEMES

ANGRY = (
    "is awful, I hate this",
    "is terrible and the worst",
    "is horrible, so angry",
    "is disgusting, a disgrace",
)
PLEASED = (
    "is great, I love this",
    "is wonderful and the best",
    "is lovely, so happy",
    "is excellent, a delight",
)
MODEL = {"algorithm": "spherical_kmeans", "k": 3, "features": {"encoder": "none"}}


def toned(theme, count, start, length, angry_every=2):
    """Evenly spread. Their field `tone` says which they are."""
    pick = random.Random(f"{theme} {start}")
    documents = []
    for place in range(count):
        angry = place % angry_every == 0
        words = " and ".join(pick.sample(THEMES[theme].split(), 5))
        documents.append(
            {
                "id": f"{theme}-{start}-{place}",
                "text": f"The {words} {pick.choice(ANGRY if angry else PLEASED)}",
                "timestamp": start + length * place // count,
                "theme": theme,
                "tone": "negative" if angry else "positive",
            }
        )
    return documents
