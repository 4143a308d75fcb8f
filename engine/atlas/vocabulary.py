"""The genres that Playscape knows, and which of them a tag or a playlist's name points to."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from engine.library.words import plain

_TABLE = tomllib.loads((files("playscape_assets") / "genres" / "genres.toml").read_text("utf-8"))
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


def tags_of(text: str) -> list[str]:
    """The tags in one cell, which may list several: "soul; funk", or "['soul', 'funk']"."""
    tags = (tag.strip(" '\"[]{}") for tag in re.split(r"[,;/|]", text.casefold()))
    return [" ".join(tag.split()) for tag in tags if tag]


@lru_cache(maxsize=100_000)
def genre_of(tag: str, whole: bool = False) -> int | None:
    """A place in `GENRES`. With `whole`, the tag must be a known phrase and no more."""
    text = re.sub(r"\b(?:([kjc])[- ](pop)|(lo)[- ](fi))\b", r"\1\2\3\4", plain(tag))
    words = tuple(re.findall(r"[\w&]+", text))
    if whole:
        return (_PHRASES[1] | _PHRASES[0]).get(words)
    for phrases in _PHRASES:
        for end in range(len(words), 0, -1):
            for start in range(max(0, end - _LONGEST_PHRASE), end):
                if (genre := phrases.get(words[start:end])) is not None:
                    return genre
    return None


def places_in_set(genre_set: str) -> list[int]:
    """For each of `GENRES`, its place in the set. One past the last means unknown."""
    members = list(GENRE_SETS[genre_set].values())
    return [next((i for i, m in enumerate(members) if g in m), len(members)) for g in GENRES]
