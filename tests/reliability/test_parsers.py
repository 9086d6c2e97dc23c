"""Whatever a parser is given, it returns something sound or raises `InputError`.

Queries and IIIF manifests have such tests beside their own, in tests/manuscript.
"""

import csv
import io
import re
import zipfile
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scoreseek.errors import InputError
from scoreseek.manuscript.transcription import format_transcription, read_transcription
from scoreseek.melody.files import read_pieces, read_text
from scoreseek.melody.interpret import interpret
from scoreseek.melody.labels import Label, read_labels
from scoreseek.melody.ranking.features import Features
from scoreseek.notation.tokens import DURATIONS, token_of
from scoreseek.notation.work import Work
from scoreseek.text import decode
from tests.melody.reading import assert_well_formed, midi_file, track
from tests.reliability.damage import damaged

MUSICXML = """<score-partwise><part id="1"><measure><attributes><divisions>6</divisions>
<key><fifths>-1</fifths><mode>minor</mode></key><time><beats>3</beats><beat-type>4</beat-type></time>
<transpose><chromatic>-2</chromatic></transpose>
</attributes><sound tempo="90"/><note><pitch><step>D</step><octave>4</octave></pitch>
<duration>12</duration><tie type="start"/><staff>1</staff></note><backup><duration>3</duration></backup>
<forward><duration>3</duration></forward><note><pitch><step>C</step><alter>1</alter><octave>5</octave></pitch>
<duration>2</duration></note></measure></part></score-partwise>"""
MEI = """<music><score><scoreDef meter.count="3" meter.unit="4" key.sig="1f" midi.bpm="90"><staffDef n="1"
trans.semi="2"/></scoreDef><section><measure><staff n="1"><layer><note xml:id="a" pname="d" oct="4" dur="4"
dots="1" tie="i"/><tuplet num="3" numbase="2"><note pname="c" oct="5" dur="8" accid="s"/><rest dur="8"/>
<note copyof="#a"/></tuplet><chord dur="2"><note pname="f" oct="4"/></chord><multiRest num="2"/></layer>
</staff></measure></section></score></music>"""
SAMPLES = {
    "a.abc": "X:1\nM:3/4\nL:1/8\nQ:1/4=90\nK:G\nD2|:G3A(3BAG|1[DF]4z2:|2{a}g2-g>f e/2d|[M:2/4]Z2|]",
    "a.pae": "%G-2$bB@3/4 '4F({8GAB};3)!C^E!f/=2/2B+4B/i/qq''6CDr8.6xFnB://",
    "a.krn": "**kern\n*k[f#]\n*M3/4\n*MM90\n*G:\n4d\n=1\n[4.g\n8g]\n*^\n12a\t3%2c\n*v\t*v\n=2\n2g 2b\n*-\n",
    "a.mens": "**mens\n*clefC3\n*k[b-]\n*met(O)\nSc\nsd\nM:e\nmf#\nsr\nLig\n*-\n",
    "a.musicxml": MUSICXML,
    "a.mei": MEI,
}
MIDI = midi_file(
    track([(0, 1, 60), (1, 0.5, 64), (2, 2, 67)], meta=[(0, 0x58, b"\3\2"), (0, 0x51, b"\7\0\0")])
)
ODD_NUMBERS = ["", "0", "-1", "7", "1.5", "64", "999", "1e9", "9" * 30, "nan", "inf", "²"]


@st.composite
def edited(draw, text):
    """A few numbers made odd, and a few words or elements dropped, repeated or moved."""
    words = re.findall(r"\d+|<\w+[^<>]*/>|[A-Za-z]+|.|\n", text)
    numbers = [place for place, word in enumerate(words) if word.isdigit()]
    for place in draw(st.lists(st.sampled_from(numbers), max_size=2)):
        words[place] = draw(st.sampled_from(ODD_NUMBERS))
    for place in draw(st.lists(st.sampled_from(range(len(words))), max_size=1 if "</" in text else 4)):
        words[place] = draw(st.sampled_from(words)) * draw(st.integers(0, 3))
    return "".join(words)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsed")


def assert_usable(piece):
    assert Work.from_bytes(piece.to_bytes()) == piece
    with suppress(InputError):
        assert_well_formed(melody := interpret(piece))
        assert Features.of(melody).notes > 0


def usable_pieces(path, content):
    path.write_bytes(content)
    pieces = [piece for piece in read_pieces(path) if isinstance(piece, Work)]
    for piece in pieces:
        assert_usable(piece)
    return pieces


def archive(score):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
        zipped.writestr(zipfile.ZipInfo("a.xml"), score, zipfile.ZIP_DEFLATED)
    return file.getvalue()


BINARIES = {"a.mid": MIDI, "a.mxl": archive(MUSICXML)}


def test_the_samples_are_sound_before_they_are_damaged(folder):
    for name, content in ({name: text.encode() for name, text in SAMPLES.items()} | BINARIES).items():
        assert len(usable_pieces(folder / name, content)) == 1, name


@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_an_edited_score(folder, name, data):
    usable_pieces(folder / name, data.draw(edited(SAMPLES[name])).encode())


@pytest.mark.parametrize("name", BINARIES)
@given(data=st.data())
def test_a_damaged_binary_score(folder, name, data):
    usable_pieces(folder / name, data.draw(damaged(BINARIES[name])))


@given(st.text() | st.text(SAMPLES["a.abc"]) | st.text(SAMPLES["a.pae"]).map("%G-2 ".__add__))
def test_typed_text(text):
    try:
        piece = read_text(text)
    except InputError:
        return
    assert_usable(piece)


NAMES = st.text("aé,;|\"'0 ", min_size=1).map(lambda name: " ".join(name.split())).filter(bool)


@given(
    st.dictionaries(NAMES, st.tuples(NAMES, st.none() | st.integers(0, 9)), min_size=1),
    st.sampled_from(",;\t"),
)
def test_labels_read_back_as_a_spreadsheet_wrote_them(folder, table, delimiter):
    rows = [(file, song, fold) for file, (song, fold) in table.items()]
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("file", "song", "fold"), *rows])
    assert read_labels(folder / "labels.csv") == [Label(*row) for row in rows]


@given(damaged(b'file,song,fold\na.mid,"Ode, the",1\nb,Air,2\n'))
def test_damaged_labels(folder, content):
    (folder / "labels.csv").write_bytes(content)
    with suppress(InputError):
        files = [label.file for label in read_labels(folder / "labels.csv")]
        assert files and all(files) and len(set(files)) == len(files)


SHAPES = st.sampled_from(["clef.C", "dot", "metersign.C/", "note.brevis~", *(f"note.{d}" for d in DURATIONS)])
STAVES = st.lists(st.lists(st.builds(token_of, SHAPES, st.integers(-8, 16)), min_size=1).map(tuple))


@settings(max_examples=50)
@given(STAVES)
def test_a_transcription_reads_back(folder, staves):
    (folder / "a.agnostic").write_text(format_transcription(staves), encoding="utf-8")
    assert read_transcription(folder / "a.agnostic") == staves


@given(damaged(b"clef.C-L3 note.half_up:S3 note.minima\\-L-1 custos-S2 clef.F-L4\nverticalLine:L1\n"))
@example(b"")
def test_a_damaged_transcription(folder, content):
    (path := folder / "a.agnostic").write_bytes(content)
    with suppress(InputError):
        staves = read_transcription(path)
        rows = (re.split(r"(?<!\S)#", row)[0] for row in decode(content).splitlines())
        assert sum(map(len, staves)) == sum(len(row.split()) for row in rows)
