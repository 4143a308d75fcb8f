"""A form that builds a query and shows its text, so that the user learns the syntax."""

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from engine.atlas import Atlas
from engine.query import Term, quote_value
from explorer.dialogs.base import Dialog
from explorer.state import State
from explorer.widgets import plain_label, row_of, truncate

_TEXTS = {
    "words": ("Words", "rainy sunday jazz"),
    "like": ("Like", "A playlist, saved selection or region"),
    "unlike": ("But unlike", ""),
    "artist": ("With the artist", ""),
    "track": ("With the track", ""),
}
_SHARES = {"Some": "", "Mostly": ">50%", "About half": "~50%", "Next to no": "<10%"}
_TEMPOS = {
    "Starts slow and ends fast": "rising",
    "Starts fast and ends slow": "falling",
    "Steady": "steady",
}
_GENRE_ROWS = 3


class QueryForm(Dialog):
    def __init__(self, parent: QWidget, state: State, atlas: Atlas) -> None:
        super().__init__(parent, "Build a query")
        self.setMinimumWidth(520)
        self._state = state
        form = QFormLayout()
        self.texts = {key: QLineEdit(placeholderText=hint) for key, (_, hint) in _TEXTS.items()}
        for key, editor in self.texts.items():
            form.addRow(_TEXTS[key][0], editor)
            editor.textChanged.connect(self._write)
        self.genres = []
        for row in range(_GENRE_ROWS):
            share = self._box(_SHARES, blank=False)
            genre = self._box({g: g for g in sorted(atlas.genres[:-1])})
            share.setAccessibleName("Share of the genre")
            genre.setAccessibleName("Genre")
            self.genres.append((share, genre))
            form.addRow("" if row else "Genres", row_of(share, genre, None))
        self.length = QSpinBox(maximum=100_000, singleStep=10, prefix="About ", suffix=" tracks")
        self.length.setSpecialValueText("Any")
        self.length.valueChanged.connect(self._write)
        form.addRow("Length", self.length)
        self.choices = {
            "tempo": self._box(_TEMPOS),
            "year": self._box({f"{decade}s": f"{decade}s" for decade in range(1950, 2030, 10)}),
            "source": self._box(
                {"Yours": "mine"} | {s.name: s.name for s in atlas.library.sources()}
            ),
        }
        for field, box in self.choices.items():
            form.addRow(field.capitalize(), box)

        self.query = plain_label(style="strong", wrap=True, narrow=True)
        self.search = self.add_primary("Search", self._search)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.addLayout(form)
        for widget in (plain_label("The query", "heading"), self.query, self.buttons):
            layout.addWidget(widget)
        self.texts["like"].setText("this" * (state.selection_state.ids is not None))
        self._write()

    def _box(self, choices: dict[str, str], *, blank: bool = True) -> QComboBox:
        box = QComboBox()
        for label, value in [("Any", "")] * blank + list(choices.items()):
            box.addItem(truncate(label, 40), value)
        box.currentIndexChanged.connect(self._write)
        return box

    def _text(self) -> str:
        texts = {key: editor.text().strip() for key, editor in self.texts.items()}
        # The words go first, so that they are not parsed as the rest of a field's value.
        words, unlike = texts.pop("words"), texts.pop("unlike")
        terms = [words, *(str(Term(field, text)) for field, text in texts.items() if text)]
        terms += [str(Term("like", unlike, negated=True))] * bool(unlike)
        terms += [
            f"genre:{quote_value(genre.currentData())}{share.currentData()}"
            for share, genre in self.genres
            if genre.currentData()
        ]
        terms += [f"length:~{self.length.value()}"] * bool(self.length.value())
        terms += [
            str(Term(f, box.currentData())) for f, box in self.choices.items() if box.currentData()
        ]
        return " ".join(filter(None, terms))

    def _write(self) -> None:
        self.query.setText(self._text() or "…")
        self.search.setEnabled(bool(self._text()))

    def _search(self) -> None:
        self._state.search.query_current(self._text())
        self.accept()
