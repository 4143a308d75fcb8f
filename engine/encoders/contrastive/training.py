"""The contrastive encoder's training loop, which runs in a worker of `encoder.fit`."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch.nn import functional

from engine.arrays import even_sample, open_arrays
from engine.devices import choose_device, explaining_gpu_errors
from engine.encoders.contrastive.encoder import MAX_ITEMS, gpu_gigabytes
from engine.encoders.torch_tools import rowwise_adagrad_step
from engine.progress import Progress, Report
from engine.ragged import binary_matrix, gather, offsets_of, row_of_each
from engine.settings import Settings

_REPORTS = 200
_PREVIEW_AT = (0.04, 0.35)
_PREVIEW_PLAYLISTS = 12_000


class _Dataset:
    """The playlists to learn from, as `encoder.fit` saved them."""

    def __init__(self, folder: Path, seed: int) -> None:
        arrays = open_arrays(folder)
        self.initial, self.weights = arrays["initial"], arrays["weights"]
        self._offsets, self._items = arrays["offsets"], arrays["items"]
        self._features = binary_matrix(
            arrays["feature_offsets"], arrays["features"], len(self.weights)
        )
        self._random = np.random.default_rng(seed)
        self.playlists = np.flatnonzero(np.diff(self._offsets) > 1)

    def batches(self, size: int) -> Iterator[csr_array]:
        """Endless (2 × size, features) weights: first halves above, second halves below."""
        while True:
            order = self._random.permutation(self.playlists)
            for start in range(0, len(order) - size + 1, size):
                offsets, indices = gather(self._offsets, order[start : start + size])
                rows = row_of_each(offsets)
                shuffled = self._items[indices][np.argsort(rows + self._random.random(len(rows)))]
                position = np.arange(len(rows)) - offsets[rows]
                sides = [(position < MAX_ITEMS) & (position % 2 == side) for side in (0, 1)]
                lengths = np.concatenate([np.bincount(rows[side]) for side in sides])
                items = np.concatenate([shuffled[side] for side in sides])
                yield self._weighted(offsets_of(lengths), items)

    def sample(self) -> csr_array:
        rows = self.playlists[even_sample(len(self.playlists), _PREVIEW_PLAYLISTS)]
        offsets, indices = gather(self._offsets, rows)
        return self._weighted(offsets, self._items[indices])

    def _weighted(self, offsets: NDArray[np.int64], items: NDArray[np.int32]) -> csr_array:
        counts = binary_matrix(offsets, items, self._features.shape[0]) @ self._features
        counts.data = np.sqrt(counts.data) * self.weights[counts.indices]
        return counts


@explaining_gpu_errors()
def train(dataset: str, result: str, settings: dict[str, Any], report: Report) -> list[str]:
    """Trains on the arrays in `dataset`, saves the table as `result`, and returns notes."""
    chosen = Settings(**settings)
    data = _Dataset(Path(dataset), chosen.seed)
    choice = choose_device(chosen.device, gpu_gigabytes(chosen, len(data.initial)))
    device = choice.device
    table = torch.tensor(data.initial, device=device)
    accumulator = torch.zeros(len(table), device=device)

    size = min(chosen.batch_size, len(data.playlists))
    examples = min(chosen.epochs * len(data.playlists), chosen.max_examples)
    steps = math.ceil(examples / size) if size > 1 else 0
    previews = {math.ceil(share * steps) for share in _PREVIEW_AT}
    stage = choice.stage("Learning")
    losses = []
    for step, halves in enumerate(islice(data.batches(size), steps), start=1):
        losses.append(_train_step(table, accumulator, halves, chosen))
        if step in previews:
            preview = Path(dataset, f"vectors-{step}.npy")
            np.save(preview, functional.normalize(_embed(data.sample(), table)).cpu().numpy())
            report(Progress(stage, step / steps, preview=str(preview)))
        if step % math.ceil(steps / _REPORTS) == 0:
            report(Progress(stage, step / steps, loss=torch.stack(losses).mean().item()))
            losses.clear()

    table *= torch.tensor(data.weights, device=device)[:, None]
    np.save(result, table.cpu().numpy())
    return choice.notes


def _train_step(
    table: torch.Tensor, accumulator: torch.Tensor, halves: csr_array, settings: Settings
) -> torch.Tensor:
    """One step of symmetric InfoNCE. Only the rows of the batch's features are read or written."""
    sums = _embed(halves, table).requires_grad_()
    first, second = functional.normalize(sums).chunk(2)
    logits = (first / settings.temperature) @ second.T
    loss = -(logits.log_softmax(0).diagonal() + logits.log_softmax(1).diagonal()).mean() / 2
    (gradient,) = torch.autograd.grad(loss, sums)

    # Autograd would give a gradient row for every entry. This sums them by feature.
    used, columns = np.unique(halves.indices, return_inverse=True)
    by_feature = csr_array((halves.data, columns, halves.indptr), (len(sums), len(used))).T.tocsr()
    row_gradients = _embed(by_feature, gradient)

    rows = torch.from_numpy(used).to(table.device, torch.int64)
    rowwise_adagrad_step(table, accumulator, rows, row_gradients, settings.learning_rate)
    return loss.detach()


def _embed(weights: csr_array, table: torch.Tensor) -> torch.Tensor:
    """`weights @ table`."""
    indices, starts = (
        torch.from_numpy(array).to(table.device, torch.int64)
        for array in (weights.indices, weights.indptr[:-1])
    )
    values = torch.from_numpy(weights.data).to(table.device)
    return functional.embedding_bag(indices, table, starts, mode="sum", per_sample_weights=values)
