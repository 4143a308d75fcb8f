"""Dialogs for importing playlists, and for the library's sources and history."""
