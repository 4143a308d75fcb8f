"""Turns a term of a query into the playlists that meet it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from engine.atlas.atlas import Atlas
from engine.atlas.genres import GENRES, UNKNOWN, genre_of, places_in_set
from engine.errors import PlayscapeError
from engine.query import occurrences
from engine.query.amounts import Amount, amount_in
from engine.query.parser import Term

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

SOME = 10
"""The percentage of its tracks from which a playlist has some of a genre."""
TRENDS = ("rising", "falling", "steady")
_CLEAR_TREND = 0.3
_CLEAR_RISE = 15
_OTHER_TEMPOS = {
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
    meets: Mask
    fit: Callable[[Rows], NDArray[np.floating]] | None = None
    """How well those rows meet it, from 0 to 1."""
    judged: Mask | None = None
    """Those for which it can be told, if not all. The rest meet neither it nor its opposite."""
    note: str = ""
    found: bool = True
    """False if the value is a name that the library does not have."""

    def __or__(self, other: "Filter") -> "Filter":
        def fit(rows: Rows) -> NDArray[np.floating]:
            each = [f.meets[rows] * (f.fit(rows) if f.fit else 1.0) for f in (self, other)]
            return np.fmax(each[0], each[1])

        return Filter(self.meets | other.meets, fit)


def filter_for(atlas: Atlas, term: Term) -> Filter:
    return _FILTERS[term.field](atlas, term)


def among(atlas: Atlas, ids: NDArray[np.int64]) -> Mask:
    mask = np.zeros(len(atlas.ids), bool)
    mask[atlas.rows_among(ids)] = True
    return mask


def genre_called(atlas: Atlas, text: str) -> int | None:
    """A place in the atlas's genres. "rap" and "hip-hop" both mean Hip Hop."""
    names = [re.sub(r"\W", "", name.casefold()) for name in atlas.genres]
    if (wanted := re.sub(r"\W", "", text.casefold())) in names:
        return names.index(wanted)
    genre = genre_of(text, whole=True)
    place = None if genre is None else places_in_set(atlas.genre_set)[genre]
    return None if place == len(names) - 1 else place


def _holding(atlas: Atlas, spellings: occurrences.Spellings, missing: str) -> Filter:
    counts = occurrences.counted(atlas, spellings)
    found = any(map(len, spellings))
    return Filter(
        counts > 0,
        lambda rows: np.minimum(counts[rows] / atlas.traits.length[rows], 1),
        note="" if found else missing,
        found=found,
    )


def _artist(atlas: Atlas, term: Term) -> Filter:
    missing = f"No artist here is called “{term.value}”."
    return _holding(atlas, occurrences.by_artist(atlas, term.value), missing)


def _track(atlas: Atlas, term: Term) -> Filter:
    missing = f"No track here is called “{term.value}”."
    return _holding(atlas, occurrences.of_track(atlas, term.value), missing)


def _genre(atlas: Atlas, term: Term) -> Filter:
    name, share = re.split(r"(?=[<>=~≤≥:])|(?<=\s)(?=\d)|$", term.value, maxsplit=1)
    if (genre := genre_called(atlas, name.strip())) is None:
        cause = _unknown("genre", name.strip(), atlas.genres)
        in_other_set = name.strip().casefold() in map(str.casefold, GENRES)
        raise term.error(
            f"{name.strip()} is not one of the thesis's nine genres" if in_other_set else cause
        )
    amount = amount_in(share.lstrip(":"), (0, 10)) if share else Amount(SOME, 100)
    if amount is None or re.search(r"(?<!\d)0?\.\d+$", share.replace("..", " ")):
        raise term.error("A share is a percentage, such as >30%, ~50% or =20..40%")
    if share.lstrip(":")[:1].isdigit() and amount.low == amount.high:
        amount = Amount(amount.low, 100)
    shares = atlas.traits.mix[genre]
    known = atlas.traits.mix[-1] < 100
    return Filter(
        amount.holds(shares),
        lambda rows: shares[rows] / 100 if amount.high >= 100 else amount.fit(shares[rows]),
        *(() if atlas.genres[genre] == UNKNOWN else _judged(known, "Genres are known")),
    )


def _length(atlas: Atlas, term: Term) -> Filter:
    if (amount := amount_in(term.value, (0.2, 0))) is None:
        raise term.error("A length is a number of tracks, such as 50, ~50, >100 or 40..60")
    return _measured(atlas.traits.length, amount)


