"""Seeded dense data for tests and benchmarks."""

import base64

import numpy as np
from scipy import sparse


def overlapping(rows, columns, components, seed=0):
    """A Gaussian mixture and its labels, with the faults of real embeddings and measurements.

    Sizes differ about tenfold, spreads twofold, and some columns vary more than others. Components come in
    families, and within a family they lie about four standard deviations apart, so they overlap.
    """
    random = np.random.default_rng(seed)
    families = random.normal(size=(max(components // 5, 1), columns)) * 6 / np.sqrt(columns)
    means = families[random.integers(len(families), size=components)]
    means += random.normal(size=means.shape) * 3 / np.sqrt(columns)
    shares = random.lognormal(sigma=0.6, size=components)
    labels = random.choice(components, size=rows, p=shares / shares.sum())
    points = random.standard_normal((rows, columns), dtype=np.float32)
    points *= random.uniform(0.6, 1.2, size=(components, 1)).astype(np.float32)[labels]
    points += means.astype(np.float32)[labels]
    points *= (np.arange(1, columns + 1) ** -0.2).astype(np.float32)
    return points, labels


def vector_documents(points):
    """Documents whose ids are their row numbers."""
    return [
        {"id": row, "vector": base64.b64encode(point.astype("<f4").tobytes()).decode()}
        for row, point in enumerate(points)
    ]


def within_ss(points, labels):
    """In double precision, of dense or sparse rows."""
    labels = np.unique(labels, return_inverse=True)[1]
    rows = np.arange(len(labels))
    points = points.astype(float)
    sums = sparse.csr_array((np.ones(len(labels)), (labels, rows))) @ points
    return float((points**2).sum() - ((sums**2).sum(axis=1) / np.bincount(labels)).sum())
