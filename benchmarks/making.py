"""Bridges, blends, orders and tidies held-out playlists, beside simple baselines.

Steps are measured twice: by the track vectors that the tools use, and by a judge that they never
see, which is the cosine of an SVD of the training playlists' tracks and artists.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from scipy.stats import spearmanr

import engine
from benchmarks.held_out import HeldOut, interval, parse_arguments, splits_of
from benchmarks.peers import svd
from engine.arrays import Vectors, to_unit_length
from engine.atlas.tracks import TrackArrays
from engine.compose import tsp
from engine.compose.blending import blend
from engine.compose.bridging import bridge
from engine.compose.diversity import DiversityFilter, artist_of, iter_tracks
from engine.compose.extending import extend
from engine.compose.ordering import order
from engine.compose.tidying import tidy
from engine.compose.wishes import DEFAULT_WISHES
from engine.library.records import Track

Figures = Iterator[tuple[str, dict[str, float]]]
"""Each method, and what was measured of it."""

_PAIRS, _LENGTH, _LONGEST = 30, 20, 100


@dataclass(frozen=True)
class Trial:
    held: HeldOut

    @cached_property
    def every_track(self) -> tuple[TrackArrays, Vectors, Vectors]:
        """By rising id, with their vectors and the judge's."""
        training = self.held.training
        played = np.unique(training.entries)
        first = played[np.unique(training.track_of[played], return_index=True)[1]]
        tracks = TrackArrays(training.track_of[first], training.artist_of[first])
        alone = replace(
            training, names=[""] * len(first), offsets=np.arange(len(first) + 1), entries=first
        )
        return tracks, tracks.vectors(self.held.atlas), svd(training, alone)[1]

    def vectors(self, tracks: Sequence[Track]) -> tuple[Vectors, Vectors]:
        every, ours, judges = self.every_track
        indices = np.searchsorted(every.ids, TrackArrays.of(tracks).ids)
        return ours[indices], judges[indices]

    def steps(self, tracks: Sequence[Track]) -> list[Vectors]:
        return [1 - np.einsum("ij,ij->i", v[:-1], v[1:]) for v in self.vectors(tracks)]

    def playlists(self) -> list[list[Track]]:
        """Of each, the tracks that the library has. No two are of one family."""
        held, found = self.held, {}
        for row in held.sample(20 * _PAIRS):
            ids = TrackArrays.in_corpus(held.playlists, row).ids[:_LONGEST]
            if (ids > 0).sum() >= 10:
                found[held.families[row]] = held.atlas.library.get_tracks(
                    ids[ids > 0].astype(np.int32)
                )
        return list(found.values())[: _PAIRS + 1]

    def bridging(self, first: list[Track], second: list[Track]) -> Figures:
        atlas, (every, vectors, _) = self.held.atlas, self.every_track
        ends = [
            atlas.model.encode(TrackArrays.of(each).as_playlist())[0] for each in (first, second)
        ]
        variety, straight = DiversityFilter(DEFAULT_WISHES), []
        for aim in to_unit_length(np.linspace(ends[0], ends[1], _LENGTH)):
            nearest = every.ids[np.argsort(-(vectors @ aim))]
            if found := variety.take_first(iter_tracks(atlas.library, nearest)):
                straight.append(found[1])
        ours = [each.track for each in bridge(atlas, first, second, _LENGTH)]
        for method, tracks in (("Playscape", ours), ("Straight interpolation", straight)):
            steps, judged = self.steps(tracks)
            cosines = self.vectors(tracks)[0] @ np.transpose(ends)
            progress = cosines[:, 1] - cosines[:, 0]
            whole, even = np.ptp(progress), np.linspace(0, 1, len(tracks))
            yield method, {
                "largest step": steps.max(), "judged": judged.max(), "mean step": steps.mean(),
                "mean judged": judged.mean(),
                "rank correlation": spearmanr(progress, np.arange(len(tracks))).statistic,
                "largest advance": np.diff(progress).max() / whole,
                "off an even pace": np.abs((progress - progress.min()) / whole - even).mean(),
                "cosine at the ends": (cosines[0, 0] + cosines[-1, 1]) / 2,
            }  # fmt: skip

    def blending(self, *pair: list[Track]) -> Figures:
        """Each tool sees every other track. The judge's cosine with the rest stands for liking."""
        atlas, seen = self.held.atlas, [tracks[::2] for tracks in pair]
        tastes = to_unit_length(
            np.stack([self.vectors(each[1::2])[1].sum(axis=0) for each in pair])
        )
        made = {
            "Playscape": [each.track for each in blend(atlas, seen, _LENGTH)],
            "Their tracks in turn": list(chain(*zip(*seen, strict=False)))[:_LENGTH],
            "Extending their union": [s.track for s in extend(atlas, chain(*seen), _LENGTH)],
        }
        for method, tracks in made.items():
            liking = self.vectors(tracks)[1] @ tastes.T
            yield method, {
                "worse-off owner": liking.mean(axis=0).min(),
                "each track's worse-off owner": liking.min(axis=1).mean(),
            }  # fmt: skip

    def ordering(self, real: list[Track], _: list[Track]) -> Figures:
        atlas, random = self.held.atlas, np.random.default_rng(len(real))
        shuffled = [real[index] for index in random.permutation(len(real))]
        vectors, start = self.vectors(shuffled)[0], np.arange(len(real))
        greedy = tsp.greedy(1 - vectors @ vectors.T.astype(float), start, start < 0)
        made = {
            "Playscape": order(atlas, shuffled).tracks,
            "Playscape, artists may follow": order(atlas, shuffled, artists_apart=False).tracks,
            "Greedy": [shuffled[index] for index in greedy],
            "Shuffle": shuffled,
            "The real order": real,
        }
        adjacent = set(map(frozenset, pairwise(real)))
        for method, tracks in made.items():
            steps, judged = self.steps(tracks)
            artists = pairwise(map(artist_of, tracks))
            yield method, {
                "mean step": steps.mean(), "judged": judged.mean(), "largest step": steps.max(),
                "real pairs": len(adjacent & set(map(frozenset, pairwise(tracks)))) / len(adjacent),
                "artist twice": float(np.mean([a is not None and a == b for a, b in artists])),
            }  # fmt: skip

    def tidying(self, first: list[Track], second: list[Track]) -> Figures:
        """One track of the second is planted in the first, and then the two are joined."""
        atlas, size = self.held.atlas, min(len(first), len(second))
        planted = [second[0], *first]
        misfits, vectors = tidy(atlas, planted).misfits, self.vectors(planted)[0]
        farthest = np.argsort(vectors @ vectors.sum(axis=0))[: len(misfits)].tolist()
        yield "Playscape", {
            "intruder found": 0 in misfits,
            "own tracks doubted": len(misfits.keys() - {0}) / len(first),
            "joined pair split": bool(tidy(atlas, first[:size] + second[:size]).parts),
            "single playlist split": bool(tidy(atlas, first).parts),
        }  # fmt: skip
        yield "As many, farthest from the mean", {"intruder found": 0 in farthest}
        yield "As many, at random", {"intruder found": len(misfits) / len(planted)}


def measure(corpus: str, splits: Iterator[HeldOut]) -> None:
    figures: dict[str, dict[tuple[str, str], list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in map(Trial, splits):
        tasks: list[Callable[..., Figures]] = [
            trial.bridging,
            trial.blending,
            trial.ordering,
            trial.tidying,
        ]
        for pair in pairwise(trial.playlists()):
            for task in tasks:
                with suppress(engine.PlayscapeError):
                    for method, found in list(task(*pair)):
                        for name, value in found.items():
                            figures[task.__name__][name, method].append(value)
    for title, table in figures.items():
        print(f"\n{corpus}, {title}")
        for (name, method), values in sorted(table.items()):
            print(f"{name:30}{method:34}{interval(np.array(values, float))}  of {len(values)}")


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    for corpus_name in arguments.corpora:
        measure(corpus_name, splits_of(corpus_name, arguments))
