"""Parses a query into terms. Whatever is not `field:value` with a known field is ordinary text."""

import re
from dataclasses import dataclass, replace

from engine.errors import PlayscapeError

MAX_QUERY_LENGTH = 2000
FIELDS = {
    "like": "Near a playlist, saved selection or region",
    "artist": "Has a track by this artist",
    "track": "Has this track",
    "genre": "Has a share of this genre",
    "length": "Has so many tracks",
    "tempo": "Rises, falls, or has this typical tempo",
    "energy": "Has this typical energy, from 0 to 100",
    "year": "Has music from these years",
    "name": "Has these words in its name",
    "source": "Came from this source",
    "region": "Lies in this region",
    "in": "Is in this saved selection",
}
_SYNONYMS = {"song": "track", "title": "track", "tracks": "length", "bpm": "tempo", "era": "year"}

_FIELD = re.compile(
    rf"(?i)\(*([-−+]?)({'|'.join([*FIELDS, *_SYNONYMS])})(?:[:：]|(?=\s*[<>=~≥≤]))\s*", re.ASCII
)
_QUOTED = re.compile(
    r'"((?:\\.|[^"\\])*)"|[“„«「]([^“”»」"]*)[“”»」"]|\'((?:\S.*?)?)\'(?=\s|$)', re.S
)
_WORD = re.compile(r"\S+")


class QueryError(PlayscapeError):
    """A bad query. `start` and `end` are the offsets of the fault in its text."""

    def __init__(self, cause: str, start: int, end: int) -> None:
        super().__init__(f"{cause} (at character {start + 1})")
        self.cause, self.start, self.end = cause, start, end


@dataclass(frozen=True)
class Term:
    field: str
    """Empty for ordinary text."""
    value: str
    negated: bool = False
    quoted: bool = False
    start: int = 0
    value_start: int = 0
    end: int = 0

    def __str__(self) -> str:
        return "-" * self.negated + f"{self.field}:" * bool(self.field) + quote_value(self.value)

    def error(self, cause: str) -> QueryError:
        return QueryError(cause, self.value_start if self.value else self.start, self.end)

    def joined(self, word: "Term") -> "Term":
        return replace(self, value=f"{self.value} {word.value}", end=word.end)


def quote_value(value: str) -> str:
    """Quotes and escapes a value where needed, so that it parses back unchanged."""
    if re.fullmatch(r"[\w<>=~][\w<>=~.%&-]*", value):
        return value
    return '"' + re.sub(r'(["\\])', r"\\\1", value) + '"'


def parse_query(text: str, *, unfinished: bool = False) -> list[Term]:
    """For example, `-genre:rock "road trip"` gives a negated genre term and a quoted text term.

    With `unfinished`, the last value may be empty, or lack its closing quote.
    """
    if len(text) > MAX_QUERY_LENGTH:
        cause = f"A query may have at most {MAX_QUERY_LENGTH:,} characters"
        raise QueryError(cause, MAX_QUERY_LENGTH, len(text))
    text, terms, offset = text.encode(errors="replace").decode(), [], 0
    while word := _WORD.search(text, offset):
        start = word.start()
        if field := _FIELD.match(text, start):
            name = _SYNONYMS.get(field[2].lower(), field[2].lower())
            term = Term(name, "", field[1] in ("-", "−"), False, start, field.end(), field.end())
            term = _with_value(term, text, unfinished)
        elif re.match(r'[-−](?:[^\W\d]|["“])', word[0]):
            term = Term("", word[0][1:], True, False, start, start + 1, word.end())
            term = _with_quoted(term, text) or term
        else:
            term = Term("", word[0], False, False, start, start, word.end())
            term = _with_quoted(term, text) or term
        terms.append(term)
        offset = term.end
    return terms


def _with_value(term: Term, text: str, unfinished: bool) -> Term:
    if quoted := _with_quoted(term, text):
        return quoted
    rest = text[term.value_start :]
    if rest.startswith(tuple('"“„«「')):
        if unfinished:
            return replace(term, value=rest[1:], end=len(text))
        raise QueryError("This quote is not closed", term.value_start, len(text))
    word = _WORD.match(rest)
    spaced = text[term.value_start - 1].isspace()
    if word and not (spaced and _FIELD.match(rest)):
        return replace(term, value=_strip_punctuation(word[0]), end=term.value_start + word.end())
    if unfinished:
        return term
    raise term.error(f"{term.field}: needs a value")


def _with_quoted(term: Term, text: str) -> Term | None:
    """Reads a quoted value and any suffix, as in `genre:"hip hop">50%`. None if it is unquoted."""
    if not (quoted := _QUOTED.match(text, term.value_start)):
        return None
    inner = quoted[quoted.lastindex or 1]
    if quoted[1]:
        inner = re.sub(r'\\(["\\])', r"\1", inner)
    after = _WORD.match(text, quoted.end())
    value, end = (
        (inner + _strip_punctuation(after[0], ""), after.end()) if after else (inner, quoted.end())
    )
    return replace(term, value=value, quoted=True, end=end)


def _strip_punctuation(word: str, if_empty: str | None = None) -> str:
    """Drops the comma or bracket that ends a term in `(genre:rock, length:50)`."""
    return word.rstrip(",;" if "(" in word else ",;)") or (word if if_empty is None else if_empty)
