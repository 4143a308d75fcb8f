"""Resolves a query's free text and `like:` terms into embeddings and literal matches."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Mask, Vectors, even_sample, to_unit_length
from engine.atlas import Atlas
from engine.errors import PlayscapeError
from engine.features import Corpus, words_of
from engine.knowledge import UNKNOWN, genre_of
from engine.query.filters import genre_shares
from engine.query.occurrences import artist_spellings, count_matches, count_pair, track_spellings
from engine.query.parser import Term

_CENTROID_SAMPLE_SIZE = 2000
_PLAYLISTS_PER_WORD = 200
_MAX_WORDS = 20
_GENRE_WEIGHT = 3.0
_TRACE_PERCENT = 10
"""Less of a genre than this counts as none."""
_MIN_GENRE_PERCENT = 25
"""A playlist with this much of a genre matches its name. A pure one counts as a name does."""


def centroid_of(atlas: Atlas, ids: Ids) -> Vectors:
    """(dimensions,): the mean vector of a sample of the playlists. Shorter if they are diverse."""
    vectors = atlas.model.vectors_of(ids[even_sample(len(ids), _CENTROID_SAMPLE_SIZE)])
    return vectors.sum(axis=0) / max(len(vectors), 1)


def unit_vector(vector: NDArray[np.floating]) -> Vectors:
    return to_unit_length(vector[None].astype(np.float32))[0]


def embed_words(atlas: Atlas, text: str) -> tuple[Vectors, list[str]]:
    """The normalised sum of the words' embeddings, and the words that have none.

    A word's embedding is its encoder vector, plus the centroid of playlists with it in their names,
    plus that of its genre if it is one.
    """
    words = words_of(text)[:_MAX_WORDS]
    vectors, unknown = atlas.model.encoder.encode(Corpus.of_names([*words, ""])), []
    for vector, word in zip(vectors, words, strict=False):
        named = atlas.ids[atlas.rows_among(atlas.library.with_words([word], _PLAYLISTS_PER_WORD))]
        vector += min(len(named) / 2, 1) * unit_vector(centroid_of(atlas, named))
        if (shares := _shares_of_genre(atlas, word)) is not None:
            purest = np.flatnonzero(shares > max(int(0.7 * shares.max()), _TRACE_PERCENT))
            purest = purest[even_sample(len(purest), _PLAYLISTS_PER_WORD)]
            vector += unit_vector(centroid_of(atlas, atlas.ids[purest]))
        # In "rainy sunday jazz", it is the jazz that matters most.
        if genre_of(word) is not None:
            vector[:] = _GENRE_WEIGHT * unit_vector(vector)
        if not vector.any():
            unknown.append(word)
    return unit_vector(vectors.sum(axis=0)), unknown


def _shares_of_genre(atlas: Atlas, text: str) -> NDArray[np.uint8] | None:
    return None if text.casefold() == UNKNOWN.casefold() else genre_shares(atlas, text)


@dataclass(frozen=True)
class LikeTarget:
    """What a `like:` term names."""

    ids: Ids
    note: str = ""
    is_category: bool = False
    """True for a region or an artist, whose own playlists stay in the results."""


def resolve_like(atlas: Atlas, term: Term, this: Ids | None) -> LikeTarget | None:
    for target in _like_targets(atlas, term, this):
        if len(rows := atlas.rows_among(target.ids)):
            return replace(target, ids=atlas.ids[rows])
    return None


def _like_targets(atlas: Atlas, term: Term, this: Ids | None) -> Iterator[LikeTarget]:
    """Each interpretation of the value, likeliest first."""
    library, name = atlas.library, term.value

    def with_note(ids: Ids) -> LikeTarget:
        if len(ids) == 1:
            return LikeTarget(ids, f"like:{name} means “{library.playlists(ids)[0].label}”.")
        return LikeTarget(ids, f"like:{name} means {len(ids):,} playlists.")

    if name.lower() == "this" and not term.quoted:
        if this is None or not len(this):
            raise term.error("like:this needs a playlist that is picked")
        yield with_note(this)
    if re.fullmatch("[0-9]{1,12}", name) and not term.quoted and int(name) in atlas.model:
        yield with_note(np.array([int(name)]))
    yield LikeTarget(library.ids_named(name))
    with suppress(PlayscapeError):
        yield LikeTarget(library.notes.selection(name))
    yield LikeTarget(atlas.in_region(name), is_category=True)
    yield LikeTarget(library.with_source_id(name))
    if genre_of(name, whole=True) is None and any(map(len, found := artist_spellings(atlas, name))):
        shares = count_matches(atlas, found) / np.maximum(atlas.traits.length, 1)
        rows = np.flatnonzero(shares >= 0.3 * shares.max())
        note = f"like:{name} means the playlists with the most of that artist."
        yield LikeTarget(atlas.ids[rows], note, is_category=True)


@dataclass(frozen=True)
class TextMatches:
    """The playlists that match a text literally: by name, genre, artist or track."""

    strength: NDArray[np.float32]
    """(playlists,): from 0 for no match to 1 for the exact name."""
    is_music: bool
    """Whether the text is far more often an artist or a track than part of a name."""
    note: str
    ruled_out: Mask | None = None
    """If the text is a genre: the playlists whose genres are mostly known, and are others."""


def match_text(atlas: Atlas, text: str, limit: int = -1) -> TextMatches:
    library, strength = atlas.library, np.zeros(len(atlas.ids), np.float32)
    by_prefix, by_words, by_id = library.matching(text, limit)
    # Most words are some track's title, so a track needs a wider lead over names than an artist.
    kinds = ("artist", artist_spellings, 2), ("track", track_spellings, 10)
    is_music, shares = False, _shares_of_genre(atlas, text)
    is_genre = shares is not None or genre_of(text, whole=True) is not None
    notes: list[str] = []
    for kind, find, min_ratio in kinds:
        spellings = find(atlas, text)
        counts = count_matches(atlas, spellings) if any(map(len, spellings)) else None
        if counts is None and kind == "track" and not (notes or len(by_words)):
            counts, kind, min_ratio = count_pair(atlas, text), "two artists", 0
        if counts is not None and len(rows := np.flatnonzero(counts > 0)):
            share = np.minimum(counts[rows] / atlas.traits.length[rows], 1)
            strength[rows] = np.maximum(strength[rows], 0.4 + 0.4 * np.sqrt(share))
            # "Sad songs" is a title, but names with "sad" show that it is a mood too.
            named = library.with_words(words_of(text), len(rows))
            is_music |= len(rows) > min_ratio * len(named) and not is_genre
            notes.append(f"{len(rows):,} with the {kind}")
    if notes and not is_music:
        strength *= 0.4
    if shares is not None:
        strength = np.maximum(
            strength, (shares >= _MIN_GENRE_PERCENT) * (shares * np.float32(0.008))
        )
    # For "queen", the band comes before "Heavy Queens".
    weight = 0.4 if is_music else 1
    named = library.with_words(re.findall(r"[^\W_]+", text), limit) if is_music else by_words
    tiers = ((by_id, 0.3), (by_words, 0.8 * weight), (by_prefix, 0.85 * weight), (named, 0.8))
    for ids, value in (*tiers, (library.ids_named(text), 1)):
        rows = atlas.rows_among(ids)
        strength[rows] = np.maximum(strength[rows], value)
    note = f"Found {' and '.join(notes)}." if notes else ""
    ruled_out = None if shares is None else (shares < _TRACE_PERCENT) & (atlas.traits.mix[-1] < 50)
    return TextMatches(strength, is_music, note, ruled_out)
