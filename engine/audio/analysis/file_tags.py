"""What a file's own tags say. They are called labels here, since tags are the tagger's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

_LONGEST = 500


@dataclass(frozen=True)
class Labels:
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
        """From the names that FFmpeg gives them in every format."""
        said = {
            key.lower(): text.encode(errors="replace").decode().strip()[:_LONGEST]
            for key, text in metadata.items()
        }

        def number(name: str) -> int:
            digits = re.match(r"\d{1,6}", said.get(name, ""))
            return int(digits[0]) if digits else 0

        def amount(names: tuple[str, ...], least: float, most: float) -> float | None:
            found = (re.match(r"\d+(?:[.,]\d+)?", said.get(name, "")) for name in names)
            amounts = (float(each[0].replace(",", ".")) for each in found if each)
            return next((each for each in amounts if least <= each <= most), None)

        tempo = amount(("bpm", "tbpm", "tbp", "tmpo", "tempo"), 20, 400)
        if energy := amount(("energylevel", "energy"), 0.001, 100):
            # DJs rate it from 1 to 10, and services give a share or a percentage.
            energy /= 1 if energy < 1 else 10 if energy <= 10 else 100
        names = ("artist", "title", "album", "album_artist", "genre", "date")
        artist, title, album, album_artist, genre, date = (said.get(name) or None for name in names)
        place = number("disc"), number("track")
        return cls(artist, title, album, album_artist, genre, date, *place, tempo, energy)
