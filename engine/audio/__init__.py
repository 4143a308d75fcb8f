"""Sound: segments, tags and transitions."""
