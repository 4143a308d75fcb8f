"""Fuzzy matching: scores whether two spellings that share no key still name one recording.

A title is a base title and its notes, which stand in brackets or after a dash. A note that names
guests, a film or an edition is ignored. One that names a version (live, remix) must be on both
sides, and so must any other after a dash. Any other phrase in brackets counts as a subtitle, which
one side may lack.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from rapidfuzz.fuzz import ratio

from engine.library.identity.normalisation import fold

_BRACKETS = r"[(\[{【][^()\[\]{}【】]*[)\]}】]"
_TAIL = r"(?:\s[-–—|]\s|\s(?:feat|ft|featuring)[.\s]|:\sfrom\s).*"
_VERSION = re.compile(
    r"\b(?:live|vivo|directo|public|concert|bbc|\w*mix(?:ed)?|rmx|edit|re(?:work|fix|prise|mode|make|dux|boot|edit)\w*|re-\w+"
    r"|re(?:record|imagin|visit)\w*|record(?:ed|ing)|acc?ousti\w+|acustic\w|unplugged|stripped"
    r"|instrumental|a ?cc?app?ella|demo|dub|cover|karaoke|vers(?:i\w+|ao)|ver|slowed|sped|speed"
    r"|nightcore|extended|vip|flip|bootleg|mashup|sessions?|take|piano|orchestra\w*|strings|lo-?fi"
    r"|solo|duet|alt|alternat\w+|cut|intro|outro|interlude|skit|medley|radio|club|spanish|english"
    r"|french|japanese|male|female|performance|commentary|part|pt|\d+)\b|^at |^[ivx]+(?:\.|$)"
)
_IGNORED = re.compile(
    r"(?:feat|ft|featuring|with|prod|from|theme from|original motion picture)\b|&"
    r"|(?:\W|\d|and\b|th\b){,40}(?>\b(?:official|music|lyrics?|video|audio|visuali[sz]er|hd|hq|4k"
    r"|1080p|720p|bonus|track|explicit|clean|digital(?:ly)?|re-?master\w*|(?:\d+th )?anniversary"
    r"|deluxe|(?:album|single|lp|original|mono|stereo|\d{4}) (?:version|mix)|mono|stereo|\d{4}"
    r"|edition)\b(?:\W|version\b)*)+$"
)
_VERSION_IN_CREDIT = re.compile(r"\b(?:live|(?:re)?mix|acoustic|edit|version|dub|instrumental)\b")
_BETWEEN_NAMES = re.compile(r"[;·|/()]|,(?!\d)|\s[&+x]\s|\b(?:and|feat|ft|featuring|with)\b")
_STOP_WORDS = frozenset(("the", "and", "dj", "a", "of", "de", "feat", "ft", "with", "remix", "mix"))
_AFFIXES = frozenset(
    ("uk", "us", "br", "aus", "official", "music", "band", "group", "project", "trio", "quartet",
     "quintet", "orchestra", "his", "experience")
)  # fmt: skip
_MAX_APART_MS = 10_000


def base_title(title: pl.Expr) -> pl.Expr:
    """The normalised title without its notes, which a match must share. Null if it is empty."""
    base = (
        fold(title)
        .str.replace_all(_BRACKETS, " ")
        .str.replace(_TAIL, "")
        .str.replace_all(r"^\s*the\s|&|\band\b|[^\p{L}\p{N}\p{M}\s]", "")
        .str.replace_all(r"ing\b", "in")
        .str.replace_all(r"\s|\b(?:pt|part)\b", "")
    )
    return pl.when(base != "").then(base)


def blocking_keys(artist: pl.Expr, title: pl.Expr) -> pl.Expr:
    """The first three letters of each credited word. Only pairs that share one are scored."""
    notes = title.str.extract_all(f"{_BRACKETS}|{_TAIL}").list.join(" ")
    words = (artist + " " + notes).str.extract_all(r"[\p{L}\p{N}]+")
    return words.list.eval(pl.element().filter(~pl.element().is_in(_STOP_WORDS)).str.head(3))


@dataclass(frozen=True)
class ParsedName:
    """A spelling's folded artist and title, and the parts that fuzzy matching compares."""

    artist: str
    title: str
    isrc: str | None
    duration_ms: float | None

    @cached_property
    def strict_base(self) -> str:
        """The base title, keeping what `base_title` drops: "Sing" is not "Sin", nor C♯ C."""
        text = re.sub(_TAIL, "", re.sub(_BRACKETS, " ", self.title))
        text = re.sub(r"in['’](?!\w)", "ing", text)
        text = re.sub(r"(?<=[aeiouy])([^\Waeiouy]*in)g\b", r"\1", text)
        return re.sub(r"^\s*the\s|\b(?:and|pt|part)\b|(?<![a-g])#|[^\w#]|_", "", text)

    @cached_property
    def tail(self) -> list[str]:
        return _notes(re.findall(_TAIL, re.sub(_BRACKETS, " ", self.title)))

    @cached_property
    def notes(self) -> list[str]:
        return _notes([note[1:-1] for note in re.findall(_BRACKETS, self.title)]) + self.tail

    @cached_property
    def version(self) -> set[str]:
        """The words of the notes that say which version it is."""
        unknown = (n for n in self.tail if not (_IGNORED.match(n) or self._is_credit(n)))
        return {
            word for note in (*filter(_is_version, self.notes), *unknown) for word in _words(note)
        }

    @cached_property
    def subtitles(self) -> set[str]:
        others = (note for note in self.notes if not (_is_version(note) or _IGNORED.match(note)))
        return {word for note in others for word in _words(note)} - self.credited

    @cached_property
    def artists(self) -> list[list[str]]:
        """The words of each name in its credit, the lead first."""
        return _names(re.sub(r"\s-\stopic$|vevo$", "", self.artist))

    @cached_property
    def main_artists(self) -> list[list[str]]:
        """Without the featured artists, who may have recorded the song themselves too."""
        return _names(re.split(r"\s(?:feat|ft|featuring)\b", self.artist)[0])

    @cached_property
    def guests(self) -> list[list[str]]:
        credits = (re.match(r"(?:feat|ft|featuring|with)\b(.*)", note) for note in self.notes)
        return [name for credit in credits if credit for name in _names(credit[1])]

    @cached_property
    def credited(self) -> set[str]:
        return set[str]().union(*self.artists, *self.guests)

    def _is_credit(self, note: str) -> bool:
        """ "Better - SG Lewis x Clairo" only repeats a credit."""
        return bool(re.search(" [x&] ", note)) and any(n in self.artists for n in _names(note))


