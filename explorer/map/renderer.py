"""Renders one frame of the map: points, contours, labels, the pick and trails."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from engine.arrays import Ids, Indices, Mask, Points, indices_in
from engine.atlas import Sheet
from explorer.colourings import Colouring, region_colours
from explorer.map import marks
from explorer.map.labels import Label, Name, draw_dot_names
from explorer.map.landmarks import Landmark, draw_parts, draw_playlists
from explorer.map.raster import Pixels, PointCloud, Viewport
from explorer.map.region_labels import RegionLabels
from explorer.theme import Theme
from explorer.widgets import truncate

_PICK_RADIUS = 9
_NAMES_FROM_SPACING = 75
"""Dots are named once they would be this many pixels apart, if spread evenly."""


class PointRenderer:
    """Draws the points alone, as in a preview, and caches the frame."""

    def __init__(self, cloud: PointCloud) -> None:
        self.cloud = cloud
        self._pixels: Pixels | None = None
        self._cached_points: Pixels | None = None
        self._points_key: tuple[object, ...] = ()
        self._image = QImage()
        self._drawn_view: Viewport | None = None

    def draw(self, painter: QPainter, view: Viewport) -> None:
        # A hover repaints parts of a map that has not moved.
        if view != self._drawn_view:
            self._pixels = self._points(view)
            height, width = self._pixels.shape
            self._image = QImage(self._pixels.data, width, height, QImage.Format.Format_RGB32)
            self._image.setDevicePixelRatio(view.pixel_ratio)
            with QPainter(self._image) as image_painter:
                self._annotate(image_painter, view)
            self._drawn_view = view
        painter.drawImage(0, 0, self._image)

    def _points(self, view: Viewport) -> Pixels:
        """Between clicks only the marks change, so the points of an unmoved view are cached."""
        key = view, self._opacity(), self.cloud.revision
        if key == self._points_key and self._cached_points is not None and self._pixels is not None:
            self._pixels[:] = self._cached_points
            return self._pixels
        pixels = self.cloud.draw(view, self._opacity(), into=self._pixels)
        self._cached_points, self._points_key = (
            pixels.copy() if self._points_key[:1] == (view,) else None,
            key,
        )
        return pixels

    def _opacity(self) -> float:
        return 1

    def _annotate(self, painter: QPainter, view: Viewport) -> None:
        pass


Trail = tuple[Sequence[str], Points]
"""The names of a line's first points, and all of its points."""


