"""How well transitions are predicted, and what flows are like, on music that was held out.

python -m benchmarks.audio_flow LIBRARY MUSIC [--tuning]

LIBRARY has analysed MUSIC, which `benchmarks.audio_music` fetches. Every third package is held out.
With --tuning those are left out altogether, and every third of the rest is scored.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.audio.collection import AudioCollection
from engine.audio.sequencing import Flow, space_waypoints
from engine.audio.settings import MEASURES, ORDERS, FlowSettings, TransitionSettings
from engine.audio.tags import Tags
from engine.audio.transitions.dataset import build_dataset, prediction_error, windows
from engine.audio.transitions.history import BLEND, History
from engine.audio.transitions.measures import DISCOUNTS, TagDistance, Whitening, ranks
from engine.audio.transitions.network import TransitionLstm
from engine.audio.transitions.network_training import fit
from engine.audio.transitions.predictors import Predictor
from engine.library.store import Library
from engine.progress import ignore_progress

_LENGTH, _SEEDS = 12, 40

StepPredictor = Callable[[Sequence[History]], list[Tags]]
"""For each history, (segments, 50): the predicted next tags after each segment."""


def split(
    music: AudioCollection, folder: Path, tuning: bool
) -> tuple[AudioCollection, AudioCollection]:
    package = np.array([Path(t.path or "").relative_to(folder).parts[0] for t in music.tracks])
    names = sorted(set(package))
    training, scored = [name for name in names if name not in names[::3]], names[::3]
    if tuning:
        training, scored = [name for name in training if name not in training[1::3]], training[1::3]
    print("Scored on", ", ".join(scored))
    rows = [np.flatnonzero(np.isin(package, side) & music.distinct) for side in (training, scored)]
    whitening = Whitening.of([music.sounds[row] for row in rows[0]])
    first, second = (
        AudioCollection([music.tracks[r] for r in side], [music.sounds[r] for r in side], whitening)
        for side in rows
    )
    print(f"{len(first)} tracks to learn from, and {len(second)} to score")
    return first, second


def fit_predictors(library: Library, training: AudioCollection) -> dict[str, StepPredictor]:
    def blend(w: Tags) -> StepPredictor:
        return lambda histories: [w @ h.summaries(training.whitening.mean_tags) for h in histories]

    def lstm(order: str) -> TransitionLstm:
        settings = TransitionSettings(learn_from=order)
        return fit(
            build_dataset(library, training, settings),
            training.whitening,
            settings,
            ignore_progress,
        )

    last, _, _, mean, _ = np.eye(len(BLEND), dtype=np.float32)
    baseline = {"last": blend(last), "mean": blend(mean), "blend": blend(BLEND)}
    return baseline | {f"lstm, {order}": lstm(order).predict_steps for order in ORDERS}


def predictor(steps: StepPredictor) -> Predictor:
    return Predictor("", lambda histories: np.stack([each[-1] for each in steps(histories)]))


def print_errors(
    predictors: dict[str, StepPredictor], music: AudioCollection, backward: bool
) -> None:
    print(f"\nError for the {'previous' if backward else 'next'} segment, and gain (95% interval)")
    histories = windows([[sound.tags] for sound in music.sounds], backward=backward)
    counts = np.array([len(history) - 1 for history in histories])
    sums = {
        name: counts
        * [prediction_error([p], [h]) for p, h in zip(predict(histories), histories, strict=True)]
        for name, predict in predictors.items()
    }
    baseline = min(sums["last"], sums["mean"], key=np.sum)
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    for name, own in sums.items():
        low, high = np.percentile(1 - own[draws].sum(1) / baseline[draws].sum(1), [2.5, 97.5])
        gain = 1 - own.sum() / baseline.sum()
        print(f"{name:18}{own.sum() / counts.sum():8.4f}{gain:8.1%} ({low:.1%} to {high:.1%})")


def print_halves(predictors: dict[str, StepPredictor], music: AudioCollection) -> None:
    halves = [np.split(s.tags, [len(s.tags) // 2]) for s in music.sounds if len(s.tags) > 3]
    openings = np.stack([second[0] for _, second in halves])
    choices = list(product((music.whitening, None), MEASURES))
    print(f"\nThe true second half among {len(halves)}: mean rank / share that come first")
    print(" " * 18, *(f"{measure + ' white' * bool(white):>14}" for white, measure in choices))
    for name, method in predictors.items():
        predicted, cells = predictor(method)([History.of([first]) for first, _ in halves]), []
        for white, measure in choices:
            rank = 1 + ranks(-TagDistance(openings, measure, white)(predicted)).diagonal()
            cells.append(f"{rank.mean():8.1f} /{(rank == 1).mean():4.0%}")
        print(f"{name:18}", *cells)


def greedy(distances: NDArray[np.float32], seed: int) -> list[int]:
    rows = [seed]
    while len(rows) < _LENGTH:
        rows.append(next(int(r) for r in np.argsort(distances[rows[-1]]) if r not in rows))
    return rows


def playlists(
    models: dict[str, StepPredictor], music: AudioCollection
) -> Iterator[tuple[str, list[list[int]]]]:
    random, default = np.random.default_rng(0), FlowSettings(length=_LENGTH)
    order = random.permutation(len(music)).tolist()
    seeds, ends = order[:_SEEDS], order[-_SEEDS:]
    predicted = predictor(models["blend"])([History.of([sound.tags]) for sound in music.sounds])
    yield "shuffle", [greedy(random.random((len(music),) * 2, np.float32), s) for s in seeds]
    for name, distances in (
        ("greedy nearest track", TagDistance(music.overall, "cosine", None)(music.overall)),
        ("blend, plain dcg, no pull", -DISCOUNTS[ranks(predicted)] @ music.openings.T),
    ):
        yield name, [greedy(distances, seed) for seed in seeds]

    def flows(method: str, waypoints: list[list[int]], **changes: object) -> list[list[int]]:
        flow = Flow(music, predictor(models[method]), replace(default, **changes))  # type: ignore[arg-type]
        positions = (space_waypoints(each, _LENGTH, ends=len(each) > 1) for each in waypoints)
        return [[step.row for step in flow.generate(each)] for each in positions]

    starts = [[seed] for seed in seeds]
    for measure, whitening in product(MEASURES, ("on", "off")):
        changes = {"measure": measure, "whitening": whitening, "pull": 0}
        yield f"blend, {measure}, whitening {whitening}, no pull", flows("blend", starts, **changes)
    for pull in (0.15, 0.5):
        yield f"blend, pull {pull}", flows("blend", starts, pull=pull)
    pairs = list(map(list, zip(seeds, ends, strict=True)))
    for method in ("last", "blend", "lstm, tracks"):
        yield f"{method}, defaults", flows(method, starts)
    cut = flows("blend", starts, length=_LENGTH - 1)
    yield "to an end: merely added", [[*rows, end] for rows, end in zip(cut, ends, strict=True)]
    for method in ("last", "blend", "lstm, tracks"):
        yield f"to an end: {method}", flows(method, pairs)


def print_playlists(predictors: dict[str, StepPredictor], music: AudioCollection) -> None:
    """Every metric uses the cosine distance of unwhitened tags, whatever made the playlist."""
    transition_costs = TagDistance(music.openings, "cosine", None)(music.endings)
    track_distances = TagDistance(music.overall, "cosine", None)(music.overall)
    print(f"\n{_SEEDS} playlists of {_LENGTH}".ljust(40), end="")
    print("transition  last one     drift diversity  coverage  top five")
    for name, generated in playlists(predictors, music):
        rows = np.array(generated)
        first, second = np.transpose(list(combinations(range(_LENGTH), 2)))
        counts = np.sort(np.bincount(rows[:, 1:].ravel(), minlength=len(music)))
        distances = (
            transition_costs[rows[:, :-1], rows[:, 1:]],
            transition_costs[rows[:, -2], rows[:, -1]],
            track_distances[rows[:, :1], rows[:, -3:]],
            track_distances[rows[:, first], rows[:, second]],
        )
        means = "".join(f"{each.mean():10.3f}" for each in distances)
        coverage = f"{(counts > 0).mean():10.0%}{counts[-5:].sum() / counts.sum():10.0%}"
        print(f"{name:39}{means}{coverage}", flush=True)


if __name__ == "__main__":
    with Library(sys.argv[1]) as opened:
        training, held_out = split(
            AudioCollection.of(opened), Path(sys.argv[2]).resolve(), "--tuning" in sys.argv
        )
        compared = fit_predictors(opened, training)
    for direction in (False, True):
        print_errors(compared, held_out, direction)
    print_halves(compared, held_out)
    print_playlists(compared, held_out)
