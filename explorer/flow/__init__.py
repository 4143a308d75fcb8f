"""The Flow panel: playlists of local audio files, in an order that mixes, and their player."""
