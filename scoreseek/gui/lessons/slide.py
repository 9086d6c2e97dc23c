"""One step on the screen: its sentence, its picture and its term, as large as fits."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.lessons.board import CENTRE, HEIGHT, WIDTH, Board, Step, Target

_SENTENCE, _TERM = QRectF(0, -88, WIDTH, 74), QRectF(0, HEIGHT + 10, WIDTH, 46)
_WHOLE = _SENTENCE.united(_TERM).adjusted(-16, -6, 16, 2)


class Slide(QWidget):
    picked = Signal(Target)

    def __init__(self) -> None:
        super().__init__()
        self.step: Step | None = None
        self.hint = ""  # shown while there is no step
        self.written: list[str] = []  # as last painted
        self.targets: list[Target] = []
        self.setAccessibleName("Lesson step")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_step(self, step: Step | None, hint: str = "") -> None:
        self.step, self.hint = step, hint
        self.setAccessibleDescription(f"{step.sentence} {step.term}" if step else hint)
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(480, 220)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            board = Board(painter, Ink.of(self.palette()))
            painter.fillRect(self.rect(), board.ink.paper)
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            with board.within(QRectF(self.rect()), _WHOLE, most=100):
                if self.step:
                    board.write(_SENTENCE, self.step.sentence, 27, align=CENTRE)
                    self.step.draw(board)
                    board.write(_TERM, self.step.term, 18, board.ink.quiet, CENTRE)
                else:
                    board.write(_WHOLE.adjusted(150, 0, -150, 0), self.hint, 22, board.ink.quiet, CENTRE)
        self.written, self.targets = board.written, board.targets

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (target := self._target_at(event.position())):
            self.picked.emit(target)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._target_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def _target_at(self, point: QPointF) -> Target | None:
        return next((target for target in self.targets if target.rect.contains(point)), None)
