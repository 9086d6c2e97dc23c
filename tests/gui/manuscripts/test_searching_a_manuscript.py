import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from scoreseek.gui import theme
from scoreseek.gui.manuscripts.pictures import MARK
from scoreseek.gui.manuscripts.staff_pane import MODERN
from scoreseek.gui.manuscripts.staff_view import LANE_HEIGHT, LANE_TOP
from scoreseek.manuscript.staff import row_of
from scoreseek.notation.tokens import split_token
from tests.gui.manuscripts.hands import at, drag, hits, on_staff, symbols, type_query
from tests.gui.melodies.user import click_row, command, count, drop, pixels
from tests.songbook import TUNE


def test_dropped_pages_are_added_and_a_bad_file_is_named(window, songbook, settle):
    window.go("manuscripts.browse")
    (songbook / "letter.jpg").write_text("Dear colleague")
    drop(window, [songbook])
    settle(window)
    kinds = "JPEG, PNG, TIFF, JPEG 2000, HEIC, AVIF, WebP, GIF, BMP or PNM"
    failure = f"{songbook / 'letter.jpg'}: not a {kinds} image"
    assert window.banner.message.text() == f"Added 2 pages. Could not be read: 1. {failure}"
    assert window.manuscripts.browse.page.title.text() == "Cancionero de Durón, f1r"


def test_hits_are_marked_in_snippets_and_open_their_page(reader, settle):
    panel = reader.manuscripts.browse
    type_query(panel, TUNE)
    settle(reader)
    assert hits(panel) == ["f1r, staff 1", "f1v, staff 1"]
    click_row(panel.hits, 1)
    settle(reader)
    assert (panel.workspace.page.name, panel.workspace.staff.number) == ("f1v", 1)
    assert "intervals +2 +2 +3" in panel.staff.why.text()
    assert all(count(view, MARK, 40) > 100 for view in (panel.hits, panel.page.view, panel.staff.view))


def test_the_slider_filters_the_hits_as_it_moves(reader, settle):
    panel = reader.manuscripts.browse
    panel.search.editor.set_tolerance(1)
    type_query(panel, TUNE.replace("+5", "+6"))
    settle(reader)
    score = panel.workspace.results.scores[0]
    panel.search.threshold.slider.setValue(int(100 * score))
    assert hits(panel)[0] == "f1r, staff 1"
    panel.search.threshold.slider.setValue(int(100 * score) + 1)
    assert hits(panel) == []
    assert "0 hits in 4 staves" in panel.search.threshold.heading.text()


@pytest.mark.parametrize("zoom", [0.6, 1, 2.5])
def test_posteriors_lie_over_their_symbols_at_any_zoom(reader, settle, zoom):
    panel = reader.manuscripts.browse
    view = panel.staff.view
    panel.workspace.choose(panel.workspace.staves[1].id)
    settle(reader)
    view.zoom_by(zoom)
    slot = symbols(panel.workspace.staff)[9]
    column, row = (slot.left + slot.right) / 2, row_of(split_token(slot.best)[1])

    def blueness(x, y):
        point = at(view, x, y)
        red, _, blue = pixels(view.viewport())[point.y(), point.x()].astype(int)
        return blue - red

    assert blueness(column, row) > 20 > -10 > blueness(column, row + 14)
    assert blueness(column, LANE_TOP + LANE_HEIGHT / 2) > 100
    QTest.mouseMove(view.viewport(), at(view, column, row))
    assert panel.staff.competitors.isVisible()
    assert panel.staff.competitors.choices[0][0] == slot.best


def test_testing_the_recogniser_judges_the_transcribed_staves(reader, settle):
    panel = reader.manuscripts.browse
    type_query(panel, "note.minima-S2")
    settle(reader)
    assert panel.search.threshold.outlook.text().startswith("Expect")
    command(reader, "Mark true and false hits").trigger()
    settle(reader)
    assert {(hit.page, hit.right) for hit in panel.workspace.results.hits()} == {(1, True), (2, None)}
    assert panel.search.threshold.outlook.text() == "On 2 known staves: precision 100%, recall 100%."


def test_a_passage_dragged_over_in_the_image_is_found_elsewhere(reader, settle):
    panel = reader.manuscripts.browse
    staff = panel.workspace.staff
    first, last = symbols(staff)[1], symbols(staff)[8]
    drag(panel.page.view, on_staff(staff, first.left), on_staff(staff, last.right))
    panel.staff.find_elsewhere.trigger()
    settle(reader)
    assert panel.search.editor.text() == TUNE == reader.project.searches.history()[0].query
    assert hits(panel) == ["f1r, staff 1", "f1v, staff 1"]


def test_a_staff_is_shown_in_modern_notation(reader, settle):
    pane = reader.manuscripts.browse.staff
    pane.modes.setCurrentIndex(MODERN)
    settle(reader)
    assert [note.pitch for note in pane.score.sheet.melody.notes[:4]] == [60, 62, 64, 67]
    assert count(pane.score, pane.palette().text().color(), 60) > 500


def test_a_note_leads_back_to_its_place(reader, settle, monkeypatch):
    panel = reader.manuscripts.browse
    monkeypatch.setattr(QInputDialog, "getMultiLineText", lambda *_: ("<b>Erased</b> & rewritten", True))
    panel.workspace.choose(panel.workspace.staves[1].id)
    panel.staff.annotate.trigger()
    panel.workspace.turn(1)
    settle(reader)
    panel.lists.setCurrentWidget(panel.notes)
    click_row(panel.notes.list, 0)
    settle(reader)
    assert (panel.workspace.page.name, panel.workspace.staff.number) == ("f1r", 2)
    assert panel.notes.list.currentIndex().data().endswith("f1r\n<b>Erased</b> & rewritten")


def test_the_evaluation_draws_both_curves(reader, settle, visit):
    teach = visit(reader, "manuscripts.teach")
    teach.models.selectRow(1)
    teach.use.trigger()
    reader.go("manuscripts.evaluate")
    settle(reader)
    assert reader.manuscripts.evaluate.summary.text().startswith("Hidden Markov models: ")
    assert reader.manuscripts.evaluate.table.rowCount() == 5
    curves = pixels(reader.manuscripts.evaluate.curves.chart)
    for colour in (theme.BLUE, theme.ORANGE):
        assert np.count_nonzero(np.abs(curves - colour.getRgb()[:3]).max(axis=2) < 40) > 30


def test_a_missing_image_is_explained_and_still_searched(launch, indexed, songbook, settle):
    indexed.close()
    (songbook / "f1r.png").unlink()
    window = launch(indexed.path)
    type_query(window.manuscripts.browse, TUNE)
    settle(window)
    assert "is missing" in window.manuscripts.browse.page.view.notice.remark.text()
    assert len(hits(window.manuscripts.browse)) == 2
