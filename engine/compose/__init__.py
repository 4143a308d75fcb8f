"""Makes playlists: candidate generation, ranking, diversity, ordering, and drafts."""
