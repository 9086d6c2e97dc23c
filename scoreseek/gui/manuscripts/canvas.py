"""A zoomable view whose subclass paints the whole scene, so that overlays cannot drift from their image."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView, QStyleOptionGraphicsItem, QWidget

from scoreseek.gui.widgets import paint_hint

_MOST_ZOOM = 24  # times the fitting size


class Canvas(QGraphicsView):
    """Ctrl and the wheel zoom. Until then, the scene is kept fitted to the view."""

    def __init__(self) -> None:
        super().__init__()
        self.hint = ""  # shown while the scene is empty
        self._magnification = 1.0
        self._sheet = _Sheet(self)
        self.setScene(QGraphicsScene(self))
        self.scene().addItem(self._sheet)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setMouseTracking(True)

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        """Paint that part of the scene."""
        raise NotImplementedError

    def fitting_scale(self, width: int, height: int) -> float:
        raise NotImplementedError

    @property
    def extent(self) -> QRectF:
        return self._sheet.extent

    @property
    def zoom(self) -> float:
        """Screen pixels to a scene unit."""
        return self.transform().m11()

    def set_extent(self, extent: QRectF) -> None:
        self._sheet.prepareGeometryChange()
        self._sheet.extent = extent
        self.setSceneRect(extent if extent.isValid() else QRectF(0, 0, 1, 1))
        self._rescale()
        self.refresh()

    def refresh(self) -> None:
        self.viewport().update()

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        """`anchor` is the point of the viewport that stays still: by default its centre."""
        anchor = anchor or QRectF(self.viewport().rect()).center()
        held = self.scene_point(anchor)
        self._magnification = min(max(self._magnification * factor, 1 / 4), _MOST_ZOOM)
        self._rescale()
        self.pan(anchor - self.viewportTransform().map(held))

    def fit(self) -> None:
        self.zoom_by(1 / self._magnification)

    def pan(self, shift: QPointF) -> None:
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - round(shift.x()))
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() - round(shift.y()))

    def scene_point(self, where: QPointF | QMouseEvent) -> QPointF:
        point = where.position() if isinstance(where, QMouseEvent) else where
        return self.viewportTransform().inverted()[0].map(point)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The top left corner stays on the same place of the scene, whatever the scale becomes."""
        held = self.scene_point(QPointF())
        super().resizeEvent(event)
        self._rescale()
        self.pan(-self.viewportTransform().map(held))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.2 ** (event.angleDelta().y() / 120), event.position())
        elif self.verticalScrollBar().maximum() == self.verticalScrollBar().minimum():
            self.pan(QPointF(event.angleDelta().x() + event.angleDelta().y(), 0))
        else:
            super().wheelEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.extent.isValid():
            paint_hint(self, self.hint)

    def _rescale(self) -> None:
        if self.extent.isValid():
            # Room is always left for the scroll bars, or their coming and going would change the scale.
            bar, size = self.verticalScrollBar().sizeHint().width() + 2, self.maximumViewportSize()
            scale = self._magnification * self.fitting_scale(size.width() - bar, size.height() - bar)
            self.setTransform(QTransform.fromScale(max(scale, 1e-3), max(scale, 1e-3)))


class _Sheet(QGraphicsItem):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.extent = QRectF()
        self._canvas = canvas
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def boundingRect(self) -> QRectF:
        return self.extent

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if self.extent.isValid():
            self._canvas.draw(painter, option.exposedRect)
