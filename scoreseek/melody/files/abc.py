"""ABC notation: tunebooks and typed tunes."""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from scoreseek.errors import InputError
from scoreseek.melody.files.notation import (
    FIFTHS,
    MODE_SHARPS,
    PartWriter,
    metre_of,
    midi_pitch,
    modal_key,
    signature_alterations,
    written_piece,
)
from scoreseek.melody.model import Metre
from scoreseek.melody.piece import Piece

FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
NOTE = r"(?P<accidental>\^\^|__|[\^_=])?(?P<step>[A-Ga-g])(?P<octave>[,']*)(?P<length>[\d/]*)"
CHORD_NOTE = re.compile(NOTE + r"(?P<tie>-?)")
TOKEN = re.compile(
    rf"""(?P<note>{NOTE})
    |(?P<ignored>"[^"]*"|![^!|\s]*!|[\s.~H-WYh-wy)`\\$!#*;?@]|\[\d[\d,-]*|\((?!\d)|\+[a-z][a-z.()]*\+)
    |\[(?P<field>[A-Za-z]:[^\]]*)\]
    |(?P<bar>(?:\[\||::|:*\|)[|:]*\]?|:+)(?:\d[\d,-]*)?
    |[\[+](?P<chord>[^\[\]|+]*)[\]+](?P<chord_length>[\d/]*)
    |(?P<rest>[zxZX])(?P<rest_length>[\d/]*)
    |\((?P<tuplet>\d+(?::\d*){{0,2}})
    |\{{(?P<grace>[^}}]*)\}}
    |(?P<broken>>{{1,3}}|<{{1,3}})|(?P<tie>-)|(?P<overlay>&)""",
    re.VERBOSE,
)
KEY = re.compile(r"([A-Ga-g])([#b]?)\s*(maj|ion|min|aeo|mix|dor|phr|lyd|loc|m\b|exp)?[a-z]*(?![\w=])", re.I)
ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
ACCENTS = {"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", '"': "\u0308", "c": "\u0327"}
ESCAPE = re.compile(r"""\\([`'^~"c])([A-Za-z])""")

Lines = list[tuple[int, str]]  # each with its number in the file


def split_tunebook(text: str) -> Iterator[tuple[str, Lines]]:
    """Each tune's name for messages, and its lines, led by the defaults at the top of the book."""
    tunes: list[Lines] = [[]]
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.strip()
        if line.startswith("X:"):
            tunes.append([])
        tunes[-1].append((number, line))
    if len(tunes) == 1:
        yield "", tunes[0]
    defaults = [(number, line) for number, line in tunes[0] if line.startswith(("L:", "M:", "%%"))]
    for tune in tunes[1:]:
        title = next((f" ({line[2:].strip()})" for _, line in tune if line.startswith("T:")), "")
        yield f"tune {tune[0][1][2:].strip()}{title}", defaults + tune


def read_tune(lines: Lines) -> Piece:
    tune = Tune()
    after_gap = in_text = False
    for number, raw in lines:
        try:
            line = re.sub(r"(?<!\\)%.*", "", raw)
            if not raw:
                after_gap = any(voice.time or voice.waiting for voice in tune.voices.values())
            elif raw.startswith("%%"):
                in_text = raw.startswith("%%begin") or (in_text and not raw.startswith("%%end"))
                tune.read_directive(raw[2:])
            elif in_text:
                continue
            elif FIELD.match(line):
                tune.read_field(line)
            elif line and (not after_gap or "|" in line):  # prose may follow a tune's blank line
                after_gap = False
                tune.read_music(line)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from error
    return tune.piece()


@dataclass
class Voice:
    """One voice, and all that affects how its next note is read."""

    unit: Fraction | None = None  # the length of a plain letter, in quarter notes
    metre: Metre | None = None
    signature: dict[str, int] = field(default_factory=dict)
    writer: PartWriter = field(default_factory=PartWriter)
    time: Fraction = Fraction(0)
    accidentals: dict[object, int] = field(default_factory=dict)  # met in this bar
    held: dict[tuple[str, int], int] = field(default_factory=dict)  # pitches tied into the next note
    # The latest note, chord or rest waits here, since a tie or broken rhythm after it changes it.
    waiting: dict[tuple[str, int], int] = field(default_factory=dict)
    waiting_length: Fraction = Fraction(0)
    stretch: Fraction | None = None  # of the second note of a broken rhythm
    tuplet_ratio: Fraction = Fraction(1)
    tuplet_notes: int = 0

    def begin(self, pitches: dict[tuple[str, int], int], length: Fraction) -> None:
        self.flush()
        if self.tuplet_notes:
            length, self.tuplet_notes = length * self.tuplet_ratio, self.tuplet_notes - 1
        if self.stretch:
            length, self.stretch = length * self.stretch, None
        self.waiting, self.waiting_length, self.held = pitches, length, {}

    def flush(self) -> None:
        if self.waiting_length:
            for place, pitch in self.waiting.items():
                self.writer.add(self.time, self.waiting_length, pitch, place in self.held)
            self.time += self.waiting_length
            self.waiting_length = Fraction(0)

    def tie(self) -> None:
        self.held = dict(self.waiting)
        if not self.waiting_length:  # the tie is written after the bar line
            for pitch in self.held.values():
                self.writer.tie(pitch)


