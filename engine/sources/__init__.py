"""Where playlists come from, other than files."""
