"""The default algorithm against scikit-learn's text pipelines and BERTopic.

Every NMI is over the labelled documents, and counts the unassigned as one more cluster.
"""

import base64
import functools
import gzip
import json
import random
import statistics

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize
from support import data
from support.daemon import Daemon

from bench.harness import CACHE, report, report_speedup, timed

FIVE_GROUPS = {"comp.windows.x", "misc.forsale", "rec.sport.baseball", "sci.space", "talk.politics.misc"}
NINE_SETS = [
    "five_newsgroups",
    "newsgroups",
    "airline_tweets",
    "crisis26_tweets",
    "banking77",
    "stackoverflow",
    "tweet89",
    "searchsnippets",
    "agnews",
]
EMBEDDED_SETS = ["banking77", "crisis26_tweets", "stackoverflow"]
SEEDS = range(3)


@functools.cache
def labelled(name):
    """In file order, with ids of their own, since some sets repeat theirs."""
    if name == "five_newsgroups":
        rows = [
            row
            for row in data.documents("newsgroups")
            if row["split"] == "train" and row["label"] in FIVE_GROUPS
        ]
    else:
        rows = [row for row in data.documents(name) if row.get("label") is not None]
    return [{"id": str(n), "text": row["text"], "label": row["label"]} for n, row in enumerate(rows)]


def unlabelled(documents):
    return [{"id": document["id"], "text": document["text"]} for document in documents]


def true_k(documents):
    return len({document["label"] for document in documents})


def nmi(documents, clusters):
    return normalized_mutual_info_score([document["label"] for document in documents], clusters)


def clusters_of(daemon, model, documents):
    return daemon.clusters_of(model, [document["id"] for document in documents])


def mean_nmi(daemon, corpus, documents, **spec):
    models = [daemon.fit(corpus, seed=seed, **spec) for seed in SEEDS]
    return statistics.mean(nmi(documents, clusters_of(daemon, model, documents)) for model in models), models


def plain_pipeline(texts, k, reduce=False):
    matrix = TfidfVectorizer(
        sublinear_tf=True, stop_words="english", min_df=2, dtype=np.float32
    ).fit_transform(texts)
    if reduce:
        matrix = normalize(TruncatedSVD(100, random_state=0).fit_transform(matrix))
    return KMeans(k, random_state=0).fit_predict(matrix)


PIPELINES = {"TF-IDF": plain_pipeline, "LSA": functools.partial(plain_pipeline, reduce=True)}


def bench_quality():
    at_true_k, at_auto_k = [], []
    with Daemon(checked=False) as daemon:
        for name in NINE_SETS:
            documents = labelled(name)
            k, texts = true_k(documents), [document["text"] for document in documents]
            daemon.upload(name, unlabelled(documents))
            peer = max(nmi(documents, pipeline(texts, k)) for pipeline in PIPELINES.values())
            ours, models = mean_nmi(daemon, name, documents, k=k)
            report(f"{name}, k = {k}: NMI; scikit-learn {peer:.3f}", ours, at_least=round(peer - 0.01, 3))
            report(
                f"{name}: share of the largest cluster",
                daemon.items(f"{models[0]}/clusters")[0]["share"],
                at_most=0.333,
            )
            chosen, models = mean_nmi(daemon, name, documents)
            report(f"{name}, k auto {[daemon.read(model)['k'] for model in models]}: NMI", chosen)
            at_true_k.append(ours)
            at_auto_k.append(chosen)
        report("mean NMI at the true k", statistics.mean(at_true_k), at_least=0.66)
        report("mean NMI with k auto", statistics.mean(at_auto_k), at_least=0.62)
        documents = labelled("zh_thucnews")
        daemon.upload("zh", unlabelled(documents))
        report("zh_thucnews, k = 10: NMI", mean_nmi(daemon, "zh", documents, k=10)[0], at_least=0.5)


def bench_unseen_text():
    """NMI is higher on fewer documents, so the fitted part is scored in quarters as large as the rest."""
    with Daemon(checked=False) as daemon:
        for name in NINE_SETS:
            documents = random.Random(0).sample(labelled(name), len(labelled(name)))
            rest, *quarters = (documents[start::5] for start in range(5))
            daemon.upload(name, unlabelled(document for quarter in quarters for document in quarter))
            model = daemon.fit(name, k=true_k(documents))
            fitted = statistics.mean(
                nmi(quarter, clusters_of(daemon, model, quarter)) for quarter in quarters
            )
            items = daemon.call("POST", f"{model}/predict", json=unlabelled(rest))["items"]
            unseen = nmi(rest, [-1 if item["cluster"] is None else item["cluster"] for item in items])
            report(
                f"{name}: NMI {fitted:.3f} fitted, {unseen:.3f} unseen; loss", fitted - unseen, at_most=0.03
            )


