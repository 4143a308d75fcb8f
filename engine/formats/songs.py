"""What the writers take."""

from dataclasses import dataclass

from engine.formats.entries import url_of


@dataclass(frozen=True)
class Song:
    artist: str | None
    title: str | None
    album: str | None
    isrc: str | None
    duration_ms: int | None
    path: str | None
    link: str | None
    """Its address at a music service."""
    id: str | None

    @property
    def label(self) -> str:
        """Artist - Title, on one line."""
        return " ".join(" - ".join(filter(None, (self.artist, self.title))).split())

    @property
    def locations(self) -> list[str]:
        return [url_of(place) for place in (self.path, self.link) if place]
