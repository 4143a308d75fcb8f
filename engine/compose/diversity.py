"""Diversity constraints: no song twice, few tracks by one artist, and never two in a row.

The library keeps a live take or a remix apart from its song. A listener does not, so here every
version of a song counts as that song.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.atlas import TrackArrays
from engine.compose.candidates import Candidates
from engine.compose.wishes import Wishes
from engine.features import fold_text as folded
from engine.library import Library, Track, is_built_in

Song = tuple[object, ...]

_AFTER_THE_LEAD = re.compile(r"(?<=.)(?:[;,]|\s[&x+/]\s|\s\(?(?:feat|ft|featuring|and|with)\b).*")
_VERSION = re.compile(r"(?<=.)(?:\s*[(\[][^)\]]*[)\]]|\s[-–—]\s.*|\s(?:feat|ft)\..*)")
_ANOTHER_PIECE = re.compile(r"\b(?:part|pt|no|act|movement)\b\.?\s*[\divx]+\b|\b[ivx]+\.")


def artist_of(track: Track) -> str | None:
    """The first name in its credit, so that "A, B" and "A feat. C" are both by A."""
    return _lead(track.artist) if track.artist and track.artist_key else None


def song_of(track: Track) -> Song:
    if not (_is_song(track) and track.title and (artist := artist_of(track))):
        return (track.id or track,)
    title = folded(track.title)
    return artist, _letters(_VERSION.sub("", title)), *map(_letters, _ANOTHER_PIECE.findall(title))


def _is_song(track: Track) -> bool:
    """False for a placeholder, which is in the library and has no id."""
    return bool(track.id) or is_built_in(track)


@lru_cache(maxsize=10_000)
def _lead(credit: str) -> str:
    return _letters(_AFTER_THE_LEAD.sub("", folded(credit)).removeprefix("the "))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text) or text


class DiversityFilter:
    """Applies the constraints as a list grows. The tracks `before` it only exclude their songs."""

    def __init__(self, wishes: Wishes, before: Iterable[Track] = ()) -> None:
        before = list(before)
        others = [*wishes.kept, *wishes.beside]
        excluded = [*before, *wishes.excluded]
        self._songs = {*map(song_of, excluded), *((track.id,) for track in excluded if track.id)}
        self._artists, self._most = Counter(map(artist_of, others)), wishes.per_artist
        self._last = artist_of(before[-1]) if before else None

    def has_room_for(self, track: Track) -> bool:
        if track.has_missing_title:
            return False
        artist = artist_of(track)
        is_new = _is_song(track) and self._songs.isdisjoint([song_of(track), (track.id,)])
        return is_new and (artist is None or self._artists[artist] < self._most)

    def may_follow(self, track: Track) -> bool:
        return self._last is None or artist_of(track) != self._last

    def add(self, track: Track) -> None:
        self._songs |= {song_of(track), (track.id or 0,)}
        self._last = artist_of(track)
        self._artists[self._last] += 1

    def take_first(self, tracks: Iterable[Track]) -> tuple[int, Track] | None:
        """Adds the first that may come next, and gives its place among them."""
        for place, track in enumerate(tracks):
            if self.has_room_for(track) and self.may_follow(track):
                self.add(track)
                return place, track
        return None

    def take(self, ranked: Iterable[Track], count: int) -> dict[int, Track]:
        """The best that keep the rules, by rank. One that would follow its artist waits a turn."""
        taken: dict[int, Track] = {}
        waiting: dict[int, Track] = {}
        for rank, track in enumerate(ranked):
            if self.has_room_for(track):
                waiting[rank] = track
                while len(taken) < count and (found := self.take_first(waiting.values())):
                    first = list(waiting)[found[0]]
                    taken[first] = waiting.pop(first)
            if len(taken) == count:
                break
        return taken


def iter_tracks(library: Library, tracks: NDArray[np.int64], batch: int = 64) -> Iterator[Track]:
    """The tracks with these ids, read in batches, since most of a ranking is never looked at."""
    for start in range(0, len(tracks), batch):
        yield from library.get_tracks(tracks[start : start + batch].astype(np.int32))


def select_diverse(
    library: Library,
    ranked: Candidates,
    count: int,
    wishes: Wishes,
    before: Sequence[Track] = (),
    *,
    plain: bool = False,
) -> tuple[Candidates, list[Track]]:
    """The best candidates that keep the constraints. `plain` only skips tracks already present."""
    if plain:
        excluded = TrackArrays.of([*before, *wishes.excluded])
        best = ranked[np.flatnonzero(~np.isin(ranked.tracks.ids, excluded.ids))[:count]]
        return best, library.get_tracks(best.tracks.ids.astype(np.int32))
    taken = DiversityFilter(wishes, before).take(iter_tracks(library, ranked.tracks.ids), count)
    return ranked[np.array(list(taken), np.intp)], list(taken.values())
