"""To and from music21, and the formats that it reads and writes for us."""

import subprocess
import sys
import zlib
from pathlib import Path

import music21
import pytest

from scoreseek.errors import InputError
from scoreseek.melody.files import is_melody_file, read_pieces, read_text
from scoreseek.melody.interpret import interpret
from scoreseek.melody.streams import file_of, is_stream, stream_of, work_of
from scoreseek.notation.work import Key
from tests.melody.reading import metres, midi_file, pitches, read, spelt, track
from tests.test_docs import ROOT, blocks

SAMPLES = Path(music21.__file__).parent
DUET = read_text("""X:1
T:Müllerin <&> 歌
C:A. Non
O:Wales
M:3/4
L:1/8
Q:1/4=72
K:Dm
V:1 name="Cantus"
A2 | d4- d^c | (3d_g^f [Ad]4- | [Ad]2 e4 & F6 | d4 |]
w: Ky-ri-_e 歌
V:2 name="Bassus"
z2 | D,6 | z6 | A,,6- | A,,4 |]
""")


def test_a_stream_becomes_a_work_and_is_left_as_it_was():
    part = music21.converter.parse("tinyNotation: 3/4 d4 f#4 a4~ a2 r4")
    part.measure(1).insert(0, music21.instrument.Clarinet())
    part.measure(1).insert(0, music21.harmony.ChordSymbol("D"))
    part.atSoundingPitch = False
    work = work_of(part)
    assert (spelt(work.voices[0]), metres(interpret(work))) == ("60@0+1 64@1+1 67@2+3", "3/4 3/4")
    assert part[music21.note.Note].first().nameWithOctave == "D4"
    assert is_stream(part) and not is_stream(work) and not work.titled


def test_a_plain_stream_of_notes():
    stream = music21.stream.Stream([music21.note.Note(name) for name in ("C4", "E-4")])
    assert spelt(work_of(stream).voices[0]) == "60@0+1 63@1+1"


def test_a_chorale_has_the_notes_of_its_file():
    path = music21.corpus.getWork("bach/bwv66.6")
    ours, theirs = (
        read_pieces(path)[0],
        work_of(music21.converter.parse(path, forceSource=True, storePickle=False)),
    )
    assert [voice.notes for voice in theirs.voices] == [voice.notes for voice in ours.voices]
    assert interpret(theirs).bars == interpret(ours).bars


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        (music21.stream.Stream([music21.note.Rest()]), "no pitched notes"),
        (music21.stream.Opus([music21.stream.Score(), music21.stream.Score()]), "holds 2 scores"),
    ],
)
def test_a_stream_that_is_not_one_work_is_refused(stream, cause):
    with pytest.raises(InputError, match=cause):
        work_of(stream)


def test_a_work_comes_back_whole_from_a_stream_and_from_musicxml(tmp_path):
    for back in (work_of(stream_of(DUET)), read(tmp_path, "a.musicxml", file_of(DUET, "musicxml"))):
        assert [(v.name, v.notes, v.key) for v in back.voices] == [
            (v.name, v.notes, v.key) for v in DUET.voices
        ]
        assert (back.title, back.tempo) == (DUET.title, 72)
        assert (back.metadata["composer"], back.metadata["origin"]) == ("A. Non", "Wales")
        assert interpret(back).bars == interpret(DUET).bars


def test_midi_has_every_note_the_pickup_and_the_key(tmp_path):
    back = read(tmp_path, "a.mid", file_of(DUET, "midi"))
    assert [spelt(voice) for voice in back.voices] == [spelt(voice) for voice in DUET.voices]
    assert (round(back.tempo), back.voices[0].key) == (72, Key(2, True))
    assert [str(measure.metre) for measure in back.voices[0].measures] == ["1/4", "3/4"]


def test_a_melody_without_spellings_is_spelled_in_its_key(tmp_path):
    notes = [(beat, 1, pitch) for beat, pitch in enumerate([65, 69, 70, 72, 70, 69, 67, 65])]
    stream = stream_of(interpret(read(tmp_path, "a.mid", midi_file(track(notes)))))
    assert [pitch.name for pitch in stream.pitches][:3] == ["F", "A", "B-"]
    assert stream[music21.key.Key].first().name == "F major"


def test_played_times_are_rounded_for_notation_only(tmp_path):
    played = read(tmp_path, "a.mid", midi_file(track([(0.02, 0.97, 60), (1.01, 3.51, 62), (1.6, 0.01, 50)])))
    assert (
        spelt(read(tmp_path, "b.xml", file_of(played, "musicxml")).voices[0]) == "60@0+1 62@1+7/2 50@5/3+1/8"
    )
    again = read(tmp_path, "b.mid", file_of(played, "midi"))
    assert (again.voices[0].notes, again.voices[0].velocities) == (played.voices[0].notes, (80,) * 3)


def test_chant_gets_no_metre(tmp_path):
    chant = interpret(read(tmp_path, "a.krn", "**kern\nc\nd\nf\ne\nd\n*-"))
    back = work_of(stream_of(chant))
    assert (pitches(back.voices[0]), back.barred) == ([60, 62, 65, 64, 62], False)


FOREIGN = {
    "musedata/testPrimitive/test01/01.md": ("Trio II", [69, 73, 76]),  # a clarinet in A
    "capella/Nu_rue_mit_sorgen.capx": ("Nu_rue_mit_sorgen", [60, 62, 65]),
    "noteworthy/cuthbert_test1.nwc": ("Cuthbert NWC Test", [67, 72, 72]),
    "noteworthy/cuthbert_test1.nwctxt": ("Cuthbert NWC Test", [67, 72, 72]),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_formats_that_music21_reads(tmp_path, name):
    (work,) = read_pieces(SAMPLES / name)
    assert (work.title, pitches(work.voices[0])[:3]) == FOREIGN[name]
    assert is_melody_file(SAMPLES / name)
    assert read(tmp_path, Path(name).name, (SAMPLES / name).read_bytes()[:60]).cause


def test_a_cut_noteworthy_file_is_refused(tmp_path):
    whole = (SAMPLES / "noteworthy/cuthbert_test1_uncompressed.nwc").read_bytes()
    assert "NoteWorthy" in read(tmp_path, "a.nwc", b"[NWZ]\0" + zlib.compress(whole[:400])).cause


def test_what_music21_passes_over_is_a_warning_and_is_not_printed(tmp_path, capsys):
    content = (
        (SAMPLES / "musedata/testPrimitive/test01/01.md").read_bytes().replace(b"C5     3", b"C5  0  3", 1)
    )
    assert "C5 0 3" in read(tmp_path, "a.md", content).warnings[-1]
    assert not capsys.readouterr().out


def test_markdown_is_not_taken_for_musedata(tmp_path):
    assert read(tmp_path, "README.md", "# My tunes").cause == "it is not MuseData"
    assert not is_melody_file(tmp_path / "README.md")


def test_music21_is_imported_only_when_it_is_needed():
    program = (
        "import sys, scoreseek.melody.streams as s; sys.exit(s.is_stream(1) or 'music21' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_manual_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks(ROOT / "docs/melody-files.md", "python")[-1], {})
    assert len(read_pieces(tmp_path / "chorale.musicxml")[0].voices) == 4
