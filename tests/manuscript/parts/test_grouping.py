import pytest

from scoreseek.manuscript.parts import group_voices
from tests.manuscript.parts.books import changed, mass, parts
from tests.notation.shorthand import tokens


def test_shuffled_voices_find_their_works_highest_first():
    one, other = mass("Agnus_01"), mass("Agnus_03")
    dot = next(index for index, token in enumerate(one[1]) if token.startswith("dot"))
    one = changed(one, 1, dot)
    voices = [one[3], other[1], one[0], other[3], other[0], one[2], one[1], other[2]]
    assert group_voices(parts(voices)) == [[2, 6, 5, 0], [4, 1, 7, 3]]


def test_strays_and_chant_stay_alone():
    strays = [mass("Agnus_03")[0], mass("Credo_00")[3], tokens("C3" + " sq@2 sq@4" * 20), tokens("C3 |")]
    assert group_voices(parts([*mass("Agnus_01")[:3], *strays])) == [[0, 1, 2], [3], [4], [5], [6]]


@pytest.mark.parametrize("name", ["Agnus_II_22", "Benedictus_82"])
def test_a_cantus_firmus_joins_its_quicker_voices(name):
    assert [*map(sorted, group_voices(parts(mass(name, 600))))] == [[0, 1, 2, 3]]


def test_two_copies_of_a_work_are_two_works():
    assert sorted(map(len, group_voices(parts(2 * mass("Agnus_01"))))) == [4, 4]


def test_a_tune_and_its_copy_at_another_pitch_are_no_duet():
    tune = mass("Agnus_01")[0]
    for clef in "clef.C-L2", "clef.C-L3", "clef.G-L2":
        assert group_voices(parts([tune, (clef, *tune[1:])])) == [[0], [1]]


@pytest.mark.parametrize("copied", range(4))
def test_a_voice_that_was_scanned_twice_does_not_split_its_work(copied):
    voices = mass("Agnus_01")
    assert sorted(map(len, group_voices(parts([*voices, voices[copied]])))) == [1, 4]
