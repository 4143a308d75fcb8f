"""A list of links to songs, artists and playlists, in sections that can be unfolded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QAbstractListModel, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAction, QCursor, QFont, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from explorer.icons import ICON_SIZE, draw_icon
from explorer.panels.links import Link, LinkActions, artist_link, follow_link
from explorer.state import Appearance, State
from explorer.widgets import AnyIndex, ClickableList, Role, draw_text, tooltip, truncate


@dataclass(frozen=True)
class Item:
    label: str
    link: Link
    aside: str = ""
    """Faint text after the label. Beside a song it is the artist, and a link too."""
    reason: str = ""
    """A second line."""
    buttons: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    """What each icon at the end of the row does."""


@dataclass(frozen=True)
class Section:
    heading: str
    items: Sequence[Item]
    folded_length: int = 5


_BUTTON_ACTIONS = {"listen": ("Listen", "Shift+Return"), "add": ("Add", "+")}


class _Rows(QAbstractListModel):
    """A row is a heading, an item, or the section that it unfolds."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[str | Item | Section] = []

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.rows)

    def flags(self, index: AnyIndex) -> Qt.ItemFlag:
        is_heading = index.isValid() and isinstance(self.rows[index.row()], str)
        return Qt.ItemFlag.NoItemFlags if is_heading else Qt.ItemFlag.ItemIsEnabled

    def data(self, index: AnyIndex, role: int = 0) -> object:
        row = self.rows[index.row()]
        if isinstance(row, Item):
            lines = list(filter(None, (row.label, row.aside, row.reason)))
            if role == Role.ToolTipRole:
                return tooltip(*lines)
        elif isinstance(row, Section):
            lines = [f"Show {len(row.items) - row.folded_length} more"]
        else:
            lines = [row]
        return ". ".join(lines) if role == Role.DisplayRole else None


