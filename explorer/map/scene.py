"""What one frame of the map shows: points, regions, names, and what a person has chosen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from engine.arrays import Points, indices_in
from engine.atlas.atlas import Atlas
from engine.atlas.sheet import Sheet
from explorer.colourings import Colouring, region_colours
from explorer.map import marks
from explorer.map.labels import Label, draw_playlist_names
from explorer.map.raster import Cloud, Pixels, Viewport
from explorer.map.region_labels import RegionLabels
from explorer.theme import Theme
from explorer.widgets import shortened

Ids = NDArray[np.int64]
Rows = NDArray[np.intp]

_PICKING_REACH = 9
_NAMES_FROM_SPACING = 75
"""Playlists are named once they would be this many pixels apart, if spread evenly."""
_MAX_OWN = (0.25, 3000)
"""Own playlists cannot stand out if they are a larger share of the map, or more in number."""


class Scene:
    """Bare points, as in a preview. `AtlasScene` adds all that a finished one can tell."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self._pixels: Pixels | None = None
        self._bare: Pixels | None = None
        self._asked: tuple[object, ...] = ()
        self._image = QImage()
        self._drawn: Viewport | None = None

    def draw(self, painter: QPainter, view: Viewport) -> None:
        # A hover repaints parts of a map that has not moved.
        if view != self._drawn:
            self._pixels = self._points(view)
            height, width = self._pixels.shape
            self._image = QImage(self._pixels.data, width, height, QImage.Format.Format_RGB32)
            self._image.setDevicePixelRatio(view.pixel_ratio)
            with QPainter(self._image) as onto:
                self._annotate(onto, view)
            self._drawn = view
        painter.drawImage(0, 0, self._image)

    def _points(self, view: Viewport) -> Pixels:
        """From one click to the next only the marks change, so a still map's points are kept."""
        wanted = view, self._strength(), self.cloud.changes
        if wanted == self._asked and self._bare is not None and self._pixels is not None:
            self._pixels[:] = self._bare
            return self._pixels
        pixels = self.cloud.draw(view, self._strength(), into=self._pixels)
        self._bare, self._asked = pixels.copy() if self._asked[:1] == (view,) else None, wanted
        return pixels

    def _strength(self) -> float:
        return 1

    def _annotate(self, painter: QPainter, view: Viewport) -> None:
        pass


