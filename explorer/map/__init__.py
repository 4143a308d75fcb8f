"""The map. `colours`, `raster` and `export` need no Qt, and the rest puts them on screen."""