def bench_retweet_storm():
    documents, pick = labelled("airline_tweets"), random.Random(0)
    tweet, words = pick.choice(documents)["text"], [word for d in documents for word in d["text"].split()]
    storms = {
        "copies": [tweet] * 20000,
        "retweets with a comment": [
            f"{' '.join(pick.choices(words, k=2))} RT @user{n}: {tweet}" for n in range(20000)
        ],
    }
    with Daemon(checked=False) as daemon:
        daemon.upload("calm", unlabelled(documents))
        calm, _ = mean_nmi(daemon, "calm", documents, k=10)
        for number, (kind, storm) in enumerate(storms.items()):
            copies = [{"id": f"copy{n}", "text": text} for n, text in enumerate(storm)]
            daemon.upload(f"storm{number}", unlabelled(documents) + copies)
            stormy, _ = mean_nmi(daemon, f"storm{number}", documents, k=10)
            report(
                f"20,000 {kind} in airline_tweets: NMI {calm:.3f} to {stormy:.3f}; loss",
                calm - stormy,
                at_most=0.02,
            )


def peer_from_file(path, pipeline, k):
    with gzip.open(path, "rb") as file:
        return pipeline([json.loads(line)["text"] for line in file], k)


def ours_from_file(daemon, path, k):
    daemon.upload("timed", path.read_bytes(), headers={"Content-Encoding": "gzip"})
    return daemon.items(f"{daemon.fit('timed', k=k)}/clusters")


def bench_file_to_clusters():
    for name, k, ratio, most_mb in (("tweets_bulk", 50, 10, 300), ("newsgroups", 20, 4, None)):
        path, ours, peak = data.path(f"{name}.jsonl.gz"), [], 0
        for _ in range(2):
            with Daemon(checked=False) as daemon:
                ours.append(timed(functools.partial(ours_from_file, daemon, path, k))[0])
                peak = max(peak, daemon.memory_mb())
        seconds, peer = min(
            (timed(functools.partial(peer_from_file, path, pipeline, k))[0], peer)
            for peer, pipeline in PIPELINES.items()
        )
        report_speedup(
            f"{name}, upload to first read", min(ours), f"scikit-learn {peer}", seconds, at_least=ratio
        )
        report(f"{name}: the daemon's peak MB", peak, at_most=most_mb)


def bench_one_call():
    body = json.dumps({"documents": unlabelled(random.Random(0).sample(labelled("airline_tweets"), 1000))})
    with Daemon(checked=False) as daemon:
        seconds, _ = timed(lambda: daemon.call("POST", "/v1/cluster", data=body), repeats=5)
    report("1,000 tweets through POST /v1/cluster, ms", seconds * 1000, at_most=50)


@functools.cache
def encoder():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")


def embeddings(name):
    path = CACHE / "embeddings" / f"{name}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, vectors=encoder().encode([document["text"] for document in labelled(name)]))
    return np.load(path)["vectors"].astype("<f4")


def encoding_seconds(texts):
    """Estimated from every tenth text."""
    return 10 * timed(functools.partial(encoder().encode, texts[::10]))[0]


def bertopic(texts, vectors):
    from bertopic import BERTopic

    model = BERTopic()
    model.fit(texts, vectors)
    return model


def compare_with_bertopic(daemon, name, documents, vectors):
    k, texts = true_k(documents), [document["text"] for document in documents]
    peer_seconds, peer = timed(lambda: bertopic(texts, vectors))
    own_k, at_own_k = max(peer.topics_) + 1, nmi(documents, peer.topics_)
    at_true_k = nmi(documents, peer.reduce_topics(texts, nr_topics=k + 1).topics_)
    report(f"{name}: BERTopic's NMI with its own {own_k} topics", at_own_k)
    report(f"{name}: BERTopic's NMI reduced to {k} topics", at_true_k)

    encoded = [base64.b64encode(vector.tobytes()).decode() for vector in vectors]
    daemon.upload(
        name,
        [
            {**document, "vector": vector}
            for document, vector in zip(unlabelled(documents), encoded, strict=True)
        ],
    )
    for source in ("text", "vector"):
        seconds, model = timed(functools.partial(daemon.fit, name, k=k, features={"source": source}))
        ours = nmi(documents, clusters_of(daemon, model, documents))
        if source == "text":
            report(f"{name}, text alone, k = {k}: NMI", ours)
            report_speedup(
                f"{name}, text alone",
                seconds,
                "BERTopic, embedding too",
                peer_seconds + encoding_seconds(texts),
            )
        else:
            report(f"{name}, its embeddings, k = {k}: NMI", ours, at_least=round(max(at_own_k, at_true_k), 3))
            report_speedup(f"{name}, its embeddings", seconds, "BERTopic", peer_seconds, at_least=10)
    model = daemon.fit(name, features={"source": "vector"})
    report(
        f"{name}, its embeddings, k auto ({daemon.read(model)['k']}): NMI",
        nmi(documents, clusters_of(daemon, model, documents)),
    )


def bench_bertopic():
    # Above 4,096 rows, so that UMAP compiles the code that the timed runs use.
    bertopic([document["text"] for document in labelled("banking77")[::3]], embeddings("banking77")[::3])
    with Daemon(checked=False) as daemon:
        for name in EMBEDDED_SETS:
            compare_with_bertopic(daemon, name, labelled(name), embeddings(name))
