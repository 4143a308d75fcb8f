"""The part of transition training that needs torch. `training` runs it in a child process."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch

from engine.arrays import save_arrays, save_record
from engine.audio.collection import AudioCollection
from engine.audio.settings import TransitionSettings
from engine.audio.transitions.dataset import Dataset, build_dataset, prediction_error, windows
from engine.audio.transitions.history import MAX_SEGMENTS, History
from engine.audio.transitions.measures import Whitening
from engine.audio.transitions.network import TransitionLstm
from engine.devices import choose_device, explaining_gpu_errors
from engine.library import Library
from engine.progress import Progress, Report

_BATCH_SEGMENTS = 4 * MAX_SEGMENTS
_STEPS_PER_EPOCH = 8, 300
"""The minimum and maximum, so that a large collection takes minutes and not hours."""
_LEARNING_RATE = 0.001
_EMA_DECAY = 0.95


@explaining_gpu_errors()
def train(library: str, folder: str, settings: dict[str, Any], report: Report) -> dict[str, Any]:
    """Saves the network into `folder`, and returns each predictor's error on held-out tracks."""
    parsed = TransitionSettings(**settings)
    with Library(library) as opened:
        collection = AudioCollection.of(opened)
        dataset = build_dataset(opened, collection, parsed)
    network = fit(dataset, collection.whitening, parsed, report)
    weights = {name: values.cpu().numpy() for name, values in network.state_dict().items()}
    save_arrays(Path(folder, "weights"), **weights)
    save_record(Path(folder, "whitening"), network.whitening)
    errors = dataset.baselines(network.whitening.mean_tags)
    errors["lstm"] = prediction_error(network.predict_steps(dataset.validation), dataset.validation)
    return {"tracks": len(collection), "errors": errors}


def fit(
    dataset: Dataset, whitening: Whitening, settings: TransitionSettings, report: Report
) -> TransitionLstm:
    """Trains with early stopping. Returns the best network, which may be the initial one."""
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    choice = choose_device(settings.device)
    network = TransitionLstm(whitening).to(choice.device)
    stage, validation = choice.stage("Learning transitions"), dataset.validation
    # A moving average of the weights beats the last ones, above all on little data.
    averaging = torch.optim.swa_utils.get_ema_multi_avg_fn(_EMA_DECAY)
    averaged = torch.optim.swa_utils.AveragedModel(network, multi_avg_fn=averaging)
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, fused=True)
    examples = [*windows(dataset.runs), *windows(dataset.runs, backward=True)]

    best, errors = deepcopy(network), []
    best_error = prediction_error(best.predict_steps(validation), validation)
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
        assert isinstance(averaged.module, TransitionLstm)
        error = prediction_error(averaged.module.predict_steps(validation), validation)
        report(Progress(stage, epoch / settings.epochs, loss=error))
        errors.append(error)
        if error < best_error:
            best, best_error = deepcopy(averaged.module), error
        # Patience ignores the initial error: early epochs can be worse and still improving.
        if np.argmin(errors[::-1]) >= settings.patience:
            break
    return best


def _batches(examples: Sequence[History], random: np.random.Generator) -> list[list[History]]:
    """One epoch of batches, bucketed by length to limit padding."""
    batches: list[list[History]] = [[]]
    for index in np.argsort([len(each) + 3 * random.random() for each in examples]):
        if sum(map(len, batches[-1])) >= _BATCH_SEGMENTS:
            batches.append([])
        batches[-1].append(examples[index])
    order = np.resize(random.permutation(len(batches)), np.clip(len(batches), *_STEPS_PER_EPOCH))
    return [batches[index] for index in order]


def _loss(network: TransitionLstm, batch: Sequence[History]) -> torch.Tensor:
    targets = network.pad_batch([history.tags[1:] for history in batch])
    # Padding is predicted as zeros, so it adds no error.
    return (network([history[:-1] for history in batch]) - targets).square().sum() / _BATCH_SEGMENTS
