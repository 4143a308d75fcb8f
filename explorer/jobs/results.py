"""What import jobs return. They are typed dicts because they cross a pipe as JSON."""

from typing import TYPE_CHECKING, Literal, TypedDict, final

from explorer.wording import import_summary

if TYPE_CHECKING:
    from engine.library import ImportReport


class ImportOptions(TypedDict, total=False):
    """Keyword arguments of `engine.import_files`."""

    columns: dict[str, int]
    header_line: int
    title_first: bool
    encoding: str | None


@final
class MissingOption(TypedDict):
    """Nothing was imported, because the user must first choose this option for the file."""

    missing: Literal["columns", "encoding"]
    path: str


@final
class ImportResult(TypedDict):
    """`unsure`, `reversed`, `tables` and `encodings` are those of `ImportReport`."""

    summary: list[str]
    details: list[str]
    has_failures: bool
    needs_review: bool
    unsure: list[str]
    reversed: list[str]
    tables: list[str]
    encodings: dict[str, str | None]
    ids: list[int]
    """The playlists to show on the map. Empty for a large import."""
    namesakes: list[tuple[str, int, int]]
    """Candidates for merging: a name, and the ids of the older and the newer playlist."""
    options: ImportOptions


def import_result(report: "ImportReport") -> ImportResult:
    doubts = report.failed, report.encodings, report.unsure, report.notes, report.namesakes
    return ImportResult(
        summary=import_summary(report),
        details=import_summary(report, detailed=True),
        has_failures=bool(report.failed),
        needs_review=any(doubts),
        unsure=report.unsure,
        reversed=report.reversed,
        tables=report.tables,
        encodings=report.encodings,
        ids=[],
        namesakes=[],
        options={},
    )
