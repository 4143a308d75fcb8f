"""The editor, in which every tool's result opens."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QSlider, QVBoxLayout, QWidget

from engine.compose.draft import Draft
from engine.library.notes import LONGEST_NAME
from engine.library.records import Track
from engine.query.track_search import tracks_matching
from explorer.editor.finder import Finder, Matches
from explorer.editor.rows import RowList
from explorer.listening import listen
from explorer.state.shared import State
from explorer.widgets import button_for, column_of, plain_label, row_of
from explorer.wording.common import counted, track_line

_NOTCHES = 10
_INVITATION = "Give it a title or add a few tracks, and then ask for more."


class DraftActions(Protocol):
    """The menu's actions that the editor shows as buttons."""

    more: QAction
    others: QAction
    orders: QMenu
    tidy: QAction
    remove_doubted: QAction
    split: QAction
    undo: QAction
    redo: QAction
    save: QAction
    save_over: QAction
    export: QAction


class EditorPanel(QWidget):
    def __init__(self, state: State, actions: DraftActions) -> None:
        super().__init__()
        self._session, self._drafting = state.session, state.drafting
        self._appearance, self._actions = state.appearance, actions
        self.name = QLineEdit(placeholderText="A title, such as “rainy sunday jazz”")
        self.name.setMaxLength(LONGEST_NAME)
        self.name.setAccessibleName("Name")
        self.name.setObjectName("search")
        self.about = plain_label(style="faint")
        self.note = plain_label(wrap=True, narrow=True)
        self.dial = QSlider(Qt.Orientation.Horizontal)
        self.dial.setMaximum(_NOTCHES)
        self.dial.setPageStep(2)
        self.dial.setTracking(False)
        self.dial.setAccessibleName("From familiar to adventurous")
        self.owned = QCheckBox("Only music I own")
        self.owned.setToolTip("Tracks with a file. If none has one, those of your own playlists.")
        self.rows = RowList(state.appearance)
        self.finder = Finder("Add a track, by title or artist", self._tracks_matching)
        self._offers = row_of(*map(button_for, (actions.remove_doubted, actions.split)), None)

        order = button_for(actions.orders.menuAction())
        order.setPopupMode(order.ToolButtonPopupMode.InstantPopup)
        more, others, tidy, undo, redo = map(
            button_for, (actions.more, actions.others, actions.tidy, actions.undo, actions.redo)
        )
        familiar, adventurous = (plain_label(end, "faint") for end in ("Familiar", "Adventurous"))
        top = column_of(
            self.name,
            row_of(more, others, order, tidy, None, undo, redo),
            row_of(familiar, self.dial, adventurous),
            row_of(self.owned, None, self.about),
            self.note,
            self._offers,
            spacing=8,
        )
        keeping = row_of(*map(button_for, (actions.save, actions.save_over, actions.export)), None)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 12, 8, 8)
        for widget in (top, self.rows, self.finder, keeping):
            layout.addWidget(widget, stretch=int(widget is self.rows))

        self.row_actions = {
            name: self._row_action(text, keys, run)
            for name, text, keys, run in (
                ("listen", "Listen", ["Return", "Enter"], self._listen),
                ("keep", "Keep", ["K"], partial(self._toggle, "kept")),
                ("pin", "Pin to its place", ["P"], partial(self._toggle, "pinned")),
                ("reject", "Reject", ["Del", "X"], self._reject),
                ("up", "Move up", ["Ctrl+Up"], lambda at: self._move(at, max(at[0] - 1, 0))),
                ("down", "Move down", ["Ctrl+Down"], lambda at: self._move(at, at[-1] + 2)),
                ("first", "Pin first", ["Ctrl+Home"], partial(self._pin_to_end, first=True)),
                ("last", "Pin last", ["Ctrl+End"], partial(self._pin_to_end, first=False)),
            )
        }
        self.rows.pressed_button.connect(self._press)
        self.rows.dropped.connect(lambda gap: self._move(self.rows.places, gap))
        self.name.textEdited.connect(self._drafting.rename)
        self.name.returnPressed.connect(self._begin_from_title)
        self.dial.valueChanged.connect(self._wish)
        self.owned.clicked.connect(self._wish)
        self.finder.found.connect(self._add)
        self._drafting.changed.connect(self._fill)
        self._drafting.opened.connect(self._go_to_news)
        actions.more.triggered.connect(self.rows.scrollToBottom)
        actions.tidy.triggered.connect(self._go_to_news)
        state.appearance.changed.connect(self._fill)

    def take_keyboard(self) -> None:
        (self.rows if self.rows.listed.rows else self.name).setFocus()

    def _row_action(
        self, text: str, keys: list[str], run: Callable[[list[int]], object]
    ) -> QAction:
        action = QAction(text, self.rows)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: self.rows.places and run(self.rows.places))
        self.rows.addAction(action)
        return action

    def _fill(self) -> None:
        step, fault = self._drafting.step, self._drafting.fault
        draft = step.draft if step else Draft("")
        if self.name.text() != draft.name:
            self.name.setText(draft.name)
            self.name.setCursorPosition(0)
        suggested = sum(row.is_open for row in draft.rows)
        self.about.setText(
            counted(len(draft.rows), "track") + f", {suggested:,} suggested" * bool(suggested)
        )
        self.note.setText(fault or (step and step.note) or _INVITATION * (not draft.rows))
        self.note.setStyleSheet(f"color: {self._appearance.theme.alarm}" * bool(fault))
        self.note.setVisible(bool(self.note.text()))
        self._offers.setVisible(bool(any(row.doubt for row in draft.rows) or self._drafting.parts))
        self.dial.blockSignals(True)
        self.dial.setValue(round(draft.wishes.adventure * _NOTCHES))
        self.dial.blockSignals(False)
        self.owned.setChecked(draft.wishes.owned)
        if draft.rows is not self.rows.listed.rows:
            self.rows.show_rows(draft.rows)

    def _go_to_news(self) -> None:
        rows = self.rows.listed.rows
        doubted = [n for n, row in enumerate(rows) if row.doubt]
        news = doubted or [n for n, row in enumerate(rows) if row.is_open]
        self.rows.select(news[:1])
        self.take_keyboard()
        above = self.rows.listed.index(max(min(news, default=0) - 1, 0))
        scroll = partial(self.rows.scrollTo, above, RowList.ScrollHint.PositionAtTop)
        # The list has its height only once the dock is laid out.
        QTimer.singleShot(0, self.rows, scroll)

    def _press(self, button: str, place: int) -> None:
        self.rows.select([place])
        self.row_actions[button].trigger()

    def _listen(self, places: list[int]) -> None:
        if not listen(self.rows.listed.rows[places[0]].track):
            self._drafting.say("Too little is known of this track to find it.")

    def _toggle(self, mark: str, places: list[int]) -> None:
        value = not all(getattr(self.rows.listed.rows[place], mark) for place in places)
        self._drafting.edit(lambda draft: draft.marked(places, mark, value))

    def _reject(self, places: list[int]) -> None:
        self._drafting.suggest(lambda draft, atlas: draft.rejecting(atlas, places))
        self.rows.select(self.rows.places[:1])

    def _move(self, places: list[int], before: int) -> None:
        start = min(before, len(self.rows.listed.rows)) - sum(place < before for place in places)
        self._drafting.edit(lambda draft: draft.moved(places, before))
        self.rows.select(range(start, start + len(places)))

    def _pin_to_end(self, places: list[int], *, first: bool) -> None:
        end = 0 if first else len(self.rows.listed.rows)
        self._drafting.edit(lambda draft: draft.marked(places, "pinned", True).moved(places, end))
        self.rows.select([max(end - 1, 0)])

    def _wish(self) -> None:
        adventure, owned = self.dial.value() / _NOTCHES, self.owned.isChecked()
        self._drafting.suggest(
            lambda draft, atlas: draft.wishing(
                atlas, replace(draft.wishes, adventure=adventure, owned=owned)
            )
        )

    def _begin_from_title(self) -> None:
        if not self.rows.listed.rows:
            self._actions.more.trigger()
            self.rows.scrollToTop()

    def _tracks_matching(self, text: str) -> Matches:
        atlas = self._session.atlas
        found = tracks_matching(atlas, text) if atlas else []
        return [(track_line(track), track) for track in found]

    def _add(self, track: Track) -> None:
        self._drafting.edit(lambda draft: draft.with_tracks([track], "You added it"))
        self.rows.scrollToBottom()
