"""The editor, in which every tool's result opens."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QSlider, QVBoxLayout, QWidget

from engine.compose import Draft
from engine.library import MAX_NAME_LENGTH, Track, is_built_in
from engine.query import search_tracks
from explorer.editor.rows import RowList
from explorer.editor.search_field import Matches, SearchField
from explorer.listening import listen
from explorer.panels import LinkActions
from explorer.state import State
from explorer.widgets import button_for, column_of, plain_label, row_of
from explorer.wording import format_count, track_line

_SLIDER_STEPS = 10
_EMPTY_HINT = "Give it a title or add a few tracks, and then ask for more."
_MODEL_WRITTEN = "Includes songs from the built-in table, which is model-written."


class DraftActions(Protocol):
    """The menu's actions that the editor shows as buttons."""

    more: QAction
    others: QAction
    orders: QMenu
    tidy: QAction
    remove_flagged: QAction
    split: QAction
    undo: QAction
    redo: QAction
    save: QAction
    save_over: QAction
    export: QAction
    forget_rejections: QAction


class EditorPanel(QWidget):
    def __init__(self, state: State, actions: DraftActions) -> None:
        super().__init__()
        self._session, self._draft_state = state.session, state.draft_state
        self._appearance, self._actions = state.appearance, actions
        self.name = QLineEdit(placeholderText="A title, such as “rainy sunday jazz”")
        self.name.setMaxLength(MAX_NAME_LENGTH)
        self.name.setAccessibleName("Name")
        self.name.setObjectName("search")
        self.about = plain_label(style="faint")
        self.note = plain_label(wrap=True, narrow=True)
        self.origin = plain_label(_MODEL_WRITTEN, "small-print", wrap=True, narrow=True)
        self.adventure_slider = QSlider(Qt.Orientation.Horizontal)
        self.adventure_slider.setMaximum(_SLIDER_STEPS)
        self.adventure_slider.setPageStep(2)
        self.adventure_slider.setTracking(False)
        self.adventure_slider.setAccessibleName("From familiar to adventurous")
        self.owned = QCheckBox("Only music I own")
        self.owned.setToolTip("Tracks with a file. If none has one, those of your own playlists.")
        self.new_to_me = QCheckBox("New to me")
        self.new_to_me.setToolTip("Tracks that are in none of your playlists or listening history.")
        self._switches = row_of(self.owned, None, self.new_to_me)
        self._forget_button = button_for(actions.forget_rejections)
        self.rows = RowList(state.appearance)
        self.search_field = SearchField("Add a track, by title or artist", self._tracks_matching)
        self._tidy_buttons = row_of(*map(button_for, (actions.remove_flagged, actions.split)), None)

        order = button_for(actions.orders.menuAction())
        order.setPopupMode(order.ToolButtonPopupMode.InstantPopup)
        more, others, tidy, undo, redo = map(
            button_for, (actions.more, actions.others, actions.tidy, actions.undo, actions.redo)
        )
        familiar, adventurous = (plain_label(end, "faint") for end in ("Familiar", "Adventurous"))
        top = column_of(
            self.name,
            row_of(more, others, order, tidy, None, undo, redo),
            row_of(familiar, self.adventure_slider, adventurous),
            self._switches,
            row_of(self.about, None, self._forget_button),
            self.note,
            self._tidy_buttons,
            spacing=8,
        )
        save_buttons = row_of(
            *map(button_for, (actions.save, actions.save_over, actions.export)), None
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 12, 8, 8)
        for widget in (top, self.rows, self.origin, self.search_field, save_buttons):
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
        self._links = LinkActions(self.rows, state, lambda n: self.rows.row_model.rows[n].track)
        self.row_actions["page"] = self._links.song
        self.rows.button_pressed.connect(self._press)
        self.rows.dropped.connect(lambda gap: self._move(self.rows.positions, gap))
        self.name.textEdited.connect(self._draft_state.rename)
        self.name.returnPressed.connect(self._begin_from_title)
        self.adventure_slider.valueChanged.connect(
            lambda value: self._wish(adventure=value / _SLIDER_STEPS)
        )
        # Nothing is both owned and new, so each switch turns the other off.
        self.owned.clicked.connect(lambda on: self._wish(owned=on, new_to_me=False))
        self.new_to_me.clicked.connect(lambda on: self._wish(new_to_me=on, owned=False))
        self.search_field.found.connect(self._add)
        self._draft_state.changed.connect(self._fill)
        self._draft_state.opened.connect(self._go_to_new_rows)
        actions.more.triggered.connect(self.rows.scrollToBottom)
        actions.tidy.triggered.connect(self._go_to_new_rows)
        state.appearance.changed.connect(self._fill)

    def take_focus(self) -> None:
        (self.rows if self.rows.row_model.rows else self.name).setFocus()

    def _row_action(
        self, text: str, keys: list[str], run: Callable[[list[int]], object]
    ) -> QAction:
        action = QAction(text, self.rows)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: self.rows.positions and run(self.rows.positions))
        self.rows.addAction(action)
        return action

    def _fill(self) -> None:
        step, error = self._draft_state.step, self._draft_state.error
        draft = step.draft if step else Draft("")
        if self.name.text() != draft.name:
            self.name.setText(draft.name)
            self.name.setCursorPosition(0)
        suggested = sum(row.is_open for row in draft.rows)
        self.about.setText(
            format_count(len(draft.rows), "track") + f", {suggested:,} suggested" * bool(suggested)
        )
        self.note.setText(error or (step and step.note) or _EMPTY_HINT * (not draft.rows))
        self.note.setStyleSheet(f"color: {self._appearance.theme.alarm}" * bool(error))
        self.note.setVisible(bool(self.note.text()))
        self._tidy_buttons.setVisible(
            bool(any(row.warning for row in draft.rows) or self._draft_state.parts)
        )
        self.adventure_slider.blockSignals(True)
        self.adventure_slider.setValue(round(draft.wishes.adventure * _SLIDER_STEPS))
        self.adventure_slider.blockSignals(False)
        self.owned.setChecked(draft.wishes.owned)
        self.new_to_me.setChecked(draft.wishes.new_to_me)
        self.origin.setVisible(any(is_built_in(row.track) for row in draft.rows))
        self._show_discovering()
        if draft.rows is not self.rows.row_model.rows:
            self.rows.show_rows(draft.rows)

    def _show_discovering(self) -> None:
        """Discover suggests only what is new, so it has no switches."""
        is_discovering = self._draft_state.is_discovering
        rejected = len(self._session.library.notes.rejected()) if is_discovering else 0
        self._switches.setVisible(not is_discovering)
        self._actions.forget_rejections.setIconText(f"Forget {rejected:,} rejected")
        self._forget_button.setVisible(rejected > 0)

    def _go_to_new_rows(self) -> None:
        rows = self.rows.row_model.rows
        flagged = [n for n, row in enumerate(rows) if row.warning]
        new_rows = flagged or [n for n, row in enumerate(rows) if row.is_open]
        self.rows.select(new_rows[:1])
        self.take_focus()
        above = self.rows.row_model.index(max(min(new_rows, default=0) - 1, 0))
        scroll = partial(self.rows.scrollTo, above, RowList.ScrollHint.PositionAtTop)
        # The list has its height only once the dock is laid out.
        QTimer.singleShot(0, self.rows, scroll)

    def _press(self, button: str, position: int) -> None:
        self.rows.select([position])
        self.row_actions[button].trigger()

    def _listen(self, positions: list[int]) -> None:
        if not listen(self.rows.row_model.rows[positions[0]].track):
            self._draft_state.set_note("Too little is known of this track to find it.")

    def _toggle(self, mark: str, positions: list[int]) -> None:
        value = not all(getattr(self.rows.row_model.rows[position], mark) for position in positions)
        self._draft_state.edit(lambda draft: draft.marked(positions, mark, value))

    def _reject(self, positions: list[int]) -> None:
        self._draft_state.reject(positions)
        self.rows.select(self.rows.positions[:1])

    def _move(self, positions: list[int], before: int) -> None:
        start = min(before, len(self.rows.row_model.rows)) - sum(
            position < before for position in positions
        )
        self._draft_state.edit(lambda draft: draft.moved(positions, before))
        self.rows.select(range(start, start + len(positions)))

    def _pin_to_end(self, positions: list[int], *, first: bool) -> None:
        end = 0 if first else len(self.rows.row_model.rows)
        self._draft_state.edit(
            lambda draft: draft.marked(positions, "pinned", True).moved(positions, end)
        )
        self.rows.select([max(end - 1, 0)])

    def _wish(self, **wishes: Any) -> None:
        self._draft_state.suggest(
            lambda draft, atlas: draft.with_wishes(atlas, replace(draft.wishes, **wishes))
        )

    def _begin_from_title(self) -> None:
        if not self.rows.row_model.rows:
            self._actions.more.trigger()
            self.rows.scrollToTop()

    def _tracks_matching(self, text: str) -> Matches:
        atlas = self._session.atlas
        found = search_tracks(atlas, text) if atlas else []
        return [(track_line(track), track) for track in found]

    def _add(self, track: Track) -> None:
        self._draft_state.edit(lambda draft: draft.with_tracks([track], "You added it"))
        self.rows.scrollToBottom()
