"""A probe is a small classifier that tries to read one fact out of vectors."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from engine.arrays import Vectors
from engine.evaluation.scores import Score, mean_and_margin

FOLDS = 5
LEAST_SAMPLES = 50
LEAST_IN_CLASS = 5

Numbers = NDArray[np.integer]


class TooLittleError(Exception):
    """The task cannot be set. The message says why."""


@dataclass(frozen=True)
class Samples:
    features: Vectors
    labels: Numbers
    families: Numbers
    """Samples of one family are always in one fold."""
    folds: Numbers | None = None
    """If the task has to choose them itself."""
    note: str = ""
    weighted: bool = False
    """Whether rare classes weigh more while the probe learns."""
    deep: bool = False
    """Whether the probe is a network of three layers, and not a linear one."""


def folds_of(families: Numbers) -> Numbers:
    family = np.unique(families, return_inverse=True)[1]
    return np.random.default_rng(0).permutation(family.max(initial=0) + 1)[family] % FOLDS


def scored(task: str, samples: Callable[[], Samples], proportion: float | None = None) -> Score:
    try:
        return _cross_validated(task, samples(), proportion)
    except TooLittleError as error:
        return Score(task, note=str(error), proportion=proportion)


def _cross_validated(task: str, samples: Samples, proportion: float | None) -> Score:
    _, labels, sizes = np.unique(samples.labels, return_inverse=True, return_counts=True)
    kept = sizes[labels] >= LEAST_IN_CLASS
    features, labels, families = samples.features[kept], labels[kept], samples.families[kept]
    if len(labels) < LEAST_SAMPLES or len(np.unique(families)) < 2 * FOLDS:
        raise TooLittleError(
            f"Only {len(labels)} samples qualify, or too few families. It needs {LEAST_SAMPLES}."
        )
    if (classes := len(np.unique(labels))) < 2:
        raise TooLittleError("Nearly all the samples that qualify are in one class.")
    folds = folds_of(families) if samples.folds is None else samples.folds[kept]
    guesses = np.empty_like(labels)
    for fold in np.unique(folds):
        tested = folds == fold
        guesses[tested] = _guess(samples, features[~tested], labels[~tested], features[tested])
    accuracy, margin = mean_and_margin(guesses == labels, families)
    note = " ".join(filter(None, (f"{classes} classes." * (classes > 2), samples.note)))
    return Score(
        task, accuracy, margin, int(sizes.max()) / len(labels), len(labels), note, proportion
    )


def _guess(samples: Samples, features: Vectors, labels: Numbers, asked: Vectors) -> Numbers:
    if (labels == labels[0]).all():
        return np.full(len(asked), labels[0])
    probe = (
        MLPClassifier((64, 32), max_iter=40, random_state=0, learning_rate_init=0.003)
        if samples.deep
        else LogisticRegression(
            C=0.1, max_iter=60, class_weight="balanced" if samples.weighted else None
        )
    )
    # Threads only get in each other's way on matrices this small.
    with warnings.catch_warnings(), threadpool_limits(1 if labels.max() < 50 else None):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return make_pipeline(StandardScaler(), probe).fit(features, labels).predict(asked)
