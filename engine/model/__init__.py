"""A trained model on disk and in use: vectors, neighbour index and ranking, and map layout."""
