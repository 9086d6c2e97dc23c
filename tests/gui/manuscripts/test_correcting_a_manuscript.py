from dataclasses import replace
from itertools import combinations

import pytest
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from scoreseek.engine import extras
from scoreseek.engine.pages import Reading, Slot
from scoreseek.engine.pages.caret import suggestions
from scoreseek.gui import theme
from scoreseek.gui.manuscripts.proof import Layout
from tests.benchmarks.correcting import DESK
from tests.gui.manuscripts.hands import drag, hits, on_staff, press, type_query
from tests.gui.melodies.user import command, count
from tests.manuscript.sources.iiif.library import open_library
from tests.songbook import PAGES, TUNE, pixels


def start_correcting(window, settle, page, number):
    window.manuscripts.workspace.open(page, window.project.pages.staves(page)[number - 1].id)
    window.go("manuscripts.desk")
    settle(window)
    window.manuscripts.desk.corrector.go_to(0)
    return window.manuscripts.desk.view


def with_doubts(reading, rivals):
    """`rivals` gives the runner-up of some of the symbols, by their index."""
    slots = [
        Slot(
            it.left,
            it.right,
            ((it.best, 0.6), (rivals[at], 0.4)) if at in rivals else ((it.best, 1),),
            it.best,
        )
        for at, it in enumerate(reading.symbols)
    ]
    return Reading(tuple(slots), {})


def test_a_reading_is_corrected_from_the_keyboard_with_undo(reader, settle):
    panel = reader.manuscripts.browse
    view = start_correcting(reader, settle, 2, 2)
    staff = panel.workspace.staff.id
    press(view, "Space", "Up", "B", "I", "Period", "Right", "Delete", "Down", "R", "Return")
    expected = ("clef.C-L1", "note.brevis-S4", "dot-S4", "rest.semibrevis-L4", *PAGES["f1v"][1][4:])
    assert reader.project.pages.staff(staff).truth == expected
    reader.go("manuscripts.browse")
    type_query(panel, "note.brevis-S4")
    settle(reader)
    assert [(hit.staff, hit.probability) for hit in panel.workspace.results.hits()] == [(staff, 1)]

    while reader.undo_action.isEnabled():
        reader.undo_action.trigger()
    settle(reader)
    assert panel.workspace.staff.reading.best == PAGES["f1v"][1]
    assert hits(panel) == []


def test_a_staffs_doubts_are_settled_where_they_stand(reader, settle):
    workspace, (_, staff, _) = reader.manuscripts.workspace, reader.project.pages.staves(2)
    rivals = {1: "dot-S1", 2: "", 4: "note.longa-L1", 5: "note.fusa-L2", 7: "note.fusa-L5"}
    reader.project.staves.correct(staff.id, with_doubts(staff.reading, rivals))
    reader.resize(1366, 768)
    workspace.open(2, staff.id)
    settle(reader)
    reader.manuscripts.browse.staff.correct.trigger()
    settle(reader)
    desk, read = reader.manuscripts.desk, list(staff.reading.best)
    assert desk.size().expandedTo(DESK) == desk.size() and desk.view.hasFocus()
    assert desk.corrector.index == 1 and "5 doubts" in desk.title.text()
    before = desk.view.chips, desk.view.geometry()
    chip = next(chip for it, chip in desk.view.chips.items() if it.token == "")
    QTest.mouseClick(desk.view.viewport(), Qt.MouseButton.LeftButton, pos=chip.center().toPoint())
    assert [*desk.view.letters.values()] == ["E", "J", "K", "O"]
    press(desk.view, "H", "N", "2", "K")
    settle(reader)
    assert len(desk.view.chips) == 2 and desk.view.chips.items() < before[0].items()
    assert desk.view.geometry() == before[1]
    press(desk.view, "D", "Return")
    read[4:6], read[2:3] = (rivals[4], rivals[5]), ()
    confirmed = reader.project.pages.staff(staff.id)
    assert confirmed.truth == tuple(read) and confirmed.reading.slots[4].details == {"red"}
    assert desk.title.text().endswith("confirmed.")


def test_the_letters_of_many_suggestions_follow_the_caret_and_keep_their_meaning(reader, settle):
    staff = reader.project.pages.staves(2)[1]
    thirds = (("dot-S1", 0.2), ("dot-S2", 0.2))
    slots = [replace(it, choices=((it.best, 0.6), *thirds)) for it in staff.reading.symbols]
    reader.project.staves.correct(staff.id, Reading(tuple(slots), {}))
    view = start_correcting(reader, settle, 2, 2)
    offered = [*view.chips]
    assert view.letters == dict(zip(offered[:12], "EHJKOPQUVXYZ", strict=True))
    press(view, "Right")
    assert view.letters == dict(zip(offered[2:14], "JKOPQUVXYZEH", strict=True))
    press(view, *["Right"] * len(slots))
    last = view.letters
    assert [*last] == offered[-12:] and len({*last.values()}) == 12
    assert not {*last.values()} & {it.shortcut().toString() for it in reader.manuscripts.desk.corrector.keys}
    press(view, last[offered[-1]])
    assert reader.project.pages.staff(staff.id).reading.best == (*staff.reading.best[:-1], "dot-S2")


