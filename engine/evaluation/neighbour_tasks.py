"""How well do the neighbours of half of a held-out playlist tell its other half?"""

from collections.abc import Callable

import numpy as np

from engine.arrays import Vectors
from engine.evaluation import metrics
from engine.evaluation.dataset import Dataset, sample_of
from engine.evaluation.probes import MIN_SAMPLES
from engine.evaluation.scores import Score, mean_and_margin
from engine.evaluation.splits import MIN_TRACKS, halved
from engine.features.corpus import Corpus
from engine.features.words import words_of
from engine.model.index import Index

TASKS = ("Neighbours, overlap@10", "Neighbours, name words", "Continuation, NDCG")
_MAX_QUERIES = 1500
_VOTERS = 100


def neighbour_scores(
    encode: Callable[[Corpus], Vectors], training: Corpus, held_out: Corpus, dataset: Dataset
) -> list[Score]:
    """`held_out` holds the pool's playlists, numbered like `training` and with their names."""
    training, whole = (each.keeping(each.first_plays()) for each in (training, held_out))
    training = training.take(np.flatnonzero(np.diff(training.offsets) >= MIN_TRACKS))
    rows = sample_of(np.diff(whole.offsets) >= MIN_TRACKS, _MAX_QUERIES)
    if min(len(rows), len(training)) < MIN_SAMPLES:
        why = f"It needs {MIN_SAMPLES} playlists of {MIN_TRACKS} tracks on each side."
        return [Score(task, note=why) for task in TASKS]
    split = halved(training, whole.take(rows), dataset.families[rows], seed=0)
    asked = encode(split.seen)
    nearest, cosines = Index(encode(training)).search(asked, _VOTERS)
    nearest[~asked.any(axis=1)] = -1
    anywhere = np.random.default_rng(5).integers(len(training), size=nearest.shape)

    def measured(found: metrics.Found, weights: Vectors) -> list[metrics.Scores]:
        each = metrics.overlap(split, found[:, :10]), metrics.name_agreement(split, found[:, :10])
        return [metrics.per_family(split, s) for s in (*each, metrics.ndcg(split, found, weights))]

    scores = []
    for task, own, chance in zip(
        TASKS, measured(nearest, cosines), measured(anywhere, np.ones_like(cosines)), strict=True
    ):
        value, margin = mean_and_margin(own, np.arange(len(own)))
        scores.append(Score(task, value, margin, float(chance.mean()), len(own)))
    if not any(map(words_of, split.hidden.names)):
        scores[1] = Score(TASKS[1], note="These playlists' names have no words.")
    return scores
