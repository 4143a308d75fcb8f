"""Names groups of songs after a genre, a decade or artists that are true of most of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import polars as pl

from engine.arrays import Indices
from engine.knowledge import GENRES, genre_label, lineage
from engine.songs.space import Songs

MIN_KNOWN = 0.3
"""A group is named after genres if this share of its songs have one."""
_MIN_SHARE = 0.55


def name_groups(songs: Songs, groups: Sequence[Indices]) -> list[str]:
    """A different name for each group of rows. Earlier groups get the plainer names."""
    names: dict[frozenset[str], str] = {}
    for number, rows in enumerate(groups, start=1):
        candidates = [*_candidates(songs.table[rows]), [f"Part {number}"]]
        parts = next(parts for parts in candidates if frozenset(parts) not in names)
        names[frozenset(parts)] = " · ".join(parts)
    return list(names.values())


def _candidates(table: pl.DataFrame) -> Iterator[list[str]]:
    """Names as lists of parts, best first."""
    leads = table["lead"].drop_nulls().value_counts().sort("count", "lead", descending=True)
    artists = [name[:40] for name in leads["lead"].head(3)]
    if artists and leads["count"][0] >= max(0.7 * len(table), 3):
        yield artists[:1]
    genres, decade = _genres(table), _decade(table)
    for parts in genres[:2]:
        yield parts
        if decade and len(parts) == 1:
            yield [f"{decade} {parts[0]}"]
    for artist in artists if genres else ():
        yield [genres[0][0], artist]
    yield from map(list, combinations(artists, 2))
    yield from ([artist] for artist in artists[:1])


def _genres(table: pl.DataFrame) -> list[list[str]]:
    """One genre or two that most of the songs have, the most specific first."""
    counts = table.group_by("genres").len().filter(pl.col("genres").list.len() > 0)
    # Only a song's first genre stands for its ancestors: a touch of trap does not make it hip hop.
    sets = [({*genres, *lineage(genres[0])}, count) for genres, count in counts.rows()]
    known = sum(count for _, count in sets)
    if not known or known < MIN_KNOWN * len(table):
        return []
    shares = Counter[str]()
    for genres, count in sets:
        shares.update(dict.fromkeys(genres, count / known))
    common = sorted(shares, key=lambda genre: (-round(shares[genre], 6), genre))[:10]
    fine = [genre for genre in common if genre not in GENRES and genre_label(genre) not in GENRES]
    broad = [genre for genre in common if genre in GENRES]

    def covered(*names: str) -> float:
        return sum(count for genres, count in sets if not genres.isdisjoint(names)) / known

    def pairs(genres: list[str]) -> list[tuple[str, str]]:
        return sorted(combinations(genres[:4], 2), key=lambda pair: -round(covered(*pair), 6))[:1]

    options = [*zip(fine[:2]), *pairs(fine), *zip(broad[:1]), *pairs(broad), tuple(broad[:3])]
    return [
        [name if name in GENRES else genre_label(name) for name in option]
        for option in options
        if covered(*option) >= _MIN_SHARE
    ]


def _decade(table: pl.DataFrame) -> str | None:
    decades = (
        table.select(pl.coalesce(pl.col("year") // 10 * 10, "decade")).to_series().drop_nulls()
    )
    for decade, count in decades.value_counts(sort=True).head(1).rows():
        if count >= _MIN_SHARE * len(table):
            return f"{decade % 100 if 1940 <= decade < 2000 else decade:.0f}s"
    return None
