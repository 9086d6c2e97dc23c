"""MEI encodings, in common or mensural notation. Each movement is a piece and each staff a part."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod
from xml.etree.ElementTree import Element

from scoreseek.errors import InputError
from scoreseek.melody.files.markup import text_of
from scoreseek.melody.files.mei_mensural import states_lengths, tuplet_ratio
from scoreseek.melody.files.mei_staff import TIMED, Event, Staff
from scoreseek.melody.files.writer import written_work
from scoreseek.notation.work import Work

ID = "{http://www.w3.org/XML/1998/namespace}id"
PREFERRED = ("lem", "corr", "reg", "expan", "staff", "layer")  # among an editor's readings, or in an ossia
ROLES = {name: name for name in ("composer", "lyricist", "arranger", "editor")} | {"creator": "composer"}
HEADER = {
    "fileDesc/pubStmt/availability": "rights",
    "fileDesc/sourceDesc/source//title": "source",
    ".//work/creation/date": "date",
    ".//work/classification//term": "genre",
}
MAX_ELEMENTS = 2_000_000  # visited in one movement; copies of copies could multiply without end


def find_movements(root: Element) -> list[tuple[list[tuple[str, str]], Element]]:
    """What the header says of each movement, and its content."""
    found = []
    for document in list(root.iter("mei")) or [root]:
        head = document if document.tag == "meiHead" else document.find("meiHead")
        titles = (
            [] if head is None else head.findall("fileDesc/titleStmt/title") + head.findall(".//work//title")
        )
        title = next(filter(None, map(text_of, titles)), "")
        header = [] if head is None else list(_header(head))
        divisions = [
            m for m in document.iter("mdiv") if m.find(".//note") is not None and m.find("mdiv") is None
        ]
        # A catalogue entry has only incipits, and a fragment may have no divisions at all.
        divisions = divisions or document.findall(".//incip[score]") or [document]
        for number, division in enumerate(divisions, 1):
            label = division.get("label") or str(number)
            name = f"{title}, {label}" if title and len(divisions) > 1 else title
            found.append(([("title", name), *header], division))
    return found


def _header(head: Element) -> Iterator[tuple[str, str]]:
    for statement in head.findall("fileDesc/titleStmt") + head.findall(".//work"):
        for element in statement.iter():
            role = element.get("role", "") if element.tag in ("persName", "name") else element.tag
            if role in ROLES:
                yield ROLES[role], text_of(element)
    for path, name in HEADER.items():
        yield from ((name, text_of(element)) for element in head.iterfind(path))


def read_movement(header: list[tuple[str, str]], content: Element) -> Work:
    links = Links(content)
    scores = [Score(links, part) for part in content.findall("parts/part") or [content]]
    staves = [staff for score in scores for staff in score.staves.values()]
    tempo = next((staff.tempo for staff in staves if staff.tempo), None)
    return written_work([staff.writer for staff in staves], header, tempo)


class Links:
    """Follows what the elements of a movement say about one another: copies, ties, tuplets and octaves."""

    def __init__(self, content: Element) -> None:
        self.by_id = {f"#{element.get(ID)}": element for element in content.iter() if ID in element.attrib}
        self.tied = {self._target(tie, "startid") for tie in content.iter("tie")}
        self.tuplets: dict[Element | None, list[Element]] = {}  # those that start at each note
        for span in content.iter("tupletSpan"):
            self.tuplets.setdefault(self._target(span, "startid"), []).append(span)
        self.sounding_octaves = content.find(".//note[@oct.ges]") is not None
        self.lengths_stated = any(map(states_lengths, content.iter("note")))
        self.visited = 0

    def children(self, parent: Element) -> Iterator[Element]:
        """The children, with copies resolved and one reading taken wherever there are several."""
        children = list(parent)
        if parent.tag in ("app", "choice", "ossia"):
            children = ([child for child in children if child.tag in PREFERRED] or children)[:1]
        self.visited += len(children)
        if self.visited > MAX_ELEMENTS:
            raise InputError(f"a movement has more than {MAX_ELEMENTS:,} elements")
        for child in children:
            if child.tag != "del":
                yield self._resolved(child)

    def layers(self, parent: Element) -> Iterator[list[Event]]:
        for child in self.children(parent):
            if child.tag != "layer":
                yield from self.layers(child)
            elif child.get("visible") != "false":
                yield list(self._layer(child))

    def _target(self, element: Element, attribute: str) -> Element | None:
        return self.by_id.get(element.get(attribute, ""))

    def _resolved(self, element: Element) -> Element:
        """What an empty element is a copy of, with its own attributes, such as a staff's number, on top."""
        original = self._target(element, "copyof")
        if original is None or len(element):
            return element
        original = self._resolved(original)
        copy = Element(original.tag, original.attrib | element.attrib)
        copy.extend(original)
        if element in self.tied:
            self.tied.add(copy)
        return copy

    def _layer(self, layer: Element) -> Iterator[Event]:
        spans: list[Element] = []
        for element, ratio in self._unbracketed(layer, Fraction(1)):
            notes = [self._resolved(note) for note in element.iter() if note.tag in ("note", "nc")]
            members = {element, *notes}
            if element.tag in TIMED:
                spans += [span for member in members for span in self.tuplets.get(member, [])]
                if ratio == 1:  # or else a <tuplet> says the same
                    ratio = prod(map(tuplet_ratio, spans), start=ratio)
                spans = [span for span in spans if self._target(span, "endid") not in (None, *members)]
            tied = {m for m in members if m in self.tied or set("im") & set(m.get("tie", ""))}
            yield Event(element, ratio, [(note, note in tied or element in tied) for note in notes])

    def _unbracketed(self, parent: Element, ratio: Fraction) -> Iterator[tuple[Element, Fraction]]:
        """A layer's content, out of its beams and brackets, each with the factor on its length."""
        for child in self.children(parent):
            if child.tag in (*TIMED, "keySig") or len(child) == 0:
                yield child, ratio
            else:
                yield from self._unbracketed(child, ratio * _bracket_ratio(child))


