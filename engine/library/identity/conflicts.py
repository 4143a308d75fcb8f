"""Tells apart recordings that share a name or a path.

Spellings of one name conflict if their lengths are far apart, or if each credits somebody whom the
other does not. Remasters differ in their ids and ISRCs, so those count only for a generic title:
a classical work, or a cue such as "Main Title".
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

import polars as pl

from engine.library.identity.normalisation import fold

MAX_APART_MS = 15_000
"""Releases of one recording differ by their fades and gaps, and edits by more."""
SAME_LENGTH_MS = 3000

_GUESTS = r"(?:\b(?:feat|ft|featuring)\b|[(\[]with\s|\s-\swith\s)(.+?)(?:[)\]}]|\s[-–—(\[]|$)"
_AFTER_LEAD = r".(?:[;/]|\b(?:feat|ft|featuring)\b|, |\s(?:[·|&+x]|and|with)\s)(.+)"
_BETWEEN_NAMES = re.compile(r"[;,·|/&+]|\b(?:and|x|y|feat|ft|featuring|with)\b")
_GENERIC_TITLE = (
    r"\b(?:op|opus|bwv|kv?|rv|hwv|woo|hob)\.? ?\d"
    r"|\bin [a-g](?:[#b]|[ -](?:sharp|flat))? m(?:aj|in)or"
    r"|\b(?:symphony|concerto|sonata|suite|nocturne|prelude|etude|quartet|gymnopedie|gnossienne)"
    r" n[or]\b|^(?:(?:main|end|opening|closing) (?:titles?|theme|credits)|overture|finale"
    r"|prologue|epilogue)$"
)


class Evidence(NamedTuple):
    """What one spelling says about which recording it is."""

    length: float | None
    guests: str | None
    """Everyone credited besides the lead, folded."""
    isrc: str | None
    """This and the rest are None unless the title is generic."""
    id: str | None
    album: str | None


def evidence() -> pl.Expr:
    """A struct of the fields of `Evidence`."""
    artist, title = fold(pl.col("artist")), fold(pl.col("title"))
    guests = pl.concat_str(
        artist.str.extract(_AFTER_LEAD),
        title.str.extract(_GUESTS),
        separator=";",
        ignore_nulls=True,
    )
    length = pl.col("duration_ms").cast(pl.Float64, strict=False)
    is_generic = title.str.contains(_GENERIC_TITLE) & ~title.str.contains("re-?master")
    return pl.struct(
        length=pl.when(length > 0).then(length),
        guests=pl.when(guests != "").then(guests),
        isrc=pl.when(is_generic).then(pl.col("isrc").str.to_uppercase().str.replace_all(r"\W", "")),
        id=pl.when(is_generic).then(pl.col("track_id").str.extract(r"\b([0-9A-Za-z]{22})\b")),
        album=pl.when(is_generic).then(fold(pl.col("album"))),
    ).alias("evidence")


def may_conflict() -> pl.Expr:
    """An aggregate over the column `evidence`: False only if no two of a group conflict."""
    length, *others = (pl.col("evidence").struct.field(name) for name in Evidence._fields)
    differing = (each.drop_nulls().n_unique() > 1 for each in others)
    return pl.any_horizontal(length.max() - length.min() > MAX_APART_MS, *differing)


def conflict(ones: Iterable[Evidence], others: Collection[Evidence]) -> bool:
    return any(_conflict(one, other) for one in ones for other in others)


def same_length(ones: Iterable[Evidence], others: Collection[Evidence]) -> bool:
    return any(
        one.length and other.length and abs(one.length - other.length) <= SAME_LENGTH_MS
        for one in ones
        for other in others
    )


def lengths_differ(one: Evidence, other: Evidence) -> bool:
    return bool(one.length and other.length and abs(one.length - other.length) > MAX_APART_MS)


def _conflict(one: Evidence, other: Evidence) -> bool:
    if lengths_differ(one, other):
        return True
    for first, second in zip(one[2:], other[2:], strict=True):
        if first and second:  # The first of ISRC, id and album that both have decides.
            if first != second:
                return True
            break
    if not (one.guests and other.guests) or one.guests == other.guests:
        return False
    return _credits_another(one.guests, other.guests) and _credits_another(other.guests, one.guests)


def _credits_another(credit: str, other: str) -> bool:
    letters = re.sub(r"[\W_]", "", other)
    names = (re.findall(r"[^\W_]+", name) for name in _BETWEEN_NAMES.split(credit))
    return any(word not in letters for name in names for word in name if word != "the")
