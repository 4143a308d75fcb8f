"""The share of a playlist's tracks and artists that a model knows from other playlists."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import indices_in
from engine.features import FeatureKind
from engine.library import Playlist, id_of
from engine.model.model import Model


@dataclass(frozen=True)
class Coverage:
    tracks: float
    """The share of its entries whose track is in another playlist that the model learnt from."""
    artists: float
    """The same for their artists."""


def coverage(model: Model, playlist: int | Playlist) -> Coverage:
    id, trained = id_of(playlist), model.segments[0]
    rows = indices_in(trained.ids, np.array([id]))
    own = trained.bags.rows(rows[rows >= 0]).keys

    def share(kind: FeatureKind, numbers: list[int]) -> float:
        keys = kind.keys(np.array(numbers, np.int64))
        return float(
            (trained.bags.document_frequencies(keys) > np.isin(keys, own)).sum() / max(len(keys), 1)
        )

    tracks, artists = model.library.identities(id)
    return Coverage(share(FeatureKind.TRACK, tracks), share(FeatureKind.ARTIST, artists))
