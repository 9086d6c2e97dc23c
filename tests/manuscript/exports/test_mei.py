import re
from xml.etree import ElementTree

import pytest
import verovio

from scoreseek.manuscript.exports.mei import page_mei
from scoreseek.manuscript.exports.records import Leaf, ReadMelody, ReadStaff
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.manuscript.sources import PageSource
from scoreseek.manuscript.staff import Staff
from scoreseek.manuscript.synthesis.music import SHAPES
from scoreseek.notation.tokens import token_of

SOURCE = PageSource("f1", "https://library.invalid/1.jpg", credit="Smith & <Sons>", rights="CC BY")


def mei(*lines, turns=0, book="Book", rulings=5, voices=False):
    """Symbol n lies between x = 100 + 20n and 110 + 20n, on a staff whose bottom line is at y = 200."""
    geometry, staves = Staff(((100, 200, 8), (1900, 200, 8)), rulings), []
    for line in lines:
        slots = (Slot(24 + 20 * n, 34 + 20 * n, ((t, 1.0),), t) for n, t in enumerate(line.split()))
        staves.append(ReadStaff(geometry, Reading(tuple(slots), {}), checked=False))
    melodies = [ReadMelody([staff]) for staff in staves] if voices else [ReadMelody(staves)]
    return page_mei(Leaf(SOURCE, book, "1r", turns, 2000, 500), melodies)


def found(text, tag, *attributes):
    elements = ElementTree.fromstring(text).iterfind(f".//{{*}}{tag}")
    return [" ".join(filter(None, map(element.get, attributes))) for element in elements]


def rendered(text):
    toolkit = verovio.toolkit()
    assert toolkit.loadData(text)
    assert toolkit.getPageCount() == 1
    return toolkit.renderToSVG(1)


def heads(svg):
    """The x and y of each note's head."""
    places = re.findall(r'class="notehead">\s*<use [^>]*translate\((\d+), (\d+)\)', svg)
    return [(int(x), int(y)) for x, y in places]


def test_pitch_follows_the_clef_from_staff_to_staff():
    text = mei("note.minima-S2 clef.C-L3 note.minima-L3 clef.F-L4 note.minima-S0", "note.minima-L5 custos-L4")
    assert found(text, "note", "pname", "oct", "loc") == ["b 3 3", "c 4", "f 2", "a 3"]
    assert found(text, "custos", "pname", "oct") == ["f 3"]
    assert found(text, "clef", "shape", "line") == ["C 3", "F 4"]


def test_a_new_voice_is_declared_to_have_its_own_mensuration(capfd):
    text = mei("clef.F-L4 metersign.O-L3 note.minima-L4", "note.minima-L3", voices=True)
    assert found(text, "note", "pname", "oct", "loc") == ["f 3", "c 4 4"]
    assert (found(text, "staffDef", "tempus")[-1], len(heads(rendered(text)))) == ("2", 2)
    assert "ignored" not in capfd.readouterr().err


def test_white_notation():
    text = mei(
        "metersign.C/-L3 note.brevis-L1 note.brevis~-L1 note.semiminima-L1 note.fusa.void-L1 rest.minima-L3"
    )
    assert found(text, "staffDef", "n", "lines", "notationtype") == ["1 5 mensural.white"]
    assert found(text, "note", "dur", "colored") == ["brevis", "brevis true", "semiminima", "semiminima"]
    assert found(text, "mensur", "sign", "slash") + found(text, "rest", "dur", "loc") == ["C 1", "minima 4"]
    assert found(text, "measure") == []


def test_black_notation_and_chant():
    text = mei("note.longa~-L1 note.semiminima-L1 note.square-L2", rulings=4)
    assert found(text, "staffDef", "lines", "notationtype") == ["4 mensural.black"]
    assert found(text, "note", "dur", "colored") == ["longa", "minima", "brevis"]


@pytest.mark.parametrize(
    ("shapes", "sizes"),
    [
        ("ligature.start dot ligature.middle ligature~.end ligature.start ligature.end", [4, 2]),
        ("ligature.start note.minima ligature.end", []),
        ("ligature.start ligature.start ligature.middle dot", [2]),
    ],
)
def test_ligatures_gather_their_members(shapes, sizes):
    text = mei(" ".join(token_of(shape, step) for step, shape in enumerate(shapes.split())))
    assert [len(element) for element in ElementTree.fromstring(text).iterfind(".//{*}ligature")] == sizes
    assert rendered(text).count('class="note"') == shapes.count("ligature") + shapes.count("note")


@pytest.mark.parametrize(
    ("turns", "surface", "zone"), [(0, "2000 500", "120 182 130 202"), (1, "500 2000", "182 1870 202 1880")]
)
def test_a_symbol_points_to_its_zone_of_the_unturned_image(turns, surface, zone):
    text = mei("clef.C-L3 note.minima-L2", turns=turns)
    names = found(text, "zone", "{http://www.w3.org/XML/1998/namespace}id")
    zones = dict(zip(names, found(text, "zone", "ulx", "uly", "lrx", "lry"), strict=True))
    assert zones[found(text, "note", "facs")[0].removeprefix("#")] == zone
    assert found(text, "surface", "lrx", "lry") == [surface]
    assert found(text, "graphic", "target") == [SOURCE.location]


def test_verovio_draws_the_staves_one_after_the_other_with_each_note_in_its_place():
    (x1, low), (x2, middle), (x3, high), (x4, again) = heads(
        rendered(mei("clef.C-L3 note.minima-L1 note.minima-L2", "clef.G-L2 note.minima-L3 note.minima-L1"))
    )
    assert x1 < x2 < x3 < x4
    assert low - middle == middle - high > 0
    assert again == low


def test_verovio_draws_every_shape_and_new_ones_are_kept():
    tokens = [token_of(shape, 4) for shape in [*SHAPES, "note.plica", "digit.99999999999", "segno"]]
    text = mei(" ".join(tokens))
    svg = rendered(text)
    assert re.findall(r'label="([^"]+)" facs', text) == tokens
    for tag in ("note", "rest", "accid", "dot", "custos", "mensur", "barLine"):
        assert svg.count(f'class="{tag}"') >= len(found(text, tag)) > 0


def test_the_users_text_stays_text():
    root = ElementTree.fromstring(mei("note.minima-L1", book="</title>&amp;\x0b é"))
    assert root.findtext(".//{*}title") == "</title>&amp; é, 1r"
    assert root.findtext(".//{*}annot[@type='credit']") == "Smith & <Sons>"
