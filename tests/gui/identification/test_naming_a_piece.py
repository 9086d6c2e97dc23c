import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLabel

from scoreseek.gui.identification.collation_view import OPEN, VARIANT
from scoreseek.gui.identification.libraries import LibraryDialog
from scoreseek.gui.query.editor import QueryEditor
from scoreseek.melody.interpret import interpret
from tests.gui.melodies.user import command, count
from tests.tunes import read_as, score, tokens, tune, write_scores

MISREAD = [(step + (at in (8, 20)), length) for at, (step, length) in enumerate(tune(1))]


@pytest.fixture
def panel(launch, choirbook):
    read_as(choirbook, tokens(MISREAD), tokens(tune(9)), tokens(tune(1)))
    while work := next((work for work in choirbook.works.all() if len(work.voices) > 1), None):
        choirbook.works.move(work, 0)
    choirbook.close()
    return launch(choirbook.path).manuscripts


def cells(table, row):
    return [table.item(row, column).text() for column in range(table.columnCount())]


def saved(monkeypatch, path, action, settle):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), "CSV (*.csv)"))
    action.trigger()
    settle(action.parent().window())
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_from_a_library_to_a_proofread_staff_and_an_inventory(panel, settle, qtbot, monkeypatch, tmp_path):
    view, window = panel.identify, panel.window()
    window.go("manuscripts.identify")
    settle(window)
    assert "nothing to compare with" in view.proofing.view.hint

    folder = write_scores(tmp_path / "masses", score("Kyrie", 2, 1, up=4))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    view.libraries.trigger()
    dialog = view.findChild(LibraryDialog)
    dialog.folder.trigger()
    settle(window)
    assert cells(dialog.table, 7) == ["masses", "1", "✓ used"]
    dialog.reject()
    assert [cells(view.works, row)[1] for row in range(3)] == ["Kyrie", "–", "Kyrie"]
    assert cells(view.candidates, 0)[3:] == ["34 of 36", "over 99%", "practically none"]
    assert count(view.proofing.view, OPEN, 30) > 100

    for step in view.proofing.confirm, view.proofing.misread, view.proofing.variant:
        step.trigger()
        settle(window)
    assert view.proofing.summary.text() == "1 variant · the edition is shown down a fifth"
    assert (count(view.proofing.view, OPEN, 30), count(view.proofing.view, VARIANT, 30) > 50) == (0, True)
    assert len(panel.project.pages.known_staves()) == 1 and view.proofing.view.chosen is None
    view.proofing.step.trigger()
    assert view.proofing.view.chosen.is_variant
    (variant,) = saved(monkeypatch, tmp_path / "variants.csv", command(window, "Differences"), settle)
    assert (variant["source has"], variant["state"]) == (tokens(MISREAD)[21], "variant")

    view.name.trigger()
    window.go("manuscripts.inventory")
    settle(window)
    for name, text in ("incipit", "Christe"), ("composer", "Anon."), ("siglum", "E-Mn"):
        qtbot.keyClicks(panel.inventory.fields[name], text)
        qtbot.keyClick(panel.inventory.fields[name], Qt.Key.Key_Return)
    settle(window)
    panel.inventory.filter.setText("christe e-mn")
    assert (panel.inventory.table.rowCount(), cells(panel.inventory.table, 0)[3:6]) == (
        1,
        ["Anon.", "Kyrie", "C1"],
    )


def test_concordances_melodies_and_hits(panel, settle, monkeypatch, tmp_path):
    view, window = panel.concordances, panel.window()
    panel.browse.search.books.menu().aboutToShow.emit()
    panel.browse.search.books.menu().actions()[-1].trigger()  # a book left out of another job's search
    window.go("manuscripts.concordances")
    settle(window)
    assert [cells(view.table, row)[2] for row in range(3)] == ["same piece", "may be chance", "may be chance"]
    assert all(count(side, OPEN, 30) > 20 for side in view.sides)
    for step, verdict in (
        (view.reject, "rejected"),
        (view.reject, ""),
        (window.undo_action, "rejected"),
        (view.accept, "accepted"),
    ):
        step.trigger()
        settle(window)
        assert cells(view.table, 0)[-1] == verdict
    (row,) = saved(monkeypatch, tmp_path / "pairs.csv", command(window, "Selected concordances (CSV"), settle)
    assert (row["from"][-7:], row["other from"][-7:], row["verdict"]) == ("staff 1", "staff 3", "accepted")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    command(window, "Selected concordances as").trigger()
    settle(window)
    assert (tmp_path / "concordance-1.png").exists()

    panel.browse.search.books.menu().actions()[0].trigger()
    view.find_melody(interpret(score("Sought", 9, up=2)))
    settle(window)
    assert cells(view.table, 0)[:3] == ["Choirbook, hosanna, staff 2", "Sought", "same piece"]
    view.everywhere.trigger()
    settle(window)
    assert (
        panel.browse.search.editor.tolerance,
        panel.browse.hits.hits.caption(panel.browse.hits.hits.hit(0)),
    ) == (
        0,
        "Choirbook, hosanna, staff 2",
    )
    panel.browse.hits.reject.trigger()
    settle(window)
    assert [*panel.browse.hits.verdicts.values()] == [False]


@pytest.mark.parametrize("name", ["identify", "concordances", "inventory"])
def test_long_work_can_be_cancelled_and_goes_on_at_the_next_visit(panel, visit, name):
    window = panel.window()
    window.jobs.started.connect(cancel := lambda job: job.title and job.cancel())
    view = visit(window, f"manuscripts.{name}")
    table = view.works if name == "identify" else view.table
    assert table.rowCount() == 0
    assert any(it.text().startswith("Cancelled") for it in view.findChildren(QLabel))
    window.jobs.started.disconnect(cancel)
    window.go(None)
    visit(window, f"manuscripts.{name}")
    assert table.rowCount() > 0


def test_a_recalled_tolerance_goes_with_its_query(panel, settle):
    panel.project.searches.remember("intervals(+2 +2 +2)", 1)
    settle(panel.window())
    assert panel.browse.search.editor.tolerance == 1
    panel.browse.search.editor.set_text("intervals(-2 -2 -2)")
    assert panel.browse.search.editor.tolerance == 0


def test_the_builder_keeps_and_edits_a_tied_rhythm(qtbot):
    qtbot.addWidget(editor := QueryEditor())
    editor.set_text("intervals(+2 +2 | minima * minima)")
    terms = editor.builder.term_editor
    terms.shapes.picked.emit("note.fusa")
    terms.unbroken.click()
    assert editor.text() == "intervals(+2 +2 | minima * fusa | no rests)"
    terms.timed.click()
    assert editor.text() == "intervals(+2 +2 | no rests)"
