"""Humdrum files: **kern and **mens spines."""

import html
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

from scoreseek.errors import InputError
from scoreseek.melody.files.mensural import MensuralVoice
from scoreseek.melody.files.writer import (
    MODE_SHARPS,
    VoiceWriter,
    dotted,
    metre_of,
    written_work,
)
from scoreseek.notation.mensuration import TimeSign
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.staff_pitches import ASSUMED_CLEF
from scoreseek.notation.symbols import (
    BarLine,
    Digit,
    Dot,
    Ink,
    MensurationSign,
    NoteSymbol,
    Rest,
    Signature,
    Stated,
    Value,
)
from scoreseek.notation.work import Key, Work

PITCH = re.compile(r"([a-gA-G])\1*")
RECIPROCAL = re.compile(r"(\d+)(?:%(\d+))?")
SHAPE_LETTERS = "XLSsMmUu"
SHAPE = re.compile(f"[{SHAPE_LETTERS}]")
METRE = re.compile(r"\*M(\d+)/(\d+)")
KEY = re.compile(r"\*([a-gA-G])([#-]?):(\w*)")
TEMPO = re.compile(r"^\*MM(\d+(?:\.\d+)?)", re.MULTILINE)
RECORD = re.compile(r"^!!!([^!:\s@]+)(@?@?)([^:\s]*):(.*)", re.MULTILINE)  # @@ marks the original language
RECORD_NAMES = {"OTL": "title", "OPR": "work title", "COM": "composer", "LYR": "lyricist", "AGN": "genre"}
WORDS = ("**text", "**silbe")


@dataclass
class Spine:
    """One column. The columns of a split spine share a writer, and each keeps its own time."""

    kind: str = ""
    writer: VoiceWriter | None = None  # None for lyrics, dynamics and the like
    time: Fraction = Fraction(0)
    onset: Fraction = Fraction(0)  # of its latest note
    muted: bool = False  # it is a variant of the spine beside it
    mensural: MensuralVoice = field(default_factory=MensuralVoice)

    def end_passage(self) -> None:
        if self.writer:
            self.time = self.mensural.write(self.writer, self.time)


def split_segments(text: str) -> list[str]:
    """The pieces of a file, which may hold several one after another."""
    segments: list[list[str]] = [[]]
    closed = False
    for line in text.splitlines():
        if closed and line.startswith(("**", "!!!!SEGMENT")):
            segments.append([])
            closed = False
        closed = closed or set(line.split()) == {"*-"}
        segments[-1].append(line)
    return ["\n".join(lines) for lines in segments]


def read_humdrum(text: str) -> Work:
    spines: list[Spine] = []
    writers: list[VoiceWriter] = []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip()
        if not line or line.startswith("!"):
            continue
        tokens = [token.strip() for token in line.split("\t") if token]
        if not spines:
            if not line.startswith("**"):
                continue
            spines = [Spine() for _ in tokens]
        if len(tokens) != len(spines):
            raise InputError(f"line {number} has {len(tokens)} columns where {len(spines)} are open")
        if line.startswith("*"):
            spines = _interpret_line(spines, tokens, writers)
            continue
        singer = None
        for spine, token in zip(spines, tokens, strict=True):
            if spine.writer:
                singer = None if token == "." or spine.muted else spine
                if singer:
                    _read_token(spine, spine.writer, token)
            elif singer and spine.kind in WORDS:
                _sing(singer, token)
                singer = None  # further columns are further verses
    for spine in spines:
        spine.end_passage()
    if not writers:
        raise InputError("it has no **kern or **mens spine")
    tempo = TEMPO.search(text.replace("\t", "\n"))
    return written_work(reversed(writers), _reference_records(text), float(tempo[1]) if tempo else None)


def _reference_records(text: str) -> Iterator[tuple[str, str]]:
    """Each record under its plain name or else its code. Translations come last."""
    for code, _, _, value in sorted(RECORD.findall(text), key=lambda record: record[1] == "@"):
        yield RECORD_NAMES.get(code.replace("OTL1", "OTL"), code), html.unescape(value)


def _sing(spine: Spine, token: str) -> None:
    """Humdrum has a hyphen on both sides of a break in a word."""
    if token == "." or token.startswith("=") or not spine.writer:
        return
    syllable = html.unescape(token).lstrip("-").strip("|")
    if spine.mensural.waiting:
        spine.mensural.sing(syllable)
    else:
        spine.writer.sing(spine.onset, syllable)


def _mute_variants(spines: list[Spine], tokens: list[str]) -> None:
    """Of the strophes into which a spine is split, the source's own is read, or else the first."""
    strophes = [
        pair for pair in zip(tokens, spines, strict=True) if pair[0].startswith("*S/") and pair[0] != "*S/fin"
    ]
    read = set()
    for _, spine in sorted(strophes, key=lambda pair: pair[0] != "*S/sic"):
        spine.muted = spine.writer in read
        read.add(spine.writer)


