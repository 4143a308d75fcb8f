"""`bow` and `sif` (thesis, section 5.2): a playlist is a mean of skip-gram track vectors.

SIF (smooth inverse frequency, Arora et al. 2017) weighs a track by a / (a + p), where p is its
share of all entries, and removes the playlists' first principal component. Both steps are linear,
so they are folded into the table.
"""

import dataclasses
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Vectors, even_sample, open_arrays, save_arrays, to_unit_length
from engine.encoders.cost import Cost, max_vocabulary
from engine.encoders.vocabulary import build_vocabulary, tokens_of
from engine.features import Corpus, Keys
from engine.progress import Progress, Report
from engine.ragged import binary_matrix, offsets_of
from engine.settings import Settings
from engine.worker import Worker

_DEFAULTS = {
    "min_count": 2, "window": 10, "negative": 5, "ns_exponent": 0.75, "sif_a": 0.001, "workers": 0,
}  # fmt: skip
_PRESETS = {
    "quick": {"epochs": 10, "max_tracks": 100_000_000},
    "balanced": {"epochs": 30, "max_tracks": 300_000_000},
    "best": {"epochs": 60, "max_tracks": 1_000_000_000},
    "thesis": {"epochs": 5, "max_tracks": 10_000_000_000, "min_count": 5, "window": 5},
}


@dataclass(frozen=True)
class MeanEncoder:
    keys: Keys
    table: Vectors

    def encode(self, corpus: Corpus) -> Vectors:
        return to_unit_length(self.means(corpus))

    def means(self, corpus: Corpus) -> Vectors:
        tokens = tokens_of(corpus, self.keys)
        offsets = offsets_of(tokens >= 0)[corpus.offsets]
        sums = binary_matrix(offsets, tokens[tokens >= 0], len(self.keys)) @ self.table
        return sums / np.maximum(np.diff(offsets), 1).astype(np.float32)[:, None]


def preset(settings: Settings) -> dict[str, Any]:
    return _DEFAULTS | _PRESETS[settings.preset]


def cost(settings: Settings, playlists: int, entries: int, tracks: int) -> Cost:
    tokens, width = min(settings.epochs * entries, settings.max_tracks), settings.dimensions
    pairs = tokens * min(settings.window, entries / max(playlists, 1) / 2 + 1)
    cores = os.cpu_count() or 1
    slowdown = cores / min(settings.workers or cores, cores)
    seconds = pairs * (settings.negative + 1) * (width + 60) * 7e-10 * slowdown
    return Cost(seconds, max_vocabulary(settings, entries, tracks) * (3 * width + 100))


def load(folder: Path) -> MeanEncoder:
    return MeanEncoder(**open_arrays(folder))


def fit(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    with Worker("engine.encoders.skip_gram:train") as trainer:
        report(Progress("Counting tracks", 0))
        keys, counts = build_vocabulary(corpus, settings.min_count)
        dataset = folder / "dataset"
        save_arrays(folder, keys=keys)
        save_arrays(dataset, tokens=tokens_of(corpus, keys), offsets=corpus.offsets, counts=counts)
        trainer.call(report, dataset=str(dataset), settings=dataclasses.asdict(settings))
    table = np.load(dataset / "table.npy")
    shutil.rmtree(dataset)
    if settings.encoder == "sif":
        table *= (settings.sif_a / (settings.sif_a + counts / len(corpus.entries)))[:, None]
        means = MeanEncoder(keys, table).means(corpus.take(even_sample(len(corpus), 100_000)))
        common = np.linalg.eigh(means.T @ means)[1][:, -1]
        table -= np.outer(table @ common, common)
    save_arrays(folder, table=table)
    return []
