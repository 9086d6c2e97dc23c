"""Lay a transcription over what was found on the page: its lines on the staves, its tokens on the columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate, chain

import numpy as np

from scoreseek.compiled import kernel
from scoreseek.manuscript.continuation import runs_on
from scoreseek.manuscript.reading import Reading, Slot, Spot
from scoreseek.manuscript.staff import MARGIN, SPACING
from scoreseek.metrics import Floats, edit_distance, symbol_error_rate
from scoreseek.notation.symbols import Clef, symbol_of
from scoreseek.notation.tokens import GAP, split_token

Tokens = tuple[str, ...]

CLEARLY_RIGHT = 0.3  # symbol error below which a staff needs no second look
UNREADABLE = 0.7  # and above which readings say nothing about which line is whose
SURPRISE = 3  # edits charged for a staff or a line left over, a line cut, or two lines joined
LEFT_OVER = 0.75  # edits a token: under one, or a missed line would as soon join its neighbour
SEAM_RUN = 4  # tokens in a row that are unlikely to match by chance
MOST_PARTS = 6  # between possible cuts, on one staff


@dataclass(frozen=True)
class Pairing:
    staves: tuple[Tokens | None, ...]  # each found staff's part of the transcription
    missed: tuple[Tokens, ...]  # the lines that no staff took


def pair_page(readings: Sequence[Sequence[str]], transcription: Sequence[Sequence[str]]) -> Pairing:
    """Share a page's lines among its written staves, given as their best readings (empty if not yet read).

    Where the readings are no help, equal counts pair in order and unequal counts do not pair at all.
    """
    lines = tuple(tuple(line) for line in transcription if line)
    same_count = len(lines) == len(readings)
    if same_count and all(
        symbol_error_rate([pair]) <= CLEARLY_RIGHT for pair in zip(lines, readings, strict=True)
    ):
        return Pairing(lines, ())
    aligned = _align_page(readings, lines)
    pairs = [(line, reading) for line, reading in zip(aligned.staves, readings, strict=True) if line]
    if symbol_error_rate(pairs) <= UNREADABLE:
        return aligned
    return Pairing(lines, ()) if same_count else Pairing((None,) * len(readings), lines)


def _align_page(readings: Sequence[Sequence[str]], lines: Sequence[Tokens]) -> Pairing:
    """The pairing with the fewest edits.

    A one-line file was cut into lines by guessing, at each custos before a clef. So a staff may also start at
    any other clef, and may run on over such a guess. With staves to spare, a line may be cut anywhere, and
    with lines to spare, a staff may hold several: transcribers often begin a line at a rubric.
    """
    tokens = tuple(chain.from_iterable(lines))
    breaks = {0, *accumulate(map(len, lines))}
    clefs = {index for index, token in enumerate(tokens) if isinstance(symbol_of(token), Clef)}
    seams = _seams(readings, tokens) if len(readings) > len(lines) else set()
    cuts, few_staves = sorted(breaks | clefs | seams), len(readings) < len(lines)

    @cache
    def cheapest(staff: int, cut: int) -> tuple[float, Pairing]:
        """For the staves from `staff` on, and the tokens from `cuts[cut]` on."""
        options, start = [], cuts[cut]
        if staff < len(readings):
            cost, rest = cheapest(staff + 1, cut)
            options.append(
                (
                    cost + LEFT_OVER * len(readings[staff]) + SURPRISE,
                    Pairing((None, *rest.staves), rest.missed),
                )
            )
        surprises = 0 if start in breaks else SURPRISE
        for following, end in enumerate(cuts[cut + 1 : cut + 1 + MOST_PARTS], cut + 1):
            part = tokens[start:end]
            if staff < len(readings):
                cost, rest = cheapest(staff + 1, following)
                cost += edit_distance(part, readings[staff]) + surprises
                options.append((cost, Pairing((part, *rest.staves), rest.missed)))
            if end in breaks and not few_staves and not (runs_on(part) and end in clefs):
                break
            surprises += SURPRISE * (end in breaks)
        for following, end in enumerate(cuts[cut + 1 :], cut + 1):
            cost, rest = cheapest(staff, following)
            cost += LEFT_OVER * (end - start) + SURPRISE
            options.append((cost, Pairing(rest.staves, (tokens[start:end], *rest.missed))))
            if end in breaks:
                break
        return min(options, key=lambda option: option[0], default=(0, Pairing((), ())))

    # Filled from the end, so that the recursion stays shallow however long the transcription is.
    for staff in reversed(range(len(readings) + 1)):
        for cut in reversed(range(len(cuts))):
            cheapest(staff, cut)
    return cheapest(0, 0)[1]


def _seams(readings: Sequence[Sequence[str]], tokens: Tokens) -> set[int]:
    """Where in `tokens` each staff seems to start, going by the first long run that it shares with them."""
    seams = set()
    for reading in readings:
        blocks = SequenceMatcher(None, reading, tokens, autojunk=False).get_matching_blocks()
        seams.add(next((max(0, block.b - block.a) for block in blocks if block.size >= SEAM_RUN), 0))
    return seams


def certain_reading(tokens: Sequence[str], reading: Reading | None, width: int) -> Reading:
    """These tokens with probability one, placed where `reading` saw them on a strip `width` columns wide."""
    seen = _align_slots(tokens, reading.slots if reading else ())
    known = [-1, *seen, len(tokens)]
    margin = min(MARGIN, width / 4)
    centres = [margin, *(slot.centre for slot in seen.values()), width - margin]
    slots = []
    for index, (token, centre) in enumerate(
        zip(tokens, np.interp(range(len(tokens)), known, centres), strict=True)
    ):
        left, right = max(0, round(centre) - SPACING), min(width, round(centre) + SPACING)
        if index in seen:
            left, right = seen[index].left, seen[index].right
        slots.append(Slot(left, right, ((token, 1.0),), token))
    return Reading(tuple(slots), {slot.best: Spot(1.0, slot.left, slot.right) for slot in reversed(slots)})


def expected_errors(tokens: Sequence[str], reading: Reading) -> float:
    """Symbols read wrongly, if each slot were decided by chance: a finer measure than the best reading's."""
    seen = _align_slots(tokens, reading.slots)
    spare = [slot for slot in reading.slots if slot not in seen.values()]
    right = [(slot, tokens[index]) for index, slot in seen.items()] + [(slot, GAP) for slot in spare]
    return len(tokens) + len(spare) - sum(dict(slot.choices).get(token, 0) for slot, token in right)


