"""Finds tracks by name, as people type them."""

import numpy as np

from engine.atlas import Atlas, TrackArrays
from engine.errors import PlayscapeError
from engine.library import Track
from engine.query.occurrences import SpellingIndices, artist_spellings, name_keys, track_spellings

_MAX_SPELLINGS = 300
_MAX_TEXT_LENGTH = 300


def search_tracks(atlas: Atlas, text: str, limit: int = 12) -> list[Track]:
    """Exact title matches, then the artist's tracks, then title prefixes, each by popularity."""
    text = text.strip()[:_MAX_TEXT_LENGTH]
    prefix = name_keys(text)[0][1] or "\0"
    titles = [name for f in atlas.facts for name, _ in f.titles.starting_with(prefix, limit)]
    keys = [key for _, key in name_keys(*titles)]
    by_prefix = [
        np.concatenate([np.empty(0, np.int32), *map(facts.titles.spellings_of, keys)])
        for facts in atlas.facts
    ]
    tiers = (track_spellings(atlas, text), artist_spellings(atlas, text), by_prefix)
    found = {track.id: track for tier in tiers for track in _most_popular(atlas, tier, limit)}
    return list(found.values())[:limit]


def find_track(atlas: Atlas, text: str) -> Track:
    """The most popular track with this title, which may come with its artist."""
    for track in _most_popular(atlas, track_spellings(atlas, text[:_MAX_TEXT_LENGTH]), 1):
        return track
    raise PlayscapeError(f'No track is called {text!r}. Write it as "Artist - Title".')


def _most_popular(atlas: Atlas, spellings: SpellingIndices, limit: int) -> list[Track]:
    each = zip(atlas.facts, spellings, strict=True)
    ids = np.concatenate([facts.spelling_ids[indices[:_MAX_SPELLINGS]] for facts, indices in each])
    tracks = TrackArrays.from_spellings(atlas.library, ids)
    ranked = tracks.ids[np.argsort(-tracks.document_frequency(atlas.model), stable=True)]
    best = list(dict.fromkeys(ranked[ranked > 0].tolist()))[:limit]
    return atlas.library.get_tracks(np.array(best, np.int32))
