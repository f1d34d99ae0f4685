"""How known themes fare in a clustering."""

import collections


def clusters_owned(labels, clusters, theme):
    """The clusters that are mostly that theme, each with how much of it they hold."""
    sizes = collections.Counter(clusters)
    held = collections.Counter(c for label, c in zip(labels, clusters, strict=True) if label == theme)
    return {cluster: count for cluster, count in held.items() if cluster >= 0 and 2 * count > sizes[cluster]}


def has_own_cluster(labels, clusters, theme):
    """One that is mostly that theme, and holds most of it."""
    return any(2 * count > labels.count(theme) for count in clusters_owned(labels, clusters, theme).values())
