"""Compiles a `field:value` term into a mask over the atlas's playlists."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Indices, Mask
from engine.atlas import Atlas
from engine.errors import PlayscapeError
from engine.features import fold_text
from engine.knowledge import FINE_GENRES, GENRES, UNKNOWN, genre_of, indices_in_genre_set, lineage
from engine.query import occurrences
from engine.query.parser import Term
from engine.query.ranges import Range, parse_range, year_range

_DEFAULT_MIN_PERCENT = 10
"""The share of a playlist's tracks that a bare `genre:` term requires."""
TRENDS = ("rising", "falling", "steady")
_MIN_CORRELATION = 0.3
_MIN_RISE_BPM = 15
_TEMPO_SYNONYMS = {
    "slow": "<100",
    "fast": ">=125",
    "up": "rising",
    "faster": "rising",
    "down": "falling",
    "slower": "falling",
    "flat": "steady",
}


@dataclass(frozen=True)
class Filter:
    mask: Mask
    score: Callable[[Indices], NDArray[np.floating]] | None = None
    """Maps atlas rows to how well they match, from 0 to 1."""
    defined: Mask | None = None
    """Where the trait is known, if not everywhere. The rest fail the term and its negation."""
    note: str = ""
    found: bool = True
    """False if the value is a name that the library does not have."""

    def __or__(self, other: "Filter") -> "Filter":
        def score(rows: Indices) -> NDArray[np.floating]:
            each = [f.mask[rows] * (f.score(rows) if f.score else 1.0) for f in (self, other)]
            return np.fmax(each[0], each[1])

        return Filter(self.mask | other.mask, score)


def compile_filter(atlas: Atlas, term: Term) -> Filter:
    return _FILTERS[term.field](atlas, term)


def mask_of_ids(atlas: Atlas, ids: Ids) -> Mask:
    mask = np.zeros(len(atlas.ids), bool)
    mask[atlas.rows_among(ids)] = True
    return mask


def find_genre(atlas: Atlas, text: str) -> int | None:
    """The genre's index in `atlas.genres`, or None. "rap" and "hip-hop" both mean Hip Hop."""
    names = [re.sub(r"\W", "", name.casefold()) for name in atlas.genres]
    if (value := re.sub(r"\W", "", text.casefold())) in names:
        return names.index(value)
    genre = genre_of(text, whole=True)
    index = None if genre is None else indices_in_genre_set(atlas.genre_set)[genre]
    return None if index == len(names) - 1 else index


def genre_shares(atlas: Atlas, text: str) -> NDArray[np.uint8] | None:
    """The percentage of each playlist's tracks in the genre that is called so, broad or fine.

    A fine genre that no track here has stands for its broad one. None if the text is no genre.
    """
    genre, letters = find_genre(atlas, text), _letters(text)
    is_broad = genre is not None and letters == _letters(atlas.genres[genre])
    if not is_broad and (fine := _FINE_BY_LETTERS.get(letters)) is not None:
        spellings = [facts.fine_genres[fine] for facts in atlas.facts]
        if any(map(len, spellings)):
            counts = occurrences.count_matches(atlas, spellings)
            return np.rint(100 * counts / np.maximum(atlas.traits.length, 1)).astype(np.uint8)
        if genre is None:
            genre = find_genre(atlas, lineage(FINE_GENRES[fine])[-1])
    return None if genre is None else atlas.traits.mix[genre]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", fold_text(text).replace(" & ", " and "))


_FINE_BY_LETTERS = {_letters(genre): number for number, genre in enumerate(FINE_GENRES)}


def _containing(atlas: Atlas, spellings: occurrences.SpellingIndices, missing: str) -> Filter:
    counts = occurrences.count_matches(atlas, spellings)
    found = any(map(len, spellings))
    return Filter(
        counts > 0,
        lambda rows: np.minimum(counts[rows] / atlas.traits.length[rows], 1),
        note="" if found else missing,
        found=found,
    )


def _artist(atlas: Atlas, term: Term) -> Filter:
    missing = f"No artist here is called “{term.value}”."
    return _containing(atlas, occurrences.artist_spellings(atlas, term.value), missing)


def _track(atlas: Atlas, term: Term) -> Filter:
    missing = f"No track here is called “{term.value}”."
    return _containing(atlas, occurrences.track_spellings(atlas, term.value), missing)


def _genre(atlas: Atlas, term: Term) -> Filter:
    name, share = re.split(r"(?=[<>=~≤≥:])|(?<=\s)(?=\d)|$", term.value, maxsplit=1)
    if (shares := genre_shares(atlas, name.strip())) is None:
        cause = _not_found("genre", name.strip(), atlas.genres)
        in_other_set = name.strip().casefold() in map(str.casefold, GENRES)
        raise term.error(
            f"{name.strip()} is not one of the thesis's nine genres" if in_other_set else cause
        )
    bounds = parse_range(share.lstrip(":"), (0, 10)) if share else Range(_DEFAULT_MIN_PERCENT, 100)
    if bounds is None or re.search(r"(?<!\d)0?\.\d+$", share.replace("..", " ")):
        raise term.error("A share is a percentage, such as >30%, ~50% or =20..40%")
    if share.lstrip(":")[:1].isdigit() and bounds.low == bounds.high:
        bounds = Range(bounds.low, 100)
    known = atlas.traits.mix[-1] < 100
    return Filter(
        bounds.contains(shares),
        lambda rows: shares[rows] / 100 if bounds.high >= 100 else bounds.closeness(shares[rows]),
        *(() if _letters(name) == _letters(UNKNOWN) else _coverage(known, "Genres are known")),
    )


