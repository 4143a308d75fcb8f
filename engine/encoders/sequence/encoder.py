"""`nmt`, `gnmt`, `dbrnn` and `vae`: autoencoders that read a playlist in order.

They need torch to train and to encode, and torch stays in worker processes: one that trains,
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

from engine.arrays import Mask, Vectors, even_sample, open_arrays, save_arrays, to_unit_length
from engine.encoders.contrastive import encoder as contrastive
from engine.encoders.cost import (
    BATCH_FLOATS,
    REFERENCE_FLOPS,
    Cost,
    gpu_gigabytes_for,
    max_vocabulary,
)
from engine.encoders.vocabulary import build_vocabulary, tokens_of
from engine.errors import PlayscapeError
from engine.features import Corpus, FeatureKind, Keys
from engine.progress import Progress, Report, sub_report
from engine.ragged import offsets_of
from engine.settings import Settings
from engine.worker import Service, Worker

MAX_TRACK_WIDTH = 256
"""So that the vectors of 2.5 million tracks take 2.6 GB."""
_DEFAULTS = {
    "cell": "lstm", "optimiser": "adam", "learning_rate": 0.003, "min_count": 2, "patience": 2,
    "init": "contrastive", "attention_dropout": 0.75, "pooling": "final", "layers": 2,
}  # fmt: skip
_PRESETS: dict[str, dict[str, Any]] = {
    "quick": {"epochs": 30, "max_tracks": 1_000_000},
    "balanced": {"epochs": 30, "max_tracks": 2_500_000},
    "best": {"epochs": 60, "max_tracks": 20_000_000, "layers": 3},
    "thesis": {
        "epochs": 10, "max_tracks": 10_000_000_000, "dimensions": 500, "layers": 3,
        "learning_rate": 0.001, "init": "random", "attention_dropout": 0.0, "min_count": 3,
    },
}  # fmt: skip
_VAE = {"layers": 1, "pooling": "mean", "attention_dropout": 0.5, "learning_rate": 0.002}

_inference = Service("engine.encoders.sequence.inference:infer")


@dataclass(frozen=True)
class SequenceEncoder:
    folder: Path
    keys: Keys
    centre: Vectors
    """The mean state. States are anisotropic, so without centring all cosines would be high."""

    def encode(self, corpus: Corpus) -> Vectors:
        known, states = self.states(corpus)
        vectors = np.zeros((len(corpus), len(self.centre)), np.float32)
        vectors[known] = states - self.centre
        return to_unit_length(vectors)

    def states(self, corpus: Corpus) -> tuple[np.ndarray, Vectors]:
        """The playlists that have a known track, and the network's pooled state for each."""
        offsets = offsets_of(tokens_of(corpus, self.keys) >= 0)[corpus.offsets]
        known = np.flatnonzero(np.diff(offsets))
        if not len(known):
            return known, np.empty((0, len(self.centre)), np.float32)
        subset = corpus.take(known)
        outputs = self._request(tokens=tokens_of(subset, self.keys), offsets=subset.offsets)
        return known, outputs["vectors"]

    def decode(
        self,
        states: Vectors,
        allowed: Mask,
        temperature: float,
        log_popularity: float,
        seed: int,
    ) -> tuple[Keys, NDArray[np.float32]]:
        """For `vae` alone: a playlist with one track for each state, from the `allowed` keys.

        Returns (states, candidates) keys in the order of sampling, and their probabilities.
        With a `log_popularity` below 1, a much played track has less of an advantage.
        """
        found = self._request(
            vectors=states,
            allowed=allowed,
            temperature=temperature,
            log_popularity=log_popularity,
            seed=seed,
        )
        return self.keys[found["candidates"]], found["probabilities"]

    def _request(self, **inputs: ArrayLike) -> dict[str, NDArray[Any]]:
        stamp = (self.folder / "table.npy").stat().st_mtime_ns
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as exchange:
            save_arrays(Path(exchange), **{name: np.asarray(v) for name, v in inputs.items()})
            _inference.call(encoder=str(self.folder), stamp=stamp, exchange=exchange)
            return {file.stem: np.load(file) for file in Path(exchange, "outputs").iterdir()}


