"""The thesis's crawl (section 7.1.1): search for playlists by terms, and fetch each that turns up.

A day's quota pays for a few hundred searches, so a crawl spans days. All of its state is in the
store, and changes with each page. Terms take turns, so a crawl that is stopped early has some of
every term and not all of the first.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.errors import PlayscapeError
from engine.library.schema import transaction
from engine.progress import Progress, Report
from engine.sources.spotify.store import Store
from engine.sources.spotify.terms import DEFAULT_PER_TERM, MAX_PER_TERM, MAX_TERMS

if TYPE_CHECKING:
    from engine.sources.spotify.fetching import Fetcher

LENGTHS = range(10, 5001)
"""The thesis keeps only these, so others are not worth any quota."""

_LONGEST_TERM = 200
_UNFINISHED = "NOT ended AND searched < wanted"


@dataclass(frozen=True)
class CrawlPlan:
    terms: list[str]
    per_term: int
    """How many search results to take for each."""
    done: float | None
    """The share of those results that it has been through. None if it was never started."""


def plan_of(store: Store) -> CrawlPlan:
    """Like the thesis, a new crawl searches for the names of genres."""
    query = "SELECT text, wanted FROM term WHERE wanted ORDER BY rowid"
    if terms := dict(store.db.execute(query)):
        return CrawlPlan(list(terms), max(terms.values()), _share_done(store))
    from engine.atlas.genres import GENRES

    return CrawlPlan(_tidy(GENRES), DEFAULT_PER_TERM, None)


def set_plan(store: Store, terms: Iterable[str] | None, per_term: int | None) -> None:
    """What is not given stays as it was. A term that comes back goes on from where it stopped."""
    earlier = plan_of(store)
    terms = earlier.terms if terms is None else _tidy(terms)
    per_term = earlier.per_term if per_term is None else per_term
    if not 1 <= per_term <= MAX_PER_TERM:
        raise PlayscapeError(f"Spotify gives from 1 to {MAX_PER_TERM:,} playlists for a term")
    if not 1 <= len(terms) <= MAX_TERMS or max(map(len, terms)) > _LONGEST_TERM:
        raise PlayscapeError(
            f"Give from 1 to {MAX_TERMS:,} search terms, of up to {_LONGEST_TERM} characters each"
        )
    with transaction(store.db):
        store.db.execute("UPDATE term SET wanted = 0")
        store.db.executemany(
            """INSERT INTO term (text, wanted) VALUES (?1, ?2)
               ON CONFLICT (text) DO UPDATE SET wanted = ?2""",
            [(term, per_term) for term in terms],
        )


def crawl(fetcher: "Fetcher", report: Report) -> None:
    db, for_next_time = fetcher.store.db, set()
    while True:
        report(Progress("Crawling Spotify", _share_done(fetcher.store)))
        for id, heading in db.execute("SELECT * FROM lead WHERE heading NOTNULL").fetchall():
            if id not in for_next_time and fetcher.playlist(json.loads(heading), "crawl"):
                db.execute("UPDATE lead SET heading = NULL WHERE id = ?", (id,))
            else:
                for_next_time.add(id)
        query = f"SELECT text, searched, wanted FROM term WHERE {_UNFINISHED}"
        if not (turn := db.execute(f"{query} ORDER BY searched, rowid LIMIT 1").fetchone()):
            return
        _search(fetcher, *turn)


def _search(fetcher: "Fetcher", term: str, offset: int, wanted: int) -> None:
    db = fetcher.store.db
    results, goes_on = fetcher.api.search(term, "playlist", offset)
    taken = results[: wanted - offset]
    with transaction(db):
        for heading in filter(None, taken):
            length = (heading.get("items") or heading.get("tracks") or {}).get("total")
            usable = length is None or length in LENGTHS
            lead = heading["id"], json.dumps(heading) if usable else None
            if db.execute("INSERT OR IGNORE INTO lead VALUES (?, ?)", lead).rowcount:
                fetcher.tally.out_of_range += not usable
        ended = not results or (not goes_on and taken == results)
        db.execute(
            "UPDATE term SET searched = ?, ended = ? WHERE text = ?",
            (offset + len(taken), ended, term),
        )


def _share_done(store: Store) -> float:
    [[done, wanted]] = store.db.execute(
        f"SELECT sum(iif({_UNFINISHED}, searched, wanted)), sum(wanted) FROM term"
    )
    [[waiting]] = store.db.execute("SELECT count(*) FROM lead WHERE heading NOTNULL")
    return max(0.0, (done - waiting) / wanted)


def _tidy(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(term.lower().split()) for term in terms))))
