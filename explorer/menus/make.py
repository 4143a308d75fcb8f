"""The Make menu: the tools that start a playlist, and the editor in which it opens."""

import threading
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget

from engine import compose  # `discover` loads polars, on first use.
from engine.atlas import Atlas
from engine.compose import (
    TOOLS,
    Draft,
    Recipe,
    Tool,
    Voters,
    follow,
    generate,
    generator_of,
    make,
    waypoints_of,
)
from engine.library import MAX_NAME_LENGTH, Playlist
from engine.model import open_model
from explorer.dialogs import TrainingDialog, confirm, show_message
from explorer.editor import EditorPanel, PlaylistChooser, SplitPanel
from explorer.map import MapWithTools
from explorer.menus.draft import INITIAL_SUGGESTIONS, MORE_SUGGESTIONS, DraftMenuItems
from explorer.menus.menu import Key, Menu, MenuContext
from explorer.menus.split import SplitMenuItem
from explorer.widgets import busy_cursor, truncate
from explorer.wording import format_count

_DEFAULT_LENGTH = 30


class MakeMenu(Menu):
    _warmed_up = Signal(object)
    """Carries a callback to the window's thread, once the vae model's process has started."""

    def __init__(
        self,
        context: MenuContext,
        canvas: MapWithTools,
        map_tools: dict[str, QAction],
        training: TrainingDialog,
    ) -> None:
        super().__init__(context, "Ma&ke")
        add, selection_state, has_map = self.add, self.selection_state, self.has_map
        self._canvas, self._map_tools, self._training = canvas, map_tools, training
        self._draft_state = draft_state = self.state.draft_state

        def on_the_pick(verb: str, suggestions: int, then: Callable[[], None] | None) -> QAction:
            return add(
                f"&{verb} the pick", partial(self._edit, suggestions, then), verb[0],
                when=lambda: has_map() and selection_state.pick, short=verb,
            )  # fmt: skip

        self.new = add(
            "A &new playlist", partial(draft_state.open, Draft("")), Key.New, when=has_map
        )
        self.discover = add(
            "Discover music for my whole taste", self._discover, "D", when=has_map, short="Discover"
        )
        self.extend = on_the_pick("Extend", MORE_SUGGESTIONS, None)
        self.order = on_the_pick("Order", 0, draft_state.order)
        self.tidy = on_the_pick("Tidy", 0, draft_state.tidy)
        self.split = SplitMenuItem(self)
        self.tools = {
            tool.name: add(
                f"{tool.label}…", partial(self._start_tool, tool), tool.shortcut,
                when=has_map, short=f"{tool.name.capitalize()}…",
            )
            for tool in TOOLS
        }  # fmt: skip
        self.path = add("Follow a &path on the map", self._draw_path, when=has_map)
        self.typical = add(
            "&From the selection, or else the search", self._make_typical, "N",
            when=lambda: has_map() and (selection_state.selection or self.state.search.answer),
            short="Make a playlist",
        )  # fmt: skip
        self.spot = add(
            "From the spot at the &cross", self._make_at_centre, "Shift+N", when=has_map
        )
        self.generate = add("&Generate…", self._generate, "G", when=has_map)
        self.on_pick = [self.extend, self.order, self.tidy, self.split.action]
        # A selection has no first and last playlist, which a journey needs.
        self.on_selection = [self.typical, *(self.tools[t.name] for t in TOOLS if not t.is_journey)]
        self.menu.addSeparator()
        self.draft = DraftMenuItems(
            self, lambda: self.split.state if self.split.state.is_shown else draft_state
        )

        self.editor = EditorPanel(self.state, self.draft)
        self.split_panel = SplitPanel(
            self.state, self.split.state, self.split.save, [self.draft.undo, self.draft.redo]
        )
        self._pages = QStackedWidget()
        for page in (self.editor, self.split_panel):
            self._pages.addWidget(page)
        self.docks.editor.setWidget(self._pages)
        self.docks.editor.hide()
        self.last = add("Sho&w the last draft", self._return_to_editor, "Ctrl+4", when=has_map)
        self.earlier = self.menu.addMenu("Earlier drafts")
        self.earlier.aboutToShow.connect(self._list_earlier)

        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(self._show_context_menu)
        canvas.path_drawn.connect(lambda stroke: self._run(partial(self._follow, stroke)))
        for editing in (draft_state, self.split.state):
            editing.opened.connect(partial(self.docks.bring_forward, self.docks.editor))
            editing.changed.connect(self._enable)
            editing.changed.connect(self._show_editor_page)
        self.split.state.opened.connect(self.split_panel.take_focus)
        selection_state.changed.connect(self._show_details)
        self.state.song_map.selection_changed.connect(self._show_selected_songs)
        self.session.library_changed.connect(self._show_editor_page)
        self._warmed_up.connect(self._run)

    @property
    def _atlas(self) -> Atlas:
        assert self.session.atlas
        return self.session.atlas

    def _return_to_editor(self) -> None:
        if self._draft_state.draft is None and not self.split.state.is_shown:
            self._draft_state.reopen()
        self.docks.bring_forward(self.docks.editor)
        (self.split_panel if self.split.state.is_shown else self.editor).take_focus()

    def _list_earlier(self) -> None:
        self.earlier.clear()
        current = self._draft_state.draft
        for draft in self._draft_state.saved() if self.has_map() else ():
            if not (current and current.key == draft.key):
                name = truncate(draft.name or "Untitled", 60).replace("&", "&&")
                text = f"{name} ({format_count(len(draft.rows), 'track')})"
                self.add(text, partial(self._draft_state.open, draft), into=self.earlier)
        if self.earlier.isEmpty():
            self.earlier.addAction("None").setEnabled(False)

    def _show_details(self) -> None:
        """Leaving a song's page leads back to the split, if its playlist is still picked."""
        state, split = self.selection_state, self.split.state
        if split.is_shown and not state.music and state.pick and state.pick.tracks == split.tracks:
            self.docks.editor.raise_()
        elif state.music:
            self.docks.details.show()
            self.docks.details.raise_()
        elif state.pick or state.selection:
            self.docks.details.raise_()

    def _show_selected_songs(self) -> None:
        """During a split they are listed there, to be moved. Otherwise they get their page."""
        song_map, is_splitting = self.state.song_map, self.split.state.is_shown
        self._enable()
        if is_splitting:
            self.split_panel.show_selected(song_map.selected_tracks())
        if song_map.selection:
            self.state.music_pick.clear()
            (self.docks.editor if is_splitting else self.docks.details).raise_()

    def _show_editor_page(self) -> None:
        is_splitting = self.split.state.is_shown
        self._pages.setCurrentWidget(self.split_panel if is_splitting else self.editor)
        if self._draft_state.draft is None and not is_splitting:
            self.docks.editor.hide()

    def _discover(self) -> None:
        if not self.session.library.own_sources():
            advice = "Choose “Open your playlists…”, and it will suggest music for your taste."
            show_message(self.window, "Discover starts from your own music.", advice)
            return
        with busy_cursor():
            self._open("Discoveries", compose.discover, INITIAL_SUGGESTIONS)

    def _open(self, name: str, recipe: Recipe, count: int = 0, *, is_journey: bool = False) -> None:
        draft = Draft(truncate(name, MAX_NAME_LENGTH), recipe=recipe, is_journey=is_journey)
        self._draft_state.open(
            draft, count or (INITIAL_SUGGESTIONS if is_journey else _DEFAULT_LENGTH)
        )

    def _edit(self, suggestions: int, then: Callable[[], None] | None) -> None:
        if pick := self.selection_state.pick:
            draft = Draft(pick.playlist.name[:MAX_NAME_LENGTH], origin=pick.playlist)
            self._draft_state.open(draft.with_tracks(pick.tracks), suggestions, then)

    def _choose(
        self, title: str, description: str, sizes: range, then: Callable[[list[Playlist]], object]
    ) -> None:
        """Asks for playlists. It proposes a small selection or the compared ones, and the pick."""
        selection_state, library = self.selection_state, self.session.library
        ids = [int(side.ids[0]) for side in self.state.comparison_state.sides if len(side.ids) == 1]
        if selection_state.selection and len(selection_state.selection.ids) <= sizes[-1]:
            ids = selection_state.selection.ids.tolist()
        picked = [selection_state.pick.playlist] if selection_state.pick else []
        chosen = dict.fromkeys([*library.playlists(ids), *picked])
        PlaylistChooser(
            self.window, library, title, description, sizes, list(chosen),
            lambda playlists: self._run(partial(then, playlists)),
        ).open()  # fmt: skip

    def _start_tool(self, tool: Tool) -> None:
        def build(playlists: list[Playlist]) -> None:
            recipe = tool.recipe(playlists)
            self._open(tool.title(playlists), recipe, tool.count, is_journey=tool.is_journey)

        self._choose(tool.name.capitalize(), tool.summary, tool.playlists, build)

    def _generate(self) -> None:
        if (info := generator_of(self._atlas)) is None:
            if confirm(self.window, "Generating needs a model with the vae encoder. Train one?"):
                self._training.present(encoder="vae")
            return
        # torch takes seconds to start, which it can do while the user chooses.
        starting = threading.Thread(
            target=open_model(self.session.library, info.id, follow=False).warm_up
        )
        starting.start()

        def build(ends: list[Playlist]) -> None:
            recipe = partial(generate, start=ends[0], end=[*ends, None][1])
            labels = " to ".join(truncate(each.label, 44) for each in ends)
            name = f"From {labels}" if ends[1:] else f"Around {ends[0].label}"
            self._open(name, recipe, is_journey=len(ends) > 1)

        def build_when_warm(ends: list[Playlist]) -> None:
            def wait() -> None:
                starting.join()
                self._warmed_up.emit(partial(build, ends))

            threading.Thread(target=wait).start()

        description = "The vae model writes new tracks around one playlist, or from one to another."
        self._choose("Generate", description, range(1, 3), build_when_warm)

    def _draw_path(self) -> None:
        self._map_tools["path"].trigger()

    def _follow(self, stroke: NDArray[np.float64]) -> None:
        waypoints = waypoints_of(stroke)
        recipe = partial(follow, waypoints=waypoints, sheet=self.session.sheet)
        first, last = (self._region_at(*waypoints[end]) for end in (0, -1))
        self._open(f"From {first} to {last}", recipe, is_journey=True)
        self._map_tools["move"].trigger()

    def _make_typical(self) -> None:
        atlas, selection, search = self._atlas, self.selection_state.selection, self.state.search
        if selection:
            name = selection.title or "From a selection"
            voters = Voters.among(atlas, atlas.ids[atlas.rows_among(selection.ids)])
        else:
            assert search.answer
            name, voters = search.text, Voters.of_answer(search.answer)
        self._open(name, partial(make, voters=voters))

    def _make_at_centre(self) -> None:
        self._make_at(self._canvas.viewport().rect().center())

    def _make_at(self, point: QPoint) -> None:
        x, y = self._canvas.view.to_map(point.toTuple())
        voters = Voters.around(self._atlas, x, y, self.session.sheet)
        self._open(f"Near {self._region_at(x, y)}", partial(make, voters=voters))

    def _region_at(self, x: float, y: float) -> str:
        sheet = self.session.sheet
        assert sheet
        return sheet.regions[sheet.regions_at(x, y)[-1]].name

    def _show_context_menu(self, point: QPoint) -> None:
        if self.has_map():
            menu = QMenu(self._canvas)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.add("Make a playlist from this spot", partial(self._make_at, point), into=menu)
            actions = self.typical, *self.on_pick, *self.tools.values(), self.path
            menu.addActions([action for action in actions if action.isEnabled()])
            menu.popup(self._canvas.mapToGlobal(point))
