from dataclasses import replace

import pytest

from scoreseek.manuscript.pooling import pooled
from scoreseek.manuscript.reading import Reading
from tests.manuscript.search.lattices import reading_of

CLEF, MINIM, FUSA, DOT = "clef.C-L1", "note.minima-L3", "note.fusa-L3", "dot-S3"


def shifted(reading, columns):
    slots = (replace(it, left=it.left + columns, right=it.right + columns) for it in reading.slots)
    return replace(reading, slots=tuple(slots))


def test_two_looks_outvote_the_first_and_keep_its_columns():
    first, other = reading_of([CLEF, {FUSA: 0.6, MINIM: 0.4}]), reading_of([CLEF, {MINIM: 0.7, FUSA: 0.3}])
    reading = pooled([first, shifted(other, 3), shifted(other, 1)])
    assert reading.best == (CLEF, MINIM)
    assert (reading.slots[1].left, reading.slots[1].confidence) == (10, pytest.approx(0.6))
    assert reading.spots[FUSA].probability == pytest.approx(0.4)


def test_a_symbol_that_one_look_lacks_is_that_much_less_likely():
    whole = reading_of([CLEF, MINIM, DOT, MINIM])
    lacking = replace(whole, slots=whole.slots[:2] + whole.slots[3:])
    assert pooled([lacking, whole, whole]).best == whole.best
    reading = pooled([lacking, whole, lacking])
    assert reading.best == lacking.best
    assert dict(reading.slots[2].choices) == pytest.approx({"": 2 / 3, DOT: 1 / 3})


def test_a_look_that_sees_nothing_is_pooled_too():
    nothing = Reading((), {})
    assert pooled([nothing, reading_of(CLEF), reading_of(CLEF)]).best == (CLEF,)
    assert pooled([nothing] * 3) == nothing
