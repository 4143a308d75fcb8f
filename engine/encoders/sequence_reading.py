"""Encodes with a trained sequence model, in one long-lived process: see `sequence`."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from engine.arrays import open_arrays
from engine.encoders.sequence_network import Autoencoder
from engine.encoders.torch_tools import device_for
from engine.progress import Report
from engine.settings import Settings

_TRACKS_IN_BATCH = 16_384


@torch.inference_mode()
def encode(encoder: str, stamp: int, exchange: str, report: Report) -> None:
    """Reads `tokens` and `offsets` from the folder `exchange`, and saves `vectors` there."""
    network, width = _network(encoder, stamp)
    device, table = network.unknown.device, np.load(Path(encoder, "table.npy"), mmap_mode="r")
    tokens, offsets = (np.load(Path(exchange, f"{name}.npy")) for name in ("tokens", "offsets"))
    lengths = np.diff(offsets)
    vectors = np.zeros((len(lengths), width), np.float32)
    order = np.argsort(lengths, stable=True)
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        length = lengths[group[0]]
        for rows in np.array_split(
            group, min(len(group), len(group) * length // _TRACKS_IN_BATCH + 1)
        ):
            batch = tokens[offsets[rows, None] + np.arange(length)]
            # Only the batch's rows go to the device, so a large table stays on the disk.
            places = np.where(batch < 0, -1, np.arange(batch.size).reshape(batch.shape))
            some, local = (
                torch.tensor(each, device=device) for each in (table[batch.ravel()], places)
            )
            vectors[rows] = network.read(network.looked_up(some, local))[1].cpu().numpy()
    np.save(Path(exchange, "vectors.npy"), vectors)


@lru_cache(maxsize=2)
def _network(encoder: str, stamp: int) -> tuple[Autoencoder, int]:
    """`stamp` tells apart models that have had the same folder."""
    settings = Settings(**json.loads(Path(encoder, "settings.json").read_text()))
    arrays = open_arrays(Path(encoder))
    network = Autoencoder(settings, arrays["table"].shape[1])
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
    return network.to(
        device_for("cpu" if settings.device == "cpu" else "auto")
    ), settings.dimensions
