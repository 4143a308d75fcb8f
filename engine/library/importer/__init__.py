"""Imports playlists: `files` runs an import, `plan` finds what is new, and `write` stores it."""
