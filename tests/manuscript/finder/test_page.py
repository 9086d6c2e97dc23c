import cv2
import numpy as np
import pytest

from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.staff import Staff
from tests.benchmarks import staves as benchmark
from tests.manuscript.finder.drawing import BLACK, PAPER, RED, Sheet, assert_same_staves


def three_staves(**style):
    sheet = Sheet()
    for bottom in (110, 210, 310):
        sheet.staff(40, 600, bottom, **style).text(50, bottom + 22)
    return sheet


def assert_found(sheet):
    assert_same_staves(find_staves(sheet.page), sheet.staves)


@pytest.mark.parametrize("lines", [4, 5])
@pytest.mark.parametrize("colour", [BLACK, RED, (200, 185, 165)])
def test_lines_are_counted_and_followed_above_lyrics(lines, colour):
    assert_found(three_staves(lines=lines, colour=colour))


@pytest.mark.parametrize("spacing", [6, 7.3, 16, 45])
def test_any_line_spacing(spacing):
    sheet = Sheet(round(30 * spacing), round(18 * spacing))
    for bottom in (7, 16):
        sheet.staff(2 * spacing, 28 * spacing, bottom * spacing, spacing)
    assert_found(sheet)


def test_a_large_scan_gives_page_pixels():
    sheet = three_staves()
    truth = [Staff(tuple(map(tuple, np.array(staff.path) * 8))) for staff in sheet.staves]
    assert_same_staves(find_staves(cv2.resize(sheet.page, None, fx=8, fy=8)), truth)


@pytest.mark.parametrize(
    "rise",
    [lambda x: 0.15 * (x - 320), lambda x: 12 * np.sin(x / 80), lambda x: -30 * np.exp((x - 600) / 120)],
    ids=["skewed", "wavy", "into the gutter"],
)
def test_skewed_and_curved_staves(rise):
    assert_found(Sheet().staff(40, 600, 140, rise=rise).staff(40, 600, 250, rise=rise))


def test_grey_and_negative_pages():
    sheet = three_staves()
    grey = cv2.cvtColor(sheet.page, cv2.COLOR_RGB2GRAY)
    assert_same_staves(find_staves(grey), sheet.staves)
    assert_same_staves(find_staves(255 - grey), sheet.staves)


def test_sizes_and_line_counts_may_differ_on_one_page():
    assert_found(Sheet().staff(40, 600, 70, 7).staff(40, 600, 210, 20).staff(40, 600, 330, 12, lines=4))


def test_blank_staves_are_not_written_even_with_a_blot_or_notes_showing_through():
    sheet = Sheet().staff(40, 600, 100).staff(40, 600, 200, ink=None).block(300, 170, 312, 185, BLACK)
    sheet.staff(40, 600, 300, ink=(195, 183, 160))
    assert [staff.written for staff in find_staves(sheet.page)] == [True, False, False]


def test_ink_set_off_onto_black_lines_is_not_writing():
    sheet = Sheet().staff(40, 600, 100).staff(40, 600, 200, ink=None)
    for left in range(100, 500, 60):
        sheet.block(left, 172, left + 6, 179, (125, 114, 100))
    assert_found(sheet)


def test_a_page_of_blank_staves():
    assert_found(Sheet().staff(40, 600, 100, ink=None).staff(40, 600, 200, ink=None))


def test_staves_that_show_through_the_leaf_are_left_out():
    pale = (218, 206, 180)
    sheet = Sheet().staff(40, 600, 100).staff(40, 600, 250, colour=pale, ink=pale)
    assert_same_staves(find_staves(sheet.page), sheet.staves[:1])


def test_columns_are_read_in_turn_between_staves_that_span_them():
    sheet = Sheet(height=480).staff(40, 600, 70)
    for left in (40, 345):
        for bottom in (160, 250, 340):
            sheet.staff(left, left + 255, bottom)
    assert_found(sheet.staff(40, 600, 440))


