"""Questions about playlists, and their explanations."""
