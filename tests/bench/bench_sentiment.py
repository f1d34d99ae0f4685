"""Sentiment against people's labels and against VADER. No setting was chosen on these texts.

An upload judges nothing, so `ingest` has its speed."""

import statistics
import time

from support import data, encoders, replay
from support.daemon import Daemon
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from bench.harness import report, report_speedup, timed

POLARITIES = ("negative", "neutral", "positive")


def labelled(name, key="label", keep=lambda row: row["split"] == "test"):
    return [(row["text"], row[key]) for row in data.documents(name) if keep(row)]


def macro_recall(examples, answers):
    """A null is wrong."""
    pairs = list(zip((label for _, label in examples), answers, strict=True))
    return statistics.mean(
        statistics.mean(answer == label for label, answer in pairs if label == polarity)
        for polarity in POLARITIES
    )


def judge(daemon, examples):
    daemon.upload("c", [{"text": text} for text, _ in examples])
    answers = [document["derived"]["sentiment"] for document in daemon.items("/v1/corpora/c/documents")]
    daemon.delete("/v1/corpora/c")
    return answers


def vader_polarity(vader, text):
    score = vader.polarity_scores(text)["compound"]
    return POLARITIES[1 + (score >= 0.05) - (score <= -0.05)]


def bench_english():
    sets = {
        "tweeteval_sentiment": (labelled("tweeteval_sentiment"), 0.64, 0.67),
        "airline_tweets": (labelled("airline_tweets", "sentiment", bool), 0.73, 0.76),
        "goemotions_sentiment": (labelled("goemotions_sentiment"), None, None),
        "dynasent_devtest": (labelled("dynasent_devtest"), None, None),
    }
    vader = SentimentIntensityAnalyzer()
    for name, (examples, *_) in sets.items():
        answers = [vader_polarity(vader, text) for text, _ in examples]
        report(f"{name}, VADER: macro recall", macro_recall(examples, answers))
    for place, encoder in enumerate(("none", encoders.ENGLISH, encoders.MULTILINGUAL)):
        with Daemon("--encoder", encoders.pulled(encoder) if place else encoder, checked=False) as daemon:
            for name, (examples, *targets) in sets.items():
                answers = judge(daemon, examples)
                target = (*targets, None)[place]
                report(
                    f"{name}, encoder {encoder[:23]}: macro recall", macro_recall(examples, answers), target
                )
                if not place:
                    report("  share that is null", answers.count(None) / len(answers))


def bench_other_languages():
    rows = [row for row in data.documents("umsab") if row["split"] == "test" and row["lang"] != "en"]
    examples = [(row["text"], row["label"]) for row in rows]
    with Daemon("--encoder", encoders.pulled(encoders.MULTILINGUAL), checked=False) as daemon:
        answers = judge(daemon, examples)
    with Daemon(checked=False) as daemon:
        by_words = judge(daemon, examples)
        unseen = judge(daemon, labelled("xsid", keep=lambda row: not row["lang"].startswith("en")))
    report("umsab without English: macro recall", macro_recall(examples, answers), at_least=0.60)
    for language in sorted({row["lang"] for row in rows}):
        places = [place for place, row in enumerate(rows) if row["lang"] == language]
        report(f"  {language}", macro_recall([examples[i] for i in places], [answers[i] for i in places]))
        report(
            "    share that is null with no encoder", statistics.fmean(by_words[i] is None for i in places)
        )
    report("xsid without English: share that is null with no encoder", unseen.count(None) / len(unseen))


def bench_speed():
    """On one thread, of distinct texts that have not been judged, with the reading of them from the store."""
    texts = list(dict.fromkeys(row["text"] for row in data.documents("tweets_bulk")))[:200_000]
    vader, sample = SentimentIntensityAnalyzer(), texts[::20]
    peer = 20 * timed(lambda: [vader.polarity_scores(text) for text in sample])[0]
    for encoder in ("none", encoders.pulled(), encoders.pulled(encoders.MULTILINGUAL)):
        with Daemon("--encoder", encoder, "--threads", 1, checked=False) as daemon:
            daemon.upload("c", [{"text": text} for text in texts])
            seconds, _ = timed(lambda: daemon.read("/v1/corpora/c/documents", **{"where.sentiment_score": 2}))
        name = f"{len(texts):,} texts, encoder {getattr(encoder, 'name', encoder)[:23]}"
        report_speedup(name, seconds, "VADER", peer, at_least=20 if encoder == "none" else None)


def bench_polls():
    mentions = [{"text": row["text"]} for row in data.documents("tweets_bulk")[:200_000]]
    with Daemon(checked=False) as daemon:
        monitor = replay.start(daemon, "c")
        replay.feed(daemon, monitor, mentions[::100])
        daemon.upload("c", mentions)

        def poll(**query):
            daemon.upload("c", [{"text": "one more"}])
            start = time.perf_counter()
            daemon.read(f"{monitor}/clusters", **query)
            return 1000 * (time.perf_counter() - start)

        report("a monitor's clusters, with 200,000 in its window: the first read, ms", poll())
        report("after each new document, ms", statistics.median(poll() for _ in range(9)))
        scrapes = (timed(lambda: daemon.get("/metrics").raise_for_status())[0] for _ in range(9))
        report("a scrape of /metrics, ms", 1000 * statistics.median(scrapes))
        negative = {"where.sentiment": "negative"}
        report("the same, of the negative ones, ms", statistics.median(poll(**negative) for _ in range(9)))
