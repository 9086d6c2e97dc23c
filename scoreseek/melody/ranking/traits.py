"""A melody as numbers for each note, which is what alignment compares.

Apart from PITCH, no number changes when the melody is transposed or its note values are doubled, and none
depends on the key. Lengths are measured from onset to onset, in doublings (log₂).
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.grid import MAX_DEPTH, Grid, arities
from scoreseek.melody.model import Melody, Metre

Traits = NDArray[np.float32]
"""(ROWS, notes). The first `TRAITS` rows are compared between notes."""

(
    INTERVAL,  # semitones from the previous note
    DIRECTION,  # its sign
    SPAN,  # semitones from the note before that
    HEIGHT,  # semitones above the melody's mean pitch
    TREND,  # the slope of the smoothed contour, in semitones over three notes
    LENGTH,  # against the melody's mean
    LENGTH_IN,  # against the previous note
    LENGTH_OUT,  # of the next note against this one
    BREATH,  # 1 if a rest follows
    LEVEL,  # metrical level: 0 on a bar line
    PULSE,  # the length of that level's unit against the mean note, which is comparable between metres
    PHASE,  # place in the bar, from 0 to 1
    PLACE,  # place in the melody, from 0 to 1
    PITCH,  # MIDI number
    BAR,  # index
) = range(15)
TRAITS, ROWS = PITCH, BAR + 1

_WILD = 24  # semitones from the middle pitch
_SMOOTHING = np.hanning(9) / np.hanning(9).sum()


def traits_of(melody: Melody, grid: Grid | None = None) -> Traits:
    grid = grid or Grid.of(melody)
    pitch = _tamed(np.array([note.pitch for note in melody.notes], float))
    onset, end, bar_lines = (np.array(ticks, float) for ticks in (grid.onsets, grid.ends, grid.bar_lines))
    gap = np.append(onset[1:], end[-1]) - onset
    length = np.log2(gap / gap.mean())
    bars, levels = np.array(grid.bars), np.array(grid.levels)
    bar_length = np.diff(bar_lines)[bars]
    divisions = np.array([*map(_divisions, grid.metres)])[bars, levels]
    padded = np.concatenate([[pitch[0]] * 5, pitch, [pitch[-1]] * 5]) - pitch[0]
    contour = np.convolve(padded, _SMOOTHING, "valid")

    traits = np.empty((ROWS, len(pitch)), np.float32)
    traits[INTERVAL] = padded[5:-5] - padded[4:-6]
    traits[DIRECTION] = np.sign(traits[INTERVAL])
    traits[SPAN] = padded[5:-5] - padded[3:-7]
    traits[HEIGHT] = padded[5:-5] - padded[5:-5] @ gap / gap.sum()
    traits[TREND] = 1.5 * (contour[2:] - contour[:-2])
    traits[LENGTH] = length
    traits[LENGTH_IN] = np.append(-1, length[1:] - length[:-1])
    traits[LENGTH_OUT] = np.append(traits[LENGTH_IN, 1:], -1)
    traits[BREATH] = end - onset < 0.7 * gap
    traits[LEVEL] = np.minimum(levels, 4)
    traits[PULSE] = np.clip(np.log2(bar_length / divisions / gap.mean()), -2, 2)
    traits[PHASE] = (onset - bar_lines[bars]) / bar_length
    traits[PLACE] = (onset - onset[0]) / gap.sum()
    traits[PITCH] = pitch
    traits[BAR] = bars
    return traits


@cache
def _divisions(metre: Metre) -> NDArray[np.int64]:
    """Into how many parts the bar is divided at each level."""
    return np.cumprod((1, *arities(metre), *(2,) * MAX_DEPTH)[:MAX_DEPTH])


def steps_of(semitones: NDArray[np.number]) -> NDArray[np.int64]:
    """The likeliest number of letter names in each interval, so that major and minor are alike."""
    return (np.sign(semitones) * np.ceil(np.abs(semitones) * 7 / 12 - 0.3)).astype(np.int64)


def _tamed(pitch: NDArray[np.float64]) -> NDArray[np.float64]:
    """Pitch trackers write absurd notes where they lose the voice. Those go between their neighbours."""
    voiced = np.sort(pitch[pitch > 0] if pitch.any() else pitch)
    sane = np.flatnonzero(np.abs(pitch - voiced[len(voiced) // 2]) <= _WILD)
    return np.interp(np.arange(len(pitch)), sane, pitch[sane]).round()
