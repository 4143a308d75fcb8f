"""Count the library's playlists and tracks, and say what the thesis's filters would leave out."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import engine
from explorer.cli.opening import atlas_of
from explorer.cli.options import add_overwrite
from explorer.cli.output import print_json
from explorer.cli.window import require_qt
from explorer.theme import THEMES
from explorer.wording import statistics_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="F", help="save the plots as a PNG")
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        atlas = atlas_of(library, None) if arguments.out and engine.models(library) else None
        values = vars(engine.statistics(library, atlas))
    if arguments.out:
        require_qt(for_x11=False)
        from explorer.charts import CorpusCharts, offscreen_application, save_charts

        with offscreen_application():
            save_charts([CorpusCharts(values, THEMES["light"])], arguments.out)
    if arguments.json:
        print_json(values)
    else:
        print(*statistics_lines(values), sep="\n")
