"""The Flow panel: playlists of local audio files, in an order that mixes, and their player."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
