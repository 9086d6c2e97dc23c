"""Giving the notes of a MIDI file exact times. No note is lost on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from itertools import groupby
from math import ceil

import numpy as np

from scoreseek.melody.interpret.beat import follow_beat
from scoreseek.melody.interpret.voice import TopLine
from scoreseek.melody.model import Metre, Note

PLAIN_DIVISIONS = frozenset((1, 2, 3, 4, 6, 8))  # of a quarter note
# What each division of a beat costs, in squared errors of a player's usual size.
DIVISION_COSTS = {1: 0, 2: 1, 4: 4, 3: 5, 6: 11, 8: 12, 12: 20, 16: 22}
SMALLEST_SPREAD = 0.01  # quarter notes
LEGATO = 0.6  # a note that fills this much of the time to the next is not followed by a rest
EIGHTH, THIRTY_SECOND = Fraction(1, 2), Fraction(1, 8)


class Timing(Enum):
    EXACT = "exact"
    CLICK = "played to a click"
    FREE = "played in free tempo"


@dataclass(frozen=True)
class Quantised:
    notes: list[Note]
    tempo: float
    timing: Timing
    basses: Sequence[Fraction] = ()  # onsets of the accompaniment's deep notes


def is_exact(notes: Sequence[Note]) -> bool:
    """Whether the notes were placed by a program and not by hand."""
    divisions = [note.onset.denominator for note in notes]
    plain = sum(division in PLAIN_DIVISIONS for division in divisions)
    return plain >= 0.8 * len(notes) and all(
        48 % division == 0 or 20 % division == 0 for division in divisions
    )


def quantise(voice: TopLine, tempo: float, metre: Metre | None) -> Quantised:
    """The voice's melody in exact time. Its accompaniment helps to find the beat.

    Only free timing leaves the file's own grid of beats.
    """
    notes = voice.notes
    onsets, found_tempo, timing = [note.onset for note in voice.tops], tempo, Timing.EXACT
    if not is_exact(notes):
        played = np.array(onsets, float)
        if click := _click(played):
            onsets, timing = _snap(played, *click), Timing.CLICK
        else:
            (onsets, found_tempo), timing = follow_beat(played * 60 / tempo, voice.basses, metre), Timing.FREE
    placed = _spread([onsets[index] for index in voice.melodic])
    notes = _with_rests(notes, placed, timing is Timing.EXACT, found_tempo / tempo)
    return Quantised(notes, found_tempo, timing, [onsets[index] for index in voice.basses])


def _click(onsets: np.ndarray) -> tuple[float, float] | None:
    """The player's lag behind the file's grid and the spread about it, if the onsets keep to that grid."""
    divisions = np.array([1, 2, 3, 4])
    resultants = np.exp(2j * np.pi * onsets[:, None] * divisions).mean(axis=0)
    best = np.abs(resultants).argmax()
    strength = min(abs(resultants[best]), 1)
    if strength < 0.55 or len(onsets) * strength**2 < 5:  # Rayleigh's test
        return None
    period = 2 * np.pi * divisions[best]
    lag = np.angle(resultants[best]) / period
    # The spread is measured on fine grids, since notes between the lines of a coarse one are not errors.
    errors = np.abs((onsets[:, None] - lag + 0.5 / divisions[2:]) % (1 / divisions[2:]) - 0.5 / divisions[2:])
    return lag, max(1.5 * np.median(errors, axis=0).min(), SMALLEST_SPREAD)


def _snap(onsets: np.ndarray, lag: float, spread: float) -> list[Fraction]:
    """Divide each beat in the simplest way that fits its onsets and keeps them apart."""
    snapped: list[Fraction] = []
    for _, beat in groupby((onsets - lag).tolist(), lambda time: (time + min(2 * spread, 0.1)) // 1):
        times = list(beat)
        options = []
        for division, cost in DIVISION_COSTS.items():
            steps = [round(time * division) for time in times]
            error = sum((time - step / division) ** 2 for time, step in zip(times, steps, strict=True))
            options.append((cost + error / spread**2 + 10 * (len(steps) - len(set(steps))), division, steps))
        _, division, steps = min(options)
        for step in steps:
            snapped.append(max([Fraction(step, division), *snapped[-1:]]))
    return snapped


def _spread(onsets: list[Fraction]) -> list[Fraction]:
    """Turn notes that share an onset into a quick run from that onset."""
    groups = [(onset, len(list(same))) for onset, same in groupby(onsets)]
    spread = []
    for (onset, count), (following, _) in zip(groups, [*groups[1:], (groups[-1][0] + 1, 0)], strict=True):
        step = THIRTY_SECOND
        while count > 1 and step * count > following - onset:
            step /= 2
        spread += [onset, *(onset + step * index for index in range(1, count))]
    return spread


def _with_rests(played: Sequence[Note], onsets: list[Fraction], exact: bool, scale: float) -> list[Note]:
    """Give each note its length. Players and programs let go early, which is not a rest.

    `scale` turns the played durations into quarter notes.
    """
    notes = []
    for index, (note, onset) in enumerate(zip(played, onsets, strict=True)):
        if exact and note.duration.denominator in PLAIN_DIVISIONS:
            notes.append(note)
        elif index + 1 == len(played):
            notes.append(note.at(onset, EIGHTH * max(1, ceil(note.duration * scale * 2 - 0.25))))
        else:
            room, share = (
                onsets[index + 1] - onset,
                float(note.duration / (played[index + 1].onset - note.onset)),
            )
            length = room if share >= LEGATO or room <= 1 else min(room, EIGHTH * ceil(2 * room * share))
            notes.append(note.at(onset, length))
    return notes
