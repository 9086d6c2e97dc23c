"""The beam search over all voices at once.

Each voice is a graph whose paths are its possible readings. A hypothesis holds one place in each graph. Time
advances for all hypotheses together, and whichever voice has finished a note takes its next arc. So every
meeting of two notes is scored when it happens, and hypotheses are compared after the same stretch of music.
"""

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.counterpoint.harmony import NO_LEAP, compiled_cell_of, compiled_kind_of

Table = NDArray[np.int32]
Costs = NDArray[np.float32]

# An arc's columns, and its kinds. `detail` is a row of figures, a bar's length in ticks, or a mensuration.
# `ahead` is the ticks from its target to the last note, as they were read.
KIND, TARGET, DETAIL, DEGREE, SEQUEL, AHEAD = range(6)
FIGURE, BAR, SIGN, UNWRITTEN_SIGN, END = range(5)
SILENT = -999  # the degree of a rest

# A hypothesis's columns for each voice. Perfections and bars are counted from ORIGIN, and FINISH is when
# the last note would begin if nothing more were changed.
_NODE, _START, _STOP, _DEGREE, _NOTE, _LEAP, _MENSURATION, _ORIGIN, _FINISH = range(9)
_NEVER = 2**31 - 1
_JUST_SIGNED = -1  # in place of a note's kind

# In nats.
_MARGIN = 28.0  # hypotheses this far behind the best are given up
_GAIN = 2.0  # about the most that one note gains
_BARS_TOGETHER = 4.0
_END_TOGETHER = 5.0
_SIGNS_APART = 2.0
_BAR_HELD = 7.0  # a bar that does not add up, and is cut or filled
_BAR_UNEVEN = 10.0  # one that is left as it is
_PICKUP = 2.0

_FAR_APART = 5  # pulses between two voices' ends, at which they lose half of what ending together gains
_BINS = 256


@kernel()
def search(
    starts: Table,
    first_arcs: Table,
    arcs: Table,
    arc_costs: Costs,
    first_options: Table,
    options: Table,
    option_costs: Costs,
    harmony: Costs,
    pulse: float,
    opening: int,
    width: int,
) -> tuple[float, Table]:
    """The best score, and its steps from last to first, as rows of an arc and its time.

    `starts` are each voice's first node and the ticks ahead of it.
    `first_options` has a row for each figure and a column for each mensuration. An option's row is its ticks
    and the grids that it should keep; its costs are its own and that of missing each grid. At a bar line, the
    option says whether the bar was held to its length.
    """
    voices, capacity = len(starts), 2 * width + 2
    states = np.zeros((capacity, voices, 9), np.int32)
    scores, lasts = np.zeros(capacity), np.full(capacity, -1, np.int32)
    for voice in range(voices):
        states[0, voice, _NODE], states[0, voice, _FINISH] = starts[voice, 0], starts[voice, 1]
        states[0, voice, _DEGREE], states[0, voice, _MENSURATION] = SILENT, opening
    # The first `count` are alive, and the others are free.
    order, count = np.arange(capacity), 1
    history, recorded = np.empty((1 << 16, 3), np.int32), 0
    moves, move_scores = np.empty((64 * width + 4096, 3), np.int32), np.empty(64 * width + 4096)
    time, reach, best = 0, _MARGIN, 0.0
    while time < _NEVER:
        voice = 0
        while voice < voices:
            resting, found = _due_last(states, order, count, voice, time), 0
            if resting == count:
                voice += 1
                continue
            for parent in order[resting:count]:
                found = _moves(
                    states[parent], parent, scores[parent], voice, best - reach - _GAIN,
                    first_arcs, arcs, arc_costs, first_options, options, option_costs, harmony, pulse,
                    moves, move_scores, found,
                )  # fmt: skip
            for index in range(resting):
                move_scores[found + index] = scores[order[index]]
            best, depth = _cut(move_scores[: found + resting], width)
            reach = min(depth + 1, reach + 0.5)
            if recorded + width > len(history):
                history = np.concatenate((history, np.empty_like(history)))
            kept = 0
            for index in range(resting):
                if scores[order[index]] >= best - depth:
                    order[kept], order[index] = order[index], order[kept]
                    kept += 1
            for index in range(found):
                if move_scores[index] >= best - depth and kept < width:
                    parent, arc, option = moves[index, 0], moves[index, 1], moves[index, 2]
                    child = order[count]
                    order[count], order[kept] = order[kept], child
                    kept, count = kept + 1, count + 1
                    _take(states[parent], states[child], voice, arcs[arc], option, options, pulse)
                    history[recorded, 0], history[recorded, 1] = arc, states[parent, voice, _STOP]
                    history[recorded, 2] = lasts[parent]
                    scores[child], lasts[child] = move_scores[index], recorded
                    recorded += 1
            count = kept
        count, time = _merged(states, scores, order, count)
    steps, last = 0, lasts[order[0]]
    path = np.empty((recorded, 2), np.int32)
    while last >= 0:
        path[steps, 0], path[steps, 1] = history[last, 0], history[last, 1]
        steps, last = steps + 1, history[last, 2]
    return scores[order[0]], path[:steps]


