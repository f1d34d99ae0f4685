"""Word pieces from Kindred, through tests/tools/print_pieces.c, and from the `tokenizers` package."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

from tokenizers import Tokenizer

TOOL = Path(__file__).parents[2] / "build" / "print_pieces"


def our_pieces(path, texts, limit=512, treatment="given", prefix=""):
    """Raises ValueError, with the reason, if the file is refused."""
    body = b"".join(text.encode() + b"\xff" for text in texts)
    command = [TOOL, path, str(limit), treatment, prefix]
    done = subprocess.run(command, input=body, capture_output=True, check=False)
    if done.returncode:
        raise ValueError(done.stderr.decode())
    *lines, costs = done.stdout.splitlines()
    load_seconds, megabytes, seconds = map(float, costs.split())
    ids = [list(map(int, line.split())) for line in lines]
    return SimpleNamespace(ids=ids, load_seconds=load_seconds, megabytes=megabytes, seconds=seconds)


def reference(path, limit=512):
    """A function from texts to their ids."""
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(limit)
    return lambda texts: [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
