"""What the commands that need a model have in common."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import engine
from engine.progress import Progress, Report
from explorer.cli.output import progress_bar

if TYPE_CHECKING:
    from argparse import _ArgumentGroup

    from engine.atlas.atlas import Atlas


def add_model_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=int, metavar="ID", help="if not the current one")


def add_file_arguments(parser: ArgumentParser, *, required: bool = True) -> "_ArgumentGroup":
    """A playlist of the library, or else those of a file. Returns that choice, to add to it."""
    asked = parser.add_mutually_exclusive_group(required=required)
    asked.add_argument("playlist", nargs="?", metavar="ID_OR_NAME")
    asked.add_argument("--file", metavar="F", help="answer for each playlist in it; store nothing")
    parser.add_argument(
        "--source", type=int, metavar="ID", help="read the file's bare track ids as this source's"
    )
    return asked


@contextmanager
def opened_atlas(arguments: Namespace) -> Iterator["Atlas"]:
    with engine.Library(arguments.library) as library:
        yield atlas_of(library, arguments.model)


def atlas_of(library: "engine.Library", model: int | None) -> "Atlas":
    """Shows progress only if the atlas has to be drawn up first."""
    bars: list[Report] = []
    with ExitStack() as stack:

        def report(progress: Progress) -> None:
            if not bars:
                bars.append(stack.enter_context(progress_bar()))
            bars[0](progress)

        return engine.open_atlas(library, model, report)
