"""Parses the command line, runs a subcommand, and turns an error into one line.

A subcommand is a `Command`, or a module with `add_arguments` and `run`. Its `add_arguments` calls
`add_overwrite` if it writes files, and sets the default `creates_library` if it may start a library
in a new folder.
"""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn, Protocol

import engine
from engine.errors import PlayscapeError, describe_error
from engine.library import allow_overwrite, is_library
from explorer.cli import window
from explorer.cli.compose import extend, generate, make, order, tidy, tools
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
from explorer.cli.output import one_line
from explorer.cli.songs import discover, similar, split, tracks
from explorer.paths import default_library


class Command(Protocol):
    name: str
    summary: str

    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, arguments: argparse.Namespace) -> None: ...


class _ModuleCommand:
    """A command that takes its name from a module, and its summary from the module's docstring."""

    def __init__(self, module: ModuleType) -> None:
        self.name = module.__name__.rpartition(".")[2].rstrip("_")
        self.summary = module.__doc__ or ""
        self.add_arguments, self.run = module.add_arguments, module.run


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {one_line(message)} (see --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    # argparse would take a query such as -genre:pop for an option, unless it holds a space.
    argv = [
        re.sub(r"^(-[^\W\d]{2}\S*)$", r"\1 ", each)
        for each in (sys.argv[1:] if arguments is None else arguments)
    ]
    defaults = argparse.Namespace(library=default_library(), json=False, overwrite=False, out=None)
    parsed = _parser().parse_args(argv, defaults)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        _require_library(parsed)
        if parsed.overwrite and parsed.out:
            allow_overwrite(parsed.out)
        parsed.run(parsed)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has closed the pipe. Python would raise again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        from explorer.log import log_error, log_file

        logged = f" (the details are in {log_file()})" * bool(log_error(error))
        print(f"playscape: {one_line(describe_error(error))}{logged}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("playscape: cancelled", file=sys.stderr)
        return 130
    return 0


def _require_library(parsed: argparse.Namespace) -> None:
    """Keeps a mistyped --library from creating an empty library."""
    if not (
        parsed.creates_library or parsed.library == default_library() or is_library(parsed.library)
    ):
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
    parser.add_argument("--version", action="version", version=f"playscape {engine.__version__}")
    parser.set_defaults(run=window.run, creates_library=True)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")

    commands: list[Command | ModuleType] = [
        import_, corpus, spotify, list_, show, export, train, neighbours, query, compare, extend,
        *tools.commands(), make, generate, order, tidy,
        tracks, similar, split, discover, analyse, flow, duplicates, map_, regions,
        genres, selections, sources, merge, history, undo, models, evaluate, stats,
    ]  # fmt: skip
    for entry in commands:
        command = _ModuleCommand(entry) if isinstance(entry, ModuleType) else entry
        subparser = subparsers.add_parser(
            command.name, parents=[common], help=command.summary, description=command.summary
        )
        subparser.set_defaults(run=command.run, creates_library=False)
        command.add_arguments(subparser)
    return parser
