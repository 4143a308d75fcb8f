"""Skip-gram track vectors from gensim, in a process of its own: see `averages`."""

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

_LONGEST_SENTENCE = 10_000
"""gensim drops the rest of a longer one."""
_RATES = (0.025, 0.0001)


def train(lesson: str, settings: dict[str, Any], report: Report) -> None:
    chosen, arrays = Settings(**settings), open_arrays(Path(lesson))
    tokens, offsets, plays = arrays["tokens"], arrays["offsets"], arrays["plays"]
    model = Word2Vec(
        vector_size=chosen.dimensions, window=chosen.window, negative=chosen.negative,
        ns_exponent=chosen.ns_exponent, sg=1, min_count=1, seed=chosen.seed,
        workers=chosen.workers or os.cpu_count() or 1,
    )  # fmt: skip
    # gensim takes a number for a row of its own table, so the words are texts.
    words = np.array([*map(str, range(len(plays))), "?"], object)
    model.build_vocab_from_freq(dict(zip(words, plays.tolist(), strict=False)))
    random = np.random.default_rng(chosen.seed)

    def sentences(rows: list[int]) -> Iterator[list[str]]:
        for row in rows:
            for start in range(offsets[row], offsets[row + 1], _LONGEST_SENTENCE):
                yield words[
                    tokens[start : min(start + _LONGEST_SENTENCE, offsets[row + 1])]
                ].tolist()

    epochs = min(chosen.epochs, math.ceil(chosen.max_tracks / len(tokens)))
    # An epoch is cut into parts, so that a large library reports progress and a precise loss.
    parts = math.ceil(len(tokens) / 1_000_000)
    rates = pairwise(np.linspace(*_RATES, epochs * parts + 1).tolist())
    for epoch in range(epochs):
        for part, rows in enumerate(np.array_split(random.permutation(len(offsets) - 1), parts), 1):
            first_rate, last_rate = next(rates)
            some = list(sentences(rows.tolist()))
            read, _ = model.train(
                some, total_examples=len(some), epochs=1, start_alpha=first_rate,
                end_alpha=last_rate, compute_loss=True,
            )  # fmt: skip
            loss = model.get_latest_training_loss() / max(read, 1)
            report(Progress("Learning on the processor", (epoch + part / parts) / epochs, loss))
    np.save(
        Path(lesson, "table.npy"), model.wv.vectors[[model.wv.key_to_index[w] for w in words[:-1]]]
    )