def _align_slots(tokens: Sequence[str], slots: Sequence[Slot]) -> dict[int, Slot]:
    """The slot of each token that has one, by the token's index, in order."""
    return {token: slots[slot] for token, slot in matched(_affinities(tokens, slots))}


@kernel()
def matched(affinities: Floats) -> list[tuple[int, int]]:
    """The pairs of a row and a column, both in order, whose total affinity is highest."""
    # table[i, j]: the best total of the first i rows with the first j columns
    pairs, (i, j) = [], affinities.shape
    table = np.zeros((i + 1, j + 1))
    for row, column in np.ndindex(i, j):
        paired = table[row, column] + affinities[row, column]
        table[row + 1, column + 1] = max(paired, table[row, column + 1], table[row + 1, column])
    while i and j:
        if table[i, j] == table[i, j - 1]:
            j -= 1
        elif table[i, j] == table[i - 1, j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def _affinities(tokens: Sequence[str], slots: Sequence[Slot]) -> Floats:
    """(tokens, slots). Any symbol is better than none, and a right shape or position is better still."""
    choices = [
        (index, *choice) for index, slot in enumerate(slots) for choice in slot.choices if choice[0] != GAP
    ]
    totals = np.zeros((len(tokens), len(slots)))
    if tokens and choices:
        owners, seen, probabilities = zip(*choices, strict=True)
        numbers: dict[str, int] = {}
        places = [
            (numbers.setdefault(shape, len(numbers)), step)
            for shape, step in map(split_token, (*tokens, *seen))
        ]
        shape, step = (values[: len(tokens), None] == values[len(tokens) :] for values in np.array(places).T)
        # The root makes even a faint choice of the very token count.
        gains = (1 + shape + step) * probabilities + 3 * np.power(probabilities, 0.25) * (shape & step)
        np.add.at(totals.T, np.array(owners), gains.T)
    return totals
