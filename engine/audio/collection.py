"""A library's analysed music, in memory."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.audio.sound import Sound
from engine.audio.store import SoundStore, has_store, open_store
from engine.audio.tags import Tags
from engine.audio.transitions.measures import Whitening
from engine.errors import BadFileError, PlayscapeError
from engine.library.records import Track
from engine.library.store import Library

NO_MUSIC = "This library has no analysed music yet. Analyse a folder, and let that finish."
_SAMPLE = 2000
_SAME_OUTLINE = 0.85
"""Copies in another encoding came to 0.91 or more, and different songs to 0.64 at most."""
_SAME_SECONDS = 4


def whitening_of(store: SoundStore) -> Whitening:
    return Whitening.of(store.sample(_SAMPLE))


def with_given_levels(library: Library, spellings: list[int], sounds: list[Sound]) -> list[Sound]:
    """Each sound with the tempo and energy that are given for its spelling's track, if any."""
    from engine.library.metadata import given_levels  # polars is slow to import

    given = given_levels(library, np.array(spellings, np.int64)).rows()
    return [sound.with_given(*levels) for sound, levels in zip(sounds, given, strict=True)]


@dataclass(frozen=True, eq=False)
class Collection:
    """A row is one file."""

    tracks: list[Track]
    sounds: list[Sound]
    whitening: Whitening

    @classmethod
    def of(cls, library: Library) -> Self:
        if has_store(library.folder):
            with open_store(library.folder) as store:
                linked = dict(store.sounds())
                tracks = library.get_tracks(np.array(list(linked), np.int32))
                # A source that is removed leaves its spellings blank.
                if tracks := [track for track in tracks if track.path]:
                    spellings = [track.spelling or 0 for track in tracks]
                    sounds = with_given_levels(library, spellings, [linked[s] for s in spellings])
                    return cls(tracks, sounds, whitening_of(store))
        raise PlayscapeError(NO_MUSIC)

    def __len__(self) -> int:
        return len(self.tracks)

    def including(self, file: str | os.PathLike[str]) -> tuple[Self, int]:
        """With this file, and its row. One that is not here is analysed, and not stored."""
        path = Path(file).expanduser()
        if not path.is_file():
            raise BadFileError(str(file), "there is no such file")
        spelt = {str(path.resolve()), str(path.parent.resolve() / path.name), str(path.absolute())}
        for row, track in enumerate(self.tracks):
            if track.path in spelt:
                return self, row

        from engine.audio.analysis.pipeline import (
            analyse_alone,  # polars and PyAV are slow to import
        )

        found, sound = analyse_alone(path.resolve())
        sound = sound.with_given(found.labels.tempo, found.labels.energy)
        artist, title, album = found.labels.artist, found.labels.title, found.labels.album
        namesakes = (t.id for t in self.tracks if artist and (t.artist, t.title) == (artist, title))
        track = Track(
            artist, title or path.stem, (), found.path, album, next(namesakes, None), None
        )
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

    def same_song(self, row: int) -> NDArray[np.bool_]:
        """The files that are its track in the library, or that sound the same from end to end."""
        ids, seconds, outlines = self._identities
        same, album = ids == ids[row], self.tracks[row].album
        # One album may have several pieces called "Allegro".
        for other in np.flatnonzero(same) if album else ():
            same[other] = other == row or self.tracks[other].album != album
        close = np.flatnonzero(np.abs(seconds - seconds[row]) < _SAME_SECONDS)
        same[close] |= outlines[close] @ outlines[row] > _SAME_OUTLINE
        return same

    @cached_property
    def distinct(self) -> NDArray[np.bool_]:
        """The first file of each song."""
        return np.array([self.same_song(row).argmax() == row for row in range(len(self))])

    @cached_property
    def _identities(self) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float32]]:
        ids = [track.id or -row for row, track in enumerate(self.tracks)]
        outlines = np.stack([sound.outline for sound in self.sounds])
        return np.array(ids), np.array([sound.seconds for sound in self.sounds]), outlines
