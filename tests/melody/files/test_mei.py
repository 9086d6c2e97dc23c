import pytest

from scoreseek.melody.files import read_pieces
from tests.melody.reading import pitches, read, spelt

MENSURAL = 'notationtype="mensural.white" clef.shape="C" clef.line="3"'


def mei(section, staff='meter.count="2" meter.unit="4" keysig="1s"'):
    return f"""<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
    <scoreDef><staffGrp><staffDef n="1" {staff}/></staffGrp></scoreDef>
    <section>{section}</section></score></mdiv></body></music></mei>"""


def layer(content):
    return f'<staff n="1"><layer>{content}</layer></staff>'


def mei_note(name, length, more=""):
    return f'<note pname="{name}" oct="4" dur="{length}" {more}/>'


def bars(folder, *measures):
    """The first part of a score in 2/4 and G major."""
    return read(folder, "a.mei", mei("".join(f"<measure>{m}</measure>" for m in measures))).voices[0]


def test_mei_accidentals_ties_and_tuplets(tmp_path):
    triplet = "".join(mei_note(name, 8) for name in "fcc").replace('"c"', '"c" accid="s"', 1)
    first = layer(
        f'<tuplet num="3" numbase="2"><beam>{triplet}</beam></tuplet>' + mei_note("c", 4, 'xml:id="t"')
    )
    second = layer(mei_note("c", 4) + mei_note("d", 8, 'grace="acc"') + mei_note("c", 4))
    text = mei(f'<measure>{first}<tie startid="#t"/></measure><measure>{second}</measure>')
    assert spelt(read(tmp_path, "a.mei", text).voices[0]) == "66@0+1/3 61@1/3+1/3 61@2/3+1/3 61@1+2 60@3+1"


def test_mei_takes_one_reading_and_resolves_copies(tmp_path):
    readings = f"""<app><rdg>{mei_note("a", 4)}</rdg><lem>{mei_note("g", 4, 'xml:id="g"')}</lem></app>"""
    content = layer(readings + '<note copyof="#g"/>')
    text = mei(f"<measure>{layer('<mRest/>')}</measure><measure>{content}</measure>")
    assert spelt(read(tmp_path, "a.mei", text).voices[0]) == "67@2+1 67@3+1"


def test_mei_that_copies_itself_is_refused(tmp_path):
    text = mei(layer('<beam xml:id="b"><beam copyof="#b"/></beam>'))
    assert "copy themselves" in read(tmp_path, "a.mei", text).cause


def test_mensural_mei(tmp_path):
    notes = """<mensur sign="O"/><note loc="4" dur="brevis"/><note loc="5" dur="brevis" colored="true"/>
    <ligature><note loc="3" dur="semibrevis"/></ligature>
    <rest dur="minima"/><note loc="2" dur="minima"/><dot/><rest dur="semiminima"/><rest dur="minima"/>"""
    text = mei(layer(notes), 'notationtype="mensural.white" clef.shape="C" clef.line="3" keysig="1f"')
    assert spelt(read(tmp_path, "a.mei", text).voices[0]) == "60@0+12 62@12+8 58@20+4 57@26+3"


def test_each_mei_movement_is_a_piece(tmp_path):
    movements = "".join(f"<mdiv><score>{layer(mei_note(name, 4))}</score></mdiv>" for name in "cd")
    (path := tmp_path / "a.mei").write_text(f"<music><body>{movements}</body></music>")
    assert [(piece.title, pitches(piece.voices[0])) for piece in read_pieces(path)] == [
        ("a 1", [60]),
        ("a 2", [62]),
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<note pname="c" oct="5" dur="8"/><note pname="d"/>', "72@0+1/2 74@1/2+1/2"),
        (mei_note("c", 4, 'oct.ges="5"'), "72@0+1"),
        ("<space/>" + mei_note("c", 8), "60@3/2+1/2"),
        (f'<tuplet num="3" numbase="3">{mei_note("c", 8)}</tuplet>', "60@0+1/3"),
        (mei_note("c", 8) + mei_note("d", 8) + "<beatRpt/>", "60@0+1/2 62@1/2+1/2 60@1+1/2 62@3/2+1/2"),
        (mei_note("c", 4, 'xml:id="c"') + '<note copyof="#c" dur="8"/>', "60@0+1 60@1+1/2"),
        ('<keySig><keyAccid pname="b" oct="4" accid="f"/></keySig>' + mei_note("b", 4), "70@0+1"),
    ],
    ids=["inherited", "sounding octave", "open space", "3:3", "beat repeat", "changed copy", "keyAccid"],
)
def test_what_a_layer_leaves_unsaid(tmp_path, content, expected):
    assert spelt(bars(tmp_path, layer(content))) == expected


