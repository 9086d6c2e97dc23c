"""What a user does in the Search view."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from scoreseek.manuscript.staff import row_of


def at(canvas, x, y):
    """A point of the scene, in the viewport, scrolled into view."""
    canvas.ensureVisible(x, y, 1, 1, 20, 20)
    return canvas.viewportTransform().map(QPointF(x, y)).toPoint()


def on_staff(staff, column):
    return tuple(map(float, staff.geometry.to_page(column, row_of(4))))


def drag(canvas, start, end):
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=at(canvas, *start))
    QTest.mouseMove(canvas.viewport(), canvas.viewportTransform().map(QPointF(*end)).toPoint())
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton)


def type_query(panel, text):
    panel.search.editor.box.selectAll()
    QTest.keyClicks(panel.search.editor.box, text)


def press(widget, *keys):
    for key in keys:
        QTest.keyClick(widget, getattr(Qt.Key, f"Key_{key}"))


def hits(panel):
    model = panel.hits.hits
    captions = [model.caption(model.hit(rank)) for rank in range(model.rowCount())]
    return [caption.partition(", ")[2] for caption in captions]  # after the book


def symbols(staff):
    return [slot for slot in staff.reading.slots if slot.best]