@kernel()
def _due_last(states: Table, order: NDArray[np.int64], count: int, voice: int, time: int) -> int:
    """Puts last the hypotheses in which the voice must move now, and counts the others."""
    resting = 0
    for index in range(count):
        if states[order[index], voice, _STOP] > time:
            order[resting], order[index] = order[index], order[resting]
            resting += 1
    return resting


@kernel(_nrt=False)  # counting references to its arrays would take most of its time
def _moves(
    state: Table,
    parent: int,
    score: float,
    voice: int,
    floor: float,
    first_arcs: Table,
    arcs: Table,
    arc_costs: Costs,
    first_options: Table,
    options: Table,
    option_costs: Costs,
    harmony: Costs,
    pulse: float,
    moves: Table,
    move_scores: NDArray[np.float64],
    found: int,
) -> int:
    """Adds the moves of one voice of a hypothesis. Arcs are cheapest first, and the first is always taken."""
    node, now, mensuration = state[voice, _NODE], state[voice, _STOP], state[voice, _MENSURATION]
    place, share, before = now - state[voice, _ORIGIN], 1 / max(len(state) - 1, 1), found
    for arc in range(first_arcs[node], first_arcs[node + 1]):
        base, kind, detail = score - arc_costs[arc], arcs[arc, KIND], arcs[arc, DETAIL]
        if found > before and base < floor:
            break
        first, stop = 0, 1
        if kind == FIGURE:
            first, stop = first_options[detail, mensuration], first_options[detail, mensuration + 1]
        elif kind == BAR and detail and place % detail:
            stop = 2
        elif kind == UNWRITTEN_SIGN and (detail == mensuration or state[voice, _NOTE] == _JUST_SIGNED):
            continue
        for option in range(first, stop):
            total, finish = base, now + arcs[arc, AHEAD]
            if kind == FIGURE:
                ticks = options[option, 0]
                total, finish = total - option_costs[option, 0], finish + ticks
                for grid in range(1, options.shape[1]):
                    if options[option, grid] > 1 and (place + ticks * (grid == 1)) % options[option, grid]:
                        total -= option_costs[option, grid]
                degree, leap = arcs[arc, DEGREE], _leap(state[voice, _DEGREE], arcs[arc, DEGREE])
                note = compiled_kind_of(ticks / pulse, leap, arcs[arc, SEQUEL])
                for other in range(len(state)):
                    if other == voice or not state[other, _START] <= now < state[other, _STOP]:
                        continue
                    together = state[other, _START] == now
                    if not now and state[other, _MENSURATION] != mensuration:
                        total -= _SIGNS_APART * share
                    if degree != SILENT and state[other, _DEGREE] != SILENT:
                        parallel = leap == state[other, _LEAP] and leap != 0 and leap != NO_LEAP
                        above = degree - state[other, _DEGREE]
                        cell = compiled_cell_of(together, parallel, note, state[other, _NOTE], above)
                        total += harmony[cell]
            elif kind == BAR and place:
                if stop == 2:
                    total -= _BAR_HELD if option else _PICKUP if now < detail else _BAR_UNEVEN
                    finish += option * (_bar_line(now - place, now, detail) - now)
                for other in range(0 if detail else len(state)):  # regular bars coincide in any case
                    total += _BARS_TOGETHER * share * (state[other, _ORIGIN] == now)
            if finish != state[voice, _FINISH] and arcs[arc, AHEAD] >= 0:
                total += _END_TOGETHER * share * _nearer(state, voice, finish, _FAR_APART * pulse)
            if found == before or (total >= floor and 32 * found < 31 * len(moves)):
                moves[found, 0], moves[found, 1], moves[found, 2] = parent, arc, option
                move_scores[found] = total
                found += 1
    return found


