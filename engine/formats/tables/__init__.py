"""Long tables, with one row for each entry of a playlist: CSV, Parquet and JSON rows."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
