"""Patterns in words. Lengths are in quarter notes, and intervals are named as in queries."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import cycle, pairwise

from scoreseek.melody.styles.patterns import TICKS, Kind, kind_of, symbols_of
from scoreseek.notation.pitch import Pitch
from scoreseek.plurals import counted
from scoreseek.queries.query import Melodic, unparse
from scoreseek.queries.words import leap_name, pitch_name

_COMPASS = "lowest note", "highest note", "commonest note", "first note", "mean pitch about"
_ACCENTS = {1: "main beats", 2: "lesser beats"}
_THIRDS = "first", "middle", "last"


def pattern_query(code: int) -> str:
    kind, symbols = kind_of(code), symbols_of(code)
    if kind == Kind.INTERVALS:
        return unparse(Melodic("intervals", tuple(map(leap_name, symbols))))
    if kind == Kind.PITCHES:
        return unparse(Melodic("pitches", tuple(pitch_name(Pitch.spelled(it).degree) for it in symbols)))
    return ""


def pattern_name(code: int) -> str:
    symbols = symbols_of(code)

    def words(*namers: Callable[[int], str], of: Sequence[int] = symbols) -> str:
        return " ".join(name(symbol) for name, symbol in zip(cycle(namers), of)).replace("-", "−")

    def final(at: int) -> str:
        return f", final {_pitch(symbols[at])}" if len(symbols) > at else ""

    names: dict[Kind, Callable[[], str]] = {
        Kind.INTERVALS: lambda: f"intervals {words(leap_name)}",
        Kind.LENGTHS: lambda: f"lengths {words(_length)}",
        Kind.FIGURES: lambda: f"lengths {words(_length, _leap)}",
        Kind.PITCHES: lambda: f"pitches {words(_pitch)}",
        Kind.FROM_FINAL: lambda: f"semitones from the final: {words(_signed)}",
        Kind.OPENING: lambda: f"opens {words(_pitch)}",
        Kind.ENDING: lambda: f"ends {words(_pitch)}",
        Kind.COMPASS: lambda: f"{_COMPASS[symbols[0]]} {_from_final(symbols[1])}{final(2)}",
        Kind.METRE: lambda: f"metre {symbols[0]}/{symbols[1]}",
        Kind.PLACES: lambda: f"notes at {_places(symbols)} of the bar",
        Kind.BAR_RHYTHM: lambda: f"a bar with notes at {_places(_onsets(symbols))}",
        Kind.CLOSING_RHYTHM: lambda: f"last bar has notes at {_places(_onsets(symbols))}",
        Kind.STEPS_IN_BAR: lambda: f"notes at {words(_place, _arrow)} of the bar",
        Kind.CHORDS: lambda: (
            f"chord {_chord(symbols[0])} for {_length(symbols[1])}"
            if len(symbols) == 2
            else f"chords, with the bass's step: {words(_chord, _leap)}"
        ),
        Kind.COUNTERPOINT: lambda: (
            f"two voices apart by {words(_apart, _leap, of=symbols[:3] if len(symbols) == 4 else symbols)}"
            + (f" after {_length(symbols[-1])}" * (len(symbols) == 4))
        ),
        Kind.TEXTURE: lambda: (
            f"voices that move, of those sounding: {words(lambda n: f'{n % 10}/{n // 10}')}"
        ),
        Kind.BEFORE_REST: lambda: (
            f"before a rest: {words(_length, _leap) if len(symbols) == 3 else words(leap_name)}"
        ),
        Kind.SHARES: lambda: f"{symbols[1]}% or more of the notes {_from_final(symbols[0])}{final(2)}",
        Kind.PLACED_PITCHES: lambda: f"{words(_pitch, of=symbols[1:])} in the {_THIRDS[symbols[0]]} third",
        Kind.MOVES: lambda: f"pitches {words(_pitch)}, repeats aside",
        Kind.TURNS: lambda: f"turns at {words(_pitch)}",
        Kind.TURNS_FROM_FINAL: lambda: f"turns at {words(_signed)} semitones from the final",
        Kind.SKIPS: lambda: f"{_pitch(symbols[0])}, and {symbols[2]} notes later {_pitch(symbols[1])}",
        Kind.NUMBERED_PITCHES: lambda: f"note {_counted_from(symbols[0])} is {_pitch(symbols[1])}",
        Kind.OUTER_PITCHES: lambda: f"{_pitch(symbols[1])} near the {('start', 'end')[symbols[0]]}",
        Kind.PLACED_STEPS: lambda: (
            f"from {_place(symbols[0])} of the bar: {words(leap_name, of=symbols[1:])}"
        ),
        Kind.PLACED_DEGREES: lambda: (
            f"from {_place(symbols[0])} of the bar: {words(_signed, of=symbols[1:])} semitones from the final"
        ),
        Kind.BEATS: lambda: f"semitones between {_ACCENTS[symbols[0]]}: {words(_signed, of=symbols[1:])}",
        Kind.PHRASE_BARS: lambda: f"bar {symbols[0] + 1} of {symbols[1]} has {counted(symbols[2], 'note')}",
        Kind.PHRASE_STEPS: lambda: (
            f"bar {symbols[0] + 1} of 4, from {_place(symbols[1])}: "
            + (
                words(_arrow, of=symbols[2:])
                if symbols[3:]
                else words(leap_name, of=symbols[2:]) + " or wider" * (abs(symbols[2]) == 3)
            )
        ),
        Kind.PHRASE_PLACES: lambda: (
            f"bar {symbols[0] + 1} of 4 has notes at {words(_place, _arrow, of=symbols[1:])}"
        ),
        Kind.REPEATS: lambda: (
            f"bar {symbols[0] + 1} of 8 {('differs from', 'repeats')[symbols[2]]} "
            f"the one {counted(symbols[1], 'bar')} before"
        ),
    }
    return names[kind_of(code)]()


def _pitch(midi: int) -> str:
    return str(Pitch.spelled(midi))


def _length(ticks: int) -> str:
    return "rest " * (ticks < 0) + str(Fraction(abs(ticks), TICKS))


def _leap(steps: int) -> str:
    return f"({leap_name(steps)})"


def _counted_from(index: int) -> str:
    return str(index + 1) if index >= 0 else f"{-index} from the end"


def _arrow(direction: int) -> str:
    return "→↗↘"[direction]


def _apart(steps: int) -> str:
    return str(steps + 1)


def _signed(number: int) -> str:
    return f"{number:+d}" if number else "0"


def _from_final(semitones: int) -> str:
    side = "above" if semitones > 0 else "below"
    return f"{abs(semitones)} semitones {side} the final" if semitones else "on the final"


def _place(ticks: int) -> str:
    return str(Fraction(ticks, 2 * TICKS))


def _places(ticks: Sequence[int]) -> str:
    joints = ["", *(", " if before < after else " | " for before, after in pairwise(ticks))]
    return "".join(joint + _place(place) for joint, place in zip(joints, ticks, strict=False))


def _onsets(symbols: Sequence[int]) -> list[int]:
    return [place for place in range(2 * TICKS) if symbols[place // 10] >> place % 10 & 1]


def _chord(degrees: int) -> str:
    return "/".join(str(degree + 1) for degree in range(6, 0, -1) if degrees >> degree & 1) or "1"
