"""Numeric tables for the tests and benchmarks of algorithms."""

import numpy as np

from support import data

RAW = {"standardize": False}


def table_documents(points, **columns):
    """Row i has the id i and the fields x00, x01, ..., beside any other `columns`."""
    return [
        {
            "id": i,
            **{f"x{j:02}": value for j, value in enumerate(row)},
            **{k: v[i] for k, v in columns.items()},
        }
        for i, row in enumerate(np.asarray(points).tolist())
    ]


def standardized(points):
    return (points - points.mean(0)) / points.std(0, ddof=1)


def numbers(name, without=()):
    """The other columns of a public table, as an array."""
    return np.array([[float(v) for key, v in row.items() if key not in without] for row in data.table(name)])


def shape(name):
    """The points and labels of shapes/NAME.csv."""
    columns = numbers(f"shapes/{name}.csv")
    return columns[:, :2], columns[:, 2]


def stretched_blobs(rows, columns, k, seed=0, spread=4):
    """Gaussians, each with its own covariance, and their labels. Every value is exact as a float32."""
    random = np.random.default_rng(seed)
    labels = random.integers(k, size=rows)
    points = random.normal(size=(rows, columns))
    for blob in range(k):
        mixing = random.normal(size=(columns, columns)) / np.sqrt(columns)
        points[labels == blob] = points[labels == blob] @ mixing + random.normal(size=columns) * spread
    return points.astype(np.float32).astype(float), labels
