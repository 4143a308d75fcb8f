"""Asks for the search terms of a crawl."""

from PySide6.QtWidgets import QFormLayout, QPlainTextEdit, QSpinBox, QWidget

from engine.sources import MAX_PER_TERM, CrawlPlan
from explorer.dialogs.base import Dialog
from explorer.widgets import plain_label
from explorer.wording import crawl_status

_INTRO = (
    "Searches Spotify for each term, one a line, and fetches the playlists that it finds. A day's"
    " quota pays for a few hundred searches. Start again the next day, and it goes on from there."
)


class CrawlDialog(Dialog):
    def __init__(self, parent: QWidget, plan: CrawlPlan) -> None:
        super().__init__(parent, "Crawl by search terms", 440, 440)
        self.terms = QPlainTextEdit("\n".join(plan.terms), tabChangesFocus=True)
        self.terms.setAccessibleName("Search terms")
        self.per_term = QSpinBox(minimum=1, maximum=MAX_PER_TERM, singleStep=10)
        self.per_term.setValue(plan.per_term)
        verb = "Crawl" if plan.done in (None, 1) else "Go on"
        self.start = self.add_primary(verb, self.accept)

        layout = QFormLayout(self)
        layout.addRow(plain_label(f"{_INTRO} {crawl_status(plan)}", wrap=True))
        layout.addRow(self.terms)
        layout.addRow("&Playlists for each term", self.per_term)
        layout.addRow(self.buttons)
