"""Guides the user through registering their own Spotify app."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QSpinBox, QWidget

from engine.sources import DASHBOARD, PORTS, STEPS, Account, redirect_uri
from explorer.widgets import plain_label, row_of


class SpotifySetup(QWidget):
    def __init__(self) -> None:
        super().__init__()
        dashboard = QPushButton("Open the dashboard", autoDefault=False)
        copy = QPushButton("Copy", autoDefault=False)
        self.redirect = QLineEdit(readOnly=True)
        self.redirect.setAccessibleName("Redirect URI")
        self.port = QSpinBox(minimum=PORTS[0], maximum=PORTS[-1], prefix="Port ")
        self.port.setToolTip("Change it only if another program uses this one")
        self.client_id = QLineEdit(placeholderText="Client ID")
        self.client_id.setAccessibleName("Client ID")
        self.sign_in = QPushButton("Connect", autoDefault=False)
        self.sign_in.setObjectName("primary")

        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setColumnStretch(1, 1)
        controls = (
            row_of(dashboard, None),
            row_of(self.redirect, self.port, copy),
            row_of(self.client_id, self.sign_in),
        )
        for number, (step, row) in enumerate(zip(STEPS, controls, strict=True)):
            layout.addWidget(plain_label(f"{number + 1}.", "strong"), 2 * number, 0)
            layout.addWidget(plain_label(step), 2 * number, 1)
            layout.addWidget(row, 2 * number + 1, 1)

        dashboard.clicked.connect(lambda: QDesktopServices.openUrl(QUrl(DASHBOARD)))
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.redirect.text()))
        self.port.valueChanged.connect(self._show_redirect)
        self.client_id.returnPressed.connect(self.sign_in.click)

    def fill(self, account: Account) -> None:
        self.client_id.setText(account.client_id)
        self.port.setValue(account.port)
        self._show_redirect()

    def _show_redirect(self) -> None:
        self.redirect.setText(redirect_uri(self.port.value()))
