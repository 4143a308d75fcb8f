"""Saves a playlist to the account exactly once, however often it is retried.

Spotify's writes are not idempotent, and one whose response is lost may still have happened. So a
write-ahead journal records the account's state before each write. The next attempt, in this run or
a later one, compares that with the account to learn whether the write arrived.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

import polars as pl

from engine.errors import PlayscapeError
from engine.formats import id_at
from engine.library import Track, with_keys
from engine.progress import Progress, Report
from engine.sources.spotify.api import ADD_BATCH_SIZE, Api, with_retries
from engine.sources.spotify.fetching import artists_of
from engine.sources.spotify.store import SpotifyStore

_MAX_QUERY_LENGTH = 200
_NAME_KEYS = ("artist_key", "title_key")


@dataclass(frozen=True)
class SaveReport:
    url: str
    tracks: int
    missing: list[Track]
    """Those that Spotify does not have under their ISRC, or their artist and title."""
    was_there: bool
    """Whether an earlier save had already done it all."""


@dataclass
class _Journal:
    """Stored as JSON under these field names."""

    uris: list[str | None] = field(default_factory=list)
    """For each track looked up so far, its URI or None."""
    namesakes: list[str] | None = None
    """The account's playlists of this name, before a creation whose outcome is not known."""
    playlist: str | None = None
    added: int = 0
    length: int | None = None
    """The playlist's length, before an addition whose outcome is not known."""


class PlaylistSaver:
    def __init__(self, api: Api, store: SpotifyStore, name: str, tracks: Sequence[Track]) -> None:
        self._api, self._db, self._name, self._tracks = api, store.db, name, tracks
        self._user = store.account.user_id
        # A track may gain an id or an ISRC from one save to the next.
        request = [self._user, name, [(t.artist, t.title or _uri_of(t)) for t in tracks]]
        self._key = hashlib.sha256(json.dumps(request).encode()).hexdigest()
        row = self._db.execute("SELECT progress FROM save WHERE key = ?", (self._key,)).fetchone()
        self._journal = _Journal(**json.loads(row[0])) if row else _Journal()

    def run(self, public: bool, report: Report) -> SaveReport:
        journal = self._journal
        for track in self._tracks[len(journal.uris) :]:
            report(Progress("Finding the tracks", 0.8 * len(journal.uris) / len(self._tracks)))
            journal.uris.append(_uri_of(track) or self._look_up(track))
        if not (uris := [uri for uri in journal.uris if uri]):
            self._db.execute("DELETE FROM save WHERE key = ?", (self._key,))
            raise PlayscapeError("Spotify has none of these tracks, so no playlist was made")

        playlist = with_retries(lambda: self._create(public))
        was_there = journal.added == len(uris)
        while journal.added < len(uris):
            report(Progress("Adding the tracks", 0.8 + 0.2 * journal.added / len(uris)))
            with_retries(lambda: self._add(playlist, uris))
        missing = [track for track, uri in zip(self._tracks, journal.uris, strict=True) if not uri]
        url = f"https://open.spotify.com/playlist/{playlist}"
        return SaveReport(url, len(uris), missing, was_there)

    def _look_up(self, track: Track) -> str | None:
        self._save_journal()  # The quota may end at any search.
        if track.isrc:
            isrc = "".join(filter(str.isalnum, track.isrc))
            for found in filter(None, self._api.search(f"isrc:{isrc}", "track")[0]):
                return str(found["uri"])
        if not (track.artist and track.title):
            return None
        query = f"{track.artist.partition(';')[0]} {track.title}"[:_MAX_QUERY_LENGTH]
        results = filter(None, self._api.search(query, "track")[0])
        # A search always finds something. Accept only the same normalised artist and title.
        rows: list[tuple[str | None, ...]] = [(None, track.artist, track.title, None)]
        for found in results:
            names = artists_of(found)
            credits = (*names, ", ".join(names), " & ".join(names))
            rows += [(found["uri"], credit, found["name"], None) for credit in credits]
        schema = dict.fromkeys(("uri", "artist", "title", "album"), pl.String)
        keyed = with_keys(pl.DataFrame(rows, schema, orient="row"))
        same = keyed.filter(pl.col(key) == pl.col(key).first() for key in _NAME_KEYS)
        return next(iter(same["uri"].drop_nulls()), None)

    def _create(self, public: bool) -> str:
        journal, existing = self._journal, self._api.my_playlists()
        if journal.playlist and journal.playlist in (playlist["id"] for playlist in existing):
            return journal.playlist
        owned = (playlist for playlist in existing if playlist["owner"]["id"] == self._user)
        namesakes = [playlist["id"] for playlist in owned if playlist["name"] == self._name]
        new = set() if journal.namesakes is None else set(namesakes) - set(journal.namesakes)
        id = next((id for id in new if self._api.length(id) == 0), None)
        if id is None:
            journal.namesakes, journal.playlist = namesakes, None
            self._save_journal()
            id = self._api.create(self._name, public)
        journal.namesakes, journal.playlist, journal.added, journal.length = None, id, 0, None
        self._save_journal()
        return id

    def _add(self, playlist: str, uris: list[str]) -> None:
        journal, length = self._journal, self._api.length(playlist)
        batch = uris[journal.added : journal.added + ADD_BATCH_SIZE]
        if journal.length is None or length < journal.length + len(batch):
            journal.length = length
            self._save_journal()
            self._api.append(playlist, batch)
        journal.added, journal.length = journal.added + len(batch), None
        self._save_journal()

    def _save_journal(self) -> None:
        progress = json.dumps(asdict(self._journal))
        self._db.execute("INSERT OR REPLACE INTO save VALUES (?, ?)", (self._key, progress))


def _uri_of(track: Track) -> str | None:
    ids = filter(None, map(id_at, track.source_ids))
    return next((id for id in ids if id.startswith("spotify:")), None)
