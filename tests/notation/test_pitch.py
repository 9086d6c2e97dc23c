import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoreseek.notation.pitch import Pitch


@pytest.mark.parametrize(
    ("spelling", "text", "midi"),
    [
        (("c", 4), "C4", 60),
        (("C", 4, -1), "C♭4", 59),
        (("B", 3, 1), "B♯3", 60),
        (("F", 5, 2), "F×5", 79),
        (("B", 2, -2), "B♭♭2", 45),
        (("C", -1), "C-1", 0),
    ],
)
def test_a_pitch_keeps_its_spelling(spelling, text, midi):
    assert (str(Pitch.of(*spelling)), Pitch.of(*spelling).midi) == (text, midi)


@given(st.integers(0, 127), st.integers(-7, 7), st.booleans())
def test_spelling_keeps_the_sound(midi, sharps, minor):
    assert Pitch.spelled(midi, sharps, minor).midi == midi


def test_black_keys_take_their_commonest_names():
    assert [Pitch.spelled(midi).name for midi in (61, 63, 66, 68, 70)] == ["C♯", "E♭", "F♯", "G♯", "B♭"]
    assert Pitch.spelled(63, minor=True).name == "D♯"


def test_transposing_keeps_the_interval():
    assert str(Pitch.of("F", 4, 1).transposed(2, 4)) == "A♯4"
    assert str(Pitch.of("C", 4).transposed(-1, -2)) == "B♭3"
