"""overlap@10 of the default model and its peers, on held-out playlists of real corpora.

Playscape goes through its public interface: it imports the training playlists into an empty
library, trains, and is asked for the neighbours of a file of half playlists.
"""

import argparse
from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import issparse

import engine
from benchmarks.corpora import CORPORA, temporary_library
from benchmarks.held_out import interval, load_corpus, save_corpus
from benchmarks.peers import PEERS
from engine.arrays import Indices
from engine.evaluation import metrics
from engine.evaluation.splits import TEST_FOLDS, VALIDATION_FOLDS, Split, split
from engine.library.importer.files import read_file
from engine.settings import PRESETS

K = 10
OURS, OUR_VECTORS = "Playscape", "Playscape, vectors alone"


def nearest(training: Any, queries: Any) -> Indices:
    found = []
    for start in range(0, queries.shape[0], 500):
        cosines = queries[start : start + 500] @ training.T
        found.append(
            np.argpartition(-(cosines.toarray() if issparse(cosines) else cosines), K)[:, :K]
        )
    return np.concatenate(found)


def playscape(held: Split, spellings: pl.DataFrame, preset: str) -> dict[str, Indices]:
    with temporary_library() as library:
        engine.import_files(
            library, save_corpus(held.training, spellings, library.folder / "training.parquet")
        )
        model = engine.train(library, engine.Settings(preset=preset))
        queries = save_corpus(held.seen, spellings, library.folder / "queries.parquet")
        found = np.full((len(held.seen), K), -1)
        for row, (_, neighbours) in enumerate(model.neighbours_of_file(queries, K, source=1)):
            found[row, : len(neighbours)] = [int(n.playlist.source_id or 0) for n in neighbours]
        [(_, corpus)] = read_file(library, queries, source=1)
        return {OURS: found, OUR_VECTORS: nearest(model.vectors, model.encode(corpus))}


def measure(name: str, folds: range, peers: list[str], preset: str) -> None:
    corpus, source_ids, spellings = load_corpus(name)
    overlaps: dict[str, list[float]] = defaultdict(list)
    names: dict[str, list[float]] = defaultdict(list)
    for fold in folds:
        held = split(corpus, source_ids, fold)
        found = playscape(held, spellings, preset)
        found |= {peer: nearest(*PEERS[peer](held.training, held.seen)) for peer in peers}
        for method, rows_found in found.items():
            overlaps[method] += [*metrics.per_family(held, metrics.overlap(held, rows_found))]
            names[method] += [*metrics.per_family(held, metrics.name_agreement(held, rows_found))]

    ours = np.array(overlaps[OURS])
    print(f"\n{name}: {len(ours):,} families in {len(folds)} splits, with 95% intervals")
    print(f"{'':28}{'overlap@10':20}{'Playscape leads by':22}{'ratio':8}name word")
    for method, scores in overlaps.items():
        print(
            f"{method:28}{interval(np.array(scores)):20}{interval(ours - scores):22}"
            f"{ours.mean() / np.mean(scores):<8.2f}{np.mean(names[method]):.3f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--preset", choices=PRESETS, default="balanced")
    parser.add_argument("--validation", action="store_true", help="use the folds meant for tuning")
    parser.add_argument("--splits", type=int, default=5)
    arguments = parser.parse_args()
    folds = (VALIDATION_FOLDS if arguments.validation else TEST_FOLDS)[: arguments.splits]
    for corpus in arguments.corpora:
        measure(corpus, folds, arguments.peers, arguments.preset)


if __name__ == "__main__":
    main()
