"""The thesis's crawl (section 7.1.1): search for playlists by terms, and fetch each that turns up.

A day's quota pays for a few hundred searches, so a crawl spans days. All of its state is in the
store, and changes with each page. Terms are searched round-robin, so a crawl that is stopped early
has some results for every term.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.errors import PlayscapeError
from engine.library import transaction
from engine.progress import Progress, Report
from engine.sources.spotify.store import SpotifyStore
from engine.sources.spotify.terms import DEFAULT_PER_TERM, MAX_PER_TERM, MAX_TERMS

if TYPE_CHECKING:
    from engine.sources.spotify.fetching import Fetcher

LENGTHS = range(10, 5001)
"""The thesis keeps only playlists of these lengths, so others are not worth any quota."""

_MAX_LENGTH = 200
_UNFINISHED = "NOT ended AND searched < wanted"


@dataclass(frozen=True)
class CrawlPlan:
    terms: list[str]
    per_term: int
    """How many search results to take for each."""
    done: float | None
    """The share of those results that it has processed. None if it was never started."""


def load_plan(store: SpotifyStore) -> CrawlPlan:
    """The stored plan. By default, as in the thesis, the terms are the names of genres."""
    query = "SELECT text, wanted FROM term WHERE wanted ORDER BY rowid"
    if terms := dict(store.db.execute(query)):
        return CrawlPlan(list(terms), max(terms.values()), _share_done(store))
    from engine.knowledge import GENRES

    return CrawlPlan(_normalise_terms(GENRES), DEFAULT_PER_TERM, None)


def set_plan(store: SpotifyStore, terms: Iterable[str] | None, per_term: int | None) -> None:
    """None keeps the previous value. A term that was searched before resumes where it stopped."""
    previous = load_plan(store)
    terms = previous.terms if terms is None else _normalise_terms(terms)
    per_term = previous.per_term if per_term is None else per_term
    if not 1 <= per_term <= MAX_PER_TERM:
        raise PlayscapeError(f"Spotify gives from 1 to {MAX_PER_TERM:,} playlists for a term")
    if not 1 <= len(terms) <= MAX_TERMS or max(map(len, terms)) > _MAX_LENGTH:
        raise PlayscapeError(
            f"Give from 1 to {MAX_TERMS:,} search terms, of up to {_MAX_LENGTH} characters each"
        )
    with transaction(store.db):
        store.db.execute("UPDATE term SET wanted = 0")
        store.db.executemany(
            """INSERT INTO term (text, wanted) VALUES (?1, ?2)
               ON CONFLICT (text) DO UPDATE SET wanted = ?2""",
            [(term, per_term) for term in terms],
        )


def crawl(fetcher: "Fetcher", report: Report) -> None:
    """Alternates between fetching the pending results and searching one more page."""
    db, deferred = fetcher.store.db, set()
    while True:
        report(Progress("Crawling Spotify", _share_done(fetcher.store)))
        for id, metadata in db.execute("SELECT * FROM lead WHERE heading NOTNULL").fetchall():
            if id not in deferred and fetcher.fetch_playlist(json.loads(metadata), "crawl"):
                db.execute("UPDATE lead SET heading = NULL WHERE id = ?", (id,))
            else:
                deferred.add(id)
        query = f"SELECT text, searched, wanted FROM term WHERE {_UNFINISHED}"
        if not (next_term := db.execute(f"{query} ORDER BY searched, rowid LIMIT 1").fetchone()):
            return
        _search(fetcher, *next_term)


def _search(fetcher: "Fetcher", term: str, offset: int, wanted: int) -> None:
    db = fetcher.store.db
    results, has_more = fetcher.api.search(term, "playlist", offset)
    batch = results[: wanted - offset]
    with transaction(db):
        for metadata in filter(None, batch):
            length = (metadata.get("items") or metadata.get("tracks") or {}).get("total")
            usable = length is None or length in LENGTHS
            row = metadata["id"], json.dumps(metadata) if usable else None
            if db.execute("INSERT OR IGNORE INTO lead VALUES (?, ?)", row).rowcount:
                fetcher.result.out_of_range += not usable
        ended = not results or (not has_more and batch == results)
        db.execute(
            "UPDATE term SET searched = ?, ended = ? WHERE text = ?",
            (offset + len(batch), ended, term),
        )


def _share_done(store: SpotifyStore) -> float:
    [[done, wanted]] = store.db.execute(
        f"SELECT sum(iif({_UNFINISHED}, searched, wanted)), sum(wanted) FROM term"
    )
    [[pending]] = store.db.execute("SELECT count(*) FROM lead WHERE heading NOTNULL")
    return max(0.0, (done - pending) / wanted)


def _normalise_terms(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(term.lower().split()) for term in terms))))
