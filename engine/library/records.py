"""The records that a library returns: `Source`, `Playlist` and `Track`."""

import re
from dataclasses import dataclass
from pathlib import PureWindowsPath


@dataclass(frozen=True)
class Source:
    id: int
    name: str
    ordered: bool
    """Whether the order of tracks in its playlists means anything."""
    simulated: bool
    playlists: int
    own: bool
    """Whether these are the user's own playlists, and not a public corpus."""
    location: str
    """The path of its file, or what stands for that."""
    history: bool = False
    """Whether it is a listening history, whose playlists are sessions."""


@dataclass(frozen=True)
class Playlist:
    id: int | None
    """None for a playlist that was read from a file and is not in the library."""
    source_id: str | None
    """The id that its file gave it."""
    name: str
    length: int
    source: str
    """The name of its source."""

    @property
    def label(self) -> str:
        """One line to show for it, even if it has no name."""
        return " ".join(self.name.split()) or f"Playlist {self.source_id or self.id}"


@dataclass(frozen=True)
class Track:
    """An entry of a playlist, spelt as its file spelt it."""

    artist: str | None
    title: str | None
    source_ids: tuple[str, ...]
    """The ids of this recording, as written, its own first."""
    path: str | None
    album: str | None
    id: int | None
    """The same for every spelling of one song. None for a placeholder."""
    artist_key: int | None
    """The same for every spelling of one artist."""
    spelling: int | None = None
    """The library's number for this way of writing it."""
    isrc: str | None = None
    duration_ms: int | None = None

    @property
    def has_missing_title(self) -> bool:
        """Whether its file wrote a marker such as `<MISSING>` in place of a title."""
        return is_missing(self.title, may_be_a_name=self.artist_key is not None)

    @property
    def label(self) -> str:
        """The title to show. Without one, its file's name or its id."""
        if self.title and not self.has_missing_title:
            return self.title
        if self.path:
            return PureWindowsPath(self.path).name
        return f"Track id {self.source_ids[0]}" if self.source_ids else "Untitled"

    @property
    def artist_label(self) -> str:
        """The artist to show, or "" if there is none."""
        missing = is_missing(self.artist, may_be_a_name=self.artist_key is not None)
        return "" if missing else self.artist or ""


def built_in_track(artist: str, title: str, artist_key: int | None = None) -> Track:
    """A song that is known by its name alone, and is not in the library."""
    return Track(artist, title, (), None, None, None, artist_key)


def is_built_in(track: Track) -> bool:
    return bool(track.artist and track.title and not (track.spelling or track.id or track.path))


_MARKER = re.compile(
    r"(?i)[<\[(*_]+\s*(?:missing|unknown|title|artist|none|blank|null)\s*[>\])*_]+"
    r"|null|undefined|#?n/a|not available|(?:unknown|no) (?:title|track|song|artists?)"
)
_MARKER_OR_NAME = re.compile(r"(?i)unknown|tba|tbd|[?\-–—_.*\s]+")


def is_missing(text: str | None, *, may_be_a_name: bool) -> bool:
    """Whether the text marks a missing value.

    "Unknown" and "?" are also real names, and count as such if `may_be_a_name`.
    """
    return bool(
        text
        and (_MARKER.fullmatch(text) or (not may_be_a_name and _MARKER_OR_NAME.fullmatch(text)))
    )
