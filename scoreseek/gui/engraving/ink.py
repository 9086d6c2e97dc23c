"""The colours and type that a score is drawn with."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette


@dataclass(frozen=True)
class Ink:
    paper: QColor
    text: QColor
    accent: QColor

    @classmethod
    def of(cls, palette: QPalette) -> "Ink":
        roles = QPalette.ColorRole.Base, QPalette.ColorRole.Text, QPalette.ColorRole.Link
        return cls(*(palette.color(QPalette.ColorGroup.Active, role) for role in roles))

    @property
    def quiet(self) -> QColor:
        return self.wash(0.62, self.text)

    @property
    def faint(self) -> QColor:
        return self.wash(0.3, self.text)

    def wash(self, strength: float, colour: QColor | None = None) -> QColor:
        """The paper, tinted with a colour or else with the accent."""
        channels = zip(self.paper.getRgbF(), (colour or self.accent).getRgbF(), strict=True)  # type: ignore[call-overload]
        return QColor.fromRgbF(*(paper + strength * (tint - paper) for paper, tint in channels))

    @staticmethod
    def font(pixels: int, bold: bool = False) -> QFont:
        font = QGuiApplication.font()
        font.setPixelSize(pixels)
        font.setBold(bold)
        return font
