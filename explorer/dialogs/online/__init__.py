"""Dialogs for downloading a corpus, and for Spotify."""
