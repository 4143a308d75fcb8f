"""Summaries of an import and of a removal."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.wording.common import format_count, percent

if TYPE_CHECKING:
    from engine.library import ImportReport, RemovalPlan


def import_summary(report: "ImportReport", *, detailed: bool = False) -> list[str]:
    def entries(number: int) -> str:
        return format_count(number, "entry", "entries")

    listed = report.entries - report.plays
    lines = [f"Imported {format_count(report.playlists, 'playlist')} with {entries(listed)}."]
    if report.artists:
        lines.append(f"Imported the genres of {format_count(report.artists, 'artist')}.")
    if report.plays:
        sessions = format_count(report.sessions, "listening session")
        lines.append(f"Imported {format_count(report.plays, 'play')} in {sessions}.")
    if lines[1:] and not report.playlists:
        del lines[0]
    if report.updated:
        lines.append(f"{report.updated:,} of them replaced an earlier version.")
    if report.namesakes:
        pairs = format_count(len(report.namesakes), "playlist")
        lines.append(f"Kept both of {pairs} with the name and many tracks of an earlier one.")
    if report.matched:
        share = percent(report.matched / listed)
        lines.append(f"Matched {entries(report.matched)} ({share}) to tracks in the library.")
    lines += [f"Skipped {entries(count)}: {reason}." for reason, count in report.skipped.items()]
    lines += [
        f"Read {Path(file).name} as {codec}." for file, codec in report.encodings.items() if codec
    ]
    passed_over = report.passed_over + Counter({"files of other kinds": len(report.ignored)})
    lines += [f"Passed over {kind}: {count:,}." for kind, count in passed_over.items()]
    if detailed:
        lines += report.replaced + report.notes
        lines += [f'Found {file} to say "Title - Artist".' for file in report.reversed]
        lines += [f'Took {file} to say "Artist - Title".' for file in report.unsure]
        lines += [f"Passed over {cause}." for cause in report.ignored]
    return lines + [f"Could not read {failure}" for failure in report.failed]


def removal_summary(plan: "RemovalPlan") -> list[str]:
    taken = format_count(len(plan.playlists), "session" if plan.source.history else "playlist")
    lines = [f"Removing {plan.source.name} takes {'its plays and ' * plan.source.history}{taken}."]
    if plan.kept:
        lines.append(f"It leaves {plan.kept:,} that another source also holds.")
    return lines + [
        f"The selection “{name}” loses {format_count(count, 'playlist')}."
        for name, count in plan.selections.items()
    ]
