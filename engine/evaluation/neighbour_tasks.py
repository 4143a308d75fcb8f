"""How well the nearest vectors to half of a held-out playlist predict its other half."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Indices, Vectors
from engine.evaluation import metrics
from engine.evaluation.dataset import Dataset, sample_rows
from engine.evaluation.probes import MIN_SAMPLES
from engine.evaluation.scores import CLICKS, Score, mean_and_margin
from engine.evaluation.splits import MIN_TRACKS, split_in_half
from engine.features import Corpus, words_of
from engine.model import Index

TASKS = (
    "Neighbours, overlap@10", "Neighbours, name words", "Continuation, NDCG",
    "Continuation, R-precision", CLICKS,
)  # fmt: skip
_NOTES = {CLICKS: "Pages of ten before the first hit, not a percentage. Lower is better."}
_MAX_QUERIES = 1500
_VOTERS = 100


def neighbour_scores(
    encode: Callable[[Corpus], Vectors], training: Corpus, held_out: Corpus, dataset: Dataset
) -> list[Score]:
    """`held_out` holds the dataset's playlists, numbered like `training` and with their names."""
    training, whole = (
        each.select_entries(each.first_occurrences()) for each in (training, held_out)
    )
    training = training.take(np.flatnonzero(np.diff(training.offsets) >= MIN_TRACKS))
    rows = sample_rows(np.diff(whole.offsets) >= MIN_TRACKS, _MAX_QUERIES)
    if min(len(rows), len(training)) < MIN_SAMPLES:
        why = f"It needs {MIN_SAMPLES} playlists of {MIN_TRACKS} tracks on each side."
        return [Score(task, note=why) for task in TASKS]
    split = split_in_half(training, whole.take(rows), dataset.families[rows], seed=0)
    queries = encode(split.seen)
    nearest, cosines = Index(encode(training)).search(queries, _VOTERS)
    nearest[~queries.any(axis=1)] = -1
    at_random = np.random.default_rng(5).integers(len(training), size=nearest.shape)

    def measure(neighbours: Indices, weights: Vectors) -> list[metrics.MetricValues]:
        per_query = (
            metrics.overlap(split, neighbours[:, :10]),
            metrics.name_agreement(split, neighbours[:, :10]),
            *metrics.knn_continuation(split, neighbours, weights).T,
        )
        return [metrics.per_family(split, values) for values in per_query]

    scores = []
    for task, own, chance in zip(
        TASKS, measure(nearest, cosines), measure(at_random, np.ones_like(cosines)), strict=True
    ):
        value, margin = mean_and_margin(own, np.arange(len(own)))
        scores.append(
            Score(task, value, margin, float(chance.mean()), len(own), _NOTES.get(task, ""))
        )
    if not any(map(words_of, split.hidden.names)):
        scores[1] = Score(TASKS[1], note="These playlists' names have no words.")
    return scores
