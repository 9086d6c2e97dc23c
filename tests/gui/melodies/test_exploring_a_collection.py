import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from scoreseek.gui import theme
from tests.gui.melodies import user


@pytest.fixture
def go(filled, visit):
    return lambda name: visit(filled, f"melodies.{name}")


def names(view):
    return [view.table.listing.text(row, "name") for row in range(view.table.model().rowCount())]


def test_the_table_is_filtered_sorted_edited_and_searched(go, filled, settle):
    view = go("collection")
    view.filter.setText("joy")
    for _ in range(2):
        QTest.mouseClick(view.table.horizontalHeader().viewport(), user.LEFT, user.PLAIN, QPoint(15, 5))
    settle(filled)
    assert names(view) == ["joy3", "joy2", "joy1"]
    view.table.model().setData(view.table.model().index(0, 0), "joy0")
    settle(filled)
    assert names(view) == ["joy2", "joy1", "joy0"]
    filled.project.undo()
    view.filter.clear()

    view.show_motif("degrees(1 2 3 1)")
    settle(filled)
    assert (view.summary.text(), view.places.text()) == (
        "3 of 9 melodies, 6 occurrences",
        "Found in bars 1, 2",
    )
    assert user.count(view.score, theme.ORANGE, tolerance=60) > 50
    view.editor.builder.term_editor.at_start.click()
    settle(filled)
    assert (view.editor.text(), view.places.text()) == ("degrees(^ 1 2 3 1)", "Found in bar 1")
    assert view.in_manuscripts.text() == "In the manuscripts: 0 staves"

    view.table.selectAll()
    view.compare.trigger()
    settle(filled)
    assert sorted(filled.melodies.families.family.shown.ids) == [1, 2, 3]


def test_a_query_goes_from_panel_to_panel_with_its_tolerance(filled, visit, settle):
    search = visit(filled, "manuscripts.browse").search
    search.recall("clef.F OR contour(U)", 0)
    assert "no clef.F" in search.in_melodies.toolTip()
    assert not search.in_melodies.isEnabled()
    search.recall("degrees(^ 1 2 4 1 1)", 1)
    search.in_melodies.trigger()
    settle(filled)
    view = filled.melodies.collection
    assert (filled.view.name, view.places.text()) == ("melodies.collection", "Found in bar ≈1")
    view.show_motif("contour(U D)")
    view.search_wanted.emit(view.editor.text(), view.editor.tolerance)
    settle(filled)
    assert (search.editor.text(), search.editor.tolerance) == ("contour(U D)", 0)


def test_families_are_merged_split_accepted_and_drawn(go, filled, settle, monkeypatch, export):
    view = go("families")

    def sizes():
        settle(filled)
        return [view.list.item(row, 1).text() for row in range(view.list.rowCount())]

    assert sizes() == ["3", "3", "3"]
    view.list.selectAll()
    view.merge.trigger()
    assert sizes() == ["9"]
    assert user.count(QImage(export(view.exports[0], "variants.png")), theme.WRONG) > 100
    assert "<svg" in export(view.exports[1], "graph.svg").read_text()
    view.split.trigger()
    assert sizes() == ["6", "3"]

    graph = view.family.graph
    QTest.mouseClick(graph, user.LEFT, Qt.KeyboardModifier.NoModifier, graph.points()[0].toPoint())
    assert view.family.selected == view.family.shown.ids[:1]
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Both", True))
    view.accept.trigger()
    assert sizes() == ["6", "3"]
    assert view.list.item(0, 2).text() == "✓"
    go("identify")
    assert user.songs_listed(filled.melodies)["Both"] == 6


def test_a_field_is_classified_and_a_miss_inspected(go, filled, settle):
    filled.project.melodies.move([7], "Joy")
    view = go("classify")
    view.run.trigger()
    settle(filled)
    assert (len(view.evaluations), view.value.currentText(), view.patterns.rowCount() > 3) == (
        3,
        "Joy",  # the commonest
        True,
    )
    view.sides.setCurrentWidget(view.outcomes)
    user.click_row(view.outcomes.list, 0)
    settle(filled)
    assert "For “Twinkle”: " in view.reasons.text()
    view.table.selectRow(1)
    user.click_row(view.outcomes.list, 0)
    settle(filled)
    assert filled.melodies.explain.sentence.isVisible()
