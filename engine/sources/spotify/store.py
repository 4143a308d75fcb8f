"""An SQLite file for all that Spotify's API gave. No model reads it, and it holds no token."""

import json
import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from engine.errors import PlayscapeError
from engine.library import Track, transaction
from engine.sources.spotify.terms import DEFAULT_PORT, parse_playlist_id

FORMAT_VERSION = 1

Origin = Literal["yours", "link", "crawl"]
ORIGINS: tuple[Origin, ...] = ("yours", "link", "crawl")
"""A playlist that came in several ways counts as the earliest of these."""

Entry = dict[str, Any]
"""A track, under the names of `TRACK_COLUMNS`."""

_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS account (id INTEGER PRIMARY KEY CHECK (id = 1), fields TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS playlist (
    id       TEXT PRIMARY KEY,
    name     TEXT NOT NULL,
    owner    TEXT,
    length   INTEGER NOT NULL,
    origin   TEXT NOT NULL,
    snapshot TEXT,            -- Spotify's name for this version
    entries  TEXT NOT NULL    -- JSON
);

-- A crawl's search terms, and the playlists that they have turned up.
CREATE TABLE IF NOT EXISTS term (
    text     TEXT PRIMARY KEY,
    wanted   INTEGER NOT NULL,
    searched INTEGER NOT NULL DEFAULT 0,
    ended    INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS lead (id TEXT PRIMARY KEY, heading TEXT);  -- null once followed
CREATE INDEX IF NOT EXISTS open_lead ON lead (id) WHERE heading NOTNULL;

-- How far each save to the account has come.
CREATE TABLE IF NOT EXISTS save (key TEXT PRIMARY KEY, progress TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_SELECT_PLAYLISTS = "SELECT id, name, owner, length, origin FROM playlist"


@dataclass(frozen=True)
class Account:
    """The connection's settings, stored as JSON under these field names."""

    client_id: str = ""
    port: int = DEFAULT_PORT
    user_id: str | None = None
    """None unless connected."""
    user_name: str | None = None
    analyse: bool = False
    analysed_since: int | None = None
    """The library's revision when it first got any of these playlists."""
    quota_until: float = 0.0
    """When a crawl that used up the day's quota may go on, in seconds since 1970."""
    vault: str = field(default_factory=lambda: f"Spotify {secrets.token_hex(8)}")
    """The name of its token in the keyring."""


@dataclass(frozen=True)
class FetchedPlaylist:
    """A playlist that came through the API."""

    id: str
    name: str
    owner: str | None
    length: int
    origin: Origin


class SpotifyStore:
    def __init__(self, file: Path) -> None:
        try:
            self.db = sqlite3.connect(file, timeout=30, isolation_level=None)
            [[version]] = self.db.execute("PRAGMA user_version")
            if version == 0:
                self.db.executescript(_TABLES)
        except sqlite3.Error as error:
            raise PlayscapeError(f"Cannot open {file}: {error}") from error
        if version > FORMAT_VERSION:
            raise PlayscapeError(f"{file} is from a newer Playscape. Upgrade Playscape to open it.")
        self.db.execute("PRAGMA secure_delete = ON")
        if not self.db.execute("SELECT 1 FROM account").fetchone():
            first = json.dumps(asdict(Account()))
            self.db.execute("INSERT OR IGNORE INTO account VALUES (1, ?)", (first,))

    @property
    def account(self) -> Account:
        return Account(**json.loads(self.db.execute("SELECT fields FROM account").fetchone()[0]))

    def update(self, **changes: Any) -> None:
        fields = json.dumps(asdict(replace(self.account, **changes)))
        self.db.execute("UPDATE account SET fields = ?", (fields,))

    def __len__(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM playlist").fetchone()[0])

    def playlists(self) -> list[FetchedPlaylist]:
        """The user's own come first."""
        fetched = [
            FetchedPlaylist(*row) for row in self.db.execute(f"{_SELECT_PLAYLISTS} ORDER BY rowid")
        ]
        return sorted(fetched, key=lambda playlist: ORIGINS.index(playlist.origin))

    def find(self, id_or_name: str) -> FetchedPlaylist:
        id = parse_playlist_id(id_or_name) or id_or_name
        query = f"{_SELECT_PLAYLISTS} WHERE id = ? OR name = ? COLLATE NOCASE"
        match self.db.execute(query, (id, id_or_name)).fetchall():
            case [row]:
                return FetchedPlaylist(*row)
            case []:
                raise PlayscapeError(f"No fetched playlist has the id or name {id_or_name!r}")
            case rows:
                ids = ", ".join(row[0] for row in rows[:8])
                raise PlayscapeError(f"Several are called {id_or_name!r}. Give an id: {ids}")

    def tracks(self, playlist: FetchedPlaylist) -> list[Track]:
        [[entries]] = self.db.execute("SELECT entries FROM playlist WHERE id = ?", (playlist.id,))
        return [track_of(entry) for entry in json.loads(entries)]

    def contents(self, origin: Origin) -> Iterator[tuple[FetchedPlaylist, list[Entry]]]:
        query = "SELECT id, name, owner, length, origin, entries FROM playlist WHERE origin = ?"
        for *metadata, entries in self.db.execute(f"{query} ORDER BY rowid", (origin,)):
            yield FetchedPlaylist(*metadata), json.loads(entries)

    def record_origin(self, id: str, origin: Origin) -> tuple[Origin, str | None]:
        """Records another origin for a playlist. Returns the one that counts, and its snapshot."""
        query = "SELECT origin, snapshot FROM playlist WHERE id = ?"
        previous, snapshot = self.db.execute(query, (id,)).fetchone() or (origin, None)
        if (origin := min(origin, previous, key=ORIGINS.index)) != previous:
            self.db.execute("UPDATE playlist SET origin = ? WHERE id = ?", (origin, id))
        return origin, snapshot

    def put(self, playlist: FetchedPlaylist, snapshot: str | None, entries: list[Entry]) -> None:
        self.db.execute(
            """INSERT INTO playlist VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
               (name, length, snapshot, entries) =
               (excluded.name, excluded.length, excluded.snapshot, excluded.entries)""",
            (*astuple(playlist), snapshot, json.dumps(entries)),
        )

    def counts(self) -> Counter[Origin]:
        return Counter(dict(self.db.execute("SELECT origin, count(*) FROM playlist GROUP BY 1")))

    def erase(self) -> None:
        """Deletes everything but the `Account`."""
        with transaction(self.db):
            for table in ("playlist", "term", "lead", "save"):
                self.db.execute(f"DELETE FROM {table}")
        self.db.execute("VACUUM")


def track_of(entry: Entry) -> Track:
    ids = (entry["track_id"],) if entry["track_id"] else ()
    return Track(
        entry["artist"], entry["title"], ids, None, entry["album"], None, None,
        isrc=entry["isrc"], duration_ms=entry["duration_ms"],
    )  # fmt: skip
