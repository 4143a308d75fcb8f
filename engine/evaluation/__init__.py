"""Measures how good neighbours and maps are."""
