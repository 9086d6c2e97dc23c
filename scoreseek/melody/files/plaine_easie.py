"""Plaine & Easie code, version 1, as RISM's catalogue uses it for incipits."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import cycle

from scoreseek.errors import InputError
from scoreseek.melody.files.writer import (
    STRAIGHT_QUOTES,
    Place,
    VoiceWriter,
    dotted,
    metre_of,
    written_work,
)
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import MAX_NOTES, Metre, Work

OPENING = re.compile(r"\s*(%[GgCF][-+]\d|[$@'’‘,\d]|\{['’‘,\d])")  # none of which can open ABC
LENGTHS = {code: Fraction(16, 2**halvings) for halvings, code in enumerate("0912486357")}
ACCIDENTALS = {"xx": 2, "x": 1, "n": 0, "b": -1, "bb": -2}
TOKEN = re.compile(
    r"""%(?P<clef>[GgCF][-+]\d)
    |\$(?P<key>(?:[xbn][A-G\[\]]*)*)
    |@(?P<metre>[co][./]*\d*(?:/\d+)?|\d+(?:/\d+)?|)
    |(?P<octave>'+|,+)|(?P<lengths>(?:\d\.*)+)|(?P<accidental>xx|bb|[xbn])|(?P<step>[A-G])
    |(?P<bar>:?//?:?)|=(?P<bars_rest>\d*)|(?:;(?P<count>\d+))?(?P<close>\))
    |(?P<sign>qq|[-+^(gqri!f])|[{}t\s]|[^\x00-\x7f]""",
    re.VERBOSE,
)
KEYED_FIELD = re.compile(r"\s*@(\w+):(.*)")


@dataclass
class Event:
    """A note, chord or rest."""

    length: Fraction
    places: list[tuple[str, int, int | None]] = field(default_factory=list)  # step, octave, accidental
    tied: bool = False


def split_incipits(text: str) -> list[str]:
    """Each incipit on one line. A file has one a line, or @clef: and like fields on lines of their own."""
    lines = [line for line in text.splitlines() if line.strip()]
    fields = [keyed.groups() for keyed in map(KEYED_FIELD.match, lines) if keyed]
    if not fields:
        return lines
    incipits, opening = [], ""
    for name, value in fields:
        if name == "data":
            incipits.append(f"{opening} {value}")
            opening = ""
        elif sign := {"clef": "%", "keysig": "$", "timesig": "@"}.get(name):
            opening += sign + value.strip()
    return incipits


def read_incipit(code: str) -> Work:
    incipit = Incipit()
    # A tilde opens the cataloguer's remark on the incipit's validity.
    code, position = code.partition("~")[0].translate(STRAIGHT_QUOTES).replace('"', "''"), 0
    while position < len(code):
        token = TOKEN.match(code, position)
        if not token:
            raise InputError(f"“{code[position : position + 8]}” is not Plaine & Easie code, version 1")
        incipit.read(token)
        position = token.end()
    incipit.end_bar()
    return written_work([incipit.writer])


class Incipit:
    """Reads a bar at a time, since tuplets and repeat signs act on notes that are already read."""

    def __init__(self) -> None:
        self.writer = VoiceWriter()
        self.time = Fraction(0)
        self.mensural = False
        self.signature: dict[str, int] = {}
        self.octave = 4
        self.lengths = cycle([Fraction(1)])
        self.fresh_length: Fraction | None = None  # written since the last note
        self.accidental: int | None = None
        self.next_note = ""  # "^" joins it to a chord; "g" and "q" make it a grace note
        self.in_graces = False
        self.bar: list[Event] = []
        self.last_bar: list[Event] = []
        self.group: tuple[int, Fraction | None] = (0, None)  # where "(" stood, and the length before it
        self.figure_start: int | None = None
        self.figure: list[Event] = []
        self.held: dict[Place, Pitch] = {}

    def read(self, token: re.Match[str]) -> None:
        if token["step"]:
            self._add_note(token["step"])
        elif token["octave"]:
            self.octave = 3 + len(token["octave"]) if "'" in token["octave"] else 4 - len(token["octave"])
        elif token["lengths"]:
            written = re.findall(r"(\d)(\.*)", token["lengths"])
            lengths = [
                Fraction(1) if (c, d) == ("7", ".") else dotted(LENGTHS[c], len(d)) for c, d in written
            ]
            self.lengths, self.fresh_length = cycle(lengths), lengths[0]
        elif token["accidental"]:
            self.accidental = ACCIDENTALS[token["accidental"]]
        elif token["sign"]:
            self._read_sign(token["sign"])
        elif token["close"]:
            self._close_group(int(token["count"] or 3))
        elif token["bar"]:
            self.end_bar(opens_section=token["bar"] != "/")
        elif token["bars_rest"] is not None:
            metre = self.writer.measures[-1].metre or Metre(4, 4)
            self.bar.append(Event(metre.length * int(token["bars_rest"] or 1)))
        elif token["clef"]:
            self.mensural = "+" in token["clef"]
        elif token["key"] is not None:
            groups = re.findall(r"([xbn])([^xbn]*)", token["key"])
            self.signature = {s: ACCIDENTALS[sign] for sign, steps in groups for s in steps if s.isalpha()}
            self.writer.set_key(signature=sum(self.signature.values()))
        elif token["metre"] is not None:
            self.writer.set_metre(self.time, None if self.mensural else _metre(token["metre"]))

    def end_bar(self, opens_section: bool = False) -> None:
        accidentals: dict[Place, int] = {}
        for event in self.bar:
            pitches = {}
            for step, octave, accidental in event.places:
                place = step, octave
                if accidental is not None and not self.mensural:
                    accidentals[place] = accidental
                usual = accidentals.get(place, self.signature.get(step, 0))
                pitch = Pitch.of(step, octave, usual if accidental is None else accidental)
                pitches[place] = self.held.get(place, pitch)
                self.writer.add(self.time, event.length, pitches[place], event.tied)
            if event.length:  # a tie reaches over a grace note
                self.held = pitches if event.tied else {}
            self.time += event.length
        self.writer.bar_line(self.time, opens_section)
        self.last_bar, self.bar = self.bar or self.last_bar, []

    def _add_note(self, step: str) -> None:
        place = step, self.octave, self.accidental
        if self.next_note == "^" and self.bar:
            self.bar[-1].places.append(place)
        elif self.next_note or self.in_graces:
            self.bar.append(Event(Fraction(0), [place]))
        else:
            self.bar.append(Event(next(self.lengths), [place]))
        self.accidental, self.fresh_length, self.next_note = None, None, ""

    def _read_sign(self, sign: str) -> None:
        if sign == "-":
            self.bar.append(Event(next(self.lengths)))
            self.fresh_length = None
        elif sign == "+" and self.bar:
            self.bar[-1].tied = True
        elif sign in ("^", "g", "q"):
            self.next_note = sign
        elif sign in ("qq", "r"):
            self.in_graces = sign == "qq"
        elif sign == "(":
            self.group = len(self.bar), self.fresh_length
        elif sign == "!" and self.figure_start is None:
            self.figure_start = len(self.bar)
        elif sign == "!":
            self.figure, self.figure_start = self.bar[self.figure_start :], None
        elif sign in ("f", "i"):
            repeated = self.figure if sign == "f" else self.last_bar
            self.bar += [Event(event.length, event.places, event.tied) for event in repeated]
            if len(self.bar) > MAX_NOTES:
                raise InputError(f"a bar has more than {MAX_NOTES:,} notes")

    def _close_group(self, count: int) -> None:
        """Brackets make a fermata of one note, and of more a tuplet, whose length may precede it."""
        start, whole = self.group
        events = [event for event in self.bar[start:] if event.length]
        if len(events) < 2 or count < 2:
            return
        if whole and all(event.length < whole for event in events):
            ratio = whole / sum(event.length for event in events)
        else:
            ratio = Fraction(3, 2) if count == 2 else Fraction(2 ** ((count - 1).bit_length() - 1), count)
        for event in events:
            event.length *= ratio


def _metre(written: str) -> Metre | None:
    if numbers := re.search(r"(\d+)/(\d+)", written):
        return metre_of(int(numbers[1]), int(numbers[2]))
    return {"c": Metre(4, 4), "c/": Metre(2, 2)}.get(written)
