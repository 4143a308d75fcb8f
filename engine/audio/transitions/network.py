"""Choi et al.'s network: two LSTM layers of 512 units that predict the next segment's tags.

A user's music is a hundredth of the paper's training data, so the network is residual: it starts as
the blend predictor, and learns to shift the blend's weights and to correct the result. A flag gives
the reading direction, so the same weights predict what comes before a waypoint.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from engine.arrays import open_arrays, open_record
from engine.audio.tags import TAGS, Tags
from engine.audio.transitions.history import BLEND, History
from engine.audio.transitions.measures import Whitening
from engine.progress import Report

LAYERS, UNITS = 2, 512
_DROPOUT = 0.3
_BATCH_SIZE = 64


class TransitionLstm(nn.Module):
    def __init__(self, whitening: Whitening) -> None:
        super().__init__()
        self.whitening = whitening
        self.lstm = nn.LSTM(2 * len(TAGS) + 3, UNITS, LAYERS, batch_first=True, dropout=_DROPOUT)
        self.dropout = nn.Dropout(_DROPOUT)
        # Attribute names are the file names of stored weights.
        self.shares, self.correction = (nn.Linear(UNITS, len(BLEND)), nn.Linear(UNITS, len(TAGS)))
        for weights in (self.shares.weight, *self.correction.parameters()):
            nn.init.zeros_(weights)
        self.shares.bias.data = torch.from_numpy(np.log(BLEND))

    def forward(self, histories: Sequence[History]) -> Tensor:
        """(histories, max length, 50): the predicted next tags after each segment."""
        summaries = [history.summaries(self.whitening.mean_tags) for history in histories]
        inputs = self.pad_batch(list(map(self._inputs, histories, summaries)))
        states = self.dropout(self.lstm(inputs)[0])
        shares = self.shares(states).softmax(dim=2)
        blend = (shares[..., None] * self.pad_batch(summaries)).sum(dim=2)
        return (blend * (1 + self.correction(states).tanh())).clamp(max=1)

    @torch.inference_mode()
    def predict_steps(self, histories: Sequence[History]) -> list[Tags]:
        self.eval()
        batches = (histories[i : i + _BATCH_SIZE] for i in range(0, len(histories), _BATCH_SIZE))
        steps = [row for batch in batches for row in self(batch).cpu().numpy()]
        return [row[: len(history)] for row, history in zip(steps, histories, strict=True)]

    def pad_batch(self, arrays: Sequence[Tags]) -> Tensor:
        tensors = [torch.tensor(array, dtype=torch.float32) for array in arrays]
        return pad_sequence(tensors, batch_first=True).to(self.shares.bias.device)

    def _inputs(self, history: History, summaries: Tags) -> Tags:
        """The whitened segment, its offset from the moving average, that norm, and two flags."""
        whitened = self.whitening(history.tags)
        change = whitened - self.whitening(summaries[:, 1])
        flags = history.is_first, np.full(len(history), history.backward)
        return np.column_stack([whitened, change, np.linalg.norm(change, axis=1), *flags])


@lru_cache(maxsize=1)
def load_network(folder: str) -> TransitionLstm:
    network = TransitionLstm(open_record(Whitening, Path(folder, "whitening")))
    saved = open_arrays(Path(folder, "weights"))
    network.load_state_dict({name: torch.tensor(values) for name, values in saved.items()})
    return network


def predict_next(folder: str, histories: list[dict[str, Any]], report: Report) -> list[list[float]]:
    """The worker's entry point: the next tags for each history, as JSON values."""
    decoded = [
        History(np.array(each["tags"], np.float32), np.array(each["is_first"]), each["backward"])
        for each in histories
    ]
    return [steps[-1].tolist() for steps in load_network(folder).predict_steps(decoded)]
