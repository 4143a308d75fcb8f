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

        names = ("artist", "title", "album", "album_artist", "genre", "date")
        artist, title, album, album_artist, genre, date = (said.get(name) or None for name in names)
        return cls(artist, title, album, album_artist, genre, date, number("disc"), number("track"))
