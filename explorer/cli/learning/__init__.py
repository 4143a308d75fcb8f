"""Commands that train, manage and evaluate models, and that analyse and sequence audio."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