@kernel(_nrt=False)
def _take(
    before: Table, state: Table, voice: int, arc: Table, option: int, options: Table, pulse: float
) -> None:
    for other in range(len(state)):
        for column in range(9):
            state[other, column] = before[other, column]
    own, now = state[voice], state[voice, _STOP]
    own[_NODE] = arc[TARGET]
    if arc[KIND] == FIGURE:
        own[_LEAP] = _leap(own[_DEGREE], arc[DEGREE])
        own[_START], own[_STOP], own[_DEGREE] = now, now + options[option, 0], arc[DEGREE]
        own[_NOTE] = compiled_kind_of(options[option, 0] / pulse, own[_LEAP], arc[SEQUEL])
    elif arc[KIND] == BAR:
        own[_STOP] = own[_ORIGIN] = _bar_line(own[_ORIGIN], now, arc[DETAIL]) if option else now
        own[_START] = own[_STOP] + 1  # nothing sounds until the next note
    elif arc[KIND] == END:
        own[_START], own[_STOP], own[_DEGREE] = now, _NEVER, SILENT
    else:
        own[_MENSURATION], own[_ORIGIN] = arc[DETAIL], now
        own[_NOTE] = _JUST_SIGNED if arc[KIND] == UNWRITTEN_SIGN else own[_NOTE]
    if arc[AHEAD] >= 0 and arc[KIND] != END:
        own[_FINISH] = own[_STOP] + arc[AHEAD]


@kernel(_nrt=False)
def _nearer(state: Table, voice: int, finish: int, far: float) -> float:
    """How much nearer the other voices' ends a new finish lies. So a miscounted rest tells at once."""
    gain = 0.0
    for other in range(len(state)):
        if other != voice:
            old, new = abs(state[voice, _FINISH] - state[other, _FINISH]), abs(finish - state[other, _FINISH])
            gain += old / (old + far) - new / (new + far)
    return gain


@kernel()
def _leap(before: int, degree: int) -> int:
    return NO_LEAP if before == SILENT else degree - before


@kernel()
def _bar_line(origin: int, now: int, bar: int) -> int:
    """The nearest time that makes whole bars, since a line between them may have been lost."""
    return origin + max((now - origin + bar // 2 - 1) // bar, 1) * bar


@kernel()
def _cut(scores: NDArray[np.float64], width: int) -> tuple[float, float]:
    """The best score, and how far below it about `width` scores lie."""
    best, counts = -np.inf, np.zeros(_BINS + 1, np.int64)
    for score in scores:
        best = max(best, score)
    for score in scores:
        counts[min(int((best - score) * (_BINS / _MARGIN)), _BINS)] += 1
    total, bins = counts[0], 1
    while bins < _BINS and total + counts[bins] <= width:
        total, bins = total + counts[bins], bins + 1
    return best, bins * (_MARGIN / _BINS)


@kernel()
def _merged(
    states: Table, scores: NDArray[np.float64], order: NDArray[np.int64], count: int
) -> tuple[int, int]:
    """Keeps the best of the hypotheses that have the same future. Gives their number, and the next time."""
    size = 4 * count + 1
    keys, holders = np.empty(size, np.uint64), np.zeros(size, np.int32)
    kept, time = 0, _NEVER
    for index in range(count):
        state, key = states[order[index]], np.uint64(0)
        for voice in range(len(state)):
            time = min(time, state[voice, _STOP])
            if state[voice, _STOP] < _NEVER:
                sound = (state[voice, _DEGREE] & 63) + 64 * state[voice, _MENSURATION]
                own = (np.int64(state[voice, _NODE]) << 42) + (np.int64(sound) << 31) + state[voice, _STOP]
                key = (key + np.uint64(own)) * np.uint64(0x9E3779B97F4A7C15)
                key ^= key >> np.uint64(32)
        place = np.int64(((key & np.uint64(0xFFFFFFFF)) * np.uint64(size)) >> np.uint64(32))
        while holders[place] and keys[place] != key:
            place = (place + 1) % size
        if not holders[place]:
            keys[place], holders[place] = key, kept + 1
            order[kept], order[index] = order[index], order[kept]
            kept += 1
        elif scores[order[index]] > scores[order[holders[place] - 1]]:
            rival = holders[place] - 1
            order[rival], order[index] = order[index], order[rival]
    return kept, time
