"""What a user does and sees in the views of melodies."""

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QHelpEvent, QImage, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier

SONGS = {
    "Twinkle": [
        "CCGG|AAG2|FFEE|DDC2|GGFF|EED2|GGFF|EED2|",
        "CCGG|A/B/c/A/G2|FFEE|DDC2|GGFF|EED2|GGFF|EED2|",
        "CCGG|AAG2|FFEE|D>EC2|GGFF|EED2|GGFF|E>FD2|",
    ],
    "Jacques": [
        "CDEC|CDEC|EFG2|EFG2|G/A/G/F/EC|G/A/G/F/EC|CG,C2|CG,C2|",
        "CDEC|CDEC|EFG2|EFG2|GFEC|GFEC|CG,C2|CG,C2|",
        "C>DEC|C>DEC|EFG2|EFG2|G/A/G/F/EC|G/A/G/F/EC|DG,C2|DG,C2|",
    ],
    "Joy": [
        "EEFG|GFED|CCDE|E>DD2|EEFG|GFED|CCDE|D>CC2|",
        "E2FG|GFED|CCDE|EDD2|E2FG|GFED|CCDE|DCC2|",
        "EEFG|GFED|C2DE|E2D2|EEFG|GFED|C2DE|D2C2|",
    ],
}
STRAY = "CCGG|AAG2|FFEE|DDC2|G2F2|E2D2|G2F2|E2D2|"  # Twinkle again
ROW = "^F,/_e3/2 B,/^c/_A,/g/|=F,3/4_b/4 ^D3|a/_B,/ ^f3/2=A,/ _d|^G,/4=e/4_E/ b2 =C|" * 3  # like no song


def abc(notes, title="Tune"):
    return f"X:1\nT:{title}\nM:4/4\nL:1/4\nK:C\n{notes}\n"


def write_tune(path, notes):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(abc(notes, path.stem))
    return path


def pixels(picture):
    """A widget or an image as (height, width, RGB)."""
    image = picture if isinstance(picture, QImage) else picture.grab().toImage()
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def count(picture, colour, tolerance=24):
    """How many pixels have nearly this colour."""
    return int((np.abs(pixels(picture) - colour.getRgb()[:3]).max(axis=2) <= tolerance).sum())


def colour_at(score, point):
    """Of a point on a score's page."""
    return score.viewport().grab().toImage().pixelColor(score.to_viewport(point).toPoint())


def click_bar(score, line, bar, modifier=PLAIN):
    rect = line.bar_rect(line.system.bars[bar - line.bars.start])
    QTest.mouseClick(score.viewport(), LEFT, modifier, score.to_viewport(rect.center()).toPoint())


def click_row(view, row):
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, view.visualRect(view.model().index(row, 0)).center())


def point_at(score, point):
    """Rest the pointer on a point of a score's page, and return the tooltip."""
    at, none = score.to_viewport(point), Qt.MouseButton.NoButton
    QApplication.sendEvent(score.viewport(), QMouseEvent(QEvent.Type.MouseMove, at, at, none, none, PLAIN))
    QApplication.sendEvent(score.viewport(), QHelpEvent(QEvent.Type.ToolTip, at.toPoint(), QPoint()))
    return QToolTip.text()


def drop(widget, paths=(), at=None):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    widget.dropEvent(QDropEvent(QPointF(at or QPoint(5, 5)), Qt.DropAction.CopyAction, data, LEFT, PLAIN))


def command(window, text):
    """The entry of the window's menus that begins so."""
    entries = [entry for menu in window.menuBar().findChildren(QMenu) for entry in menu.actions()]
    (found,) = {entry for entry in entries if entry.text().replace("&", "").startswith(text)}
    return found


def choose(box, text):
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def songs_listed(panel):
    tree = panel.identify.library.tree
    items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return {item.text(0): int(item.text(1)) for item in items}
