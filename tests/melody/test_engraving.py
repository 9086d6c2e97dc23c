from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoreseek.melody.engraving.mei import Document, in_bass_clef
from scoreseek.melody.engraving.spelling import key_name, signature, spell
from scoreseek.melody.engraving.systems import Score
from scoreseek.melody.engraving.values import write_bar
from scoreseek.melody.model import Bar, Key, Metre
from tests.melody.tunes import tune

MEI = "{http://www.music-encoding.org/ns/mei}"


def written(text, metre):
    """The first bar as `4.` for a dotted quarter, `r8` for an eighth rest and `3:2[...]` for a triplet."""
    words = []
    for group in write_bar(tune(text, metre), 0):
        signs = " ".join(
            f"{'r' * (sign.note is None)}{4 / sign.value.undotted}{'.' * sign.value.dots}"
            for sign in group.signs
        )
        words.append(signs if group.count == 1 else f"{group.count}:{group.in_time_of}[{signs}]")
    return " ".join(words)


def mei(melody):
    return ElementTree.fromstring(Document(melody, [range(len(melody.bars))], bass=False).text)


@pytest.mark.parametrize(
    ("text", "metre", "expected"),
    [
        ("C:3/2 D:1/2 E:3/4 F:1/4 G", "4/4", "4. 8 8. 16 4"),
        ("C D:2 E", "4/4", "4 2 4"),
        ("C:1/2 D E F G:1/2", "4/4", "8 4 8 8 4 8"),
        ("-:3 C", "4/4", "r2 r4 4"),
        ("C", "4/4", "4 r4 r2"),
        ("C:2/3 D:2/3 E:2/3 F:1/3 G:1/3 A:1/3 B", "4/4", "3:2[4 4 4] 3:2[8 8 8] 4"),
        ("C:5/3 D:1/3", "2/4", "4 3:2[4 8]"),
        ("C:1/5 D:1/5 E:3/5 F", "2/4", "5:4[16 16 8.] 4"),
        ("C:2 D", "3/4", "2 4"),
        ("C:2 D", "6/8", "4. 8 4"),
        ("C:9/2", "9/8", "2. 4."),
        ("-:5/2 C:1/2", "6/8", "r4. r4 8"),
        ("C:8", "4/2", "1/2"),
    ],
)
def test_rhythms_are_written_as_a_musician_would(text, metre, expected):
    assert written(text, metre) == expected


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from("CE-"), st.integers(1, 9), st.sampled_from([1, 2, 3, 4, 6, 8])), max_size=9
    ),
    st.sampled_from(["4/4", "3/4", "6/8", "5/8", "3/2", "12/8"]),
)
def test_the_signs_of_a_note_add_up_to_its_duration(events, metre):
    melody = tune(" ".join(["G", *(f"{name}:{top}/{bottom}" for name, top, bottom in events)]), metre)
    durations = dict.fromkeys([None, *range(len(melody.notes))], Fraction(0))
    for index in range(len(melody.bars)):
        for group in write_bar(melody, index):
            for sign in group.signs:
                durations[sign.note] += sign.value.length * group.in_time_of / group.count
    assert sum(durations.values()) == melody.bars[-1].end
    assert list(durations.values())[1:] == [note.duration for note in melody.notes]


def test_pitches_are_spelt_by_the_key():
    assert [signature(Key(*key)) for key in [(7,), (5,), (3,), (9, True), (2, True), (6, True)]] == [
        1,
        -1,
        -3,
        0,
        -1,
        3,
    ]
    assert [key_name(Key(10)), key_name(Key(1, minor=True))] == ["B♭ major", "C♯ minor"]
    assert [spell(68, key).name for key in (Key(9, minor=True), Key(3))] == ["G♯", "A♭"]
    leading_note = spell(60, Key(1, minor=True))
    assert (leading_note.name, leading_note.octave) == ("B♯", 3)


def test_an_accidental_lasts_to_the_bar_line():
    melody = replace(tune("F F C F F"), key=Key(7))
    assert [note.get("accid") for note in mei(melody).iter(f"{MEI}note")] == ["n", None, None, None, "n"]


def test_notes_are_beamed_by_the_beat_and_tied_over_the_bar_line():
    document = mei(tune("C:1/2 D:1/2 E:1/2 F:1/2 G:1/2 A:2", "6/8"))
    assert [len(beam) for beam in document.iter(f"{MEI}beam")] == [3, 3]
    assert [tie.attrib for tie in document.iter(f"{MEI}tie")] == [{"startid": "#sign5", "endid": "#sign6"}]


def test_a_change_of_metre_is_written():
    bars = Bar(Fraction(0), Metre(4, 4)), Bar(Fraction(4), Metre(3, 4)), Bar(Fraction(7), Metre(3, 4))
    document = mei(replace(tune("C:4 D:3 E:3"), bars=bars))
    assert [change.get("meter.count") for change in document.iter(f"{MEI}scoreDef")] == ["4", "3"]


def test_low_melodies_take_the_bass_clef():
    assert [in_bass_clef(tune("C E G", transpose=shift)) for shift in (0, -12)] == [False, True]


def test_a_system_knows_where_its_bars_and_notes_are_in_any_thread():
    score = Score(tune("C:4 E G B d f:4 C:4"))
    with ThreadPoolExecutor(1) as pool:
        second, third = pool.submit(score.engrave, range(1, 3), 50).result().bars
    assert [head.y for head in second.heads + third.heads] == pytest.approx([4, 3, 2, 1, 0])
    assert [head.note for head in second.heads] == [1, 2, 3, 4]
    assert second.left < second.heads[0].x < second.heads[3].x < second.right == third.left < third.heads[0].x
    assert third.right == pytest.approx(50, abs=0.1)


def test_lines_hold_fewer_bars_when_the_bars_need_room():
    melody = tune("C D E F " * 8)
    assert Score(melody).break_lines(80) == [range(4), range(4, 8)]
    assert Score(melody, [30] * 8).break_lines(80) == [range(first, first + 2) for first in (0, 2, 4, 6)]


def test_a_long_stands_where_any_other_head_would():
    bars = Score(tune("E:16 E:8 E:4 E:4", "4/1")).engrave(range(2), 60).bars
    assert [head.y for bar in bars for head in bar.heads] == pytest.approx([4] * 4)
