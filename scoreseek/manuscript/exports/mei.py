"""A page's readings as mensural MEI 5, each symbol tied to its zone of the image.

It follows the page, staff after staff, as one part. A new voice inherits neither clef nor mensuration.
"""

import re
from collections.abc import Sequence
from itertools import chain
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from scoreseek.manuscript.exports.mensural import Layers, divisions, ratio
from scoreseek.manuscript.exports.records import Leaf, ReadMelody, symbol_rectangle
from scoreseek.manuscript.sources.iiif import is_address
from scoreseek.manuscript.staff import Box
from scoreseek.notation.figures import is_black
from scoreseek.notation.interpreter import Event, interpret
from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.symbols import Symbol, symbols_of

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def page_mei(leaf: Leaf, melodies: Sequence[ReadMelody]) -> str:
    staves = [staff for melody in melodies for staff in melody.staves]
    symbols, events = zip(*map(_interpreted, melodies), strict=True)
    checked = sum(staff.checked for staff in staves)
    status = f"Staves transcribed or confirmed: {checked}. Read by machine: {len(staves) - checked}."
    remarks = ("status", status), ("credit", leaf.source.credit), ("rights", leaf.source.rights)
    root = Element("mei")
    root.append(header(leaf.title, remarks))
    music = SubElement(root, "music")
    surface = add_surface(SubElement(music, "facsimile"), leaf)
    lines = max(staff.geometry.lines for staff in staves)
    score, group = new_score(music)
    black = is_black([*chain(*symbols)])
    staff_definition(group, 1, lines, black, in_force := events[0][0].mensuration)
    layers = Layers([*chain(*events)])
    for melody, own in zip(melodies, events, strict=True):
        if own[0].mensuration != in_force:  # or a reader would go on with that of the voice before
            group = SubElement(SubElement(SubElement(score, "section"), "scoreDef"), "staffGrp")
            staff_definition(group, 1, lines, black, own[0].mensuration).attrib |= _time(own[0].mensuration)
        in_force = own[-1].mensuration
        layers.begin_voice()
        for staff in melody.staves:
            tokens, slots = staff.reading.best, staff.reading.symbols
            facs = add_zone(surface, leaf, staff.geometry.box)
            section = SubElement(score, "section")  # the staves of one section would sound together
            SubElement(section, "sb", facs=facs, type="checked" if staff.checked else "recognised")
            layer = SubElement(SubElement(section, "staff", n="1", facs=facs), "layer", n="1")
            rectangles = [symbol_rectangle(slot.best, slot.left, slot.right) for slot in slots]
            zones = [add_zone(surface, leaf, staff.geometry.region(*rectangle)) for rectangle in rectangles]
            layer.extend(layers.elements(own[: len(tokens)], tokens, zones))
            own = own[len(tokens) :]
    return text_of(root)


def _interpreted(melody: ReadMelody) -> tuple[Sequence[Symbol], list[Event]]:
    """All its symbols, and the events of those on the page."""
    own = [slot.drawn for staff in melody.staves for slot in staff.reading.symbols]
    symbols, first = symbols_of([*melody.before, *own, *melody.after]), len(melody.before)
    return symbols, interpret(symbols)[first : first + len(own)]


def _time(mensuration: Mensuration) -> dict[str, str]:
    return divisions(mensuration) | ratio(mensuration.proportion, "proport.")


def text_of(root: Element) -> str:
    root.attrib |= {"xmlns": "http://www.music-encoding.org/ns/mei", "meiversion": "5.0"}
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def header(title: str, remarks: Sequence[tuple[str, str]], composer: str = "") -> Element:
    """Each remark is a kind and a text, and is left out if that is empty."""
    head = Element("meiHead")
    file = SubElement(head, "fileDesc")
    statement = SubElement(file, "titleStmt")
    SubElement(statement, "title").text = title
    if composer:
        SubElement(statement, "composer").text = composer
    SubElement(file, "pubStmt")
    notes = SubElement(file, "notesStmt")
    for kind, text in remarks:
        if text:
            SubElement(notes, "annot", type=kind).text = text
    application = SubElement(SubElement(SubElement(head, "encodingDesc"), "appInfo"), "application")
    SubElement(application, "name").text = "scoreseek"
    return head


def add_surface(facsimile: Element, leaf: Leaf) -> Element:
    source = leaf.source
    surface = SubElement(facsimile, "surface", _corners((0, 0, *leaf.image_size)), label=leaf.label)
    target = leaf.image
    if not is_address(target):
        target = quote(target) + (f"#page={source.number}" if "/" in source.name else "")
    SubElement(surface, "graphic", target=target)
    return surface


def new_score(music: Element) -> tuple[Element, Element]:
    """The score, and its group of staves."""
    score = SubElement(SubElement(SubElement(music, "body"), "mdiv"), "score")
    return score, SubElement(SubElement(score, "scoreDef"), "staffGrp")


def staff_definition(group: Element, number: int, lines: int, black: bool, opening: Mensuration) -> Element:
    notation = "mensural.black" if black else "mensural.white"
    time = divisions(opening) if opening.perfect else {}
    time |= ratio(opening.proportion, "proport.") if opening.proportion != 1 else {}
    return SubElement(group, "staffDef", time, n=str(number), lines=str(lines), notationtype=notation)


def add_zone(surface: Element, leaf: Leaf, box: Box, prefix: str = "zone") -> str:
    """For a box in page pixels. Returns the reference to it."""
    name = f"{prefix}-{len(surface)}"
    SubElement(surface, "zone", {"xml:id": name} | _corners(leaf.image_box(box)))
    return f"#{name}"


def _corners(box: Box) -> dict[str, str]:
    return dict(zip(("ulx", "uly", "lrx", "lry"), map(str, box), strict=True))
