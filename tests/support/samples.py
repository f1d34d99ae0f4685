"""Small seeded inputs whose right clusters are known."""

import functools
import json
import random
import subprocess

from support.data import ROOT

THEMES = {
    "baggage": "bag luggage suitcase carousel lost claim courier",
    "delay": "delay gate late tarmac boarding departure waiting",
    "refund": "refund money voucher charged card payment bank",
}

# Two weeks of mentions end here, at 2024-03-18T00:00:00Z.
MENTIONS_END = 1710720000


def themed(count=90, seed=0):
    """Texts from disjoint vocabularies, an hour apart, with their `theme` and a numeric `stars`."""
    pick = random.Random(seed)
    themes = list(THEMES)
    return [
        {
            "id": f"d{number}",
            "text": " ".join(pick.sample(THEMES[themes[number % 3]].split(), 4)),
            "timestamp": 1700000000000 + 3600000 * number,
            "theme": themes[number % 3],
            "stars": number % 3 + number % 2,
        }
        for number in range(count)
    ]


def blobs(sizes=(30, 20, 10), seed=0):
    """Points around (0, 0), (10, 100), (20, 200) and so on."""
    pick = random.Random(seed)
    return [
        {
            "id": f"p{blob}-{n}",
            "x": pick.gauss(10 * blob, 0.5),
            "y": pick.gauss(100 * blob, 5),
            "blob": f"b{blob}",
        }
        for blob, size in enumerate(sizes)
        for n in range(size)
    ]


@functools.cache
def mentions():
    """The demo's synthetic mentions, in time order."""
    command = [ROOT / "build" / "generate-mentions", ROOT / "demo" / "mentions.txt", str(MENTIONS_END)]
    lines = subprocess.check_output(command).splitlines()
    return sorted(map(json.loads, lines), key=lambda mention: mention["timestamp"])
