"""Results on standard output, and progress on standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING

import engine
from engine.library import Playlist, Track
from engine.progress import Progress, Report

if TYPE_CHECKING:
    from engine.library import ImportReport
    from engine.model import Neighbour
    from engine.sources import FetchReport


def playlist_fields(playlist: Playlist) -> dict[str, object]:
    return vars(playlist)


def scored_fields(neighbour: "Neighbour") -> dict[str, object]:
    return playlist_fields(neighbour.playlist) | {"score": round(neighbour.score, 6)}


def track_fields(track: Track) -> dict[str, object]:
    return {
        name: getattr(track, name)
        for name in ("artist", "title", "source_ids", "path", "duration_ms")
    }


def described_tracks(library: "engine.Library", tracks: Sequence[Track]) -> list[dict[str, object]]:
    """`track_fields`, with each track's genre and tempo."""
    table = engine.open_songs(library).describe(tracks).table
    return [
        track_fields(track) | {"genre": genre, "tempo": tempo and round(tempo, 3)}
        for track, genre, tempo in zip(tracks, table["genre"], table["tempo"], strict=True)
    ]


def report_fields(report: "ImportReport | FetchReport") -> dict[str, object]:
    skipped = [{"reason": reason, "entries": count} for reason, count in report.skipped.items()]
    return vars(report) | {"skipped": skipped}


def print_json(document: object) -> None:
    print(json.dumps(document))


def one_line(text: str) -> str:
    """Replaces control characters, so that a name from a file cannot send terminal escapes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns are as wide as the first rows need, so a million rows start to show at once."""
    lines = ([one_line(str(cell)) for cell in row] for row in chain([header], rows))
    first = list(islice(lines, 1000))
    widths = [min(48, max(map(len, column))) for column in zip(*first, strict=True)]
    for line in chain(first, lines):
        print("  ".join(map(str.ljust, line, widths)).rstrip())


@contextmanager
def progress_bar() -> Iterator[Report]:
    """A live bar on a terminal. Elsewhere, such as in a log, one line for each stage."""
    if not sys.stderr.isatty():
        stages = set()

        def log(progress: Progress) -> None:
            if progress.stage not in stages:
                stages.add(progress.stage)
                print(f"{progress.done:4.0%} {one_line(progress.stage)}", file=sys.stderr)

        yield log
        return

    from rich import console, progress

    columns = progress.Progress.get_default_columns()[1:]
    stage = progress.TextColumn("{task.description}", markup=False)
    stderr = console.Console(stderr=True)
    with progress.Progress(stage, *columns, console=stderr, transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda now: bar.update(task, completed=now.done, description=one_line(now.stage))
