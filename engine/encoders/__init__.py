"""Methods that turn a playlist into a vector."""
