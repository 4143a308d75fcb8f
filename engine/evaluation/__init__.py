"""Scores encoders on held-out playlists: the thesis's probing tasks, neighbours and continuation.

`Bench` runs them all. `corpus_statistics` describes a library.
"""
