"""Humdrum files: **kern and **mens spines."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

from scoreseek.errors import InputError
from scoreseek.melody.files.mensural import Mensuration
from scoreseek.melody.files.notation import (
    MODE_SHARPS,
    PartWriter,
    dotted,
    mensural_alteration,
    metre_of,
    midi_pitch,
    signature_alterations,
    written_piece,
)
from scoreseek.melody.model import Key
from scoreseek.melody.piece import Piece

PITCH = re.compile(r"([a-gA-G])\1*")
RECIPROCAL = re.compile(r"(\d+)(?:%(\d+))?")
SHAPE_LETTERS = "XLSsMmUu"
SHAPE = re.compile(f"[{SHAPE_LETTERS}]")
METRE = re.compile(r"\*M(\d+)/(\d+)")
KEY = re.compile(r"\*([a-gA-G])([#-]?):(\w*)")
TEMPO = re.compile(r"^\*MM(\d+(?:\.\d+)?)", re.MULTILINE)
TITLE = re.compile(r"^!!!OTL[^:\n]*:(.*)", re.MULTILINE)


@dataclass
class Spine:
    """One column. The columns of a split spine share a writer, and each keeps its own time."""

    kind: str = ""
    writer: PartWriter | None = None  # None for lyrics, dynamics and the like
    time: Fraction = Fraction(0)
    signature: int = 0
    mensuration: Mensuration = field(default_factory=Mensuration)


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


def read_humdrum(text: str) -> Piece:
    spines: list[Spine] = []
    writers: list[PartWriter] = []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip()
        if not line or line.startswith("!"):
            continue
        tokens = [token.strip() for token in re.split("\t+", line)]
        if not spines:
            if not line.startswith("**"):
                continue
            spines = [Spine() for _ in tokens]
        if len(tokens) != len(spines):
            raise InputError(f"line {number} has {len(tokens)} columns where {len(spines)} are open")
        if line.startswith("*"):
            spines = _interpret_line(spines, tokens, writers)
            continue
        for spine, token in zip(spines, tokens, strict=True):
            if spine.writer and token != ".":
                _read_token(spine, spine.writer, token)
    if not writers:
        raise InputError("it has no **kern or **mens spine")
    title, tempo = TITLE.search(text), TEMPO.search(text.replace("\t", "\n"))
    return written_piece(title[1] if title else "", reversed(writers), float(tempo[1]) if tempo else None)


def _interpret_line(spines: list[Spine], tokens: list[str], writers: list[PartWriter]) -> list[Spine]:
    """Apply a line of interpretations, and return the spines that are open after it."""
    after: list[Spine] = []
    exchanged = []
    for place, (spine, token) in enumerate(zip(spines, tokens, strict=True)):
        if token == "*-":
            if spine.writer:
                spine.writer.bar_line(spine.time)
        elif token == "*v" and place and tokens[place - 1] == "*v":
            after[-1].time = max(after[-1].time, spine.time)
        else:
            after.append(spine)
        if token == "*^":
            after.append(replace(spine))
        elif token == "*+":
            after.append(Spine(time=spine.time))
        elif token == "*x":
            exchanged.append(len(after) - 1)
        elif token in ("**kern", "**mens"):
            spine.kind, spine.writer = token, PartWriter()
            writers.append(spine.writer)
        elif spine.writer:
            _read_interpretation(spine, spine.writer, token)
    if len(exchanged) == 2:
        left, right = exchanged
        after[left], after[right] = after[right], after[left]
    return after


def _read_interpretation(spine: Spine, writer: PartWriter, token: str) -> None:
    if metre := METRE.match(token):
        writer.set_metre(spine.time, metre_of(int(metre[1]), int(metre[2])))
    elif token in ("*MX", "*M?"):
        writer.set_metre(spine.time, None)
    elif key := KEY.fullmatch(token):
        minor = MODE_SHARPS[key[3]] < -1 if key[3] in MODE_SHARPS else key[1].islower()
        writer.set_key(key=Key(midi_pitch(key[1], 4, _alteration(key[2])) % 12, minor))
    elif token.startswith("*k["):
        spine.signature = _alteration(token)
        writer.set_key(signature=spine.signature)
    elif token.startswith("*met("):
        spine.mensuration = Mensuration.of_sign(token.removeprefix("*met("))
    elif token.startswith('*I"'):
        writer.name = token.removeprefix('*I"')


def _read_token(spine: Spine, writer: PartWriter, token: str) -> None:
    if token.startswith("="):
        if not (spine.kind == "**mens" and "-" in token):  # an invisible line there marks a staff break
            writer.bar_line(spine.time, opens_section=":" in token or "||" in token)
        return
    step = None
    for written in token.split():
        if spine.kind == "**mens":
            duration, tied = _mensural_length(written, spine.mensuration), False
        else:
            duration, tied = _kern_length(written), "[" in written or "_" in written
        duration = step if duration is None else duration  # later notes of a chord may omit theirs
        pitch = _pitch(written, spine.signature if spine.kind == "**mens" else None)
        if pitch is not None:
            if duration is None:
                duration = Fraction(1)  # chant is written without lengths
            writer.add(spine.time, duration, pitch, tied)
        step = duration if step is None else step
    spine.time += step or 0


def _alteration(token: str) -> int:
    return token.count("#") - token.count("-")


@lru_cache(maxsize=4096)
def _pitch(token: str, signature: int | None) -> int | None:
    """**kern spells pitches in full. **mens has only written accidentals, so it needs the signature."""
    letters = PITCH.search(token)
    if not letters or "r" in token:
        return None
    octave = 3 + len(letters[0]) if letters[0].islower() else 4 - len(letters[0])
    if signature is None:
        return midi_pitch(letters[1], octave, _alteration(token))
    written = _alteration(token) or (0 if "n" in token else None)
    usual = signature_alterations(signature)[letters[1].upper()]
    return midi_pitch(letters[1], octave, mensural_alteration(written, usual))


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


def _mensural_length(token: str, mensuration: Mensuration) -> Fraction | None:
    shape = SHAPE.search(token)
    if not shape:
        return None
    division = 3 if "p" in token else 2 if "i" in token or "~" in token else None
    length = mensuration.length(SHAPE_LETTERS.index(shape[0]), division)
    return 2 * length if "+" in token else length  # + marks an altered note