def _year(atlas: Atlas, term: Term) -> Filter:
    amount = amount_in(term.value, (0, 3))
    if decade := re.fullmatch(r"(?i)'?(1[89]|20)?(\d0)'?s", term.value):
        start = int((decade[1] or ("20" if decade[2] < "30" else "19")) + decade[2])
        amount = Amount(start, start + 9)
    if amount is None or any(0 <= end < 1800 for end in (amount.low, amount.high)):
        raise term.error("Give years such as 1990s, ~1985, <1970 or 1995..2005")
    return _measured(atlas.traits.year, amount, "Years are known")


def _tempo(atlas: Atlas, term: Term) -> Filter:
    traits, wanted = atlas.traits, _OTHER_TEMPOS.get(term.value.lower(), term.value.lower())
    if amount := amount_in(wanted, (0.05, 0), exactly=0.5):
        return _measured(traits.tempo, amount, "A tempo is known")
    if wanted not in TRENDS:
        raise term.error("A tempo is rising, falling, steady, or a number such as ~120 or 90..110")
    ordered = atlas.from_sources(source.id for source in atlas.library.sources() if source.ordered)
    judged = ordered & ~np.isnan(traits.trend)
    note = (
        f"A tempo trend could be judged for {judged.sum():,} of {len(judged):,} playlists."
        " It needs a real order, and a tempo for half of the tracks."
    )
    sign = -1 if wanted == "falling" else 1
    if wanted == "steady":
        meets = np.abs(traits.rise) < _CLEAR_RISE
        return Filter(meets, lambda rows: 1 - np.abs(traits.trend[rows]), judged, note)
    meets = (sign * traits.trend >= _CLEAR_TREND) & (sign * traits.rise >= _CLEAR_RISE)
    return Filter(meets, lambda rows: sign * traits.trend[rows], judged, note)


def _energy(atlas: Atlas, term: Term) -> Filter:
    wanted = {"low": "<40", "high": ">=70"}.get(term.value.lower(), term.value)
    amount = amount_in(wanted, (0, 10), exactly=0.5)
    if amount is None or re.search(r"(?<!\d)0[.,]\d", wanted):
        raise term.error("Energy is low, high, or a number up to 100, such as >60 or ~50")
    return _measured(atlas.traits.energy, amount, "Energy is known")


def _name(atlas: Atlas, term: Term) -> Filter:
    ids = np.concatenate(atlas.library.matching(term.value)[:2])
    # In `name:road and …`, the last word is no part of the name.
    return Filter(
        among(atlas, ids), found=len(ids) > 0 and not term.value.lower().endswith((" and", " or"))
    )


def _source(atlas: Atlas, term: Term) -> Filter:
    sources, wanted = atlas.library.sources(), term.value.casefold()
    if wanted in ("mine", "own"):
        return Filter(atlas.from_sources(atlas.library.own_sources()))
    found = [s.id for s in sources if wanted in (s.name.casefold(), str(s.id))]
    found = found or [s.id for s in sources if wanted in s.name.casefold()]
    if not found:
        raise term.error(_unknown("source", term.value, (source.name for source in sources)))
    return Filter(atlas.from_sources(found))


def _region(atlas: Atlas, term: Term) -> Filter:
    if not len(ids := atlas.in_region(term.value)):
        raise term.error(_unknown("region", term.value, atlas.region_names()))
    return Filter(among(atlas, ids))


def _saved(atlas: Atlas, term: Term) -> Filter:
    notes = atlas.library.notes
    try:
        return Filter(among(atlas, notes.selection(term.value)))
    except PlayscapeError:
        raise term.error(_unknown("saved selection", term.value, notes.selections())) from None


def _measured(values: NDArray[np.number], amount: Amount, known: str = "") -> Filter:
    fit = None if amount.ideal is None else lambda rows: amount.fit(values[rows])
    return Filter(amount.holds(values), fit, *(_judged(~np.isnan(values), known) if known else ()))


def _judged(known: Mask, what: str) -> tuple[Mask, str]:
    count = int(np.count_nonzero(known))
    return known, f"{what} for {count:,} of {len(known):,} playlists." * (count < len(known))


def _unknown(kind: str, value: str, choices: Iterable[str]) -> str:
    spelt = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(value.casefold(), spelt, n=1)
    return f"No {kind} is called “{value}”" + (
        f". Did you mean “{spelt[close[0]]}”?" if close else ""
    )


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
    "in": _saved,
}
