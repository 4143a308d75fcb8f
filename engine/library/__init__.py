"""The library: playlists, tracks and sources in SQLite, with importing, dedup and undo."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