def _bracket_ratio(bracket: Element) -> Fraction:
    if bracket.tag != "tuplet":
        return {"fTrem": Fraction(1, 2), "graceGrp": Fraction(0)}.get(bracket.tag, Fraction(1))
    if bracket.get("num") == bracket.get("numbase") == "3":  # as triplets are in incipits converted from RISM
        return Fraction(2, 3)
    return tuplet_ratio(bracket)


class Score:
    """Reads staves that share their bars: a whole score, or one performer's part."""

    def __init__(self, links: Links, content: Element) -> None:
        self.links = links
        self.staves: dict[str, Staff] = {}
        self.definitions: list[Element] = []
        self.time = Fraction(0)
        self._read(content)
        for staff in self.staves.values():
            staff.bar_line()

    def _read(self, parent: Element) -> None:
        for element in self.links.children(parent):
            if element.tag == "scoreDef":
                self.definitions.append(element)
                for staff in self.staves.values():
                    staff.define(element)
                self._read(element)
            elif element.tag == "staffDef":
                self._staff(element.get("n", "1")).define(element)
            elif element.tag == "measure":
                self._read_measure(element)
            elif element.tag == "staff":
                self._staff(element.get("n", "1")).read_layers(self.links.layers(element))
            elif element.tag == "octave" and not self.links.sounding_octaves:
                for staff in self.staves.values():
                    staff.writer.warnings.append("Notes under an octave sign are read as they are written.")
            else:
                self._read(element)

    def _staff(self, number: str) -> Staff:
        if number not in self.staves:
            self.staves[number] = Staff(self.time, self.links.lengths_stated)
            for definition in self.definitions:
                self.staves[number].define(definition)
        return self.staves[number]

    def _read_measure(self, measure: Element) -> None:
        if measure.get("left") == "rptstart":
            for staff in self.staves.values():
                staff.bar_line(opens_section=True)
        for tie in measure.iter("tie"):
            if "tstamp" in tie.attrib and "startid" not in tie.attrib:
                for number in tie.get("staff", "1").split():
                    self._staff(number).tie_at(float(tie.attrib["tstamp"]))
        self._read(measure)
        for staff in self.staves.values():
            staff.end_passage()
        # A bar's rest, or a rest of no stated length, lasts only as long as the music beside it.
        stated = max((staff.stated_end for staff in self.staves.values()), default=self.time)
        ends = [stated] if stated > self.time else [staff.time for staff in self.staves.values()]
        self.time = max(ends, default=self.time)
        right = measure.get("right", "single")
        for staff in self.staves.values():
            staff.time = self.time
            staff.accidentals.clear()
            staff.tie_onsets.clear()
            if right != "invis":
                staff.bar_line(opens_section=right.startswith(("rpt", "dbl", "end")))
