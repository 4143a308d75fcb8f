"""Sentences that the window and the command line share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.library.intake import ImportReport
    from engine.library.records import Track
    from engine.query.comparison import Comparison

NO_NEIGHBOURS = "It has no track, artist or name word in common with any other playlist."
OWN = "Yours"
COLOURINGS = {
    "region": "Region",
    "genre": "Genre",
    "source": "Source",
    "length": "Length",
    "diversity": "Diversity",
    "era": "Era",
    "tempo": "Tempo",
    "similarity": "Similarity",
}


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def track_line(track: "Track") -> str:
    return " – ".join(filter(None, (track.artist, track.label)))


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def sharing(found: "Comparison") -> str:
    who = "They share" if len(found.sides) == 2 else "Two or more of them share"
    tracks, artists = found.shared_track_count, found.shared_artist_count
    if not (tracks or artists or found.sampled):
        return "They share no track or artist."
    both = f"{counted(tracks, 'track')} and {counted(artists, 'artist')}"
    return f"{who} {'at least ' * found.sampled}{both}."


def import_summary(report: "ImportReport") -> list[str]:
    def entries(number: int) -> str:
        return counted(number, "entry", "entries")

    lines = [f"Imported {counted(report.playlists, 'playlist')} with {entries(report.entries)}."]
    if report.artists:
        learnt = f"Imported the genres of {counted(report.artists, 'artist')}."
        lines = [*lines[: bool(report.playlists)], learnt]
    if report.updated:
        lines.append(f"{report.updated:,} of them replaced an earlier version.")
    lines += [f"Skipped {entries(count)}: {reason}." for reason, count in report.skipped.items()]
    return lines + [f"Could not read {failure}" for failure in report.failed]
