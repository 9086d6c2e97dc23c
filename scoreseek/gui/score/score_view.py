"""The engraved score, with the chosen note, the changes and the clashes marked on it."""

from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent

from scoreseek.engine.works.engraving import Glyph
from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.engraving.pacing import paced
from scoreseek.gui.manuscripts.canvas import Canvas
from scoreseek.gui.score.sheet import SPACE, SheetSystem, Symbols, lay_out
from scoreseek.gui.score.workspace import ScoreWorkspace, voice_colour

CHANGED, CLASHING = theme.GREEN, theme.VERMILION
_REACH = 4 * SPACE  # of a click
_NARROWEST = 420  # a narrower view shows the sheet smaller


class WorkScoreView(Canvas):
    picked = Signal()  # a note, by a click

    def __init__(self, workspace: ScoreWorkspace) -> None:
        super().__init__()
        self.setAccessibleName("Score")
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.systems: list[SheetSystem] = []
        self.sounding: Symbols = ()
        self._workspace = workspace
        self._changed: Symbols = ()
        self._clashing: Symbols = ()
        self._chosen: Symbols = ()
        workspace.score_changed.connect(self._show_score)
        workspace.place_changed.connect(self._show_place)

    def fitting_scale(self, width: int, height: int) -> float:
        return width / self.extent.width()

    def show_sounding(self, symbols: Symbols) -> None:
        if symbols != self.sounding:
            self.sounding = symbols
            self._reveal(symbols)

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        ink, top, bottom = Ink.of(self.palette()), exposed.top(), exposed.bottom()
        in_sight = (it for it in self.systems if it.rect.top() < bottom and it.rect.bottom() > top)
        for system in paced(in_sight, painter):
            self._draw_behind(painter, system, ink)
            system.paint(painter, ink)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, score = self.scene_point(event), self._workspace.score
        systems = (it for it in self.systems if it.rect.top() <= point.y() < it.rect.bottom())
        distances: dict[Glyph, float] = {
            glyph: QLineF(box.center(), point).length() for it in systems for glyph, box in it.boxes.items()
        }
        glyph = min(distances, key=distances.__getitem__, default=None)
        if score and glyph and distances[glyph] < _REACH:
            self._workspace.go_to(score.voices[glyph.voice].symbols.places[glyph.symbol])
            self.picked.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.systems and self._width() != self.extent.width():
            self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.extent.isValid():
            self._lay_out()

    def _width(self) -> float:
        bar = self.verticalScrollBar().sizeHint().width() + 2
        return max(self.maximumViewportSize().width() - bar, _NARROWEST)

    def _lay_out(self) -> None:
        engraving, colour = self._workspace.engraving, Ink.of(self.palette()).text
        self.systems = lay_out(engraving, self._width(), colour, SPACE) if engraving else []
        self.set_extent(
            QRectF(0, 0, self._width(), self.systems[-1].rect.bottom()) if engraving else QRectF()
        )

    def _show_score(self) -> None:
        workspace, score = self._workspace, self._workspace.score
        self.hint = workspace.hint
        if workspace.engraving is not (self.systems[0].engraving if self.systems else None):
            self._changed = {(it.voice, it.index) for it in score.changes} if score else ()
            self._clashing = {(it.voice, it.index) for it in score.clashes} if score else ()
            self._lay_out()
            self._show_place()
        self.refresh()

    def _show_place(self) -> None:
        self._chosen = [symbol] if (symbol := self._workspace.symbol) else []
        self._reveal(self._chosen)

    def _reveal(self, symbols: Symbols) -> None:
        """Scroll to the latest of them, and show its whole system if that fits."""
        if symbols and (engraving := self._workspace.engraving):
            bar, voice = max((engraving.bar_of(*symbol), symbol[0]) for symbol in symbols)
            system = next(system for system in self.systems if bar in system.bars)
            fits = system.rect.height() * self.zoom < self.viewport().height()
            rect = system.rect if fits else system.staves[voice].adjusted(0, -_REACH, 0, _REACH)
            left = self.mapToScene(0, 0).x()
            self.ensureVisible(QRectF(left + 1, rect.top(), 1, rect.height()), 0, 0)
        self.refresh()

    def _draw_behind(self, painter: QPainter, system: SheetSystem, ink: Ink) -> None:
        for voice, staff in zip(system.engraving.score.voices, system.staves, strict=True):
            painter.fillRect(staff, ink.wash(0.13, voice_colour(voice.number)))
        system.ring(painter, self.sounding or self._chosen, ink.wash(0.45), filled=True)
        system.ring(painter, self._changed, CHANGED)
        system.ring(painter, self._clashing, CLASHING)
