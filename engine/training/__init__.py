"""Makes models: by training, from given vectors, or from an export. Also estimates the cost."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
