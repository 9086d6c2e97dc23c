import csv

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from scoreseek.gui import theme
from tests.gui.melodies import user


@pytest.fixture
def panel(filled, settle, tmp_path):
    """On the Evaluate view, with one variation of Twinkle labelled as Joy."""
    filled.project.melodies.add([user.write_tune(tmp_path / "stray.abc", user.STRAY)], song="Joy")
    settle(filled)
    filled.go("melodies.evaluate")
    settle(filled)
    return filled.melodies


def test_the_table_the_curves_and_the_matrix_are_drawn(panel):
    view = panel.evaluate
    rows = [
        [view.table.item(row, column).text() for column in range(5)] for row in range(view.table.rowCount())
    ]
    assert rows[0] == ["Best", "91.7%", "6.2", "1", "0"]  # folds of 4, 3 and 3, with the miss in the first
    assert [row[0] for row in rows[-4:]] == [
        *(f"Trees as published, K = {k}" for k in (2, 3, 4)),
        "Tree edit distance",
    ]

    curves = view.curves.chart.listDataItems()
    assert len(curves) == len(rows)
    assert curves[0].getData()[1][[0, -1]] == pytest.approx([90, 100])
    drawn = user.pixels(view.curves)
    for curve in curves:
        curve.hide()
    assert (drawn != user.pixels(view.curves)).any(axis=2)[: drawn.shape[0] // 2].sum() > 500

    matrix = user.pixels(view.matrix)
    corners = (view.matrix.cell_rect(1, answer).topLeft().toPoint() for answer in range(3))
    empty, right, wrong = (matrix[corner.y() + 3, corner.x() + 3] for corner in corners)
    assert (empty.min() > 240, right.argmax(), wrong.argmax()) == (True, 1, 0)  # blank, green, red


def test_no_method_is_cut_short_in_presentation_mode(panel, filled, settle):
    table = panel.evaluate.table
    filled.presentation.action.trigger()
    settle(filled)
    filled.resize(1366, 768)
    settle(filled)
    assert table.fontInfo().pixelSize() == 17
    assert table.columnWidth(0) >= table.sizeHintForColumn(0)
    assert table.verticalScrollBar().maximum() == 0
    assert not panel.evaluate.curves.legend.isVisible()


def test_a_cell_of_the_matrix_opens_its_melodies(panel, filled, settle):
    view = panel.evaluate
    QTest.mouseClick(view.matrix, user.LEFT, user.PLAIN, view.matrix.cell_rect(0, 0).center().toPoint())
    names = [entry.name for entry in view.outcomes.list.entries]
    assert sorted(names) == ["jacques1", "jacques2", "jacques3"]
    user.click_row(view.outcomes.list, 0)
    settle(filled)
    panel.explain.next.trigger()
    settle(filled)
    assert panel.explain.title.text() == f"{names[1]} was named rightly"


def test_a_miss_is_shown_between_both_songs_with_shares_that_add_up(panel, filled, settle):
    user.click_row(panel.evaluate.outcomes.list, 0)
    settle(filled)
    view, score = panel.explain, panel.explain.score
    explanation = score.comparison.explanation
    assert view.isVisible()
    assert view.title.text() == "stray was taken for “Twinkle”"
    assert view.sentence.text().startswith("“Twinkle” comes before “Joy”")
    fold = panel.evaluate.selected.left_out(panel.evaluate.selected.misses[0])
    assert not fold & {explanation.first.variation, explanation.second.variation}

    shown = [float(remark.text.replace("−", "-")) for remark in score.comparison.remarks.values()]
    total = score.comparison.figure(explanation.difference)
    assert sum(shown) == pytest.approx(float(total.replace("−", "-")))
    assert f"<b>{total}</b>" in view.legend.text()

    user.choose(view.layouts, "Bars and trees")
    query = next(line for line in score.lines if line.remarks)
    strongest = min(query.system.bars, key=lambda bar: shown[bar.index])
    tint = user.colour_at(score, query.bar_rect(strongest).bottomLeft() + QPointF(6, -6))
    assert tint.hue() == pytest.approx(theme.ORANGE.hue(), abs=3)

    tip = user.point_at(score, query.trees[0].centre)
    assert "Under “Joy”" in tip
    assert "Under “Twinkle”" in tip


def test_a_miss_has_its_notes_aligned_and_its_cause_mended(panel, filled, settle):
    user.click_row(panel.evaluate.outcomes.list, 0)
    settle(filled)
    view = panel.explain
    query, _, twinkle = view.stack.stack.rows
    assert view.stack.isVisible()
    assert [note.column for note in query[:14]] == [note.column for note in twinkle[:14]]
    assert "in nats a note" in view.legend.text()
    assert view.cause.text().startswith("Its label is doubtful")
    view.mend.trigger()
    settle(filled)
    assert panel.identify.shown.opened.song == "Twinkle"


def test_methods_are_compared_and_the_discount_is_varied(panel, filled, settle):
    view = panel.evaluate
    assert view.difference.text().endswith("That could be chance (p = 1).")
    view.discount.setValue(0.2)
    settle(filled)
    assert {evaluation.discount for evaluation in view.evaluations} == {0.2}


def test_correcting_the_label_removes_the_miss(panel, filled, settle):
    user.click_row(panel.evaluate.outcomes.list, 0)
    settle(filled)
    panel.explain.open.trigger()
    settle(filled)
    tree = panel.identify.library.tree
    user.drop(tree, at=tree.visualItemRect(tree.topLevelItem(2)).center())
    settle(filled)
    assert panel.explain.score.comparison is None
    filled.go("melodies.evaluate")
    settle(filled)
    assert panel.evaluate.table.item(0, 1).text() == "100.0%"
    assert panel.evaluate.outcomes.heading.text().startswith("No misses")


def test_any_ranking_can_be_explained(filled, settle):
    filled.melodies.identify.candidates.why.trigger()
    settle(filled)
    view = filled.melodies.explain
    assert view.isVisible()
    assert view.sentence.text().startswith("“Jacques” comes before")
    user.choose(view.layouts, "Bars")
    assert not any(line.trees for line in view.score.lines)


def test_results_are_exported(panel, filled, settle, export):
    user.choose(panel.evaluate.folds, "Leave one out")
    settle(filled)
    table, outcomes, curves, matrix = panel.evaluate.exports
    with export(table, "table.csv").open(encoding="utf-8-sig") as file:
        assert float(next(csv.DictReader(file))["success"]) == pytest.approx(0.9)
    with export(outcomes, "outcomes.csv").open(encoding="utf-8-sig") as file:
        assert [row["variation"] for row in csv.DictReader(file) if row["song"] != row["chosen"]] == ["stray"]
    assert user.count(QImage(export(curves, "curves.png")), theme.VERMILION) > 1000
    assert theme.BLUE.name() in export(curves, "curves.svg").read_text()
    assert "Twinkle" in export(matrix, "matrix.svg").read_text()


def test_every_method_has_its_row_while_it_waits(filled, settle):
    view = filled.melodies.evaluate
    filled.go("melodies.evaluate")
    waiting = [[view.table.item(row, column).text() for column in (0, 1)] for row in range(8)]
    assert waiting[:2] == [["Best", "running…"], ["Trees, K = 2", ""]]
    settle(filled)
    assert [evaluation.caption for evaluation in view.evaluations] == [name for name, _ in waiting]


def test_none_of_these_is_not_shown_as_a_song(filled, settle, tmp_path):
    filled.project.melodies.add([user.write_tune(tmp_path / "row.abc", user.ROW)], song="Joy")
    settle(filled)
    panel, view = filled.melodies, filled.melodies.evaluate
    filled.go("melodies.evaluate")
    settle(filled)
    assert "taken for" not in str(view.outcomes.list.entries)
    assert view.table.item(0, 4).text() == "1"
    QTest.mouseClick(view.matrix, user.LEFT, user.PLAIN, view.matrix.cell_rect(1, 3).center().toPoint())
    user.click_row(view.outcomes.list, 0)
    settle(filled)
    assert panel.explain.title.text() == "row got “none of these”"
