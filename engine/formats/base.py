"""What a format's module declares: a `Format`, and in it a `Writer` if the format is exported.

The window imports these modules for their suffixes and labels. So they import polars and Arrow,
which are slow to load, only inside their functions.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.formats.context import ParseContext, Syntax
from engine.formats.entries import url_of

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile


@dataclass(frozen=True)
class Song:
    """A track as writers take it."""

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
        return [url_of(location) for location in (self.path, self.link) if location]


@dataclass(frozen=True)
class Writer:
    label: str
    """Its name in the save dialog."""
    suffixes: tuple[str, ...]
    """The endings that select it. The save dialog offers the first."""
    write: Callable[[str, Sequence[Song]], str]
    """Takes the playlist's name and its songs, and gives the file's text."""
    holds_bare_ids: bool = False
    """Whether it can write a track that has no name, path or link."""


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    """The endings of the files that are opened in folders and zips. They don't decide a format."""
    syntax: Syntax
    recognises: Callable[[ParseContext], bool]
    """Called only for files of its `syntax`."""
    read: Callable[[ParseContext], "ParsedFile | None"]
    """Adds the playlists to `context.builder`, or reads them in bulk and returns them."""
    writer: Writer | None = None
    row_name: str = "playlist"
    """What the number in its reader's `RowError` counts, for messages."""
    is_corpus: bool = False
    """Whether it is the fixed layout of a public corpus."""


class RowError(Exception):
    """An error in the row that its reader numbered `row`."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row
