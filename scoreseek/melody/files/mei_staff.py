"""One staff of an MEI encoding: its signs, and the pitches and lengths of what its layers hold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile
from xml.etree.ElementTree import Element

from scoreseek.melody.files.markup import text_of
from scoreseek.melody.files.mei_mensural import LONG_RESTS, dot_of, stated_length, time_signs
from scoreseek.melody.files.mensural import MensuralVoice
from scoreseek.melody.files.writer import (
    Place,
    VoiceWriter,
    dotted,
    metre_of,
    modal_key,
    sounding,
    summed,
    transposed_signature,
)
from scoreseek.notation.pitch import LETTERS, Pitch, signature_alterations
from scoreseek.notation.symbols import (
    CLEF_DEGREES,
    VALUES,
    Accidental,
    BarLine,
    Clef,
    Ink,
    NoteSymbol,
    Rest,
    Signature,
)
from scoreseek.notation.work import Metre

TIMED = ("note", "nc", "chord", "rest", "space")
ACCIDENTALS = {"s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "n": 0, "ns": 1, "nf": -1}
SIGN_PREFIXES = {"meterSig": "meter.", "keySig": "key.", "clef": "clef.", "mensur": "", "proport": "proport."}


@dataclass(frozen=True)
class Event:
    """An element of a layer."""

    element: Element
    ratio: Fraction  # on its length, from the tuplets around it
    notes: list[tuple[Element, bool]]  # each with whether it is tied on


class Staff:
    def __init__(self, time: Fraction, lengths_stated: bool) -> None:
        self.writer = VoiceWriter()
        self.time = time
        self.stated_end = time  # of the layers that give the length of everything in them
        self.tempo = 0.0
        self.signature = self.transposition = 0
        self.clef = Clef("G", 2)
        self.value, self.octave = "4", "4"  # of the latest note, for the next if it has none
        self.defaults: dict[str, str] = {}  # which go before those
        self.tie_onsets: list[float] = []  # of the ties in this bar that name no note
        self.open_space = Fraction(0)  # how long a space of no stated length is in this layer
        self.accidentals: dict[Place, dict[Fraction, int]] = {}  # met in this bar, by their times
        self.held: dict[tuple[Place, Fraction], Pitch] = {}  # pitches tied into a note at that time
        self.mensural = MensuralVoice(lengths_stated)
        self.mensural.add(self.clef)

    @property
    def metre(self) -> Metre:
        return self.writer.measures[-1].metre or Metre(4, 4)

    def bar_line(self, opens_section: bool = False) -> None:
        if self.mensural.waiting:
            self.mensural.add(BarLine())
            self.end_passage()
        self.writer.bar_line(self.time, opens_section)

    def end_passage(self) -> None:
        """Give the mensural notes that wait their lengths."""
        if self.mensural.waiting:
            self.time = self.mensural.write(self.writer, self.time, self._sounding)
            self.stated_end = max(self.stated_end, self.time)

    def tie_at(self, beat: float) -> None:
        """Tie on the notes at a beat, counted from 1, of the bar that is about to be read."""
        self.tie_onsets.append(self.time + (beat - 1) * 4 / self.metre.unit)

    def define(self, element: Element) -> None:
        """Apply a definition. Its facts are attributes, like meter.count, or children, like <meterSig>."""
        own = {} if element.tag == "proport" else element.attrib
        facts = {name.removeprefix("mensur."): value for name, value in own.items()}
        for sign in (element, *element):
            if sign.tag in SIGN_PREFIXES:
                facts |= {SIGN_PREFIXES[sign.tag] + name: value for name, value in sign.attrib.items()}
        if element.tag == "staffDef":
            labels = map(text_of, element.findall("label"))
            self.writer.name = self.writer.name or facts.get("label") or next(labels, "")
            self.writer.unmeasured |= facts.get("notationtype", "").startswith("neume")
        self.tempo = self.tempo or float(facts.get("midi.bpm") or facts.get("mm") or 0)
        self.defaults |= {
            name: facts[f"{name}.default"] for name in ("dur", "oct") if f"{name}.default" in facts
        }
        self.value = facts.get("dur.default", self.value)
        self.transposition = int(facts.get("trans.semi", self.transposition))
        if facts.get("clef.shape") in CLEF_DEGREES:
            self.clef = Clef(facts["clef.shape"], 2 * (int(facts.get("clef.line", 1)) - 1))
            self.mensural.add(self.clef, *[Signature(self.signature)] * bool(self.signature))
        self._define_key(element, facts)
        self._define_time(facts)

    def read_layers(self, layers: Iterable[list[Event]]) -> None:
        """The mensural notes of a lone layer are left waiting, since the next section may go on with them."""
        layers = list(layers)
        if len(layers) > 1:
            self.end_passage()
        start = end = self.time
        for layer in layers:
            self.time, self.open_space = start, _open_space(layer, self.metre)
            for event in layer:
                self._read_event(event)
            if len(layers) > 1:
                self.end_passage()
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
        self.mensural.add(Signature(self.signature))
        sharps = transposed_signature(self.signature, self.transposition)
        if not self.mensural.waiting:
            self.writer.set_key(sharps, modal_key(sharps, facts.get("key.mode", "")))

    def _define_time(self, facts: dict[str, str]) -> None:
        if "meter.count" in facts and "meter.unit" in facts:
            self.writer.set_metre(self.time, metre_of(summed(facts["meter.count"]), int(facts["meter.unit"])))
        elif metre := {"common": Metre(4, 4), "cut": Metre(2, 2)}.get(facts.get("meter.sym", "")):
            self.writer.set_metre(self.time, metre)
        self.mensural.add(*time_signs(facts))

    def _read_event(self, event: Event) -> None:
        element = event.element
        if element.tag == "space" and (self.mensural.waiting or self.value in VALUES):
            return  # in mensural notation it only aligns the staves
        if element.tag == "space" and "dur" not in element.attrib:
            self.time += self.open_space
        elif element.tag in TIMED:
            self._read_timed(event)
        elif element.tag == "dot" and self.mensural.waiting:
            self.mensural.add(dot_of(element))
        elif element.tag == "accid" and (place := self._place(element)):
            self.mensural.add(Accidental(self._step(place), ACCIDENTALS.get(element.get("accid", ""), 0)))
        elif element.tag in ("mRest", "mSpace", "multiRest"):
            self.time += self.metre.length * int(element.get("num", 1))
        elif element.tag.endswith(("Rpt", "Rpt2")):
            self._repeat(_repeated_length(element, self.metre))
        elif element.tag == "barLine":
            self.accidentals.clear()
            if element.get("form") != "invis" and element.get("visible") != "false":
                self.bar_line()
        elif element.tag in SIGN_PREFIXES:
            if element.tag == "meterSig":
                self.end_passage()
            self.define(element)

    def _read_timed(self, event: Event) -> None:
        element = event.element
        timed = _timed(element)
        if not _is_grace(element):
            value = timed.get("dur") or self.defaults.get("dur", self.value)
            self.value = "longa" if value in LONG_RESTS else value
        placed = [(note, place, tied) for note, tied in event.notes if (place := self._place(note))]
        placed = [entry for entry in placed if _is_in_tune(entry[0]) and _is_in_tune(element)]
        if self.value in VALUES:
            self._read_mensural(event, [(note, place) for note, place, _ in placed])
            return
        self.end_passage()
        length = _length(event, self.value)
        tied_by_beat = any(abs(onset - self.time) < 0.02 for onset in self.tie_onsets)
        for note, place, tied in placed:
            pitch = self.held.get((place, self.time)) or self._pitch(note, place)
            self.writer.add(self.time, length, pitch, tied or tied_by_beat)
            if tied or tied_by_beat:
                self.held[place, self.time + length] = pitch
        self.writer.sing(self.time, _syllable(element))
        self.writer.unmeasured |= element.tag == "nc"
        self.time += length

    def _read_mensural(self, event: Event, placed: list[tuple[Element, Place]]) -> None:
        element, value = event.element, VALUES[self.value]
        stated = stated_length(element, event.ratio)
        ink = Ink.COLOURED if element.get("colored") == "true" else Ink.PLAIN
        notes = []
        for note, place in placed:
            written, sounded = _accidentals(note)
            step = self._step(place)
            notes.append(NoteSymbol(step, value, ink, accidental=written, alteration=sounded, stated=stated))
        self.mensural.add_timed(notes[0] if notes else Rest(0, value, stated), *notes[1:])
        self.mensural.sing(_syllable(element))
        self.mensural.add(*map(dot_of, element.findall("dot")))

    def _repeat(self, length: Fraction) -> None:
        """Play the latest stretch of this length again."""
        start = self.time - length
        recent = takewhile(lambda note: note.onset > start - self.metre.length, reversed(self.writer.notes))
        for note in reversed([note for note in dict.fromkeys(recent) if start <= note.onset < self.time]):
            self.writer.add(note.onset + length, note.duration, note.spelling or Pitch.spelled(note.pitch))
        self.time += length

    def _place(self, element: Element) -> Place | None:
        step = element.get("pname") or element.get("ploc")
        if step:
            written = element.get("oct.ges") or element.get("oct") or element.get("oloc")
            self.octave = written or self.defaults.get("oct", self.octave)
            return step.upper(), int(self.octave)
        if "loc" not in element.attrib:
            return None
        octaves, steps = divmod(self.clef.bottom_line + int(element.attrib["loc"]), 7)
        return LETTERS[steps], octaves

    def _step(self, place: Place) -> int:
        return Pitch.of(*place).degree - self.clef.bottom_line

    def _pitch(self, note: Element, place: Place) -> Pitch:
        """Of a note in common notation."""
        written, sounded = _accidentals(note)
        alteration = signature_alterations(self.signature)[place[0]]
        in_bar = self.accidentals.setdefault(place, {})
        if written is not None:
            in_bar[self.time] = written
        # Layers are read one after another, so some of these accidentals may be yet to come.
        if earlier := [time for time in in_bar if time <= self.time]:
            alteration = in_bar[max(earlier)]
        return self._sounding(Pitch.of(*place, alteration if sounded is None else sounded))

    def _sounding(self, written: Pitch) -> Pitch:
        return sounding(written, self.signature, self.transposition)


def _accidentals(note: Element) -> tuple[int | None, int | None]:
    """The written one and the sounding one, where given."""
    signs = {name: value for part in (note, *note.iter("accid")) for name, value in part.attrib.items()}
    return ACCIDENTALS.get(signs.get("accid", "")), ACCIDENTALS.get(signs.get("accid.ges", ""))


def _is_in_tune(element: Element) -> bool:
    """Hidden notes only space or play the score, and slashes only mark rhythm."""
    return element.get("visible") != "false" and element.get("head.shape") != "slash"


def _syllable(element: Element) -> str:
    """That of the first verse."""
    holder = next(element.iter("verse"), element)
    syllable = next(holder.iter("syl"), None) if holder.get("n", "1") == "1" or holder is element else None
    if syllable is None:
        return element.get("syl", "")
    goes_on = syllable.get("wordpos") in ("i", "m") or syllable.get("con") == "d"
    return text_of(syllable).removesuffix("-") + "-" if goes_on else text_of(syllable)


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
    filled = sum(_length(event, value) for event, value in values if value and value not in VALUES)
    return max(metre.length - filled, Fraction(0)) / count


def _has_open_length(element: Element) -> bool:
    return element.tag in ("mRest", "mSpace", "rest", "space") and "dur" not in element.attrib


def _repeated_length(sign: Element, metre: Metre) -> Fraction:
    if sign.tag == "beatRpt":
        return Fraction(float(sign.get("beatdef", 1))) * Fraction(4, metre.unit)
    bars: dict[str, Fraction | int] = {
        "halfmRpt": Fraction(1, 2),
        "mRpt2": 2,
        "multiRpt": int(sign.get("num", 1)),
    }
    return metre.length * bars.get(sign.tag, 1)
