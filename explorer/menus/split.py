"""The Make menu's Split, which takes the draft's place in the editor and colours the map."""

import numpy as np
from PySide6.QtGui import QAction

from explorer.dialogs import saving
from explorer.menus.menu import Menu
from explorer.state import Selection, SplitState
from explorer.widgets import busy_cursor, truncate
from explorer.wording import format_count

_MIN_TRACKS = 4


class SplitMenuItem:
    def __init__(self, menu: Menu) -> None:
        self._workflow, self._selection_state = menu.workflow, menu.selection_state
        self._song_map = menu.state.song_map
        self.state = SplitState(menu.session, menu.state.draft_state)
        self.action = menu.add(
            "Split the pic&k into named playlists", self._start, "S",
            when=self._can_start, short="Split",
        )  # fmt: skip
        # It has a button in the editor, and no place in the menu.
        self.save: QAction = menu.add("Save the parts", self._save)
        menu.menu.removeAction(self.save)
        self.state.changed.connect(self._show_on_map)

    def _can_start(self) -> bool:
        pick = self._selection_state.pick
        if self._song_map.selection:
            # While a split is shown, the selected songs are those to move.
            return not self.state.is_shown and len(self._song_map.selection.ids) >= _MIN_TRACKS
        return pick is not None and len(pick.tracks) >= _MIN_TRACKS

    def _start(self) -> None:
        with busy_cursor():
            if selection := self._song_map.selection:
                self.state.open(selection.title or "Selection", self._song_map.selected_tracks())
            elif pick := self._selection_state.pick:
                self.state.open(pick.playlist.label, pick.tracks)

    def _show_on_map(self) -> None:
        parts = [(part.name, part.tracks) for part in self.state.parts]
        if self.state.is_shown:
            self._song_map.select(None)
        self._song_map.show_parts(self.state.tracks, parts if self.state.is_shown else None)

    def _save(self) -> None:
        workflow, title = self._workflow, truncate(self.state.title, 60)
        saved = saving.store_together(workflow, self.state.to_save)
        self.state.close()
        lines = [f"Saved {format_count(len(saved), 'playlist')} in your library."]
        if workflow.session.library.simulated:
            lines.append("File › Show my library leads there.")
        else:
            lines.append(f"“{title}” is as it was.")
            saving.show_saved(workflow)
            ids = np.array([playlist.id for playlist in saved])
            self._selection_state.select(Selection(ids, f"Split from {title}"))
        workflow.imported.emit(lines, False)
