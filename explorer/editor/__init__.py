"""The playlist editor."""
