"""Decodes playlists from a `vae` model's vectors, in the worker of `inference`."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from engine.arrays import Vectors, even_sample, open_arrays
from engine.encoders.sequence.variational import State, Variational

_MAX_VOCABULARY = 250_000
"""Of a larger vocabulary, only the most frequent tracks are generated."""
_SHORTLIST = 3000
_CANDIDATES = 200
_SHORTLIST_QUERIES = 5


def decode(
    network: Variational, encoder: Path, inputs: dict[str, NDArray[np.generic]]
) -> dict[str, NDArray[np.generic]]:
    """For each of the `vectors`, the `candidates` for one track, and their `probabilities`.

    The first candidate is the decoder's sample, and its next input. The others are further samples
    without replacement (Gumbel top-k), for a caller whose rules refuse the first.
    """
    arrays, device = open_arrays(encoder), network.unknown.device
    table, counts, allowed = arrays["table"], arrays["play_table"], inputs["allowed"]
    vectors = torch.tensor(inputs["vectors"], device=device)
    random, temperature = np.random.default_rng(inputs["seed"].item()), inputs["temperature"].item()
    tokens = np.flatnonzero(allowed)
    if len(tokens) > _MAX_VOCABULARY:
        top = np.argpartition(-counts[tokens], _MAX_VOCABULARY)[:_MAX_VOCABULARY]
        tokens = np.sort(tokens[top])
    # The network scores how much likelier than usual a track is, so its count is the prior.
    log_prior = np.log(counts, dtype=np.float32) * inputs["log_popularity"].item()
    themes = network.theme(vectors[even_sample(len(vectors), _SHORTLIST_QUERIES)]).cpu().numpy()
    tokens = _shortlist(table, log_prior, tokens, np.unique(themes, axis=0))

    tracks, log_prior = torch.tensor(table[tokens], device=device), log_prior[tokens]
    previous: torch.Tensor = network.opening
    state: State = None
    candidates, probabilities = [], []
    for vector in vectors:
        prediction, state = network.decode(previous[None, None], vector[None, None], state)
        scores = ((tracks @ prediction[0, 0]).cpu().numpy() + log_prior) / temperature
        sampled = np.argsort(-(scores + random.gumbel(size=len(scores))))[:_CANDIDATES]
        candidates.append(tokens[sampled])
        probabilities.append(np.exp(scores[sampled] - np.logaddexp.reduce(scores)))
        previous, log_prior[sampled[0]] = tracks[sampled[0]], -1e4
    return {"candidates": np.array(candidates), "probabilities": np.array(probabilities)}


def _shortlist(
    table: Vectors, log_prior: NDArray[np.float32], tokens: NDArray[np.intp], themes: Vectors
) -> NDArray[np.intp]:
    """The likeliest tracks by the vectors alone, so that no step needs the whole table."""
    parts = np.array_split(tokens, len(tokens) // 4096 + 1)
    scores = np.concatenate([table[part] @ themes.T for part in parts]) + log_prior[tokens, None]
    k = min(_SHORTLIST // len(themes), len(tokens))
    return tokens[np.unique(np.argpartition(-scores, k - 1, axis=0)[:k])]
