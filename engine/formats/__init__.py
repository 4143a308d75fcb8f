"""Playlist files. Each format has a module, and `reading` picks it."""
