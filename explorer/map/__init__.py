"""The map. `raster` draws the points without Qt, `renderer` adds contours, marks and labels, and
`camera`, `view` and `tools` make up the widget.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
