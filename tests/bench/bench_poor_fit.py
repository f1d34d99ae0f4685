"""What `auto` leaves unassigned, and whether cohesion tells a real theme from a grab-bag.

The constants were chosen on TUNED, at 30 to 8,000 documents. The other sets are held out.
"""

import collections
import functools
import random
import statistics

from scipy.stats import spearmanr
from support import data, encoders

from bench.bench_encoder import serving
from bench.harness import report

TUNED = ["airline_tweets", "Delta", "banking77", "stackoverflow", "hwu64", "finnews_topic"]
HELD_OUT = ["United", "crisis26_tweets", "cfpb", "searchsnippets", "tweet89"]
AIRLINES = {"airline_tweets", "Delta", "United"}
STRANGERS = ["airline_tweets", "banking77", "stackoverflow", "hwu64", "finnews_topic", "crisis26_tweets"]
UNSEEN, STRANGE, MOST_FITTED = 400, 150, 12000
MODES = {"words": "none", "meaning": "auto"}


@functools.cache
def shuffled(name):
    """With no text twice, so that an unseen one is new."""
    rows = data.documents("airline_tweets" if name in AIRLINES else name)
    rows = [row for row in rows if name not in AIRLINES - {"airline_tweets"} or row["airline"] == name]
    rows = list({row["text"]: row for row in rows}.values())
    random.Random(2).shuffle(rows)
    return rows


def fit(daemon, name, size, encoder):
    corpus, rows = f"{name}-{size}-{encoder}".lower(), shuffled(name)[UNSEEN:][:size]
    daemon.upload(corpus, [{"id": str(n), "text": row["text"]} for n, row in enumerate(rows)])
    return daemon.fit(corpus, features={"encoder": encoder}), rows


def scores(daemon, model, rows):
    """Of those that are assigned."""
    items = daemon.call("POST", f"{model}/predict", json=[row["text"] for row in rows])["items"]
    return [item["score"] for item in items if item["cluster"] is not None]


def assigned_shares(daemon, model, name):
    """Of the corpus's own unseen texts, and of each other corpus's."""
    same = AIRLINES if name in AIRLINES else {name}
    others = [other for other in STRANGERS if other not in same]
    own = scores(daemon, model, shuffled(name)[:UNSEEN])
    return own, {other: len(scores(daemon, model, shuffled(other)[:STRANGE])) / STRANGE for other in others}


def nonsense():
    pick = random.Random(0)
    return {"text": " ".join("".join(pick.choices("bdfgklmnprstvzaeiou", k=6)) for _ in range(20)) + " bag"}


def report_cohesion(pairs):
    report("cohesion: rank correlation with purity", spearmanr(*zip(*pairs, strict=True))[0], at_least=0.25)
    for low, high in ((0, 0.15), (0.15, 0.3), (0.3, 0.6), (0.6, 1.01)):
        purities = [purity for cohesion, purity in pairs if low <= cohesion < high]
        if purities:
            report(f"  from {low}: mean purity of {len(purities)} clusters", statistics.mean(purities))


def cohesions_and_purities(daemon, model, rows):
    labels = collections.defaultdict(list)
    for cluster, row in zip(daemon.clusters_of(model, range(len(rows))), rows, strict=True):
        labels[cluster].append(row.get("label"))
    for cluster in daemon.items(f"{model}/clusters"):
        counts = collections.Counter(label for label in labels[cluster["id"]] if label is not None)
        if cluster["cohesion"] is not None:
            yield cluster["cohesion"], max(counts.values(), default=0) / cluster["size"]


def measure_corpora(mode):
    pairs, strays = [], {}
    with serving(*[encoders.ENGLISH] * (mode == "meaning")) as daemon:
        for name in TUNED + HELD_OUT:
            model, rows = fit(daemon, name, MOST_FITTED, MODES[mode])
            own, others = assigned_shares(daemon, model, name)
            strays[name] = statistics.mean(others.values())
            fitted = 1 - daemon.read(f"{model}/metrics")["unassigned"] / len(rows)
            what = f"{name}: {fitted:.3f} of the fit assigned; unseen (score {statistics.median(own):.2f})"
            report(what, len(own) / UNSEEN, at_least=0.9)
            report(f"  off-topic; worst {max(others, key=others.get)}", strays[name], at_most=0.2)
            if name in AIRLINES:
                report("  Stack Overflow titles", others["stackoverflow"], at_most=0.2)
                report('  nonsense with "bag"', len(scores(daemon, model, [nonsense()])), at_most=0)
            pairs += cohesions_and_purities(daemon, model, rows)
    for half, names in (("tuned", TUNED), ("held-out", HELD_OUT)):
        report(f"off-topic, mean of the {half} sets", statistics.mean(map(strays.get, names)), at_most=0.2)
    report_cohesion(pairs)


def bench_words():
    measure_corpora("words")


def bench_meaning():
    measure_corpora("meaning")


def bench_small_corpora():
    with serving(encoders.ENGLISH) as daemon:
        for mode, encoder in MODES.items():
            for size in (30, 300):
                shares = [
                    assigned_shares(daemon, fit(daemon, name, size, encoder)[0], name) for name in STRANGERS
                ]
                own = statistics.mean(len(own) / UNSEEN for own, _ in shares)
                strays = statistics.mean(statistics.mean(others.values()) for _, others in shares)
                report(f"{size} documents by {mode}: unseen assigned", own, at_least=0.9)
                report("  off-topic", strays, at_most=0.2)
