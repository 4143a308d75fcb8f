"""Autocompletion of the field or value at a query's cursor."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.atlas import Atlas
from engine.features import fold_text
from engine.knowledge import FINE_GENRES, genre_label
from engine.query import occurrences
from engine.query.filters import TRENDS
from engine.query.parser import FIELDS, MAX_QUERY_LENGTH, Term, parse_query

_MAX_VALUES = 8
_EXAMPLES = {
    "length": ("~50", "<20", ">100", "40..60"),
    "tempo": (*TRENDS, "~120", "<90"),
    "energy": ("low", "high", "~50"),
    "year": tuple(f"{decade}s" for decade in range(1960, 2030, 10)),
}


@dataclass(frozen=True)
class Completion:
    text: str
    start: int
    """`text` replaces the query from here to the cursor."""
    meaning: str = ""


def complete(atlas: Atlas, query: str, cursor: int | None = None) -> list[Completion]:
    prefix = query[:cursor]
    terms = parse_query(prefix, unfinished=True) if len(prefix) <= MAX_QUERY_LENGTH else []
    if not terms or terms[-1].quoted or terms[-1].end < len(prefix):
        return []
    # The plain words before the cursor may be the rest of a value, or of a name.
    term = last = terms.pop()
    while terms and not (term.field or term.negated or terms[-1].quoted):
        term = terms.pop().joined(term)
    sign, word = "-" * term.negated, last.value.lower()
    fields = [
        Completion(f"{'-' * last.negated}{field}:", last.start, meaning)
        for field, meaning in FIELDS.items()
        if not last.field and len(word) > 1 and field.startswith(word)
    ]
    kinds = [term.field] if term.field else ["artist", "track"] if len(term.value) > 2 else []
    values = [
        Completion(f"{sign}{Term(kind, value)}", term.start)
        for kind in kinds
        for value in list(_values(atlas, kind, term.value))[: _MAX_VALUES if term.field else 3]
    ]
    return [each for each in fields + values if each.text != prefix[each.start :]]


def _values(atlas: Atlas, field: str, prefix: str) -> Iterable[str]:
    library = atlas.library
    if field in ("artist", "track"):
        key = occurrences.name_keys(prefix)[0][field == "track"]
        counts = Counter[str]()
        for facts in atlas.facts if key else ():
            index = facts.artists if field == "artist" else facts.titles
            counts.update(dict(index.starting_with(key or "", _MAX_VALUES)))
        return (name for name, _ in counts.most_common())
    if field in ("like", "name"):
        names = [playlist.name for playlist in library.search(prefix, 100) if playlist.name]
        return dict.fromkeys(["this"] * (field == "like" and "this".startswith(prefix)) + names)
    choices: Iterable[str] = _EXAMPLES.get(field, ())
    if field == "genre":
        present = sum(np.diff(facts.fine_genres.offsets) for facts in atlas.facts)
        fine = (genre_label(FINE_GENRES[genre]) for genre in np.flatnonzero(present))
        choices = dict.fromkeys([*atlas.genres, *fine])
    elif field == "region":
        choices = atlas.region_names()
    elif field == "source":
        choices = ["mine", *(source.name for source in library.sources())]
    elif field == "in":
        choices = library.notes.selections()
    return (choice for choice in choices if f" {fold_text(prefix)}" in f" {fold_text(choice)}")
