"""Brings playlists from the internet, when a person asks."""
