"""The cards that float over the map: its tools, what is on screen, and what is being done."""

from dataclasses import dataclass

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.sources import CORPORA
from explorer.jobs import Workflow
from explorer.panels.progress import JobProgress
from explorer.state import MINE, SongMapState
from explorer.widgets import button_for, plain_label, row_of, truncate

_FEW_PLAYLISTS = 1000
"""A smaller library has hardly any neighbours to find, so a corpus is offered."""
_DECLINED = "corpus-declined"


@dataclass(frozen=True)
class CardActions:
    open_playlists: QAction
    train: QAction
    update_map: QAction
    get_corpus: QAction
    leave_sheet: QAction
    subjects: list[QAction]
    tools: list[QAction]


class MapCards:
    def __init__(
        self, over: QWidget, workflow: Workflow, song_map: SongMapState, actions: CardActions
    ) -> None:
        self._session, self._jobs, self._actions = workflow.session, workflow.jobs, actions
        self._song_map = song_map
        self.mapping = plain_label(style="strong")
        self._mapping_card = _card(self.mapping)
        self.notice, self.offer = plain_label(), QPushButton()
        self.offer.setObjectName("primary")
        self.summary = plain_label()
        self.progress = JobProgress(self._jobs)
        self.progress.setMinimumWidth(400)
        self._notice_card = _card(self.notice, self.offer)
        self._summary_card, self._job_card = _card(self.summary), _card(self.progress)
        self._offered = actions.open_playlists
        self.get_corpus = QPushButton(actions.get_corpus.iconText())
        self.get_corpus.setObjectName("primary")
        self.no_corpus = QPushButton("No, thanks")
        self._corpus_card = _card(
            plain_label("See your playlists among\na hundred thousand others."),
            row_of(self.get_corpus, self.no_corpus),
        )
        self.leave_sheet = button_for(actions.leave_sheet)
        self.tools = row_of(*map(button_for, actions.tools))
        self.subjects = row_of(*map(button_for, actions.subjects))
        for row in (self.tools, self.subjects):
            row.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

        layout = QVBoxLayout(over)
        layout.setContentsMargins(12, 12, 12, 14)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        top = QHBoxLayout()
        top.addWidget(self.subjects)
        top.addStretch()
        top.addWidget(self.tools)
        layout.addLayout(top)
        layout.addWidget(self.leave_sheet, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addStretch()
        layout.addWidget(self._mapping_card, alignment=Qt.AlignmentFlag.AlignCenter)
        layout.addStretch()
        for card in (self._summary_card, self._job_card, self._notice_card, self._corpus_card):
            layout.addWidget(card, alignment=Qt.AlignmentFlag.AlignLeft)
        self.summary_timer = QTimer(over, singleShot=True, interval=12_000)
        self.summary_timer.timeout.connect(self._summary_card.hide)

        self.offer.clicked.connect(lambda: self._offered.trigger())
        self.get_corpus.clicked.connect(actions.get_corpus.trigger)
        self.no_corpus.clicked.connect(self._decline_corpus)
        self._session.library_switched.connect(self._summary_card.hide)
        self._session.closing.connect(self.summary_timer.stop)
        workflow.imported.connect(self._summarise)
        for signal in (
            self.summary_timer.timeout,
            self._jobs.started,
            self._jobs.stopped,
            self._session.sheet_changed,
            self._session.library_changed,
            self._song_map.changed,
        ):
            signal.connect(self._update)

    def _summarise(self, lines: list[str], has_failures: bool) -> None:
        self.summary.setText("\n".join(map(truncate, lines)))
        self._summary_card.setVisible(not has_failures)
        self.summary_timer.start()
        self._update()

    def _update(self) -> None:
        library, busy = self._session.library, self._jobs.busy
        atlas = self._session.atlas
        self._job_card.setVisible(busy)
        song_map = self._song_map
        self.subjects.setVisible(bool(library.revision))
        self.tools.setVisible((song_map.map if song_map.is_shown else atlas) is not None)
        self.leave_sheet.setVisible(
            song_map.scope is not MINE if song_map.is_shown else self._session.inset is not None
        )
        self.mapping.setText(truncate(song_map.error, 80) or f"Mapping the {song_map.subject}…")
        self._mapping_card.setVisible(song_map.is_shown and song_map.map is None)
        text, self._offered = "", self._actions.open_playlists
        if library.simulated:
            text = "This is a sample: simulated\nplaylists of real songs."
        elif not library.revision:
            text = "This library is empty."
        elif self._session.model is None:
            damaged = self._session.model_error is not None
            text = "The model cannot be opened." if damaged else "These playlists have no map yet."
            self._offered = self._actions.train
        elif self._session.is_behind:
            text, self._offered = "The map is behind the library.", self._actions.update_map
        self.notice.setText(text)
        self.offer.setText(self._offered.iconText())
        self._notice_card.setVisible(bool(text) and not busy)
        # Shown only when no other card is, since a map above the Flow panel has room for one card.
        has_room = not (text or busy) and self._summary_card.isHidden()
        self._corpus_card.setVisible(has_room and not song_map.is_shown and self._needs_corpus())

    def _needs_corpus(self) -> bool:
        atlas = self._session.atlas
        if not atlas or len(atlas.ids) >= _FEW_PLAYLISTS or QSettings().contains(_DECLINED):
            return False
        locations = {source.location for source in self._session.library.sources()}
        return locations.isdisjoint(corpus.location for corpus in CORPORA)

    def _decline_corpus(self) -> None:
        QSettings().setValue(_DECLINED, True)
        self._update()


def _card(*widgets: QWidget) -> QFrame:
    card = QFrame()
    card.setObjectName("card")
    card.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
    layout = QVBoxLayout(card)
    layout.setContentsMargins(14, 11, 14, 12)
    layout.setSpacing(8)
    for widget in widgets:
        layout.addWidget(widget)
    card.hide()
    return card
