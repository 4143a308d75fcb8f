"""The library: playlists, tracks and sources in SQLite, with importing, dedup and undo."""
