"""The tree of fine genres, whose roots are the broad ones."""

import re
from functools import lru_cache
from importlib.resources import files

from engine.features import fold_text

_ROWS = (files("playscape_assets") / "knowledge" / "genres.tsv").read_text("utf-8").splitlines()
PARENTS: dict[str, str] = dict(row.split("\t") for row in _ROWS[1:])
"""For each fine genre, the fine or broad genre that it is a kind of."""
FINE_GENRES = list(PARENTS)

_CAPITALS = {
    "and": "and", "en": "en", "d'autore": "d'Autore", "edm": "EDM", "ebm": "EBM", "idm": "IDM",
    "mpb": "MPB", "r&b": "R&B", "uk": "UK",
}  # fmt: skip
_SYNONYMS = {"rap": "hiphop", "rnb": "rb", "dnb": "drumandbass", "filmi": "bollywood"}
_MAX_PHRASE_WORDS = 4


def lineage(genre: str) -> list[str]:
    """A fine genre and its ancestors. The last is a broad genre."""
    return [genre, *lineage(PARENTS[genre])] if genre in PARENTS else [genre]


def genre_label(genre: str) -> str:
    """A fine genre as a title: "uk drill" is "UK Drill"."""
    return " ".join(_CAPITALS.get(word, word[0].upper() + word[1:]) for word in genre.split())


@lru_cache(maxsize=100_000)
def fine_genre_of(tag: str, whole: bool = False) -> str | None:
    """The fine genre that a tag names or ends in: "Canadian Pop-Punk" is "pop punk".

    With `whole`, the tag must name the genre and no more.
    """
    words = re.findall(r"[^\W_]+", fold_text(tag).replace(" & ", " and "))
    starts = [0] if whole else range(len(words))[-_MAX_PHRASE_WORDS:]
    endings = ("".join(words[start:]) for start in starts)
    return next(filter(None, (_BY_LETTERS.get(_SYNONYMS.get(end, end)) for end in endings)), None)


_BY_LETTERS = {re.sub(r"[\W_]", "", fold_text(genre)): genre for genre in FINE_GENRES}
