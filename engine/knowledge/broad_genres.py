"""The broad genres, and which of them a tag or a playlist's name points to."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from engine.features import fold_text

_TABLE = tomllib.loads(
    (files("playscape_assets") / "knowledge" / "broad_genres.toml").read_text("utf-8")
)
GENRES: list[str] = list(_TABLE["genres"])
UNKNOWN = "Unknown"
GENRE_SETS: dict[str, dict[str, list[str]]] = {
    "default": {genre: [genre] for genre in GENRES},
    "thesis": _TABLE["thesis"],
}
"""Each set's genres, and those of `GENRES` that each takes in."""

_LONGEST_PHRASE = 3
_PHRASES = [
    {
        tuple(phrase.split()): number
        for number, genre in enumerate(_TABLE["genres"].values())
        for phrase in genre.get(kind, "").split(",")
        if phrase
    }
    for kind in ("always", "words")
]
_WORDS = {word for phrases in _PHRASES for phrase in phrases for word in phrase}
_SPLIT_WORD = re.compile(r"(?<=\b[kjc])[- ](?=pop\b)|(?<=\blo)[- ](?=fi\b)")
_WORD = re.compile(r"[\w&]+")


def tags_of(text: str) -> list[str]:
    """The tags in one cell, which may list several: "soul; funk", or "['soul', 'funk']"."""
    tags = (tag.strip(" '\"[]{}") for tag in re.split(r"[,;/|]", text.casefold()))
    return [" ".join(tag.split()) for tag in tags if tag]


@lru_cache(maxsize=100_000)
def genre_of(tag: str, whole: bool = False) -> int | None:
    """An index into `GENRES`. With `whole`, the tag must be a known phrase and no more."""
    words = tuple(_WORD.findall(_SPLIT_WORD.sub("", fold_text(tag))))
    if _WORDS.isdisjoint(words):
        return None
    if whole:
        return (_PHRASES[1] | _PHRASES[0]).get(words)
    for phrases in _PHRASES:
        for end in range(len(words), 0, -1):
            for start in range(max(0, end - _LONGEST_PHRASE), end):
                if (genre := phrases.get(words[start:end])) is not None:
                    return genre
    return None


def indices_in_genre_set(genre_set: str) -> list[int]:
    """For each of `GENRES`, its index in the set. One past the last means unknown."""
    members = list(GENRE_SETS[genre_set].values())
    return [next((i for i, m in enumerate(members) if g in m), len(members)) for g in GENRES]
