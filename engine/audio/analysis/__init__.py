"""From music files to stored sounds: decoding, segmentation, tagging, tempo, and albums."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
