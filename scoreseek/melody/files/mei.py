"""MEI encodings, in common or mensural notation. Each movement is a piece and each staff a part."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import prod
from xml.etree.ElementTree import Element

from scoreseek.errors import InputError
from scoreseek.melody.files.mensural import SHAPES, Mensuration
from scoreseek.melody.files.notation import (
    PartWriter,
    dotted,
    mensural_alteration,
    metre_of,
    midi_pitch,
    modal_key,
    signature_alterations,
    transposed_signature,
    written_piece,
)
from scoreseek.melody.model import Metre
from scoreseek.melody.piece import Piece

ID = "{http://www.w3.org/XML/1998/namespace}id"
STEPS = "CDEFGAB"
ACCIDENTALS = {"s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "n": 0, "ns": 1, "nf": -1}
CLEF_STEPS = {"G": 32, "C": 28, "F": 24}  # diatonic steps above C0
DIVISIONS = {"maximodus": "modusmaior", "modus": "modusminor", "tempus": "tempus", "prolatio": "prolatio"}
MAX_ELEMENTS = 2_000_000  # visited in one movement; copies of copies could multiply without end


def find_movements(root: Element) -> list[tuple[str, Element]]:
    """The title and content of each movement."""
    found = []
    for document in list(root.iter("mei")) or [root]:
        title = " ".join((document.findtext(".//fileDesc/titleStmt/title") or "").split())
        divisions = [
            m for m in document.iter("mdiv") if m.find(".//note") is not None and m.find("mdiv") is None
        ]
        # A catalogue entry has only incipits, and a fragment may have no divisions at all.
        divisions = divisions or document.findall(".//incip[score]") or [document]
        for number, division in enumerate(divisions, 1):
            label = division.get("label") or str(number)
            found.append((f"{title}, {label}" if title and len(divisions) > 1 else title, division))
    return found


def read_movement(title: str, content: Element) -> Piece:
    movement = Movement(content)
    for part in content.findall("parts/part") or [content]:
        movement.start_part()
        movement.read_structure(part)
    for staff in movement.all_staves:
        staff.writer.bar_line(staff.time)
    return written_piece(title, [s.writer for s in movement.all_staves], movement.tempo, movement.warnings)


@dataclass
class StaffState:
    writer: PartWriter = field(default_factory=PartWriter)
    time: Fraction = Fraction(0)
    signature: int = 0
    transposition: int = 0
    bottom_line: int = 30  # diatonic steps above C0
    mensuration: Mensuration = field(default_factory=Mensuration)
    length: str = "4"  # of the latest note, for the next if it has none
    accidentals: dict[tuple[str, int], int] = field(default_factory=dict)  # met in this bar
    held: dict[tuple[str, int], int] = field(default_factory=dict)  # pitches tied into the next note


class Movement:
    def __init__(self, content: Element) -> None:
        self.by_id = {f"#{e.get(ID)}": e for e in content.iter() if ID in e.attrib}
        self.tied = {self.by_id.get(tie.get("startid", "")) for tie in content.iter("tie")}
        self.spans: dict[Element | None, list[Element]] = {}  # the tuplets that start at each note
        for span in content.iter("tupletSpan"):
            self.spans.setdefault(self.by_id.get(span.get("startid", "")), []).append(span)
        self.all_staves: list[StaffState] = []
        self.tempo: float | None = None
        self.warnings: list[str] = []
        self.visited = 0

    def start_part(self) -> None:
        self.staves: dict[str, StaffState] = {}
        self.definitions: list[Element] = []
        self.time = Fraction(0)

    def read_structure(self, parent: Element) -> None:
        for element in self._children(parent):
            if element.tag == "scoreDef":
                self.definitions.append(element)
                for staff in self.staves.values():
                    self._define(staff, element)
                self.read_structure(element)
            elif element.tag == "staffDef":
                staff = self._staff(element)
                staff.writer.name = (
                    staff.writer.name or element.get("label") or element.findtext("label") or ""
                )
                self._define(staff, element)
            elif element.tag == "measure":
                self._read_measure(element)
            elif element.tag == "staff":
                self._read_staff(element)
            else:
                self.read_structure(element)

    def _children(self, parent: Element) -> Iterator[Element]:
        """The children, with copies resolved and one reading taken wherever the editor offers several."""
        children = list(parent)
        if parent.tag in ("app", "choice"):
            children = ([c for c in children if c.tag in ("lem", "corr", "reg", "expan")] or children)[:1]
        self.visited += len(children)
        if self.visited > MAX_ELEMENTS:
            raise InputError(f"a movement has more than {MAX_ELEMENTS:,} elements")
        for child in children:
            if child.tag != "del":
                yield self.by_id.get(child.get("copyof", ""), child) if len(child) == 0 else child

    def _staff(self, element: Element) -> StaffState:
        number = element.get("n", "1")
        if number not in self.staves:
            self.staves[number] = staff = StaffState(time=self.time)
            self.all_staves.append(staff)
            for definition in self.definitions:
                self._define(staff, definition)
        return self.staves[number]

    def _define(self, staff: StaffState, element: Element) -> None:
        """Apply a definition. Its facts are attributes, like meter.count, or children, like <meterSig>."""
        facts = {name.removeprefix("mensur."): value for name, value in element.attrib.items()}
        prefixes = {"meterSig": "meter.", "keySig": "key.", "clef": "clef.", "mensur": ""}
        for sign in (element, *element):
            if sign.tag in prefixes:
                facts |= {prefixes[sign.tag] + name: value for name, value in sign.attrib.items()}
        self.tempo = self.tempo or float(facts.get("midi.bpm") or facts.get("mm") or 0)
        staff.transposition = int(facts.get("trans.semi", staff.transposition))
        if "meter.count" in facts and "meter.unit" in facts:
            beats = sum(map(int, re.findall(r"\d+", facts["meter.count"])))
            staff.writer.set_metre(staff.time, metre_of(beats, int(facts["meter.unit"])))
        elif metre := {"common": Metre(4, 4), "cut": Metre(2, 2)}.get(facts.get("meter.sym", "")):
            staff.writer.set_metre(staff.time, metre)
        if signature := re.fullmatch(r"(\d+)([sf]?)", facts.get("keysig") or facts.get("key.sig", "")):
            staff.signature = int(signature[1]) * (-1 if signature[2] == "f" else 1)
            if element.tag == "scoreDef":  # which gives the sounding key
                staff.signature = transposed_signature(staff.signature, -staff.transposition)
            sharps = transposed_signature(staff.signature, staff.transposition)
            staff.writer.set_key(sharps, modal_key(sharps, facts.get("key.mode", "")))
        if facts.get("clef.shape") in CLEF_STEPS:
            staff.bottom_line = CLEF_STEPS[facts["clef.shape"]] - 2 * (int(facts.get("clef.line", 1)) - 1)
        if "sign" in facts:
            staff.mensuration = Mensuration.of_sign(facts["sign"] + "." * (facts.get("dot") == "true"))
        stated = {name: int(facts[key]) for name, key in DIVISIONS.items() if facts.get(key) in ("2", "3")}
        staff.mensuration = replace(staff.mensuration, **stated)

    def _read_measure(self, measure: Element) -> None:
        for staff in self.staves.values():
            staff.writer.bar_line(self.time, measure.get("left") == "rptstart")
        self.read_structure(measure)
        self.time = max((staff.time for staff in self.staves.values()), default=self.time)
        right = measure.get("right", "single")
        for staff in self.staves.values():
            staff.time = self.time
            staff.accidentals.clear()
            if right != "invis":
                staff.writer.bar_line(self.time, right.startswith(("rpt", "dbl", "end")))

    def _read_staff(self, element: Element) -> None:
        staff = self._staff(element)
        start = end = staff.time
        for layer in self._layers(element):
            staff.time = start
            self._read_layer(staff, list(self._events(layer, Fraction(1))))
            end = max(end, staff.time)
        staff.time = end

    def _layers(self, parent: Element) -> Iterator[Element]:
        for child in self._children(parent):
            yield from [child] if child.tag == "layer" else self._layers(child)

    def _events(self, parent: Element, ratio: Fraction) -> Iterator[tuple[Element, Fraction]]:
        """A layer's events, out of their beams and brackets, each with the factor on its length."""
        for child in self._children(parent):
            if child.tag in ("note", "nc", "chord", "rest", "space") or len(child) == 0:
                yield child, ratio
            else:
                inner = {"tuplet": _ratio(child), "fTrem": Fraction(1, 2), "graceGrp": Fraction(0)}
                yield from self._events(child, ratio * inner.get(child.tag, 1))

    def _read_layer(self, staff: StaffState, events: list[tuple[Element, Fraction]]) -> None:
        spans: list[Element] = []
        for index, (event, ratio) in enumerate(events):
            if event.tag in ("note", "nc", "chord", "rest", "space"):
                members = [event, *event.iter("note")]
                spans += [span for member in set(members) for span in self.spans.get(member, [])]
                if ratio == 1:  # or else a <tuplet> says the same
                    ratio = prod(map(_ratio, spans), start=ratio)
                spans = [
                    span for span in spans if self.by_id.get(span.get("endid", ""), event) not in members
                ]
                following = events[index + 1][0] if index + 1 < len(events) else event
                has_dot = following.tag == "dot" and following.get("form") != "div"
                self._read_event(staff, event, ratio * _length(staff, event, has_dot))
            elif event.tag in ("mRest", "mSpace", "multiRest", "mRpt"):
                metre = staff.writer.measures[-1].metre or Metre(4, 4)
                staff.time += metre.length * int(event.get("num", 1) if event.tag == "multiRest" else 1)
                if event.tag == "mRpt":
                    self.warnings.append("Bar-repeat signs are read as rests.")
            elif event.tag == "barLine":
                staff.accidentals.clear()
                if event.get("form") != "invis" and event.get("visible") != "false":
                    staff.writer.bar_line(staff.time)
            elif event.tag in ("clef", "keySig", "meterSig", "mensur"):
                self._define(staff, event)

    def _read_event(self, staff: StaffState, event: Element, length: Fraction) -> None:
        held = {}
        for note in (*event.iter("note"), *event.iter("nc")):
            if "pname" in note.attrib and "oct" in note.attrib:
                place = note.attrib["pname"].upper(), int(note.attrib["oct"])
            elif "loc" in note.attrib:
                octave, step = divmod(staff.bottom_line + int(note.attrib["loc"]), 7)
                place = STEPS[step], octave
            else:
                continue
            pitch = staff.held.pop(place, None) or midi_pitch(*place, _alteration(staff, note, place))
            tied = any(e in self.tied or re.search("[im]", e.get("tie", "")) for e in (note, event))
            staff.writer.add(staff.time, length, pitch + staff.transposition, tied)
            if tied:
                held[place] = pitch
        staff.held |= held
        staff.time += length


