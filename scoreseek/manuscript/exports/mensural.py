"""Events as the elements of a mensural MEI layer. Each keeps its token as its label.

What is drawn goes into the elements, and what the interpreter made of it into their attributes, so that
another program hears the same music without working it out again.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element

from scoreseek.notation.interpreter import Event
from scoreseek.notation.ligatures import ligatures
from scoreseek.notation.mensuration import LEVELS, Mensuration
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.symbols import (
    Accidental,
    BarLine,
    Clef,
    Custos,
    Digit,
    Dot,
    MensurationSign,
    NoteSymbol,
    Rest,
    Value,
)

ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
_BAR_LINES = {"double": "dbl", "repeat": "rptboth"}
_CLEF_STEPS = range(0, 9, 2)  # MEI has no clefs but those on a line of the staff
_ONE = Fraction(1)
_OCTAVES = range(10)


class Layers:
    """Writes the staves of one page, in order."""

    def __init__(self, events: Sequence[Event]) -> None:
        """`events` are those of the whole page."""
        self.begin_voice()
        self._has_accidentals = any(
            isinstance(event.symbol, Accidental) or (event.pitch and event.pitch.alteration)
            for event in events
        )

    def begin_voice(self) -> None:
        self._has_clef = False
        self._mensuration: Mensuration | None = None

    def elements(self, events: Sequence[Event], tokens: Sequence[str], zones: Sequence[str]) -> list[Element]:
        layer = []
        for event, token, zone in zip(events, tokens, zones, strict=True):
            tag, attributes = self._element(event)
            layer.append(Element(tag, attributes, label=token, facs=zone))
        event_of = dict(zip(layer, events, strict=True))
        for members in reversed(list(ligatures([event.symbol for event in events]))):
            inside = slice(members[0], members[-1] + 1)
            if len(members) > 1 and all(element.tag != "annot" for element in layer[inside]):
                ligature = Element("ligature")
                ligature.extend(layer[inside])
                layer[inside], event_of[ligature] = [ligature], events[members[0]]
        return [it for element in layer for it in self._with_mensuration(element, event_of[element])]

    def _with_mensuration(self, element: Element, event: Event) -> Iterator[Element]:
        """Scoring up may change the mensuration where no sign is written. That gets a sign with no letter."""
        told, now, is_sign = self._mensuration, event.mensuration, element.tag == "mensur"
        if is_sign or event.length:
            self._mensuration = now
        unwritten = (
            told and event.length and (told.divisions, told.proportion) != (now.divisions, now.proportion)
        )
        if is_sign or unwritten:
            yield element if is_sign else Element("mensur", divisions(now))
            if now.proportion != 1:
                yield Element("proport", ratio(now.proportion))
        if not is_sign:
            yield element

    def _element(self, event: Event) -> tuple[str, dict[str, str]]:
        match event.symbol:
            case NoteSymbol(step):
                assert event.pitch
                accidental = (
                    {"accid.ges": ACCIDENTALS[event.pitch.alteration]} if self._has_accidentals else {}
                )
                return "note", _length(event) | self._place(event.pitch, step) | accidental
            case Rest(step):
                return "rest", _length(event) | {"loc": str(step)}
            case Clef(letter, step):
                self._has_clef = step in _CLEF_STEPS
                if self._has_clef:
                    return "clef", {"shape": letter, "line": str(step // 2 + 1)}
            case Accidental(step, alteration):
                return "accid", {"accid": ACCIDENTALS[alteration], "loc": str(step)}
            case MensurationSign() as sign:
                return "mensur", _sign(sign) | divisions(event.mensuration)
            case Digit(number):
                return "mensur", {"num": str(number)} | divisions(event.mensuration)
            case Dot(step):
                return "dot", {"loc": str(step)}
            case Custos(step):
                return "custos", self._place(event.pitch, step)
            case BarLine(kind):
                return "barLine", {"form": _BAR_LINES[kind]} if kind in _BAR_LINES else {}
        return "annot", {}

    def _place(self, pitch: Pitch | None, step: int) -> dict[str, str]:
        """With no clef to draw it by, a pitch also needs its place on the staff."""
        if pitch is None or pitch.octave not in _OCTAVES:
            return {"loc": str(step)}
        named = {"pname": pitch.letter.lower(), "oct": str(pitch.octave)}
        return named if self._has_clef else named | {"loc": str(step)}


def divisions(mensuration: Mensuration) -> dict[str, str]:
    return dict(zip(LEVELS, map(str, mensuration.divisions), strict=True))


def ratio(factor: Fraction, prefix: str = "") -> dict[str, str]:
    """A factor on lengths, as `num` notes in the time of `numbase`."""
    return {f"{prefix}num": str(factor.denominator), f"{prefix}numbase": str(factor.numerator)}


def _sign(sign: MensurationSign) -> dict[str, str]:
    marks = {"dot": sign.dot and "true", "slash": sign.stroke and "1", "orient": sign.reversed and "reversed"}
    return {
        name: mark for name, mark in {"sign": sign.letter, "num": sign.z and "3", **marks}.items() if mark
    }


def _length(event: Event) -> dict[str, str]:
    """A length that the context could change is stated, even where it is the regular one."""
    figure, mensuration = event.figure, event.mensuration
    in_chant = event.symbol.value if isinstance(event.symbol, Rest) else Value.BREVIS
    value = figure.value if figure else in_chant
    attributes = {"dur": value.word} | ({"colored": "true"} if figure and figure.coloured else {})
    regular = mensuration.length(value)
    unchanged = event.length == regular and mensuration.proportion == 1
    factor = _ONE if unchanged else event.length / mensuration.proportion / regular
    in_perfection = bool(mensuration.perfect) and value <= mensuration.perfect[-1] + 1
    if factor != 1 or in_perfection or (figure and (figure.dotted or figure.coloured)):
        attributes |= ratio(factor)
    if figure and not figure.rest and mensuration.division(value) == 3:
        attributes |= {"dur.quality": "perfecta" if factor == 1 else "imperfecta"}
    if figure and factor == 2:
        attributes |= {"dur.quality": "altera"}
    return attributes
