"""Engraved melodies on the screen, each bar's tree beneath its bar."""

from scoreseek.gui.engraving.system import Sheet
from scoreseek.gui.engraving.view import ScoreView

__all__ = ["ScoreView", "Sheet"]
