"""Measures how much of a person's own music a public corpus has."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Ids
from engine.library import Library, entries_of_playlists, playlists_in_sources
from engine.sources.catalogue import PublicCorpus

_BATCH = 20_000


@dataclass(frozen=True)
class Coverage:
    songs: int
    known_songs: int
    artists: int
    known_artists: int

    def __str__(self) -> str:
        songs = f"It knows {self.known_songs:,} of your {self.songs:,} songs"
        artists = f", and {self.known_artists:,} of your {self.artists:,} artists"
        return f"{songs} ({self.known_songs / self.songs:.0%}){artists * bool(self.artists)}."


def corpus_coverage(library: Library, corpus: PublicCorpus) -> Coverage | None:
    """None if the library lacks the corpus, or has no music of the person's own."""
    with library.snapshot():
        sources = library.sources()
        theirs = [source.id for source in sources if source.location == corpus.location]
        own = [source.id for source in sources if source.own and source.id not in theirs]
        songs, artists = _tracks_and_artists(library, own if theirs else [])
        if not len(songs):
            return None
        their_songs, their_artists = _tracks_and_artists(library, theirs)
    known = int(np.isin(songs, their_songs).sum()), int(np.isin(artists, their_artists).sum())
    return Coverage(len(songs), known[0], len(artists), known[1])


def _tracks_and_artists(library: Library, sources: list[int]) -> tuple[Ids, Ids]:
    """The distinct track ids and artist keys in these sources."""
    ids, spellings = playlists_in_sources(library, sources), np.empty(0, np.int32)
    for start in range(0, len(ids), _BATCH):
        entries = entries_of_playlists(library, ids[start : start + _BATCH])[1]
        is_used = np.zeros(max(entries.max(initial=0), spellings.max(initial=0)) + 1, bool)
        is_used[entries] = is_used[spellings] = True
        spellings = np.flatnonzero(is_used).astype(np.int32)
    tracks, artists = library.tracks_and_artists(spellings).T
    return np.setdiff1d(tracks, [0]), np.setdiff1d(artists, [0])
