"""The query language: parser, query plan, filters, ranking and completion; and track search."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
