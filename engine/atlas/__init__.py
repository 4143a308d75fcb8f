"""What a model's map means: genres, named regions, and facts about each playlist.

All of it is derived from a model and its library, and is built again when it is missing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
