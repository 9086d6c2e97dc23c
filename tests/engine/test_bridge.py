import pytest

from scoreseek.engine.bridge import melody_query
from scoreseek.engine.staff_melodies import StaffPassage
from scoreseek.errors import InputError
from scoreseek.melody.files import read_text
from scoreseek.melody.interpret import interpret
from scoreseek.queries.query import unparse
from tests.manuscript.search.lattices import index_of, minims, reading_of


def abc(notes, key="C"):
    return interpret(read_text(f"X:1\nM:4/4\nL:1/4\nK:{key}\n{notes}"))


def reading_melodies(*arguments, **context):
    return StaffPassage(*arguments, **context).likeliest_melodies()


def reading_melody(*arguments, **context):
    return reading_melodies(*arguments, **context)[0][1]


def pitches(melody):
    return [note.pitch for note in melody.notes]


@pytest.mark.parametrize(("notes", "key"), [("C D E z | G ^F F _B |", "C"), ("E F G z | B =A A _d |", "Eb")])
def test_a_melody_becomes_steps_of_the_scale_in_any_key(notes, key):
    assert unparse(melody_query(abc(notes, key))) == "intervals(+2 +2 +3 -2 1 +4)"
    assert unparse(melody_query(abc(notes, key), range(1, 2))) == "intervals(-2 1 +4)"


def test_one_note_is_no_melody():
    with pytest.raises(InputError, match="two notes"):
        melody_query(abc("C4 |"))


def test_a_long_melody_finds_every_staff_that_holds_it_despite_a_wrong_note():
    melody = abc("CDEC | FEDG | AGFE | DGCc | BAGA | FDEF | GcBG | AFDB, | CEGE | FAcA | GFED | C4 |")
    first = minims("L1 S1 L2 L1 S2 L2 S1 L3 S3 L3 S2 L2 S1 L3 L1 S4 L4 S3 L5 S3")
    second = minims("S2 S1 L2 S2 L3 S4 L4 L3 S3 S2 S1 S0 L1 L2 L3 L2 S2 S3 S4 S3 L3 S2 L2 S1 L1")
    assert index_of(first, second, minims("L1 L3 L2 " * 8)).scores(melody_query(melody)).tolist() == [1, 1, 0]


def test_clef_signature_and_accidentals_give_the_pitches():
    staff = f"""clef.C-L3 accidental.flat-S2 {minims("S2 L6 L3")} accidental.sharp-L3 {minims("L3 L3 S3 L3")}
        accidental.sharp-S2 {minims("S2")} clef.G-L2 accidental.sharp-S1 {minims("S1 L3 S1")}"""
    assert pitches(reading_melody(reading_of(staff), "")) == [58, 70, 60, 61, 61, 62, 60, 59, 66, 71, 65]


def test_shapes_dots_rests_and_ligatures_give_the_rhythm():
    staff = """rest.brevis-L3 note.minima-L1 dot-S1 note.fusa-L1 rest.semiminima-L2 ligature.start-L2
        ligature.end-L3 note.square-L1 note.brevis-L1"""
    notes = reading_melody(reading_of(staff), "").notes
    assert [note.duration for note in notes] == [3, 0.5, 4, 4, 1, 8]
    assert [note.onset - notes[0].onset for note in notes] == [0, 3, 4.5, 8.5, 12.5, 13.5]


def test_a_passage_keeps_the_clef_and_signature_that_stand_before_it():
    opening, notes = "clef.F-L4 accidental.flat-L2", minims("L1 S1 L2 S2")
    assert pitches(reading_melody(reading_of(f"{opening} {notes}"), "", 30, 50)) == [45, 46]
    assert pitches(reading_melody(reading_of(notes), "", before=opening.split())) == [43, 45, 46, 48]
    with pytest.raises(InputError, match="no note"):
        reading_melodies(reading_of(f"{opening} {notes}"), "", 0, 20)


def test_alternatives_that_sound_alike_share_one_weight():
    doubt = {"note.minima-L2": 0.7, "note.minima-S2": 0.3}
    reading = reading_of(["clef.G-L2 note.minima-L1", doubt, {"custos-L2": 0.6, "custos-L3": 0.4}])
    found = [(round(weight, 6), pitches(melody)) for weight, melody in reading_melodies(reading, "")]
    assert found == [(0.7, [64, 67]), (0.3, [64, 69])]


def test_the_mensuration_sign_gives_the_bars_and_lasts_over_staves():
    notes = "note.semibrevis-L1 note.minima-L2 " * 4
    duple = reading_melody(
        reading_of(f"clef.C-L1 metersign.C-L3 rest.semibrevis-L3 rest.minima-L3 {notes}"), ""
    )
    assert (str(duple.bars[0].metre), duple.notes[0].onset, duple.sources["metre"]) == ("2/2", 2, "file")
    for sign, metre in ("metersign.C/-L3", "4/2"), ("metersign.CZ-L3", "3/2"), ("metersign.O-L3", "3/1"):
        assert (
            str(reading_melody(reading_of(notes), "", before=["metersign.C-L3", sign]).bars[0].metre) == metre
        )