@pytest.mark.parametrize("size", [QSize(990, 500), QSize(300, 200)])
def test_suggestions_never_overlap_or_leave_the_sheet(indexed, size):
    staff = indexed.pages.staves(1)[0]
    reading = with_doubts(staff.reading, dict.fromkeys(range(99), "dot-S1"))
    indexed.staves.correct(staff.id, reading)
    layout = Layout.fitting(indexed.pages.staff(staff.id), size)
    chips = [*layout.chips(suggestions(reading), size.width()).values()]
    sheet = QRectF(0, 0, size.width(), layout.height)
    assert len(chips) == len(reading.slots) and layout.zoom >= 1.25
    assert all(map(sheet.contains, [*chips, *map(layout.box, reading.slots)]))
    assert not any(one.intersects(other) for one, other in combinations(chips, 2))
    assert [layout.column_at(layout.box(it).center()) for it in reading.slots] == pytest.approx(
        [it.centre for it in reading.slots]
    )


def test_staves_are_deleted_drawn_and_moved_with_the_mouse(reader, settle):
    panel = reader.manuscripts.browse
    panel.workspace.turn(1)
    panel.page.shape.trigger()
    settle(reader)
    x0, y0, x1, y1 = panel.workspace.staves[1].geometry.box
    panel.page.view.setFocus()
    press(panel.page.view, "Down", "Delete")
    settle(reader)
    assert len(panel.workspace.staves) == 2

    drag(panel.page.view, (x0 - 8, y0 - 8), (x1 + 8, y1 + 8))
    settle(reader)
    drawn = panel.workspace.staves[1]
    assert drawn.reading.best == PAGES["f1v"][1]

    x, y = on_staff(drawn, 200)
    drag(panel.page.view, (x, y), (x, y + 18))
    settle(reader)
    assert panel.workspace.staves[1].geometry.box[1] == pytest.approx(y0 + 18, abs=4)


def test_a_folio_label_is_edited_in_the_list(reader, settle):
    panel = reader.manuscripts.browse
    panel.pages.pages.setData(panel.pages.pages.index(1), "12r bis")
    settle(reader)
    assert panel.page.title.text() == "Cancionero de Durón, 12r bis"


def test_learning_offers_to_install_what_it_lacks(reader, settle, monkeypatch):
    installed = []
    monkeypatch.setattr(extras, "is_installed", lambda extra: False)
    monkeypatch.setattr(extras, "install", lambda extra, progress: installed.append(extra))
    answers = iter([QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No])
    monkeypatch.setattr(QMessageBox, "question", lambda *_: next(answers))
    reader.manuscripts.teach.learn.click()
    settle(reader)
    assert installed == ["train"]


@pytest.mark.skipif(not extras.is_installed("train"), reason="needs the train extra")
def test_the_whole_path_from_a_library_to_a_reopened_project(
    window, launch, settle, visit, tmp_path, monkeypatch
):
    panel = visit(window, "manuscripts.browse")
    window.activateWindow()
    with open_library() as library:
        address = library.serve_book([pixels("f1r"), pixels("f1v"), pixels("f1v")[:-9]])
        monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (address, True))
        command(window, "A IIIF manifest").trigger()
        settle(window)
    type_query(panel, TUNE)
    panel.search.threshold.slider.setValue(20)
    settle(window)
    assert len(hits(panel)) == 3
    panel.search.threshold.slider.setValue(50)

    # This scribe's editor takes all semibreves for breves.
    for page, number in ((1, 1), (1, 2), (2, 1), (2, 2)):
        view = start_correcting(window, settle, page, number)
        for token in panel.workspace.staff.reading.best:
            while not panel.workspace.caret.best:
                press(view, "Right")
            press(view, *["B"] * ("semibrevis" in token), "Right")
        press(view, "Return")
    window.go("manuscripts.browse")
    type_query(panel, "note.brevis")
    settle(window)
    assert {hit.page for hit in panel.workspace.results.hits()} == {1, 2}

    monkeypatch.setattr("scoreseek.manuscript.neural.training.steps_for", lambda staves: 40)
    window.go("manuscripts.teach")
    settle(window)
    window.manuscripts.teach.learn.click()
    settle(window)
    assert window.manuscripts.teach.outcome.text().endswith(
        "The new model now reads “Book”, and no other book."
    )
    assert count(window.manuscripts.teach.curve, theme.BLUE) > 200
    visit(window, "manuscripts.browse")
    found = hits(panel)
    assert {hit.page for hit in panel.workspace.results.hits()} == {1, 2, 3}

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "hits.json"), ""))
    window.manuscripts.exporting.actions["iiif"].trigger()
    settle(window)
    assert (tmp_path / "hits.json").read_text().count("#xywh=") >= len(found)

    model = panel.workspace.model
    window.close()
    reopened = launch().manuscripts
    assert (hits(reopened.browse), reopened.workspace.model) == (found, model)
    assert len(reopened.project.pages.known_staves()) == 4
