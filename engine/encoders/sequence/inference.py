"""Encodes and decodes with a trained network, in the long-lived worker of `SequenceEncoder`."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from engine.arrays import Vectors, open_arrays, save_arrays
from engine.devices import choose_device, explaining_gpu_errors
from engine.encoders.sequence.decoding import decode
from engine.encoders.sequence.encoder import gpu_gigabytes
from engine.encoders.sequence.network import Autoencoder, Network
from engine.encoders.sequence.variational import Variational
from engine.encoders.vocabulary import Tokens
from engine.progress import Report
from engine.ragged import Offsets
from engine.settings import Settings

_TRACKS_IN_BATCH = 16_384


@explaining_gpu_errors()
@torch.inference_mode()
def infer(encoder: str, stamp: int, exchange: str, report: Report) -> None:
    """Takes arrays from the folder `exchange`, and saves others in its `outputs`.

    Playlists' `tokens` and `offsets` give their `vectors`, and `vectors` give a playlist.
    """
    (network, width), inputs = _load_network(encoder, stamp), open_arrays(Path(exchange))
    if "vectors" in inputs:
        assert isinstance(network, Variational)
        save_arrays(Path(exchange, "outputs"), **decode(network, Path(encoder), inputs))
    else:
        table = np.load(Path(encoder, "table.npy"), mmap_mode="r")
        vectors = _encode(network, width, table, inputs["tokens"], inputs["offsets"])
        save_arrays(Path(exchange, "outputs"), vectors=vectors)


def _encode(
    network: Network, width: int, table: Vectors, tokens: Tokens, offsets: Offsets
) -> Vectors:
    device, lengths = network.unknown.device, np.diff(offsets)
    vectors = np.zeros((len(lengths), width), np.float32)
    order = np.argsort(lengths, stable=True)
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        length = lengths[group[0]]
        for rows in np.array_split(
            group, min(len(group), len(group) * length // _TRACKS_IN_BATCH + 1)
        ):
            batch = tokens[offsets[rows, None] + np.arange(length)]
            # Only the batch's rows go to the device, so a large table stays on the disk.
            indices = np.where(batch < 0, -1, np.arange(batch.size).reshape(batch.shape))
            embeddings, local = (
                torch.tensor(each, device=device) for each in (table[batch.ravel()], indices)
            )
            vectors[rows] = network.vectors(network.embed(embeddings, local)).cpu().numpy()
    return vectors


def build_network(settings: Settings, track_width: int) -> Network:
    return (Variational if settings.encoder == "vae" else Autoencoder)(settings, track_width)


@lru_cache(maxsize=2)
def _load_network(encoder: str, stamp: int) -> tuple[Network, int]:
    """`stamp` tells apart models that have had the same folder."""
    settings = Settings.from_stored(json.loads(Path(encoder, "settings.json").read_text()))
    arrays = open_arrays(Path(encoder))
    network = build_network(settings, arrays["table"].shape[1])
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
    wanted = "cpu" if settings.device == "cpu" else "auto"
    choice = choose_device(wanted, gpu_gigabytes(settings, rows=0))
    return network.to(choice.device), settings.dimensions
