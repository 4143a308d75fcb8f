"""Scores models: the thesis's probing tasks, and how good neighbours and maps are."""
