"""What the map is of (playlists, songs or artists), and the selection on a map of songs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine import songs  # Its names load polars, on first use.
from engine.arrays import Ids, even_sample
from engine.library import Track
from explorer.state.selection import Combine, Selection, SelectionState
from explorer.state.session import Session

if TYPE_CHECKING:
    from engine.songs import SongMap

SMALL_LIBRARY = 100
"""A library with fewer playlists, listening sessions aside, opens on its songs."""
_MAX_LIT_PLAYLISTS = 2000

Subject = Literal["playlists", "songs", "artists"]
Parts = list[tuple[str, list[Track]]]


@dataclass(frozen=True, eq=False)
class Scope:
    """Which songs are mapped: those of `playlists`, or `tracks`, or else the user's own."""

    title: str = ""
    playlists: list[int] | None = None
    tracks: list[Track] | None = None


MINE = Scope()


class SongMapState(QObject):
    """Holds the map that is wanted and the one that is ready. `SongMapper` makes the maps.

    A selection's ids are the dots of the map that is shown.
    """

    changed = Signal()
    """The subject, the scope, the map or the parts have changed."""
    selection_changed = Signal()
    reveal_requested = Signal(object)
    """Dots that were chosen outside the map, which should scroll to them."""

    def __init__(self, session: Session, selection_state: SelectionState) -> None:
        super().__init__()
        self._session, self._playlists = session, selection_state
        self._chosen: Subject | None = None
        self._default: Subject = "playlists"
        self._before_scope: Subject | None = None
        self._maps: dict[tuple[Subject, Scope], SongMap] = {}
        self.scope = MINE
        self.parts: Parts | None = None
        self.selection: Selection | None = None
        self.error = ""
        """Why the wanted map could not be made."""
        session.library_switched.connect(self._reset)
        session.library_changed.connect(self._choose_default)
        selection_state.pick_changed.connect(self._yield_to_playlists)
        selection_state.selection_changed.connect(self._yield_to_playlists)

    @property
    def subject(self) -> Subject:
        return self._chosen or self._default

    @property
    def is_shown(self) -> bool:
        """Whether the window shows songs or artists, even if their map is not ready yet."""
        return self.subject != "playlists"

    @property
    def map(self) -> "SongMap | None":
        return self._maps.get((self.subject, self.scope))

    def show(self, subject: Subject) -> None:
        self._go(subject, MINE if subject == "playlists" else self.scope)

    def show_scope(self, scope: Scope) -> None:
        self._go("artists" if self.subject == "artists" else "songs", scope)

    def leave_scope(self) -> None:
        self._go(self._before_scope, MINE)

    def show_parts(self, tracks: list[Track], parts: Parts | None) -> None:
        """Shows the map of `tracks`, coloured and labelled by part. None ends that."""
        if parts is None:
            if self.parts is not None:
                self.leave_scope()
        elif self.scope.tracks is not None and set(self.scope.tracks) == set(tracks):
            self.parts = parts
            self.changed.emit()
        else:
            scope, shown = Scope("The songs to split", tracks=list(tracks)), self.map
            # The same songs keep their places.
            if shown and shown.of == "songs" and shown.is_map_of(tracks):
                self._maps["songs", scope] = shown
            self._go("songs", scope, parts)

    def set_map(self, scope: Scope, found: "SongMap") -> None:
        """Takes a finished map. It replaces an older one of the same songs."""
        selected = self.selected_tracks() if (found.of, scope) == (self.subject, self.scope) else []
        self._maps[found.of, scope], self.error, self.selection = found, "", None
        self.changed.emit()
        self.select(Selection(found.dots_of(found.holding(selected))))

    def set_error(self, error: str) -> None:
        """If nobody asked for songs, the playlists are shown in their place."""
        self._default, self.error = "playlists", error
        self.changed.emit()

    def select(self, selection: Selection | None, how: Combine = Combine.REPLACE) -> None:
        if selection and how != Combine.REPLACE:
            current = self.selection.ids if self.selection else selection.ids[:0]
            combine = np.union1d if how == Combine.ADD else np.setdiff1d
            selection = Selection(combine(current, selection.ids))
        self.selection = selection if selection and len(selection.ids) else None
        self.selection_changed.emit()

    def select_region(self, region: int, how: Combine = Combine.REPLACE) -> None:
        if found := self.map:
            name = found.sheet.regions[region].name
            self.select(Selection(found.sheet.members(region), name, True), how)

    @property
    def region(self) -> int | None:
        """The region that is selected, if any."""
        found, selection = self.map, self.selection
        is_region = selection and selection.is_region
        return (
            found.sheet.region_called(selection.title)
            if found and selection and is_region
            else None
        )

    def selected_tracks(self) -> list[Track]:
        """The selected songs, or the songs of the selected artists."""
        selected = self.tracks_of(self.selection.ids) if self.selection else []
        if self.scope.tracks is None or not selected:
            return selected
        # The map has one spelling of each song, and the caller may hold others.
        keys = set(map(songs.song_key, selected))
        return [
            track for track in dict.fromkeys(self.scope.tracks) if songs.song_key(track) in keys
        ]

    def tracks_of(self, dots: Ids) -> list[Track]:
        space = songs.open_songs(self._session.library, self._session.atlas)
        return space.tracks(self.map.songs_of(dots)) if self.map else []

    def pick(self, dot: int | None) -> None:
        """Opens the page of a dot's song or artist."""
        found, music = self.map, None
        if found and dot is not None:
            is_song = found.of == "songs"
            music = self.tracks_of(np.array([dot]))[0] if is_song else found.dots["lead"][dot]
        self._playlists.choose_music(music)

    def picked_dots(self) -> Ids:
        """The dots of the picked song or artist. An artist has many on a map of songs."""
        found, music = self.map, self._playlists.music
        if found is None or music is None:
            return np.empty(0, np.int64)
        if isinstance(music, Track):
            return found.dots_of(found.holding([music]))
        return found.dots_of(found.songs.table["lead"].eq_missing(music).to_numpy())

    def playlist_dots(self) -> Selection | None:
        """The dots of the picked or selected playlists, unless the map is of just those."""
        found, pick, selection = self.map, self._playlists.pick, self._playlists.selection
        if found and pick:
            mask, title = found.holding(pick.tracks), pick.playlist.label
        elif found and selection:
            ids = selection.ids[even_sample(len(selection.ids), _MAX_LIT_PLAYLISTS)]
            tracks = self._session.library.corpus(ids).track_of
            mask, title = np.isin(found.songs.table["track"].to_numpy(), tracks), selection.title
        else:
            return None
        return None if mask.all() else Selection(found.dots_of(mask), title)

    def _go(self, subject: Subject | None, scope: Scope, parts: Parts | None = None) -> None:
        if self.scope is MINE:
            self._before_scope = self._chosen
        if scope is not self.scope:
            self._maps = {key: each for key, each in self._maps.items() if key[1] in (MINE, scope)}
            self.parts = parts
        self._chosen, self.scope, self.error, self.selection = subject, scope, "", None
        self.changed.emit()
        self.selection_changed.emit()

    def _reset(self) -> None:
        self._maps = {}
        self._go(None, MINE)

    def _choose_default(self) -> None:
        library = self._session.library
        is_small = 0 < len(library) < SMALL_LIBRARY + len(library.sessions())
        before, self._default = self.subject, "songs" if is_small else "playlists"
        if self.subject != before or self.error:
            self._go(self._chosen, self.scope)

    def _yield_to_playlists(self) -> None:
        if self.selection and (self._playlists.pick or self._playlists.selection):
            self.select(None)
