"""The options that every suggesting tool takes, and the suggestions that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import PlayscapeError
from engine.library import Track

MAX_TRACKS = 500
"""In one answer."""
DEFAULT_ADVENTURE = 0.3
ARCS = {"rising": (0, 1), "falling": (1, 0), "peak": (0, 0.5, 1, 0.2), "valley": (1, 0.5, 0, 0.8)}
"""The level of tempo or energy, at even steps from the first track to the last."""
ARC_MEASURES = ("tempo", "energy")


@dataclass(frozen=True)
class Wishes:
    adventure: float = DEFAULT_ADVENTURE
    """From 0, for well-known tracks and artists already there, to 1, for neither."""
    per_artist: int = 2
    owned: bool = False
    """Only tracks with a file. In a library with no files, those of a person's own playlists."""
    kept: Sequence[Track] = ()
    """Suggestions that a person liked. The next ones lean toward them."""
    rejected: Sequence[Track] = ()
    """These never come again, and the next ones lean away from them."""
    beside: Sequence[Track] = ()
    """Other suggestions in the same list. Like the kept ones, they count against their artists."""
    passed: Sequence[Track] = ()
    """These do not come again either, and say nothing about the next ones."""
    new_to_me: bool = False
    """Only tracks that are in none of the person's playlists and listening histories."""

    @property
    def excluded(self) -> list[Track]:
        return [*self.kept, *self.rejected, *self.beside, *self.passed]

    def __post_init__(self) -> None:
        if not 0 <= self.adventure <= 1:
            raise PlayscapeError("Adventure must be from 0 to 1")
        if self.owned and self.new_to_me:
            raise PlayscapeError(
                "Music that you own cannot be new to you. Ask for one or the other"
            )
        if self.per_artist < 1:
            raise PlayscapeError("Allow at least one track for each artist")


DEFAULT_WISHES = Wishes()


@dataclass(frozen=True)
class Suggestion:
    track: Track
    score: float
    """From 0 to 1. It compares the tracks of one answer, and no others."""
    reason: str


def check_count(count: int) -> None:
    if not 1 <= count <= MAX_TRACKS:
        raise PlayscapeError(f"Ask for 1 to {MAX_TRACKS} tracks")
