"""Trains word2vec (skip-gram with negative sampling) track vectors, in a worker of `averages`."""

import math
import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import Word2Vec

from engine.arrays import open_arrays
from engine.progress import Progress, Report
from engine.settings import Settings

_MAX_SENTENCE_LENGTH = 10_000
"""gensim drops the rest of a longer one."""
_LEARNING_RATES = (0.025, 0.0001)


def train(dataset: str, settings: dict[str, Any], report: Report) -> None:
    """Reads `tokens`, `offsets` and `counts` from the folder `dataset`, and saves `table` there."""
    chosen, arrays = Settings(**settings), open_arrays(Path(dataset))
    tokens, offsets, counts = arrays["tokens"], arrays["offsets"], arrays["counts"]
    model = Word2Vec(
        vector_size=chosen.dimensions, window=chosen.window, negative=chosen.negative,
        ns_exponent=chosen.ns_exponent, sg=1, min_count=1, seed=chosen.seed,
        workers=chosen.workers or os.cpu_count() or 1,
    )  # fmt: skip
    # gensim would read an integer as an index into its table, so the words are strings.
    words = np.array([*map(str, range(len(counts))), "?"], object)
    model.build_vocab_from_freq(dict(zip(words, counts.tolist(), strict=False)))
    random = np.random.default_rng(chosen.seed)

    def sentences(rows: list[int]) -> Iterator[list[str]]:
        for row in rows:
            for start in range(offsets[row], offsets[row + 1], _MAX_SENTENCE_LENGTH):
                yield words[
                    tokens[start : min(start + _MAX_SENTENCE_LENGTH, offsets[row + 1])]
                ].tolist()

    epochs = min(chosen.epochs, math.ceil(chosen.max_tracks / len(tokens)))
    # An epoch is cut into parts, so that a large library reports progress and a precise loss.
    parts = math.ceil(len(tokens) / 1_000_000)
    rates = pairwise(np.linspace(*_LEARNING_RATES, epochs * parts + 1).tolist())
    for epoch in range(epochs):
        for part, rows in enumerate(np.array_split(random.permutation(len(offsets) - 1), parts), 1):
            first_rate, last_rate = next(rates)
            batch = list(sentences(rows.tolist()))
            trained_words, _ = model.train(
                batch, total_examples=len(batch), epochs=1, start_alpha=first_rate,
                end_alpha=last_rate, compute_loss=True,
            )  # fmt: skip
            loss = model.get_latest_training_loss() / max(trained_words, 1)
            report(Progress("Learning on the processor", (epoch + part / parts) / epochs, loss))
    np.save(
        Path(dataset, "table.npy"), model.wv.vectors[[model.wv.key_to_index[w] for w in words[:-1]]]
    )
