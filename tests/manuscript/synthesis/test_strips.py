from random import Random

import numpy as np
import pytest

from scoreseek.manuscript.staff import BOTTOM_LINE, SPACING, STRIP_HEIGHT, row_of, unzoomed
from scoreseek.manuscript.synthesis import Synthesiser, music
from scoreseek.manuscript.synthesis.hand import SCHOOLS, random_hand, with_quirks
from scoreseek.manuscript.synthesis.leaf import Leaf
from scoreseek.manuscript.synthesis.pen import Pen
from scoreseek.manuscript.synthesis.scribe import Scribe
from scoreseek.notation.tokens import split_token


def written(signs, school, seed, specimens=None, quirky=False):
    """The ink and the marks of these signs, at the scale of a strip."""
    chance = Random(seed)
    hand = random_hand(chance, school)
    hand = with_quirks(hand, chance) if quirky else hand
    pen = Pen(np.zeros((STRIP_HEIGHT, 200), np.uint8), SPACING, BOTTOM_LINE, hand.nib, chance)
    scribe = Scribe(pen, hand, 5, specimens)
    scribe.write(signs)
    return pen.sheet, scribe.marks


def test_a_seed_fixes_the_strip_and_its_reading():
    first, again, other = (Synthesiser(300, seed).sample() for seed in (1, 1, 2))
    assert first.strip.shape == (STRIP_HEIGHT, 300)
    assert np.array_equal(first.strip, again.strip)
    assert first.tokens == again.tokens != other.tokens


def test_a_zoomed_strip_shows_the_same_staff_in_more_detail():
    plain, zoomed = (Synthesiser(300, 4, zoom=zoom).sample("round") for zoom in (1, 2))
    assert zoomed.strip.shape == (2 * STRIP_HEIGHT, 600)
    assert (zoomed.columns, zoomed.tokens, zoomed.centres) == (300, plain.tokens, plain.centres)
    on_staff = [unzoomed(it.strip)[BOTTOM_LINE - 4 * SPACING : BOTTOM_LINE].ravel() for it in (plain, zoomed)]
    assert np.corrcoef(on_staff)[0, 1] > 0.6


def test_printed_lines_break_between_the_pieces_of_type():
    chance, centres = Random(0), range(20, 280, 20)
    leaf = Leaf(300, 1, chance)
    for school, broken in ("printed", True), ("white", False):
        ink = sum(leaf.ruling(random_hand(chance, school), 5, 295, centres).sum(axis=0) for _ in range(20))
        assert (ink[30:270:20].mean() < 0.8 * ink[20:280:20].mean()) == broken


def test_every_shape_is_drawn_and_every_token_is_in_the_vocabulary():
    synthesiser = Synthesiser(480, seed=0)
    samples = [synthesiser.sample() for _ in range(700)]
    tokens = {token for sample in samples for token in sample.tokens}
    assert tokens <= set(music.vocabulary())
    assert {split_token(token)[0] for token in tokens} == set(music.SHAPES)
    assert all(len(sample.centres) == len(sample.tokens) for sample in samples)
    assert all(0 <= centre < 480 for sample in samples for centre in sample.centres)


@pytest.mark.parametrize("school", SCHOOLS)
@pytest.mark.parametrize("step", [0, 3, 6])
def test_a_head_lies_where_its_label_says(school, step):
    for seed in range(10):
        ink, [(_, x)] = written([("note.semibrevis~", step)], school, seed)
        row, column = (np.average(axis + 0.5, weights=ink) for axis in np.indices(ink.shape))
        assert row == pytest.approx(row_of(step), abs=SPACING / 4)
        assert column == pytest.approx(x * SPACING, abs=2)


@pytest.mark.parametrize("school", SCHOOLS)
def test_quirks_leave_a_head_nearest_to_its_own_step(school):
    sheets = (written([("note.semibrevis~", 3)], school, seed, quirky=True)[0] for seed in range(100))
    misses = [
        np.average(np.arange(STRIP_HEIGHT) + 0.5, weights=ink.sum(axis=1)) - row_of(3) for ink in sheets
    ]
    assert np.percentile(np.abs(misses), 97) < SPACING / 4


def test_a_void_head_is_empty_and_a_filled_one_is_not():
    def ink_in_the_middle(shape, seed):
        ink, [(_, x)] = written([(shape, 3)], "round", seed)
        return ink[round(row_of(3)), int(x * SPACING)]

    assert np.median([ink_in_the_middle("note.minima", seed) for seed in range(9)]) == 0
    assert np.median([ink_in_the_middle("note.semiminima", seed) for seed in range(9)]) > 200


def test_the_music_follows_the_repertory():
    thirds = [(20 + 2 * (index % 2), 1.0) for index in range(50)]

    def share_of_thirds(repertory):
        chance = Random(0)
        lines = [music.melody(random_hand(chance, "round"), repertory, chance, 30) for _ in range(40)]
        steps = [step for line in lines for shape, step in line if shape.startswith("note")]
        return np.mean(np.abs(np.diff(steps)) == 2)

    assert share_of_thirds([thirds]) > 2 * share_of_thirds([])