def _interpret_line(spines: list[Spine], tokens: list[str], writers: list[VoiceWriter]) -> list[Spine]:
    """Apply a line of interpretations, and return the spines that are open after it."""
    after: list[Spine] = []
    exchanged = []
    _mute_variants(spines, tokens)
    for place, (spine, token) in enumerate(zip(spines, tokens, strict=True)):
        if token in ("*-", "*v", "*^", "*+") or token.startswith("*M"):
            spine.end_passage()
        if token == "*-":
            if spine.writer:
                spine.writer.bar_line(spine.time)
        elif token == "*v" and place and tokens[place - 1] == "*v":
            after[-1].time = max(after[-1].time, spine.time)
            after[-1].muted &= spine.muted
        else:
            after.append(spine)
        if token == "*^":
            after.append(replace(spine, mensural=deepcopy(spine.mensural)))
        elif token == "*+":
            after.append(Spine(time=spine.time))
        elif token == "*x":
            exchanged.append(len(after) - 1)
        elif token in ("**kern", "**mens"):
            spine.kind, spine.writer = token, VoiceWriter()
            writers.append(spine.writer)
        elif token in WORDS:
            spine.kind = token
        elif spine.writer and not spine.muted:
            _read_interpretation(spine, spine.writer, token)
    if len(exchanged) == 2:
        left, right = exchanged
        after[left], after[right] = after[right], after[left]
    return after


def _read_interpretation(spine: Spine, writer: VoiceWriter, token: str) -> None:
    if metre := METRE.match(token):
        writer.set_metre(spine.time, metre_of(int(metre[1]), int(metre[2])))
    elif token in ("*MX", "*M?"):
        writer.set_metre(spine.time, None)
    elif key := KEY.fullmatch(token):
        minor = MODE_SHARPS[key[3]] < -1 if key[3] in MODE_SHARPS else key[1].islower()
        writer.set_key(key=Key(Pitch.of(key[1], 4, _alteration(key[2])).midi % 12, minor))
    elif token.startswith("*k["):
        if not spine.mensural.waiting:
            writer.set_key(signature=_alteration(token))
        if spine.kind == "**mens":
            spine.mensural.add(Signature(_alteration(token)))
    elif token.startswith("*met(") and spine.kind == "**mens":
        spine.mensural.add(*_time_signs(token.removeprefix("*met(")))
    elif token.startswith('*I"'):
        writer.name = token.removeprefix('*I"')


def _read_token(spine: Spine, writer: VoiceWriter, token: str) -> None:
    if token.startswith("="):
        if not (spine.kind == "**mens" and "-" in token):  # an invisible line there marks a staff break
            if spine.mensural.waiting:
                spine.mensural.add(BarLine())
                spine.end_passage()
            writer.bar_line(spine.time, opens_section=":" in token or "||" in token)
    elif spine.kind == "**kern":
        _read_chord(spine, writer, token.split())
    elif shape := SHAPE.search(token):
        _read_mensural(spine.mensural, Value(SHAPE_LETTERS.index(shape[0])), token)


def _read_chord(spine: Spine, writer: VoiceWriter, notes: list[str]) -> None:
    """A **kern note, rest or chord. The first length moves the time on, and the others may be left out."""
    step, spine.onset = None, spine.time
    for written in notes:
        length, pitch = _kern_length(written), _pitch(written)
        if pitch is not None:
            if length is None:
                length = Fraction(1) if step is None else step  # chant is written without lengths
                writer.unmeasured |= not writer.notes
            writer.add(spine.time, length, pitch, tied="[" in written or "_" in written)
        step = length if step is None else step
    spine.time += step or 0


def _read_mensural(voice: MensuralVoice, value: Value, token: str) -> None:
    """A **mens note or rest: p is perfect, i imperfect, ~ coloured, + altered, and : a dot."""
    division = 3 if "p" in token else 2 if "i" in token else None
    stated = Stated(division, Fraction(2 if "+" in token else 1)) if division or "+" in token else None
    ink = Ink.COLOURED if "~" in token else Ink.PLAIN
    notes = [
        NoteSymbol(
            pitch.degree - ASSUMED_CLEF.bottom_line,
            value,
            ink,
            accidental=pitch.alteration or (0 if "n" in written else None),  # only written ones are encoded
            stated=stated,
        )
        for written in token.split()
        if (pitch := _pitch(written))
    ]
    voice.add_timed(notes[0] if notes else Rest(0, value, stated), *notes[1:])
    if ":" in token:
        voice.add(Dot())


def _time_signs(text: str) -> Iterator[TimeSign]:
    """From a sign such as O, C., C|, Cr or C3/2."""
    if (letter := text[:1].upper()) in ("C", "O"):
        yield MensurationSign(letter, "." in text or "·" in text, "|" in text, "r" in text)
    yield from map(Digit, map(int, re.findall(r"[1-9]\d?", text)), (6, 2))


def _alteration(token: str) -> int:
    return token.count("#") - token.count("-")


@lru_cache(maxsize=4096)
def _pitch(token: str) -> Pitch | None:
    letters = PITCH.search(token)
    if not letters or "r" in token:
        return None
    octave = 3 + len(letters[0]) if letters[0].islower() else 4 - len(letters[0])
    return Pitch.of(letters[1], octave, _alteration(token))


@lru_cache(maxsize=4096)
def _kern_length(token: str) -> Fraction | None:
    if "q" in token.lower():
        return Fraction(0)
    written = RECIPROCAL.search(token)
    if not written:
        return None
    if int(written[1]) == 0:  # 0 is a breve, 00 a long
        length = Fraction(4 * 2 ** len(written[1]))
    else:
        length = Fraction(4 * int(written[2] or 1), int(written[1]))
    return dotted(length, token.count("."))
