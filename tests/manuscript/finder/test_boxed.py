import pytest

from scoreseek.errors import InputError
from scoreseek.manuscript.finder import fit_staff
from scoreseek.manuscript.staff import Staff
from tests.manuscript.finder.drawing import Sheet, assert_same_staves


@pytest.mark.parametrize(
    "box", [(40, 150, 600, 235), (600, 208, 40, 176)], ids=["loose", "tight, drawn backwards"]
)
@pytest.mark.parametrize("lines", [4, 5])
def test_the_box_snaps_to_the_staff_in_it(box, lines):
    sheet = Sheet()
    for bottom in (130, 210, 290):
        sheet.staff(40, 600, bottom, lines=lines, rise=lambda x: 0.02 * (x - 320))
    assert_same_staves([fit_staff(sheet.page, box)], sheet.staves[1:2])


def test_the_staff_runs_from_side_to_side_of_the_box_and_counts_as_written():
    staff = fit_staff(Sheet().staff(40, 400, 200, ink=None).page, (200, 140, 500, 220))
    assert_same_staves([staff], [Staff(((200, 200, 10), (500, 200, 10)))])


def test_without_lines_five_straight_ones_fill_the_part_of_the_box_on_the_page():
    assert fit_staff(Sheet().page, (-20, 100, 300, 148)) == Staff(((0, 148, 12), (300, 148, 12)))


@pytest.mark.parametrize("box", [(10, 10, 300, 15), (700, 10, 900, 90)])
def test_a_box_that_covers_almost_nothing_is_refused(box):
    with pytest.raises(InputError, match="at least 12 × 12 pixels"):
        fit_staff(Sheet().page, box)
