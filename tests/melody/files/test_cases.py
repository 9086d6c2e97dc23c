"""Files that other programs misread, and their like. Most are in tests/cases."""

from pathlib import Path

import pytest

from scoreseek.melody.files import read_pieces, read_text
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Choices
from tests.melody.files.test_markup import OPENING, musicxml, note
from tests.melody.files.test_mei import MENSURAL, layer, mei, mei_note
from tests.melody.reading import midi_file, pitches, read, track

CASES = Path(__file__).parents[2] / "cases"
TUNE, SCALE = [60, 64, 67, 64, 65, 62, 60], [60, 62, 64, 65]


def case(name):
    (work,) = read_pieces(CASES / name)
    return work


def lengths(work):
    return [note.duration for note in interpret(work).notes]


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "hidden-spacer-voice.musicxml": [67, 64, 62, 59, 57, 59, 55],
        "hidden-playback.musicxml": [60, 64, 67, 64, 65, 64, 62, 60],
        "slash-bars.musicxml": TUNE,
        "shift-jis.musicxml": TUNE,
        "gbk-declared-utf8.musicxml": TUNE,
        "track-length-off.mid": TUNE,
        "strophe-ossia.krn": [60, 62, 64, 65, 62, 60],
        "prose-after.abc": SCALE,
        "prose-with-notes.abc": SCALE,
        "decoration-with-spaces.abc": SCALE,
        "decoration-plus.abc": SCALE,
        "validity-suffix.pae": SCALE,
        "makam-key.abc": [69, 70, 72, 74, 76, 74, 72, 70, 69],
        "quote-octave.pae": [67, 71, 74, 76, 74, 71],
    }.items(),
)
def test_pitches(name, expected):
    assert pitches(interpret(case(f"melodies/{name}"))) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("stated-lengths.mei", [4, 2, 6, 12]),
        ("dur-default-first.mei", [1, 1, 2] * 2),
        ("tie-by-tstamp.mei", [2]),
    ],
)
def test_lengths(name, expected):
    assert lengths(case(f"melodies/{name}")) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "melodies/utf-16.abc": ["Die schöne Müllerin"],
        "melodies/shift-jis.musicxml": ["春の歌"],
        "melodies/gbk-declared-utf8.musicxml": ["小河"],
        "songs/charset.abc": ["Müllerin", "Möllerin"],
        "songs/cycle/1.musicxml": ["Gute Nacht"],
        "songs/entities.krn": ["Schöne Müllerin"],
        "songs/escapes.abc": ["Skåne Ø œ Šel é æ Å"],
        "songs/marked-up-title.mei": ["Missa Pange lingua"],
        "songs/windows-1251/ru1.abc": ["Катюша"],
        "songs/windows-1251/ru2.abc": ["Рябина"],
    }.items(),
)
def test_titles(name, expected):
    assert [work.title for work in read_pieces(CASES / name)] == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.abc", "X:1\nT:Mu\u0308ller\nK:C\nC"),
        ("a.abc", 'X:1\nT:M{\\"u}ller\nK:C\nC'),
        ("a.abc", "X:1\nT:M\\374ller\nK:C\nC"),
        ("Mu\u0308ller.abc", "C"),
        ("a.krn", "!!!OTL@EN: Miller\n!!!OTL@@DE: Müller\n**kern\n4c\n*-".encode("cp1252")),
        ("a.xml", musicxml(OPENING + note("C", 6), title="Mu&#776;ller")),
        ("a.xml", musicxml(OPENING + note("C", 6), title="Müller").encode("cp1252")),
        ("Müller.xml", musicxml(OPENING + note("C", 6), title="Untitled score")),
    ],
    ids=range(8),
)
def test_one_title_however_it_is_written(tmp_path, name, content):
    assert read(tmp_path, name, content).title == "M\u00fcller"


def test_only_the_numbered_staff_transposes():
    work = case("melodies/transpose-one-staff.musicxml")
    assert [pitches(interpret(work, Choices(part=part))) for part in (0, 1)] == [[60], [58]]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('dur.quality="i"', 8),
        ('quality="i"', 8),
        ('dur.quality="imperfecta" num="3" numbase="2"', 8),
        ('dur.quality="a"', 24),
        ('dur.quality="a" num="1" numbase="2"', 24),
        ('dur.quality="maior"', 24),
        ('dur.quality="immediate_imp" num="6" numbase="5"', 10),
    ],
)
def test_a_stated_length_in_any_spelling(tmp_path, attributes, expected):
    content = f'<mensur tempus="3"/><note loc="4" dur="brevis" {attributes}/>'
    assert lengths(read(tmp_path, "a.mei", mei(layer(content), MENSURAL))) == [expected]


