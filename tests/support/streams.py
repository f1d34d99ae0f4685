"""Seeded streams of mentions whose themes are known."""

import itertools
import random
from datetime import datetime

from support import replay, samples

THEMES = {
    **samples.THEMES,
    "outage": "app crash login password error website server",
    "meal": "meal sandwich coffee snack vegetarian tray hungry",
}
USUAL = ("baggage", "delay", "refund")
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
START = 1_709_251_200_000  # 2024-03-01T00:00:00Z


def milliseconds(text):
    return round(datetime.fromisoformat(text).timestamp() * 1000)


class Stream:
    """Remembers what it has given out."""

    def __init__(self, seed=0):
        self.pick, self.numbers, self.sent = random.Random(seed), itertools.count(), {}

    def take(self, count, themes=USUAL, start=START, length=DAY):
        """Evenly spread, and by turns of each theme."""
        documents = [
            {
                "id": f"m{next(self.numbers)}",
                "text": " ".join(self.pick.sample(THEMES[themes[place % len(themes)]].split(), 4)),
                "timestamp": start + length * place // count,
                "label": themes[place % len(themes)],
                "sentiment": self.pick.choice(["negative", "neutral"]),
            }
            for place in range(count)
        ]
        self.sent |= {document["id"]: document for document in documents}
        return documents

    def ids(self, daemon, monitor):
        """The cluster that each theme is the majority of."""
        labels = {id: document["label"] for id, document in self.sent.items()}
        majorities = replay.majorities(replay.assignments(daemon, monitor), labels)
        assert len(set(majorities.values())) == len(majorities), majorities
        return {theme: cluster for cluster, theme in majorities.items()}
