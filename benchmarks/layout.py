"""Time and Kept@k of the layout and its peers, on the default model's vectors."""

import argparse
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import openTSNE
import umap

import engine
from benchmarks.corpora import CORPORA, files_of, temporary_library
from benchmarks.timing import timed
from engine.arrays import Points, Vectors
from engine.evaluation.metrics import neighbour_preservation
from engine.model.layout import lay_out

METHODS: dict[str, Callable[[Vectors], Points]] = {
    "Playscape": partial(lay_out, steps=engine.Settings().resolved().layout_steps, seed=0),
    "umap-learn": lambda vectors: umap.UMAP().fit_transform(vectors),
    "openTSNE": lambda vectors: np.asarray(openTSNE.TSNE(n_jobs=-1).fit(vectors)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for corpus in arguments.corpora:
        with temporary_library(*files_of(corpus)) as library:
            vectors = engine.train(library).vectors
            vectors = vectors[vectors.any(axis=1)]
        print(f"\n{corpus}: {len(vectors):,} vectors\n{'':12} seconds  Kept@15  Kept@200")
        for name in arguments.methods:
            METHODS[name](vectors[:5000])  # The first run compiles.
            seconds, xy = timed(partial(METHODS[name], vectors))
            scores = "".join(f"{neighbour_preservation(vectors, xy, k):9.3f}" for k in (15, 200))
            print(f"{name:12}{seconds:8.1f}{scores}", flush=True)


if __name__ == "__main__":
    main()
