"""Whether the `vae` encoder uses its latent vector, on held-out playlists that it never read.

Where a playlist lands is judged by the default encoder, which is trained apart from it.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.stats import spearmanr

import engine
from benchmarks.held_out import HeldOut, interval, parse_arguments, splits_of
from engine.atlas.tracks import TrackArrays
from engine.compose.generating import generate, generator_of, is_encodable
from engine.compose.seeds import Seed
from engine.evaluation.metrics import track_matrix

_ASKED, _LENGTH = 100, 30


def figures_of(held: HeldOut) -> Iterator[tuple[str, str, float]]:
    atlas, training = held.atlas, track_matrix(held.training).T.tocsr()
    if (info := generator_of(atlas)) is None:
        info = engine.train(atlas.library, engine.Settings(encoder="vae")).info
    models = {"default": atlas.model, "vae": engine.open_model(atlas.library, info.id)}

    def encoded(tracks: TrackArrays, by: str = "default") -> np.ndarray:
        return models[by].encode(tracks.as_playlist())[0]

    def decoded(start: Seed, end: Seed | None = None, seed: int = 0) -> TrackArrays:
        return TrackArrays.of(s.track for s in generate(atlas, start, end, _LENGTH, seed=seed))

    rows = list({held.families[row]: row for row in held.sample(3 * _ASKED)}.values())[:_ASKED]
    written = []
    for row in rows:
        seed = Seed("", TrackArrays.in_corpus(held.playlists, row))
        # With fewer known tracks, the judge's own suggestions would stand in for them.
        if is_encodable(models["vae"].encoder, seed):
            written.append((seed, decoded(seed)))
    points = np.stack([encoded(seed.tracks) for seed, _ in written])

    for number, ((seed, own), (other, others)) in enumerate(pairwise(written)):
        for method, tracks in (("Decoded from it", own), ("Decoded from another", others)):
            for by in models:
                yield f"cosine by {by}", method, encoded(tracks, by) @ encoded(seed.tracks, by)
            cosines = points @ encoded(tracks)
            yield "share of held-out that are farther", method, (cosines < cosines[number]).mean()
        real = seed.tracks.ids[seed.tracks.ids > 0][:_LENGTH]
        for method, ids in (("Decoded from it", own.ids), ("Its own known tracks", real)):
            shared = training[ids].sum(axis=0).max() / len(ids)
            yield "most that one training playlist holds", method, shared
            yield "nine tenths or more in one", method, shared >= 0.9
        yield (
            "shared by two draws",
            "Decoded from it",
            np.isin(own.ids, decoded(seed, seed=1).ids).mean(),
        )
        way = points[number + 1] - points[number]
        progress = decoded(seed, other).vectors(atlas) @ way
        steady = spearmanr(progress, np.arange(len(progress))).statistic
        yield "rank correlation of progress", "Between two", steady


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    for corpus in arguments.corpora:
        figures = defaultdict(list)
        for split in splits_of(corpus, arguments):
            for name, how, value in figures_of(split):
                figures[name, how].append(value)
        print(f"\n{corpus}")
        for (name, how), values in sorted(figures.items()):
            print(f"{name:40}{how:24}{interval(np.array(values, float))}  of {len(values)}")
