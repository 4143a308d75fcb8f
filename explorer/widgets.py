"""Small widgets that keep people's text as text."""

import html

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLabel, QTableView

AnyIndex = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_MOST_SHOWN = 300


def plain_label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    """`style` is "faint", "heading", "strong" or "title"."""
    label = QLabel(text)
    label.setObjectName(style)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    return label


def shortened(text: str, most: int = _MOST_SHOWN) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def tooltip(*lines: str) -> str:
    """Qt reads a tooltip as HTML whenever it looks like HTML."""
    return "<qt>" + "<br>".join(html.escape(shortened(line)) for line in lines) + "</qt>"


def plain_table() -> QTableView:
    """Rows of one fixed height, which a view can lay out a million at a time."""
    table = QTableView()
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.verticalHeader().hide()
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
    return table
