"""Commands that import, list, change and export the playlists of a library."""
