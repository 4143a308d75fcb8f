"""Sets every task for an encoder, a model or a file of vectors.

An encoder that has seen a playlist can remember its tracks and their order. So by default it is
trained afresh without three tenths of the library's families, and the tasks are set on those.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path

import numpy as np

from engine.arrays import Vectors
from engine.atlas.atlas import Atlas
from engine.encoders import registry
from engine.encoders.contrastive.encoder import BagEncoder
from engine.errors import PlayscapeError
from engine.evaluation import content_tasks, genre_tasks, neighbour_tasks
from engine.evaluation.dataset import Dataset, Subject
from engine.evaluation.order_tasks import BIGRAM, PROPORTIONS, OrderTasks
from engine.evaluation.probes import Samples, scored
from engine.evaluation.scores import (
    AS_GIVEN,
    AS_TRAINED,
    COVERAGE,
    HELD_OUT,
    PAIRINGS,
    SHUFFLES,
    Score,
    Scorecard,
)
from engine.evaluation.splits import families_and_folds
from engine.evaluation.vector_files import read_vectors
from engine.features.bags import FeatureKind
from engine.features.corpus import Corpus
from engine.model import folders
from engine.model.model import Model
from engine.progress import Progress, Report, between, ignore
from engine.settings import Settings

Encode = Callable[[Corpus], Vectors]

_FOLDS = {"test": (0, 1, 2), "validation": (5, 6, 7)}


class Bench:
    """Everything that is scored on one bench gets the same playlists and the same labels."""

    def __init__(
        self,
        atlas: Atlas,
        *,
        hold_out: bool = True,
        coverage: float = COVERAGE,
        split: str = "test",
    ) -> None:
        if not 0 <= coverage <= 1:
            raise PlayscapeError("The coverage must be from 0 to 1")
        self._atlas, self._hold_out = atlas, hold_out
        self._corpus = atlas.library.corpus(atlas.ids)
        source_ids = [p.source_id or f"#{p.id}" for p in atlas.library.playlists(atlas.ids)]
        families, folds = families_and_folds(self._corpus, source_ids)
        self._asked = np.isin(folds, _FOLDS[split]) | (not hold_out)
        if hold_out and len(np.unique(self._asked)) < 2:
            raise PlayscapeError("This library has too few playlists to hold any out")
        self._pool = Dataset.of(atlas, atlas.ids[self._asked], families[self._asked], coverage)

    @cached_property
    def training(self) -> Corpus:
        return self._corpus.take(np.flatnonzero(~self._asked)) if self._hold_out else self._corpus

    def score_model(self, model: Model, report: Report = ignore, *, save: bool = True) -> Scorecard:
        """With `save`, the scorecard is kept with the model, in place of its last one."""
        if self._hold_out:
            card = self.score_settings(model.info.settings, report)
        else:
            card = self.score_encoder(model.info.settings.encoder, model.encoder.encode, report)
        card = replace(card, name=f"{model.info.id}. {model.info.name}")
        if save:
            card.save(model.folder / folders.SCORECARD)
        return card

    def score_settings(self, settings: Settings, report: Report = ignore) -> Scorecard:
        settings = settings.resolved()
        with folders.scratch(self._atlas.library) as scratch:
            learning = between(report, 0, 0.7)
            registry.learn(
                self.training,
                settings,
                scratch / "encoder",
                lambda now: learning(replace(now, preview=None)),
            )
            encoder = registry.method(settings.encoder).load(scratch / "encoder")
            return self.score_encoder(settings.encoder, encoder.encode, between(report, 0.7, 1))

    def score_baseline(self, dimensions: int, report: Report = ignore) -> Scorecard:
        """What needs no learning: the sum of a random vector for each track."""
        keys = FeatureKind.TRACK.keys(
            np.unique(self._pool.corpus.track_of[self._pool.corpus.track_of > 0])
        )
        table = np.random.default_rng(0).standard_normal((len(keys), dimensions), np.float32)
        return self.score_encoder("random track vectors", BagEncoder(keys, table).encode, report)

    def score_file(self, file: str | os.PathLike[str], report: Report = ignore) -> Scorecard:
        vectors = read_vectors(Path(file), self._atlas.ids, self._pool.ids)
        scores = self._probed(Subject(self._pool, vectors), report)
        return Scorecard(Path(file).name, AS_GIVEN, scores + _no_neighbours("It needs an encoder."))

    def score_encoder(self, name: str, encode: Encode, report: Report = ignore) -> Scorecard:
        """For any function from playlists to vectors that has not seen those that are held out."""
        report(Progress("Encoding playlists", 0))
        scores = self._probed(Subject(self._pool, encode(self._pool.corpus), encode), report)
        if name == "weave":
            told = "The encoder is handed the length."
            scores = [
                replace(s, note=f"{s.note} {told}") if s.task == "Length" else s for s in scores
            ]
        if not self._hold_out:
            return Scorecard(
                name, AS_TRAINED, scores + _no_neighbours("It needs playlists that are held out.")
            )
        held_out = self._corpus.take(self._atlas.rows_of(self._pool.ids))
        return Scorecard(
            name,
            HELD_OUT,
            scores + neighbour_tasks.neighbour_scores(encode, self.training, held_out, self._pool),
        )

    def _probed(self, subject: Subject, report: Report) -> list[Score]:
        tasks = list(_tasks(subject))
        scores: list[Score] = []
        for task, samples, proportion in tasks:
            report(Progress("Probing", len(scores) / (len(tasks) + 3)))
            scores.append(scored(task, samples, proportion))
        return scores


def _tasks(subject: Subject) -> Iterator[tuple[str, Callable[[], Samples], float | None]]:
    for task, samples in (
        ("Genre", genre_tasks.genre),
        ("Genre diversity", genre_tasks.diversity),
        ("Genre switch", genre_tasks.switches),
        ("Track genre", genre_tasks.track_genre),
    ):
        yield task, partial(samples, subject, "clusters"), None
        yield f"{task}, by tags", partial(samples, subject, "tags"), None
    yield "Genre, by the file's column", partial(genre_tasks.playlist_genre, subject), None
    yield "Length", partial(content_tasks.length, subject), None
    yield "Song content", partial(content_tasks.song_content, subject), None
    for task, matched in (("Semantic pairs", False), ("Semantic pairs, length-matched", True)):
        yield task, partial(content_tasks.semantic_pairs, subject, length_matched=matched), None
    order = OrderTasks(subject)
    yield BIGRAM, partial(order.samples, BIGRAM, 0, paired=True), None
    for kind, proportion, pairing in product(SHUFFLES, PROPORTIONS, PAIRINGS):
        samples_of = partial(order.samples, kind, proportion, paired=pairing == "paired")
        yield f"{kind}, {pairing}", samples_of, proportion


def _no_neighbours(why: str) -> list[Score]:
    return [Score(task, note=why) for task in neighbour_tasks.TASKS]
