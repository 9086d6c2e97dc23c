"""The values of ABC's fields: keys, metres, note lengths, transpositions and tempi."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

from scoreseek.errors import InputError
from scoreseek.melody.files.writer import MODE_SHARPS, metre_of, summed
from scoreseek.notation.pitch import FIFTHS, signature_alterations
from scoreseek.notation.work import Metre

ACCIDENTAL = r"\^\^|__|[\^_]\d*/\d*|[\^_=]"  # a fraction makes it a microtone
ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
PARAMETER = re.compile(r'\b(clef|middle|m|transpose|t|octave|staff\w+|s|name|nm|subname|snm)=("[^"]*"|\S*)')
CLEF = re.compile(r"\b(?:treble|bass|baritone|alto|tenor|perc|(?<=clef=)[GCF])\d?([+-]8)?")
KEY = re.compile(rf"([A-G])([#b]?)\s*(?:({'|'.join(MODE_SHARPS)}|exp)[a-z]*|(m?)(?![a-z]))", re.IGNORECASE)
EXPLICIT = re.compile(f"({ACCIDENTAL})([A-Ga-g])")


@dataclass(frozen=True)
class Settings:
    """What the K:, L:, M: and V: fields have said about a voice."""

    unit: Fraction | None = None  # the length of a plain letter, in quarter notes
    metre: Metre | None = None
    sharps: int | None = None  # of the key as written; None before the first K:
    mode: str = ""
    microtonal: bool = False  # its signature is
    signature: Mapping[str, int] = field(default_factory=dict)  # semitones added to each step
    shifts: Mapping[str, int] = field(default_factory=dict)  # semitones, by the parameter that asks for them

    @property
    def transposition(self) -> int:
        return sum(self.shifts.values())


def changed(settings: Settings, name: str, value: str) -> Settings:
    """The settings after a K:, L:, M: or V: field."""
    if name == "L":
        return replace(settings, unit=_unit(value))
    if name == "M":
        return replace(settings, metre=_metre(value))
    shifted = replace(settings, shifts={**settings.shifts, **_shifts(value)})
    return _with_key(shifted, value) if name == "K" else shifted


@lru_cache(maxsize=256)
def multiple(written: str) -> Fraction:
    """The value of a length such as "", "3", "/", "//" or "3/2"."""
    numerator, *divisors = written.split("/")
    if len(written) > 12 or any(number and not int(number) for number in (numerator, *divisors)):
        raise InputError(f"“{written[:12]}” is not a note length")
    value = Fraction(int(numerator or 1))
    for divisor in divisors:
        value /= int(divisor or 2)
    return value


def alteration_of(sign: str) -> int:
    """An accidental's semitones. A microtone, such as _3/4, is taken to the nearest."""
    return ACCIDENTALS[sign] if sign in ACCIDENTALS else ACCIDENTALS[sign[0]] * round(multiple(sign[1:]))


def tempo_of(value: str) -> float | None:
    written = re.search(r"(\d+)/([1-9]\d*)\s*=\s*(\d+)", value)
    return 4 * int(written[1]) / int(written[2]) * int(written[3]) if written else None


def _unit(value: str) -> Fraction:
    if written := re.match(r"\d+(/\d+)?", value.replace(" ", "")):
        return 4 * multiple(written[0])
    raise InputError(f"“L:{value}” is not a note length")


def _metre(value: str) -> Metre | None:
    if written := re.match(r"\(?([\d+]+)\)?/(\d+)", value.replace(" ", "")):
        return metre_of(summed(written[1]), int(written[2]))
    return {"C": Metre(4, 4), "C|": Metre(2, 2)}.get(value.upper())


def _shifts(value: str) -> dict[str, int]:
    """How far transpose=, octave= and a clef such as treble-8 move the sounding pitch."""
    value = re.sub(r'"[^"]*"', "", value)
    shifts = {
        name: int(number) * (12 if name == "octave" else 1)
        for name, number in re.findall(r"\b(transpose|octave)=([+-]?\d+)", value)
    }
    if clef := CLEF.search(value):
        shifts["clef"] = {"+8": 12, "-8": -12}.get(clef[1], 0)
    return shifts


def _with_key(settings: Settings, value: str) -> Settings:
    text = CLEF.sub("", PARAMETER.sub("", value)).strip()
    if text.startswith(("HP", "Hp")):  # the Highland pipes' scale
        settings = replace(settings, sharps=2, mode="mix", signature=signature_alterations(2))
    elif not value or text.lower().startswith("none"):
        settings = replace(settings, sharps=0, mode="", signature={})
    elif key := KEY.match(text):
        mode = (key[3] or ("min" if key[4] else "maj")).lower()
        alteration = {"#": 1, "b": -1}.get(key[2].lower(), 0)
        sharps = FIFTHS.index(key[1].upper()) - 1 + 7 * alteration + MODE_SHARPS.get(mode, 0)
        signature = {} if mode == "exp" else signature_alterations(sharps)
        settings = replace(settings, sharps=sharps, mode=mode, signature=signature)
    elif text and not EXPLICIT.match(text):
        raise InputError(f"“K:{value}” is not a key")
    explicit = {step.upper(): alteration_of(sign) for sign, step in EXPLICIT.findall(text)}
    microtonal = any("/" in sign for sign, _ in EXPLICIT.findall(text))
    return replace(settings, signature={**settings.signature, **explicit}, microtonal=microtonal)