def test_the_left_page_of_an_opening_comes_first_even_if_it_starts_lower():
    assert_found(Sheet(900).staff(40, 370, 320).staff(530, 860, 100).staff(530, 860, 200))


def test_short_staves_in_one_column_are_read_downwards():
    assert_found(Sheet().staff(380, 600, 80).staff(40, 260, 170).staff(40, 600, 260))


def test_a_staff_continues_past_an_initial():
    assert_found(three_staves().block(280, 160, 360, 235, (60, 70, 150)))


def test_a_staff_starts_after_its_initial():
    sheet = Sheet().block(40, 40, 130, 130, (60, 70, 150)).staff(140, 600, 100).staff(40, 600, 210)
    assert_found(sheet)


def test_a_staff_is_followed_where_its_lines_fade():
    sheet = three_staves()
    page = sheet.page
    faded = page[150:215, 400:]
    faded[:] = np.where(
        cv2.blur(faded, (1, 5))[..., 1:2] > 130, PAPER + (faded - np.array(PAPER)) * 0.15, faded
    )
    assert_same_staves(find_staves(page), sheet.staves)


def test_text_and_frames_hold_no_staves():
    sheet = Sheet()
    for baseline in range(50, 370, 18):
        sheet.text(40, baseline)
    for inset in (8, 17):
        sheet.stroke(
            [[inset, 400 - inset], [inset, inset], [640 - inset, inset], [640 - inset, 400 - inset]], 1.5
        )
    assert find_staves(sheet.page) == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (500, 3), (9, 9), (40, 3000), (17_000, 40), (400, 500)])
def test_noise_of_any_shape_holds_no_staves(shape):
    assert find_staves(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) == []
    assert find_staves(np.zeros(shape, np.uint8)) == []


@pytest.mark.parametrize(("spacing", "length"), [(10, 500), (6, 90), (20, 200)])
def test_a_staff_cut_out_to_its_very_lines_is_one_staff(spacing, length):
    assert_found(Sheet(length, 4 * spacing + 2).staff(0, length, 4 * spacing + 1, spacing))


@pytest.mark.parametrize("name", ["nevers-03", "nevers-06", "nevers-20"])
def test_lyrics_sliced_by_the_edge_of_a_ready_cut_staff_are_no_fifth_line(real_data, name):
    page = images.load(real_data / f"manuscripts/chant/nevers/train/{name}.jpg", 1)
    for staff, spaces in zip(find_staves(page), (0.7, 1.2, 2, 0.3, 1, 1.5), strict=False):
        (left, top, right, bottom), margin = staff.box, int(spaces * staff.spacing)
        cut = page[top - margin : bottom + margin, max(left - margin, 0) : right + margin]
        assert [found.lines for found in find_staves(np.ascontiguousarray(cut))] == [4]


def test_real_chant_matches_its_geometry(real_data):
    names = ["nevers/train/nevers-00.jpg", "nevers/train/nevers-33.jpg", "cambrai/train/cambrai-04.jpg"]
    total = benchmark.measure_chant([real_data / "manuscripts/chant" / name for name in names])
    assert total["right"] == total["found"] == total["true"] == 32
    assert total["disordered pages"] == 0


def test_real_prints_have_as_many_written_staves_as_their_transcriptions(real_data):
    paths = sorted((real_data / "manuscripts/seils/train").glob("*_Q.jpg"))[:10]
    found = [len(benchmark.written_staves(images.load(path, 1))) for path in paths]
    assert found == [benchmark.seils_count(path) for path in paths]


def test_real_hands_have_the_counted_staves_in_order(real_data):
    truth = benchmark.hand_staves()
    del truth["hands/Caseda-T-copla-under.jpg"]  # a lifted slip hides one staff and shows the back of another
    for name, points in truth.items():
        found = benchmark.written_staves(images.load(real_data / "manuscripts" / name, 1))
        assert len(found) == len(points), name
        assert all(benchmark.holds(staff, *point) for staff, point in zip(found, points, strict=True)), name
