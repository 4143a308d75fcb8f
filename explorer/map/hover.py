"""The card that describes the dot under the pointer, and the ring around its dot."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from explorer.widgets import plain_label, truncate


class Ring(QFrame):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.setObjectName("ring")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFixedSize(20, 20)
        self.hide()

    def show_around(self, point: QPoint) -> None:
        self.move(point - QPoint(10, 10))
        self.show()


class HoverCard(QFrame):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.setObjectName("card")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.name, self.about = plain_label(style="strong"), plain_label(style="faint")
        layout = QVBoxLayout(self)
        layout.setSpacing(2)
        layout.addWidget(self.name)
        layout.addWidget(self.about)
        self._view = view
        self.hide()

    def describe(self, name: str, artists: str, length: str) -> None:
        self.name.setText(truncate(name, 50))
        self.about.setText(" · ".join(filter(None, (truncate(artists, 56), length))))
        self.adjustSize()

    def show_beside(self, point: QPoint) -> None:
        x = min(point.x() + 14, self._view.width() - self.width() - 4)
        fits_below = point.y() + 18 + self.height() < self._view.height()
        self.move(x, point.y() + 18 if fits_below else point.y() - 14 - self.height())
        self.show()
