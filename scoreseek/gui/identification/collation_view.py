"""A voice's staves in facsimile, each with the edition's notes beneath it and the differences marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from scoreseek.engine import bridge
from scoreseek.engine.identification import Collated, Collation, Kind
from scoreseek.engine.pages import SPACING, STRIP_HEIGHT, row_of
from scoreseek.engine.pages.pages import Pages
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.figures import Picture
from scoreseek.gui.manuscripts.pictures import outline_pen, to_qimage
from scoreseek.gui.query.glyphs import paint_staff, paint_token
from scoreseek.gui.widgets import paint_hint

OPEN, VARIANT = theme.VERMILION, theme.BLUE
_ZOOM = 2
_LARGEST, _PAD = 1.7, 8  # screen pixels for a column, and around the staves
_TOP, _ROWS = 4, STRIP_HEIGHT - 8  # of a strip, those that are shown
_EDITION_ROWS, _EDITION_BOTTOM = 62, 46
_UNMATCHED = 4  # notes in a row that the edition lacks are veiled, and not boxed one by one


@dataclass(frozen=True)
class System:
    staff: int
    title: str
    left: float  # the columns that the voice has
    right: float
    lines: int
    image: QImage | None  # None if the page cannot be loaded


def systems_of(pages: Pages, collation: Collation) -> list[System]:
    """Slow: call it off the window's thread."""
    systems, written = [], collation.link.written
    for span, staff in zip(written.spans, written.staves, strict=True):
        try:
            image = to_qimage(staff.geometry.strip(pages.image(staff.page), _ZOOM))
        except InputError:
            image = None
        last = max((slot.right for slot in staff.reading.symbols), default=0) + 3 * SPACING
        left, right = max(span.left, 0), min(span.right, staff.geometry.width, last)
        systems.append(
            System(
                staff.id,
                bridge.staff_title(pages, staff),
                left,
                max(right, left + 1),
                staff.geometry.lines,
                image,
            )
        )
    return systems


