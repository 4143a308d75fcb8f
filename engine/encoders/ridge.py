"""The encoder of a model that is made from given playlist vectors.

Ridge regression from the playlists' TF-IDF bags to those vectors gives each feature a vector. Other
playlists, and single tracks, are then encoded as the sum of their features' vectors.
"""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import vstack

from engine.arrays import Vectors, even_sample, save_arrays
from engine.encoders.contrastive import count_blocks, select_features, tf_idf
from engine.encoders.contrastive import load as load
from engine.features import Corpus
from engine.settings import Settings

_ALPHA = 1.0
_MAX_PLAYLISTS = 100_000


def preset(settings: Settings) -> dict[str, Any]:
    return {}


def fit_to_vectors(corpus: Corpus, vectors: Vectors, folder: Path) -> None:
    """Saves an encoder that approximates the (playlists, dimensions) `vectors` of the corpus."""
    from sklearn.linear_model import ridge_regression  # slow to import, and `load` needs none

    rows = even_sample(len(corpus), _MAX_PLAYLISTS)
    bags = corpus.take(rows).bags
    _, keys, weights = select_features(bags, vectors.shape[1])
    table = np.zeros((len(keys), vectors.shape[1]), np.float32)
    if len(keys):
        inputs = vstack([tf_idf(counts, weights) for _, counts in count_blocks(bags, keys)], "csr")
        table[:] = ridge_regression(inputs, vectors[rows], _ALPHA, solver="sparse_cg").T
    save_arrays(folder, keys=keys, table=table * weights[:, None])
