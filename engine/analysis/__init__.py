"""Describes playlists: summaries, comparisons, explanations, dedup, trajectories and tables."""
