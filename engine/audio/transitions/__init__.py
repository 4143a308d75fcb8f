"""Predicts the next segment's tags (Choi, Fazekas and Sandler, 2016), and measures the match."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