def _length(atlas: Atlas, term: Term) -> Filter:
    if (bounds := parse_range(term.value, (0.2, 0))) is None:
        raise term.error("A length is a number of tracks, such as 50, ~50, >100 or 40..60")
    return _in_range(atlas.traits.length, bounds)


def _year(atlas: Atlas, term: Term) -> Filter:
    return _in_range(atlas.traits.year, year_range(term), "Years are known")


def _tempo(atlas: Atlas, term: Term) -> Filter:
    traits, value = atlas.traits, _TEMPO_SYNONYMS.get(term.value.lower(), term.value.lower())
    if bounds := parse_range(value, (0.05, 0), margin=0.5):
        return _in_range(traits.tempo, bounds, "A tempo is known")
    if value not in TRENDS:
        raise term.error("A tempo is rising, falling, steady, or a number such as ~120 or 90..110")
    ordered = atlas.from_sources(source.id for source in atlas.library.sources() if source.ordered)
    defined = ordered & ~np.isnan(traits.trend)
    note = (
        f"A tempo trend could be judged for {defined.sum():,} of {len(defined):,} playlists."
        " It needs a real order, and a tempo for half of the tracks."
    )
    sign = -1 if value == "falling" else 1
    if value == "steady":
        mask = np.abs(traits.rise) < _MIN_RISE_BPM
        return Filter(mask, lambda rows: 1 - np.abs(traits.trend[rows]), defined, note)
    mask = (sign * traits.trend >= _MIN_CORRELATION) & (sign * traits.rise >= _MIN_RISE_BPM)
    return Filter(mask, lambda rows: sign * traits.trend[rows], defined, note)


def _energy(atlas: Atlas, term: Term) -> Filter:
    value = {"low": "<40", "high": ">=70"}.get(term.value.lower(), term.value)
    bounds = parse_range(value, (0, 10), margin=0.5)
    if bounds is None or re.search(r"(?<!\d)0[.,]\d", value):
        raise term.error("Energy is low, high, or a number up to 100, such as >60 or ~50")
    return _in_range(atlas.traits.energy, bounds, "Energy is known")


def _name(atlas: Atlas, term: Term) -> Filter:
    ids = np.concatenate(atlas.library.matching(term.value)[:2])
    # In `name:road and …`, the last word is no part of the name.
    found = len(ids) > 0 and not term.value.lower().endswith((" and", " or"))
    return Filter(mask_of_ids(atlas, ids), found=found)


def _source(atlas: Atlas, term: Term) -> Filter:
    sources, value = atlas.library.sources(), term.value.casefold()
    if value in ("mine", "own"):
        return Filter(mask_of_ids(atlas, atlas.library.own_playlists()))
    found = [s.id for s in sources if value in (s.name.casefold(), str(s.id))]
    found = found or [s.id for s in sources if value in s.name.casefold()]
    if not found:
        raise term.error(_not_found("source", term.value, (source.name for source in sources)))
    return Filter(atlas.from_sources(found))


def _region(atlas: Atlas, term: Term) -> Filter:
    if not len(ids := atlas.in_region(term.value)):
        raise term.error(_not_found("region", term.value, atlas.region_names()))
    return Filter(mask_of_ids(atlas, ids))


def _selection(atlas: Atlas, term: Term) -> Filter:
    notes = atlas.library.notes
    try:
        return Filter(mask_of_ids(atlas, notes.selection(term.value)))
    except PlayscapeError:
        raise term.error(_not_found("saved selection", term.value, notes.selections())) from None


def _in_range(values: NDArray[np.number], bounds: Range, known: str = "") -> Filter:
    score = None if bounds.target is None else lambda rows: bounds.closeness(values[rows])
    defined, note = _coverage(~np.isnan(values), known) if known else (None, "")
    return Filter(bounds.contains(values), score, defined, note)


def _coverage(known: Mask, what: str) -> tuple[Mask, str]:
    count = int(np.count_nonzero(known))
    return known, f"{what} for {count:,} of {len(known):,} playlists." * (count < len(known))


def _not_found(kind: str, value: str, choices: Iterable[str]) -> str:
    originals = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(value.casefold(), originals, n=1)
    hint = f". Did you mean “{originals[close[0]]}”?" if close else ""
    return f"No {kind} is called “{value}”{hint}"


_FILTERS: dict[str, Callable[[Atlas, Term], Filter]] = {
    "artist": _artist,
    "track": _track,
    "genre": _genre,
    "length": _length,
    "tempo": _tempo,
    "energy": _energy,
    "year": _year,
    "name": _name,
    "source": _source,
    "region": _region,
    "in": _selection,
}
