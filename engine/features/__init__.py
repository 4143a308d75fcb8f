"""Playlists as arrays: the corpus, its bags of features with their idf, and training filters."""
