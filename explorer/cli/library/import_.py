"""Read playlists, listening histories, folders and zips into the library."""

import sys
from argparse import ArgumentParser, Namespace

import engine
from engine.errors import PlayscapeError, UnknownColumnsError
from explorer.cli.output import one_line, print_json, progress_bar, report_fields
from explorer.wording import import_summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="or - alone, for standard input")
    parser.add_argument("--name", default="Pasted playlist", help="for standard input's playlist")
    parser.add_argument(
        "--column", action="append", default=[], metavar="KIND=WHICH",
        help="what a table's column holds, by its heading or its number: title=2",
    )  # fmt: skip
    parser.add_argument("--header-line", type=int, metavar="N", help="with --column; 0 for none")
    parser.add_argument(
        "--encoding", metavar="NAME", help="such as cp1251, if not the detected one"
    )
    order = parser.add_mutually_exclusive_group()
    order.add_argument(
        "--title-first", action="store_true", default=None, help='lines say "Title - Artist"'
    )
    order.add_argument(
        "--artist-first", action="store_false", default=None, dest="title_first",
        help='lines say "Artist - Title"',
    )  # fmt: skip
    parser.set_defaults(creates_library=True)


def run(arguments: Namespace) -> None:
    from engine.formats import Pasted

    if not all("=" in each for each in arguments.column):
        raise PlayscapeError("--column takes a kind and a heading or a number, such as title=2")
    paths = arguments.paths
    try:
        with engine.Library(arguments.library) as library, progress_bar() as report:
            imported = engine.import_files(
                library,
                Pasted.of(sys.stdin.buffer.read(), arguments.name) if paths == ["-"] else paths,
                report,
                columns=dict(each.split("=", 1) for each in arguments.column),
                header_line=arguments.header_line,
                title_first=arguments.title_first,
                encoding=arguments.encoding,
            )
    except UnknownColumnsError as error:
        raise PlayscapeError(f"{error}. Say which it is with --column title=…") from error
    if arguments.json:
        print_json(report_fields(imported))
    else:
        print(*map(one_line, import_summary(imported, detailed=True)), sep="\n")
        for older, newer in imported.namesakes:
            print(f"To make one of two namesakes: playscape merge {older} {newer}")
        if any(imported.encodings.values()):
            print("If names look garbled, import again with --encoding.")
        if imported.unsure:
            print("If that is wrong, import again with --title-first.")
