import pytest

from scoreseek.engine.works import PageVoice, PageWork
from scoreseek.notation.names import interval_name, told_apart


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        (0, ""),
        (1, "up a second"),
        (-7, "down an octave"),
        (-11, "down a twelfth"),
        (13, "up a fourteenth"),
        (14, "up two octaves"),
        (-30, "down 4 octaves and a third"),
    ],
)
def test_intervals_have_names(steps, name):
    assert interval_name(steps) == name


def test_parts_with_one_name_are_told_apart():
    assert told_apart(["Tenor", "Tenor 1", "Tenor", "Bass"]) == ("Tenor 2", "Tenor 1", "Tenor 3", "Bass")
    assert PageWork((PageVoice((), "Tiple"),) * 2).voice_names == ("Tiple 1", "Tiple 2")
