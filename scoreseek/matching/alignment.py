"""How much better a line accounts for what is sought than the background does, in nats.

It is a local alignment (Smith and Waterman, 1981) with log-odds for scores. Each path carries its own
transposition and its own ratio of note values, and changes either after two notes that call for the same new
one, as a misread clef or a proportion does. A path may also go on from anywhere, as at a repeat.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.matching.lines import NO_LENGTH, Codes, Line
from scoreseek.matching.sought import REACH, Sought

f32 = np.float32
_PAIR, _EXTRA, _SKIP, _BEGIN = range(4)  # how a path came to a cell


class Costs(NamedTuple):
    """In nats."""

    wrong_pitch: float = 3.0
    next_pitch: float = 0.0  # the share of notes that stand a step away; no cost
    wrong_length: float = 2.3
    transposing: float = 3.0  # besides the wrong pitch before it
    rescaling: float = 0.5
    gap: float = 4.0  # a note that only one side has
    repeat_gap: float = 3.0  # the same, where it only repeats a pitch
    jump: float = 16.0
    wait: float = 0.2  # for each note that is passed over before a jump
    ends: float = 2.0  # gained by beginning together, and again by ending together


COSTS = Costs()
# Scribes of chant often differ by a step or a passing note, but a repeated note is usually a syllable.
CHANT_COSTS = Costs(wrong_pitch=2.0, next_pitch=0.25, gap=2.8, repeat_gap=4.5, wait=1.0, ends=3.0)


class Profile(NamedTuple):
    """What each sought note gains against any other note, by the difference between the two."""

    degrees: Codes
    lengths: Codes
    pitch_gains: NDArray[f32]  # (notes, 2 * REACH + 3): the outer columns stand for all that is further off
    length_gains: NDArray[f32]
    extras: NDArray[f32]  # the cost of leaving the note without a partner
    costs: NDArray[f32]

    @classmethod
    def of(
        cls, sought: Sought, pitch_surprise: np.ndarray, length_surprise: np.ndarray, costs: Costs = COSTS
    ) -> "Profile":
        def gains(doubt: np.ndarray, surprise: np.ndarray, wrong: float) -> np.ndarray:
            slip = np.exp(-wrong)
            return np.log((1 - slip) * np.pad(doubt, ((0, 0), (1, 1))) * np.exp(surprise)[:, None] + slip)

        line, there = sought.line, np.maximum(sought.presence, 0.01)
        beside = np.roll(sought.pitches, 1, axis=1) + np.roll(sought.pitches, -1, axis=1)
        pitches = (1 - costs.next_pitch) * sought.pitches + costs.next_pitch / 2 * beside
        pitch = gains(pitches, pitch_surprise, costs.wrong_pitch) + np.log(there)[:, None]
        length = gains(sought.lengths, length_surprise, costs.wrong_length)
        gaps = np.where(np.diff(line.degrees, prepend=-99) == 0, costs.repeat_gap, costs.gap)
        extras = -np.log(1 - there + there * np.exp(-gaps))
        tables = (table.astype(f32) for table in (pitch, length, extras, np.array(costs)))
        return cls(np.array(line.degrees), np.array(line.lengths), *tables)


class Pair(NamedTuple):
    sought: int  # the index of a note
    other: int
    transposition: int  # degrees from the other line up to what is sought, on the path at this note
    scale: int  # the same for lengths, in half doublings


def scores(profile: Profile, degrees: Codes, lengths: Codes, spans: NDArray[np.int64]) -> NDArray[f32]:
    """Against many lines, each given by its start and its stop among the notes."""
    return _scores(*profile, _frozen(degrees), _frozen(lengths), np.ascontiguousarray(spans, np.int64))


def align(profile: Profile, line: Line) -> list[Pair]:
    """The pairs of the best path, in the order of what is sought."""
    trace = np.zeros((len(profile.degrees), len(line), 3), np.int8)
    ends = np.zeros((len(profile.degrees) + 1, 2), np.int64)
    _best(*profile, _frozen(line.degrees), _frozen(line.lengths), trace, ends)
    pairs, (i, j) = [], ends[-1].tolist()
    while i >= 0 and j >= 0:
        move, transposition, scale = trace[i, j].tolist()
        if move in (_PAIR, _BEGIN):
            pairs.append(Pair(i, j, transposition, scale))
        i, j = ends[i].tolist() if move == _BEGIN else (i - (move != _SKIP), j - (move != _EXTRA))
    return pairs[::-1]


def _frozen(codes: Codes) -> Codes:
    """A library's arrays are read-only. With all alike, the loops are compiled only once."""
    view = np.asarray(codes).view()
    view.flags.writeable = False
    return view


