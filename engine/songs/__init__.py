"""Songs and artists in one vector space: similar ones, splitting a list, and discovery."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
