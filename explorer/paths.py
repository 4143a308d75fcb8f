"""The default folders for libraries and downloads."""

from pathlib import Path

import platformdirs


def default_library() -> Path:
    return platformdirs.user_data_path("Playscape", appauthor=False) / "library"


def sample_library() -> Path:
    """It can be made again at any time, so it lives with the caches."""
    return platformdirs.user_cache_path("Playscape", appauthor=False) / "sample-1"


def downloads() -> Path:
    """Where a downloaded corpus is kept until it is imported."""
    return platformdirs.user_cache_path("Playscape", appauthor=False) / "downloads"
