"""Light and dark palettes, and colours that colour-blind readers can tell apart (Okabe and Ito's)."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

BLUE = QColor("#0072b2")
ORANGE = QColor("#e69f00")
GREEN = QColor("#009e73")
VERMILION = QColor("#d55e00")
PURPLE = QColor("#cc79a7")
SKY = QColor("#56b4e9")
SERIES = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY)
RIGHT, WRONG = GREEN, VERMILION

_Role = QPalette.ColorRole
_LIGHT_AND_DARK = {
    (_Role.Window,): ("#f3f2ef", "#26282c"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1b1c1f"),
    (_Role.AlternateBase,): ("#f7f6f3", "#222428"),
    (_Role.Button,): ("#fafaf8", "#35383e"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1f2124", "#e7e6e3"),
    (_Role.PlaceholderText,): ("#686b70", "#9fa2a8"),
    (_Role.Highlight, _Role.Accent): ("#0072b2", "#2b7fb8"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (_Role.Link, _Role.LinkVisited): ("#0066a1", "#6fc0ee"),
    (_Role.Mid,): ("#c9c7c2", "#4a4d54"),
}


def apply_theme(name: str) -> None:
    """The name is "system", "light" or "dark"."""
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _apply(dark=name == "dark" or (name == "system" and system_is_dark))


def _apply(*, dark: bool) -> None:
    palette = QPalette(QColor(_LIGHT_AND_DARK[_Role.Button,][dark]))
    for roles, colours in _LIGHT_AND_DARK.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#75787e" if dark else "#a0a2a6"))
    QApplication.setPalette(palette)
    if dark:  # the style outlines a box in a darker shade of the window, which would leave it invisible
        palette.setColor(_Role.Window, palette.placeholderText().color())
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]


@contextmanager
def on_paper() -> Iterator[None]:
    """The light theme, for as long as it takes to draw a figure."""
    if QApplication.palette().window().color().lightnessF() >= 0.5:
        yield
        return
    _apply(dark=False)
    QApplication.sendPostedEvents(None, QEvent.Type.ApplicationPaletteChange)
    try:
        yield
    finally:
        _apply(dark=True)


def translucent(colour: QColor, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour
