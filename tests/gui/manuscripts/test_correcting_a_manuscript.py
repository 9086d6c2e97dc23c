import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from scoreseek.engine import extras
from scoreseek.gui import theme
from scoreseek.gui.manuscripts.staff_pane import CORRECT
from tests.gui.manuscripts.hands import drag, hits, on_staff, press, type_query
from tests.gui.melodies.user import command, count
from tests.manuscript.sources.iiif.library import open_library
from tests.songbook import PAGES, TUNE, pixels


def start_correcting(window, settle, page, number):
    panel = window.manuscripts.browse
    panel.workspace.open(page, window.project.pages.staves(page)[number - 1].id)
    panel.staff.modes.setCurrentIndex(CORRECT)
    settle(window)
    panel.staff.view.setFocus()
    return panel.staff.view


def test_a_reading_is_corrected_from_the_keyboard_with_undo(reader, settle):
    panel = reader.manuscripts.browse
    view = start_correcting(reader, settle, 2, 2)
    staff = panel.workspace.staff.id
    press(view, "Space", "Up", "B", "I", "Period", "Right", "Delete", "Down", "R", "Return")
    expected = ("clef.C-L1", "note.brevis-S4", "dot-S4", "rest.semibrevis-L4", *PAGES["f1v"][1][4:])
    assert reader.project.pages.staff(staff).truth == expected
    type_query(panel, "note.brevis-S4")
    settle(reader)
    assert [(hit.staff, hit.probability) for hit in panel.workspace.results.hits()] == [(staff, 1)]

    while reader.undo_action.isEnabled():
        reader.undo_action.trigger()
    settle(reader)
    assert panel.workspace.staff.reading.best == PAGES["f1v"][1]
    assert hits(panel) == []


def test_the_next_doubt_offers_its_alternatives(reader, settle):
    reader.project.models.use("hmm")
    settle(reader)
    view = start_correcting(reader, settle, 2, 1)
    press(view, "N")
    doubtful = reader.manuscripts.workspace.caret
    assert doubtful.is_doubtful
    rank = next(rank for rank in (1, 0) if doubtful.choices[rank][0])
    press(view, str(rank + 1))
    assert reader.manuscripts.workspace.caret.choices == ((doubtful.choices[rank][0], 1.0),)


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
