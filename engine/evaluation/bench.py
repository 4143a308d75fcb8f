"""Runs every task on an encoder, a model or a file of vectors.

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
from engine.atlas import Atlas
from engine.encoders import BagEncoder, registry, without_genres
from engine.errors import PlayscapeError
from engine.evaluation import content_tasks, genre_tasks, neighbour_tasks
from engine.evaluation.custom_encoders import (
    CustomEncoder,
    EncodeArrays,
    PlaylistArrays,
    corpus_encoder,
    track_id_limit,
)
from engine.evaluation.dataset import Dataset, Embedding
from engine.evaluation.order_tasks import BIGRAM, PROPORTIONS, OrderTasks
from engine.evaluation.probes import Samples, run_probe
from engine.evaluation.scores import (
    AS_GIVEN,
    AS_TRAINED,
    DEFAULT_GENRE_COVERAGE,
    HELD_OUT,
    PAIRINGS,
    SHUFFLES,
    Score,
    Scorecard,
)
from engine.evaluation.splits import families_and_folds
from engine.evaluation.vector_files import read_vectors
from engine.features import Corpus, FeatureKind
from engine.model import Model, folders, open_model
from engine.progress import Progress, Report, ignore_progress, sub_report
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
        coverage: float = DEFAULT_GENRE_COVERAGE,
        split: str = "test",
    ) -> None:
        if split not in _FOLDS:
            raise PlayscapeError(f"The split must be test or validation, not {split!r}")
        if not 0 <= coverage <= 1:
            raise PlayscapeError("The coverage must be from 0 to 1")
        self._atlas, self._hold_out = atlas, hold_out
        self._corpus = atlas.library.corpus(atlas.ids)
        source_ids = [p.source_id or f"#{p.id}" for p in atlas.library.playlists(atlas.ids)]
        families, folds = families_and_folds(self._corpus, source_ids)
        self._is_scored = np.isin(folds, _FOLDS[split]) | (not hold_out)
        if hold_out and len(np.unique(self._is_scored)) < 2:
            raise PlayscapeError("This library has too few playlists to hold any out")
        self._dataset = Dataset.of(
            atlas, atlas.ids[self._is_scored], families[self._is_scored], coverage
        )

    @cached_property
    def training(self) -> Corpus:
        return (
            self._corpus.take(np.flatnonzero(~self._is_scored)) if self._hold_out else self._corpus
        )

    @property
    def training_arrays(self) -> PlaylistArrays:
        """The playlists that an encoder may be trained on."""
        return PlaylistArrays.of(self.training, track_id_limit(self._corpus))

    def score(
        self,
        encoder: CustomEncoder | EncodeArrays,
        name: str = "",
        report: Report = ignore_progress,
    ) -> Scorecard:
        """Scores your own encoder: an object with `fit` and `encode`, or an `encode` function.

        An object is first fitted to `training_arrays`. A function must have learnt from no more.
        """
        name = name or str(getattr(encoder, "__name__", type(encoder).__name__))
        if isinstance(encoder, CustomEncoder):
            encoder.fit(self.training_arrays)
            encoder = encoder.encode
        elif not callable(encoder):
            raise PlayscapeError("An encoder is a function, or an object with fit and encode")
        encode = corpus_encoder(encoder, track_id_limit(self._corpus))
        return self.score_encoder(name, encode, report)

    def score_model(
        self, model: Model, report: Report = ignore_progress, *, save: bool = True
    ) -> Scorecard:
        """With `save`, the scorecard is kept with the model, in place of its last one."""
        if model.info.settings.encoder == registry.GIVEN:
            # Its encoder only approximates the vectors that it was given.
            current = open_model(model.library, model.info.id)
            card = self._score_vectors("", current.vectors_of(self._dataset.ids), report)
        elif self._hold_out:
            card = self.score_settings(model.info.settings, report)
        else:
            # Its genre features would give the genre tasks' labels away.
            learnt = without_genres(model.encoder)
            card = self.score_encoder(model.info.settings.encoder, learnt.encode, report)
        card = replace(card, name=f"{model.info.id}. {model.info.name}")
        if save:
            card.save(model.folder / folders.SCORECARD)
        return card

    def score_settings(self, settings: Settings, report: Report = ignore_progress) -> Scorecard:
        """Trains a built-in encoder on `training`, and scores it. No model is stored."""
        settings = settings.resolved()
        with folders.scratch(self._atlas.library) as scratch:
            fitting = sub_report(report, 0, 0.7)
            registry.fit_encoder(
                self.training,
                settings,
                scratch / "encoder",
                lambda now: fitting(replace(now, preview=None)),
            )
            encoder = registry.encoder_module(settings.encoder).load(scratch / "encoder")
            return self.score_encoder(settings.encoder, encoder.encode, sub_report(report, 0.7, 1))

    def score_baseline(self, dimensions: int, report: Report = ignore_progress) -> Scorecard:
        """The untrained baseline: the sum of a random vector for each track."""
        keys = FeatureKind.TRACK.keys(
            np.unique(self._dataset.corpus.track_of[self._dataset.corpus.track_of > 0])
        )
        table = np.random.default_rng(0).standard_normal((len(keys), dimensions), np.float32)
        return self.score_encoder("random track vectors", BagEncoder(keys, table).encode, report)

    def score_file(
        self, file: str | os.PathLike[str], report: Report = ignore_progress
    ) -> Scorecard:
        vectors = read_vectors(Path(file), self._atlas.ids, self._dataset.ids)
        return self._score_vectors(Path(file).name, vectors, report)

    def _score_vectors(self, name: str, vectors: Vectors, report: Report) -> Scorecard:
        scores = self._run_probes(Embedding(self._dataset, vectors), report)
        return Scorecard(name, AS_GIVEN, scores + _no_neighbours("It needs an encoder."))

    def score_encoder(
        self, name: str, encode: Encode, report: Report = ignore_progress
    ) -> Scorecard:
        """`encode` gives unit vectors, and must have learnt from no more than `training`."""
        report(Progress("Encoding playlists", 0))
        scores = self._run_probes(
            Embedding(self._dataset, encode(self._dataset.corpus), encode), report
        )
        if name in registry.ENCODERS and registry.ENCODERS[name].is_given_length:
            note = "The encoder is handed the length."
            scores = [
                replace(s, note=f"{s.note} {note}") if s.task == "Length" else s for s in scores
            ]
        if not self._hold_out:
            return Scorecard(
                name, AS_TRAINED, scores + _no_neighbours("It needs playlists that are held out.")
            )
        held_out = self._corpus.take(self._atlas.rows_of(self._dataset.ids))
        return Scorecard(
            name,
            HELD_OUT,
            scores
            + neighbour_tasks.neighbour_scores(encode, self.training, held_out, self._dataset),
        )

    def _run_probes(self, embedding: Embedding, report: Report) -> list[Score]:
        tasks = list(_tasks(embedding))
        scores: list[Score] = []
        for task, samples, proportion in tasks:
            report(Progress("Probing", len(scores) / (len(tasks) + 3)))
            scores.append(run_probe(task, samples, proportion))
        return scores


def _tasks(embedding: Embedding) -> Iterator[tuple[str, Callable[[], Samples], float | None]]:
    for task, samples in (
        ("Genre", genre_tasks.genre),
        ("Genre diversity", genre_tasks.diversity),
        ("Genre switch", genre_tasks.switches),
        ("Track genre", genre_tasks.track_genre),
    ):
        yield task, partial(samples, embedding, "clusters"), None
        yield f"{task}, by tags", partial(samples, embedding, "tags"), None
    yield "Genre, by the file's column", partial(genre_tasks.playlist_genre, embedding), None
    yield "Length", partial(content_tasks.length, embedding), None
    yield "Song content", partial(content_tasks.song_content, embedding), None
    for task, matched in (("Semantic pairs", False), ("Semantic pairs, length-matched", True)):
        yield task, partial(content_tasks.semantic_pairs, embedding, length_matched=matched), None
    order = OrderTasks(embedding)
    yield BIGRAM, partial(order.samples, BIGRAM, 0, paired=True), None
    for kind, proportion, pairing in product(SHUFFLES, PROPORTIONS, PAIRINGS):
        samples_of = partial(order.samples, kind, proportion, paired=pairing == "paired")
        yield f"{kind}, {pairing}", samples_of, proportion


def _no_neighbours(why: str) -> list[Score]:
    return [Score(task, note=why) for task in neighbour_tasks.TASKS]
