"""How well `extend` and its peers continue held-out playlists, as in the RecSys Challenge 2018."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import engine
from benchmarks.held_out import HeldOut, interval, parse_arguments, splits_of
from benchmarks.peers import BY_TITLE, CONTINUERS
from engine.atlas.tracks import TrackArrays
from engine.compose.extending import extend
from engine.compose.seeds import Seed
from engine.evaluation import metrics
from engine.features.corpus import Corpus
from engine.ragged import row_of_each

OURS, HALF = "Playscape", "Half of the tracks"
SEEDS = (0, 1, 5, 10, 25)
_MAX_HALVED, _MAX_SEEDED = 600, 100
_MIN_HIDDEN = 5


def make_queries(held: HeldOut) -> tuple[list[str], NDArray[np.intp], Corpus, Corpus]:
    """For each: its task, its playlist, what is seen and what is hidden.

    A task with no seed tracks has the playlist's name, and no other task has.
    """
    lengths, random = np.diff(held.playlists.offsets), np.random.default_rng(0)
    queries = [(HALF, row, lengths[row] // 2) for row in held.sample(_MAX_HALVED)]
    for seeds in SEEDS[not any(held.playlists.names) :]:
        rows = held.sample(_MAX_SEEDED, lengths >= seeds + _MIN_HIDDEN)
        queries += [(f"{seeds} first" if seeds else "Title alone", row, seeds) for row in rows]
    tasks, playlists, counts = zip(*queries, strict=True)
    whole = held.playlists.take(playlists)
    positions = [
        random.permutation(length) if task == HALF else np.arange(length)
        for task, length in zip(tasks, np.diff(whole.offsets), strict=True)
    ]
    is_seen = np.concatenate(positions) < np.array(counts)[row_of_each(whole.offsets)]
    names = ["" if count else name for name, count in zip(whole.names, counts, strict=True)]
    seen = replace(whole.select_entries(is_seen), names=names)
    return list(tasks), np.array(playlists), seen, whole.select_entries(~is_seen)


def ours(held: HeldOut, seen: Corpus) -> Iterator[NDArray[np.int64]]:
    for row, name in enumerate(seen.names):
        found = []
        with suppress(engine.PlayscapeError):
            found = extend(
                held.atlas, Seed(name, TrackArrays.in_corpus(seen, row)), metrics.CUTOFF, plain=True
            )
        yield TrackArrays.of(each.track for each in found).ids


def peer(name: str, held: HeldOut, seen: Corpus) -> Iterator[NDArray[np.int64]]:
    for row, given in enumerate((CONTINUERS | BY_TITLE)[name](held.training, seen)):
        scores = np.array(given, float)
        scores[[0, *TrackArrays.in_corpus(seen, row).ids]] = -np.inf
        best = np.argpartition(-scores, metrics.CUTOFF)[: metrics.CUTOFF]
        yield best[np.argsort(-scores[best], stable=True)]


def measure(corpus: str, splits: Iterator[HeldOut]) -> None:
    scores: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for held in splits:
        tasks, playlists, seen, hidden = make_queries(held)
        rankings = {name: peer(name, held, seen) for name in CONTINUERS | BY_TITLE}
        for method, ranked in ({OURS: ours(held, seen)} | rankings).items():
            each = np.array([
                metrics.continuation(ranking, TrackArrays.in_corpus(hidden, row).ids)
                for row, ranking in enumerate(ranked)
            ])  # fmt: skip
            for task in dict.fromkeys(tasks):
                is_titled, rows = task == "Title alone", np.array(tasks) == task
                if method in (OURS, "Popularity") or is_titled == (method in BY_TITLE):
                    scores[task][method] += held.per_family(playlists[rows], each[rows])

    for task, methods in scores.items():
        own = np.array(methods[OURS])[:, 0]
        print(f"\n{corpus}, {task.lower()}: {len(own):,} families, with 95% intervals")
        print(f"{'':28}{'NDCG':18}{'Playscape leads by':20}{'ratio':8}{'R-precision':13}clicks")
        for method, rows_of_scores in methods.items():
            ndcg, precision, clicks = np.array(rows_of_scores).T
            print(
                f"{method:28}{interval(ndcg):18}{interval(own - ndcg):20}"
                f"{own.mean() / ndcg.mean():<8.3f}{precision.mean():<13.3f}{clicks.mean():.1f}",
                flush=True,
            )


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    for name in arguments.corpora:
        measure(name, splits_of(name, arguments))
