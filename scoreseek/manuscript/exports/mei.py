"""A page's readings as mensural MEI 5, each symbol tied to its zone of the image.

It follows the page, staff after staff, and does not tell the voices apart.
"""

import re
from collections.abc import Sequence
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from scoreseek.manuscript.exports.mensural import Layers, divisions, ratio
from scoreseek.manuscript.exports.records import Leaf, ReadStaff, symbol_rectangle
from scoreseek.manuscript.sources.iiif import is_address
from scoreseek.manuscript.staff import Box
from scoreseek.notation.figures import is_black
from scoreseek.notation.interpreter import interpret
from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.symbols import symbols_of
from scoreseek.notation.tokens import GAP

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def page_mei(
    leaf: Leaf, staves: Sequence[ReadStaff], before: Sequence[str] = (), after: Sequence[str] = ()
) -> str:
    """`before` and `after` are the tokens of the music that runs over the page's turns."""
    own = [token for staff in staves for token in staff.reading.best]
    symbols = symbols_of([*before, *own, *after])
    events = interpret(symbols)[len(before) : len(before) + len(own)]
    root = Element("mei", xmlns="http://www.music-encoding.org/ns/mei", meiversion="5.0")
    root.append(_header(leaf, staves))
    music = SubElement(root, "music")
    surface = _surface(SubElement(music, "facsimile"), leaf)
    lines = max(staff.geometry.lines for staff in staves)
    score = _score(SubElement(music, "body"), lines, is_black(symbols), events[0].mensuration)
    layers = Layers(events)
    for staff in staves:
        tokens, slots = staff.reading.best, [slot for slot in staff.reading.slots if slot.best != GAP]
        facs = _zone(surface, leaf, staff.geometry.box)
        section = SubElement(score, "section")  # the staves of one section would sound together
        SubElement(section, "sb", facs=facs, type="checked" if staff.checked else "recognised")
        layer = SubElement(SubElement(section, "staff", n="1", facs=facs), "layer", n="1")
        rectangles = [symbol_rectangle(slot.best, slot.left, slot.right) for slot in slots]
        zones = [_zone(surface, leaf, staff.geometry.region(*rectangle)) for rectangle in rectangles]
        layer.extend(layers.elements(events[: len(tokens)], tokens, zones))
        events = events[len(tokens) :]
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _header(leaf: Leaf, staves: Sequence[ReadStaff]) -> Element:
    head = Element("meiHead")
    file = SubElement(head, "fileDesc")
    SubElement(SubElement(file, "titleStmt"), "title").text = leaf.title
    SubElement(file, "pubStmt")
    checked = sum(staff.checked for staff in staves)
    remarks = {
        "status": f"Staves transcribed or confirmed: {checked}. Read by machine: {len(staves) - checked}.",
        "credit": leaf.source.credit,
        "rights": leaf.source.rights,
    }
    notes = SubElement(file, "notesStmt")
    for kind, text in remarks.items():
        if text:
            SubElement(notes, "annot", type=kind).text = text
    application = SubElement(SubElement(SubElement(head, "encodingDesc"), "appInfo"), "application")
    SubElement(application, "name").text = "scoreseek"
    return head


def _surface(facsimile: Element, leaf: Leaf) -> Element:
    source = leaf.source
    surface = SubElement(facsimile, "surface", _corners((0, 0, *leaf.image_size)), label=leaf.label)
    target = leaf.image
    if not is_address(target):
        target = quote(target) + (f"#page={source.number}" if "/" in source.name else "")
    SubElement(surface, "graphic", target=target)
    return surface


def _score(body: Element, lines: int, black: bool, opening: Mensuration) -> Element:
    score = SubElement(SubElement(body, "mdiv"), "score")
    group = SubElement(SubElement(score, "scoreDef"), "staffGrp")
    notation = "mensural.black" if black else "mensural.white"
    time = divisions(opening) if opening.perfect else {}
    time |= ratio(opening.proportion, "proport.") if opening.proportion != 1 else {}
    SubElement(group, "staffDef", time, n="1", lines=str(lines), notationtype=notation)
    return score


def _zone(surface: Element, leaf: Leaf, box: Box) -> str:
    """Adds a zone for a box in page pixels, and returns the reference to it."""
    name = f"zone-{len(surface)}"
    SubElement(surface, "zone", {"xml:id": name} | _corners(leaf.image_box(box)))
    return f"#{name}"


def _corners(box: Box) -> dict[str, str]:
    return dict(zip(("ulx", "uly", "lrx", "lry"), map(str, box), strict=True))
