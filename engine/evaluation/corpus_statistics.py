"""Describes a library as the thesis describes its corpus (section 7.1.2 and figure 7.3)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.atlas import Atlas
from engine.features import Corpus, apply_filters
from engine.library import Library
from engine.model import lay_out
from engine.settings import Settings

_MAX_TRACKS_PER_GENRE = 1000
_MAX_TRACKS = 9000


@dataclass(frozen=True)
class Statistics:
    """Only plain values, so that it can be printed or sent as JSON."""

    counts: dict[str, float]
    thesis_filters: list[str]
    """What each of the thesis's filters would leave out."""
    zipf: list[tuple[int, int]]
    """Rank against document frequency, for log-spaced ranks of tracks."""
    lengths: list[tuple[int, int]]
    """Each length, and its number of playlists."""
    track_map: dict[str, list[Any]]
    """For each genre, the map coordinates of some of its tracks. Empty without a model."""


def statistics(library: Library, atlas: Atlas | None = None) -> Statistics:
    corpus = library.corpus()
    lengths = np.diff(corpus.offsets)
    document_frequency = np.bincount(corpus.track_of[corpus.entries[corpus.first_occurrences()]])
    document_frequency = np.sort(document_frequency[document_frequency > 0])[::-1]
    ranks = (
        np.unique(np.geomspace(1, len(document_frequency), 200).astype(int))
        if len(document_frequency)
        else np.empty(0, int)
    )
    counts = {
        "playlists": len(corpus),
        "entries": len(corpus.entries),
        "tracks": len(document_frequency),
    }
    measures: dict[str, Callable[[Any], Any]] = {
        "mean": np.mean,
        "standard deviation of": np.std,
        "median": np.median,
        "least": np.min,
        "greatest": np.max,
    }
    return Statistics(
        counts
        | {
            f"{name} length": round(float(of(lengths)), 1)
            for name, of in measures.items()
            if len(lengths)
        },
        list(map(str, apply_filters(corpus, Settings(preset="thesis").resolved())[1])),
        list(zip(ranks.tolist(), document_frequency[ranks - 1].tolist(), strict=True)),
        list(zip(*(each.tolist() for each in np.unique(lengths, return_counts=True)), strict=True)),
        _track_map(atlas, corpus) if atlas else {},
    )


def _track_map(atlas: Atlas, corpus: Corpus) -> dict[str, list[Any]]:
    facts, random = atlas.facts[0], np.random.default_rng(0)
    present = [
        g for g in np.unique(facts.genre_of[facts.cluster_of >= 0]) if g < len(atlas.genres) - 1
    ]
    each = min(_MAX_TRACKS_PER_GENRE, _MAX_TRACKS // max(len(present), 1))
    groups = [
        random.permutation(np.flatnonzero((facts.genre_of == g) & (facts.cluster_of >= 0)))[:each]
        for g in present
    ]
    if not groups:
        return {}
    rows = np.searchsorted(corpus.spelling_ids, facts.spelling_ids[np.concatenate(groups)])
    vectors = atlas.model.encoder.encode(corpus.group_spellings(rows))
    xy = lay_out(vectors, steps=200, seed=0).astype(float).round(4)
    parts = np.split(xy, np.cumsum(list(map(len, groups))))
    return {atlas.genres[genre]: part.tolist() for genre, part in zip(present, parts, strict=False)}