class CollationView(QAbstractScrollArea):
    clicked = Signal(object)  # a difference

    def __init__(self, *, with_edition: bool = True) -> None:
        super().__init__()
        self.with_edition = with_edition
        self.hint = ""
        self.items: Sequence[Collated] = ()
        self.chosen: Collated | None = None
        self._systems: Sequence[System] = ()
        self.setAccessibleName("Facsimile and edition")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def show_collation(self, collation: Collation | None, systems: Sequence[System] = ()) -> None:
        """Scrolls to where the match begins, unless it is the same staves again."""
        same = [it.staff for it in systems] == [it.staff for it in self._systems]
        self.items, self._systems, self.chosen = collation.items if collation else (), systems, None
        self._fit()
        if not same:
            self.verticalScrollBar().setValue(0)
            self._reveal(next((item for item in self.items if item.kind is Kind.AGREES), None))

    def choose(self, item: Collated | None) -> None:
        self.chosen = item
        self._reveal(item)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        bar = self.verticalScrollBar()
        above = bar.value() / max(bar.maximum() + bar.pageStep(), 1)
        self._fit()
        bar.setValue(round(above * (bar.maximum() + bar.pageStep())))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        number = int((event.position().y() + self.verticalScrollBar().value()) // self._height)
        if number < len(self._systems):
            system = self._systems[number]
            column = (event.position().x() - _PAD) / self._scale + system.left
            for item in self._on(system):
                if (
                    item.kind is not Kind.AGREES
                    and item.places[0].left - 2 <= column <= item.places[-1].right + 2
                ):
                    self.clicked.emit(item)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._systems:
            paint_hint(self, self.hint)
            return
        with QPainter(self.viewport()) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.translate(0, -self.verticalScrollBar().value())
            self._paint_systems(painter, self.verticalScrollBar().value(), self.viewport().height())

    def for_print(self) -> Picture:
        size = QSize(self.viewport().width(), round(self._height * len(self._systems)))
        return Picture(size, lambda painter: self._paint_systems(painter, 0, size.height()))

    def _paint_systems(self, painter: QPainter, top: int, height: int) -> None:
        for number, system in enumerate(self._systems):
            if -self._height < number * self._height - top < height:
                painter.save()
                painter.translate(_PAD, number * self._height + self.fontMetrics().height() + 4)
                self._paint(painter, system)
                painter.restore()

    @property
    def _scale(self) -> float:
        widest = max((system.right - system.left for system in self._systems), default=1)
        return max(min((self.viewport().width() - 2 * _PAD) / widest, _LARGEST), 0.1)

    @property
    def _height(self) -> float:
        return (_ROWS + _EDITION_ROWS * self.with_edition) * self._scale + self.fontMetrics().height() + _PAD

    def _fit(self) -> None:
        bar, visible = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max(round(self._height * len(self._systems)) - visible, 0))
        bar.setPageStep(visible)
        bar.setSingleStep(30)
        self.viewport().update()

    def _reveal(self, item: Collated | None) -> None:
        if (
            item
            and (number := next((n for n, it in enumerate(self._systems) if item in self._on(it)), None))
            is not None
        ):
            bar, top = self.verticalScrollBar(), number * self._height
            bar.setValue(round(min(max(bar.value(), top + self._height - self.viewport().height()), top)))

    def _on(self, system: System) -> list[Collated]:
        places = ((item, item.places[0]) for item in self.items)
        return [
            item
            for item, at in places
            if at.staff == system.staff and system.left <= at.right and at.left <= system.right
        ]

    def _paint(self, painter: QPainter, system: System) -> None:
        faint, items, scale = self.palette().placeholderText().color(), self._on(system), self._scale
        painter.setPen(faint)
        painter.drawText(
            QPointF(0, -5), system.title + ("" if system.image else ": the image cannot be loaded")
        )
        bars = [next(group) for bar, group in groupby((it for it in items if it.bar), lambda it: it.bar)]
        painter.scale(scale, scale)
        painter.translate(-system.left, 0)
        width = system.right - system.left
        if system.image:
            source = QRectF(system.left * _ZOOM, _TOP * _ZOOM, width * _ZOOM, _ROWS * _ZOOM)
            painter.drawImage(QRectF(system.left, 0, width, _ROWS), system.image, source)
        if self.with_edition:
            paint_staff(
                painter, system.left, system.right, _ROWS + _EDITION_BOTTOM, SPACING - 1, faint, system.lines
            )
            font = painter.font()
            font.setPixelSize(7)
            painter.setFont(font)
            for item in bars:
                painter.drawText(QPointF(item.places[0].left, _ROWS + 7), str(item.bar))
        notes = [it for it in items if it.kind is not Kind.DOUBT]
        for extra, group in groupby(notes, lambda it: it.kind is Kind.EXTRA):
            run = list(group)
            if extra and len(run) >= _UNMATCHED and self.chosen not in run:
                left = system.left if run[0] is notes[0] else run[0].places[0].left
                right = system.right if run[-1] is notes[-1] else run[-1].places[-1].right
                veil = QRectF(left, 0, right - left, _ROWS)
                painter.fillRect(veil, theme.translucent(self.palette().base().color(), 0.65))
            else:
                for item in run:
                    self._paint_item(painter, item)
        for item in (it for it in items if it.kind is Kind.DOUBT and it.is_open and self.with_edition):
            self._paint_item(painter, item)

    def _paint_item(self, painter: QPainter, item: Collated) -> None:
        places = [place for place in item.places if place.staff == item.places[0].staff]
        colour: QColor = self.palette().text().color()
        if item.kind is not Kind.AGREES:
            colour = VARIANT if item.decided else theme.ORANGE if item.kind is Kind.DOUBT else OPEN
            rows = _ROWS + (_EDITION_ROWS - 2) * (self.with_edition and item.kind is not Kind.DOUBT)
            box = QRectF(QPointF(places[0].left - 1, row_of(13) - _TOP), QPointF(places[-1].right + 1, rows))
            painter.setPen(outline_pen(painter, colour, 2.5 if item == self.chosen else 1))
            painter.setBrush(theme.translucent(colour, 0.08))
            painter.drawRoundedRect(box, 2, 2)
        for number, token in enumerate(item.edition if self.with_edition else ()):
            place = places[min(number, len(places) - 1)]
            middle = (place.left + place.right) / 2 + SPACING * (number >= len(places))
            paint_token(painter, token, middle, _ROWS + _EDITION_BOTTOM, SPACING - 1, colour)
