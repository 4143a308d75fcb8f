"""Offers the public corpora, each with its age, size, credit and terms."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QButtonGroup,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLabel,
    QLineEdit,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from engine.library import Library
from engine.sources import CORPORA, PublicCorpus
from explorer import paths
from explorer.dialogs.base import Dialog
from explorer.jobs import Workflow, online
from explorer.widgets import plain_label

_INTRO = (
    "A corpus gives your playlists neighbours. It goes into your library, and then onto a new map."
    " A download that stops goes on from there the next time."
)


class CorpusDialog(Dialog):
    def __init__(self, parent: QWidget, workflow: Workflow) -> None:
        super().__init__(parent, "Get a corpus")
        self.setMinimumWidth(640)
        self._workflow = workflow
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.addWidget(plain_label(_INTRO, wrap=True))

        self.choices = QButtonGroup(self)
        self.coverage: dict[PublicCorpus, QLabel] = {}
        sources = workflow.session.library.sources()
        for number, corpus in enumerate(CORPORA):
            is_imported = any(source.location == corpus.location for source in sources)
            choice = QRadioButton(corpus.name + " (in your library)" * is_imported)
            choice.setStyleSheet("font-weight: 600")
            self.choices.addButton(choice, number)
            layout.addSpacing(10)
            layout.addWidget(choice)
            layout.addLayout(facts := _facts(corpus))
            if is_imported:
                self.coverage[corpus] = plain_label("Counting how much of your music it knows…")
                facts.insertRow(1, self.coverage[corpus])

        self.address, where = QLineEdit(), QFormLayout()
        self.address.setToolTip("If the publisher has moved the file, paste its new address")
        where.addRow("&Address", self.address)
        self.on_disk = self.buttons.addButton(
            "I have the file…", QDialogButtonBox.ButtonRole.ResetRole
        )
        self.download = self.add_primary("Download", self._start)
        layout.addSpacing(12)
        layout.addLayout(where)
        layout.addSpacing(6)
        layout.addWidget(self.buttons)

        self.choices.idClicked.connect(lambda number: self.address.setText(CORPORA[number].url))
        self.on_disk.clicked.connect(self._choose_file)
        self.choices.button(0).click()

        # Counting reads every playlist of a corpus, which can take seconds.
        pool = ThreadPoolExecutor(1)
        self._counted = pool.submit(_count, workflow.session.library.folder, list(self.coverage))
        pool.shutdown(wait=False)
        self._poll = QTimer(self, interval=50)
        self._poll.timeout.connect(self._show_coverage)
        self._poll.start()

    def _show_coverage(self) -> None:
        if self._counted.done():
            self._poll.stop()
            for label, text in zip(self.coverage.values(), self._counted.result(), strict=True):
                label.setText(text)
                label.setVisible(bool(text))

    def _choose_file(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Choose the corpus's file")[0]:
            self._start(file)

    def _start(self, file: str | None = None) -> None:
        corpus, workflow = CORPORA[self.choices.checkedId()], self._workflow
        workflow.run_on_own(
            f"Getting {corpus.name}",
            online.get_corpus,
            workflow.finish_import,
            key=corpus.key,
            url=self.address.text().strip(),
            file=file,
            downloads=str(paths.downloads()),
        )
        self.accept()


def _count(folder: Path, corpora: list[PublicCorpus]) -> list[str]:
    """How much of the user's music each corpus knows. It has its own connection, for a thread."""
    from engine.sources import corpus_coverage

    if not corpora:
        return []
    with Library(folder) as library:
        return [str(corpus_coverage(library, corpus) or "") for corpus in corpora]


def _facts(corpus: PublicCorpus) -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(22, 0, 0, 0)
    form.setVerticalSpacing(2)
    form.addRow(plain_label(corpus.about))
    for label, text in corpus.facts.items():
        form.addRow(plain_label(label, "faint"), plain_label(text))
    return form
