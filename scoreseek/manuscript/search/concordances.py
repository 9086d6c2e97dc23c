"""Passages that recur, at any transposition, among the likeliest notes of a collection.

Every run of `SEED` leaps becomes a number, and sorting makes equal runs neighbours. Pairs of equal runs
that follow one another at a constant distance are then joined, across a misread or changed note too.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scoreseek.manuscript.search.index import Index, Mark
from scoreseek.manuscript.search.passages import melody_query
from scoreseek.manuscript.search.patterns import CLEF, MATCHED, note_roles
from scoreseek.manuscript.search.table import Array
from scoreseek.notation.staff_pitches import bottom_lines
from scoreseek.queries.query import Query

SEED = 7  # leaps
SHORTEST_CONCORDANCE = 12  # notes
_NEIGHBOURS = 6  # copies that a run is paired with; pairing all would be quadratic
_SORTED_BY = 12  # leaps, so that among many equal runs the neighbours are those that go on alike
_AT_ONCE = 1 << 20  # pairs, which bounds the working memory
_SPOILT = 2  # leaps that one changed note alters
_WIDEST = 15  # leaps are told apart up to here
_PLAIN = 2.5  # bits a leap; scales and repeated notes, which recur by chance, count for less


@dataclass(frozen=True)
class Concordance:
    """The notes of one passage in two places, one for one."""

    first: tuple[Mark, ...]
    second: tuple[Mark, ...]
    differences: int  # notes that are not the same in both
    transposition: int  # steps of the scale from the first up to the second
    query: Query  # finds its other places


def concordances(index: Index, groups: ArrayLike, limit: int = 200) -> list[Concordance]:
    """The passages shared by different groups, the least likely to be chance first.

    `groups` numbers the page or book of each staff in `index.ids`; a negative number leaves the staff out.
    """
    slots, pitches = likeliest_notes(index)
    staves = np.searchsorted(index.table.first_slot, slots, side="right") - 1
    note_groups = np.asarray(groups)[staves]
    slots, pitches, staves, note_groups = (a[note_groups >= 0] for a in (slots, pitches, staves, note_groups))
    if len(slots) < 2 * SHORTEST_CONCORDANCE:
        return []
    leaps = np.clip(np.diff(pitches), -_WIDEST, _WIDEST) + _WIDEST
    melodies = np.cumsum(~index.continues | (np.diff(np.asarray(groups), prepend=-1) != 0), dtype=np.int32)[
        staves
    ]
    melodies += np.searchsorted(index.openings, slots, side="right").astype(np.int32)
    starts, stops, distances = _joined(_equal_runs(leaps, melodies, note_groups), melodies)

    surprise = _surprise(leaps)
    bits = surprise[stops - 1] - surprise[starts]
    worth = np.flatnonzero((stops - starts >= SHORTEST_CONCORDANCE) & (bits >= _PLAIN * SEED))

    def marks(start: int, stop: int) -> tuple[Mark, ...]:
        return tuple(index.mark(slot, index.table.first_choice[slot]) for slot in slots[start:stop])

    found = []
    for best in worth[np.argsort(-bits[worth], kind="stable")][:limit]:
        start, stop, distance = starts[best], stops[best], distances[best]
        shifts = pitches[start + distance : stop + distance] - pitches[start:stop]
        values, counts = np.unique(shifts, return_counts=True)
        found.append(
            Concordance(
                marks(start, stop),
                marks(start + distance, stop + distance),
                int(len(shifts) - counts.max()),
                int(values[counts.argmax()]),
                melody_query(pitches[start:stop].tolist()),
            )
        )
    return found


def likeliest_notes(index: Index) -> tuple[Array, Array]:
    """The slot and the pitch of every note that is the likeliest choice in its slot."""
    tokens = index.table.choice_tokens[index.table.first_choice[:-1]]
    roles, values = note_roles(index.numbered_tokens)
    notes, clefs = (np.flatnonzero((roles == role)[tokens]) for role in (MATCHED, CLEF))
    starts = index.table.first_slot[np.flatnonzero(~index.continues)]
    return notes, values[tokens[notes]] + bottom_lines(notes, clefs, values[tokens[clefs]], starts)


def _equal_runs(leaps: Array, melodies: Array, groups: Array) -> Array:
    """Rows of a run's first note and the distance in notes to its copy in another group, by distance."""
    base, padded = 2 * _WIDEST + 1, np.pad(leaps, (0, _SORTED_BY - SEED))
    codes = np.zeros(len(leaps) - SEED + 1, np.int64)
    for offset in range(_SORTED_BY):
        codes = codes * base + padded[offset : offset + len(codes)]
    starts = np.flatnonzero(melodies[:-SEED] == melodies[SEED:])
    starts = starts[np.argsort(codes[starts], kind="stable")].astype(np.int32)
    codes, groups = codes[starts] // base ** (_SORTED_BY - SEED), groups[starts]
    # A large collection has tens of millions of pairs, so they are gathered and sorted in place.
    pairs, count = np.empty((_NEIGHBOURS * len(starts), 2), "<i4"), 0
    for gap in range(1, _NEIGHBOURS + 1):
        equal = np.flatnonzero((codes[gap:] == codes[:-gap]) & (groups[gap:] != groups[:-gap]))
        one, other = starts[equal], starts[equal + gap]
        pairs[count : count + len(equal)] = np.column_stack([np.minimum(one, other), np.abs(one - other)])
        count += len(equal)
    pairs[:count].view("<i8").sort(axis=0)
    return pairs[:count]


def _joined(pairs: Array, melodies: Array) -> tuple[Array, Array, Array]:
    """The first note, the note after the last, and the distance of each longest passage."""
    starts, distances = pairs.T
    begins, ends = np.ones((2, len(starts)), bool)
    begins[1:] = (np.diff(distances) != 0) | (np.diff(starts) > SEED + _SPOILT)
    for first in range(0, len(pairs), _AT_ONCE):
        notes = pairs[first : first + _AT_ONCE + 1].cumsum(axis=1)  # of the run and of its copy
        begins[first + 1 : first + len(notes)] |= np.diff(melodies[notes], axis=0).any(axis=1)
    ends[:-1] = begins[1:]
    return starts[begins], starts[ends] + SEED + 1, distances[begins]


def _surprise(leaps: Array) -> Array:
    """Up to each note, the summed information of each leap given the one before, in bits."""
    size = 2 * _WIDEST + 1
    pairs = np.append(_WIDEST, leaps[:-1]) * size + leaps
    counts = np.bincount(pairs, minlength=size * size).reshape(size, size) + 0.1
    bits = -np.log2(counts / counts.sum(axis=1, keepdims=True))
    return np.append(0, np.cumsum(bits.ravel()[pairs]))
