"""Trains a sequence autoencoder, with early stopping and checkpoints, in a worker process.

The loss is a sampled softmax over the batch's tracks and some random ones. Only those rows of the
table are read or written, so millions of tracks cost no more time than thousands.
"""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engine import checksums
from engine.arrays import open_arrays, save_arrays
from engine.devices import choose_device, explaining_gpu_errors
from engine.encoders.sequence.encoder import gpu_gigabytes
from engine.encoders.sequence.inference import build_network
from engine.encoders.sequence.variational import Variational
from engine.encoders.torch_tools import mixed_precision, rowwise_adagrad_step
from engine.encoders.vocabulary import Tokens
from engine.errors import PlayscapeError
from engine.progress import Progress, Report
from engine.settings import Settings

_MAX_LENGTH = 128
"""Of a longer playlist, a step sees a random crop. Encoding reads all of it."""
_TRACKS_IN_BATCH = 512
_NEGATIVE_SAMPLES = 256
_TABLE_RATE = 0.1
_KL_WEIGHT = 0.1
_VALIDATIONS = 10
_MAX_VALIDATION_PLAYLISTS = 500
_CHECKPOINT_SECONDS = 30
_REPORTS = 200


def batches(
    tokens: Tokens, offsets: NDArray[np.int64], rows: NDArray[np.intp], seed: list[int]
) -> Iterator[Tokens]:
    """One shuffled epoch. Playlists are bucketed by length, and cropped to a batch's shortest."""
    random = np.random.default_rng(seed)
    lengths = np.minimum(np.diff(offsets)[rows], _MAX_LENGTH)
    order = np.argsort(lengths + random.random(len(rows)))
    size = min(_TRACKS_IN_BATCH, max(64, lengths.sum() // 30))
    ends = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // size)) + 1
    parts = np.split(order, ends)
    for part in random.permutation(len(parts)):
        playlists, length = rows[parts[part]], lengths[parts[part][0]]
        starts = random.integers(offsets[playlists], offsets[playlists + 1] - length + 1)
        if ((batch := tokens[starts[:, None] + np.arange(length)]) >= 0).any():
            yield batch


class Trainer:
    """A network and its table of track embeddings, with their optimisers."""

    def __init__(
        self, settings: Settings, initial: NDArray[np.float32], counts: NDArray[np.int64]
    ) -> None:
        torch.manual_seed(settings.seed)
        self.choice = choose_device(settings.device, gpu_gigabytes(settings, len(initial)))
        self.device, self._settings = self.choice.device, settings
        self.network = build_network(settings, initial.shape[1]).to(self.device)
        self.table = torch.tensor(initial, device=self.device)
        self._accumulator = torch.zeros(len(initial), device=self.device)
        self._unigram = counts / counts.sum()
        optimiser = torch.optim.Adam if settings.optimiser == "adam" else torch.optim.SGD
        self._optimiser = optimiser(
            self.network.parameters(), lr=settings.learning_rate, fused=True
        )

    def loss(
        self, batch: Tokens, random: np.random.Generator, *, drop_context: bool
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The loss, the table's rows that it used, and their vectors."""
        known = batch >= 0
        negatives = random.integers(len(self.table), size=_NEGATIVE_SAMPLES)
        used, indices = np.unique(np.append(batch[known], negatives), return_inverse=True)
        local = np.full(batch.shape, -1)
        local[known] = indices[: known.sum()]
        # The logQ correction, so that a track is not penalised for being sampled often.
        expected = self._unigram[used] * known.sum() + _NEGATIVE_SAMPLES / len(self.table)
        log_q = np.log(-np.expm1(-expected) / self._unigram[used], dtype=np.float32)
        rows, tokens, offset = (
            torch.from_numpy(each).to(self.device) for each in (used, local, log_q)
        )
        vectors = self.table[rows].requires_grad_()
        with mixed_precision(self.device):
            tracks = self.network.embed(vectors, tokens)
            predictions, kl_term = self._predict(tracks, random, drop_context)
            scores = predictions[tokens >= 0] @ vectors.T
        loss = torch.nn.functional.cross_entropy(scores.float() - offset, tokens[tokens >= 0])
        return loss + kl_term, rows, vectors

    def _predict(
        self, tracks: Tensor, random: np.random.Generator, drop_context: bool
    ) -> tuple[Tensor, Tensor | float]:
        """The predicted embeddings, and a variational network's weighted KL term for each track."""
        if not isinstance(self.network, Variational):
            return self.network(tracks, drop_context=drop_context), 0.0
        noise = random.standard_normal((len(tracks), self._settings.dimensions), np.float32)
        predictions, divergence = self.network(
            tracks, torch.tensor(noise).to(self.device), drop_context=drop_context
        )
        return predictions, _KL_WEIGHT * divergence / tracks.shape[1]

    def step(self, batch: Tokens, random: np.random.Generator, remaining: float) -> Tensor:
        """`remaining` is the share of the training that is still to come."""
        drop_context = random.random() < self._settings.attention_dropout
        loss, rows, vectors = self.loss(batch, random, drop_context=drop_context)
        self._optimiser.zero_grad(set_to_none=False)
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*self.network.parameters(), vectors], 1.0, foreach=None)
        decay = min(1, 0.05 + 3 * remaining)
        self._optimiser.param_groups[0]["lr"] = self._settings.learning_rate * decay
        self._optimiser.step()
        assert vectors.grad is not None
        rate = _TABLE_RATE * self.table.shape[1] ** 0.5 / 10
        rowwise_adagrad_step(self.table, self._accumulator, rows, vectors.grad, rate)
        return loss.detach()

    @torch.no_grad()
    def validation_loss(self, validation: list[Tokens]) -> float:
        random, share = np.random.default_rng(0), self._settings.attention_dropout
        return sum(
            weight * self.loss(batch, random, drop_context=drop_context)[0].item()
            for drop_context, weight in ((True, share), (False, 1 - share)) if weight
            for batch in validation
        )  # fmt: skip

    def weights(self) -> dict[str, Tensor]:
        return {"table": self.table, **self.network.state_dict()}

    def state(self) -> dict[str, Tensor]:
        moments = self._optimiser.state_dict()["state"]
        named = {
            f"{n}-{name}": value for n, each in moments.items() for name, value in each.items()
        }
        return self.weights() | {"history": self._accumulator} | named

    def restore(self, saved: dict[str, Tensor]) -> None:
        for name, tensor in (self.weights() | {"history": self._accumulator}).items():
            tensor.copy_(saved[name])
        moments: dict[int, dict[str, Tensor]] = {}
        for key, value in saved.items():
            if (number := key.partition("-")[0]).isdecimal():
                moments.setdefault(int(number), {})[key.partition("-")[2]] = value
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})