def match_score(one: ParsedName, other: ParsedName) -> float:
    """For equal base titles: 0 if they differ, else 1 plus the Indel similarity (0 to 100)."""
    if one.isrc and other.isrc and one.isrc.upper() != other.isrc.upper():
        return 0
    if (
        one.duration_ms
        and other.duration_ms
        and abs(one.duration_ms - other.duration_ms) > _MAX_APART_MS
    ):
        return 0
    if one.strict_base != other.strict_base:
        return 0
    first, second = one.subtitles - other.credited, other.subtitles - one.credited
    if not (first <= second or second <= first) or not _same_version(one.version, other.version):
        return 0
    if not same_artist(one, other):
        return 0
    return 1 + ratio(f"{one.artist} {one.title}", f"{other.artist} {other.title}")


def _notes(texts: list[str]) -> list[str]:
    parts = (note.strip() for text in texts for note in re.split(r"(?:^|\s)[-–—|/]\s|^:|;", text))
    return list(filter(None, parts))


def _is_version(note: str) -> bool:
    if re.match(r"(?:feat|ft|featuring|with|from)\b", note):
        return bool(_VERSION_IN_CREDIT.search(note))
    # A single word, or another script, names a version more often than it is a subtitle.
    return bool(
        _VERSION.search(note) or not re.search(r"[a-z]\W+[a-z]", note)
    ) and not _IGNORED.match(note)


def _same_version(one: set[str], other: set[str]) -> bool:
    def normalise(words: set[str]) -> set[str]:
        return {"remix" if word in ("mix", "rmx") else word for word in words} - {"version", "the"}

    first, second = normalise(one), normalise(other)
    # A word more in a remixer's name.
    nearly = len(first & second) >= 3 and len(first ^ second) == 1
    decisive = any(_VERSION.fullmatch(word) for word in first ^ second)
    return bool(one) == bool(other) and (first == second or (nearly and not decisive))


def same_artist(one: ParsedName, other: ParsedName) -> bool:
    """Whether the lead of either is the other's lead, or is in its credit, or is its remixer."""
    if one.artist == other.artist:
        return True
    if not (one.artists and other.artists):
        return False
    return _same_name(one.artists[0], other.artists[0]) or any(
        (lead in rest.main_artists and len(lead) + len(rest.artists[0]) > 2)
        or (lead in rest.guests and one.guests == other.guests)
        or (bool({"remix", "mix"} & rest.version) and set(lead) == rest.version - {"remix", "mix"})
        for lead, rest in ((one.artists[0], other), (other.artists[0], one))
    )


def _same_name(one: list[str], other: list[str]) -> bool:
    """ "Sasha Alex Sloan" is "Sasha Sloan". "Nick Drake" is not "Drake", nor "Ryan" "Bryan"."""
    if (added := _AFFIXES.intersection(one)) and not added & set(other) and _AFFIXES & set(other):
        return False  # A trio is not a quartet.
    first, second = (
        [word for word in name if word not in _AFFIXES] or name for name in (one, other)
    )
    shorter, longer = sorted((first, second), key=len)
    has_middle = len(longer) == 3 and shorter == longer[::2]
    return has_middle or sorted(first) == sorted(second) or "".join(first) == "".join(second)


def _names(credit: str) -> list[list[str]]:
    names = (
        [word for word in _words(name) if word not in _STOP_WORDS]
        for name in _BETWEEN_NAMES.split(credit)
    )
    return [name for name in names if name]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"['’.]", "", text))
