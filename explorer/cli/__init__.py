"""The `playscape` command. Each subcommand has a module with `add_arguments` and `run`."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from engine.errors import PlayscapeError, describe_error
from engine.library.outputs import allow_overwrite, is_library
from explorer.cli import window
from explorer.cli.compose import blend, bridge, extend, generate, make, order, tidy
from explorer.cli.explore import compare, duplicates, genres, map_, neighbours, query, regions
from explorer.cli.learning import analyse, evaluate, flow, models, train
from explorer.cli.library import (
    corpus,
    export,
    history,
    import_,
    list_,
    merge,
    selections,
    show,
    sources,
    spotify,
    stats,
    undo,
)
from explorer.cli.options import add_overwrite
from explorer.cli.output import one_line
from explorer.places import default_library

_COMMANDS = (
    import_,
    corpus,
    spotify,
    list_,
    show,
    export,
    train,
    neighbours,
    query,
    compare,
    extend,
    bridge,
    blend,
    make,
    generate,
    order,
    tidy,
    analyse,
    flow,
    duplicates,
    map_,
    regions,
    genres,
    selections,
    sources,
    merge,
    history,
    undo,
    models,
    evaluate,
    stats,
)
_WRITE_FILES = (
    export, query, extend, bridge, blend, make, generate, order, tidy, flow, map_, models, evaluate,
    stats,
)  # fmt: skip


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {one_line(message)} (see --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    # argparse would take a query such as -genre:pop for an option, unless it holds a space.
    given = [
        re.sub(r"^(-[^\W\d]{2}\S*)$", r"\1 ", each)
        for each in (sys.argv[1:] if arguments is None else arguments)
    ]
    defaults = argparse.Namespace(library=default_library(), json=False, overwrite=False, out=None)
    parsed = _parser().parse_args(given, defaults)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        _require_library(parsed)
        if parsed.overwrite and parsed.out:
            allow_overwrite(parsed.out)
        parsed.run(parsed)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        from explorer.log import log_file, record

        logged = f" (the details are in {log_file()})" * bool(record(error))
        print(f"playscape: {one_line(describe_error(error))}{logged}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("playscape: cancelled", file=sys.stderr)
        return 130
    return 0


def _require_library(parsed: argparse.Namespace) -> None:
    """Only a command that brings music in may start a library, other than the usual one."""
    brings_music = parsed.run in (import_.run, corpus.run, analyse.run, window.run) or (
        parsed.run is spotify.run and parsed.action in ("connect", "import", "crawl")
    )
    if not (brings_music or parsed.library == default_library() or is_library(parsed.library)):
        raise PlayscapeError(
            f"There is no library in {parsed.library}. Check --library, or import playlists to"
            " start one there."
        )


def _parser() -> argparse.ArgumentParser:
    # With no defaults of their own, these may stand before or after the command.
    common = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument(
        "--library", type=Path, metavar="DIR", help="the library's folder, if not the usual one"
    )
    common.add_argument("--json", action="store_true", help="print one JSON document")
    parser = _Parser(
        prog="playscape",
        description="Music playlists as a map. With no command, opens the window.",
        parents=[common],
    )
    parser.set_defaults(run=window.run)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2].rstrip("_")
        command = commands.add_parser(
            name, parents=[common], help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        if module in _WRITE_FILES:
            add_overwrite(command)
        command.set_defaults(run=module.run)
    return parser