def preset(settings: Settings) -> dict[str, Any]:
    return _DEFAULTS | _PRESETS[settings.preset] | (_VAE if settings.encoder == "vae" else {})


def cost(settings: Settings, playlists: int, entries: int, tracks: int) -> Cost:
    tokens = min(settings.epochs * entries, settings.max_tracks)
    rows, (stack, network) = max_vocabulary(settings, entries, tracks), _parameters(settings)
    track_width = min(settings.dimensions, MAX_TRACK_WIDTH)
    flops = tokens * 6 * (network + 700 * track_width) + (entries + tracks) * 2 * stack
    seconds = 10 + flops / (0.4 * REFERENCE_FLOPS) + 8e-5 * tokens
    floats = 3 * rows * track_width + 8 * network + BATCH_FLOATS
    return Cost(seconds, floats, gpu_gigabytes(settings, rows))


def gpu_gigabytes(settings: Settings, rows: int) -> float:
    """A table of `rows` vectors, and each parameter with its gradient and Adam's two moments."""
    track_width = min(settings.dimensions, MAX_TRACK_WIDTH)
    return gpu_gigabytes_for(rows * (track_width + 1) + 4 * _parameters(settings)[1])


def _parameters(settings: Settings) -> tuple[int, int]:
    """How many there are in one stack of recurrent layers, and in the whole network."""
    stack = settings.layers * (8 if settings.cell == "lstm" else 6) * settings.dimensions**2
    return stack, 2 * stack + 5 * settings.dimensions**2


def load(folder: Path) -> SequenceEncoder:
    arrays = open_arrays(folder)
    return SequenceEncoder(folder, arrays["keys"], arrays["centre"])


def fit(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    if settings.dimensions % 2:
        raise PlayscapeError("A sequence model needs an even number of dimensions")
    dataset = folder / "dataset"
    checkpoint = checkpoint or dataset / "checkpoint"
    with Worker("engine.encoders.sequence.training:train") as trainer:
        report(Progress("Counting tracks", 0))
        keys, counts = build_vocabulary(corpus, settings.min_count)
        save_arrays(folder, keys=keys, play_table=counts)
        save_arrays(dataset, tokens=tokens_of(corpus, keys), offsets=corpus.offsets, counts=counts)
        checkpoint.mkdir(parents=True, exist_ok=True)
        # A checkpoint brings its own track vectors.
        init = replace(settings, init="random") if (checkpoint / "latest").is_dir() else settings
        initial = _initial_table(corpus, keys, init, dataset / "bag", sub_report(report, 0, 0.1))
        save_arrays(dataset, initial=initial)
        del initial
        notes = trainer.call(
            sub_report(report, 0.1, 0.98),
            dataset=str(dataset),
            checkpoint=str(checkpoint),
            result=str(folder),
            settings=dataclasses.asdict(settings),
        )
    shutil.rmtree(dataset)
    (folder / "settings.json").write_text(json.dumps(dataclasses.asdict(settings)))
    uncentred = SequenceEncoder(folder, keys, np.zeros(settings.dimensions, np.float32))
    _, states = uncentred.states(corpus.take(even_sample(len(corpus), 3000)))
    save_arrays(folder, centre=states.mean(axis=0))
    return notes


def _initial_table(
    corpus: Corpus, keys: Keys, settings: Settings, folder: Path, report: Report
) -> Vectors:
    """Random track embeddings, or those of a quick contrastive training in `folder`."""
    width = min(settings.dimensions, MAX_TRACK_WIDTH)
    table = np.random.default_rng(settings.seed).standard_normal((len(keys), width), np.float32)
    if settings.init == "contrastive":
        bag = Settings(preset="quick", dimensions=width, device=settings.device, seed=settings.seed)
        relay = lambda now: report(Progress("Learning track vectors", now.done))  # noqa: E731
        contrastive.fit(corpus, bag.resolved(), folder, relay)
        singles = corpus.single_tracks(FeatureKind.numbers(keys))
        pretrained = contrastive.load(folder).encode(singles)
        table = 1e-3 * table + pretrained
    return to_unit_length(table) * np.float32(0.35 * width**0.5)
