"""The tables that format 4 adds."""

FORMAT_4 = """
-- A source that holds a playlist which the library has from another source.
CREATE TABLE also_in (
    playlist INTEGER NOT NULL,
    source   INTEGER NOT NULL,
    PRIMARY KEY (playlist, source)
) WITHOUT ROWID;
CREATE INDEX also_in_by_source ON also_in (source);
-- A deleted playlist that is in a saved selection. Imported again, it gets its id back.
CREATE TABLE deleted_member (id INTEGER PRIMARY KEY, digest INTEGER NOT NULL);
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
CREATE UNIQUE INDEX old_source_by_log ON old_source (log, id);
CREATE UNIQUE INDEX old_playlist_by_log ON old_playlist (log, id);
CREATE UNIQUE INDEX old_entries_by_log ON old_entries (log, playlist);
CREATE UNIQUE INDEX old_spelling_by_log ON old_spelling (log, id);
CREATE UNIQUE INDEX old_track_key_by_log ON old_track_key (log, key);
CREATE UNIQUE INDEX old_also_in_by_log ON old_also_in (log, playlist, source);
CREATE UNIQUE INDEX old_artist_genre_by_log ON old_artist_genre (log, artist, genre);
UPDATE source SET own = 0 WHERE own ISNULL AND name LIKE 'mpd.slice.%';
"""