@explaining_gpu_errors()
def train(
    dataset: str, checkpoint: str, result: str, settings: dict[str, Any], report: Report
) -> list[str]:
    chosen, arrays, checkpoints = Settings(**settings), open_arrays(Path(dataset)), Path(checkpoint)
    tokens, offsets = arrays["tokens"], arrays["offsets"]
    trainer = Trainer(chosen, arrays["initial"], arrays["counts"])
    rows = np.random.default_rng(chosen.seed).permutation(np.flatnonzero(np.diff(offsets)))
    held_out, rows = np.split(rows, [min(len(rows) // 20, _MAX_VALIDATION_PLAYLISTS)])
    validation = list(batches(tokens, offsets, held_out, [0])) if len(held_out) else []
    in_epoch = np.minimum(np.diff(offsets)[rows], _MAX_LENGTH).sum()
    total = min(chosen.epochs * in_epoch, chosen.max_tracks)
    stage = trainer.choice.stage("Learning")

    resumed, best, misses = 0, np.inf, 0
    if (checkpoints / "latest").is_dir():
        resumed, best, misses = _resume(trainer, checkpoints)
        stage += ", from a checkpoint"
    seen, losses, last_saved = 0, [], time.monotonic()
    passes = (
        batch
        for n in range(chosen.epochs)
        for batch in batches(tokens, offsets, rows, [chosen.seed, n])
    )
    for batch in passes:
        previous, seen = seen, seen + batch.size
        if seen <= resumed:
            continue
        losses.append(
            trainer.step(batch, np.random.default_rng([chosen.seed, seen]), 1 - previous / total)
        )
        if _VALIDATIONS * seen // total > _VALIDATIONS * previous // total and validation:
            loss = trainer.validation_loss(validation)
            best, misses = min(best, loss), 0 if loss < best else misses + 1
            if not misses:
                _save_atomically(checkpoints / "best", trainer.weights())
        if seen >= total or misses >= chosen.patience:
            break
        if time.monotonic() > last_saved + _CHECKPOINT_SECONDS or not previous:
            progress = torch.tensor([seen, best, misses], dtype=torch.float64)
            started = time.monotonic()
            _save_atomically(checkpoints / "latest", trainer.state() | {"progress": progress})
            # Saving a large table must stay a small part of the time.
            last_saved = time.monotonic() + 20 * (time.monotonic() - started)
        if _REPORTS * seen // total > _REPORTS * previous // total:
            report(Progress(stage, float(seen / total), torch.stack(losses).mean().item()))
            losses.clear()
    if not all(weights.isfinite().all() for weights in trainer.weights().values()):
        shutil.rmtree(checkpoints, ignore_errors=True)
        raise PlayscapeError("The training diverged. Choose a lower learning rate.")
    if not (misses and (checkpoints / "best").is_dir()):
        _save_atomically(checkpoints / "best", trainer.weights())
    for file in (checkpoints / "best").glob("*.npy"):
        shutil.copy(file, result)
    return trainer.choice.notes


def _resume(trainer: Trainer, checkpoints: Path) -> list[Any]:
    """Restores the trainer, and returns the tracks seen, the best loss and the misses since.

    A checkpoint is deleted only if its files are damaged, and not if the device fails to load it.
    """
    shapes = {name: tuple(tensor.shape) for name, tensor in trainer.state().items()}
    try:
        for part in ("latest", "best"):
            checksums.verify(checkpoints / part, detailed=True)
        saved = open_arrays(checkpoints / "latest")
        if any(saved[name].shape != shape for name, shape in (shapes | {"progress": (3,)}).items()):
            raise ValueError("an array has the wrong shape")
    except (EOFError, ValueError, KeyError) as error:
        shutil.rmtree(checkpoints, ignore_errors=True)
        raise PlayscapeError("The checkpoint was damaged, and is gone now. Train again.") from error
    trainer.restore({name: torch.tensor(array) for name, array in saved.items()})
    return saved["progress"].tolist()


def _save_atomically(folder: Path, tensors: dict[str, Tensor]) -> None:
    """A kill at any moment leaves the folder whole, or absent."""
    new, old = folder.with_name("new"), folder.with_name("old")
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    save_arrays(new, **{name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()})
    checksums.record(new)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
