"""Predicts the next segment's tags (Choi, Fazekas and Sandler, 2016), and measures the match."""
