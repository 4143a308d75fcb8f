"""Finds tracks by name, as people type them."""

import numpy as np

from engine.atlas.atlas import Atlas
from engine.atlas.tracks import TrackArrays
from engine.errors import PlayscapeError
from engine.library.records import Track
from engine.query import occurrences

_MAX_SPELLINGS = 300
_LONGEST = 300


def tracks_matching(atlas: Atlas, text: str, most: int = 12) -> list[Track]:
    """Those called so, then that artist's, and then those whose titles start so."""
    text = text.strip()[:_LONGEST]
    start = occurrences.keys_of(text)[0][1] or "\0"
    titles = [name for facts in atlas.facts for name, _ in facts.titles.starting_with(start, most)]
    keys = [key for _, key in occurrences.keys_of(*titles)]
    begun = [
        np.concatenate([np.empty(0, np.int32), *map(facts.titles.spellings_of, keys)])
        for facts in atlas.facts
    ]
    kinds = occurrences.of_track(atlas, text), occurrences.by_artist(atlas, text), begun
    found = {track.id: track for kind in kinds for track in _most_played(atlas, kind, most)}
    return list(found.values())[:most]


def track_called(atlas: Atlas, text: str) -> Track:
    """By its title, with or without its artist. Of several, the one in the most playlists."""
    for track in _most_played(atlas, occurrences.of_track(atlas, text[:_LONGEST]), 1):
        return track
    raise PlayscapeError(f'No track is called {text!r}. Write it as "Artist - Title".')


def _most_played(atlas: Atlas, spellings: occurrences.Spellings, most: int) -> list[Track]:
    each = zip(atlas.facts, spellings, strict=True)
    ids = np.concatenate([facts.spelling_ids[places[:_MAX_SPELLINGS]] for facts, places in each])
    tracks = TrackArrays.from_spellings(atlas.library, ids)
    ranked = tracks.ids[np.argsort(-tracks.document_frequency(atlas.model), stable=True)]
    best = list(dict.fromkeys(ranked[ranked > 0].tolist()))[:most]
    return atlas.library.get_tracks(np.array(best, np.int32))
