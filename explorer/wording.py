"""Sentences that the window and the command line share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.library.intake import ImportReport

NO_NEIGHBOURS = "It has no track, artist or name word in common with any other playlist."


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def import_summary(report: "ImportReport") -> list[str]:
    def entries(number: int) -> str:
        return counted(number, "entry", "entries")

    lines = [f"Imported {counted(report.playlists, 'playlist')} with {entries(report.entries)}."]
    if report.updated:
        lines.append(f"{report.updated:,} of them replaced an earlier version.")
    lines += [f"Skipped {entries(count)}: {reason}." for reason, count in report.skipped.items()]
    return lines + [f"Could not read {failure}" for failure in report.failed]
