"""A library's analysed music, in memory."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Mask
from engine.audio.sound import Sound
from engine.audio.store import SoundStore, has_sound_store, open_sound_store
from engine.audio.tags import Tags
from engine.audio.transitions import Whitening
from engine.errors import BadFileError, PlayscapeError
from engine.library import Library, Track

NO_MUSIC = "This library has no analysed music yet. Analyse a folder, and let that finish."
_WHITENING_SAMPLE_SIZE = 2000
_MIN_CONTOUR_COSINE = 0.85
"""Copies in another encoding scored 0.91 or more, and different songs 0.64 at most."""
_MAX_SECONDS_APART = 4


def fit_whitening(store: SoundStore) -> Whitening:
    return Whitening.of(store.sample(_WHITENING_SAMPLE_SIZE))


def apply_given_levels(library: Library, spellings: list[int], sounds: list[Sound]) -> list[Sound]:
    """Replaces estimated tempo and energy with any that the library has for each spelling."""
    from engine.library import given_levels  # polars is slow to import

    given = given_levels(library, np.array(spellings, np.int64)).rows()
    return [sound.with_levels(*levels) for sound, levels in zip(sounds, given, strict=True)]


@dataclass(frozen=True, eq=False)
class AudioCollection:
    """Parallel lists of tracks and sounds, with one row for each analysed file."""

    tracks: list[Track]
    sounds: list[Sound]
    whitening: Whitening

    @classmethod
    def of(cls, library: Library) -> Self:
        if has_sound_store(library.folder):
            with open_sound_store(library.folder) as store:
                linked = dict(store.sounds())
                tracks = library.get_tracks(np.array(list(linked), np.int32))
                # A source that is removed leaves its spellings blank.
                if tracks := [track for track in tracks if track.path]:
                    spellings = [track.spelling or 0 for track in tracks]
                    sounds = apply_given_levels(library, spellings, [linked[s] for s in spellings])
                    return cls(tracks, sounds, fit_whitening(store))
        raise PlayscapeError(NO_MUSIC)

    def __len__(self) -> int:
        return len(self.tracks)

    def including(self, file: str | os.PathLike[str]) -> tuple[Self, int]:
        """A collection that has `file`, and its row. A new file is analysed but not stored."""
        path = Path(file).expanduser()
        if not path.is_file():
            raise BadFileError(str(file), "there is no such file")
        paths = {str(path.resolve()), str(path.parent.resolve() / path.name), str(path.absolute())}
        for row, track in enumerate(self.tracks):
            if track.path in paths:
                return self, row

        from engine.audio.analysis import analyse_file  # slow: polars and PyAV

        analysed, sound = analyse_file(path.resolve())
        metadata = analysed.metadata
        sound = sound.with_levels(metadata.tempo, metadata.energy)
        artist, title, album = (metadata.artist, metadata.title, metadata.album)
        ids = (t.id for t in self.tracks if artist and (t.artist, t.title) == (artist, title))
        track = Track(artist, title or path.stem, (), analysed.path, album, next(ids, None), None)
        return replace(self, tracks=[*self.tracks, track], sounds=[*self.sounds, sound]), len(self)

    @cached_property
    def openings(self) -> Tags:
        return np.stack([sound.tags[0] for sound in self.sounds])

    @cached_property
    def endings(self) -> Tags:
        return np.stack([sound.tags[-1] for sound in self.sounds])

    @cached_property
    def overall(self) -> Tags:
        return np.stack([sound.overall for sound in self.sounds])

    def same_song(self, row: int) -> Mask:
        """A mask of this row's duplicates: the same track id, or the same length and contour."""
        ids, seconds, contours = self._dedup_keys
        same, album = ids == ids[row], self.tracks[row].album
        # One album may have several pieces called "Allegro".
        for other in np.flatnonzero(same) if album else ():
            same[other] = other == row or self.tracks[other].album != album
        close = np.flatnonzero(np.abs(seconds - seconds[row]) < _MAX_SECONDS_APART)
        same[close] |= contours[close] @ contours[row] > _MIN_CONTOUR_COSINE
        return same

    @cached_property
    def distinct(self) -> Mask:
        """A mask of the first file of each song."""
        return np.array([self.same_song(row).argmax() == row for row in range(len(self))])

    @cached_property
    def _dedup_keys(self) -> tuple[Ids, NDArray[np.float64], NDArray[np.float32]]:
        ids = [track.id or -row for row, track in enumerate(self.tracks)]
        contours = np.stack([sound.contour for sound in self.sounds])
        return np.array(ids), np.array([sound.seconds for sound in self.sounds]), contours
