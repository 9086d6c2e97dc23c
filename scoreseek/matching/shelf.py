"""A body of indexed works, such as a library."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoreseek.matching.index import Index
from scoreseek.matching.lines import Line


@dataclass(frozen=True, eq=False)
class Shelf:
    """Works are numbered from 0, and their lines follow each other in the index.

    Works of one kin are one answer, as the copies of a chant are.
    """

    index: Index
    firsts: NDArray[np.int64]  # each work's first line, and after the last the number of lines
    kins: NDArray[np.int64]  # of each line

    @classmethod
    def of(cls, works: Sequence[Sequence[Line]], kins: Sequence[Hashable] | None = None) -> "Shelf":
        """By default each work is a kin of its own."""
        sizes = [len(lines) for lines in works]
        numbers: dict[Hashable, int] = {}
        numbered = [numbers.setdefault(kin, len(numbers)) for kin in kins or range(len(works))]
        index = Index.of([line for lines in works for line in lines])
        return cls(
            index, np.cumsum([0, *sizes], dtype=np.int64), np.repeat(np.array(numbered, np.int64), sizes)
        )

    def place(self, line: int) -> tuple[int, int]:
        """The work that a line is in, and its index among that work's parts."""
        work = int(np.searchsorted(self.firsts, line, side="right")) - 1
        return work, line - int(self.firsts[work])

    def copies(self, line: int) -> NDArray[np.int64]:
        """All the lines of its kin, if it is a tune; the other parts of a score are no copies of it."""
        work, _ = self.place(line)
        if self.firsts[work + 1] - self.firsts[work] > 1:
            return np.array([line])
        order, kins = self._by_kin
        return order[slice(*np.searchsorted(kins, self.kins[line] + np.arange(2)))]

    def lines_of(self, chosen: Callable[[int], bool]) -> NDArray[np.bool_]:
        """Which lines are of the works that are chosen."""
        return np.repeat(np.array([*map(chosen, range(len(self.firsts) - 1))], bool), np.diff(self.firsts))

    @cached_property
    def words(self) -> list[bytes]:
        return list(self.index.words.each())

    @cached_property
    def _by_kin(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        order = np.argsort(self.kins, kind="stable")
        return order, self.kins[order]
