from threading import current_thread

import PIL.Image
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from scoreseek.gui import theme
from scoreseek.gui.manuscripts.pictures import snippets
from scoreseek.manuscript.search.index import Mark
from tests.gui.manuscripts.hands import at, hits, on_staff, press, symbols, type_query
from tests.gui.melodies.user import count, pixels

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_a_passage_is_selected_by_keys(reader):
    workspace, view = reader.manuscripts.workspace, reader.manuscripts.browse.staff.view
    press(view, "Right", "Right", "Right")
    for _ in range(2):
        QTest.keyClick(view, Qt.Key.Key_Right, SHIFT)
    first, _, last = symbols(workspace.staff)[2:5]
    assert (workspace.passage.left, workspace.passage.right) == (first.left, last.right)
    assert reader.manuscripts.browse.staff.competitors.choices[0][0] == last.best
    press(view, "Escape")
    assert workspace.passage is None


def test_the_page_and_the_staff_share_the_pointer(reader):
    panel = reader.manuscripts.browse
    before = pixels(panel.staff.view)
    QTest.mouseMove(panel.page.view.viewport(), at(panel.page.view, *on_staff(panel.workspace.staff, 150)))
    assert panel.workspace.pointer == pytest.approx(150, abs=3)
    assert (before != pixels(panel.staff.view)).any()

    before = pixels(panel.page.view)
    QTest.mouseMove(panel.staff.view.viewport(), at(panel.staff.view, 250, 40))
    assert (before != pixels(panel.page.view)).any()


def test_a_staff_is_nudged_by_keys(reader, settle):
    panel = reader.manuscripts.browse
    panel.page.shape.trigger()
    _, y, spacing = panel.workspace.staff.geometry.path[0]
    QTest.keyClick(panel.page.view, Qt.Key.Key_Down, SHIFT)
    settle(reader)
    assert panel.workspace.staff.geometry.path[0][1] == pytest.approx(y + spacing / 2, abs=0.1)


def test_the_whole_page_can_be_seen_at_once(reader, settle):
    view = reader.manuscripts.browse.page.view
    reader.manuscripts.browse.page.enlarge.trigger()
    settle(reader)
    assert view.height() > 0.7 * reader.height()
    assert view.mapToScene(view.viewport().rect()).boundingRect().contains(view.extent)


def test_confirming_the_last_staff_turns_the_page_and_leaves_a_tick(reader, settle, visit):
    panel, workspace = reader.manuscripts.browse, reader.manuscripts.workspace
    workspace.choose([staff for staff in workspace.staves if staff.geometry.written][-1].id)
    last = workspace.staff
    press(visit(reader, "manuscripts.desk").view, "Return")
    settle(reader)
    assert (workspace.page.name, workspace.staff.number) == ("f1v", 1)
    workspace.open(last.page, last.id)
    visit(reader, "manuscripts.browse")
    assert count(panel.page.view, theme.RIGHT) > 100


def test_thumbnails_show_the_checking_and_come_back_with_the_images(reader, settle, songbook, monkeypatch):
    def states():
        for _ in range(3):  # each paint asks for one more thumbnail
            panel.pages.grab()
            panel.hits.grab()
            settle(reader)
        return [
            panel.pages.pages.index(row).data(Qt.ItemDataRole.AccessibleDescriptionRole) for row in (1, 2)
        ]

    moved = songbook.rename(songbook.with_name("moved"))
    reader.open_project(reader.project.path, resume=False)
    reader.go("manuscripts.browse")
    settle(reader)
    panel, workspace = reader.manuscripts.browse, reader.manuscripts.workspace
    type_query(panel, "clef.C")
    assert states() == ["Image missing"] * 2 and not panel.hits.pieces(panel.hits.hits.hit(0))
    ink, place = panel.palette().text().color(), panel.page.view.geometry()
    assert min(count(panel.page.view, ink, 60), count(panel.staff.view, ink, 60)) > 300

    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved / "f1v.png"), ""))
    panel.page.view.notice.relink.trigger()
    settle(reader)
    reader.project.staves.confirm(reader.project.pages.staves(2)[0].id)
    assert states() == ["✓ All checked", "1 of 2 checked"]
    assert not any(panel.pages.previews.thumbnail(page).image.isNull() for page in reader.project.pages.all())
    assert panel.hits.pieces(panel.hits.hits.hit(0))[0].boxes
    assert workspace.levels and panel.staff.view.drawing.overlay
    assert panel.page.view.notice.isHidden() and panel.page.view.geometry() == place


