import random

import pytest

from scoreseek.manuscript.pairing import Pairing, certain_reading, expected_errors, pair_page
from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.manuscript.staff import MARGIN
from scoreseek.notation.tokens import GAP, token_of
from tests.manuscript.search.lattices import reading_of

CLEF, CUSTOS = "clef.C-L1", "custos-S2"


def pair_staves(readings, lines):
    return list(pair_page(readings, lines).staves)


def notes(seed, count=20):
    chance = random.Random(seed)
    shapes = ["note.minima", "note.semibrevis", "note.fusa"]
    return tuple(token_of(chance.choice(shapes), chance.randrange(9)) for _ in range(count))


def misread(tokens):
    return tuple("dot-S1" if index % 5 == 2 else token for index, token in enumerate(tokens))


LINES = A, B, C, D = [(CLEF, *notes(seed), CUSTOS) for seed in range(4)]


@pytest.mark.parametrize("readings", [[()] * 4, [misread(line) for line in LINES]])
def test_equal_counts_pair_in_order(readings):
    assert pair_staves(readings, LINES) == LINES


def test_readings_of_another_notation_do_not_upset_the_order():
    readings = [("barline-L1",) * length for length in (70, 2, 0, 45)]
    assert pair_staves(readings, LINES) == LINES


def test_unequal_counts_are_not_guessed_without_readings():
    assert pair_page([()] * 3, LINES) == Pairing((None,) * 3, tuple(LINES))


def test_a_missed_staff():
    assert pair_page([misread(A), misread(C), misread(D)], LINES) == Pairing((A, C, D), (B,))


def test_an_extra_staff():
    assert pair_staves([A, notes(9, 6), misread(B), C, (), D], LINES) == [A, None, B, C, None, D]


def test_one_missed_and_one_extra():
    assert pair_page([notes(9), A, misread(B), C], LINES) == Pairing((None, A, B, C), (D,))


def test_a_break_without_a_custos():
    assert pair_staves([A, misread(B[:-1]), C], [A, B[:-1] + C]) == [A, B[:-1], C]


def test_a_break_without_a_custos_before_a_missed_staff():
    assert pair_page([A, B[:-1]], [A, B[:-1] + C]) == Pairing((A, B[:-1]), (C,))


def test_a_line_that_was_found_as_two_staves():
    assert pair_staves([A, misread(B[:10]), misread(B[10:]), C], [A, B, C]) == [A, B[:10], B[10:], C]


def test_two_lines_that_were_found_as_one_staff():
    assert pair_page([A, misread(B[:-1] + C), D], [A, B[:-1], C, D]) == Pairing((A, B[:-1] + C, D), ())


def test_a_custos_and_a_clef_in_mid_staff():
    assert pair_staves([A, misread(B + C), D], LINES) == [A, B + C, D]


def test_nothing_to_pair():
    assert pair_page([], LINES) == Pairing((), tuple(LINES))
    assert pair_staves([A], []) == [None]


def seen(*slots):
    """A reading from (left, choices), each slot ten columns wide."""
    return Reading(
        tuple(Slot(x, x + 10, tuple(choices.items()), next(iter(choices))) for x, choices in slots), {}
    )


def test_certain_tokens_take_the_columns_of_their_slots():
    reading = seen(
        (10, {CLEF: 1}),
        (30, {"barline-L1": 1}),
        (50, {"note.minima-S1": 1}),
        (70, {GAP: 0.9, "dot-S2": 0.1}),
        (150, {CUSTOS: 1}),
    )
    tokens = (CLEF, "note.minima-L2", "dot-S2", "note.fusa-L5", CUSTOS)
    certain = certain_reading(tokens, reading, 200)
    assert certain.best == tokens
    assert [(slot.left, slot.right) for slot in certain.slots] == [
        (10, 20),
        (50, 60),
        (70, 80),
        (107, 123),
        (150, 160),
    ]
    assert [slot.choices for slot in certain.slots] == [((token, 1),) for token in tokens]
    assert certain.spots.keys() == set(tokens)
    assert certain.spots["dot-S2"] == Spot(1, 70, 80)


def test_without_a_reading_tokens_are_spread_evenly():
    certain = certain_reading([CLEF, CUSTOS, CLEF], None, 400 + 2 * MARGIN)
    assert [(slot.left + slot.right) / 2 - MARGIN for slot in certain.slots] == [100, 200, 300]
    assert certain.spots[CLEF] == Spot(1, MARGIN + 92, MARGIN + 108)
    assert certain_reading([], seen((10, {CLEF: 1})), 100) == Reading((), {})


def test_expected_errors_count_doubt_spare_symbols_and_lost_ones():
    reading = reading_of(["clef.C-L1", {"dot-S1": 0.7, "dot-S2": 0.3}, {GAP: 0.9, "custos-L2": 0.1}])
    assert expected_errors(["clef.C-L1", "dot-S1"], reading) == pytest.approx(0.3 + 0.1)
    assert expected_errors(["clef.C-L1", "dot-S2", "custos-L2", "barline-L1"], reading) == pytest.approx(2.6)
