"""The music that a person owns."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Vectors
from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.library.bags import Kind
from engine.library.schema import numbers
from engine.query.tracks import Ids, Tracks

_found: WeakKeyDictionary[Atlas, tuple[object, Tracks, Vectors]] = WeakKeyDictionary()


def owned(atlas: Atlas) -> tuple[Tracks, Vectors]:
    """The tracks, and their learnt vectors. Finding them reads every spelling, so they are kept."""
    state = atlas.library.revision, atlas.library.own_sources()
    if atlas not in _found or _found[atlas][0] != state:
        tracks = Tracks.spelt(atlas.library, _owned_ids(atlas))
        _found[atlas] = state, tracks, tracks.learnt(atlas.model)
    return _found[atlas][1:]


def _owned_ids(atlas: Atlas) -> Ids:
    """Those with a file. Somebody who only streams has none, and owns their own playlists."""
    library = atlas.library
    query = "SELECT track AS id FROM spelling NOT INDEXED WHERE path NOTNULL AND track NOTNULL"
    if len(ids := numbers(library.db, query)):
        return np.unique(ids)
    keys = atlas.model.bags_of(atlas.ids[atlas.from_sources(library.own_sources())]).keys
    if not Kind.TRACK.among(keys).any():
        raise PlayscapeError(
            "No track has a file, and no source is marked as your own. Import your playlists,"
            " or ask for more than the music that you own."
        )
    return np.unique(keys[Kind.TRACK.among(keys)]) >> 2