class MapRenderer(PointRenderer):
    """Adds regions, names and marks. Call `set_colouring` before the first `draw`."""

    def __init__(
        self, sheet: Sheet, theme: Theme, names_of: Callable[[Ids], Sequence[Name]]
    ) -> None:
        super().__init__(PointCloud(sheet.xy, theme))
        self.sheet, self._names_of, self.theme = sheet, names_of, theme
        self._contours = marks.Contours(sheet)
        self._names: dict[int, Name] = {}
        self._highlighted: Mask | None = None
        self._highlighted_ids: Ids | None = None
        self._labels_key: tuple[object, ...] = ()
        self._region: int | None = None
        self._picked: Indices = np.empty(0, np.intp)
        """The pick, and then its neighbours."""
        self.trails: Sequence[Trail] = ()
        self.region_names: dict[int, QRectF] = {}
        """The area of each region's label in the latest frame."""
        self.occupied: list[QRectF] = []
        """Those areas, and those of the pick's and the trails' names."""
        self.own: Indices = np.empty(0, np.intp)
        """The rows that are the user's own playlists."""
        self._pick_title = ""
        self.playlists: Sequence[Landmark] = ()
        self._picked_playlist: int | None = None
        self.parts: Sequence[Landmark] = ()
        self._playlist_areas: list[tuple[int, QRectF]] = []
        self._part_areas: dict[int, QRectF] = {}

    def set_colouring(self, colouring: Colouring, *, by_region: bool) -> None:
        self.colouring, regions = colouring, self.sheet.regions
        self.cloud.set_colours(colouring.codes, colouring.colours)
        self.cloud.highlight(self._highlighted)
        plain = [self.theme.faint] * len(regions)
        self._region_colours = region_colours(self.sheet, self.theme) if by_region else plain
        if self._labels_key != (regions, by_region):
            colours = self._region_colours if by_region else [self.theme.text] * len(regions)
            self._labels = RegionLabels(self.sheet, colours, self.theme)
        self._labels_key, self._drawn_view = (regions, by_region), None

    def highlight(self, ids: Ids | None, region: int | None = None) -> None:
        """Fades all dots but `ids`, and outlines `region`."""
        if ids is not self._highlighted_ids or region != self._region:
            self._highlighted_ids, self._highlighted, self._region, self._drawn_view = (
                ids,
                None,
                region,
                None,
            )
            if ids is not None:
                self._highlighted = np.zeros(len(self.sheet.ids), bool)
                self._highlighted[self._rows_of(ids)] = True
            self.cloud.highlight(self._highlighted)

    def set_pick(self, ids: Ids, title: str = "") -> None:
        """`ids` is the pick and then its neighbours, or is empty. `title` replaces its name."""
        on_sheet, self._pick_title = len(self._rows_of(ids[:1])), title
        self._picked, self._drawn_view = self._rows_of(ids if on_sheet else ids[:0]), None

    def set_trails(self, trails: Sequence[Trail]) -> None:
        self.trails, self._drawn_view = trails, None

    def set_own(self, rows: Indices) -> None:
        self.own, self._drawn_view = rows, None

    def set_landmarks(
        self,
        playlists: Sequence[Landmark],
        parts: Sequence[Landmark] = (),
        picked: int | None = None,
    ) -> None:
        """`parts` have the colouring's codes as ids, and are named in place of the regions."""
        self.playlists, self.parts, self._drawn_view = playlists, parts, None
        self._picked_playlist = picked

    def points_of(self, ids: Ids) -> Points:
        return self.cloud.xy[self._rows_of(ids)]

    @property
    def picked_points(self) -> Points:
        return self.cloud.xy[self._picked]

    def dot_at(
        self, view: Viewport, point: QPointF, pick_radius: float | None = None
    ) -> int | None:
        """The id of the dot at a pixel. `pick_radius` is in pixels."""
        at = np.array(point.toTuple())
        # What is marked is drawn on top, so it is also picked first.
        for marked in (self._picked, self.own):
            distances = np.hypot(*(view.to_pixels(self.cloud.xy[marked]) - at).T)
            if (distances < 5).any():
                return int(self.sheet.ids[marked[distances.argmin()]])
        if pick_radius is None:
            # A name covers the dots below it, unless they are large enough to aim at.
            radius = self.cloud.dot_radius(view.scale)
            covered = (self.region_named_at(point), self.part_named_at(point)) != (None, None)
            pick_radius = radius * (radius > 2.5) if covered else _PICK_RADIUS
        x, y = view.to_map(point.toTuple())
        row = (
            self.cloud.nearest(x, y, pick_radius / view.scale, self._highlighted)
            if pick_radius
            else None
        )
        return None if row is None else int(self.sheet.ids[row])

    def region_named_at(self, point: QPointF) -> int | None:
        return next((n for n, area in self.region_names.items() if area.contains(point)), None)

    def part_named_at(self, point: QPointF) -> int | None:
        return next((n for n, area in self._part_areas.items() if area.contains(point)), None)

    def playlist_marked_at(self, point: QPointF) -> int | None:
        return next((id for id, area in self._playlist_areas if area.contains(point)), None)

    def _rows_of(self, ids: Ids) -> Indices:
        rows = indices_in(self.sheet.ids, ids)
        return rows[rows >= 0]

    def _opacity(self) -> float:
        return 0.75 if len(self._picked) or self.trails else 1

    def _annotate(self, painter: QPainter, view: Viewport) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self.parts:
            self._contours.draw(painter, view, self._region_colours, self._region)
        own = self.own if self._highlighted is None else self.own[self._highlighted[self.own]]
        marks.draw_own(painter, view.to_pixels(self.cloud.xy[own]), self.theme)
        occupied: list[QRectF] = []
        for _, trail in self.trails:
            marks.draw_trail(painter, view.to_pixels(trail), self.theme)
        if len(self._picked):
            self._draw_pick(painter, view, occupied)
        for names, trail in self.trails:
            for name, (x, y) in zip(names, view.to_pixels(trail).tolist(), strict=False):
                label = Label(truncate(name, 32), 1, True, self.theme.text, self.theme.canvas)
                occupied += filter(None, [label.draw(painter, x, y - 18, occupied)])
        painter.setOpacity(0.9 if occupied or self._highlighted is not None else 1)
        self.region_names = {}
        is_close = view.scale >= max(
            _NAMES_FROM_SPACING * (len(self.sheet.ids) / np.pi) ** 0.5, self._whole_scale(view)
        )
        colours, theme = self.colouring.colours, self.theme
        self._part_areas = draw_parts(painter, view, self.parts, colours, theme, occupied)
        if not (is_close or self.parts):
            self.region_names = self._labels.draw(painter, view, occupied)
        self.occupied = occupied = [*occupied, *self.region_names.values()]
        self._playlist_areas = draw_playlists(
            painter, view, self.playlists, self._picked_playlist, theme, occupied
        )
        if is_close:
            draw_dot_names(painter, view, self.cloud, self._name_labels, occupied)

    def _whole_scale(self, view: Viewport) -> float:
        """A map with enough dots to have regions shows them while it is all in view."""
        return 0.6 * min(view.width, view.height) * (len(self.sheet.ids) > 40)

    def _draw_pick(self, painter: QPainter, view: Viewport, occupied: list[QRectF]) -> None:
        positions, colouring = view.to_pixels(self.picked_points), self.colouring
        colours = [colouring.colours[code] for code in colouring.codes[self._picked]]
        marks.draw_pick(painter, positions, colours, self.theme)
        first, *others = self._name_labels(self._picked)
        first = Label(self._pick_title or first.text, 1.15, True, first.colour, first.halo)
        others = [replace(label, below="") for label in others]
        occupied += filter(None, [first.draw(painter, positions[0, 0], positions[0, 1] - 25, [])])
        occupied += [QRectF(x - 4, y - 4, 8, 8) for x, y in positions.tolist()]
        shown = {first.text}
        for label, (x, y) in zip(others, positions[1:].tolist(), strict=True):
            if label.text not in shown and (area := label.draw(painter, x, y + 16, occupied)):
                occupied.append(area)
                shown.add(label.text)

    def _name_labels(self, rows: Indices) -> list[Label]:
        if len(self._names) > 20_000:
            self._names.clear()
        if new := [row for row in rows.tolist() if row not in self._names]:
            self._names.update(zip(new, self._names_of(self.sheet.ids[new]), strict=True))
        theme, names = self.theme, (self._names[row] for row in rows.tolist())
        return [
            Label(truncate(name, 32), 0.9, False, theme.text, theme.canvas, truncate(below, 32))
            for name, below in names
        ]
