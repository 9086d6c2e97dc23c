"""Taking the melody from a texture: which part has it, and which of that part's notes."""

import re
from collections.abc import Sequence

import numpy as np

from scoreseek.melody.interpret.line import Line
from scoreseek.melody.model import Note
from scoreseek.melody.piece import Part, Piece

MELODY_NAME = re.compile(
    r"melod|vocal|voice|voix|\bvoce|sopran|\blead\b|cant(o|us)\b|\btune|sing|gesang", re.I
)
BACKING_NAME = re.compile(r"bass|accomp|chord|backing|harmon(y|ie)|\bpad\b|\bleft\b", re.I)
CHORD_SECONDS = 0.05  # notes this close are struck together
ROLL_SECONDS = 0.12  # and these too, if the earlier one is held on
OVERLAP_SECONDS = 0.15  # legato playing overlaps notes by no more
NEARBY_SECONDS = 2.5
LOOK_BACK = 24  # chords between one melody note and the next


def melody_part(piece: Piece) -> int:
    """The index of the part most like a tune: named so, high, varied, busy and one note at a time."""
    if len(piece.parts) == 1:
        return 0
    lines = [Line.of(part.notes) for part in piece.parts]
    attacks = [1 + np.count_nonzero(np.diff(line.onsets) > 0.1) for line in lines]
    scores = []
    for index, (part, line, count) in enumerate(zip(piece.parts, lines, attacks, strict=True)):
        named = 3 * bool(MELODY_NAME.search(part.name)) - 3 * bool(BACKING_NAME.search(part.name))
        height = min(line.pitches.mean(), 76) / 6
        variety = min(len(set(line.pitches.tolist())), 6) / 2
        activity = np.log(min(3 * count / max(attacks), 1))
        scores.append(
            named + height + variety + activity + 2 * count / len(line) + (piece.notated and index == 0)
        )
    return int(np.argmax(scores))


def top_line(part: Part, tempo: float, exact: bool) -> list[Note]:
    """The part's melody notes, cut short so that they never overlap.

    Where a part is one line, all of it is kept. Otherwise each chord offers its top note, and those are
    passed over that lie beneath a melody note that still sounds, or far below the melody on either side.
    """
    line = Line.of(part.notes)
    if (line.ends[:-1] <= line.onsets[1:] + 1e-9).all():
        return list(part.notes)
    timed = Line(line.onsets * 60 / tempo, line.durations * 60 / tempo, line.pitches)
    tops = _chord_tops(timed, exact)
    overlaps = timed.ends[:-1] - timed.onsets[1:]
    held = overlaps > np.minimum(OVERLAP_SECONDS, 0.5 * np.minimum(timed.durations[:-1], timed.durations[1:]))
    chords = len(line) - len(tops) + np.count_nonzero(overlaps > OVERLAP_SECONDS)
    if held.any() and chords > 0.1 * len(line):
        loudness = np.array(part.velocities or [0] * len(line))[tops]
        tops = tops[_melodic(timed[tops], loudness)]
    return _without_overlaps([part.notes[index] for index in tops])


def _chord_tops(line: Line, exact: bool) -> np.ndarray:
    """The index of the highest note of each group struck together. `line` is in seconds."""
    onsets, ends, pitches = line.onsets.tolist(), line.ends.tolist(), line.pitches.tolist()
    tops = [0]
    for index in range(1, len(line)):
        gap, overlap = onsets[index] - onsets[index - 1], min(ends[index - 1], ends[index]) - onsets[index]
        rolled = gap < ROLL_SECONDS and overlap > 2 * gap and pitches[index] > pitches[index - 1] + 2
        together = gap < CHORD_SECONDS and (overlap > 0 or abs(pitches[index] - pitches[index - 1]) > 2)
        if gap > 0 and (exact or not (together or rolled)):
            tops.append(index)
        elif pitches[index] >= pitches[tops[-1]]:
            tops[-1] = index
    return np.array(tops)


def _melodic(line: Line, loudness: np.ndarray) -> list[int]:
    """The run of notes that is high, loud and smooth, by dynamic programming. `line` is in seconds."""
    starts = np.searchsorted(line.onsets, line.onsets - NEARBY_SECONDS)
    stops = np.searchsorted(line.onsets, line.onsets + NEARBY_SECONDS)
    worth = np.empty(len(line))
    for index, (start, stop) in enumerate(zip(starts, stops, strict=True)):
        around = slice(start, index + 1), slice(index, stop)
        depth = min(line.pitches[side].max() for side in around) - line.pitches[index]
        softness = min(loudness[side].max() for side in around) - loudness[index]
        worth[index] = 1 - max(depth - 7, 0) / 5 - max(softness - 12, 0) / 15
    totals, previous = worth.copy(), np.full(len(line), -1)
    ends = line.ends
    for index in range(1, len(line)):
        back = slice(max(0, index - LOOK_BACK), index)
        drops = line.pitches[back] - line.pitches[index]
        covered = (drops > 0) & (
            ends[back] - line.onsets[index] > min(OVERLAP_SECONDS, 0.8 * line.durations[index])
        )
        options = totals[back] - np.minimum(np.maximum(np.abs(drops) - 5, 0) / 12, 1) - 2 * covered
        best = int(options.argmax())
        if options[best] > 0 or index > LOOK_BACK:
            totals[index] += options[best]
            previous[index] = back.start + best
    chosen = [int(totals.argmax())]
    while previous[chosen[-1]] >= 0:
        chosen.append(int(previous[chosen[-1]]))
    return chosen[::-1]


def _without_overlaps(notes: Sequence[Note]) -> list[Note]:
    cut = [
        note if note.end <= following.onset else Note(note.onset, following.onset - note.onset, note.pitch)
        for note, following in zip(notes, notes[1:], strict=False)
    ]
    return [*cut, notes[-1]]