def test_a_bar_repeat_sign(tmp_path):
    assert spelt(bars(tmp_path, layer(mei_note("c", 2)), layer("<mRpt/>"))) == "60@0+2 60@2+2"


def test_an_accidental_reaches_only_the_later_notes_of_another_layer(tmp_path):
    upper = mei_note("g", 4) + mei_note("c", 4, 'accid="s"')
    lower = mei_note("c", 4, 'dots="1"') + mei_note("c", 8)
    assert pitches(bars(tmp_path, layer(f"{upper}</layer><layer>{lower}"))) == [60, 67, 61, 61]


def test_a_tie_that_ends_nowhere_does_not_carry_its_accidental(tmp_path):
    first = layer(mei_note("c", 4, 'accid="s" tie="i"') + mei_note("d", 4))
    assert pitches(bars(tmp_path, first, layer(mei_note("c", 2)))) == [61, 62, 60]


@pytest.mark.parametrize("rest", ["<mRest/>", "<rest/>"])
def test_a_resting_staff_does_not_lengthen_a_pickup(tmp_path, rest):
    pickup = layer(mei_note("c", 8)) + layer(rest).replace('n="1"', 'n="2"')
    assert spelt(bars(tmp_path, pickup, layer(mei_note("d", 2)))) == "60@0+1/2 62@1/2+2"


def test_an_ossia_is_not_played_after_its_bar(tmp_path):
    ossia = f"<ossia>{layer(mei_note('c', 2))}{layer(mei_note('e', 2))}</ossia>"
    assert spelt(bars(tmp_path, ossia)) == "60@0+2"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<note loc="4" dur="minima"/><space dur="4"/><note loc="5" dur="minima"/>', "60@0+2 62@2+2"),
        ('<note loc="4" dur="semibrevis"><dot/></note>', "60@0+6"),
        ('<note loc="4" dur="semibrevis" num="2" numbase="3"/><dot form="aug"/>', "60@0+6"),
        ('<accid loc="4" accid="s"/>' + '<note loc="4" dur="minima"/>' * 2, "61@0+2 61@2+2"),
        ('<accid loc="3" accid="f"/><note loc="10" dur="minima"/>', "70@0+2"),
        ('<proport num="3"/><note loc="4" dur="minima"/>', "60@0+4/3"),
        ('<chord dur="minima"><note loc="4"/><note loc="6" accid="f"/></chord>', "60@0+2 63@0+2"),
        ('<mensur tempus="3"/><note loc="4" dur="brevis"/><note loc="5" dur="semibrevis"/>', "60@0+8 62@8+4"),
        ('<mensur tempus="3"/><note loc="4" dur="semibrevis" dur.quality="altera"/>', "60@0+8"),
    ],
    ids=[
        "space",
        "dot inside",
        "dot said twice",
        "loose accidental",
        "loose signature",
        "proportion",
        "chord",
        "imperfection",
        "alteration",
    ],
)
def test_mensural_signs(tmp_path, content, expected):
    assert spelt(read(tmp_path, "a.mei", mei(layer(content), MENSURAL)).voices[0]) == expected


def test_an_octave_sign_that_is_not_applied_is_said(tmp_path):
    section = f'<measure>{layer(mei_note("c", 4))}<octave dis="8" dis.place="above"/></measure>'
    assert "octave sign" in read(tmp_path, "a.mei", mei(section)).warnings[0]


def test_a_perfection_runs_on_into_the_next_section(tmp_path):
    first, second = '<mensur sign="O"/><note loc="4" dur="brevis"/>', '<note loc="5" dur="semibrevis"/>'
    text = mei(f"<section>{layer(first)}</section><section>{layer(second)}</section>", MENSURAL)
    assert spelt(read(tmp_path, "a.mei", text).voices[0]) == "60@0+8 62@8+4"
