"""Score models, encoders or a file of vectors on the thesis's tasks, beside a baseline."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from engine.encoders import ENCODERS
from engine.errors import PlayscapeError
from engine.progress import Report, sub_report
from engine.settings import PRESETS, Settings
from explorer.cli.opening import atlas_of
from explorer.cli.options import add_overwrite
from explorer.cli.output import print_json, print_table, progress_bar
from explorer.wording import score_rows, scores_caption

if TYPE_CHECKING:
    from engine.evaluation import Scorecard


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_argument_group("what to score", "With none of these, the current model.")
    what.add_argument("--model", type=int, nargs="+", default=[], metavar="ID")
    what.add_argument("--encoder", choices=ENCODERS, nargs="+", default=[], help="at a preset")
    what.add_argument("--preset", choices=PRESETS, default="balanced")
    what.add_argument(
        "--vectors",
        nargs="+",
        default=[],
        metavar="F",
        help=".npy or .parquet; implies that nothing is held out",
    )
    parser.add_argument(
        "--as-trained", action="store_true",
        help="as in the thesis: hold nothing out, and do not train a model again",
    )  # fmt: skip
    parser.add_argument(
        "--coverage", type=float, metavar="SHARE", help="of tracks that need a genre"
    )
    parser.add_argument(
        "--out", type=Path, metavar="F", help="also save the scores as .csv or .parquet"
    )
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    from engine.analysis import save_table
    from engine.evaluation import DEFAULT_GENRE_COVERAGE, scorecard_table

    if arguments.out and arguments.out.suffix.lower() not in (".csv", ".parquet"):
        raise PlayscapeError(f"{arguments.out}: the name must end in .csv or .parquet")
    with engine.Library(arguments.library) as library:
        atlas = atlas_of(library, None)
        ids = arguments.model or [atlas.model.info.id] * (
            not (arguments.encoder or arguments.vectors)
        )
        models = [engine.open_model(library, id, follow=False) for id in ids]
        # Neither a file of vectors nor an imported model can be trained again without some
        # playlists, and whatever is compared with one must be scored under the same protocol.
        fixed = arguments.vectors or any(model.info.imported for model in models)
        hold_out = not (arguments.as_trained or fixed)
        # --vectors alone must not replace a model's held-out scorecard with an as-trained one.
        save = arguments.as_trained or not arguments.vectors
        coverage = DEFAULT_GENRE_COVERAGE if arguments.coverage is None else arguments.coverage
        bench = engine.Bench(atlas, hold_out=hold_out, coverage=coverage)
        jobs: list[Callable[[Report], Scorecard]] = [
            *(partial(bench.score_file, file) for file in arguments.vectors),
            *(partial(bench.score_model, model, save=save) for model in models),
            *(
                partial(bench.score_settings, Settings(encoder=e, preset=arguments.preset))
                for e in arguments.encoder
            ),
            partial(bench.score_baseline, atlas.model.info.settings.dimensions),
        ]
        with progress_bar() as report:
            cards = [
                job(sub_report(report, n / len(jobs), (n + 1) / len(jobs)))
                for n, job in enumerate(jobs)
            ]
    if arguments.out:
        save_table(scorecard_table(cards), arguments.out)
    if arguments.json:
        print_json(list(map(asdict, cards)))
    else:
        print_table(*score_rows(cards))
        print(scores_caption(cards), file=sys.stderr)
