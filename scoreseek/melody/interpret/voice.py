"""Taking the melody from a texture: which part has it, and which of that part's notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scoreseek.melody.interpret.line import Line
from scoreseek.melody.model import Note
from scoreseek.notation.work import Voice, Work, in_ticks, quarters

MELODY_NAME = re.compile(
    r"melod|vocal|voice|voix|\bvoce|sopran|\blead\b|cant(o|us)\b|\btune|sing|gesang", re.I
)
BACKING_NAME = re.compile(r"bass|accomp|chord|backing|harmon(y|ie)|\bpad\b|\bleft\b", re.I)
CHORD_SECONDS = 0.05  # notes this close are struck together
ROLL_SECONDS = 0.12  # and these too, if the earlier one is held on
ACCOMPANIED = 0.15  # a part with more of its notes beneath others is more than a melody
OVERLAP_SECONDS = 0.2  # legato playing overlaps notes by no more
NEARBY_SECONDS = 2.5
LOOK_BACK = 24  # chords between one melody note and the next


def melody_part(piece: Work) -> int:
    """The index of the part most like a tune: named so, high, varied, busy and one note at a time."""
    if len(piece.voices) == 1:
        return 0
    lines = [Line.of(part.notes) for part in piece.voices]
    attacks = [1 + np.count_nonzero(np.diff(line.onsets) > 0.1) for line in lines]
    scores = []
    for index, (part, line, count) in enumerate(zip(piece.voices, lines, attacks, strict=True)):
        named = 3 * bool(MELODY_NAME.search(part.name)) - 3 * bool(BACKING_NAME.search(part.name))
        height = min(line.pitches.mean(), 76) / 6
        variety = min(len(set(line.pitches.tolist())), 6) / 2
        activity = np.log(min(3 * count / max(attacks), 1))
        scores.append(
            named + height + variety + activity + 2 * count / len(line) + (piece.notated and index == 0)
        )
    return int(np.argmax(scores))


@dataclass(frozen=True)
class TopLine:
    """The top note of each of a part's chords, and the indices of those that are its melody."""

    tops: list[Note]
    melodic: list[int]
    basses: tuple[int, ...] = ()  # the chords whose lowest note is well below those of their neighbours

    @property
    def notes(self) -> list[Note]:
        """The melody's notes, cut short so that they never overlap."""
        return without_overlaps([self.tops[index] for index in self.melodic])


def top_line(part: Voice, tempo: float, exact: bool) -> TopLine:
    """Where a part is one line, all of it is melody. Otherwise its accompaniment is passed over."""
    line = Line.of(part.notes)
    if (line.ends[:-1] <= line.onsets[1:] + 1e-9).all():
        return TopLine(list(part.notes), list(range(len(line))))
    timed = Line(line.onsets * 60 / tempo, line.durations * 60 / tempo, line.pitches)
    starts = _chord_starts(timed, exact)
    tops = np.array(
        [
            start + chord.argmax()
            for start, chord in zip(starts, np.split(line.pitches, starts[1:]), strict=True)
        ]
    )
    beneath = np.ones(len(line), bool)
    beneath[tops] = _covered(timed[tops])
    notes = [part.notes[index] for index in tops]
    if beneath.mean() <= ACCOMPANIED:
        return TopLine(notes, np.flatnonzero(~(beneath[tops] & exact)).tolist())
    lows = np.pad(np.minimum.reduceat(line.pitches, starts), 1, mode="edge")
    basses = np.flatnonzero(lows[1:-1] + 5 <= np.minimum(lows[:-2], lows[2:]))
    melodic = _melodic(timed, tops, beneath, np.array(part.velocities or [0] * len(line)))
    return TopLine(notes, melodic, tuple(basses.tolist()))


def _chord_starts(line: Line, exact: bool) -> np.ndarray:
    """The index of the first note of each group struck together. `line` is in seconds."""
    gaps, leaps = np.diff(line.onsets), np.diff(line.pitches)
    overlaps = np.minimum(line.ends[:-1], line.ends[1:]) - line.onsets[1:]
    rolled = (gaps < ROLL_SECONDS) & (overlaps > 2 * gaps) & (leaps > 2)
    together = (gaps < CHORD_SECONDS) & ((overlaps > gaps) | (np.abs(leaps) > 2))
    return np.flatnonzero(np.append(True, (gaps > 0) & (exact | ~(together | rolled))))


def _covered(line: Line) -> np.ndarray:
    """Whether a higher note sounds on over each note, for longer than legato playing explains."""
    covered = np.zeros(len(line), bool)
    ends, heard = line.ends, line.onsets + np.minimum(0.8 * line.durations, OVERLAP_SECONDS)
    for lag in range(1, min(LOOK_BACK, len(line))):
        covered[lag:] |= (line.pitches[:-lag] > line.pitches[lag:]) & (ends[:-lag] > heard[lag:])
    return covered


def _melodic(line: Line, tops: np.ndarray, beneath: np.ndarray, loudness: np.ndarray) -> list[int]:
    """The run of chord tops that is high, loud, smooth and clear of the accompaniment's register."""
    starts = np.searchsorted(line.onsets, line.onsets[tops] - NEARBY_SECONDS)
    stops = np.searchsorted(line.onsets, line.onsets[tops] + NEARBY_SECONDS)
    low_pitches = np.where(beneath, line.pitches, 0)
    worth = np.ones(len(tops))
    for place, (index, start, stop) in enumerate(zip(tops, starts, stops, strict=True)):
        # A note is judged against the side that it differs less from; near either end, there is only one.
        sides = [slice(start, index + 1)] * bool(start) + [slice(index, stop)] * bool(stop < len(line))
        sides = sides or [slice(start, stop)]
        depth = min(line.pitches[side].max() for side in sides) - line.pitches[index]
        softness = min(loudness[side].max() for side in sides) - loudness[index]
        buried = depth >= 5 and line.pitches[index] <= low_pitches[start:stop].max() + 1
        worth[place] -= (
            max(depth - 7, 0) / 5 + max(softness - 12, 0) / 15 + 1.5 * beneath[index] + 0.7 * buried
        )
    pitches, totals, previous = line.pitches[tops], worth.copy(), np.full(len(tops), -1)
    for place in range(1, len(tops)):
        back = slice(max(0, place - LOOK_BACK), place)
        options = totals[back] - np.clip((np.abs(pitches[back] - pitches[place]) - 5) / 12, 0, 1)
        best = int(options.argmax())
        if options[best] > 0 or place > LOOK_BACK:
            totals[place] += options[best]
            previous[place] = back.start + best
    chosen = [int(totals.argmax())]
    while previous[chosen[-1]] >= 0:
        chosen.append(int(previous[chosen[-1]]))
    return chosen[::-1]


def without_overlaps(notes: Sequence[Note]) -> list[Note]:
    onsets, durations = [note.onset for note in notes], [note.duration for note in notes]
    quarter, (starts, lengths) = in_ticks(onsets, durations)
    cut = [
        note if start + length <= following else note.at(note.onset, quarters(following - start, quarter))
        for note, length, (start, following) in zip(notes, lengths, pairwise(starts), strict=False)
    ]
    return [*cut, notes[-1]]
