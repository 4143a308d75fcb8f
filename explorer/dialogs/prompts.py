"""Asks the user for a name, a file to save to, or a yes."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from engine.library import allow_overwrite

PICTURE = "Picture (*.png)"
TABLES = "CSV table (*.csv);;Parquet table (*.parquet)"


def ask_name(parent: QWidget, title: str, question: str, name: str) -> str | None:
    answer, given = QInputDialog.getText(parent, title, question, text=name)
    return answer if given else None


def ask_file(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """`kinds` are a file dialog's filters. A name with no ending gets that of the chosen kind."""
    dialog = QFileDialog(parent, title, re.sub(r'[\\/:*?"<>|.\s]+', " ", name).strip()[:80], kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(kind: str) -> None:
        dialog.setDefaultSuffix(kind.rpartition(".")[2].rstrip(")"))

    follow(kinds.partition(";;")[0])
    dialog.filterSelected.connect(follow)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen:
        allow_overwrite(chosen)  # The dialog has asked, if the file exists.
    return chosen


def confirm(parent: QWidget, question: str) -> bool:
    answers = QMessageBox.StandardButton
    box = QMessageBox(
        QMessageBox.Icon.NoIcon, "Playscape", question, answers.Yes | answers.No, parent
    )
    box.setDefaultButton(answers.No)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box.exec() == answers.Yes
