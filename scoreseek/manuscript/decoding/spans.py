"""From the posteriors of a lattice's edges to the posteriorgram, the index and a confusion network."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.manuscript.decoding.beam import Floats
from scoreseek.manuscript.reading import Reading, Slot, Spot

# A reading keeps faint alternatives, since recall depends on them, but only as many as a project can store.
LEAST_PROBABILITY = 1e-10
MOST_SPOTS = 120
MOST_CHOICES = 200

Indices = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Posteriorgram:
    """How likely each symbol is at each frame. Frame i covers the strip from column i × `frame_width`."""

    tokens: tuple[str, ...]  # GAP, then the symbols that occur in the lattice
    values: Floats  # (tokens, frames); each frame sums to one
    frame_width: int


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of frames that a symbol or the gap may fill. Those of any one path never overlap."""

    tokens: tuple[str, ...]  # by row
    labels: Indices  # the lattice's label for each row
    frames: int
    frame_width: int
    row: Indices  # (spans,), sorted by row, start and end
    start: Indices
    end: Indices
    posterior: Floats

    @classmethod
    def merged(
        cls,
        tokens: tuple[str, ...],
        frames: int,
        frame_width: int,
        label: Indices,
        start: Indices,
        end: Indices,
        posterior: Floats,
    ) -> "Spans":
        """Add up the posteriors of equal spans."""
        keys, which = np.unique(_key(label, start, end, frames), return_inverse=True)
        label, start, end = np.unravel_index(keys, (len(tokens), frames + 1, frames + 1))
        labels = np.flatnonzero(np.bincount(np.append(label, 0)))
        present = tuple(tokens[label] for label in labels.tolist())
        row = np.searchsorted(labels, label)
        summed = np.bincount(which, posterior).astype(float)
        return cls(present, labels, frames, frame_width, row, start, end, summed)

    @cached_property
    def posteriorgram(self) -> Posteriorgram:
        shape = len(self.tokens), self.frames + 1
        rises, falls = (
            np.bincount(self.row * shape[1] + frame, self.posterior, shape[0] * shape[1])
            for frame in (self.start, self.end)
        )
        values = np.cumsum((rises - falls).reshape(shape)[:, :-1], axis=1, dtype=float)
        return Posteriorgram(self.tokens, np.clip(values, 0, 1, out=values), self.frame_width)

    def reading(self, path: tuple[Indices, Indices, Indices] | None) -> Reading:
        """The best reading is `path` (labels, starts and ends), or else each slot's likeliest choice."""
        if len(self.tokens) == 1:
            return Reading((), {})
        if path is None:
            return Reading(self._slots(None), self._spots())
        label, start, end = path
        wanted = _key(np.searchsorted(self.labels, label), start, end, self.frames)
        best = np.searchsorted(_key(self.row, self.start, self.end, self.frames), wanted)
        return Reading(self._slots(best), self._spots())

    def _spots(self) -> dict[str, Spot]:
        """The probabilistic index: each symbol's highest posterior, and its extent there."""
        values = self.posteriorgram.values
        peak = values.argmax(axis=1)
        height = values[np.arange(len(peak)), peak]
        at_peak = (self.start <= peak[self.row]) & (peak[self.row] < self.end)
        left, right = self._columns(self.row, self.posterior * at_peak, len(self.tokens))
        floor = floor_of(height[1:], MOST_SPOTS)
        return {
            token: Spot(probability, left[row], right[row])
            for row, (token, probability) in enumerate(zip(self.tokens, height.tolist(), strict=True))
            if row and probability >= floor
        }

    def _slots(self, best: Indices | None) -> tuple[Slot, ...]:
        order = np.argsort(-self.posterior, kind="stable")
        shape = self.frames, len(self.tokens)
        anchor, mass = _gather(
            order[self.row[order] > 0], self.row, self.start, self.end, self.posterior, shape
        )
        chosen = np.zeros(self.frames, dtype=int)
        if best is not None:
            chosen[anchor[best]] = self.row[best]
        floor = floor_of(mass, MOST_CHOICES)
        anchors = np.flatnonzero((mass >= floor).any(axis=1) | (chosen > 0))
        left, right = self._columns(anchor, self.posterior * (self.row > 0), self.frames)

        mass, chosen = mass[anchors], chosen[anchors]
        mass[:, 0] = np.maximum(1 - mass.sum(axis=1), 0)
        if best is None:
            chosen = mass.argmax(axis=1)
        kept = (mass >= floor) | (np.arange(len(self.tokens)) == chosen[:, None])
        slot, row = np.nonzero(kept)
        probability = mass[kept] / mass.sum(axis=1, where=kept)[slot]
        order = np.lexsort((-probability, slot))
        choices = list(
            zip([self.tokens[i] for i in row[order].tolist()], probability[order].tolist(), strict=True)
        )
        bounds = pairwise(np.searchsorted(slot, np.arange(len(anchors) + 1)).tolist())
        return tuple(
            Slot(left[frame], right[frame], tuple(choices[first:last]), self.tokens[best_row])
            for frame, best_row, (first, last) in zip(anchors.tolist(), chosen.tolist(), bounds, strict=True)
        )

    def _columns(self, group: Indices, weight: Floats, groups: int) -> tuple[list[int], list[int]]:
        """The weighted mean left and right column of each group of spans."""
        total = np.maximum(np.bincount(group, weight, groups), np.finfo(float).tiny)
        left, right = (
            np.rint(np.bincount(group, weight * frame, groups) / total * self.frame_width)
            .astype(int)
            .tolist()
            for frame in (self.start, self.end)
        )
        return left, right


def floor_of(probabilities: Floats, most: int) -> float:
    """The least probability to keep. Likely symbols stay however many there are, as on a very long staff."""
    worthy = np.sort(probabilities[probabilities >= LEAST_PROBABILITY])
    return min(worthy[-most], 0.01) if len(worthy) > most else LEAST_PROBABILITY


def _key(label: Indices, start: Indices, end: Indices, frames: int) -> Indices:
    return (label.astype(np.int64) * (frames + 1) + start) * (frames + 1) + end


@kernel()
def _gather(
    order: Indices, row: Indices, start: Indices, end: Indices, posterior: Floats, shape: tuple[int, int]
) -> tuple[Indices, Floats]:
    """Put the spans, likeliest first, into slots: each span's anchor, and the mass of (anchor, row).

    A slot is anchored at a frame that all its spans cover, so they exclude each other and keep their order.
    A span joins the slot with the most of its own symbol, else the fullest, else opens one at its centre.
    """
    anchor, mass, filled = np.zeros(len(row), np.intp), np.zeros(shape), np.zeros(shape[0])
    for span in order:
        chosen, most = (start[span] + end[span]) // 2, (0.0, 0.0)
        for frame in range(start[span], end[span]):
            if (mass[frame, row[span]], filled[frame]) > most:
                chosen, most = frame, (mass[frame, row[span]], filled[frame])
        anchor[span] = chosen
        mass[chosen, row[span]] += posterior[span]
        filled[chosen] += posterior[span]
    return anchor, mass
