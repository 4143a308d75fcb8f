"""Tokenises playlists' names, and drops stop words."""

import re
import unicodedata

_WORD = re.compile(
    r"(?<![^\W_])(?:(?:19|20)?(\d0)'?s|((?:[^\W\d_]|[\u0900-\u0dff\u3099\u309a]){2,}))"
)
_COMPOUND = re.compile(r"\b(?:k[- ]pop|j[- ]pop|lo[- ]fi|hip[- ]hop|r ?[&n'] ?b)\b")
_STOP_WORDS = frozenset(
    """a an and are at be by de del el en for from in is it la le me my of on or our that the this
    to vol volume with you your part pt no playlist playlists list mix mixes mixtape music musica
    song songs track tracks tunes untitled unknown missing copy export liked favorites favourites
    jan january feb february mar march apr april may jun june jul july aug august sep sept
    september oct october nov november dec december""".split()  # noqa: SIM905
)


def fold_text(text: str) -> str:
    """Lower case and without accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return bare.replace("’", "'")


def words_of(name: str) -> list[str]:
    """Distinct, lower case and without accents. "1980's" is "80s", and "Hip-Hop" one word."""
    found = _WORD.findall(_COMPOUND.sub(_join_compound, fold_text(name)))
    words = (word or f"{decade}s" for decade, word in found)
    return [word for word in dict.fromkeys(words) if word not in _STOP_WORDS]


def _join_compound(match: re.Match[str]) -> str:
    return "rnb" if match[0].startswith("r") else re.sub("[- ]", "", match[0])