def _alteration(staff: StaffState, note: Element, place: tuple[str, int]) -> int:
    signs = {name: value for element in (note, *note.iter("accid")) for name, value in element.attrib.items()}
    written, sounding = ACCIDENTALS.get(signs.get("accid", "")), ACCIDENTALS.get(signs.get("accid.ges", ""))
    usual = signature_alterations(staff.signature)[place[0]]
    if staff.length in SHAPES:
        usual = mensural_alteration(written, usual)
    elif written is not None:
        staff.accidentals[place] = written
    return staff.accidentals.get(place, usual) if sounding is None else sounding


def _length(staff: StaffState, event: Element, has_dot: bool) -> Fraction:
    if "grace" in event.attrib:
        return Fraction(0)
    timed = next((element for element in event.iter() if "dur" in element.attrib), event)
    written = staff.length = timed.get("dur", staff.length)
    dots = int(timed.get("dots", has_dot))
    if written not in SHAPES:
        return dotted(
            {"long": Fraction(16), "breve": Fraction(8)}.get(written) or Fraction(4, int(written)), dots
        )
    quality = event.get("dur.quality")
    division = 3 if dots or quality == "perfecta" else 2 if quality == "imperfecta" else None
    if event.get("colored") == "true" and "num" not in event.attrib:
        division = division or 2
    length = staff.mensuration.length(SHAPES.index(written), division)
    return length * (2 if quality == "altera" else _ratio(event))


def _ratio(element: Element) -> Fraction:
    """The factor on lengths of an element that puts `num` notes in the time of `numbase`."""
    count = int(element.get("num", 1))
    return Fraction(int(element.get("numbase", 2 if count == 3 else count)), count)
