"""Which notes are ornaments, by the textbook rules.

A lone melody has no chords to consult. The rules therefore look at how a note is reached and left, at its
metrical strength and length, and at how stable its degree is in the key.
"""

from enum import Enum
from typing import NamedTuple

from scoreseek.melody.grid import Grid
from scoreseek.melody.model import Key, Melody


class Role(Enum):
    """A note's function, with the words that name and justify it."""

    HARMONIC = ("a harmonic tone", "it fits no pattern of ornament")
    PASSING = ("a passing note", "it fills the gap between two notes by step, in a weak position")
    NEIGHBOUR = ("a neighbour note", "it steps away from a note and back, in a weak position")
    APPOGGIATURA = ("an appoggiatura", "it is reached by leap in a strong position and resolves by step")
    SUSPENSION = ("a suspension", "it lingers into a strong position and resolves down by step")
    ANTICIPATION = ("an anticipation", "it briefly sounds the next, stronger note early")
    ESCAPE = ("an escape note", "it is reached by step in a weak position and left by a leap back")

    def __init__(self, phrase: str, reason: str) -> None:
        self.phrase = phrase
        self.reason = reason


_BY_STEP = Role.PASSING, Role.NEIGHBOUR


class _Tone(NamedTuple):
    pitch: int
    onset: int
    end: int
    length: int
    level: int  # the higher, the weaker
    stability: int


def analyse(melody: Melody, grid: Grid | None = None) -> tuple[Role, ...]:
    """The role of each note. A note beside a rest, or at either end, is harmonic."""
    grid = grid or Grid.of(melody)
    stabilities = [_stability(pitch, melody.key) for pitch in range(12)]
    tones = [
        _Tone(note.pitch, onset, end, end - onset, level, stabilities[note.pitch % 12])
        for note, onset, end, level in zip(melody.notes, grid.onsets, grid.ends, grid.levels, strict=True)
    ]
    roles = [Role.HARMONIC] * len(tones)
    for index in range(1, len(tones) - 1):
        before, tone, after = tones[index - 1 : index + 2]
        if _joined(before, tone) and _joined(tone, after):
            tied_over = grid.bars[index] != grid.last_bars[index]
            roles[index] = _role(before, tone, after, tied_over, roles[index - 1] in _BY_STEP)
    return tuple(roles)


def _joined(first: _Tone, second: _Tone) -> bool:
    """A silence shorter than the note before it is articulation, not a break in the line."""
    return second.onset - first.end < first.length


def _stability(pitch: int, key: Key) -> int:
    """2 in the tonic triad, 1 elsewhere in the scale, 0 outside it."""
    degree = (pitch - key.tonic) % 12
    if degree in (0, 3 if key.minor else 4, 7):
        return 2
    return int(degree in ((2, 5, 8, 10, 11) if key.minor else (2, 5, 9, 11)))


def _role(before: _Tone, tone: _Tone, after: _Tone, tied_over: bool, resolves: bool) -> Role:
    """`resolves` says that a passing or neighbour note leads to the tone, which makes it their goal."""
    arrival, departure = tone.pitch - before.pitch, after.pitch - tone.pitch
    step_in, step_out = 0 < abs(arrival) <= 2, 0 < abs(departure) <= 2
    turns = arrival * departure < 0

    accented = tone.level < after.level
    if step_out and after.stability > tone.stability:
        if departure < 0 and (tied_over or (accented and arrival == 0)):
            return Role.SUSPENSION
        if accented and abs(arrival) > 2:
            return Role.APPOGGIATURA

    if resolves or tone.level < before.level or tone.length > before.length:
        return Role.HARMONIC
    # In a group of three, or of a long note and two short ones, the last is no stronger than the middle.
    upbeat = tone.level > after.level
    if step_in and step_out and (upbeat or turns or tone.stability < after.stability):
        return Role.NEIGHBOUR if turns else Role.PASSING
    if not upbeat:
        return Role.HARMONIC
    if arrival != 0 and departure == 0 and tone.length < after.length:
        return Role.ANTICIPATION
    if step_in and turns and tone.stability <= before.stability:
        return Role.ESCAPE
    return Role.HARMONIC
