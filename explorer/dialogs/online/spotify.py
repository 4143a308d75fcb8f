"""Connects to Spotify, fetches and lists playlists, and holds the switch for analysing them."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from engine.errors import PlayscapeError
from engine.sources import POLICY, FetchedPlaylist, playlist_id, validate_client_id
from explorer.dialogs import saving
from explorer.dialogs.messages import show_error
from explorer.dialogs.online.spotify_crawl import CrawlDialog
from explorer.dialogs.online.spotify_setup import SpotifySetup
from explorer.dialogs.prompts import confirm
from explorer.jobs import P, SpotifyJobs, online
from explorer.panels import JobProgress
from explorer.widgets import AnyIndex, Role, column_of, plain_label, plain_table, row_of, truncate
from explorer.wording import connection_status, deletion_warning, format_count

_TOP = QModelIndex()


class SpotifyDialog(QDialog):
    def __init__(self, parent: QWidget, jobs: SpotifyJobs) -> None:
        super().__init__(parent)
        self.setWindowTitle("Spotify")
        self._jobs, runner, session = jobs, jobs.workflow.jobs, jobs.workflow.session
        self.status, self.setup = plain_label(style="title"), SpotifySetup()
        self.disconnect_button = _button("Disconnect…")
        self.mine, self.crawl = _button("Fetch my playlists and liked songs"), _button("Crawl…")
        self.mine.setObjectName("primary")
        self.links = QLineEdit(placeholderText="Paste a playlist's link")
        self.links.setAccessibleName("Playlist link")
        self.fetch = _button("Fetch")
        self._fetching = column_of(
            row_of(self.mine, None, self.crawl), row_of(self.links, self.fetch)
        )
        self.rows, self.table = _FetchedRows(), plain_table()
        self.table.setModel(self.rows)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.outcome = QPlainTextEdit(readOnly=True)
        self.outcome.setAccessibleName("What happened")
        self.outcome.setFixedHeight(5 * self.fontMetrics().height())
        self.analyse = QCheckBox("&Analyse fetched playlists, and put them on my map")
        self.progress = JobProgress(runner)
        self.export, close = _button("Export…"), _button("Close")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.setSpacing(12)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        policy = plain_label(POLICY, wrap=True)
        policy.setMinimumWidth(600)
        self.table.setFixedHeight(200)
        for widget in (
            row_of(self.status, None, self.disconnect_button), self.setup, self._fetching,
            self.table, self.outcome, policy, self.analyse, self.progress,
            row_of(self.export, None, close),
        ):  # fmt: skip
            layout.addWidget(widget)

        self.setup.sign_in.clicked.connect(self._connect)
        self.disconnect_button.clicked.connect(self._disconnect)
        self.mine.clicked.connect(lambda: self._start("Fetching", online.fetch, links=[]))
        self.fetch.clicked.connect(self._fetch_links)
        self.links.returnPressed.connect(self.fetch.click)
        self.crawl.clicked.connect(self._crawl)
        self.analyse.clicked.connect(self._switch_analysis)
        self.export.clicked.connect(self._export)
        close.clicked.connect(self.reject)
        self.table.selectionModel().selectionChanged.connect(self._enable_export)
        for signal in (runner.started, runner.stopped, session.library_switched):
            signal.connect(self._refresh)
        session.closing.connect(self.close)
        self.outcome.hide()

    def present(self) -> None:
        with self._jobs.open_client() as spotify:
            self.setup.fill(spotify.account)
        # First, so that it is placed on the screen by the size that it will have.
        self._fill()
        self.show()
        self.raise_()
        self.activateWindow()

    def _refresh(self) -> None:
        if self.isVisible():
            self._fill()

    def _fill(self) -> None:
        with self._jobs.open_client() as spotify:
            account, playlists = spotify.account, spotify.playlists()
        if playlists != self.rows.playlists:
            self.rows.show(playlists)
        connected, idle = account.user_id is not None, not self._jobs.workflow.jobs.busy
        self.status.setText(
            truncate(connection_status(account), 44) if connected else "Connect to Spotify"
        )
        self.setup.setVisible(not connected)
        self._fetching.setVisible(connected)
        self.disconnect_button.setText("Disconnect…" if connected else "Remove the data…")
        self.disconnect_button.setVisible(connected or bool(playlists))
        self.table.setVisible(bool(playlists))
        self.export.setVisible(bool(playlists))
        self.progress.setVisible(not idle)
        if idle or not self._jobs.running:
            self.analyse.setChecked(account.analyse)
        for widget in (self.setup, self._fetching, self.disconnect_button, self.analyse):
            widget.setEnabled(idle)
        self._enable_export()

    def _enable_export(self) -> None:
        self.export.setEnabled(self.table.selectionModel().hasSelection())

    def _start(
        self, title: str, action: online.SpotifyAction[P], /, *args: P.args, **kwargs: P.kwargs
    ) -> None:
        self._show_outcome([])
        self._jobs.start(title, action, self._show_outcome, *args, **kwargs)

    def _show_outcome(self, lines: list[str]) -> None:
        self.outcome.setPlainText("\n".join(lines))
        self.outcome.setVisible(bool(lines))

    def _connect(self) -> None:
        try:
            client_id = validate_client_id(self.setup.client_id.text())
        except PlayscapeError as error:
            show_error(self, "That is not a Client ID.", error)
        else:
            self._start(
                "Signing in", online.connect, client_id=client_id, port=self.setup.port.value()
            )

    def _fetch_links(self) -> None:
        try:
            ids = list(map(playlist_id, self.links.text().split() or [""]))
        except PlayscapeError as error:
            show_error(self, "Nothing was fetched.", error)
        else:
            self.links.clear()
            self._start("Fetching", online.fetch, links=ids)

    def _crawl(self) -> None:
        with self._jobs.open_client() as spotify:
            dialog = CrawlDialog(self, spotify.crawl_plan())

        def start() -> None:
            terms = dialog.terms.toPlainText().splitlines()
            self._start("Crawling", online.crawl, terms=terms, per_term=dialog.per_term.value())

        dialog.accepted.connect(start)
        dialog.open()

    def _switch_analysis(self, on: bool) -> None:
        with self._jobs.open_client() as spotify:
            loss = "" if on else deletion_warning(spotify.dependent_models())
        if not loss or confirm(self, f"The fetched playlists leave your library. {loss} Go on?"):
            self._start("Switching analysis", online.set_analysis, on=on)
        else:
            self._refresh()

    def _disconnect(self) -> None:
        with self._jobs.open_client() as spotify:
            count, loss = len(spotify.playlists()), deletion_warning(spotify.dependent_models())
        question = (
            f"Remove the {format_count(count, 'fetched playlist')} from this computer, as Spotify's"
            f" policy requires? Your account keeps them. {loss}"
        )
        roles = QMessageBox.ButtonRole
        box = QMessageBox(self, text=question if count else "Disconnect from Spotify?")
        box.setWindowTitle("Disconnect")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        answers = {"Remove the data": True, "Keep it": False} if count else {"Disconnect": True}
        for text, remove in answers.items():
            box.addButton(text, roles.AcceptRole).clicked.connect(
                lambda _=False, remove=remove: self._start(
                    "Disconnecting", online.disconnect, remove_data=remove
                )
            )
        box.open()

    def _export(self) -> None:
        playlist = self.rows.playlists[self.table.currentIndex().row()]
        with self._jobs.open_client() as spotify:
            tracks = spotify.tracks(playlist)
        saving.export(self, playlist.name, tracks)


class _FetchedRows(QAbstractTableModel):
    _HEADER = ("Fetched playlist", "Tracks", "From")

    def __init__(self) -> None:
        super().__init__()
        self.playlists: list[FetchedPlaylist] = []

    def show(self, playlists: list[FetchedPlaylist]) -> None:
        self.beginResetModel()
        self.playlists = playlists
        self.endResetModel()

    def rowCount(self, parent: AnyIndex = _TOP) -> int:
        return len(self.playlists)

    def columnCount(self, parent: AnyIndex = _TOP) -> int:
        return len(self._HEADER)

    def headerData(self, section: int, _: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        return self._HEADER[section % len(self._HEADER)] if role == Role.DisplayRole else None

    def data(self, index: AnyIndex, role: int = Role.DisplayRole) -> object:
        playlist = self.playlists[index.row()]
        cells = truncate(playlist.name), f"{playlist.length:,}", playlist.origin.capitalize()
        return cells[index.column()] if role == Role.DisplayRole else None


def _button(text: str) -> QPushButton:
    """Never the default button, so that Enter goes to the focused field."""
    return QPushButton(text, autoDefault=False)
