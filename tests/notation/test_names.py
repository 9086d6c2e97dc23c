import pytest

from scoreseek.engine.works import PageVoice, PageWork
from scoreseek.notation.names import interval_name, told_apart, transposition_name
from scoreseek.notation.work import Voice, Work
from tests.melody.tunes import tune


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


def test_transpositions_have_names():
    assert [*map(transposition_name, (0, 1, -4, 6, 7, -8, 12, -19, 25))] == [
        *("", "up a minor second", "down a major third", "up an augmented fourth", "up a fifth"),
        *("down a minor sixth", "up an octave", "down a twelfth", "up two octaves and a minor second"),
    ]


def test_parts_with_one_name_are_told_apart():
    assert told_apart(["Tenor", "Tenor 1", "Tenor", "Bass"]) == ("Tenor 2", "Tenor 1", "Tenor 3", "Bass")
    assert PageWork((PageVoice((), "Tiple"),) * 2).voice_names == ("Tiple 1", "Tiple 2")
    assert Work("", (Voice("Violin", tune("C D").notes),) * 2).voice_names == ("Violin 1", "Violin 2")