@kernel()
def _scores(
    degrees: Codes,
    lengths: Codes,
    pitch_gains: NDArray[f32],
    length_gains: NDArray[f32],
    extras: NDArray[f32],
    costs: NDArray[f32],
    all_degrees: Codes,
    all_lengths: Codes,
    spans: NDArray[np.int64],
) -> NDArray[f32]:
    found = np.empty(len(spans), f32)
    trace, ends = np.empty((0, 0, 3), np.int8), np.empty((len(degrees) + 1, 2), np.int64)
    for index in range(len(spans)):
        start, stop = spans[index, 0], spans[index, 1]
        its_degrees, its_lengths = all_degrees[start:stop], all_lengths[start:stop]
        found[index] = _best(
            degrees, lengths, pitch_gains, length_gains, extras, costs, its_degrees, its_lengths, trace, ends
        )
    return found


@kernel(fastmath=True)
def _best(
    degrees: Codes,
    lengths: Codes,
    pitch_gains: NDArray[f32],
    length_gains: NDArray[f32],
    extras: NDArray[f32],
    costs: NDArray[f32],
    its_degrees: Codes,
    its_lengths: Codes,
    trace: NDArray[np.int8],
    ends: NDArray[np.int64],
) -> f32:
    """The best score. Unless `trace` is empty, it gets each cell's move, transposition and scale.

    `ends[i]` gets the cell that a path beginning at note i goes on from, or -1; `ends[-1]` the best of all.
    """
    _, _, _, transposing, rescaling, gap, repeat_gap, jump, wait, together = costs
    n, m = len(degrees), len(its_degrees)
    timed = m > 0 and lengths[0] != NO_LENGTH and its_lengths[0] != NO_LENGTH
    # A path's state is four bytes: its transposition, the last pair's, its scale, and the last pair's.
    totals, states = np.full(m, -1e9, f32), np.zeros(m, np.int32)
    best, floor, best_cell, floor_cell = f32(0), f32(0), (-1, -1), (-1, -1)
    for i in range(n):
        ends[i, 0], ends[i, 1] = floor_cell if floor > 0 else (-1, -1)
        diagonal, diagonal_state, left, left_state = f32(-1e9), 0, f32(-1e9), 0
        row_best, row_end, begun = f32(-1e9), 0, max(floor, f32(0))
        for j in range(m):
            shift, ratio = (degrees[i] - its_degrees[j]) & 255, (lengths[i] - its_lengths[j]) & 255
            held, scale = diagonal_state & 255, diagonal_state >> 16 & 255
            total = diagonal + pitch_gains[i, min((held - shift + REACH + 1) & 255, 2 * REACH + 2)]
            if shift != held and shift == diagonal_state >> 8 & 255:
                moved = diagonal + pitch_gains[i, REACH + 1] - transposing
                if moved > total:
                    total, held = moved, shift
            if timed:
                gain = length_gains[i, min((scale - ratio + REACH + 1) & 255, 2 * REACH + 2)]
                if ratio != scale and ratio == diagonal_state >> 24 & 255:
                    moved = length_gains[i, REACH + 1] - rescaling
                    if moved > gain:
                        gain, scale = moved, ratio
                total += gain
            move, state = _PAIR, held | shift << 8 | scale << 16 | ratio << 24
            diagonal, diagonal_state = totals[j], states[j]
            if diagonal - extras[i] > total:
                total, move, state = diagonal - extras[i], _EXTRA, diagonal_state
            skipped = left - (repeat_gap if j and its_degrees[j] == its_degrees[j - 1] else gap)
            if skipped > total:
                total, move, state = skipped, _SKIP, left_state
            fresh = together if i + j == 0 else begun
            if fresh > total:
                total, move, state = fresh, _BEGIN, shift * 0x101 | ratio * 0x1010000
            totals[j], states[j] = left, left_state = total, state
            if total > row_best:
                row_best, row_end = total, j
            if len(trace):
                trace[i, j, 0], trace[i, j, 1], trace[i, j, 2] = move, state & 255, state >> 16 & 255
        if row_best > best:
            best, best_cell = row_best, (i, row_end)
        floor -= wait
        if row_best - jump > floor:
            floor, floor_cell = row_best - jump, (i, row_end)
    if m and totals[m - 1] + together > best:
        best, best_cell = totals[m - 1] + together, (n - 1, m - 1)
    ends[n, 0], ends[n, 1] = best_cell
    return best