class Tune:
    def __init__(self) -> None:
        self.title = ""
        self.tempo: float | None = None
        self.header = self.voice = Voice()
        self.voices: dict[str, Voice] = {}
        self.in_body = False
        self.accidental_scope = "pitch"

    def piece(self) -> Piece:
        for voice in self.voices.values():
            voice.flush()
            voice.writer.bar_line(voice.time)
        return written_piece(self.title, [voice.writer for voice in self.voices.values()], self.tempo)

    def read_directive(self, directive: str) -> None:
        if directive.startswith("propagate-accidentals"):
            self.accidental_scope = directive.split()[-1]

    def read_field(self, line: str) -> None:
        name, value = line[0], line[2:].strip()
        if name == "T":
            self.title = self.title or _plain_text(value)
        elif name == "Q":
            self.tempo = self.tempo or _tempo(value)
        elif name == "V" and value:
            self._select_voice(value)
        elif name in "KLM":
            # Before the music starts, these fields hold for every voice.
            for voice in [self.voice] if self.in_body else [self.header, *self.voices.values()]:
                _set_field(voice, name, value)
            if name == "K" and not self.in_body:
                self.voice = next(iter(self.voices.values()), self.header)

    def read_music(self, line: str) -> None:
        if self.voice is self.header:
            self._select_voice("1")
        self.in_body = True
        position = 0
        while position < len(line):
            token = TOKEN.match(line, position)
            if not token:
                raise InputError(f"“{line[position : position + 8]}” is not ABC, or lacks its closing sign")
            position = token.end()
            if not token["ignored"]:
                self._read_token(token, self.voice)

    def _select_voice(self, value: str) -> None:
        identifier = value.split()[0]
        if identifier not in self.voices:
            name = re.search(r'\b(?:name|nm)="([^"]*)"', value)
            writer = PartWriter(name[1] if name else "")
            writer.set_key(self.header.writer.signature, self.header.writer.key)
            writer.set_metre(Fraction(0), self.header.metre)
            self.voices[identifier] = Voice(
                self.header.unit, self.header.metre, self.header.signature, writer
            )
        self.voice = self.voices[identifier]
        self.in_body = self.in_body or bool(self.header.signature)

    def _read_token(self, token: re.Match[str], voice: Voice) -> None:
        if voice.unit is None:
            voice.unit = Fraction(1, 4) if voice.metre and voice.metre.length < 3 else Fraction(1, 2)
        if token["note"]:
            voice.begin(dict([self._pitch(token)]), voice.unit * _multiple(token["length"]))
        elif token["bar"]:
            voice.flush()
            voice.writer.bar_line(voice.time, opens_section=token["bar"] != "|")
            voice.accidentals.clear()
        elif token["field"]:
            self.read_field(token["field"])
        elif token["chord"] and (
            notes := list(CHORD_NOTE.finditer(re.sub(r'".*?"|!.*?!', "", token["chord"])))
        ):
            pitches = [self._pitch(note) for note in notes]
            voice.begin(
                dict(pitches), voice.unit * _multiple(notes[0]["length"]) * _multiple(token["chord_length"])
            )
            voice.held = dict(pitch for pitch, note in zip(pitches, notes, strict=True) if note["tie"])
        elif token["rest"]:
            bar = voice.metre.length if voice.metre else Fraction(4)
            voice.begin(
                {}, (bar if token["rest"].isupper() else voice.unit) * _multiple(token["rest_length"])
            )
        elif token["tuplet"]:
            _start_tuplet(voice, token["tuplet"])
        elif token["grace"]:
            voice.writer.grace_notes += len(CHORD_NOTE.findall(token["grace"]))
        elif token["broken"]:
            short = Fraction(1, 2 ** len(token["broken"]))
            first, voice.stretch = (2 - short, short) if ">" in token["broken"] else (short, 2 - short)
            voice.waiting_length *= first
        elif token["tie"]:
            voice.tie()
        elif token["overlay"]:
            voice.flush()
            voice.time = voice.writer.measures[-1].start

    def _pitch(self, note: re.Match[str]) -> tuple[tuple[str, int], int]:
        """The note's place on the staff as (step, octave), and its MIDI number."""
        voice, step = self.voice, note["step"].upper()
        place = step, 4 + note["step"].islower() + note["octave"].count("'") - note["octave"].count(",")
        scope = step if self.accidental_scope == "pitch" else place
        if note["accidental"]:
            alteration = ACCIDENTALS[note["accidental"]]
            if self.accidental_scope != "not":
                voice.accidentals[scope] = alteration
        elif place in voice.held:
            return place, voice.held[place]
        else:
            alteration = voice.accidentals.get(scope, voice.signature.get(step, 0))
        return place, midi_pitch(*place, alteration)


