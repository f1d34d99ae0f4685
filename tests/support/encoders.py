"""The pretrained encoders, which `make test` pulls into the cache and which may be absent."""

import os
import unittest
from pathlib import Path

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kindred" / "encoders"
ENGLISH, MULTILINGUAL, E5 = "all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2", "e5-small-v2"


def pulled(name=ENGLISH):
    """Its folder; skips the calling test or benchmark when it is missing."""
    if not (FOLDER / name / "model.safetensors").exists():
        raise unittest.SkipTest(f"{name} has not been pulled")
    return FOLDER / name
