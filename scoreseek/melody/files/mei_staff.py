"""One staff of an MEI encoding: its signs, and the pitches and lengths of what its layers hold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import takewhile
from xml.etree.ElementTree import Element

from scoreseek.melody.files.mensural import PROPORTION_WARNING, SHAPES, Figure, Mensuration, write_passage
from scoreseek.melody.files.notation import (
    PartWriter,
    Place,
    dotted,
    mensural_alteration,
    metre_of,
    midi_pitch,
    modal_key,
    signature_alterations,
    summed,
    transposed_signature,
)
from scoreseek.melody.model import Metre

TIMED = ("note", "nc", "chord", "rest", "space")
STEPS = "CDEFGAB"
ACCIDENTALS = {"s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "n": 0, "ns": 1, "nf": -1}
CLEF_STEPS = {"G": 32, "C": 28, "F": 24}  # diatonic steps above C0
DIVISIONS = {"maximodus": "modusmaior", "modus": "modusminor", "tempus": "tempus", "prolatio": "prolatio"}
SIGN_PREFIXES = {"meterSig": "meter.", "keySig": "key.", "clef": "clef.", "mensur": "", "proport": ""}


@dataclass(frozen=True)
class Event:
    """An element of a layer."""

    element: Element
    ratio: Fraction  # on its length, from the tuplets around it
    notes: list[tuple[Element, bool]]  # each with whether it is tied on


def tuplet_ratio(element: Element) -> Fraction:
    """The factor on lengths of an element that puts `num` notes in the time of `numbase`."""
    count = int(element.get("num", 1))
    return Fraction(int(element.get("numbase", 2 if count == 3 else count)), count)


class Staff:
    def __init__(self, time: Fraction) -> None:
        self.writer = PartWriter()
        self.time = time
        self.stated_end = time  # of the layers that give the length of everything in them
        self.tempo = 0.0
        self.signature = self.transposition = 0
        self.bottom_line = 30  # diatonic steps above C0
        self.mensuration = Mensuration()
        self.value, self.octave = "4", "4"  # of the latest note, for the next if it has none
        self.open_space = Fraction(0)  # how long a space of no stated length is in this layer
        self.accidentals: dict[Place, dict[Fraction, int]] = {}  # met in this bar, by their times
        self.loose_accidentals: dict[Place, int] = {}  # mensural ones that stand apart from their note
        self.held: dict[tuple[Place, Fraction], int] = {}  # pitches tied into a note at that time
        self.passage: list[Figure] = []  # mensural notes, whose lengths wait on the next ones

    @property
    def metre(self) -> Metre:
        return self.writer.measures[-1].metre or Metre(4, 4)

    def bar_line(self, opens_section: bool = False) -> None:
        self.writer.bar_line(self.time, opens_section)

    def define(self, element: Element) -> None:
        """Apply a definition. Its facts are attributes, like meter.count, or children, like <meterSig>."""
        facts = {name.removeprefix("mensur."): value for name, value in element.attrib.items()}
        for sign in (element, *element):
            if sign.tag in SIGN_PREFIXES:
                facts |= {SIGN_PREFIXES[sign.tag] + name: value for name, value in sign.attrib.items()}
        if element.tag == "staffDef":
            self.writer.name = self.writer.name or facts.get("label") or element.findtext("label") or ""
        self.tempo = self.tempo or float(facts.get("midi.bpm") or facts.get("mm") or 0)
        self.value = facts.get("dur.default", self.value)
        self.transposition = int(facts.get("trans.semi", self.transposition))
        if facts.get("clef.shape") in CLEF_STEPS:
            self.bottom_line = CLEF_STEPS[facts["clef.shape"]] - 2 * (int(facts.get("clef.line", 1)) - 1)
        self._define_key(element, facts)
        self._define_time(facts)

    def read_layers(self, layers: Iterable[list[Event]]) -> None:
        start = end = self.time
        for layer in layers:
            self.time, self.open_space = start, _open_space(layer, self.metre)
            for event in layer:
                self._read_event(event)
            self._end_passage()
            end = max(end, self.time)
            if not any(_has_open_length(event.element) for event in layer):
                self.stated_end = max(self.stated_end, self.time)
        self.time = end

    def _define_key(self, element: Element, facts: dict[str, str]) -> None:
        signs = element.findall("keyAccid") + element.findall("keySig/keyAccid")
        if written := re.fullmatch(r"(\d+)([sf]?)", facts.get("keysig") or facts.get("key.sig", "")):
            self.signature = int(written[1]) * (-1 if written[2] == "f" else 1)
        elif signs:  # a step may have its sign in two octaves
            steps = {(self._place(sign) or "?")[0]: sign.get("accid", "") for sign in signs}
            self.signature = sum(ACCIDENTALS.get(accidental, 0) for accidental in steps.values())
        else:
            return
        if element.tag == "scoreDef":  # which gives the sounding key
            self.signature = transposed_signature(self.signature, -self.transposition)
        sharps = transposed_signature(self.signature, self.transposition)
        self.writer.set_key(sharps, modal_key(sharps, facts.get("key.mode", "")))

    def _define_time(self, facts: dict[str, str]) -> None:
        if "meter.count" in facts and "meter.unit" in facts:
            self.writer.set_metre(self.time, metre_of(summed(facts["meter.count"]), int(facts["meter.unit"])))
        elif metre := {"common": Metre(4, 4), "cut": Metre(2, 2)}.get(facts.get("meter.sym", "")):
            self.writer.set_metre(self.time, metre)
        if "sign" in facts:
            self.mensuration = Mensuration.of_sign(facts["sign"] + "." * (facts.get("dot") == "true"))
        stated = {name: int(facts[key]) for name, key in DIVISIONS.items() if facts.get(key) in ("2", "3")}
        self.mensuration = replace(self.mensuration, **stated)
        if "num" in facts or "proport.num" in facts:
            self.writer.warnings.append(PROPORTION_WARNING)

    def _read_event(self, event: Event) -> None:
        element = event.element
        if element.tag == "space" and (self.passage or self.value in SHAPES):
            return  # in mensural notation it only aligns the staves
        if element.tag == "space" and "dur" not in element.attrib:
            self.time += self.open_space
        elif element.tag in TIMED:
            self._read_timed(event)
        elif element.tag == "dot" and self.passage:
            _add_dot(self.passage[-1], element)
        elif element.tag == "accid" and (place := self._place(element)):
            self.loose_accidentals[place] = ACCIDENTALS.get(element.get("accid", ""), 0)
        elif element.tag in ("mRest", "mSpace", "multiRest"):
            self.time += self.metre.length * int(element.get("num", 1))
        elif element.tag.endswith(("Rpt", "Rpt2")):
            self._repeat(_repeated_length(element, self.metre))
        elif element.tag == "barLine":
            self.accidentals.clear()
            if element.get("form") != "invis" and element.get("visible") != "false":
                self._end_passage()
                self.bar_line()
        elif element.tag in SIGN_PREFIXES:
            if element.tag in ("mensur", "meterSig"):
                self._end_passage()
            self.define(element)

    def _read_timed(self, event: Event) -> None:
        element = event.element
        timed = _timed(element)
        if not _is_grace(element):
            self.value = timed.get("dur", self.value)
        placed = [(note, place, tied) for note, tied in event.notes if (place := self._place(note))]
        if self.value in SHAPES:
            self.passage.append(self._figure(event, tuple(self._pitch(n, place) for n, place, _ in placed)))
            return
        self._end_passage()
        length = _length(event, self.value)
        for note, place, tied in placed:
            pitch = self.held.get((place, self.time)) or self._pitch(note, place)
            self.writer.add(self.time, length, pitch, tied)
            if tied:
                self.held[place, self.time + length] = pitch
        self.time += length

    def _figure(self, event: Event, pitches: tuple[int, ...]) -> Figure:
        element = event.element
        figure = Figure(SHAPES.index(self.value), self.mensuration, pitches, factor=event.ratio)
        quality = element.get("dur.quality")
        if quality or "num" in element.attrib:
            usual = self.mensuration.division(figure.shape)
            figure.division = {"perfecta": 3, "imperfecta": 2}.get(quality or "", usual)
            if not quality or quality in ("altera", "duplex"):
                figure.factor *= 2 if quality else tuplet_ratio(element)
        elif element.get("dots", "0") != "0":
            figure.division = 3
        elif element.get("colored") == "true" and self.mensuration.division(figure.shape) == 3:
            figure.division = 2
        for dot in element.findall("dot"):
            _add_dot(figure, dot)
        return figure

    def _end_passage(self) -> None:
        self.time, self.passage = write_passage(self.writer, self.time, self.passage), []

    def _repeat(self, length: Fraction) -> None:
        """Play the latest stretch of this length again."""
        start = self.time - length
        recent = takewhile(lambda note: note.onset > start - self.metre.length, reversed(self.writer.notes))
        for note in reversed([note for note in dict.fromkeys(recent) if start <= note.onset < self.time]):
            self.writer.add(note.onset + length, note.duration, note.pitch)
        self.time += length

    def _place(self, element: Element) -> Place | None:
        step = element.get("pname") or element.get("ploc")
        if step:
            self.octave = element.get("oct.ges") or element.get("oct") or element.get("oloc") or self.octave
            return step.upper(), int(self.octave)
        if "loc" not in element.attrib:
            return None
        octaves, steps = divmod(self.bottom_line + int(element.attrib["loc"]), 7)
        return STEPS[steps], octaves

    def _pitch(self, note: Element, place: Place) -> int:
        signs = {name: value for part in (note, *note.iter("accid")) for name, value in part.attrib.items()}
        written = ACCIDENTALS.get(signs.get("accid", ""), self.loose_accidentals.pop(place, None))
        alteration = signature_alterations(self.signature)[place[0]]
        if self.value in SHAPES:
            alteration = mensural_alteration(written, alteration)
        else:
            in_bar = self.accidentals.setdefault(place, {})
            if written is not None:
                in_bar[self.time] = written
            # Layers are read one after another, so some of these accidentals may be yet to come.
            if earlier := [time for time in in_bar if time <= self.time]:
                alteration = in_bar[max(earlier)]
        return (
            midi_pitch(*place, ACCIDENTALS.get(signs.get("accid.ges", ""), alteration)) + self.transposition
        )


def _timed(element: Element) -> Element:
    """The element that gives the length: this one or, for some chords, one of their notes."""
    return next((inner for inner in element.iter() if "dur" in inner.attrib), element)


def _is_grace(element: Element) -> bool:
    return "grace" in element.attrib or "grace" in _timed(element).attrib


def _length(event: Event, value: str) -> Fraction:
    """The length of an event in common notation, whose plain note value is `value`."""
    if _is_grace(event.element):
        return Fraction(0)
    timed = _timed(event.element)
    dots = int(event.element.get("dots") or timed.get("dots") or len(timed.findall("dot")))
    plain = {"long": Fraction(16), "breve": Fraction(8)}.get(value) or Fraction(4, int(value))
    return event.ratio * dotted(plain, dots)


def _open_space(layer: list[Event], metre: Metre) -> Fraction:
    """Spaces of no stated length share what the rest of their layer leaves of the bar."""
    count = sum(event.element.tag == "space" and "dur" not in event.element.attrib for event in layer)
    if not count:
        return Fraction(0)
    values = [(event, _timed(event.element).get("dur")) for event in layer if event.element.tag in TIMED]
    filled = sum(_length(event, value) for event, value in values if value and value not in SHAPES)
    return max(metre.length - filled, Fraction(0)) / count


def _has_open_length(element: Element) -> bool:
    return element.tag in ("mRest", "mSpace", "rest", "space") and "dur" not in element.attrib


def _add_dot(figure: Figure, dot: Element) -> None:
    figure.dotted, figure.divides = True, dot.get("form") == "div"
    if dot.get("form") == "aug":
        figure.division = figure.division or 3


def _repeated_length(sign: Element, metre: Metre) -> Fraction:
    if sign.tag == "beatRpt":
        return Fraction(float(sign.get("beatdef", 1))) * Fraction(4, metre.unit)
    bars: dict[str, Fraction | int] = {
        "halfmRpt": Fraction(1, 2),
        "mRpt2": 2,
        "multiRpt": int(sign.get("num", 1)),
    }
    return metre.length * bars.get(sign.tag, 1)
