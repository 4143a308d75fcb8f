"""The Flow panel."""
