"""Feeds a monitor a stream, a batch and a refit at a time."""

import collections
import itertools
from datetime import datetime


def start(daemon, name, **settings):
    """The path of a new monitor, on a corpus of the same name, that refits only when asked."""
    daemon.call("PUT", f"/v1/monitors/{name}", json={"corpus": name, "refit": "manual", **settings})
    return f"/v1/monitors/{name}"


def feed(daemon, monitor, documents):
    daemon.upload(monitor.rsplit("/", 1)[1], documents)
    daemon.run_job(f"{monitor}/refits", {})


def assignments(daemon, monitor, **query):
    return {item["id"]: item["cluster"] for item in daemon.items(f"{monitor}/assignments", **query)}


def events(daemon, monitor, **query):
    """Less the negative turns, which are raised in the background at no set moment."""
    return [item for item in daemon.items(f"{monitor}/events", **query) if item["type"] != "negative"]


def in_batches(documents, size):
    return [documents[first : first + size] for first in range(0, len(documents), size)]


def by_hour(documents):
    def time(document):
        return datetime.fromisoformat(document["timestamp"]).timestamp()

    ordered = sorted(documents, key=time)
    return [list(hour) for _, hour in itertools.groupby(ordered, lambda document: time(document) // 3600)]


def majorities(assigned, labels):
    """Each cluster's label, where more than half of its documents have one label."""
    counts = collections.defaultdict(collections.Counter)
    for id, cluster in assigned.items():
        if cluster is not None:
            counts[cluster][labels[id]] += 1
    tops = {cluster: (*count.most_common(1)[0], count.total()) for cluster, count in counts.items()}
    return {cluster: label for cluster, (label, top, total) in tops.items() if 2 * top > total}


Step = collections.namedtuple("Step", "compared kept documents assigned right live")


def follow_labels(daemon, monitor, batches):
    """A Step for each batch, and the labels that became the majority of a cluster which did not exist before
    the label's first document. A batch's documents that its refit's window has left behind count too."""
    labels, first_new_id, found, steps, before, known = {}, {}, set(), [], {}, 0
    for batch in batches:
        for document in batch:
            labels[str(document["id"])] = document["label"]
            first_new_id.setdefault(document["label"], known)
        feed(daemon, monitor, batch)
        window = assignments(daemon, monitor)
        span = {"from": batch[0]["timestamp"], "to": "9999-01-01"}
        now = {**assignments(daemon, monitor, **span), **window}
        clusters = daemon.items(f"{monitor}/clusters", state="all")
        known, majority = len(clusters), majorities(now, labels)
        found |= {label for cluster, label in majority.items() if cluster >= first_new_id[label]}
        both = [id for id in window if now[id] is not None and before.get(id) is not None]
        arrived = [str(document["id"]) for document in batch]
        placed = [id for id in arrived if now[id] is not None]
        steps.append(
            Step(
                compared=len(both),
                kept=sum(now[id] == before[id] for id in both),
                documents=len(arrived),
                assigned=len(placed),
                right=sum(majority.get(now[id]) == labels[id] for id in placed),
                live=sum(cluster["state"] == "live" for cluster in clusters),
            )
        )
        before = window
    return steps, found
