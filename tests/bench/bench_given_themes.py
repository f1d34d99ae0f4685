"""Given themes: accuracy from five examples a theme beside logistic regression, from labels alone, and where
the documents of themes that the list leaves out go.

The constants were chosen on SIX_SETS. HELD_OUT had no part in that. A document in a found theme, or in none,
counts as wrong. With examples, labels are mere numbers, since the regression does not see them either.
"""

import random
import statistics

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from support import encoders, replay

from bench.bench_auto import labelled, unlabelled
from bench.bench_encoder import embed, serving
from bench.harness import report

SIX_SETS = ["airline_tweets", "banking77", "stackoverflow", "searchsnippets", "agnews", "crisis26_tweets"]
HELD_OUT = ["hwu64", "finnews_topic", "cfpb"]
EXAMPLES, DRAWS, JUDGED = 5, 2, 1500
ENCODER, WORDS = "encoder", "words"

# These sets number their classes.
LABELS = {
    "agnews": dict(zip("1234", ["world news", "sports", "business", "science and technology"], strict=True)),
    "searchsnippets": {},
}


class Trial:
    """A set without its examples, of which each draw has its own."""

    def __init__(self, daemon, name):
        self.daemon, self.name = daemon, name
        documents, pick = labelled(name), random.Random(0)
        texts = {
            document["text"].strip().lower(): document for document in documents if document["text"].strip()
        }
        self.classes = sorted({document["label"] for document in documents})
        self.examples = {
            label: pick.sample([one for one in texts.values() if one["label"] == label], EXAMPLES * DRAWS)
            for label in self.classes
        }
        taken = {example["id"] for examples in self.examples.values() for example in examples}
        self.documents = [document for document in documents if document["id"] not in taken]
        self.judged = pick.sample(self.documents, min(JUDGED, len(self.documents)))
        daemon.upload(name, unlabelled(self.documents))

    def drawn(self, label, draw):
        return [example["text"] for example in self.examples[label][draw::DRAWS]]

    def by_examples(self, classes, draw):
        return {
            label: {"label": str(n), "examples": self.drawn(label, draw)} for n, label in enumerate(classes)
        }

    def follow(self, themes, by, discover):
        """The class of each judged document's theme, "found", or None."""
        model = self.daemon.fit(
            self.name,
            params={"themes": list(themes.values()), "discover": discover},
            features={"encoder": "none"} if by == WORDS else {},
        )
        classes = {theme["label"]: label for label, theme in themes.items()}
        names = {
            cluster["id"]: classes[cluster["label"]] if cluster["origin"] == "given" else "found"
            for cluster in self.daemon.items(f"{model}/clusters")
        }
        return [names.get(id) for id in self.daemon.clusters_of(model, [one["id"] for one in self.judged])]

    def accuracy(self, answers):
        return statistics.mean(
            float(one["label"] == answer) for one, answer in zip(self.judged, answers, strict=True)
        )

    def ours(self, by, discover):
        lists = (self.by_examples(self.classes, draw) for draw in range(DRAWS))
        return statistics.mean(self.accuracy(self.follow(themes, by, discover)) for themes in lists)

    def regression(self, by):
        """With C = 10, which does better here than the default, on the encoder's own vector of every text."""
        if by == WORDS:
            tfidf = TfidfVectorizer(sublinear_tf=True, stop_words="english")
            vectorize = tfidf.fit([one["text"] for one in self.documents]).transform
        else:

            def vectorize(texts):
                batches = replay.in_batches([text.strip() or "." for text in texts], 256)
                return np.vstack([embed(self.daemon, batch) for batch in batches])

        judged, scores = vectorize([one["text"] for one in self.judged]), []
        for draw in range(DRAWS):
            texts = [text for label in self.classes for text in self.drawn(label, draw)]
            fitted = LogisticRegression(C=10).fit(vectorize(texts), np.repeat(self.classes, EXAMPLES))
            scores.append(self.accuracy(fitted.predict(judged)))
        return statistics.mean(scores)

    def left_out_found(self, by):
        """Each quarter of the themes is left out in turn."""
        landed = []
        for quarter in range(4):
            listed = [label for n, label in enumerate(self.classes) if n % 4 != quarter]
            answers = self.follow(self.by_examples(listed, quarter % DRAWS), by, True)
            pairs = zip(self.judged, answers, strict=True)
            landed += [float(answer == "found") for one, answer in pairs if one["label"] not in listed]
        return statistics.mean(landed)

    def from_labels(self, by):
        names = LABELS.get(self.name, {})
        themes = {label: {"label": names.get(label, label)} for label in self.classes}
        return self.accuracy(self.follow(themes, by, False))


def measure(daemon, names, targets):
    trials = [Trial(daemon, name) for name in names]
    for by in (ENCODER, WORDS):
        figures = []
        for trial in trials:
            peer, closed, beside = trial.regression(by), trial.ours(by, False), trial.ours(by, True)
            found = trial.left_out_found(by)
            figures.append((peer, closed, beside, found))
            floor = round(peer, 3) if targets and by == ENCODER else None
            report(f"{trial.name}, {by}: closed list; logistic regression {peer:.3f}", closed, at_least=floor)
            report("  with other themes found beside it", beside)
            report("  share of left-out themes' documents in found themes", found)
            if LABELS.get(trial.name) != {}:
                report("  closed list of labels alone", trial.from_labels(by))
        peer, closed, beside, found = map(statistics.mean, zip(*figures, strict=True))
        floor = 0.76 if by == ENCODER else round(peer + 0.1, 3)
        report(
            f"mean, {by}: closed list; logistic regression {peer:.3f}",
            closed,
            at_least=floor if targets else None,
        )
        report("  with other themes found beside it", beside)
        report(
            "  share of left-out themes' documents in found themes", found, at_least=0.7 if targets else None
        )


def bench_six_sets():
    with serving(encoders.ENGLISH) as daemon:
        measure(daemon, SIX_SETS, targets=True)


def bench_held_out():
    with serving(encoders.ENGLISH) as daemon:
        measure(daemon, HELD_OUT, targets=False)
