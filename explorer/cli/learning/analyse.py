"""Analyse a folder of music, and add its albums to the library."""

from argparse import ArgumentParser, Namespace

import engine
from engine.errors import PlayscapeError
from engine.settings import DEVICES
from explorer.cli.output import one_line, print_json, progress_bar
from explorer.wording import analysis_summary

_NEXT = "Next, `playscape flow FILE` makes a playlist, and `playscape train` maps the albums."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="its files are only read")
    parser.add_argument(
        "--weights",
        metavar="PATH",
        help="take the tagger from musicnn's wheel or folder, and do not download it",
    )
    parser.add_argument(
        "--tags-only", action="store_true", help="read the files' own tags, and listen to nothing"
    )
    parser.add_argument("--device", choices=DEVICES, default="auto", help="where the tagger runs")
    parser.set_defaults(creates_library=True)


def run(arguments: Namespace) -> None:
    from engine.audio import analyse

    with engine.Library(arguments.library) as library, progress_bar() as report:
        result = analyse(
            library,
            arguments.folder,
            report,
            weights=arguments.weights,
            device=arguments.device,
            tags_only=arguments.tags_only,
        )
    if arguments.json:
        skipped = [{"path": path, "reason": reason} for path, reason in result.skipped.items()]
        print_json(vars(result) | {"skipped": skipped})
    else:
        advice = [_NEXT] if result.files and not arguments.tags_only else []
        print(*map(one_line, analysis_summary(result)), *advice, sep="\n")
    if not result.files:
        raise PlayscapeError(f"None of the files in {arguments.folder} could be used")
