"""The arguments and the atlas loading that commands with a model share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import engine
from engine.progress import Progress, Report
from explorer.cli.output import progress_bar

if TYPE_CHECKING:
    from argparse import _ArgumentGroup

    from engine.atlas import Atlas


def add_model_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=int, metavar="ID", help="if not the current one")


def add_file_arguments(parser: ArgumentParser, *, required: bool = True) -> "_ArgumentGroup":
    """Adds the choice between a library playlist and --file. Returns that exclusive group."""
    group = parser.add_mutually_exclusive_group(required=required)
    group.add_argument("playlist", nargs="?", metavar="ID_OR_NAME")
    group.add_argument("--file", metavar="F", help="answer for each playlist in it; store nothing")
    parser.add_argument(
        "--source", type=int, metavar="ID", help="read the file's bare track ids as this source's"
    )
    return group


@contextmanager
def open_library_atlas(arguments: Namespace) -> Iterator["Atlas"]:
    """Opens the library and the atlas that --library and --model name."""
    with engine.Library(arguments.library) as library:
        yield atlas_of(library, arguments.model)


@contextmanager
def open_space(arguments: Namespace, *, with_atlas: bool = True) -> Iterator["engine.SongSpace"]:
    """Opens the library's songs, with the atlas if there is a model."""
    with engine.Library(arguments.library) as library:
        has_model = with_atlas and (arguments.model is not None or engine.models(library))
        yield engine.open_songs(library, atlas_of(library, arguments.model) if has_model else None)


def atlas_of(library: "engine.Library", model: int | None) -> "Atlas":
    """Opens a model's atlas. Shows progress only if it has to be built first."""
    bars: list[Report] = []
    with ExitStack() as stack:

        def report(progress: Progress) -> None:
            if not bars:
                bars.append(stack.enter_context(progress_bar()))
            bars[0](progress)

        return engine.open_atlas(library, model, report)
