"""One staff of an MEI encoding: its signs, and the pitches and lengths of what its layers hold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import takewhile, zip_longest
from xml.etree.ElementTree import Element

from scoreseek.melody.files.markup import text_of
from scoreseek.melody.files.mensural import PROPORTION_WARNING, SHAPES, Figure, Mensuration, write_passage
from scoreseek.melody.files.notation import (
    Place,
    VoiceWriter,
    dotted,
    mensural_alteration,
    metre_of,
    modal_key,
    sounding,
    summed,
    transposed_signature,
)
from scoreseek.notation.pitch import LETTERS, Pitch, signature_alterations
from scoreseek.notation.work import Metre

TIMED = ("note", "nc", "chord", "rest", "space")
ACCIDENTALS = {"s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "n": 0, "ns": 1, "nf": -1}
CLEF_STEPS = {"G": 32, "C": 28, "F": 24}  # diatonic steps above C0
DIVISIONS = {"maximodus": "modusmaior", "modus": "modusminor", "tempus": "tempus", "prolatio": "prolatio"}
# A mensural note's quality, by its first letters, as MEI has spelled each in several ways.
QUALITY_DIVISIONS, DOUBLING_QUALITIES = {"p": 3, "i": 2}, ("a", "ma", "d")  # altera, maior, duplex
LONG_RESTS = {"2B": 2, "3B": 3}  # in breves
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


def states_lengths(note: Element) -> bool:
    """Whether a mensural note shows that its encoder has worked out imperfection and alteration."""
    if note.get("dur") not in SHAPES:
        return False
    return _quality(note)[:1] not in ("", "p") or tuplet_ratio(note) not in (1, Fraction(3, 2))


class Staff:
    def __init__(self, time: Fraction, lengths_stated: bool) -> None:
        self.lengths_stated = lengths_stated  # so a mensural note that states nothing has its plain length
        self.writer = VoiceWriter()
        self.time = time
        self.stated_end = time  # of the layers that give the length of everything in them
        self.tempo = 0.0
        self.signature = self.transposition = 0
        self.bottom_line = 30  # diatonic steps above C0
        self.mensuration = Mensuration()
        self.value, self.octave = "4", "4"  # of the latest note, for the next if it has none
        self.defaults: dict[str, str] = {}  # which go before those
        self.tie_onsets: list[float] = []  # of the ties in this bar that name no note
        self.open_space = Fraction(0)  # how long a space of no stated length is in this layer
        self.accidentals: dict[Place, dict[Fraction, int]] = {}  # met in this bar, by their times
        self.loose_accidentals: dict[Place, int] = {}  # mensural ones that stand apart from their note
        self.held: dict[tuple[Place, Fraction], Pitch] = {}  # pitches tied into a note at that time
        self.passage: list[Figure] = []  # mensural notes, whose lengths wait on the next ones

    @property
    def metre(self) -> Metre:
        return self.writer.measures[-1].metre or Metre(4, 4)

    def bar_line(self, opens_section: bool = False) -> None:
        self.writer.bar_line(self.time, opens_section)

    def tie_at(self, beat: float) -> None:
        """Tie on the notes at a beat, counted from 1, of the bar that is about to be read."""
        self.tie_onsets.append(self.time + (beat - 1) * 4 / self.metre.unit)

    def define(self, element: Element) -> None:
        """Apply a definition. Its facts are attributes, like meter.count, or children, like <meterSig>."""
        facts = {name.removeprefix("mensur."): value for name, value in element.attrib.items()}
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
            value = timed.get("dur") or self.defaults.get("dur", self.value)
            self.value = "longa" if value in LONG_RESTS else value
        placed = [(note, place, tied) for note, tied in event.notes if (place := self._place(note))]
        placed = [entry for entry in placed if _is_in_tune(entry[0]) and _is_in_tune(element)]
        if self.value in SHAPES:
            self.passage.append(self._figure(event, tuple(self._pitch(n, place) for n, place, _ in placed)))
            return
        self._end_passage()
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

    def _figure(self, event: Event, pitches: tuple[Pitch, ...]) -> Figure:
        element, shape = event.element, SHAPES.index(self.value)
        figure = Figure(shape, self.mensuration, pitches, factor=event.ratio, syllable=_syllable(element))
        quality, usual = _quality(element), self.mensuration.division(shape)
        if "num" in element.attrib:  # the ratio is exact, and a quality beside it only gives its reason
            figure.division, figure.factor = usual, figure.factor * tuplet_ratio(element)
        elif quality:
            figure.division = QUALITY_DIVISIONS.get(quality[0], usual)
            figure.factor *= 2 if quality.startswith(DOUBLING_QUALITIES) else 1
        elif element.get("dur") in LONG_RESTS:
            figure.division = LONG_RESTS[element.attrib["dur"]]
        elif element.get("dots", "0") != "0":
            figure.division = 3
        elif element.get("colored") == "true" and usual == 3:
            figure.division = 2
        for dot in element.findall("dot"):
            _add_dot(figure, dot)
        return figure

    def _end_passage(self) -> None:
        if self.lengths_stated:
            for figure, following in zip_longest(self.passage, self.passage[1:]):
                # A dot that says nothing of itself lengthens its note only if a shorter one makes up for it.
                added = figure.dotted and not figure.divides and following and following.shape > figure.shape
                figure.division = figure.division or (
                    3 if added else figure.mensuration.division(figure.shape)
                )
        self.time, self.passage = write_passage(self.writer, self.time, self.passage), []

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
        octaves, steps = divmod(self.bottom_line + int(element.attrib["loc"]), 7)
        return LETTERS[steps], octaves

    def _pitch(self, note: Element, place: Place) -> Pitch:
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
        pitch = Pitch.of(*place, ACCIDENTALS.get(signs.get("accid.ges", ""), alteration))
        return sounding(pitch, self.signature, self.transposition)


def _quality(note: Element) -> str:
    return note.get("dur.quality") or note.get("quality", "")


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
