"""What the words and the `like:` terms of a query point at."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors, evenly, to_unit_length
from engine.atlas.atlas import Atlas
from engine.atlas.vocabulary import genre_of
from engine.errors import PlayscapeError
from engine.library.corpus import Corpus
from engine.library.words import words_of
from engine.query import occurrences
from engine.query.filters import genre_called
from engine.query.language import Term

Ids = NDArray[np.int64]

_SAMPLE = 2000
_EXAMPLES = 200
_MOST_WORDS = 20
_GENRE_WEIGHT = 3.0


def centre_of(atlas: Atlas, ids: Ids) -> Vectors:
    """The mean of the playlists' vectors. It is shorter the less alike they are."""
    vectors = atlas.model.vectors_of(ids[evenly(len(ids), _SAMPLE)])
    return vectors.sum(axis=0) / max(len(vectors), 1)


def direction(vector: Vectors) -> Vectors:
    return to_unit_length(vector[None].astype(np.float32))[0]


def vector_of_words(atlas: Atlas, text: str) -> tuple[Vectors, list[str]]:
    """The sum of the words' vectors, and the words that have none.

    A word's learnt vector is joined by the playlists that have it, and by its genre's if it is one.
    """
    words = words_of(text)[:_MOST_WORDS]
    vectors, unknown = atlas.model.encoder.encode(Corpus.of_names([*words, ""])), []
    for vector, word in zip(vectors, words, strict=False):
        named = atlas.ids[atlas.rows_among(atlas.library.with_words([word], _EXAMPLES))]
        vector += min(len(named) / 2, 1) * direction(centre_of(atlas, named))
        if (genre := genre_called(atlas, word)) is not None and genre < len(atlas.genres) - 1:
            shares = atlas.traits.mix[genre]
            purest = np.flatnonzero(shares > int(0.7 * shares.max()))
            vector += direction(centre_of(atlas, atlas.ids[purest[evenly(len(purest), _EXAMPLES)]]))
        # In "rainy sunday jazz", it is the jazz that matters most.
        if genre_of(word) is not None:
            vector[:] = _GENRE_WEIGHT * direction(vector)
        if not vector.any():
            unknown.append(word)
    return direction(vectors.sum(axis=0)), unknown


def playlists_called(atlas: Atlas, term: Term, this: Ids | None) -> Ids:
    """What a `like:` term names: "this", an id, playlists, a saved selection or a region."""
    library, name = atlas.library, term.value
    if name.lower() == "this" and not term.quoted:
        if this is None:
            raise term.error("like:this needs a playlist that is picked")
        ids = this
    elif name.isascii() and name.isdigit() and not term.quoted and int(name) <= atlas.ids[-1]:
        ids = np.array([int(name)])
    elif not len(ids := library.called(name)):
        try:
            ids = library.notes.selection(name)
        except PlayscapeError:
            region = atlas.sheet.region_called(name)
            ids = library.with_source_id(name) if region is None else atlas.sheet.members(region)
    return atlas.ids[atlas.rows_among(ids)]


@dataclass(frozen=True)
class Hits:
    """The playlists that have a text as it stands: in their names, or as an artist or a track."""

    strength: NDArray[np.float32]
    """For each playlist of the atlas, from 0 to 1."""
    is_music: bool
    """Whether the text is far more often an artist or a track than part of a name."""
    note: str


def hits_of(atlas: Atlas, text: str, most: int = -1) -> Hits:
    library, strength = atlas.library, np.zeros(len(atlas.ids), np.float32)
    starting, worded, by_id = library.matching(text, most)
    # Most words are some track's title, so a track needs a wider lead over names than an artist.
    kinds = (("artist", occurrences.by_artist, 2), ("track", occurrences.of_track, 10))
    is_music, notes = False, []
    for kind, find, lead in kinds:
        if any(map(len, spellings := find(atlas, text))):
            counts = occurrences.counted(atlas, spellings)
            rows = np.flatnonzero(counts > 0)
            share = np.minimum(counts[rows] / atlas.traits.length[rows], 1)
            strength[rows] = np.maximum(strength[rows], 0.4 + 0.4 * np.sqrt(share))
            # "Sad songs" is a title, but names with "sad" show that it is a mood too.
            named = library.with_words(words_of(text), len(rows))
            is_music |= len(rows) > lead * len(named) and genre_of(text, whole=True) is None
            notes.append(f"{len(rows):,} with the {kind}")
    if notes and not is_music:
        strength *= 0.4
    for ids, value in ((by_id, 0.3), (worded, 0.8), (starting, 0.85), (library.called(text), 1)):
        rows = atlas.rows_among(ids)
        strength[rows] = np.maximum(strength[rows], value)
    return Hits(strength, is_music, f"Found {' and '.join(notes)}." if notes else "")
