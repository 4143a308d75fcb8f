"""Makes the thesis's table 8.1 and figure 8.2 on real corpora, with every encoder at one width.

Each encoder learns without three tenths of a corpus's families, and is scored on those. Finished
scorecards are kept in the folder, so a run that is stopped goes on from there.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np

import engine
from benchmarks.corpora import files_of
from engine.analysis.tables import save_table
from engine.arrays import Vectors, to_unit_length
from engine.encoders import registry
from engine.evaluation.scores import Scorecard, scorecard_table
from engine.features.corpus import Corpus
from engine.model.folders import scratch
from engine.progress import ignore_progress
from engine.settings import PRESETS
from explorer.charts.drawing import offscreen_application, save_charts
from explorer.charts.scores import OrderLineChart
from explorer.theme import THEMES

JOINED = "sif + dbrnn"
NAMES = ("bow", "sif", "nmt", "gnmt", "dbrnn", JOINED, "contrastive", "weave")
_GENRE_ROWS = [
    f"Genre{task}{by}" for task in ("", " diversity", " switch") for by in ("", ", by tags")
]
_ORDER_ROWS = ["Length", "Bigram shift", "Block shuffle, paired, 100%", "Reversal, paired, 100%"]
_NEIGHBOUR_ROWS = ["Neighbours, overlap@10"]
ROWS = {
    "streaming": [
        *_GENRE_ROWS,
        "Genre, by the file's column",
        "Track genre",
        "Track genre, by tags",
        *_NEIGHBOUR_ROWS,
    ],
    "triplej": [*_GENRE_ROWS, *_ORDER_ROWS, *_NEIGHBOUR_ROWS],
    "aotm": [
        "Song content",
        *_ORDER_ROWS,
        "Semantic pairs",
        "Semantic pairs, length-matched",
        *_NEIGHBOUR_ROWS,
    ],
}


def scorecards(corpus: str, folder: Path, preset: str) -> list[Scorecard]:
    library = engine.Library(folder / "library")
    if not engine.models(library):
        engine.import_files(
            library, [*files_of(corpus), files_of(corpus)[0].with_name("artist-genres.csv.gz")]
        )
        engine.train(library)
        engine.correct_genres(engine.open_atlas(library), {}, "thesis")
    bench = engine.Bench(engine.open_atlas(library))

    @cache
    def encoder(name: str) -> registry.Encoder:
        if not (folder / name).is_dir():
            with scratch(library) as building:
                settings = engine.Settings(encoder=name, preset=preset).resolved()
                registry.fit_encoder(bench.training, settings, building / name, ignore_progress)
                (building / name).rename(folder / name)
        return registry.encoder_module(name).load(folder / name)

    def joined(playlists: Corpus) -> Vectors:
        """Twice as wide as the others, which favours it."""
        return to_unit_length(
            np.hstack([encoder(name).encode(playlists) for name in ("sif", "dbrnn")])
        )

    for name in NAMES:
        if not (file := folder / f"{name}.json").exists():
            bench.score_encoder(name, joined if name == JOINED else encoder(name).encode).save(file)
    return [Scorecard.open(folder / f"{name}.json") for name in NAMES]


def print_rows(corpus: str, cards: list[Scorecard]) -> None:
    for title in ROWS[corpus]:
        scores = [next(score for score in card.scores if score.title == title) for card in cards]
        digits, values = (
            2 if title in _NEIGHBOUR_ROWS else 1,
            [100 * (s.value or 0) for s in scores],
        )
        cells = [f"**{v:.{digits}f}**" if v == max(values) else f"{v:.{digits}f}" for v in values]
        widest, last = max(100 * (s.margin or 0) for s in scores), scores[-1]
        about = [
            f"{100 * (last.chance or 0):.{digits}f}",
            f"{widest:.{digits}f}",
            f"{last.samples:,}",
        ]
        print(
            "|",
            " | ".join(
                [f"{title} ({corpus})", *cells, *about] if last.samples else [title, last.note]
            ),
            "|",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--preset", choices=PRESETS, default="balanced")
    arguments = parser.parse_args()
    print(
        "|",
        " | ".join(["Task", *NAMES, "Chance", "±", "Samples"]),
        "|\n" + "|---" * (len(NAMES) + 4) + "|",
    )
    for corpus in arguments.corpora:
        folder = arguments.folder / f"{corpus}-{arguments.preset}"
        cards = scorecards(corpus, folder, arguments.preset)
        print_rows(corpus, cards)
        save_table(scorecard_table(cards), folder / "scores.csv")
        with offscreen_application():
            save_charts([OrderLineChart(cards, THEMES["light"])], folder / "order.png")
