"""The account downloads of streaming services."""
