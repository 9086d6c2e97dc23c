import pytest
from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QSplitter

from scoreseek.gui import theme
from scoreseek.gui.engraving.ink import Ink
from scoreseek.gui.lessons.board import Board
from tests.gui.melodies.user import count


def measures(window):
    identify = window.melodies.identify
    return (
        window.size(),
        QApplication.font().pointSizeF(),
        identify.pane.title.font().pointSizeF(),
        identify.pane.score.to_viewport(QPoint(100, 0).toPointF()).x(),
        window.manuscripts.browse.hits.verticalHeader().defaultSectionSize(),
    )


def visit_tabs(teacher):
    for name in ("melodies.identify", "manuscripts.browse", "lesson.classroom"):
        teacher.window.go(name)
        teacher.wait()
        yield teacher.window.stage


def panes(teacher):
    return [
        s.sizes() for panel in visit_tabs(teacher) for s in panel.findChildren(QSplitter) if s.isVisible()
    ]


@pytest.mark.parametrize("name", ["Een_lied_met_een_zeer_lange_naam_1", "Rindfleischetikettierungslied"])
def test_a_long_name_stays_within_its_room(qapp, name):
    picture = QImage(400, 60, QImage.Format.Format_ARGB32)
    picture.fill(0)
    with QPainter(picture) as painter:
        Board(painter, Ink.of(qapp.palette())).write(QRectF(0, 5, 180, 50), name, 21)
    inked = [x for x in range(400) if any(picture.pixel(x, y) for y in range(60))]
    assert 100 < max(inked) <= 180


def test_the_lesson_costs_nothing_until_shown_and_says_what_it_needs(window, settle):
    assert not window.lesson.findChildren(QComboBox)
    window.go("lesson.classroom")
    room = window.lesson.classroom
    for lacking in ["melody"] * 4 + ["staff"] * 3 + ["work"]:
        settle(window)
        assert (
            count(room.slide, room.slide.palette().base().color()) < room.slide.width() * room.slide.height()
        )
        assert f"There is no {lacking} " in room.slide.written[0]
        room.next.trigger()
    assert room.slide.width() > 0.9 * window.width()


@pytest.mark.parametrize(("size", "key", "pixels"), [((1280, 720), "F5", 16), ((1920, 1080), "F11", 24)])
def test_presentation_enlarges_everything_fits_the_screen_and_is_undone(
    on_songs, songbook, size, key, pixels
):
    window = on_songs.window
    window.project.pages.add([songbook])
    on_songs.wait()
    sizes, before = panes(on_songs), measures(window)
    on_songs.press(key)
    assert window.isFullScreen()
    window.resize(*size)  # as on a screen of that size
    on_songs.wait()
    assert window.menuBar().fontInfo().pixelSize() == pixels
    growth = [large / small for large, small in zip(measures(window)[1:], before[1:], strict=True)]
    assert growth == pytest.approx([growth[0]] * 4, rel=0.02)
    assert growth[0] > 1.25
    on_songs.press("3")
    on_songs.trigger(on_songs.room.melodies.halve)
    for panel in visit_tabs(on_songs):
        assert window.rect().contains(QRect(QPoint(), window.minimumSizeHint()))
        for button in (b for b in panel.findChildren(QAbstractButton) if b.isVisible()):
            assert window.rect().contains(QRect(button.mapTo(window, QPoint()), button.size()))
    assert on_songs.slide.height() > 0.7 * size[1]

    window.go("melodies.identify")
    window.melodies.identify.pane.score.setFocus()  # which has a use of its own for Esc
    on_songs.press("Escape")
    assert not window.isFullScreen()
    window.resize(before[0])
    assert (measures(window), panes(on_songs)) == (before, sizes)


def test_closing_while_presenting_leaves_no_large_type_behind(on_songs):
    size = QApplication.font().pointSizeF()
    on_songs.press("F5")
    on_songs.window.resize(1920, 1080)
    on_songs.wait()
    assert QApplication.font().pointSizeF() > size
    on_songs.window.close()
    assert QApplication.font().pointSizeF() == size


def test_the_slide_follows_the_theme_and_its_keys_stay_in_its_view(on_songs):
    slide = on_songs.slide
    for name, paper in (("dark", Qt.GlobalColor.black), ("light", Qt.GlobalColor.white)):
        theme.apply_theme(name)
        on_songs.wait()
        assert count(slide, QColor(paper), 40) > 0.7 * slide.width() * slide.height()
    on_songs.window.go("melodies.identify")
    score = on_songs.window.melodies.identify.pane.score
    score.setFocus()
    on_songs.press("Right", "Right")
    assert (score.marks.selected, on_songs.room.position.value()) == (range(1, 2), 0)
