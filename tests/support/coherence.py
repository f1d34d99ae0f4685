"""NPMI coherence, worked out apart from the daemon."""

import math

import numpy as np
from scipy import sparse


def npmi(counts, terms):
    """The mean over the pairs of `terms`, which are columns of `counts`, by the rows that hold both."""
    present = sparse.csc_array(counts[:, terms] > 0, dtype=float)
    joint = (present.T @ present).toarray() / counts.shape[0]
    pairs = [(joint[a, b], joint[a, a] * joint[b, b]) for a in range(len(terms)) for b in range(a)]
    return np.mean([math.log(both / apart) / -math.log(both) if both else -1 for both, apart in pairs])
