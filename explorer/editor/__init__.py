"""The playlist editor, in which every tool's result opens as a draft."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
