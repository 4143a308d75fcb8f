"""The View menu: search, history, zoom, colours, panels and the theme."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QLineEdit

from explorer.dialogs import QueryForm
from explorer.map import MapWithTools
from explorer.menus.menu import Key, Menu, MenuContext
from explorer.panels import FocusOrder, PlaylistsPanel
from explorer.state import MINE, Subject
from explorer.theme import THEMES
from explorer.wording import COLOURINGS


class ViewMenu(Menu):
    def __init__(
        self,
        context: MenuContext,
        canvas: MapWithTools,
        search: QLineEdit,
        playlists: PlaylistsPanel,
        focus: FocusOrder,
    ) -> None:
        super().__init__(context, "&View")
        add, selection_state, docks = self.add, self.selection_state, self.docks
        self._search_box = search
        add("&Search", self._search, Key.Find)
        self.build_query = add(
            "Build a &query…",
            self._build_query,
            "Ctrl+Shift+F",
            when=self.has_map,
            short="Build a query…",
        )
        self.back = add(
            "&Back",
            partial(selection_state.go, -1),
            "Alt+Left",
            "Ctrl+[",
            when=partial(selection_state.can_go, -1),
            short="←",
        )
        self.forward = add(
            "&Forward",
            partial(selection_state.go, 1),
            "Alt+Right",
            "Ctrl+]",
            when=partial(selection_state.can_go, 1),
            short="→",
        )
        self.menu.addSeparator()
        song_map, group = self.state.song_map, QActionGroup(self)
        self.subjects: dict[Subject, QAction] = {
            subject: add(
                f"Map of {subject}", partial(song_map.show, subject), f"Ctrl+Shift+{number}",
                when=lambda: self.session.library.revision, short=subject.capitalize(),
            )
            for number, subject in enumerate(get_args(Subject), start=1)
        }  # fmt: skip
        for action in self.subjects.values():
            group.addAction(action).setCheckable(True)
        song_map.changed.connect(self._show_subject)
        self.menu.addSeparator()
        add("Go to the &map", lambda: canvas.setFocus(Qt.FocusReason.TabFocusReason), "Ctrl+M")
        add("Go to the &next panel", lambda: focus.to_next_part(1), "F6")
        add("Go to the p&revious panel", lambda: focus.to_next_part(-1), "Shift+F6")
        add("Zoom &in", lambda: canvas.zoom(1.5), Key.ZoomIn, "Ctrl+=")
        add("Zoom &out", lambda: canvas.zoom(1 / 1.5), Key.ZoomOut)
        self.whole_map = add("&Whole map", canvas.show_whole, "Ctrl+0", short="Whole map")
        self.whole_library = add(
            "Back to the whole &library", self._leave_sheet, "Ctrl+Shift+0", "Backspace",
            when=lambda: song_map.scope is not MINE if song_map.is_shown else self.session.inset,
            short="‹ The whole library",
        )  # fmt: skip
        self.menu.addSeparator()
        colour_state, appearance = self.state.colour_state, self.state.appearance
        self.colours = self._add_radio_menu(
            "&Colour by", COLOURINGS, colour_state.colour_by, lambda: colour_state.kind
        )
        for number, action in enumerate(self.colours.values(), start=1):
            action.setShortcut(f"Alt+{number}")
        header = playlists.table.horizontalHeader()
        self.sorts = self._add_radio_menu(
            "Sort the list b&y",
            {"-1": "&Nothing", "0": "N&ame", "1": "&Length"},
            lambda column: header.setSortIndicator(int(column), Qt.SortOrder.AscendingOrder),
            lambda: str(header.sortIndicatorSection()),
        )
        themes = {name: f"&{name.capitalize()}" for name in ("system", *THEMES)}
        self._add_radio_menu("&Theme", themes, appearance.choose, lambda: appearance.choice)
        for number, dock in enumerate((docks.playlists, docks.details, docks.comparison), start=1):
            dock.toggleViewAction().setShortcut(f"Ctrl+{number}")
            self.menu.addAction(dock.toggleViewAction())
        self._show_subject()

    def _show_subject(self) -> None:
        self.subjects[self.state.song_map.subject].setChecked(True)
        for kind, action in self.colours.items():
            action.setEnabled(kind in self.state.colour_state.kinds)
        self._enable()

    def _add_radio_menu(
        self,
        title: str,
        labels: Mapping[str, str],
        choose: Callable[[str], None],
        chosen: Callable[[], str],
    ) -> dict[str, QAction]:
        menu, group = self.menu.addMenu(title), QActionGroup(self)
        actions = {
            key: self.add(label, partial(choose, key), into=menu) for key, label in labels.items()
        }
        for action in actions.values():
            group.addAction(action).setCheckable(True)
        menu.aboutToShow.connect(lambda: actions.get(chosen(), QAction()).setChecked(True))
        return actions

    def _search(self) -> None:
        self.docks.playlists.show()
        self._search_box.setFocus()
        self._search_box.selectAll()

    def _build_query(self) -> None:
        if self.session.atlas:
            QueryForm(self.window, self.state, self.session.atlas.within(self.session.sheet)).open()

    def _leave_sheet(self) -> None:
        if self.state.song_map.is_shown:
            self.state.song_map.leave_scope()
        elif self.session.atlas:
            self.session.show_sheet(self.session.atlas.sheet)