class LinkList(ClickableList):
    def __init__(self, name: str, state: State) -> None:
        super().__init__(name)
        self._state, self._model = state, _Rows()
        self.sections: list[Section] = []
        self._is_second_click = False
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self, state.appearance))
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.triggered.connect(lambda row, _: self._use(row))
        for button, (text, key) in _BUTTON_ACTIONS.items():
            action = QAction(text, self)
            action.setShortcut(key)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(partial(self._press, button))
            self.addAction(action)
            self.selectionModel().currentChanged.connect(partial(self._offer, button, action))
        self._links = LinkActions(self, state, self._link_at)

    @property
    def rows(self) -> list[str | Item | Section]:
        return self._model.rows

    def show_sections(self, sections: Sequence[Section]) -> None:
        """Leaves out those that are empty."""
        self.sections = [section for section in sections if section.items]
        rows: list[str | Item | Section] = []
        for section in self.sections:
            # One more item takes no more room than the row that would unfold it.
            folds = len(section.items) > section.folded_length + 1
            items = [*section.items[: section.folded_length], section] if folds else section.items
            rows += [section.heading, *items]
        self._show_rows(rows)
        self.scrollToTop()

    def areas_of(self, position: int) -> dict[str, QRect]:
        """Where an item has its "label", "aside", "reason" and each of its buttons."""
        item, metrics = self.rows[position], self.fontMetrics()
        if not isinstance(item, Item):
            return {}
        line = self.visualRect(self._model.index(position)).adjusted(6, 4, -4, 0)
        line.setHeight(metrics.height())
        areas = {"reason": line.translated(0, line.height() + 1)}
        for name in reversed(list(item.buttons)):
            line.setRight(line.right() - ICON_SIZE)
            areas[name] = QRect(line.right() + 1, line.top() - 2, ICON_SIZE, line.height() + 4)
        label, aside = (
            metrics.horizontalAdvance(truncate(t)) + 2 for t in (item.label, item.aside)
        )
        label = min(label, line.width() - min(aside + 6, line.width() // 3))
        areas["label"] = QRect(line.topLeft(), QSize(label, line.height()))
        areas["aside"] = line.adjusted(label + 6, 0, 0, 0)
        areas["aside"].setWidth(min(aside, areas["aside"].width()))
        return areas

    def part_at(self, point: QPoint) -> str | None:
        """The key in `areas_of` of what lies at a point of the viewport."""
        index = self.indexAt(point)
        areas = self.areas_of(index.row()) if index.isValid() else {}
        return next((name for name, area in areas.items() if area.contains(point)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._is_second_click = True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        # The first click has changed the page, so the second would follow a link on the new one.
        if self._is_second_click:
            self._is_second_click = False
            return
        point = event.position().toPoint()
        part = self.part_at(point) if event.button() == Qt.MouseButton.LeftButton else None
        item = self.rows[self.indexAt(point).row()] if part else None
        if isinstance(item, Item) and part and part in item.buttons:
            item.buttons[part]()
        elif isinstance(item, Item) and part == "aside" and (artist := artist_link(item.link)):
            follow_link(self._state, artist)
        else:
            super().mouseReleaseEvent(event)

    def _show_rows(self, rows: list[str | Item | Section]) -> None:
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()

    def _link_at(self, position: int) -> Link | None:
        return row.link if isinstance(row := self.rows[position], Item) else None

    def _current_buttons(self) -> Mapping[str, Callable[[], object]]:
        index = self.currentIndex()
        row = self.rows[index.row()] if index.isValid() else None
        return row.buttons if isinstance(row, Item) else {}

    def _offer(self, button: str, action: QAction, *_: object) -> None:
        action.setVisible(button in self._current_buttons())

    def _press(self, button: str, *_: object) -> None:
        if run := self._current_buttons().get(button):
            run()

    def _use(self, position: int) -> None:
        row, scrolled = self.rows[position], self.verticalScrollBar().value()
        if isinstance(row, Item):
            follow_link(self._state, row.link)
        elif isinstance(row, Section):
            rest = row.items[row.folded_length :]
            self._show_rows([*self.rows[:position], *rest, *self.rows[position + 1 :]])
            self.setCurrentIndex(self._model.index(position))
            self.verticalScrollBar().setValue(scrolled)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: LinkList, appearance: Appearance) -> None:
        super().__init__(view)
        self._view, self._appearance = view, appearance

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        row, line = self._view.rows[index.row()], self._view.fontMetrics().height()
        if isinstance(row, str):
            return QSize(100, line + 16)
        return QSize(100, line + 8 + line * bool(isinstance(row, Item) and row.reason))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        row, theme = self._view.rows[index.row()], self._appearance.theme
        area, font = option.rect.adjusted(6, 0, -6, 0), QFont(option.font)
        painter.save()
        if isinstance(row, str):
            font.setWeight(QFont.Weight.DemiBold)
            draw_text(painter, area.adjusted(0, 10, 0, 0), row, theme.faint, font)
        else:
            self._view.highlight(painter, option, theme.chosen)
            if isinstance(row, Item):
                self._paint_item(painter, option, row, self._view.areas_of(index.row()))
            else:
                draw_text(painter, area, index.data(), theme.accent, font, 0.9)
        painter.restore()

    def _paint_item(
        self, painter: QPainter, option: QStyleOptionViewItem, item: Item, areas: dict[str, QRect]
    ) -> None:
        theme, font, states = self._appearance.theme, QFont(option.font), QStyle.StateFlag
        pointer = self._view.viewport().mapFromGlobal(QCursor.pos())
        draw_text(painter, areas["label"], item.label, theme.text, font)
        draw_text(painter, areas["reason"], item.reason, theme.faint, font, 0.88)
        font.setUnderline(areas["aside"].contains(pointer) and bool(artist_link(item.link)))
        draw_text(painter, areas["aside"], item.aside, theme.faint, font)
        if option.state & (states.State_MouseOver | states.State_HasFocus):
            for name in item.buttons:
                colour = theme.accent if areas[name].contains(pointer) else theme.faint
                draw_icon(painter, name, areas[name], colour)
