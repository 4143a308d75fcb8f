"""Offers the public corpora, each with its size, credit and terms."""

from PySide6.QtWidgets import (
    QButtonGroup,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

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
        sources = workflow.session.library.sources()
        for number, corpus in enumerate(CORPORA):
            is_imported = any(source.location == corpus.location for source in sources)
            choice = QRadioButton(corpus.name + " (in your library)" * is_imported)
            choice.setStyleSheet("font-weight: 600")
            self.choices.addButton(choice, number)
            layout.addSpacing(10)
            layout.addWidget(choice)
            layout.addLayout(_facts(corpus))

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


def _facts(corpus: PublicCorpus) -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(22, 0, 0, 0)
    form.setVerticalSpacing(2)
    form.addRow(plain_label(corpus.about))
    for label, text in corpus.facts.items():
        form.addRow(plain_label(label, "faint"), plain_label(text))
    return form
