"""What the commands that need a model have in common."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import engine
from engine.progress import Progress, Report
from explorer.cli.output import progress_bar

if TYPE_CHECKING:
    from engine.atlas.atlas import Atlas


def add_model_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=int, metavar="ID", help="if not the current one")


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
