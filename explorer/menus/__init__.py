"""One class for each menu of the menu bar. Each declares its actions and when they are enabled."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
