"""Formats one row of a table of songs or artists."""

from typing import Any, NamedTuple

from explorer.wording.common import format_count


class SongTexts(NamedTuple):
    """Each is empty if it is unknown."""

    name: str
    by: str
    """A song's artist, or the number of an artist's songs."""
    genre: str
    year: str
    tempo: str
    plays: str


def song_texts(row: dict[str, Any]) -> SongTexts:
    """`row` is one of `Songs.table`, or of `by_artist()`'s."""
    from engine.knowledge import genre_label  # Reads the tree of genres.

    is_artist, lead = "songs" in row, row["lead"] or ""
    return SongTexts(
        lead if is_artist else row["title"] or "Untitled",
        format_count(row["songs"], "song") if is_artist else lead,
        genre_label(row["genre"]) if row["genre"] else "",
        f"{row['year']:.0f}" if row["year"] else "",
        f"{row['tempo']:.0f} BPM" if row["tempo"] else "",
        format_count(row["plays"], "play") if row.get("plays") else "",
    )
