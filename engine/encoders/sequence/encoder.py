"""`nmt`, `gnmt`, `dbrnn` and `vae`: autoencoders that read a playlist in order.

They need torch to learn and to answer, and torch stays in processes of its own: one that trains,
and one that starts on first use and then encodes for as long as the program runs.
"""

import dataclasses
import json
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Vectors, even_sample, open_arrays, save_arrays, to_unit_length
from engine.encoders.contrastive import encoder as contrastive
from engine.encoders.memory import WIDEST_TRACK
from engine.encoders.vocabulary import tokens_of, vocabulary
from engine.errors import PlayscapeError
from engine.features.bags import FeatureKind, Keys
from engine.features.corpus import Corpus
from engine.progress import Progress, Report, between
from engine.ragged import offsets_of
from engine.settings import Settings
from engine.worker import Service, Worker

_reader = Service("engine.encoders.sequence.inference:answer")


@dataclass(frozen=True)
class SequenceEncoder:
    folder: Path
    keys: Keys
    centre: Vectors
    """A network's states all lean one way, which would make every playlist look alike."""

    def encode(self, corpus: Corpus) -> Vectors:
        known, states = self.states(corpus)
        vectors = np.zeros((len(corpus), len(self.centre)), np.float32)
        vectors[known] = states - self.centre
        return to_unit_length(vectors)

    def states(self, corpus: Corpus) -> tuple[np.ndarray, Vectors]:
        """The playlists that have a known track, and the network's read-out for each."""
        known = np.flatnonzero(
            np.diff(offsets_of(tokens_of(corpus, self.keys) >= 0)[corpus.offsets])
        )
        if not len(known):
            return known, np.empty((0, len(self.centre)), np.float32)
        some = corpus.take(known)
        return known, self._ask(tokens=tokens_of(some, self.keys), offsets=some.offsets)["vectors"]

    def decode(
        self,
        states: Vectors,
        allowed: NDArray[np.bool_],
        temperature: float,
        log_popularity: float,
        seed: int,
    ) -> tuple[Keys, NDArray[np.float32]]:
        """For `vae` alone: a playlist with one track for each state, from the `allowed` keys.

        Gives (states, options) keys, in the order in which they were drawn, and their chances.
        With a `log_popularity` below 1, a much played track has less of an advantage.
        """
        found = self._ask(
            vectors=states,
            allowed=allowed,
            temperature=temperature,
            log_popularity=log_popularity,
            seed=seed,
        )
        return self.keys[found["options"]], found["chances"]

    def _ask(self, **question: ArrayLike) -> dict[str, NDArray[Any]]:
        stamp = (self.folder / "table.npy").stat().st_mtime_ns
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as exchange:
            save_arrays(Path(exchange), **{name: np.asarray(v) for name, v in question.items()})
            _reader.call(encoder=str(self.folder), stamp=stamp, exchange=exchange)
            return {file.stem: np.load(file) for file in Path(exchange, "answer").iterdir()}


def load(folder: Path) -> SequenceEncoder:
    arrays = open_arrays(folder)
    return SequenceEncoder(folder, arrays["keys"], arrays["centre"])


def fit(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    if settings.dimensions % 2:
        raise PlayscapeError("A sequence model needs an even number of dimensions")
    lesson = folder / "lesson"
    checkpoint = checkpoint or lesson / "checkpoint"
    with Worker("engine.encoders.sequence.training:train") as trainer:
        report(Progress("Counting tracks", 0))
        keys, plays = vocabulary(corpus, settings.least_plays)
        save_arrays(folder, keys=keys, play_table=plays)
        save_arrays(lesson, tokens=tokens_of(corpus, keys), offsets=corpus.offsets, plays=plays)
        checkpoint.mkdir(parents=True, exist_ok=True)
        # A checkpoint brings its own track vectors.
        starting = (
            replace(settings, start="random") if (checkpoint / "latest").is_dir() else settings
        )
        save_arrays(
            lesson, start=_start(corpus, keys, starting, lesson / "bag", between(report, 0, 0.1))
        )
        notes = trainer.call(
            between(report, 0.1, 0.98),
            lesson=str(lesson),
            checkpoint=str(checkpoint),
            result=str(folder),
            settings=dataclasses.asdict(settings),
        )
    shutil.rmtree(lesson)
    (folder / "settings.json").write_text(json.dumps(dataclasses.asdict(settings)))
    uncentred = SequenceEncoder(folder, keys, np.zeros(settings.dimensions, np.float32))
    save_arrays(
        folder, centre=uncentred.states(corpus.take(even_sample(len(corpus), 3000)))[1].mean(axis=0)
    )
    return notes


def _start(corpus: Corpus, keys: Keys, settings: Settings, folder: Path, report: Report) -> Vectors:
    width = min(settings.dimensions, WIDEST_TRACK)
    table = np.random.default_rng(settings.seed).standard_normal((len(keys), width), np.float32)
    if settings.start == "contrastive":
        bag = Settings(preset="quick", dimensions=width, device=settings.device, seed=settings.seed)
        quiet = lambda now: report(Progress("Learning track vectors", now.done))  # noqa: E731
        contrastive.fit(corpus, bag.resolved(), folder, quiet)
        tracks, spellings = np.unique(corpus.track_of, return_index=True)
        learnt = contrastive.load(folder).encode(
            corpus.regrouped(spellings[np.searchsorted(tracks, FeatureKind.numbers(keys))])
        )
        table = 1e-3 * table + learnt
    return to_unit_length(table) * np.float32(0.35 * width**0.5)
