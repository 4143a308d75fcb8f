"""The current theme, which follows the system unless the user chooses one."""

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from explorer.theme import THEMES, Theme

_STYLE = """
QMainWindow::separator, QSplitter::handle {{ background: {line}; width: 1px; height: 1px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QMenuBar {{ background: {panel}; }}
QToolBar {{ background: {panel}; border: none; border-bottom: 1px solid {line};
            padding: 6px 10px; spacing: 8px; }}
QPushButton, QToolBar > QToolButton {{ background: {raised}; border: 1px solid {line};
                                       border-radius: 6px; padding: 6px 12px; outline: none; }}
QPushButton:hover, QPushButton:focus, QToolBar > QToolButton:hover {{ border-color: {accent}; }}
QPushButton:disabled, QToolBar > QToolButton:disabled, #small:disabled {{
    color: {faint}; background: {panel}; }}
#small {{ background: {raised}; border: 1px solid {line}; border-radius: 6px; padding: 3px 7px; }}
#small:hover, #small:focus {{ border-color: {accent}; }}
#small:checked {{ background: {chosen}; border-color: {accent}; }}
#small:checked:focus {{ border-color: {text}; }}
#small[popupMode="2"] {{ padding-right: 14px; }}
#small::menu-indicator {{ subcontrol-position: right center; right: 4px; }}
QCheckBox::indicator:unchecked, QTreeView::indicator:unchecked {{
    border: 1px solid {faint}; border-radius: 2px; }}
QRadioButton::indicator {{ width: 12px; height: 12px; border: 1px solid {faint};
                           border-radius: 7px; background: {raised}; }}
QRadioButton::indicator:checked {{ width: 6px; height: 6px; border: 4px solid {accent}; }}
QCheckBox:focus, QRadioButton:focus, QSlider:focus, QTabBar::tab:selected:focus {{
    background: {chosen}; }}
QInputDialog QLineEdit {{ min-width: 360px; }}
QTreeWidget::item, QListWidget::item {{ padding: 2px 0; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ background: transparent; color: {faint}; padding: 4px 8px;
                border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-color: {accent}; }}
QFrame#legend {{ border-top: 1px solid {line}; }}
QPushButton#primary {{ background: {accent}; color: {on_accent}; border-color: {accent};
                       font-weight: 600; }}
QPushButton#primary:focus {{ border: 2px solid {text}; padding: 5px 11px; }}
QPushButton#primary:disabled {{ background: {line}; color: {faint}; border-color: {line}; }}
QLineEdit#search {{ background: {raised}; border: 1px solid {line}; border-radius: 6px;
                    padding: 6px 8px; }}
QLineEdit#search:focus {{ border-color: {accent}; }}
QTableView, QListView#acting {{ background: {panel}; border: 1px solid {panel}; outline: none; }}
QTreeWidget, QListWidget {{ border: 1px solid {line}; }}
QTableView:focus, QListView#acting:focus, QTreeWidget:focus, QListWidget:focus {{
    border-color: {accent}; }}
QHeaderView {{ background: {panel}; }}
QHeaderView::section {{ background: {panel}; color: {faint}; border: none;
                        border-bottom: 1px solid {line}; padding: 4px 6px; }}
QTableView::item {{ padding: 0 3px; border: none; }}
QTableView::item:selected, QTreeWidget::item:selected, QListWidget::item:selected {{
    background: {chosen}; color: {text}; }}
QScrollBar {{ background: transparent; width: 10px; height: 10px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 2px; min-height: 28px; }}
QScrollBar::handle:hover {{ background: {faint}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QToolTip {{ background: {raised}; color: {text}; border: 1px solid {line}; padding: 6px; }}
QFrame#card {{ background: {raised}; border: 1px solid {line}; border-radius: 10px; }}
QFrame#ring {{ background: transparent; border: 2px solid {text}; border-radius: 10px; }}
QLabel#faint {{ color: {faint}; }}
QLabel#small-print {{ color: {faint}; font-size: 8pt; }}
#link {{ color: {accent}; background: none; border: none; padding: 0; font-size: 11pt;
         text-align: left; }}
#link:hover, #link:focus {{ text-decoration: underline; }}
QLabel#heading {{ color: {faint}; font-weight: 600; }}
QLabel#strong {{ font-weight: 600; }}
QLabel#title {{ font-size: 14pt; font-weight: 600; }}
"""


class Appearance(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        # Where the system names no scheme, its own colours are the only hint.
        self._started_dark = QApplication.palette().window().color().lightness() < 128
        self.choice = str(QSettings().value("theme", "system"))
        self.theme = self._resolve_theme()
        QApplication.setStyle("Fusion")
        _apply(self.theme)
        QApplication.styleHints().colorSchemeChanged.connect(self._update)

    def choose(self, choice: str) -> None:
        """One of `THEMES`, or "system"."""
        self.choice = choice
        QSettings().setValue("theme", choice)
        self._update()

    def _resolve_theme(self) -> Theme:
        scheme = QApplication.styleHints().colorScheme()
        unknown = scheme == Qt.ColorScheme.Unknown
        dark = self._started_dark if unknown else scheme == Qt.ColorScheme.Dark
        return THEMES.get(self.choice, THEMES["dark" if dark else "light"])

    def _update(self) -> None:
        if (theme := self._resolve_theme()) != self.theme:
            self.theme = theme
            _apply(theme)
            self.changed.emit()


def _apply(theme: Theme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.panel))
    text_roles = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (theme.text, text_roles),
        (theme.raised, (role.Base, role.ToolTipBase)),
        (theme.faint, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setPalette(palette)
    application.setStyleSheet(_STYLE.format(**vars(theme)))
