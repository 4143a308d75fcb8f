"""The library's tables, as one schema migration for each format version."""

import sqlite3

_FORMAT_1 = """
CREATE TABLE source (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,
    location  TEXT NOT NULL,
    digest    INTEGER NOT NULL,  -- of its playlists, whatever the file format
    ordered   INTEGER NOT NULL,  -- as the file suggests
    marked    INTEGER,           -- as a person says, which wins
    simulated INTEGER NOT NULL
);

CREATE TABLE playlist (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    source     INTEGER NOT NULL REFERENCES source,
    source_id  TEXT,             -- the id that its file gave it
    name       TEXT NOT NULL COLLATE NOCASE,
    owner      TEXT,
    genre      TEXT,
    length     INTEGER NOT NULL,
    service_id TEXT,             -- source_id in standard form, if it is a service's
    digest     INTEGER NOT NULL, -- of its id, name and entries as written
    revision   INTEGER NOT NULL  -- rises with each change to the library
);
CREATE INDEX playlist_by_source ON playlist (source);
CREATE INDEX playlist_by_source_id ON playlist (source_id);
CREATE INDEX playlist_by_service_id ON playlist (service_id) WHERE service_id IS NOT NULL;
CREATE INDEX playlist_by_name ON playlist (name);
CREATE INDEX playlist_by_length ON playlist (length);
CREATE INDEX playlist_by_digest ON playlist (digest);
CREATE INDEX playlist_by_revision ON playlist (revision);

CREATE TABLE entries (
    playlist  INTEGER PRIMARY KEY REFERENCES playlist,
    spellings BLOB NOT NULL      -- spelling ids in playing order, little-endian int32
);

-- One way in which a track was written. Spellings with the same `track` are the same song.
CREATE TABLE spelling (
    id          INTEGER PRIMARY KEY,
    digest      INTEGER NOT NULL UNIQUE,
    track       INTEGER,         -- null for placeholders, which match nothing
    artist_key  INTEGER,
    artist      TEXT,
    title       TEXT,
    track_id    TEXT,
    isrc        TEXT,
    album       TEXT,
    released    TEXT,
    genre       TEXT,
    path        TEXT,
    duration_ms TEXT,
    tempo       TEXT,
    energy      TEXT
);
CREATE INDEX spelling_by_track ON spelling (track);

-- The digest of an id, an ISRC or a normalised name, and the first spelling that had it.
CREATE TABLE track_key (
    key      INTEGER PRIMARY KEY,
    spelling INTEGER NOT NULL REFERENCES spelling
);

CREATE VIRTUAL TABLE playlist_words USING fts5 (
    name, prefix = '1 2 3', tokenize = 'unicode61 remove_diacritics 2'
);
"""
_FORMAT_2 = """
ALTER TABLE source ADD COLUMN own INTEGER;

CREATE TABLE artist_genre (
    artist TEXT NOT NULL,        -- both as an imported table wrote them
    genre  TEXT NOT NULL,
    PRIMARY KEY (artist, genre)
) WITHOUT ROWID;

CREATE TABLE genre_choice (genre_set TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO genre_choice VALUES ('default', 0);

-- Each blob is a list of ids, little-endian int32.
CREATE TABLE genre_correction (genre TEXT PRIMARY KEY, spellings BLOB NOT NULL);
CREATE TABLE selection (name TEXT PRIMARY KEY COLLATE NOCASE, playlists BLOB NOT NULL);
CREATE TABLE region_name (name TEXT UNIQUE, sample BLOB NOT NULL, playlists INTEGER NOT NULL);
"""
_FORMAT_3 = """
-- The revision at which a source was last removed.
CREATE TABLE removal (revision INTEGER NOT NULL);
INSERT INTO removal VALUES (0);

-- When its file was last changed, in seconds since 1970. Null if it came from no file.
ALTER TABLE source ADD COLUMN saved INTEGER;
UPDATE source SET saved = 0 WHERE NOT simulated;

-- The digest of its base title: the title without any notes.
ALTER TABLE spelling ADD COLUMN core INTEGER;
CREATE INDEX spelling_by_core ON spelling (core) WHERE core NOTNULL;
CREATE INDEX spelling_by_artist ON spelling (artist_key) WHERE artist_key NOTNULL;
"""
_FORMAT_4 = """
CREATE INDEX spelling_by_path ON spelling (path COLLATE NOCASE) WHERE path NOTNULL;

-- A source that holds a playlist which the library has from another source.
CREATE TABLE also_in (
    playlist INTEGER NOT NULL,
    source   INTEGER NOT NULL,
    PRIMARY KEY (playlist, source)
) WITHOUT ROWID;
CREATE INDEX also_in_by_source ON also_in (source);
-- A deleted playlist that is in a saved selection. Imported again, it gets its id back.
-- One that was merged into another has that one's id for a digest.
CREATE TABLE deleted_member (id INTEGER PRIMARY KEY, digest INTEGER NOT NULL);
-- A source that has a row here is a listening history, and its playlists are sessions.
CREATE TABLE plays (
    source    INTEGER PRIMARY KEY REFERENCES source,
    times     BLOB NOT NULL,     -- rising seconds since 1970, little-endian int64
    spellings BLOB NOT NULL      -- what was started at each, little-endian int32
);
CREATE TABLE rejection (artist TEXT NOT NULL, title TEXT NOT NULL, UNIQUE (artist, title));
CREATE TABLE change (
    id            INTEGER PRIMARY KEY,
    description   TEXT NOT NULL,
    time          INTEGER NOT NULL, -- in seconds since 1970
    undone        INTEGER NOT NULL,
    log           INTEGER NOT NULL, -- its rows in the old_ tables, which reverse it
    last_playlist INTEGER NOT NULL, -- rows with higher ids were added by it, and are not logged
    last_spelling INTEGER NOT NULL
);
-- Rows as they were before a change. One that did not exist has only its key.
CREATE TABLE old_source AS SELECT 0 AS log, 0 AS existed, * FROM source WHERE 0;
CREATE TABLE old_playlist AS SELECT 0 AS log, 0 AS existed, * FROM playlist WHERE 0;
CREATE TABLE old_entries AS SELECT 0 AS log, 0 AS existed, * FROM entries WHERE 0;
CREATE TABLE old_spelling AS SELECT 0 AS log, 0 AS existed, * FROM spelling WHERE 0;
CREATE TABLE old_track_key AS SELECT 0 AS log, 0 AS existed, * FROM track_key WHERE 0;
CREATE TABLE old_also_in AS SELECT 0 AS log, 0 AS existed, * FROM also_in WHERE 0;
CREATE TABLE old_artist_genre AS SELECT 0 AS log, 0 AS existed, * FROM artist_genre WHERE 0;
CREATE TABLE old_plays AS SELECT 0 AS log, 0 AS existed, * FROM plays WHERE 0;
CREATE UNIQUE INDEX old_source_by_log ON old_source (log, id);
CREATE UNIQUE INDEX old_playlist_by_log ON old_playlist (log, id);
CREATE UNIQUE INDEX old_entries_by_log ON old_entries (log, playlist);
CREATE UNIQUE INDEX old_spelling_by_log ON old_spelling (log, id);
CREATE UNIQUE INDEX old_track_key_by_log ON old_track_key (log, key);
CREATE UNIQUE INDEX old_also_in_by_log ON old_also_in (log, playlist, source);
CREATE UNIQUE INDEX old_artist_genre_by_log ON old_artist_genre (log, artist, genre);
CREATE UNIQUE INDEX old_plays_by_log ON old_plays (log, source);
UPDATE source SET own = 0 WHERE own ISNULL AND name LIKE 'mpd.slice.%';
"""
# A released migration never changes. A new library runs them all, an older one those it lacks.
_MIGRATIONS = (_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4)
FORMAT_VERSION = len(_MIGRATIONS)


def migrate(db: sqlite3.Connection, stored: int) -> None:
    """Brings a library from format `stored` (0 if blank) to the current one, in a transaction."""
    for statement in "".join(_MIGRATIONS[stored:]).split(";\n"):
        db.execute(statement)
    if 0 < stored < 3:
        from engine.library.identity import fill_base_title_keys

        fill_base_title_keys(db)
    if 0 < stored < 4:
        from engine.library.identity import migrate_tracks

        migrate_tracks(db)
        # Their atlases took an estimated tempo before a given one.
        db.execute(
            """UPDATE genre_choice SET revision = revision + 1
               WHERE EXISTS (SELECT 1 FROM source WHERE location = 'playscape:music')"""
        )
