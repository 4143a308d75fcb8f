"""A trained model on disk and in use: vectors, neighbour index and ranking, and map layout."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
