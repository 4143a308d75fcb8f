"""Probing classifiers: how well a label can be predicted from vectors."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from engine.arrays import Indices, Mask, Vectors
from engine.evaluation.scores import Score, mean_and_margin

FOLDS = 5
MIN_SAMPLES = 50
MIN_IN_CLASS = 5
_C_VALUES = (0.002, 0.1, 5.0)
"""Inverse L2 regularisation strengths. One is chosen on a fold that is not being tested."""
_MANY_CLASSES = 30


class TooFewSamplesError(Exception):
    """The task cannot be set. The message says why."""


@dataclass(frozen=True)
class Samples:
    features: Vectors
    labels: Indices
    families: Indices
    """Samples of one family are always in one fold."""
    folds: Indices | None = None
    """If the task has to choose them itself."""
    note: str = ""
    weighted: bool = False
    """Whether every class counts the same, both in training and in the score."""
    deep: bool = False
    """Whether the probe is a network of three layers, and not a linear one."""


def folds_of(families: Indices) -> Indices:
    """A random fold for each sample, the same for all of a family."""
    family = np.unique(families, return_inverse=True)[1]
    return np.random.default_rng(0).permutation(family.max(initial=0) + 1)[family] % FOLDS


def run_probe(task: str, samples: Callable[[], Samples], proportion: float | None = None) -> Score:
    """Cross-validated accuracy, or a score with no value if there are too few samples."""
    try:
        return _cross_validate(task, samples(), proportion)
    except TooFewSamplesError as error:
        return Score(task, note=str(error), proportion=proportion)


def _cross_validate(task: str, samples: Samples, proportion: float | None) -> Score:
    _, labels, sizes = np.unique(samples.labels, return_inverse=True, return_counts=True)
    kept = sizes[labels] >= MIN_IN_CLASS
    features, labels, families = samples.features[kept], labels[kept], samples.families[kept]
    if len(labels) < MIN_SAMPLES or len(np.unique(families)) < 2 * FOLDS:
        raise TooFewSamplesError(
            f"{len(labels)} samples qualify. It needs {MIN_SAMPLES}, from {2 * FOLDS} families."
        )
    if (classes := len(np.unique(labels))) < 2:
        raise TooFewSamplesError("Nearly all the samples that qualify are in one class.")
    folds = folds_of(families) if samples.folds is None else samples.folds[kept]
    predictions = np.empty_like(labels)
    sizes = np.bincount(labels)
    weights = 1 / sizes[labels] if samples.weighted else np.ones(len(labels))

    def predict(train: Mask, test: Mask, c: float) -> Indices:
        return _fit_predict(samples, c, features[train], labels[train], features[test])

    def best_c(tested: Mask, tuning: Mask) -> float:
        if samples.deep or classes > _MANY_CLASSES:
            return _C_VALUES[1]
        correct = (predict(~tested & ~tuning, tuning, each) == labels[tuning] for each in _C_VALUES)
        return _C_VALUES[np.argmax([weights[tuning] @ each for each in correct])]

    present = np.unique(folds)
    # Threads only get in each other's way on small matrices.
    with threadpool_limits(None if classes > _MANY_CLASSES else 1):
        for fold, following in zip(present, np.roll(present, 1), strict=True):
            tested = folds == fold
            predictions[tested] = predict(~tested, tested, best_c(tested, folds == following))
    accuracy, margin = mean_and_margin(predictions == labels, families, weights)
    chance = float(np.bincount(labels, weights).max() / weights.sum())
    kinds = f"{classes} classes{', each counting the same' * samples.weighted}."
    note = " ".join(filter(None, (kinds * (classes > 2 or samples.weighted), samples.note)))
    return Score(task, accuracy, margin, chance, len(labels), note, proportion)


def _fit_predict(
    samples: Samples, c: float, features: Vectors, labels: Indices, test: Vectors
) -> Indices:
    if (labels == labels[0]).all():
        return np.full(len(test), labels[0])
    weighting = "balanced" if samples.weighted else None
    probe = (
        MLPClassifier((64, 32), alpha=3, max_iter=40, random_state=0, learning_rate_init=0.003)
        if samples.deep
        else LogisticRegression(C=c, max_iter=60, class_weight=weighting)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return make_pipeline(StandardScaler(), probe).fit(features, labels).predict(test)
