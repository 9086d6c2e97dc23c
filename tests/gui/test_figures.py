"""Figures for print have titles and whole names, and no legend covers a curve."""

from xml.etree import ElementTree

import pytest

from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.figures import ask_and_save_figure, draw_figure, entitle
from scoreseek.gui.identification.collation_view import CollationView
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.melodies.confusion import ConfusionMatrix
from scoreseek.gui.plots import Plot
from tests.gui.melodies.user import count

LONG = "Daar zou er een maagdje vroeg opstaan, met een <b>langen</b> naam & meer, nummer"


@pytest.fixture
def written(tmp_path):
    """The words of a view's figure."""

    def written(view):
        draw_figure(view, tmp_path / "figure.svg")()
        return " ".join(it.text for it in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text"))

    return written


def test_a_small_matrix_is_printed_with_its_title_its_key_and_whole_names(qtbot, written):
    qtbot.addWidget(matrix := ConfusionMatrix())
    matrix.show_answers((f"{LONG} {n}", f"{LONG} {n % 14}") for n in range(16))
    matrix.resize(300, 300)
    entitle(matrix, "Confusion of songs", "True songs in rows")
    text = written(matrix)
    assert text.startswith("Confusion of songs")
    assert text.endswith("True songs in rows")
    assert all(f"{LONG} {n} " in text for n in range(16))


def test_an_empty_view_is_no_figure(qtbot):
    qtbot.addWidget(view := CollationView())
    with pytest.raises(InputError, match="nothing on show"):
        ask_and_save_figure(Jobs(), view, "concordance")


def test_the_legend_is_under_the_curves_on_screen_and_on_paper(qtbot, written):
    qtbot.addWidget(plot := Plot("x", "y"))
    for number, colour in enumerate(theme.SERIES):
        plot.curve([0, 1], [0, number], colour, f"Trees as published, K = {number}")
    plot.resize(300, 400)
    plot.show()
    assert plot.chart.geometry().bottom() < plot.legend.y()
    assert all(count(plot.legend, colour) > 15 for colour in theme.SERIES)
    before = plot.chart.plotItem.geometry()
    assert all(name in written(plot) for name in plot.legend.entries)
    assert plot.chart.plotItem.geometry() == before
