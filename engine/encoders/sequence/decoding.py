"""Decodes playlists from a `vae` model's vectors, in the process that reads: see `sequence`."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from engine.arrays import Vectors, even_sample, open_arrays
from engine.encoders.sequence.variational import State, Variational

MAX_TRACKS = 250_000
"""Of a larger vocabulary, the most played are written."""
_SHORTLIST = 3000
_OPTIONS = 200
_STOPS = 5


def decode(
    network: Variational, encoder: Path, asked: dict[str, NDArray[np.generic]]
) -> dict[str, NDArray[np.generic]]:
    """For each of the `vectors`, the `options` for one track, and their `chances`.

    The first option is a draw from the decoder, which goes on from it. The others are further draws
    without replacement, for a caller whose rules refuse the first.
    """
    arrays, device = open_arrays(encoder), network.unknown.device
    table, plays, allowed = arrays["table"], arrays["play_table"], asked["allowed"]
    vectors, random = (
        torch.tensor(asked["vectors"], device=device),
        np.random.default_rng(asked["seed"].item()),
    )
    tokens = np.flatnonzero(allowed)
    if len(tokens) > MAX_TRACKS:
        tokens = np.sort(tokens[np.argpartition(-plays[tokens], MAX_TRACKS)[:MAX_TRACKS]])
    # The network scores how much likelier than usual a track is, so its plays are multiplied in.
    usual = np.log(plays, dtype=np.float32) * asked["log_popularity"].item()
    themes = network.theme(vectors[even_sample(len(vectors), _STOPS)]).cpu().numpy()
    tokens = _shortlist(table, usual, tokens, np.unique(themes, axis=0))

    tracks, usual = torch.tensor(table[tokens], device=device), usual[tokens]
    before: torch.Tensor = network.opening
    state: State = None
    options, chances = [], []
    for vector in vectors:
        guess, state = network.write(before[None, None], vector[None, None], state)
        scores = ((tracks @ guess[0, 0]).cpu().numpy() + usual) / asked["temperature"].item()
        drawn = np.argsort(-(scores + random.gumbel(size=len(scores))))[:_OPTIONS]
        options.append(tokens[drawn])
        chances.append(np.exp(scores[drawn] - np.logaddexp.reduce(scores)))
        before, usual[drawn[0]] = tracks[drawn[0]], -1e4
    return {"options": np.array(options), "chances": np.array(chances)}


def _shortlist(
    table: Vectors, usual: NDArray[np.float32], tokens: NDArray[np.intp], themes: Vectors
) -> NDArray[np.intp]:
    """The likeliest tracks by the vectors alone, so that no step needs the whole table."""
    parts = np.array_split(tokens, len(tokens) // 4096 + 1)
    scores = np.concatenate([table[part] @ themes.T for part in parts]) + usual[tokens, None]
    most = min(_SHORTLIST // len(themes), len(tokens))
    return tokens[np.unique(np.argpartition(-scores, most - 1, axis=0)[:most])]
