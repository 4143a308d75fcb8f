"""A music file's own metadata: its ID3, Vorbis or MP4 fields."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

_MAX_TEXT_LENGTH = 500


@dataclass(frozen=True)
class FileMetadata:
    artist: str | None
    title: str | None
    album: str | None
    album_artist: str | None
    genre: str | None
    released: str | None
    disc: int
    number: int
    tempo: float | None = None
    energy: float | None = None
    """From 0 to 1."""

    @classmethod
    def of(cls, metadata: Mapping[str, str]) -> Self:
        """Parses FFmpeg's metadata, whose keys are the same in every format."""
        texts = {
            key.lower(): text.encode(errors="replace").decode().strip()[:_MAX_TEXT_LENGTH]
            for key, text in metadata.items()
        }

        def number(name: str) -> int:
            digits = re.match(r"\d{1,6}", texts.get(name, ""))
            return int(digits[0]) if digits else 0

        def value_in_range(names: tuple[str, ...], low: float, high: float) -> float | None:
            matches = (re.match(r"\d+(?:[.,]\d+)?", texts.get(name, "")) for name in names)
            values = (float(each[0].replace(",", ".")) for each in matches if each)
            return next((each for each in values if low <= each <= high), None)

        tempo = value_in_range(("bpm", "tbpm", "tbp", "tmpo", "tempo"), 20, 400)
        if energy := value_in_range(("energylevel", "energy"), 0.001, 100):
            # DJs rate it from 1 to 10, and services give a share or a percentage.
            energy /= 1 if energy < 1 else 10 if energy <= 10 else 100
        names = ("artist", "title", "album", "album_artist", "genre", "date")
        artist, title, album, album_artist, genre, date = (texts.get(key) or None for key in names)
        position = number("disc"), number("track")
        return cls(artist, title, album, album_artist, genre, date, *position, tempo, energy)
