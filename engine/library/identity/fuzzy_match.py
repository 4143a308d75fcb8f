"""Judges whether two spellings that share no key still name one recording.

A title is a core and its notes, which stand in brackets or after a dash. A note that names guests,
a film or an edition may be on either side. One that names a take must be on both, and so must any
other after a dash. Any other phrase in brackets is taken for a subtitle, which one side may lack.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from rapidfuzz.fuzz import ratio

from engine.library.identity.normalisation import fold

_BRACKETS = r"[(\[{【][^()\[\]{}【】]*[)\]}】]"
_TAIL = r"(?:\s[-–—|]\s|\s(?:feat|ft|featuring)[.\s]|:\sfrom\s).*"
_TAKE = re.compile(
    r"\b(?:live|vivo|directo|public|concert|bbc|\w*mix(?:ed)?|rmx|edit|re(?:work|fix|prise|mode|make|dux|boot|edit)\w*|re-\w+"
    r"|re(?:record|imagin|visit)\w*|record(?:ed|ing)|acc?ousti\w+|acustic\w|unplugged|stripped"
    r"|instrumental|a ?cc?app?ella|demo|dub|cover|karaoke|vers(?:i\w+|ao)|ver|slowed|sped|speed"
    r"|nightcore|extended|vip|flip|bootleg|mashup|sessions?|take|piano|orchestra\w*|strings|lo-?fi"
    r"|solo|duet|alt|alternat\w+|cut|intro|outro|interlude|skit|medley|radio|club|spanish|english"
    r"|french|japanese|male|female|performance|commentary|part|pt|\d+)\b|^at |^[ivx]+(?:\.|$)"
)
_HARMLESS = re.compile(
    r"(?:feat|ft|featuring|with|prod|from|theme from|original motion picture)\b|&"
    r"|(?:\W|\d|and\b|th\b){,40}(?>\b(?:official|music|lyrics?|video|audio|visuali[sz]er|hd|hq|4k"
    r"|1080p|720p|bonus|track|explicit|clean|digital(?:ly)?|re-?master\w*|(?:\d+th )?anniversary"
    r"|deluxe|(?:album|single|lp|original|mono|stereo|\d{4}) (?:version|mix)|mono|stereo|\d{4}"
    r"|edition)\b(?:\W|version\b)*)+$"
)
_TAKE_OF_A_GUEST = re.compile(r"\b(?:live|(?:re)?mix|acoustic|edit|version|dub|instrumental)\b")
_BETWEEN_NAMES = re.compile(r"[;·|/()]|,(?!\d)|\s[&+x]\s|\b(?:and|feat|ft|featuring|with)\b")
_SLIGHT = frozenset(("the", "and", "dj", "a", "of", "de", "feat", "ft", "with", "remix", "mix"))
_ADDED = frozenset(
    ("uk", "us", "br", "aus", "official", "music", "band", "group", "project", "trio", "quartet",
     "quintet", "orchestra", "his", "experience")
)  # fmt: skip
_MAX_APART_MS = 10_000


def core_of(title: pl.Expr) -> pl.Expr:
    """What must be equal. Null if nothing is left."""
    core = (
        fold(title)
        .str.replace_all(_BRACKETS, " ")
        .str.replace(_TAIL, "")
        .str.replace_all(r"^\s*the\s|&|\band\b|[^\p{L}\p{N}\p{M}\s]", "")
        .str.replace_all(r"ing\b", "in")
        .str.replace_all(r"\s|\b(?:pt|part)\b", "")
    )
    return pl.when(core != "").then(core)


def clues_of(artist: pl.Expr, title: pl.Expr) -> pl.Expr:
    """The starts of the words in its credits. Two spellings with none in common differ."""
    notes = title.str.extract_all(f"{_BRACKETS}|{_TAIL}").list.join(" ")
    words = (artist + " " + notes).str.extract_all(r"[\p{L}\p{N}]+")
    return words.list.eval(pl.element().filter(~pl.element().is_in(_SLIGHT)).str.head(3))


@dataclass(frozen=True)
class Reading:
    """A spelling, with its artist and title folded."""

    artist: str
    title: str
    isrc: str | None
    duration_ms: float | None

    @cached_property
    def head(self) -> str:
        """Its core, with what `core_of` drops too freely: "Sing" is not "Sin", nor C♯ C."""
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
    def takes(self) -> set[str]:
        """The words of its notes on which take it is."""
        unknown = (n for n in self.tail if not (_HARMLESS.match(n) or self._is_credit(n)))
        return {word for note in (*filter(_is_take, self.notes), *unknown) for word in _words(note)}

    @cached_property
    def subtitles(self) -> set[str]:
        others = (note for note in self.notes if not (_is_take(note) or _HARMLESS.match(note)))
        return {word for note in others for word in _words(note)} - self.credited

    @cached_property
    def acts(self) -> list[list[str]]:
        """The words of each name in its credit, the lead first."""
        return _names(re.sub(r"\s-\stopic$|vevo$", "", self.artist))

    @cached_property
    def billed(self) -> list[list[str]]:
        """Its acts without the featured ones, who may have recorded the song themselves too."""
        return _names(re.split(r"\s(?:feat|ft|featuring)\b", self.artist)[0])

    @cached_property
    def guests(self) -> list[list[str]]:
        credits = (re.match(r"(?:feat|ft|featuring|with)\b(.*)", note) for note in self.notes)
        return [name for credit in credits if credit for name in _names(credit[1])]

    @cached_property
    def credited(self) -> set[str]:
        return set[str]().union(*self.acts, *self.guests)

    def _is_credit(self, note: str) -> bool:
        """ "Better - SG Lewis x Clairo" only repeats a credit."""
        return bool(re.search(" [x&] ", note)) and any(name in self.acts for name in _names(note))


def resemblance(one: Reading, other: Reading) -> float:
    """For spellings with equal cores: 0 if they differ, and otherwise higher for closer ones."""
    if one.isrc and other.isrc and one.isrc.upper() != other.isrc.upper():
        return 0
    if (
        one.duration_ms
        and other.duration_ms
        and abs(one.duration_ms - other.duration_ms) > _MAX_APART_MS
    ):
        return 0
    if one.head != other.head:
        return 0
    first, second = one.subtitles - other.credited, other.subtitles - one.credited
    if not (first <= second or second <= first) or not _same_take(one.takes, other.takes):
        return 0
    if not same_act(one, other):
        return 0
    return 1 + ratio(f"{one.artist} {one.title}", f"{other.artist} {other.title}")


def _notes(texts: list[str]) -> list[str]:
    parts = (note.strip() for text in texts for note in re.split(r"(?:^|\s)[-–—|/]\s|^:|;", text))
    return list(filter(None, parts))


def _is_take(note: str) -> bool:
    if re.match(r"(?:feat|ft|featuring|with|from)\b", note):
        return bool(_TAKE_OF_A_GUEST.search(note))
    # A single word, or another script, names a take more often than it is a subtitle.
    return bool(
        _TAKE.search(note) or not re.search(r"[a-z]\W+[a-z]", note)
    ) and not _HARMLESS.match(note)


def _same_take(one: set[str], other: set[str]) -> bool:
    def worded(words: set[str]) -> set[str]:
        return {"remix" if word in ("mix", "rmx") else word for word in words} - {"version", "the"}

    first, second = worded(one), worded(other)
    # A word more in a remixer's name.
    nearly = len(first & second) >= 3 and len(first ^ second) == 1
    decisive = any(_TAKE.fullmatch(word) for word in first ^ second)
    return bool(one) == bool(other) and (first == second or (nearly and not decisive))


def same_act(one: Reading, other: Reading) -> bool:
    """Whether the lead of either is the other's lead, or is in its credit, or is its remixer."""
    if one.artist == other.artist:
        return True
    if not (one.acts and other.acts):
        return False
    return _same_name(one.acts[0], other.acts[0]) or any(
        (lead in rest.billed and len(lead) + len(rest.acts[0]) > 2)
        or (lead in rest.guests and one.guests == other.guests)
        or (bool({"remix", "mix"} & rest.takes) and set(lead) == rest.takes - {"remix", "mix"})
        for lead, rest in ((one.acts[0], other), (other.acts[0], one))
    )


def _same_name(one: list[str], other: list[str]) -> bool:
    """ "Sasha Alex Sloan" is "Sasha Sloan". "Nick Drake" is not "Drake", nor "Ryan" "Bryan"."""
    if (added := _ADDED.intersection(one)) and not added & set(other) and _ADDED & set(other):
        return False  # A trio is not a quartet.
    first, second = ([word for word in name if word not in _ADDED] or name for name in (one, other))
    shorter, longer = sorted((first, second), key=len)
    has_middle = len(longer) == 3 and shorter == longer[::2]
    return has_middle or sorted(first) == sorted(second) or "".join(first) == "".join(second)


def _names(credit: str) -> list[list[str]]:
    names = (
        [word for word in _words(name) if word not in _SLIGHT]
        for name in _BETWEEN_NAMES.split(credit)
    )
    return [name for name in names if name]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"['’.]", "", text))
