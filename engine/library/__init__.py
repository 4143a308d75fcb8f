"""Playlists, tracks, track identity and the store that holds them."""
