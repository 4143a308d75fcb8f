"""Makes playlists."""
