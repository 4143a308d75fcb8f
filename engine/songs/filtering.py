"""Answers a query with songs or artists."""

import polars as pl

from engine.arrays import Mask
from engine.knowledge import FINE_GENRES, GENRES, fine_genre_of, genre_label, genre_of, lineage
from engine.library import fold
from engine.query import Term, parse_query, parse_range, year_range
from engine.songs.space import Songs

_TOLERANCES = {"tempo": (0.05, 0), "energy": (0, 10)}


def filter_songs(songs: Songs, query: str) -> Mask:
    """Which rows meet every term: `artist:`, `track:`, `genre:`, `year:`, `tempo:` and `energy:`.

    Other words must all be in the title or the credit, or together name a genre of the song.
    """
    terms: list[Term] = []
    for term in parse_query(query):
        # `artist:daft punk` needs no quotes.
        continues = terms and not (term.field or term.negated or term.quoted or terms[-1].quoted)
        if continues and _takes_word(terms[-1], term):
            terms[-1] = terms[-1].joined(term)
        else:
            terms.append(term)
    conditions = (_condition(term).fill_null(False) != term.negated for term in terms)
    return songs.mask(pl.all_horizontal(pl.col("track") >= 0, *conditions))


def _takes_word(term: Term, word: Term) -> bool:
    if term.field == "genre":
        return bool(_genres_named(term.joined(word).value))
    return term.field in ("", "artist", "track") and not term.negated


def _condition(term: Term) -> pl.Expr:
    match term.field:
        case "":
            return _has_words(term.value, "artist", "lead", "title") | _has_genre(term.value)
        case "artist":
            return _has_words(term.value, "artist", "lead")
        case "track":
            return _has_words(term.value, "title")
        case "genre" if _genres_named(term.value):
            return _has_genre(term.value)
        case "genre":
            raise term.error(f"No genre is called “{term.value}”")
        case "year":
            bounds = year_range(term)
            return pl.col("year").is_between(bounds.low, bounds.high)
        case "tempo" | "energy":
            if (level := parse_range(term.value, _TOLERANCES[term.field], margin=0.5)) is None:
                raise term.error("Give a number, such as ~120, >60 or 90..110")
            return pl.col(term.field).is_between(level.low, level.high)
    raise term.error(f"{term.field}: is for playlists, and not for songs")


def _has_words(text: str, *columns: str) -> pl.Expr:
    names = fold(pl.concat_str(columns, separator=" ", ignore_nulls=True))
    words = (fold(pl.lit(word)) for word in text.split() if word not in "-–")
    return pl.all_horizontal(True, *(names.str.contains(word, literal=True) for word in words))


def _has_genre(text: str) -> pl.Expr:
    """A broad genre must be the song's own. A fine one may be any of its genres."""
    names = _genres_named(text)
    if broad := [name for name in names if name in GENRES]:
        return pl.col("broad_genre").is_in(broad)
    kinds = [genre for genre in FINE_GENRES if names.intersection(lineage(genre))]
    return pl.col("genres").list.eval(pl.element().is_in(kinds)).list.any()


def _genres_named(text: str) -> set[str]:
    fine = fine_genre_of(text, whole=True)
    if fine and genre_label(fine) not in GENRES:
        return {fine}
    broad = genre_of(text, whole=True)
    return {genre_label(fine)} if fine else set() if broad is None else {GENRES[broad]}
