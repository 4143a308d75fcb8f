"""Scores encoders on held-out playlists: the thesis's probing tasks, neighbours and continuation.

`Bench` runs them all. `corpus_statistics` describes a library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