def _set_field(voice: Voice, name: str, value: str) -> None:
    if name == "K":
        _set_key(voice, value)
    elif name == "M":
        voice.flush()
        voice.metre = _metre(value)
        voice.writer.set_metre(voice.time, voice.metre)
    elif unit := re.match(r"\d+(/\d+)?", value.replace(" ", "")):
        voice.unit = 4 * _multiple(unit[0])
    else:
        raise InputError(f"“L:{value}” is not a note length")


def _set_key(voice: Voice, value: str) -> None:
    key = KEY.match(value)
    if value.startswith(("HP", "Hp")):  # the Highland pipes' scale
        voice.signature = signature_alterations(2)
    elif key and not value.lower().startswith(("bass", "alto", "clef")):
        step, alteration = key[1].upper(), {"#": 1, "b": -1}.get(key[2].lower(), 0)
        mode = {"": "maj", "m": "min"}.get((key[3] or "").lower()) or key[3].lower()
        sharps = FIFTHS.index(step) - 1 + 7 * alteration + MODE_SHARPS.get(mode, 0)
        voice.signature = signature_alterations(0 if mode == "exp" else sharps)
        voice.flush()
        voice.writer.set_key(sharps, modal_key(sharps, mode))
    elif not value or value.lower().startswith("none"):
        voice.signature = signature_alterations(0)
    elif not re.match(r"\w+=|treble|bass|alto|tenor|perc|[\^_=]", value):
        raise InputError(f"“K:{value}” is not a key")
    explicit = re.findall(r"(?<!\S)(\^\^|__|[\^_=])([A-Ga-g])\b", value)
    voice.signature = voice.signature | {step.upper(): ACCIDENTALS[sign] for sign, step in explicit}


def _metre(value: str) -> Metre | None:
    if written := re.match(r"\(?([\d+]+)\)?/(\d+)", value.replace(" ", "")):
        return metre_of(sum(map(int, re.findall(r"\d+", written[1]))), int(written[2]))
    return {"C": Metre(4, 4), "C|": Metre(2, 2)}.get(value.upper())


def _plain_text(value: str) -> str:
    """Text with ABC's escapes, such as \\"o and &ouml;, made into letters."""
    accented = ESCAPE.sub(lambda escape: escape[2] + ACCENTS[escape[1]], value.replace("\\ss", "ß"))
    return unicodedata.normalize("NFC", html.unescape(accented).replace("\\", ""))


def _tempo(value: str) -> float | None:
    written = re.search(r"(\d+)/([1-9]\d*)\s*=\s*(\d+)", value)
    return 4 * int(written[1]) / int(written[2]) * int(written[3]) if written else None


def _start_tuplet(voice: Voice, written: str) -> None:
    """`written` is p:q:r, for p notes in the time of q, over the next r notes."""
    count, time, notes = (int(number or 0) for number in f"{written}::".split(":")[:3])
    if not count:
        raise InputError("a tuplet has no notes")
    compound = voice.metre and voice.metre.beats in (6, 9, 12)
    usual = 3 if count in (2, 4, 8) or (compound and count not in (3, 6)) else 2
    voice.tuplet_ratio, voice.tuplet_notes = Fraction(time or usual, count), notes or count


@lru_cache(maxsize=256)
def _multiple(written: str) -> Fraction:
    """The value of a length such as "", "3", "/", "//" or "3/2"."""
    numerator, *divisors = written.split("/")
    if len(written) > 12 or any(number and not int(number) for number in (numerator, *divisors)):
        raise InputError(f"“{written[:12]}” is not a note length")
    value = Fraction(int(numerator or 1))
    for divisor in divisors:
        value /= int(divisor or 2)
    return value
