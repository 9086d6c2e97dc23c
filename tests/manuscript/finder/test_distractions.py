"""What lies on and beside a page, and must neither pass for a staff nor lead one astray."""

import cv2
import numpy as np
import pytest

from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.sources import images
from tests.manuscript.finder.drawing import BLACK, PAPER, Sheet, assert_same_staves

WHITE = (245, 245, 245)


def page_with_margin():
    return Sheet(760).staff(160, 720, 110).staff(160, 720, 210).staff(160, 720, 310)


def assert_found(sheet):
    assert_same_staves(find_staves(sheet.page), sheet.staves)


def test_a_ruler_holds_no_staves():
    sheet = page_with_margin().block(10, 0, 120, 400, WHITE)
    for tick, y in enumerate(range(8, 400, 10)):
        sheet.stroke([[12, y], [80 if tick % 5 else 98, y]], 1.3)
    assert_found(sheet)


def test_ribbed_cloth_holds_no_staves():
    sheet = page_with_margin().block(0, 0, 140, 400, (70, 70, 80))
    for y in range(4, 400, 8):
        sheet.stroke([[0, y], [139, y]], 1.5, (20, 20, 25))
    assert_found(sheet)


def test_a_colour_chart_holds_no_staves():
    sheet = page_with_margin().block(20, 0, 120, 400, BLACK)
    for step, top in enumerate(range(4, 390, 11)):
        sheet.block(22, top, 118, top + 9, (250 - 3 * step, 110 + 4 * step, 200))
    assert_found(sheet)


def test_the_hatching_of_an_initial_holds_no_staves():
    sheet = Sheet(900).staff(190, 860, 100, 12).staff(190, 860, 200, 12).staff(40, 860, 300, 12)
    for y in range(40, 200, 7):
        sheet.stroke([[40, y], [160, y]], 1.3)
    assert_found(sheet)


def test_the_pen_work_of_an_initial_does_not_hide_faint_staves():
    sheet = Sheet(1500, 500)
    for y in range(60, 84, 6):
        sheet.stroke([[100, y], [205, y]], 1.2)
    for bottom in (250, 430):
        sheet.staff(100, 700, bottom, 24, colour=(200, 180, 160))
        for left in range(105, 700, 34):
            sheet.block(left, bottom - 99, left + 4, bottom + 3, PAPER)
    assert [round(staff.spacing) for staff in find_staves(sheet.page)] == [24, 24]


def test_a_staff_does_not_run_into_a_woodcut():
    sheet = Sheet().staff(150, 600, 100).staff(40, 600, 210).staff(40, 600, 310)
    chance = np.random.default_rng(3)
    for y in range(40, 120, 5):
        for x in range(45, 135, 15):
            sheet.stroke([[at, y + chance.normal(0, 1.5)] for at in (x, x + 12)], 1.2, (110, 100, 90))
    for x in (45, 80, 135):
        sheet.stroke([[x, 40], [x, 120]], 3)
    assert_found(sheet)


def test_a_staff_keeps_its_lines_under_a_scratched_blot():
    sheet = Sheet().staff(40, 600, 100).staff(40, 600, 210).block(370, 155, 450, 225, PAPER)
    for y in range(170, 211, 10):
        sheet.stroke([[370, y], [450, y + 10]], 1.3)
    [_, staff] = find_staves(sheet.page)
    x, y, _ = np.transpose(staff.path)
    assert x[-1] > 580
    assert np.abs(y - 210)[(x < 350) | (x > 480)].max() < 2


def test_lines_that_show_through_do_not_lift_half_a_staff():
    sheet = Sheet().staff(40, 600, 100, lines=4).staff(40, 600, 210, lines=4).staff(40, 600, 320, lines=4)
    for y in (160, 170):
        sheet.stroke([[400, y], [600, y]], 1.3, (150, 140, 120))
    for left in range(400, 600, 24):
        sheet.block(left, 197, left + 14, 213, PAPER)
    assert_found(sheet.block(370, 150, 400, 220, BLACK))


def test_staves_whose_top_line_has_faded_away():
    sheet = Sheet(height=460)
    for bottom in (90, 190, 290, 390):
        sheet.staff(40, 600, bottom, 12, lines=4).text(50, bottom + 17)
        sheet.stroke([[38, bottom - 36], [602, bottom - 36]], 3, PAPER)
    assert_found(sheet)


def real(real_data, name):
    return images.load(real_data / "manuscripts" / name, 1)


def test_a_real_ruler_and_strap_give_no_staves(real_data):
    staves = find_staves(real(real_data, "awkward/ruler.jpg"))
    assert [(staff.lines, staff.box[0] > 1400) for staff in staves] == [(4, True)] * 5


def test_real_faint_lines(real_data):
    staves = find_staves(real(real_data, "awkward/faint-lines.jpg"))
    assert len(staves) >= 12  # of 13
    assert staves[0].path[0][1] == pytest.approx(328, abs=6)  # the lowest line, and not the text below it


@pytest.mark.parametrize("name", ["casulana/tenore.jpg", "brucena/folio_122v-folio_123r.jpg"])
def test_real_staves_start_after_their_initials(real_data, name):
    staves = [staff for staff in find_staves(real(real_data, name)) if staff.written]
    first, second = staves[4:6] if "brucena" in name else staves[:2]
    full = staves[6 if "brucena" in name else 2]
    assert min(first.box[0], second.box[0]) > full.box[0] + 11 * full.spacing


def test_a_real_staff_does_not_slip_under_crowded_notes(real_data):
    page = real(real_data, "hands/Caseda-T-copla-above.jpg")
    staff, larger = (
        find_staves(page)[0],
        find_staves(cv2.resize(page, None, fx=1.2, fy=1.2, interpolation=cv2.INTER_CUBIC))[0],
    )
    x, y, _ = np.transpose(larger.path) / 1.2
    assert np.abs(y - np.interp(x, *np.transpose(staff.path)[:2])).max() < staff.spacing / 2


def test_real_pen_work_does_not_hide_faint_staves(real_data):
    page = cv2.resize(real(real_data, "hands/bu2573-f68v.jpg"), (3090, 4400), interpolation=cv2.INTER_CUBIC)
    assert [(staff.lines, staff.spacing > 80) for staff in find_staves(page)] == [(5, True)] * 2
