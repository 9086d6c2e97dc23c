"""ABC notation: tunebooks and typed tunes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from scoreseek.errors import InputError
from scoreseek.melody.files.abc_fields import ACCIDENTAL, Settings, alteration_of, changed, multiple, tempo_of
from scoreseek.melody.files.abc_text import FIELD_NAMES, plain_text, underlay
from scoreseek.melody.files.writer import (
    MICROTONE_WARNING,
    STRAIGHT_QUOTES,
    Place,
    VoiceWriter,
    modal_key,
    sounding,
    transposed_signature,
    written_work,
)
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import Work
from scoreseek.text import decode

CHARSET = re.compile(rb"(?:I:|%%) *abc-charset +([\w-]+)")
FIELD = re.compile(r"(?![A-Ga-gxz]:[|:])([A-Za-z+]):(.*)")  # but not a note before a repeat sign
COMMENT = re.compile(r"(?<!\\)%.*")
IN_CHORD = re.compile(r'".*?"|!.*?!')  # annotations and decorations
QUOTED = re.compile(r'"[^"]*"|![^!|]*!|\+[^+|]*\+|\[[A-Za-z]:[^\]]*\]')
WORD_LETTER = "[h-tw\xc0-\uffff]"  # words can hardly do without these, and music has no use for them
NOTE = rf"(?P<accidental>{ACCIDENTAL})?(?P<step>[A-Ga-g])(?P<octave>[,']*)(?P<length>[\d/]*)"
CHORD_NOTE = re.compile(NOTE + r"(?P<tie>-?)")
TOKEN = re.compile(
    rf"""(?P<note>{NOTE})
    |(?P<ignored>
        \[?"[^"]*"  # chord symbols and annotations
        |![^!|\s]*! | [.~H-WYh-w]  # decorations
        |!(?=D\.[CS]\.|[^!|"\[]*{WORD_LETTER})[^!|"\[]*!  # with spaces; but a lone ! breaks the line
        |\+(?:f+|(?!(?:[.~(\s^_=]*[A-Ga-g][,'\d/)\s-]*+)++\+)[^+|]+)\+  # +ce+ is a chord
        |\[\d[\d,-]*  # numbered endings
        |\((?!\d) | \)  # slurs
        |y[\d/]* | [\s`\\$!\#*;?@]  # spacing, line breaks and reserved signs
    )
    |\[(?P<field>[A-Za-z]:[^\]]*)\]
    |(?P<bar>(?:\[\||::|:*\|)[|:]*\]?|:+)(?:\d[\d,-]*)?
    |[\[+](?P<chord>[^\[\]|+]*)[\]+](?P<chord_length>[\d/]*)
    |(?P<rest>[zxZX])(?P<rest_length>[\d/]*)
    |\((?P<tuplet>\d+(?::\d*){{0,2}})
    |\{{(?P<grace>[^}}]*)\}}
    |(?P<broken>>{{1,3}}|<{{1,3}})|(?P<tie>-)|(?P<overlay>&)""",
    re.VERBOSE,
)
BOOK_FIELDS = ("%%", *(f"{letter}:" for letter in "ABCDFGHILMNORSZ"))  # may be given once for all tunes

Lines = list[tuple[int, str]]  # each with its number in the file


def decode_tunebook(data: bytes) -> str:
    declared = CHARSET.search(data) if b"abc-charset" in data else None
    return decode(data, declared[1].decode() if declared else "utf-8")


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
    defaults = [(number, line) for number, line in tunes[0] if line.startswith(BOOK_FIELDS)]
    for tune in tunes[1:]:
        title = next((f" ({plain_text(line[2:].strip())})" for _, line in tune if line.startswith("T:")), "")
        yield f"tune {tune[0][1][2:].strip()}{title}", defaults + tune


def read_tune(lines: Lines) -> Work:
    tune = Tune()
    for number, line in _without_prose(lines):
        try:
            if line.startswith("%%"):
                tune.read_field("I", line[2:])
            elif header := FIELD.match(line):
                tune.read_field(header[1], header[2].strip())
            elif "|" not in line and _is_prose(line, letters=2):
                tune.warnings.append(f"Line {number} holds words, and is not read as music.")
            else:
                tune.read_music(line if line.isascii() else line.translate(STRAIGHT_QUOTES))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from error
    return tune.piece()


def _without_prose(lines: Lines) -> Iterator[tuple[int, str]]:
    """The directives, fields and music, without comments and the text that may stand among them."""
    # A full header runs from X: to K:, and holds no music. Typed tunes need neither field.
    in_header = all(any(line.startswith(name) for _, line in lines) for name in ("X:", "K:"))
    in_text = has_music = after_gap = False
    for number, raw in lines:
        line = COMMENT.sub("", raw)
        if raw.startswith("%%"):
            in_text = raw.startswith("%%begin") or (in_text and not raw.startswith("%%end"))
            yield number, raw
        elif in_text:
            continue
        elif not raw:
            after_gap = has_music
        elif FIELD.match(line):
            in_header = in_header and not line.startswith("K:")
            yield number, line
        elif after_gap and _is_prose(line):
            return  # an empty line ends a tune, unless plain music goes on after it
        elif in_header and not _is_barred_music(line):
            continue
        elif line and (not after_gap or "|" in line):
            has_music, after_gap, in_header = True, False, False
            yield number, line


def _is_barred_music(line: str) -> bool:
    return "|" in line and bool(CHORD_NOTE.search(line)) and not _is_prose(line)


def _is_prose(line: str, letters: int = 1) -> bool:
    """Whether so many letters in a row can only belong to a word."""
    return bool(re.search(WORD_LETTER * letters, QUOTED.sub("", line.translate(STRAIGHT_QUOTES))))


@dataclass
class VoiceReader:
    """One voice, and all that affects how its next note is read."""

    writer: VoiceWriter
    settings: Settings = field(default_factory=Settings)
    time: Fraction = Fraction(0)
    bar_end: Fraction = Fraction(0)  # how far the bar got before an overlay went back to its start
    accidentals: dict[Place | str, int] = field(default_factory=dict)  # met in this bar
    # The latest note, chord or rest waits here, since a tie or broken rhythm after it changes it.
    waiting: dict[Place, Pitch] = field(default_factory=dict)
    waiting_length: Fraction = Fraction(0)
    waiting_onset: Fraction = Fraction(0)
    held: dict[Place, Pitch] = field(default_factory=dict)  # those of its pitches that are tied on
    stretch: Fraction | None = None  # of the second note of a broken rhythm
    tuplet_ratio: Fraction = Fraction(1)
    tuplet_notes: int = 0
    unsung: list[Fraction | None] = field(
        default_factory=list
    )  # onsets since the last w:, and None for bar lines
    line_start: int = 0  # where in those the latest line of music begins

    def apply(self, settings: Settings) -> None:
        self.settings = settings
        self.writer.set_metre(self.time, settings.metre)
        if settings.sharps is not None and not self.waiting:
            sharps = transposed_signature(settings.sharps, settings.transposition)
            if settings.microtonal:
                self.writer.warnings.append(MICROTONE_WARNING)
            self.writer.set_key(sharps, modal_key(sharps, settings.mode))

    def begin(self, pitches: dict[Place, Pitch], length: Fraction) -> None:
        self.flush()
        if self.tuplet_notes:
            length, self.tuplet_notes = length * self.tuplet_ratio, self.tuplet_notes - 1
        if self.stretch:
            length, self.stretch = length * self.stretch, None
        self.waiting, self.waiting_onset, self.waiting_length, self.held = pitches, self.time, length, {}
        if pitches:
            self.unsung.append(self.time)
        self.time += length

    def flush(self) -> None:
        for place, pitch in self.waiting.items():
            self.writer.add(self.waiting_onset, self.waiting_length, pitch, place in self.held)
        self.waiting = {}

    def bar_line(self, opens_section: bool = False) -> None:
        self.time = max(self.time, self.bar_end)
        self.writer.bar_line(self.time, opens_section)
        self.unsung.append(None)
        self.accidentals.clear()

    def sing(self, words: str) -> None:
        """Words go under the line above them, or, if they are too many for it, under all that has none."""
        sung, fits = underlay(words, self.unsung[self.line_start :])
        for onset, syllable in sung if fits else underlay(words, self.unsung)[0]:
            self.writer.sing(onset, syllable)
        self.unsung, self.line_start = [], 0

    def overlay(self) -> None:
        self.bar_end, self.time = max(self.time, self.bar_end), self.writer.measures[-1].start
        self.accidentals.clear()

    def break_rhythm(self, signs: str) -> None:
        """Apply > or <, which dots the note on one side and halves the other."""
        short = Fraction(1, 2 ** len(signs))
        first, self.stretch = (2 - short, short) if ">" in signs else (short, 2 - short)
        self.time += self.waiting_length * (first - 1)
        self.waiting_length *= first

    def start_tuplet(self, written: str) -> None:
        """`written` is p:q:r, for p notes in the time of q, over the next r notes."""
        count, time, notes = (int(number or 0) for number in f"{written}::".split(":")[:3])
        if not count:
            raise InputError("a tuplet has no notes")
        compound = self.settings.metre and self.settings.metre.beats in (6, 9, 12)
        usual = 3 if count in (2, 4, 8) or (compound and count not in (3, 6)) else 2
        self.tuplet_ratio, self.tuplet_notes = Fraction(time or usual, count), notes or count


class Tune:
    def __init__(self) -> None:
        self.said: list[tuple[str, str]] = []  # the fields that describe it
        self.warnings: list[str] = []
        self.tempo: float | None = None
        self.header = Settings()
        self.voices: dict[str, VoiceReader] = {}
        self.current: VoiceReader | None = None  # None until the body chooses a voice
        self.last_field = ""  # its letter, if no music has followed it
        self.section_start = Fraction(0)
        self.accidental_scope = "pitch"

    def piece(self) -> Work:
        for voice in self.voices.values():
            voice.flush()
            voice.bar_line()
            voice.writer.warnings += self.warnings
        return written_work([voice.writer for voice in self.voices.values()], self.said, self.tempo)

    def read_field(self, name: str, value: str) -> None:
        if name == "I":
            if value.startswith("propagate-accidentals"):
                self.accidental_scope = value.split()[-1]
            return
        if name in FIELD_NAMES:
            self.said.append((FIELD_NAMES[name], plain_text(value)))
        elif name == "w" and self.current:
            self.current.sing(value)
        elif name == "Q":
            self.tempo = self.tempo or tempo_of(value)
        elif name == "V" and value:
            if self.last_field == "P":
                self._start_section()
            self.current = self._voice(value)
            self.current.apply(changed(self.current.settings, name, value))
        elif name in "KLM":
            self._change_settings(name, value)
        self.last_field = name

    def read_music(self, line: str) -> None:
        position = 0
        for voice in self.voices.values():
            voice.line_start = len(voice.unsung)
        while position < len(line):
            token = TOKEN.match(line, position)
            if not token:
                raise InputError(f"“{line[position : position + 8]}” is not ABC, or lacks its closing sign")
            position = token.end()
            if token["field"]:
                self.read_field(token["field"][0], token["field"][2:].strip())
            elif not token["ignored"]:
                self.current = self.current or next(iter(self.voices.values()), None) or self._voice("1")
                self.last_field = ""
                self._read_token(token, self.current)

    def _change_settings(self, name: str, value: str) -> None:
        """The header, which K: ends, speaks for every voice. Later fields hold for the current one."""
        if self.current and (self.current.time or self.header.sharps is not None):
            self.current.apply(changed(self.current.settings, name, value))
            return
        self.header = changed(self.header, name, value)
        for voice in self.voices.values():
            voice.apply(changed(voice.settings, name, value))
        if name == "K":
            self.current = None

    def _voice(self, description: str) -> VoiceReader:
        identifier = description.split()[0]
        if identifier not in self.voices:
            name = re.search(r'\b(?:name|nm)="([^"]*)"', description)
            self.voices[identifier] = voice = VoiceReader(VoiceWriter(name[1] if name else ""))
            voice.apply(self.header)
            voice.time = self.section_start
            voice.bar_line(opens_section=bool(voice.time))
        return self.voices[identifier]

    def _start_section(self) -> None:
        """A P: field above a V: field starts a section in every voice, also in one that enters there."""
        self.section_start = max((voice.time for voice in self.voices.values()), default=Fraction(0))
        for voice in self.voices.values():
            if voice.time < self.section_start:
                voice.time = self.section_start
                voice.bar_line(opens_section=True)

    def _read_token(self, token: re.Match[str], voice: VoiceReader) -> None:
        metre, unit = voice.settings.metre, voice.settings.unit
        if unit is None:  # the opening metre decides it
            unit = Fraction(1, 4) if metre and metre.length < 3 else Fraction(1, 2)
            voice.settings = replace(voice.settings, unit=unit)
        if token["note"]:
            voice.begin(dict([self._pitch(token, voice)]), unit * multiple(token["length"]))
        elif token["bar"]:
            voice.bar_line(opens_section=token["bar"] != "|")
        elif token["chord"] and (notes := list(CHORD_NOTE.finditer(IN_CHORD.sub("", token["chord"])))):
            pitches = [self._pitch(note, voice) for note in notes]
            voice.begin(dict(pitches), unit * multiple(notes[0]["length"]) * multiple(token["chord_length"]))
            voice.held = dict(pitch for pitch, note in zip(pitches, notes, strict=True) if note["tie"])
        elif token["rest"]:
            bar = metre.length if metre else Fraction(4)
            voice.begin({}, (bar if token["rest"].isupper() else unit) * multiple(token["rest_length"]))
        elif token["tuplet"]:
            voice.start_tuplet(token["tuplet"])
        elif token["grace"]:
            graces = [self._pitch(note, voice) for note in CHORD_NOTE.finditer(token["grace"])]
            voice.writer.grace_notes += len(graces)  # only their accidentals last
        elif token["broken"]:
            voice.break_rhythm(token["broken"])
        elif token["tie"]:
            voice.held = dict(voice.waiting)
        elif token["overlay"]:
            voice.overlay()

    def _pitch(self, note: re.Match[str], voice: VoiceReader) -> tuple[Place, Pitch]:
        step = note["step"].upper()
        place = step, 4 + note["step"].islower() + note["octave"].count("'") - note["octave"].count(",")
        scope = step if self.accidental_scope == "pitch" else place
        if note["accidental"]:
            alteration = alteration_of(note["accidental"])
            if "/" in note["accidental"]:
                voice.writer.warnings.append(MICROTONE_WARNING)
            if self.accidental_scope != "not":
                voice.accidentals[scope] = alteration
        elif place in voice.held:
            return place, voice.held[place]
        else:
            alteration = voice.accidentals.get(scope, voice.settings.signature.get(step, 0))
        settings = voice.settings
        return place, sounding(Pitch.of(*place, alteration), settings.sharps or 0, settings.transposition)
