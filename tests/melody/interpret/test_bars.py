from fractions import Fraction

import pytest

from scoreseek.errors import InputError
from scoreseek.melody.files import read_text
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Choices, Key, Metre
from tests.melody.reading import assert_well_formed, metres


def melody_of(music, signature="3/4", **choices):
    melody = interpret(read_text(f"M:{signature}\nL:1/4\nK:C\n{music}"), Choices(**choices))
    assert_well_formed(melody)
    return melody


@pytest.mark.parametrize(
    ("music", "onsets", "bars"),
    [
        ("G | c3 | c2", [2, 3, 6], "3/4 3/4 3/4"),
        ("G | c2 :: d | e3 | c2 :|", [2, 3, 5, 6, 9], "3/4 3/4 3/4 3/4"),
        ("c3 | c3 || G | c3", [0, 3, 8, 9], "3/4 3/4 3/4 3/4"),
        ("c3 | c2 | d3 | e3", [0, 3, 6, 9], "3/4 3/4 3/4 3/4"),
        ("c3 | d4 | e3", [0, 3, 7], "3/4 4/4 3/4"),
        ("c3 d3 e3 | f3", [0, 3, 6, 9], "3/4 3/4 3/4 3/4"),
        ("z3 | z2 c | d3 | z3 |", [2, 3], "3/4 3/4"),
        ("c d", [0, 1], "3/4"),
    ],
    ids=["pickup", "halves", "second pickup", "short", "long", "no lines", "empty bars", "unfinished"],
)
def test_written_bars_are_made_whole(music, onsets, bars):
    melody = melody_of(music)
    assert ([note.onset for note in melody.notes], metres(melody)) == (onsets, bars)
    assert set(melody.sources.values()) == {"file"}


def test_bar_lines_without_a_signature_give_the_metre():
    melody = melody_of("G | c d e | d2 G | c3 |", "none")
    assert (melody.notes[0].onset, metres(melody)) == (2, "3/4 3/4 3/4 3/4")
    assert (melody.sources["metre"], melody.sources["pickup"]) == ("estimated", "file")


def test_an_unmetred_melody_gets_estimated_bars():
    melody = melody_of("G c2 d e2 d c2 A G2 G c2 d e2 d c3", "none")
    assert (melody.notes[0].onset, set(metres(melody).split())) == (2, {"3/4"})
    assert (melody.sources["metre"], melody.sources["pickup"]) == ("estimated", "estimated")


@pytest.mark.parametrize("music", ["C", "C D E", "c d e f g"])
def test_a_few_typed_notes_start_a_bar_of_common_time(music):
    melody = melody_of(music, "none")
    assert (melody.notes[0].onset, melody.bars[0].metre) == (0, Metre(4, 4))


def test_the_users_metre_keeps_the_written_downbeat():
    changed = melody_of("G | c3 | d3", metre=Metre(2, 4))
    assert (changed.notes[1].onset, metres(changed)) == (2, "2/4 2/4 2/4 2/4")
    assert (changed.sources["metre"], changed.sources["pickup"]) == ("user", "file")


def test_the_users_pickup_and_key():
    melody = melody_of("c d e | f3", pickup=Fraction(2), key=Key(5))
    assert ([note.onset for note in melody.notes], melody.key) == ([1, 2, 3, 4], Key(5))
    assert melody.sources == {"part": "file", "key": "user", "metre": "file", "pickup": "user"}


def test_a_metre_that_the_model_lacks_puts_long_notes_on_downbeats():
    melody = interpret(read_text("L:1/4\nG c2 d e f g2 f e d c2"), Choices(metre=Metre(5, 4)))
    assert (melody.notes[0].onset, metres(melody)) == (4, "5/4 5/4 5/4 5/4")


def test_too_many_bars_and_a_missing_part_are_refused():
    with pytest.raises(InputError, match="more than 5,000 bars"):
        melody_of("c6000", "1/4")
    with pytest.raises(InputError, match="no part 2"):
        melody_of("c", part=1)
