"""What the words and the `like:` terms of a query point at."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors, even_sample, to_unit_length
from engine.atlas.atlas import Atlas
from engine.atlas.genres import genre_of
from engine.errors import PlayscapeError
from engine.features.corpus import Corpus
from engine.features.words import words_of
from engine.query import occurrences
from engine.query.filters import genre_called
from engine.query.parser import Term

Ids = NDArray[np.int64]

_SAMPLE = 2000
_EXAMPLES = 200
_MAX_WORDS = 20
_GENRE_WEIGHT = 3.0


def centre_of(atlas: Atlas, ids: Ids) -> Vectors:
    """The mean of the playlists' vectors. It is shorter the less alike they are."""
    vectors = atlas.model.vectors_of(ids[even_sample(len(ids), _SAMPLE)])
    return vectors.sum(axis=0) / max(len(vectors), 1)


def direction(vector: NDArray[np.floating]) -> Vectors:
    return to_unit_length(vector[None].astype(np.float32))[0]


def vector_of_words(atlas: Atlas, text: str) -> tuple[Vectors, list[str]]:
    """The sum of the words' vectors, and the words that have none.

    A word's learnt vector is joined by the playlists that have it, and by its genre's if it is one.
    """
    words = words_of(text)[:_MAX_WORDS]
    vectors, unknown = atlas.model.encoder.encode(Corpus.of_names([*words, ""])), []
    for vector, word in zip(vectors, words, strict=False):
        named = atlas.ids[atlas.rows_among(atlas.library.with_words([word], _EXAMPLES))]
        vector += min(len(named) / 2, 1) * direction(centre_of(atlas, named))
        if (genre := genre_called(atlas, word)) is not None and genre < len(atlas.genres) - 1:
            shares = atlas.traits.mix[genre]
            purest = np.flatnonzero(shares > int(0.7 * shares.max()))
            vector += direction(
                centre_of(atlas, atlas.ids[purest[even_sample(len(purest), _EXAMPLES)]])
            )
        # In "rainy sunday jazz", it is the jazz that matters most.
        if genre_of(word) is not None:
            vector[:] = _GENRE_WEIGHT * direction(vector)
        if not vector.any():
            unknown.append(word)
    return direction(vectors.sum(axis=0)), unknown


@dataclass(frozen=True)
class Example:
    """What a `like:` term names."""

    ids: Ids
    note: str = ""
    is_a_kind: bool = False
    """A region or an artist stands for a kind of music, and its own playlists are good answers."""


def example_for(atlas: Atlas, term: Term, this: Ids | None) -> Example | None:
    for example in _examples(atlas, term, this):
        if len(rows := atlas.rows_among(example.ids)):
            return replace(example, ids=atlas.ids[rows])
    return None


def _examples(atlas: Atlas, term: Term, this: Ids | None) -> Iterator[Example]:
    """Each thing that the value could be, likeliest first."""
    library, name = atlas.library, term.value

    def explained(ids: Ids) -> Example:
        what = (
            f"“{library.playlists(ids)[0].label}”" if len(ids) == 1 else f"{len(ids):,} playlists"
        )
        return Example(ids, f"like:{name} means {what}.")

    if name.lower() == "this" and not term.quoted:
        if this is None or not len(this):
            raise term.error("like:this needs a playlist that is picked")
        yield explained(this)
    if re.fullmatch("[0-9]{1,12}", name) and not term.quoted and int(name) in atlas.model:
        yield explained(np.array([int(name)]))
    yield Example(library.called(name))
    with suppress(PlayscapeError):
        yield Example(library.notes.selection(name))
    yield Example(atlas.in_region(name), is_a_kind=True)
    yield Example(library.with_source_id(name))
    if genre_of(name, whole=True) is None and any(
        map(len, found := occurrences.by_artist(atlas, name))
    ):
        shares = occurrences.counted(atlas, found) / np.maximum(atlas.traits.length, 1)
        fans = np.flatnonzero(shares >= 0.3 * shares.max())
        note = f"like:{name} means the playlists with the most of that artist."
        yield Example(atlas.ids[fans], note, is_a_kind=True)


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
    is_music = False
    notes: list[str] = []
    for kind, find, lead in kinds:
        spellings = find(atlas, text)
        counts = occurrences.counted(atlas, spellings) if any(map(len, spellings)) else None
        if counts is None and kind == "track" and not (notes or len(worded)):
            counts, kind, lead = occurrences.of_two_artists(atlas, text), "two artists", 0
        if counts is not None and len(rows := np.flatnonzero(counts > 0)):
            share = np.minimum(counts[rows] / atlas.traits.length[rows], 1)
            strength[rows] = np.maximum(strength[rows], 0.4 + 0.4 * np.sqrt(share))
            # "Sad songs" is a title, but names with "sad" show that it is a mood too.
            named = library.with_words(words_of(text), len(rows))
            is_music |= len(rows) > lead * len(named) and genre_of(text, whole=True) is None
            notes.append(f"{len(rows):,} with the {kind}")
    if notes and not is_music:
        strength *= 0.4
    # For "queen", the band comes before "Heavy Queens".
    partly = 0.4 if is_music else 1
    named = library.with_words(re.findall(r"[^\W_]+", text), most) if is_music else worded
    tiers = (by_id, 0.3), (worded, 0.8 * partly), (starting, 0.85 * partly), (named, 0.8)
    for ids, value in (*tiers, (library.called(text), 1)):
        rows = atlas.rows_among(ids)
        strength[rows] = np.maximum(strength[rows], value)
    return Hits(strength, is_music, f"Found {' and '.join(notes)}." if notes else "")
