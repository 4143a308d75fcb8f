"""Encoders, which turn a playlist into a vector (an embedding). `registry` lists them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
