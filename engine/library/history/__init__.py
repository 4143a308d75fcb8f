"""Changes that can be undone: saving, merging and removing, and the undo log behind them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