def test_the_suggested_staves_are_corrected_one_after_another(reader, settle):
    reader.go("manuscripts.teach")
    settle(reader)
    table = reader.manuscripts.teach.suggestions
    suggested = [table.item(row, 0).text() for row in range(table.rowCount())]
    assert len(suggested) > 1
    press(table, "Return")
    for place in suggested:
        settle(reader)
        desk = reader.manuscripts.desk
        assert place == f"{desk.caption.text()}, staff {reader.manuscripts.workspace.staff.number}"
        press(desk.view, "Return")
    assert reader.manuscripts.teach.isVisible()


def test_marks_far_apart_are_cut_out_separately(indexed):
    staff = indexed.pages.staves(1)[0].id
    marks = [Mark(staff, left, left + 10, "dot-S3", 1) for left in (20, 40, 400)]
    pieces = snippets(indexed.pages, staff, marks, 200)
    assert [(piece.columns, len(piece.boxes)) for piece in pieces] == [(100, 2), (100, 1)]


def test_a_hit_with_many_matches_shows_only_as_many_as_stay_legible(reader, settle):
    view = reader.manuscripts.browse
    view.search.editor.set_text("note.*")
    settle(reader)
    view.hits.viewport().repaint()
    settle(reader)
    (piece,) = view.hits.pieces(hit := view.hits.hits.hit(0))
    assert piece.columns < 1.5 * view.hits.viewport().width()
    assert 1 < len(piece.boxes) < view.hits.occurrences(hit)
    view.search.editor.set_text("note.* AND clef.*")
    settle(reader)
    view.hits.viewport().repaint()
    settle(reader)
    assert view.hits.pieces(hit := view.hits.hits.hit(0)) and not view.hits.occurrences(hit)


def test_a_page_without_staves_says_what_to_do(window, settle, tmp_path):
    PIL.Image.new("L", (600, 800), 230).save(tmp_path / "flyleaf.png")
    window.go("manuscripts.browse")
    window.manuscripts.add([tmp_path / "flyleaf.png"])
    settle(window)
    assert "choose Edit staves" in window.manuscripts.browse.staff.view.hint


def test_drawing_and_turning_a_page_never_wait_for_the_project(reader, settle, monkeypatch):
    panel = reader.manuscripts.browse
    reader.project.pages.relabel(1, "<b>1 & 2")
    type_query(panel, "clef.C")
    settle(reader)
    with reader.project.database.transaction():  # keeps every other thread's look-ups waiting
        asked, rows = [], reader.project.database.rows
        monkeypatch.setattr(
            reader.project.database, "rows", lambda *sql: asked.append(current_thread()) or rows(*sql)
        )
        panel.workspace.turn(1)
        panel.grab()
        assert "<b>1 & 2, staff 1" in hits(panel)
        assert current_thread() not in asked
    settle(reader)
    assert panel.workspace.staff.page == 2


def test_the_page_keeps_its_place_when_the_panes_fold(reader, settle):
    view = reader.manuscripts.browse.page.view
    view.zoom_by(4)
    before, zoom = view.scene_point(QPointF()), view.zoom
    reader.fold.trigger()
    settle(reader)
    assert view.zoom > 1.3 * zoom
    assert view.scene_point(QPointF()).toTuple() == pytest.approx(before.toTuple(), abs=2)
