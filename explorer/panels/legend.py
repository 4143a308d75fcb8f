"""The strip below the map: what the colours mean. A click selects a colour's dots."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from explorer.map import MapView, marks
from explorer.state import Combine, Selection, State
from explorer.widgets import (
    AnyIndex,
    ClickableList,
    Role,
    column_of,
    draw_text,
    plain_label,
    swatch,
    tooltip,
    truncate,
)
from explorer.wording import OWN, format_count

_OWN_CODE = -1
_LINES = 3


class Legend(QFrame):
    def __init__(self, state: State, view: MapView) -> None:
        super().__init__()
        self.setObjectName("legend")
        self._state, self._view = state, view
        self.kinds = QComboBox()
        self.kinds.setAccessibleName("Colour by")
        self._kinds: dict[str, str] = {}
        self.rows = QStandardItemModel(self)
        self.classes = ClickableList("Legend")
        self.classes.setModel(self.rows)
        self.classes.setItemDelegate(_EntryDelegate(self.classes, state))
        self.classes.setFlow(QListView.Flow.LeftToRight)
        self.classes.setWrapping(True)
        self.classes.setResizeMode(QListView.ResizeMode.Adjust)
        # Its height never changes, so that a new colouring does not resize the map.
        self.classes.setFixedHeight(_LINES * (self.fontMetrics().height() + 3) + 2)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 5, 4, 3)
        layout.addWidget(column_of(plain_label("Colour by", "faint"), self.kinds, spacing=2))
        layout.addWidget(self.classes, stretch=1)

        self.kinds.activated.connect(lambda: state.colour_state.colour_by(self.kinds.currentData()))
        self.classes.triggered.connect(self._select)
        state.colour_state.changed.connect(self._refresh)
        view.own_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        colour_state, renderer = self._state.colour_state, self._view.renderer
        current = self.classes.currentIndex().row()
        if self._kinds != colour_state.kinds:
            self._kinds = colour_state.kinds
            self.kinds.clear()
            for kind, label in self._kinds.items():
                self.kinds.addItem(label, kind)
        self.kinds.setCurrentIndex(self.kinds.findData(colour_state.kind))
        self.setEnabled(colour_state.colouring is not None)
        self.rows.clear()
        marked = len(renderer.own) + len(renderer.playlists) if renderer else 0
        own = [(_OWN_CODE, OWN, "", marked)] * bool(marked)
        for code, label, colour, size in own + (
            colour_state.colouring.legend() if colour_state.colouring else []
        ):
            item = QStandardItem(truncate(label, 18))
            item.setData((code, colour), Role.UserRole)
            noun = "playlist" if code == _OWN_CODE else self._state.song_map.subject[:-1]
            item.setToolTip(tooltip(label, format_count(size, noun)))
            self.rows.appendRow(item)
        self.classes.setCurrentIndex(self.rows.index(current, 0))

    def _select(self, row: int, modifiers: Qt.KeyboardModifier) -> None:
        code = self.rows.item(row).data(Role.UserRole)[0]
        renderer, combine = self._view.renderer, Combine.from_modifiers(modifiers)
        if code != _OWN_CODE:
            self._state.colour_state.select_class(code, combine)
        elif renderer:
            marked = np.array([playlist.id for playlist in renderer.playlists], np.int64)
            ids = np.append(renderer.sheet.ids[renderer.own], marked)
            self._state.selection_state.select(Selection(ids, OWN), combine)


class _EntryDelegate(QStyledItemDelegate):
    def __init__(self, view: ClickableList, state: State) -> None:
        super().__init__(view)
        self._view, self._appearance = view, state.appearance

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        metrics = option.fontMetrics
        return QSize(
            round(0.9 * metrics.horizontalAdvance(index.data())) + 25, metrics.height() + 3
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        theme, area, (_, colour) = self._appearance.theme, option.rect, index.data(Role.UserRole)
        painter.save()
        self._view.highlight(painter, option, theme.chosen)
        if colour:
            painter.drawPixmap(area.left() + 5, area.center().y() - 4, swatch(colour))
        else:
            marks.draw_own(painter, np.array([[area.left() + 10.0, area.center().y() + 1]]), theme)
        draw_text(painter, area.adjusted(19, 0, 0, 0), index.data(), theme.text, option.font, 0.9)
        painter.restore()