def test_where_an_encoder_states_lengths_none_is_inferred(tmp_path):
    shapes = ["brevis", "semibrevis", "brevis", "semibrevis", "semibrevis"]
    notes = "".join(f'<note loc="4" dur="{shape}"/>' for shape in shapes)
    content = f'<mensur tempus="3"/>{notes}<note loc="4" dur="brevis" num="3" numbase="2"/>'
    assert lengths(read(tmp_path, "a.mei", mei(layer(content), MENSURAL))) == [12, 4, 12, 4, 4, 8]


def test_a_long_rest_counted_in_breves(tmp_path):
    content = '<note loc="4" dur="brevis"/><rest dur="3B"/><note loc="4" dur="brevis"/>'
    assert read(tmp_path, "a.mei", mei(layer(content), MENSURAL)).voices[0].notes[1].onset == 32


@pytest.mark.parametrize("mark", ['visible="false"', 'head.shape="slash"'])
def test_hidden_notes_and_slashes_in_mei(tmp_path, mark):
    content = f"<measure>{layer(mei_note('g', 4, mark) + mei_note('c', 4))}</measure>"
    assert pitches(interpret(read(tmp_path, "a.mei", mei(content)))) == [60]


def test_a_passage_shown_as_slashes(tmp_path):
    style = '<attributes><measure-style><slash type="{}"/></measure-style></attributes>'
    bars = OPENING + style.format("start") + note("B", 12), style.format("stop") + note("C", 12)
    assert pitches(interpret(read(tmp_path, "a.xml", musicxml(*bars)))) == [60]


def test_the_source_is_read_on_whichever_side_its_ossia_stands(tmp_path):
    text = "**kern\n*^\n*S/ossia\t*S/sic\n4g\t4c\n*v\t*v\n4d\n*-"
    assert pitches(interpret(read(tmp_path, "a.krn", text))) == [60, 62]


@pytest.mark.parametrize("error", [-3, 1, 500])
def test_a_miscounted_midi_track_loses_no_note(tmp_path, error):
    first, second = track(meta=[(0, 0x58, b"\3\2")]), track([(n, 1, pitch) for n, pitch in enumerate(SCALE)])
    wrong = [chunk[:4] + (len(chunk) - 8 + error).to_bytes(4) + chunk[8:] for chunk in (first, second)]
    work = read(tmp_path, "a.mid", midi_file(*wrong))
    assert (pitches(interpret(work)), work.warnings) == (SCALE, ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C ! D ! E F|", SCALE),
        ("!D.S. AL CODA!CD!a tempo!EF|", SCALE),
        ("+CE+ +>+C +D.S.+D E F G A B c", [64, 60, 62, 64, 65, 67, 69, 71, 72]),
        ("^3/4C ^/4D _3/4E", [61, 62, 63]),
        ("C D|\n\nVariant:\nG A|", [60, 62]),
    ],
)
def test_abc_signs(text, expected):
    assert pitches(interpret(read_text(text))) == expected


@pytest.mark.parametrize(("name", "content"), [("a.abc", "c’ G"), ("a.pae", "%G-2 ’’’4C’G")])
def test_quotes_that_a_word_processor_curled(tmp_path, name, content):
    assert pitches(interpret(read(tmp_path, name, content))) == [84, 67]


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_keyed_incipits_with_any_line_ending(tmp_path, ending):
    content = ending.join(["@clef:G-2", "@keysig:bB", "@data:'4AB/"])
    assert pitches(interpret(read(tmp_path, "a.pae", content))) == [69, 70]


def test_words_are_not_read_as_notes(tmp_path):
    assert read(tmp_path, "a.abc", "no tune").cause == "it has no pitched notes"
    work = read(tmp_path, "a.abc", "X:1\nK:C\nCD|\nsecond time\nEF|")
    assert (pitches(interpret(work)), work.warnings) == (
        SCALE,
        ("Line 4 holds words, and is not read as music.",),
    )
