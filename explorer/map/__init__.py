"""The map. `raster` draws the points without Qt, `renderer` adds contours, marks and labels, and
`camera`, `view` and `tools` make up the widget.
"""
