import numpy as np
import pytest

from scoreseek.errors import InputError
from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.synthesis import draw_page

STAFF = ["clef.C-L3", *["note.minima-S2", "note.semibrevis-L3", "note.semiminima-S3"] * 8, "custos-L3"]


def test_a_page_has_the_staves_it_was_given():
    page = draw_page([STAFF, STAFF, []], seed=1)
    assert page.dtype == np.uint8
    assert page.shape[2] == 3
    assert [(staff.lines, staff.written) for staff in find_staves(page)] == [(5, True), (5, True), (5, False)]


@pytest.mark.parametrize("school", ["white", "round", "baroque"])
def test_every_scribe_has_room_for_forty_symbols(school):
    for seed in range(4):
        assert draw_page([(STAFF * 2)[:40]], seed, school).shape[1] == 1440


def test_a_seed_fixes_the_page():
    assert np.array_equal(draw_page([STAFF], 3), draw_page([STAFF], 3))
    assert not np.array_equal(draw_page([STAFF], 3), draw_page([STAFF], 4))


@pytest.mark.parametrize(("tokens", "cause"), [(["neume.pes-L2"], "cannot draw"), (STAFF * 6, "do not fit")])
def test_what_cannot_be_drawn_is_refused(tokens, cause):
    with pytest.raises(InputError, match=cause):
        draw_page([tokens], 0)
