"""The page of a song or an artist: what is known of it, what is like it, and where it is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from engine import compose, songs  # Their names load polars, on first use.
from engine.compose import Draft
from engine.errors import EXPECTED_ERRORS
from engine.library import MAX_NAME_LENGTH, Playlist, Track
from explorer.listening import listen, listen_to_artist
from explorer.panels.pages.link_list import Item, LinkList, Section
from explorer.state import State
from explorer.widgets import (
    busy_cursor,
    button_for,
    column_of,
    plain_label,
    row_of,
    truncate,
)
from explorer.wording import MODEL_WRITTEN, format_count

_NOTHING_KNOWN = "Too little is known of it to find similar music."
_SONGS_TO_ADD = 5


class MusicPage(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._draft_state = state, state.draft_state
        self._music: Track | str | None = None
        self._tracks: list[Track] = []
        """What the button adds to the draft."""
        self.title = plain_label(style="title", wrap=True, narrow=True)
        self.title.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._credit = ""
        self.artist = QPushButton()
        self.artist.setObjectName("link")
        self.artist.setCursor(Qt.CursorShape.PointingHandCursor)
        self.artist.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.artist.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.about = plain_label(wrap=True, narrow=True)
        self.origin = plain_label(MODEL_WRITTEN, "small-print", wrap=True, narrow=True)
        self.note = plain_label(style="faint", wrap=True, narrow=True)
        self.listen, self.add = QAction("Listen", self), QAction(self)
        self.links = LinkList("Related music", state)
        self._add_button = button_for(self.add)
        buttons = row_of(button_for(self.listen), self._add_button, None)
        top = column_of(self.title, self.artist, self.about, self.origin, buttons, self.note)
        top.setContentsMargins(6, 0, 6, 0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 12, 4, 0)
        layout.setSpacing(0)
        layout.addWidget(top)
        layout.addWidget(self.links, stretch=1)

        self.artist.clicked.connect(lambda: state.music_pick.show_artist(self._credit))
        self.listen.triggered.connect(lambda: self._music and self._listen(self._music))
        self.add.triggered.connect(lambda: self._add(self._tracks))
        self._draft_state.changed.connect(self._enable_adding)

    def show_music(self, music: Track | str) -> None:
        """Shows a song, or an artist by name."""
        self._music, session = music, self._state.session
        self._tracks = [music] if isinstance(music, Track) else []
        self._show_heading(music.label if isinstance(music, Track) else music)
        try:
            with busy_cursor():
                space = songs.open_songs(session.library, session.atlas)
                if isinstance(music, Track):
                    sections = self._describe_song(space, music)
                else:
                    sections = self._describe_artist(space, music)
        except EXPECTED_ERRORS as error:
            sections = []
            self._show_note(str(error))
        self.links.show_sections(sections)
        self._enable_adding()

    def _describe_song(self, space: "songs.SongSpace", track: Track) -> list[Section]:
        profile, similar = songs.song_profile(space, track), compose.similar_songs(space, track)
        facts = [
            ", ".join(profile.genres),
            profile.year,
            profile.tempo and f"{profile.tempo:.0f} BPM",
        ]
        self._show_heading(track.label, track.artist_label, facts, built_in=profile.built_in)
        self._show_note("" if similar else _NOTHING_KNOWN)
        homes = [
            self._playlist_item(playlist, add=partial(self._add_to_playlist, playlist, track))
            for playlist in profile.belongs_in
        ]
        return [
            Section("Belongs in", homes),
            Section("Similar songs", [self._song_item(s.track, s.reason) for s in similar], 6),
            *self._playlist_sections(space, profile.playlists),
        ]

    def _describe_artist(self, space: "songs.SongSpace", name: str) -> list[Section]:
        profile, similar = songs.artist_profile(space, name), songs.similar_artists(space, name)
        decade = profile.decade and f"{profile.decade}s"
        facts = [", ".join(profile.genres), decade, _country_name(profile.country)]
        self._show_heading(profile.name, "", facts, built_in=profile.built_in)
        self._show_note("" if similar else _NOTHING_KNOWN)
        self._music, self._tracks = profile.name, profile.songs[:_SONGS_TO_ADD]
        best = [replace(self._song_item(track), aside="") for track in profile.songs]
        others = [
            Item(s.artist, s.artist, "", s.reason, {"listen": partial(self._listen, s.artist)})
            for s in similar
        ]
        return [
            Section("Best-known songs", best, _SONGS_TO_ADD),
            Section("Similar artists", others),
            *self._playlist_sections(space, profile.playlists),
        ]

    def _playlist_sections(
        self, space: "songs.SongSpace", playlists: list[Playlist]
    ) -> list[Section]:
        mine = [playlist for playlist in playlists if playlist.id in space.own_ids]
        others = [playlist for playlist in playlists if playlist not in mine]
        return [
            Section("In your playlists", list(map(self._playlist_item, mine))),
            Section(
                "In other playlists" if mine else "In playlists",
                list(map(self._playlist_item, others)),
            ),
        ]

    def _show_heading(
        self, title: str, artist: str = "", facts: Sequence[object] = (), *, built_in: bool = False
    ) -> None:
        self.title.setText(truncate(title, 90))
        self._credit = artist
        self.artist.setText(truncate(artist, 38).replace("&", "&&"))
        self.artist.setVisible(bool(artist))
        self.about.setText(" · ".join(str(fact) for fact in facts if fact))
        self.about.setVisible(any(facts))
        self.origin.setVisible(built_in)

    def _song_item(self, track: Track, reason: str = "") -> Item:
        buttons = {"listen": partial(self._listen, track), "add": partial(self._add, [track])}
        return Item(track.label, track, track.artist_label, reason, buttons)

    def _playlist_item(self, playlist: Playlist, **buttons: Callable[[], object]) -> Item:
        return Item(playlist.label, playlist, format_count(playlist.length, "track"), "", buttons)

    def _show_note(self, note: str) -> None:
        self.note.setText(note)
        self.note.setVisible(bool(note))

    def _listen(self, music: Track | str) -> None:
        if not (listen(music) if isinstance(music, Track) else listen_to_artist(music)):
            self._show_note("It could not be opened.")

    def _add(self, tracks: list[Track]) -> None:
        self._draft_state.add(tracks)
        if draft := self._draft_state.draft:
            self._show_note(
                f"The draft in the editor has {format_count(len(draft.rows), 'track')}."
            )

    def _add_to_playlist(self, playlist: Playlist, track: Track) -> None:
        """Opens the playlist in the editor, with the track at its end."""
        draft = Draft(playlist.name[:MAX_NAME_LENGTH], origin=playlist)
        self._draft_state.open(draft.with_tracks(self._state.session.library.tracks(playlist)))
        self._draft_state.add([track])

    def _enable_adding(self) -> None:
        missing = self._draft_state.not_in_draft(self._tracks)
        what = f" {format_count(len(missing), 'song')}" * isinstance(self._music, str)
        self.add.setText(f"Add{what} to the draft" if missing else "In the draft")
        self.add.setEnabled(bool(missing))
        self._add_button.setVisible(bool(self._tracks))


def _country_name(code: str | None) -> str:
    """The English name for an ISO 3166 code, or "" if there is none."""
    territory = QLocale.codeToTerritory(code or "")
    return "" if territory == QLocale.Country.AnyTerritory else QLocale.territoryToString(territory)
