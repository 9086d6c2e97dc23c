"""MusicXML and its archives."""

import io
import zipfile

import pytest

from scoreseek.melody.files import markup
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Key
from tests.melody.reading import metres, pitches, read, spelt

OPENING = """<attributes><divisions>6</divisions><key><fifths>1</fifths><mode>minor</mode></key>
<time><beats>2</beats><beat-type>4</beat-type></time></attributes>"""


def note(step, duration, more="", alter=0):
    pitch = f"<pitch><step>{step}</step><alter>{alter}</alter><octave>4</octave></pitch>"
    return f"<note>{more}{pitch}<duration>{duration}</duration></note>"


def musicxml(*measures, prologue="", title="Air"):
    body = "".join(f"<measure>{measure}</measure>" for measure in measures)
    return f"""{prologue}<score-partwise><work><work-title>{title}</work-title></work>
    <part-list><score-part id="P"><part-name>Piano</part-name></score-part></part-list>
    <part id="P">{body}</part></score-partwise>"""


def archive(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return data.getvalue()


def test_musicxml_pickup_tie_and_triplet(tmp_path):
    first = OPENING + note("A", 0, "<grace/>") + note("E", 3, '<tie type="start"/>')
    piece = read(tmp_path, "a.musicxml", musicxml(first, note("E", 2) + note("F", 4, alter=1) + note("G", 6)))
    melody = interpret(piece)
    assert spelt(melody) == "64@3/2+5/6 66@7/3+2/3 67@3+1"
    assert (melody.title, melody.key, metres(melody)) == ("Air", Key(4, True), "2/4 2/4")


def test_musicxml_chords_and_staves(tmp_path):
    upper = note("E", 12) + note("B", 12, "<chord/>")
    lower = "<backup><duration>12</duration></backup><forward><duration>6</duration></forward>"
    piece = read(tmp_path, "a.xml", musicxml(OPENING + upper + lower + note("C", 6, "<staff>2</staff>")))
    assert piece.voice_names == ("Piano, staff 1", "Piano, staff 2")
    assert [spelt(part) for part in piece.voices] == ["64@0+2 71@0+2", "60@1+1"]
    assert spelt(interpret(piece)) == "71@0+2"


def test_musicxml_is_read_at_sounding_pitch(tmp_path):
    clarinet = OPENING.replace(
        "</attributes>", "<transpose><chromatic>-2</chromatic></transpose></attributes>"
    )
    part = read(tmp_path, "a.xml", musicxml(clarinet + note("E", 12))).voices[0]
    assert (pitches(part), part.key) == ([62], Key(2, True))


def test_a_bar_that_is_full_but_for_rounding_is_one_bar(tmp_path):
    opening = OPENING.replace("<divisions>6", "<divisions>16")
    piece = read(tmp_path, "a.xml", musicxml(opening + note("C", 11) * 3, note("D", 32)))
    assert piece.voices[0].notes[-1].onset == 2
    assert metres(interpret(piece)) == "2/4 2/4"


def test_a_tie_survives_the_same_pitch_in_another_voice(tmp_path):
    voices = note("C", 12, '<tie type="start"/>') + "<backup><duration>12</duration></backup>"
    piece = read(tmp_path, "a.xml", musicxml(OPENING + voices + note("C", 6) + note("D", 6), note("C", 12)))
    assert spelt(piece.voices[0]) == "60@0+4 60@0+1 62@1+1"


def test_timewise_musicxml(tmp_path):
    bars = "".join(f'<measure><part id="P">{OPENING}{note(step, 12)}</part></measure>' for step in "CD")
    assert (
        spelt(read(tmp_path, "a.xml", f"<score-timewise>{bars}</score-timewise>").voices[0])
        == "60@0+2 62@2+2"
    )


def test_an_archive_names_its_score(tmp_path):
    container = '<container><rootfiles><rootfile full-path="b.xml"/></rootfiles></container>'
    members = {
        "a.xml": "<x/>",
        "META-INF/container.xml": container,
        "b.xml": musicxml(OPENING + note("D", 6)),
    }
    assert pitches(read(tmp_path, "a.mxl", archive(members)).voices[0]) == [62]


def test_an_archive_may_not_unpack_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(markup, "MAX_UNPACKED_BYTES", 1_000_000)
    assert (
        read(tmp_path, "a.mxl", archive({"a.xml": " " * 1_000_001})).cause == "it unpacks to more than 1 MB"
    )


def test_an_external_entity_is_not_read(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    prologue = f'<!DOCTYPE score-partwise [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    failure = read(tmp_path, "a.xml", musicxml(OPENING + note("C", 6), prologue=prologue, title="&other;"))
    assert "undefined entity" in failure.cause


def test_entities_may_not_multiply(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(8))
    prologue = f'<!DOCTYPE score-partwise [<!ENTITY e0 "la">{entities}]>'
    assert "amplification" in read(tmp_path, "a.xml", musicxml(prologue=prologue, title="&e8;")).cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<html/>", "neither MusicXML nor MEI"),
        ("<score-partwise>", "not well-formed"),
        ("PK broken", "cannot be unpacked"),
        (musicxml(OPENING + note("H", 6)), "a value that its format does not allow"),
        (musicxml(OPENING + note("C", -6)), "negative length"),
        (musicxml(OPENING + "<note><rest/><duration>6</duration></note>"), "no pitched notes"),
    ],
    ids=range(6),
)
def test_refusals(tmp_path, content, cause):
    assert cause in read(tmp_path, "a.xml", content).cause
