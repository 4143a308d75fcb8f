"""A library that holds one split's training playlists, and a model that has seen no others."""

import shutil
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

import engine
from benchmarks.corpora import CORPORA, files_of, temporary_library
from engine.atlas.atlas import Atlas
from engine.evaluation.metrics import MetricValues
from engine.evaluation.splits import TEST_FOLDS, VALIDATION_FOLDS, hold_out_fold
from engine.features.corpus import Corpus
from engine.library.importer.files import read_file
from engine.ragged import row_of_each


@lru_cache(maxsize=1)
def load_corpus(name: str) -> tuple[Corpus, list[str], pl.DataFrame]:
    """A corpus, its playlists' own ids, and the text of each spelling."""
    with temporary_library(*files_of(name)) as library:
        corpus, source_ids = library.corpus(), [playlist.source_id or "" for playlist in library]
        rows = library.db.execute("SELECT artist, title, track_id FROM spelling ORDER BY id")
        schema = dict.fromkeys(("artist", "title", "track_id"), pl.String)
        return corpus, source_ids, pl.DataFrame(rows.fetchall(), schema, orient="row")


def save_corpus(corpus: Corpus, spellings: pl.DataFrame, file: Path) -> Path:
    rows = row_of_each(corpus.offsets)
    table = spellings[corpus.entries].with_columns(
        playlist_id=rows, playlist_name=pl.Series(corpus.names)[rows]
    )
    table.write_parquet(file)
    return file


@dataclass(frozen=True)
class HeldOut:
    atlas: Atlas
    training: Corpus
    playlists: Corpus
    """Whole and in order. A track that no training playlist has is 0."""
    families: NDArray[np.int32]

    def sample(self, limit: int, among: NDArray[np.bool_] | None = None) -> NDArray[np.intp]:
        """Random playlists, at most three of a family."""
        rows = np.random.default_rng(0).permutation(len(self.families))
        taken: Counter[int] = Counter()
        kept = []
        for row in rows if among is None else rows[among[rows]]:
            taken[self.families[row]] += 1
            kept += [row] * (taken[self.families[row]] <= 3)
        return np.array(kept[:limit], np.intp)

    def per_family(self, playlists: NDArray[np.intp], scores: MetricValues) -> list[Any]:
        families = self.families[playlists]
        return [scores[families == each].mean(axis=0) for each in np.unique(families)]


def parse_arguments(description: str | None, corpora: Sequence[str] = (*CORPORA,)) -> Namespace:
    parser = ArgumentParser(description=description)
    parser.add_argument("--corpora", nargs="+", choices=corpora, default=corpora)
    parser.add_argument("--validation", action="store_true", help="use the folds meant for tuning")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--cache", type=Path, help="a folder that keeps each split's model")
    return parser.parse_args()


def splits_of(name: str, arguments: Namespace) -> Iterator[HeldOut]:
    """Trains only those that the cache does not have yet."""
    for fold in (VALIDATION_FOLDS if arguments.validation else TEST_FOLDS)[: arguments.splits]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = Path(arguments.cache or scratch, f"{name}-{fold}")
            if not (folder / "families.npy").exists():
                _prepare(name, fold, folder)
            with engine.Library(folder) as library:
                [(_, playlists)] = read_file(library, folder / "held-out.parquet", source=1)
                corpora = _with_shared_spellings(library.corpus(), playlists)
                atlas = engine.open_atlas(library, model=1)
                yield HeldOut(atlas, *corpora, np.load(folder / "families.npy"))


def interval(scores: MetricValues) -> str:
    """The mean, and half the width of its 95% interval."""
    return f"{scores.mean():.4f} ± {1.96 * scores.std(ddof=1) / len(scores) ** 0.5:.4f}"


def _with_shared_spellings(first: Corpus, second: Corpus) -> tuple[Corpus, Corpus]:
    """With one list of spellings, so that their matrices have the same columns."""
    both: dict[str, Any] = {
        name: np.append(getattr(first, name), getattr(second, name))
        for name in ("track_of", "artist_of")
    }
    entries = second.entries + len(first.track_of)
    return replace(first, **both), replace(second, entries=entries, **both)


def _prepare(name: str, fold: int, folder: Path) -> None:
    corpus, source_ids, spellings = load_corpus(name)
    training, playlists, families = hold_out_fold(corpus, source_ids, fold)
    shutil.rmtree(folder, ignore_errors=True)
    with engine.Library(folder) as library:
        engine.import_files(library, save_corpus(training, spellings, folder / "training.parquet"))
        engine.train(library)
    save_corpus(playlists, spellings, folder / "held-out.parquet")
    np.save(folder / "families.npy", families)
