"""The paper's network: two LSTM layers of 512 units that predict the next segment's tags.

A person's music is a hundredth of what the paper trained on, so the network does not write its
answer from nothing. It starts as the blend, and learns to shift the blend's shares and to correct
the result. One flag tells it which way it is reading, so the same weights predict what comes
before a waypoint.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from engine.arrays import open_arrays
from engine.audio.tags import TAGS, Tags
from engine.audio.transitions.history import BLEND, History
from engine.audio.transitions.measures import Whitening
from engine.progress import Report

LAYERS, UNITS = 2, 512
_DROPOUT = 0.3
_BATCH = 64


class Network(nn.Module):
    def __init__(self, whitening: Whitening) -> None:
        super().__init__()
        self.whitening = whitening
        self.lstm = nn.LSTM(2 * len(TAGS) + 3, UNITS, LAYERS, batch_first=True, dropout=_DROPOUT)
        self.dropout = nn.Dropout(_DROPOUT)
        self.shares, self.correction = nn.Linear(UNITS, len(BLEND)), nn.Linear(UNITS, len(TAGS))
        for weights in (self.shares.weight, *self.correction.parameters()):
            nn.init.zeros_(weights)
        self.shares.bias.data = torch.from_numpy(np.log(BLEND))

    def forward(self, histories: Sequence[History]) -> Tensor:
        """(histories, longest, 50): after each segment, the next."""
        summaries = [history.summaries(self.whitening.usual) for history in histories]
        inputs = self.padded(list(map(self._inputs, histories, summaries)))
        states = self.dropout(self.lstm(inputs)[0])
        shares = self.shares(states).softmax(dim=2)
        blend = (shares[..., None] * self.padded(summaries)).sum(dim=2)
        return (blend * (1 + self.correction(states).tanh())).clamp(max=1)

    @torch.inference_mode()
    def each_step(self, histories: Sequence[History]) -> list[Tags]:
        self.eval()
        batches = (histories[start : start + _BATCH] for start in range(0, len(histories), _BATCH))
        steps = [row for batch in batches for row in self(batch).cpu().numpy()]
        return [row[: len(history)] for row, history in zip(steps, histories, strict=True)]

    def padded(self, arrays: Sequence[Tags]) -> Tensor:
        tensors = [torch.tensor(array, dtype=torch.float32) for array in arrays]
        return pad_sequence(tensors, batch_first=True).to(self.shares.bias.device)

    def _inputs(self, history: History, summaries: Tags) -> Tags:
        """The segment, how it departs from the recent past and how far, and the two flags."""
        white = self.whitening(history.tags)
        change = white - self.whitening(summaries[:, 1])
        flags = history.opens, np.full(len(history), history.backward)
        return np.column_stack([white, change, np.linalg.norm(change, axis=1), *flags])


@lru_cache(maxsize=1)
def load(folder: str) -> Network:
    network = Network(Whitening(**open_arrays(Path(folder, "whitening"))))
    saved = open_arrays(Path(folder, "weights"))
    network.load_state_dict({name: torch.tensor(values) for name, values in saved.items()})
    return network


def answer(folder: str, histories: list[dict[str, Any]], report: Report) -> list[list[float]]:
    """For `predictors`, from the long-lived worker."""
    read = [
        History(np.array(each["tags"], np.float32), np.array(each["opens"]), each["backward"])
        for each in histories
    ]
    return [steps[-1].tolist() for steps in load(folder).each_step(read)]
