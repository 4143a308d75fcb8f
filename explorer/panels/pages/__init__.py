"""The right-hand panel: one page for a playlist, a selection, a song or an artist."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
