"""Tracks a second in training a 3×500 LSTM on 40,000 simulated tracks, beside plain torch.

Plain torch is the same network with a full softmax and Adam over the whole table, in float32.
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from benchmarks.timing import timed
from engine.encoders.sequence.encoder import MAX_TRACK_WIDTH
from engine.encoders.sequence.network import Autoencoder
from engine.encoders.sequence.training import Trainer
from engine.settings import Settings

_TRACKS, _BATCHES = 40_000, (7, 16, 32)
SETTINGS = Settings(encoder="nmt", preset="thesis", device="cpu").resolved()

Step = Callable[[NDArray[np.int32]], object]


def plain() -> Step:
    width = SETTINGS.dimensions
    network, table = Autoencoder(SETTINGS, width), torch.nn.Embedding(_TRACKS, width)
    output = torch.nn.Linear(width, _TRACKS)
    weights = [*network.parameters(), *table.parameters(), *output.parameters()]
    optimiser = torch.optim.Adam(weights)

    def step(batch: NDArray[np.int32]) -> None:
        tokens = torch.tensor(batch, dtype=torch.int64)
        scores = output(network(table(tokens), drop_context=False))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores.flatten(0, 1), tokens.flatten()).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()

    return step


def ours() -> Step:
    random = np.random.default_rng(0)
    trainer = Trainer(
        SETTINGS,
        random.standard_normal((_TRACKS, MAX_TRACK_WIDTH), np.float32),
        np.ones(_TRACKS, np.int64),
    )
    return lambda batch: trainer.step(batch, random, remaining=1)


def speed(step: Step) -> float:
    first, *batches = (_TRACKS ** np.random.default_rng(0).random(_BATCHES)).astype(np.int32) - 1
    step(first)
    return np.size(batches) / timed(lambda: list(map(step, batches)))[0]


if __name__ == "__main__":
    for name, method in (("Plain torch", plain), ("Playscape", ours)):
        print(f"{name}: {speed(method()):,.0f} tracks a second", flush=True)
