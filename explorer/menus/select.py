"""The Select menu: the tools that make a selection, and what can be done with one."""

from functools import partial

import numpy as np
from PySide6.QtGui import QActionGroup

from engine import songs  # Its names load polars, on first use.
from engine.analysis import MAX_SIDES
from engine.compose import Draft
from engine.library import MAX_NAME_LENGTH, checked_name, ids_of
from explorer.dialogs import TABLES, ask_file, ask_name, confirm, show_message
from explorer.jobs import tasks
from explorer.map import TOOLS, MapWithTools
from explorer.menus.menu import Menu, MenuContext
from explorer.state import Scope, Selection
from explorer.widgets import truncate
from explorer.wording import format_count

_MIN_TO_MAP = 3


class SelectMenu(Menu):
    def __init__(self, context: MenuContext, canvas: MapWithTools) -> None:
        super().__init__(context, "&Select")
        add, selection_state, has_map = self.add, self.selection_state, self.has_map
        self._canvas = canvas
        self.tools, group = {}, QActionGroup(self)
        for tool, key in TOOLS.items():
            name = tool.capitalize()
            self.tools[tool] = add(f"&{name}", partial(self._use_tool, tool), key, short=name)
            group.addAction(self.tools[tool]).setCheckable(True)
        self.tools[canvas.tool].setChecked(True)
        self.menu.addSeparator()
        song_map = self.state.song_map

        def has_dots() -> bool:
            return song_map.map is not None if song_map.is_shown else has_map()

        add("All in &view", canvas.select_in_view, "V", when=has_dots)
        add(
            "&All that match",
            self.state.search.select_all,
            "Ctrl+Return",
            when=lambda: self.state.search.answer or self.state.search.song_matches,
        )
        add("The &region in the middle", canvas.select_region_here, "R", when=has_dots)
        self.duplicates = add(
            "Near-&duplicates", self._find_duplicates, when=lambda: self.is_idle() and has_map()
        )
        add("&Nothing", self._step_out, "Esc")
        self.menu.addSeparator()

        def chosen() -> bool:
            return has_map() and bool(selection_state.pick or selection_state.selection)

        def size() -> int:
            selection = selection_state.selection
            return len(selection.ids) if selection and has_map() else 0

        comparison_state = self.state.comparison_state
        self.compare = add(
            "Add to the &comparison",
            comparison_state.add_current,
            "C",
            when=chosen,
            short="Compare",
        )
        self.compare_each = add(
            "Compare its playlists wit&h each other", self._compare_each, "Shift+C",
            when=lambda: 2 <= size() <= MAX_SIDES, short="Compare each",
        )  # fmt: skip
        self.more_like = add(
            "&Find more like this",
            self.state.search.query_current,
            "F",
            when=chosen,
            short="More like this",
        )
        self.map_alone = add(
            "Map it on its &own", self._map_alone, "Ctrl+R",
            when=lambda: song_map.selection or (self.is_idle() and size() >= _MIN_TO_MAP),
            short="Map alone",
        )  # fmt: skip
        self.map_songs = add(
            "Map &its songs", self._map_songs, "Ctrl+Shift+R",
            when=lambda: selection_state.pick or selection_state.selection, short="Map songs",
        )  # fmt: skip
        self.new_playlist = add(
            "Open the selected songs as a new pla&ylist", self._open_songs, "Ctrl+Shift+P",
            when=lambda: song_map.selection, short="New playlist",
        )  # fmt: skip
        self.rename = add(
            "Rename &the region…",
            self._rename,
            "F2",
            when=lambda: selection_state.region is not None,
            short="Rename…",
        )
        self.export = add(
            "E&xport its tracks…",
            self._export,
            "Ctrl+E",
            when=lambda: self.is_idle() and chosen(),
            short="Export…",
        )
        self.save = add(
            "&Save the selection…",
            self._save,
            "Ctrl+D",
            when=lambda: selection_state.selection,
            short="Save…",
        )
        self.saved = self.menu.addMenu("Sav&ed selections")
        self.forget = self.menu.addMenu("For&get a saved selection")
        self.menu.aboutToShow.connect(self._list_saved)
        song_map.selection_changed.connect(self._enable)
        song_map.changed.connect(self._drop_path_tool)

    def _drop_path_tool(self) -> None:
        if self.state.song_map.is_shown and self._canvas.tool == "path":
            self.tools["move"].trigger()

    def _use_tool(self, tool: str) -> None:
        self._canvas.use_tool(tool)
        self._canvas.setFocus()

    def _step_out(self) -> None:
        selection_state = self.selection_state
        if self.state.song_map.selection and selection_state.music is None:
            self.state.song_map.select(None)
        elif selection_state.music or selection_state.pick or selection_state.selection:
            selection_state.clear_innermost()
        else:
            self.state.search.set_query("")

    def _compare_each(self) -> None:
        if self.selection_state.selection:
            self.state.comparison_state.add_each(self.selection_state.selection.ids)

    def _find_duplicates(self) -> None:
        def show(groups: list[list[int]]) -> None:
            if not groups:
                show_message(
                    self.window,
                    "There are no near-duplicates.",
                    "No two playlists have 70% of their tracks in common.",
                )
                return
            numbers = np.repeat(np.arange(len(groups)) + 1, list(map(len, groups)))
            title = f"Near-duplicates, in {format_count(len(groups), 'group')}"
            self.selection_state.select(Selection(np.concatenate(groups), title, groups=numbers))

        self.workflow.run("Finding near-duplicates", tasks.find_duplicates, show)

    def _map_alone(self) -> None:
        song_map = self.state.song_map
        if selection := song_map.selection:
            title = selection.title or "A selection"
            song_map.show_scope(Scope(title, tracks=song_map.selected_tracks()))
        elif self.selection_state.selection:
            song_map.show("playlists")
            self.workflow.map_selection(self.selection_state.selection.ids)

    def _map_songs(self) -> None:
        pick, selection = self.selection_state.pick, self.selection_state.selection
        if pick:
            self.state.song_map.show_scope(
                Scope(pick.playlist.label, ids_of(pick.playlist).tolist())
            )
        elif selection:
            title = selection.title or format_count(len(selection.ids), "playlist")
            self.state.song_map.show_scope(Scope(title, selection.ids.tolist()))

    def _open_songs(self) -> None:
        song_map = self.state.song_map
        if song_map.map and (selection := song_map.selection):
            chosen = song_map.map.songs_of(selection.ids)
            name = selection.title or songs.name_groups(chosen, [np.arange(len(chosen))])[0]
            draft = Draft(truncate(name, MAX_NAME_LENGTH))
            self.state.draft_state.open(draft.with_tracks(song_map.selected_tracks()))

    def _rename(self) -> None:
        sheet, region = self.session.sheet, self.selection_state.region
        if sheet is None or region is None:
            return
        question = "Its name, or nothing for the one that Playscape gives it:"
        if (
            name := ask_name(self.window, "Rename the region", question, sheet.regions[region].name)
        ) is not None:
            sheet.rename(region, name)
            self.selection_state.retitle(sheet.regions[region].name)
            self.session.notes_changed.emit()

    def _export(self) -> None:
        pick, selection = self.selection_state.pick, self.selection_state.selection
        name = (pick.playlist.label if pick else selection and selection.title) or "selection"
        ids = self.selection_state.ids
        if ids is not None and (file := ask_file(self.window, "Export the tracks", name, TABLES)):
            self.workflow.save_table("entries", file, ids.tolist())

    def _save(self) -> None:
        notes, selection = self.session.library.notes, self.selection_state.selection
        if selection and (
            name := ask_name(self.window, "Save the selection", "Its name:", selection.title)
        ):
            name = checked_name(name)
            if not notes.has_selection(name) or confirm(
                self.window, f"Replace the selection that is saved as “{name}”?"
            ):
                notes.save_selection(name, selection.ids)
                if not selection.is_region:
                    self.selection_state.retitle(name)
                self.session.notes_changed.emit()

    def _list_saved(self) -> None:
        saved = self.session.library.notes.selections()
        for menu, run in ((self.saved, self._restore), (self.forget, self._forget)):
            menu.clear()
            menu.setEnabled(bool(saved))
            for name, size in saved.items():
                self.add(
                    f"{truncate(name, 60).replace('&', '&&')} ({size:,})",
                    partial(run, name),
                    into=menu,
                )

    def _restore(self, name: str) -> None:
        self.selection_state.select(Selection(self.session.library.notes.selection(name), name))
        self.selection_state.reveal_requested.emit()

    def _forget(self, name: str) -> None:
        if confirm(
            self.window, f"Forget the selection “{name}”? Its playlists stay in the library."
        ):
            self.session.library.notes.forget_selection(name)
            self.session.notes_changed.emit()
