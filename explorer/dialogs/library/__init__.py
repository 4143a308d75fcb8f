"""Dialogs for importing playlists, and for the library's sources and history."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
