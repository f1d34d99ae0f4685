"""A narrow subject inside a broad one."""

import random

from support.samples import themed


def with_narrow_theme(seed=0):
    """Documents, and a theme whose examples are among the one in eight of the bags that is a stroller."""
    documents = themed(480, seed)
    strollers = [one for one in documents if one["theme"] == "baggage"][::8]
    for one in strollers:
        one["text"] = " ".join(one["text"].split()[:2]) + " stroller toddler"
    examples = sorted({one["text"] for one in random.Random(seed).sample(strollers, 5)})
    return documents, {"label": "Strollers", "examples": examples}
