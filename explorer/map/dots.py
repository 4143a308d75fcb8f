"""What a map's dots stand for: playlists, or songs and artists. The map widget serves both."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from engine.analysis import top_artists
from engine.arrays import Ids, Indices
from engine.atlas import Atlas, Sheet
from engine.library import Library
from engine.model import densest_point
from explorer.map.labels import Name
from explorer.map.landmarks import Landmark
from explorer.map.renderer import MapRenderer, Trail
from explorer.state import Combine, Selection, State
from explorer.wording import format_count, song_texts

if TYPE_CHECKING:
    from engine.songs import SongMap

_MAX_OWN = (0.25, 3000)
"""The largest share and number of the user's own playlists at which marks still stand out."""
_MAX_PICKED = 13


class Selector(Protocol):
    """The state that holds a selection of dots."""

    selection: Selection | None

    @property
    def region(self) -> int | None: ...

    def select(self, selection: Selection | None, how: Combine = ...) -> None: ...

    def select_region(self, region: int, how: Combine = ...) -> None: ...


class Dots(Protocol):
    @property
    def sheet(self) -> Sheet | None: ...

    @property
    def selector(self) -> Selector: ...

    def names(self, ids: Ids) -> Sequence[Name]: ...

    def describe(self, id: int) -> tuple[str, str, str]:
        """For the hover card: a name, and two details."""

    def highlighted(self) -> tuple[Ids | None, int | None]:
        """The dots that stay lit, or None for all, and the region to outline."""

    def picked(self) -> tuple[Ids, str]:
        """The picked dot and those that lines lead to, and a title if its name will not do."""

    def mark(self, renderer: MapRenderer) -> None:
        """Gives the renderer what it draws over the dots."""

    def current(self) -> Ids | None:
        """The dots that a Ctrl-click takes away from."""

    def pick(self, id: int | None) -> None:
        """A plain click on a dot, or on none."""


class PlaylistDots:
    def __init__(self, state: State) -> None:
        self._state, self.selector = state, state.selection_state

    @property
    def sheet(self) -> Sheet | None:
        return self._state.session.sheet

    def names(self, ids: Ids) -> list[Name]:
        return playlist_names(self._state.session.library, ids)

    def describe(self, id: int) -> tuple[str, str, str]:
        library = self._state.session.library
        [playlist], artists = library.playlists([id]), top_artists(library, id)
        return playlist.label, ", ".join(artists), format_count(playlist.length, "track")

    def highlighted(self) -> tuple[Ids | None, int | None]:
        answer, selection = self._state.search.answer, self.selector.selection
        # Similarity colours the rest of the map by the selection, so the rest must not fade.
        if selection and self._state.colour_state.kind != "similarity":
            return selection.ids, self.selector.region
        return answer.everything if answer and not selection else None, None

    def picked(self) -> tuple[Ids, str]:
        pick = self.selector.pick
        neighbours = (n.neighbour.playlist for n in pick.neighbours or ()) if pick else ()
        playlists = [pick.playlist, *neighbours] if pick else []
        return np.array([playlist.id for playlist in playlists], np.int64), ""

    def mark(self, renderer: MapRenderer) -> None:
        atlas, sides = self._state.session.atlas, self._state.comparison_state.sides
        assert atlas
        renderer.set_own(own_rows(atlas, renderer.sheet))
        trails = [
            ([s.name], s.trajectory.trail)
            for s in sides
            if s.trajectory and len(s.trajectory.trail)
        ]
        # Trails are in the whole map's coordinates.
        renderer.set_trails(trails if renderer.sheet is atlas.sheet else ())

    def current(self) -> Ids | None:
        return self.selector.selection.ids if self.selector.selection else self.selector.ids

    def pick(self, id: int | None) -> None:
        selection = self.selector.selection
        is_selected = id is not None and selection is not None and id in selection.ids
        self.selector.choose(id, within=selection if is_selected else None)


class SongDots:
    def __init__(self, state: State) -> None:
        self._state, self.selector = state, state.song_map

    @property
    def sheet(self) -> Sheet | None:
        return self.selector.map.sheet if self.selector.map else None

    def names(self, ids: Ids) -> list[Name]:
        assert self.selector.map
        return song_names(self.selector.map, ids)

    def describe(self, id: int) -> tuple[str, str, str]:
        assert self.selector.map
        name, by, *details = song_texts(self.selector.map.dots.row(id, named=True))
        return name, by, " · ".join(filter(None, details))

    def highlighted(self) -> tuple[Ids | None, int | None]:
        lit = self._state.song_focus.lit
        return lit.ids if lit else None, self.selector.region

    def picked(self) -> tuple[Ids, str]:
        return self.selector.picked_dots()[:_MAX_PICKED], self._state.music_pick.artist or ""

    def mark(self, renderer: MapRenderer) -> None:
        found, colouring = self.selector.map, renderer.colouring
        assert found
        renderer.set_trails(year_trails(found))
        if self._state.colour_state.kind != "part":
            pick = self._state.selection_state.pick
            picked = pick.playlist.id if pick else None
            renderer.set_landmarks(playlist_landmarks(found), picked=picked)
            return
        parts = [
            Landmark(code, label, *densest_point(found.sheet.xy[colouring.codes == code]))
            for code, label, _, _ in colouring.legend()
            if code < len(colouring.labels) - 1
        ]
        renderer.set_landmarks((), parts)

    def current(self) -> Ids | None:
        return self.selector.selection.ids if self.selector.selection else None

    def pick(self, id: int | None) -> None:
        selection = self.selector.selection
        if selection and (id is None or id not in selection.ids):
            self.selector.select(None)
        # A split lasts as long as its playlist is picked.
        if id is None and self.selector.parts is None:
            self._state.selection_state.choose(None)
        else:
            self.selector.pick(id)


def own_rows(atlas: Atlas, sheet: Sheet) -> Indices:
    """The rows of the user's own playlists, or none if they are too many to mark."""
    max_share, max_count = _MAX_OWN
    own = np.flatnonzero(np.isin(sheet.ids, atlas.library.own_playlists()))
    return own if len(own) <= min(max_share * len(sheet.ids), max_count) else own[:0]


def playlist_landmarks(found: "SongMap") -> list[Landmark]:
    return [Landmark(mark.id, mark.name, mark.x, mark.y) for mark in found.marks]


def year_trails(found: "SongMap") -> list[Trail]:
    """The trail through the years of a listening history, if it has several."""
    points = np.array([(mark.x, mark.y) for mark in found.years], np.float32)
    return [([str(mark.year) for mark in found.years], points)] if len(points) > 1 else []


def playlist_names(library: Library, ids: Ids) -> list[Name]:
    return [(playlist.label, "") for playlist in library.playlists(ids)]


def song_names(found: "SongMap", ids: Ids) -> list[Name]:
    rows = found.dots.select("title", "lead")[ids].rows()
    if found.of == "artists":
        return [(artist or "", "") for _, artist in rows]
    return [(title or "Untitled", artist or "") for title, artist in rows]
