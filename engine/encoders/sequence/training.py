"""Trains a sequence autoencoder, in a process of its own: see `sequence`.

The softmax is sampled: a track is told from the batch's other tracks and some random ones. Only
those rows of the table are read or written, so millions of tracks cost no more time than thousands.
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
from engine.encoders.sequence.inference import network_for
from engine.encoders.sequence.variational import Variational
from engine.encoders.torch_tools import descend_rows, mixed_precision
from engine.encoders.vocabulary import Tokens
from engine.errors import PlayscapeError
from engine.progress import Progress, Report
from engine.settings import Settings

LONGEST_READ = 128
"""Of a longer playlist, a step sees a random stretch. Encoding reads all of it."""
_TRACKS_IN_BATCH = 512
_RANDOM_TRACKS = 256
_TABLE_RATE = 0.1
_PRIOR_WEIGHT = 0.1
_CHECKS = 10
_MAX_HELD_BACK = 500
_CHECKPOINT_SECONDS = 30
_REPORTS = 200


def batches(
    tokens: Tokens, offsets: NDArray[np.int64], rows: NDArray[np.intp], seed: list[int]
) -> Iterator[Tokens]:
    """One pass, in random order. A batch has like lengths, and is cut to its shortest."""
    random = np.random.default_rng(seed)
    lengths = np.minimum(np.diff(offsets)[rows], LONGEST_READ)
    order = np.argsort(lengths + random.random(len(rows)))
    size = min(_TRACKS_IN_BATCH, max(64, lengths.sum() // 30))
    ends = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // size)) + 1
    parts = np.split(order, ends)
    for part in random.permutation(len(parts)):
        some, length = rows[parts[part]], lengths[parts[part][0]]
        starts = random.integers(offsets[some], offsets[some + 1] - length + 1)
        if ((batch := tokens[starts[:, None] + np.arange(length)]) >= 0).any():
            yield batch


class Learner:
    def __init__(
        self, settings: Settings, start: NDArray[np.float32], plays: NDArray[np.int64]
    ) -> None:
        torch.manual_seed(settings.seed)
        self.choice = choose_device(settings.device, gpu_gigabytes(settings, len(start)))
        self.device, self._settings = self.choice.device, settings
        self.network = network_for(settings, start.shape[1]).to(self.device)
        self.table = torch.tensor(start, device=self.device)
        self._history = torch.zeros(len(start), device=self.device)
        self._shares = plays / plays.sum()
        optimiser = torch.optim.Adam if settings.optimiser == "adam" else torch.optim.SGD
        self._optimiser = optimiser(
            self.network.parameters(), lr=settings.learning_rate, fused=True
        )

    def loss(
        self, batch: Tokens, random: np.random.Generator, *, blind: bool
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The loss, the table's rows that it used, and their vectors."""
        known = batch >= 0
        drawn = random.integers(len(self.table), size=_RANDOM_TRACKS)
        used, places = np.unique(np.append(batch[known], drawn), return_inverse=True)
        local = np.full(batch.shape, -1)
        local[known] = places[: known.sum()]
        # A track that is often among the rivals must not be punished for it.
        expected = self._shares[used] * known.sum() + _RANDOM_TRACKS / len(self.table)
        chance = np.log(-np.expm1(-expected) / self._shares[used], dtype=np.float32)
        rows, tokens, offset = (
            torch.from_numpy(each).to(self.device) for each in (used, local, chance)
        )
        vectors = self.table[rows].requires_grad_()
        with mixed_precision(self.device):
            guesses, penalty = self._guess(self.network.looked_up(vectors, tokens), random, blind)
            scores = guesses[tokens >= 0] @ vectors.T
        loss = torch.nn.functional.cross_entropy(scores.float() - offset, tokens[tokens >= 0])
        return loss + penalty, rows, vectors

    def _guess(
        self, tracks: Tensor, random: np.random.Generator, blind: bool
    ) -> tuple[Tensor, Tensor | float]:
        """The guesses, and what a variational network's prior adds to the loss of each."""
        if not isinstance(self.network, Variational):
            return self.network(tracks, blind=blind), 0.0
        noise = random.standard_normal((len(tracks), self._settings.dimensions), np.float32)
        guesses, divergence = self.network(tracks, torch.tensor(noise).to(self.device), blind=blind)
        return guesses, _PRIOR_WEIGHT * divergence / tracks.shape[1]

    def step(self, batch: Tokens, random: np.random.Generator, left: float) -> Tensor:
        """`left` is the share of the training that is still to come."""
        loss, rows, vectors = self.loss(
            batch, random, blind=random.random() < self._settings.attention_dropout
        )
        self._optimiser.zero_grad(set_to_none=False)
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*self.network.parameters(), vectors], 1.0, foreach=None)
        self._optimiser.param_groups[0]["lr"] = self._settings.learning_rate * min(
            1, 0.05 + 3 * left
        )
        self._optimiser.step()
        assert vectors.grad is not None
        descend_rows(
            self.table,
            self._history,
            rows,
            vectors.grad,
            _TABLE_RATE * self.table.shape[1] ** 0.5 / 10,
        )
        return loss.detach()

    @torch.no_grad()
    def check(self, held_back: list[Tokens]) -> float:
        random, share = np.random.default_rng(0), self._settings.attention_dropout
        return sum(
            weight * self.loss(batch, random, blind=blind)[0].item()
            for blind, weight in ((True, share), (False, 1 - share)) if weight
            for batch in held_back
        )  # fmt: skip

    def weights(self) -> dict[str, Tensor]:
        return {"table": self.table, **self.network.state_dict()}

    def state(self) -> dict[str, Tensor]:
        moments = self._optimiser.state_dict()["state"]
        named = {
            f"{n}-{name}": value for n, each in moments.items() for name, value in each.items()
        }
        return self.weights() | {"history": self._history} | named

    def restore(self, saved: dict[str, Tensor]) -> None:
        for name, tensor in (self.weights() | {"history": self._history}).items():
            tensor.copy_(saved[name])
        moments: dict[int, dict[str, Tensor]] = {}
        for key, value in saved.items():
            if (number := key.partition("-")[0]).isdecimal():
                moments.setdefault(int(number), {})[key.partition("-")[2]] = value
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})