class AtlasScene(Scene):
    """Call `paint` before the first `draw`."""

    def __init__(self, atlas: Atlas, sheet: Sheet, theme: Theme) -> None:
        super().__init__(Cloud(sheet.xy, theme))
        self.sheet, self._atlas, self.theme = sheet, atlas, theme
        self._contours = marks.Contours(sheet)
        self._names: dict[int, str] = {}
        self._lit: NDArray[np.bool_] | None = None
        self._lit_ids: Ids | None = None
        self._labelled: tuple[object, ...] = ()
        self._region: int | None = None
        self._picked: Rows = np.empty(0, np.intp)
        """The pick, and then its neighbours."""
        self.trails: Sequence[tuple[str, Points]] = ()
        self.region_names: dict[int, QRectF] = {}
        """Where each stands in the latest frame."""
        self.taken: list[QRectF] = []
        """Those areas, and the ones of the pick's and the trails' names."""
        self.mark_own()

    def paint(self, colouring: Colouring, *, by_region: bool) -> None:
        self.colouring, regions = colouring, self.sheet.regions
        self.cloud.colour(colouring.codes, colouring.colours)
        self.cloud.light(self._lit)
        plain = [self.theme.faint] * len(regions)
        self._tints = region_colours(self.sheet, self.theme) if by_region else plain
        if self._labelled != (regions, by_region):
            self._labels = RegionLabels(
                self.sheet,
                self._tints if by_region else [self.theme.text] * len(regions),
                self.theme,
            )
        self._labelled, self._drawn = (regions, by_region), None

    def light(self, ids: Ids | None, region: int | None = None) -> None:
        """Fades all other playlists. `region` is outlined."""
        if ids is not self._lit_ids or region != self._region:
            self._lit_ids, self._lit, self._region, self._drawn = ids, None, region, None
            if ids is not None:
                self._lit = np.zeros(len(self.sheet.ids), bool)
                self._lit[self._rows_of(ids)] = True
            self.cloud.light(self._lit)

    def pick(self, ids: Ids) -> None:
        """The pick and then its neighbours, or nothing."""
        on_sheet = len(self._rows_of(ids[:1]))
        self._picked, self._drawn = self._rows_of(ids if on_sheet else ids[:0]), None

    def trace(self, trails: Sequence[tuple[str, Points]]) -> None:
        """Trails are places on the whole map, and mean nothing on another sheet."""
        self.trails, self._drawn = trails if self.sheet is self._atlas.sheet else (), None

    def mark_own(self) -> None:
        atlas, (share, most) = self._atlas, _MAX_OWN
        sources = atlas.library.own_sources()
        own = np.flatnonzero(atlas.from_sources(sources)[atlas.rows_on(self.sheet)])
        self.own = own if len(own) <= min(share * len(self.sheet.ids), most) else own[:0]
        self._drawn = None

    def points_of(self, ids: Ids) -> Points:
        return self.cloud.xy[self._rows_of(ids)]

    @property
    def picked_points(self) -> Points:
        return self.cloud.xy[self._picked]

    def playlist_at(self, view: Viewport, point: QPointF, reach: float | None = None) -> int | None:
        at = np.array(point.toTuple())
        # What is marked is drawn on top, so it is also picked first.
        for marked in (self._picked, self.own):
            distances = np.hypot(*(view.to_pixels(self.cloud.xy[marked]) - at).T)
            if (distances < 5).any():
                return int(self.sheet.ids[marked[distances.argmin()]])
        if reach is None:
            # A name covers the dots below it, unless they are large enough to aim at.
            radius, covered = (
                self.cloud.dot_radius(view.scale),
                self.region_named_at(point) is not None,
            )
            reach = radius * (radius > 2.5) if covered else _PICKING_REACH
        x, y = view.to_map(point.toTuple())
        row = self.cloud.nearest(x, y, reach / view.scale, self._lit) if reach else None
        return None if row is None else int(self.sheet.ids[row])

    def region_named_at(self, point: QPointF) -> int | None:
        return next((n for n, area in self.region_names.items() if area.contains(point)), None)

    def _rows_of(self, ids: Ids) -> Rows:
        rows = indices_in(self.sheet.ids, ids)
        return rows[rows >= 0]

    def _strength(self) -> float:
        return 0.75 if len(self._picked) or self.trails else 1

    def _annotate(self, painter: QPainter, view: Viewport) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._contours.draw(painter, view, self._tints, self._region)
        own = self.own if self._lit is None else self.own[self._lit[self.own]]
        marks.draw_own(painter, view.to_pixels(self.cloud.xy[own]), self.theme)
        taken: list[QRectF] = []
        for _, trail in self.trails:
            marks.draw_trail(painter, view.to_pixels(trail), self.theme)
        if len(self._picked):
            self._draw_pick(painter, view, taken)
        for name, trail in self.trails:
            x, y = view.to_pixels(trail[0]).tolist()
            label = Label(shortened(name, 32), 1, True, self.theme.text, self.theme.canvas)
            taken += filter(None, [label.stamp(painter, x, y - 18, taken)])
        painter.setOpacity(0.9 if taken or self._lit is not None else 1)
        self.region_names = {}
        if view.scale < max(
            _NAMES_FROM_SPACING * (len(self.sheet.ids) / np.pi) ** 0.5, self._whole_scale(view)
        ):
            self.region_names = self._labels.draw(painter, view, taken)
        else:
            draw_playlist_names(painter, view, self.cloud, self._name_labels, taken)
        self.taken = [*taken, *self.region_names.values()]

    def _whole_scale(self, view: Viewport) -> float:
        """A map with enough playlists to have regions shows them while it is all in view."""
        return 0.6 * min(view.width, view.height) * (len(self.sheet.ids) > 40)

    def _draw_pick(self, painter: QPainter, view: Viewport, taken: list[QRectF]) -> None:
        spots, colouring = view.to_pixels(self.picked_points), self.colouring
        colours = [colouring.colours[code] for code in colouring.codes[self._picked]]
        marks.draw_pick(painter, spots, colours, self.theme)
        first, *others = self._name_labels(self._picked)
        first = Label(first.text, 1.15, True, first.colour, first.halo)
        taken += filter(None, [first.stamp(painter, spots[0, 0], spots[0, 1] - 25, [])])
        taken += [QRectF(x - 4, y - 4, 8, 8) for x, y in spots.tolist()]
        shown = {first.text}
        for label, (x, y) in zip(others, spots[1:].tolist(), strict=True):
            if label.text not in shown and (area := label.stamp(painter, x, y + 16, taken)):
                taken.append(area)
                shown.add(label.text)

    def _name_labels(self, rows: Rows) -> list[Label]:
        if len(self._names) > 20_000:
            self._names.clear()
        if new := [row for row in rows.tolist() if row not in self._names]:
            playlists = self._atlas.library.playlists(self.sheet.ids[new])
            self._names.update(zip(new, (shortened(p.label, 32) for p in playlists), strict=True))
        theme = self.theme
        return [
            Label(self._names[row], 0.9, False, theme.text, theme.canvas) for row in rows.tolist()
        ]
