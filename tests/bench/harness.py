"""What every benchmark shares. A benchmark is a function `bench_NAME()` in a file `bench_TOPIC.py`."""

import os
import time
from pathlib import Path

# Holds the peers that are programs, and what is slow to make, such as embeddings.
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kindred"

# A benchmark names the encoders that it wants, whatever has been pulled.
os.environ["KINDRED_ENCODER"] = "none"

missed = []


def timed(work, repeats=1):
    """The least seconds that `work()` took, and its last result."""
    best = float("inf")
    for _ in range(repeats):
        # OpenMP and BLAS threads spin for a moment after a peer returns.
        time.sleep(0.25)
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def report(what, value, at_least=None, at_most=None):
    """Prints a figure and, given a target, whether it holds."""
    shown = (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}") if isinstance(value, float) else value
    verdict = ""
    if at_least is not None or at_most is not None:
        holds = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
        bounds = [
            f"{sign} {bound:g}" for sign, bound in ((">=", at_least), ("<=", at_most)) if bound is not None
        ]
        verdict = f"{'ok' if holds else 'MISSED'} ({', '.join(bounds)})"
        if not holds:
            missed.append(what)
    print(f"  {what:<76} {shown!s:>10}  {verdict}", flush=True)


def report_speedup(what, ours, peer_name, peer, at_least=2):
    report(f"{what}: {ours:.3g} s; {peer_name} {peer:.3g} s; ratio", peer / ours, at_least=at_least)