@explaining_gpu_errors()
def train(
    lesson: str, checkpoint: str, result: str, settings: dict[str, Any], report: Report
) -> list[str]:
    chosen, arrays, kept = Settings(**settings), open_arrays(Path(lesson)), Path(checkpoint)
    tokens, offsets = arrays["tokens"], arrays["offsets"]
    learner = Learner(chosen, arrays["start"], arrays["plays"])
    rows = np.random.default_rng(chosen.seed).permutation(np.flatnonzero(np.diff(offsets)))
    held, rows = np.split(rows, [min(len(rows) // 20, _MAX_HELD_BACK)])
    held_back = list(batches(tokens, offsets, held, [0])) if len(held) else []
    in_epoch = np.minimum(np.diff(offsets)[rows], LONGEST_READ).sum()
    total, stage = (
        min(chosen.epochs * in_epoch, chosen.max_tracks),
        learner.choice.stage("Learning"),
    )

    resumed, best, misses = 0, np.inf, 0
    if (kept / "latest").is_dir():
        resumed, best, misses = _resume(learner, kept)
        stage += ", from a checkpoint"
    read, losses, last_saved = 0, [], time.monotonic()
    passes = (
        batch
        for n in range(chosen.epochs)
        for batch in batches(tokens, offsets, rows, [chosen.seed, n])
    )
    for batch in passes:
        before, read = read, read + batch.size
        if read <= resumed:
            continue
        losses.append(
            learner.step(batch, np.random.default_rng([chosen.seed, read]), 1 - before / total)
        )
        if _CHECKS * read // total > _CHECKS * before // total and held_back:
            loss = learner.check(held_back)
            best, misses = min(best, loss), 0 if loss < best else misses + 1
            if not misses:
                _replace(kept / "best", learner.weights())
        if read >= total or misses >= chosen.patience:
            break
        if time.monotonic() > last_saved + _CHECKPOINT_SECONDS or not before:
            progress = torch.tensor([read, best, misses], dtype=torch.float64)
            started = time.monotonic()
            _replace(kept / "latest", learner.state() | {"progress": progress})
            # Saving a large table must stay a small part of the time.
            last_saved = time.monotonic() + 20 * (time.monotonic() - started)
        if _REPORTS * read // total > _REPORTS * before // total:
            report(Progress(stage, float(read / total), torch.stack(losses).mean().item()))
            losses.clear()
    if not all(weights.isfinite().all() for weights in learner.weights().values()):
        shutil.rmtree(kept, ignore_errors=True)
        raise PlayscapeError("The training diverged. Choose a lower learning rate.")
    if not (misses and (kept / "best").is_dir()):
        _replace(kept / "best", learner.weights())
    for file in (kept / "best").glob("*.npy"):
        shutil.copy(file, result)
    return learner.choice.notes


def _resume(learner: Learner, kept: Path) -> list[Any]:
    """Only its files can show a checkpoint to be damaged. A failure to restore it keeps it."""
    shapes = {name: tuple(tensor.shape) for name, tensor in learner.state().items()}
    try:
        for part in ("latest", "best"):
            checksums.verify(kept / part, in_full=True)
        saved = open_arrays(kept / "latest")
        if any(saved[name].shape != shape for name, shape in (shapes | {"progress": (3,)}).items()):
            raise ValueError("an array has the wrong shape")
    except (EOFError, ValueError, KeyError) as error:
        shutil.rmtree(kept, ignore_errors=True)
        raise PlayscapeError("The checkpoint was damaged, and is gone now. Train again.") from error
    learner.restore({name: torch.tensor(array) for name, array in saved.items()})
    return saved["progress"].tolist()


def _replace(folder: Path, tensors: dict[str, Tensor]) -> None:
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
