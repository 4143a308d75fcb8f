"""Lets the user review the clusters of tracks, and correct their genres."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QListWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.atlas import Atlas, cluster_examples, clusters_of, correct_genres
from engine.knowledge import GENRE_SETS, UNKNOWN
from explorer.dialogs.base import Dialog
from explorer.jobs import Workflow
from explorer.widgets import Role, column_of, plain_label, plain_tree, row_of, truncate
from explorer.wording import percent, track_line

_SETS = {"default": "All genres", "thesis": "The thesis's nine"}
_SUGGESTED = "As suggested"
_GENRE = 0
_INTRO = (
    "Tracks that appear together form clusters. Each gets the genre that most of its tags and its"
    " playlists' names point to, unless too few of its tracks have either. A correction holds for"
    " all of a cluster's tracks, in later models too."
)


class GenresDialog(Dialog):
    def __init__(self, parent: QWidget, workflow: Workflow, atlas: Atlas) -> None:
        super().__init__(parent, "Genres", 1060, 620)
        self._workflow, self._atlas = workflow, atlas
        self._clusters = {cluster.number: cluster for cluster in clusters_of(atlas)}
        self._changes: dict[int, str | None] = {}

        self.genre_set, self.genre = QComboBox(), QComboBox(placeholderText="Choose…")
        self.genre_set.setAccessibleName("Genre set")
        self.genre.setAccessibleName("Genre of the selected clusters")
        for key, label in _SETS.items():
            self.genre_set.addItem(label, key)
        self.genre_set.setCurrentIndex(self.genre_set.findData(atlas.genre_set))
        self.only_unknown = QCheckBox("Only unknown")
        self.table = plain_tree("Genre", "Tracks", "Evidence", "Most played")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for column, width in enumerate((150, 64, 230)):
            self.table.setColumnWidth(column, width)
        for cluster in self._clusters.values():
            votes = ", ".join(f"{genre} {percent(share)}" for genre, share in cluster.votes.items())
            item = QTreeWidgetItem(
                self.table, ["", "", votes or "None", truncate(", ".join(cluster.artists))]
            )
            item.setData(0, Role.UserRole, cluster.number)
            item.setData(1, Role.DisplayRole, cluster.tracks)
            self._show_genre(item)
        self.table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
        self.table.setSortingEnabled(True)
        self.tracks = QListWidget()
        self.tracks.setAccessibleName("The cluster's most played tracks")
        self.tracks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        self.save = self.add_primary("Save and update the map", self._save)
        middle = QHBoxLayout()
        middle.setSpacing(18)
        choices = row_of(plain_label("Genre set"), self.genre_set, None, self.only_unknown)
        middle.addWidget(column_of(choices, self.table), stretch=5)
        middle.addWidget(
            column_of(row_of(plain_label("Genre"), self.genre, None), self.tracks), stretch=2
        )
        layout = QVBoxLayout(self)
        empty = (
            "" if self._clusters else " This library's playlists share too few tracks to form any."
        )
        layout.addWidget(plain_label(_INTRO + empty, "faint", wrap=True))
        layout.addLayout(middle, stretch=1)
        layout.addWidget(self.buttons)

        self.genre_set.activated.connect(self._offer_genres)
        self.genre.activated.connect(self._correct)
        self.only_unknown.toggled.connect(self._filter)
        self.table.currentItemChanged.connect(self._show_cluster)
        self._offer_genres()
        if first := self.table.topLevelItem(0):
            self.table.setCurrentItem(first)
        self.table.setFocus()

    def _offer_genres(self) -> None:
        self.genre.clear()
        self.genre.addItems(
            [_SUGGESTED, *sorted(GENRE_SETS[self.genre_set.currentData()]), UNKNOWN]
        )

    def _correction(self, item: QTreeWidgetItem) -> str | None:
        number = item.data(0, Role.UserRole)
        return self._changes.get(number, self._clusters[number].corrected)

    def _show_genre(self, item: QTreeWidgetItem) -> None:
        corrected = self._correction(item)
        suggested = self._clusters[item.data(0, Role.UserRole)].suggested
        item.setText(_GENRE, f"{corrected} (yours)" if corrected else suggested)

    def _show_cluster(self, item: QTreeWidgetItem | None) -> None:
        self.tracks.clear()
        if item:
            found = cluster_examples(self._atlas, item.data(0, Role.UserRole))
            self.tracks.addItems([truncate(track_line(track)) for track in found])
            self.genre.setCurrentText(self._correction(item) or _SUGGESTED)

    def _correct(self) -> None:
        genre = self.genre.currentText()
        for item in self.table.selectedItems():
            self._changes[item.data(0, Role.UserRole)] = None if genre == _SUGGESTED else genre
            self._show_genre(item)

    def _filter(self, only_unknown: bool) -> None:
        for item in self.table.findItems("", Qt.MatchFlag.MatchContains):
            item.setHidden(only_unknown and not item.text(_GENRE).startswith(UNKNOWN))

    def _save(self) -> None:
        if self._changes or self.genre_set.currentData() != self._atlas.genre_set:
            correct_genres(self._atlas, self._changes, self.genre_set.currentData())
            self._workflow.update_map()
        self.accept()
