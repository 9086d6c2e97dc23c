"""Which pairs of a collection are worth aligning: those alike in outline, or in their rarer runs of notes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.ranking.traits import HEIGHT, INTERVAL, LENGTH_IN, PLACE, Traits, steps_of
from scoreseek.progress import Progress, tracked

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEAREST = 14  # by each of the two measures
_POINTS = 48  # at which an outline is sampled
_OPENING = 24  # notes
_BUCKETS = 1 << 20
_MOST_HOLDERS = 600  # a run that more melodies hold says little, and would cost the most time
_CELLS = 4_000_000  # of a table of likenesses that are held at once

Pairs = NDArray[np.int64]
"""(pairs, 2) indices, the lower first, each pair once."""


def candidate_pairs(melodies: Sequence[Traits], progress: Progress) -> Pairs:
    count = len(melodies)
    if count <= 4 * NEAREST:
        return np.transpose(np.triu_indices(count, 1))
    described = [
        (_outline(it), _run_numbers(it)) for it in tracked(melodies, progress, "Describing melodies")
    ]
    outlines, runs = np.array([it for it, _ in described]), _runs([it for _, it in described])
    by_run, step, found = runs.T.tocsr(), max(_CELLS // count, 1), []
    for start in tracked(range(0, count, step), progress, "Looking for likenesses"):
        rows = np.arange(start, min(start + step, count))
        for table in (outlines[rows] @ outlines.T, (runs[rows] @ by_run).toarray()):
            nearest = np.argpartition(table, -NEAREST - 1)[:, -NEAREST - 1 :]
            found.append(np.column_stack([rows.repeat(NEAREST + 1), nearest.ravel()]))
    return distinct(np.concatenate(found))


def distinct(pairs: Pairs) -> Pairs:
    low, high = pairs.min(axis=1).astype(np.int64), pairs.max(axis=1)
    return np.column_stack(np.divmod(np.unique((low << 32 | high)[low < high]), 1 << 32))


def components(pairs: Pairs, count: int) -> NDArray[np.int32]:
    """For each index, a number that it shares with all those that pairs lead to."""
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (count + 1, count + 1))  # never of size 0
    return csgraph.connected_components(graph)[1][:count]


def _outline(melody: Traits) -> NDArray[np.float32]:
    """The pitch at even steps of time, through the whole melody and through its opening."""
    times = (np.arange(_POINTS) + 0.5) / _POINTS
    reach = melody[PLACE, _OPENING] if melody.shape[1] > _OPENING else 1
    parts = [np.interp(at, melody[PLACE], melody[HEIGHT]) for at in (times, reach * times[::2])]
    outline = np.concatenate([part - part.mean() for part in parts])
    return (outline / (np.linalg.norm(outline) + 1e-6)).astype(np.float32)


def _runs(held: Sequence[NDArray[np.int64]]) -> "csr_array":
    """Rows of unit length, in which a run of notes weighs by its rarity."""
    from scipy.sparse import csr_array

    runs, rows = np.concatenate(held), np.repeat(np.arange(len(held)), [*map(len, held)])
    holders = np.bincount(runs)[runs]
    weights = np.log(len(held) / holders)
    weights /= np.sqrt(np.bincount(rows, weights**2) + 1e-9)[rows]
    kept = (holders > 1) & (holders <= _MOST_HOLDERS)
    return csr_array((weights[kept].astype(np.float32), (rows[kept], runs[kept])), (len(held), _BUCKETS))


def _run_numbers(melody: Traits) -> NDArray[np.int64]:
    """Runs of steps without repeated notes, and of steps with their rhythm. Major and minor are alike."""
    steps = steps_of(melody[INTERVAL].clip(-12, 12)) + 8
    rhythm = np.sign(melody[LENGTH_IN].round(1)).astype(np.int64) + 1
    numbers = []
    for kind, (row, length) in enumerate([(steps[steps != 8], 5), (steps, 5), (3 * steps + rhythm, 3)]):
        runs = np.full(max(len(row) - length + 1, 0), kind)
        for place in range(length):
            runs = 53 * runs + row[place : place + len(runs)]
        numbers.append(runs * 2654435761 % 4294967291 % _BUCKETS)
    return np.unique(np.concatenate(numbers))
