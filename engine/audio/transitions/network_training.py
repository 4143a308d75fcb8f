"""The torch half of training transitions. It runs in its own process: see `transitions`."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch

from engine.arrays import save_arrays, save_record
from engine.audio.collection import Collection
from engine.audio.settings import TransitionSettings
from engine.audio.transitions.dataset import Lesson, error_of, lesson_of, windows
from engine.audio.transitions.history import MAX_SEGMENTS, History
from engine.audio.transitions.measures import Whitening
from engine.audio.transitions.network import Network
from engine.devices import choose_device, explaining_gpu_errors
from engine.library.store import Library
from engine.progress import Progress, Report

_SEGMENTS_A_STEP = 4 * MAX_SEGMENTS
_STEPS = 8, 300
"""The fewest and the most in one pass. A large collection takes minutes, and not hours."""
_LEARNING_RATE = 0.001
_AVERAGING = 0.95


@explaining_gpu_errors()
def train(library: str, folder: str, settings: dict[str, Any], report: Report) -> dict[str, Any]:
    """Saves the network into `folder`, and returns each predictor's error on held-out tracks."""
    chosen = TransitionSettings(**settings)
    with Library(library) as opened:
        collection = Collection.of(opened)
        lesson = lesson_of(opened, collection, chosen)
    network = fit(lesson, collection.whitening, chosen, report)
    weights = {name: values.cpu().numpy() for name, values in network.state_dict().items()}
    save_arrays(Path(folder, "weights"), **weights)
    save_record(Path(folder, "whitening"), network.whitening)
    errors = lesson.baselines(network.whitening.usual)
    errors["lstm"] = error_of(network.each_step(lesson.checks), lesson.checks)
    return {"tracks": len(collection), "errors": errors}


def fit(
    lesson: Lesson, whitening: Whitening, settings: TransitionSettings, report: Report
) -> Network:
    """Keeps the pass that did best on the held-out tracks, which may be none at all."""
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    choice = choose_device(settings.device)
    network, stage = Network(whitening).to(choice.device), choice.stage("Learning transitions")
    # The mean of recent weights does better than the last ones, on little data most of all.
    averaging = torch.optim.swa_utils.get_ema_multi_avg_fn(_AVERAGING)
    averaged = torch.optim.swa_utils.AveragedModel(network, multi_avg_fn=averaging)
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, fused=True)
    examples = [*windows(lesson.runs), *windows(lesson.runs, backward=True)]

    best, errors = deepcopy(network), []
    least = error_of(best.each_step(lesson.checks), lesson.checks)
    for epoch in range(1, settings.epochs + 1):
        batches = _batches(examples, random)
        for step, batch in enumerate(batches):
            optimiser.zero_grad()
            _loss(network, batch).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            averaged.update_parameters(network)
            done = (epoch - 1 + step / len(batches)) / settings.epochs
            report(Progress(stage, done))
        assert isinstance(averaged.module, Network)
        error = error_of(averaged.module.each_step(lesson.checks), lesson.checks)
        report(Progress(stage, epoch / settings.epochs, loss=error))
        errors.append(error)
        if error < least:
            best, least = deepcopy(averaged.module), error
        # The first passes can be worse than the blend that it started as, and still improving.
        if np.argmin(errors[::-1]) >= settings.patience:
            break
    return best


def _batches(examples: Sequence[History], random: np.random.Generator) -> list[list[History]]:
    """Those of like length go together, so little is padding."""
    batches: list[list[History]] = [[]]
    for index in np.argsort([len(each) + 3 * random.random() for each in examples]):
        if sum(map(len, batches[-1])) >= _SEGMENTS_A_STEP:
            batches.append([])
        batches[-1].append(examples[index])
    order = np.resize(random.permutation(len(batches)), np.clip(len(batches), *_STEPS))
    return [batches[index] for index in order]


def _loss(network: Network, batch: Sequence[History]) -> torch.Tensor:
    wanted = network.padded([history.tags[1:] for history in batch])
    # Padding is predicted as zeros, so it adds no error.
    return (network([history[:-1] for history in batch]) - wanted).square().sum() / _SEGMENTS_A_STEP
