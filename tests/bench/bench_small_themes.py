"""What `{}` makes of lopsided templated text and one brand's mentions, with an encoder and without.

The constants were chosen on seeds 0 to 6 of the mixtures, so SEEDS are held out.
"""

import collections
import json
import random
import statistics
import subprocess

from support import data, encoders
from support.themes import clusters_owned, has_own_cluster

from bench.bench_auto import clusters_of, nmi, unlabelled
from bench.bench_encoder import serving
from bench.harness import report

SEEDS = range(7, 10)
WAYS = {"meaning": {}, "words": {"encoder": "none"}}
AIRLINES = ["United", "US Airways", "American", "Southwest", "Delta"]

# Where the giant theme, the middling ones and the small ones come from.
MIXTURES = {
    "stackoverflow": ["stackoverflow"] * 3,
    "crisis26_tweets": ["crisis26_tweets"] * 3,
    "news and questions": ["agnews", "agnews", "stackoverflow"],
    "newsgroups": ["newsgroups"] * 3,
    "snippets and events": ["searchsnippets", "searchsnippets", "crisis26_tweets"],
    "finnews_topic": ["finnews_topic"] * 3,
    "complaints and requests": ["airline_tweets", "stackoverflow", "hwu64"],
}


def texts_by_label(name):
    texts = collections.defaultdict(dict)
    for row in data.documents(name):
        if row.get("label") is not None and row["text"].strip():
            texts[f"{name}: {row['label']}"][row["text"]] = None
    return {label: list(distinct) for label, distinct in texts.items()}


def mixture(sources, seed):
    """One theme of 70%, three of 8% and six of 1%, in that order, and as large as the giant allows."""
    pick, pools, themes = random.Random(seed), [texts_by_label(name) for name in sources], {}
    giant = pick.choice(sorted(pools[0], key=lambda label: -len(pools[0][label]))[:3])
    percent = len(pools[0][giant]) // 70
    themes[giant] = pick.sample(pools[0][giant], 70 * percent)
    for pool, count, size in ((pools[1], 3, 8 * percent), (pools[2], 6, percent)):
        others = [label for label in pool if label not in themes and len(pool[label]) >= size]
        for label in pick.sample(others, count):
            themes[label] = pick.sample(pool[label], size)
    rows = [(label, text) for label, texts in themes.items() for text in texts]
    return [{"id": str(n), "text": text, "label": label} for n, (label, text) in enumerate(rows)]


def fits(daemon, corpus, documents):
    """Each way's name, and the documents' clusters by it."""
    daemon.upload(corpus, unlabelled(documents))
    for way, features in WAYS.items():
        yield way, clusters_of(daemon, daemon.fit(corpus, features=features), documents)


def bench_giant_theme():
    with serving(encoders.ENGLISH) as daemon:
        for number, (name, sources) in enumerate(MIXTURES.items()):
            found, pieces = collections.defaultdict(list), collections.defaultdict(list)
            for seed in SEEDS:
                documents = mixture(sources, seed)
                labels = [document["label"] for document in documents]
                themes = list(dict.fromkeys(labels))
                for way, clusters in fits(daemon, f"mixture{number}.{seed}", documents):
                    found[way].append(sum(has_own_cluster(labels, clusters, theme) for theme in themes[-6:]))
                    pieces[way].append(len(clusters_owned(labels, clusters, themes[0])))
            for way in WAYS:
                what = f"{name}, {way}: giant in {pieces[way]} clusters; small themes found"
                report(what, statistics.fmean(found[way]), at_least=5)


def bench_templates():
    subprocess.run(["make", "-s", "build/generate-mentions"], cwd=data.ROOT, check=True)
    lines = subprocess.check_output(["build/generate-mentions", "demo/mentions.txt"], cwd=data.ROOT)
    documents = [{**row, "label": row["theme"]} for row in map(json.loads, lines.splitlines())]
    with serving(encoders.ENGLISH) as daemon:
        for way, clusters in fits(daemon, "demo", documents):
            what = f"the demo's 11 themes, {way}: NMI {nmi(documents, clusters):.3f}; clusters"
            report(what, len(set(clusters) - {-1}), at_least=11, at_most=12)


def bench_one_brand():
    scores, ks = collections.defaultdict(list), collections.defaultdict(list)
    with serving(encoders.ENGLISH) as daemon:
        for number, airline in enumerate(AIRLINES):
            rows = {row["id"]: row for row in data.documents("airline_tweets") if row["airline"] == airline}
            for way, clusters in fits(daemon, f"airline{number}", list(rows.values())):
                known = [pair for pair in zip(rows.values(), clusters, strict=True) if pair[0].get("label")]
                scores[way].append(nmi(*zip(*known, strict=True)))
                ks[way].append(len(set(clusters) - {-1}))
    for way, target in (("meaning", 0.25), ("words", None)):
        report(f"five airlines, {way}, k {ks[way]}: mean NMI", statistics.mean(scores[way]), at_least=target)
