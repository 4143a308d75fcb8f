"""The words of a playlist's name that say something about its music."""

import re
import unicodedata

_WORD = re.compile(
    r"(?<![^\W_])(?:(?:19|20)?(\d0)'?s|((?:[^\W\d_]|[\u0900-\u0dff\u3099\u309a]){2,}))"
)
_ONE_WORD = re.compile(r"\b(?:k[- ]pop|j[- ]pop|lo[- ]fi|hip[- ]hop|r ?[&n'] ?b)\b")
_SAYS_NOTHING = frozenset(
    """a an and are at be by de del el en for from in is it la le me my of on or our that the this
    to vol volume with you your part pt no playlist playlists list mix mixes mixtape music musica
    song songs track tracks tunes untitled unknown missing copy export liked favorites favourites
    jan january feb february mar march apr april may jun june jul july aug august sep sept
    september oct october nov november dec december""".split()  # noqa: SIM905
)


def plain(text: str) -> str:
    """Lower case and without accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return bare.replace("’", "'")


def words_of(name: str) -> list[str]:
    """Plain and without repeats. "1980's" is "80s", and "Hip-Hop" one word."""
    found = _WORD.findall(_ONE_WORD.sub(_joined, plain(name)))
    words = (word or f"{decade}s" for decade, word in found)
    return [word for word in dict.fromkeys(words) if word not in _SAYS_NOTHING]


def _joined(match: re.Match[str]) -> str:
    return "rnb" if match[0].startswith("r") else re.sub("[- ]", "", match[0])
