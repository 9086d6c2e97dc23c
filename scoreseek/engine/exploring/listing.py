"""The rows of the catalogue that a filter and a motif leave, in order."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoreseek.engine.exploring.catalogue import Catalogue, Record, Rows
from scoreseek.melody.motifs import Found

OCCURRENCES = " found"
"""The column that counts a motif. No field's name begins with a space."""


@dataclass(frozen=True, eq=False)
class Listing:
    catalogue: Catalogue
    rows: Rows
    fields: list[str]
    found: Found | None = None

    @classmethod
    def empty(cls) -> "Listing":
        return cls(Catalogue({}), np.empty(0, np.intp), [])

    @classmethod
    def of(
        cls,
        catalogue: Catalogue,
        tests: Iterable[tuple[str, str]],
        found: Found | None,
        order: tuple[str, bool] | None,
    ) -> "Listing":
        """`tests` are those of `Catalogue.where`. `order` is a field, and whether it descends."""
        rows = catalogue.where(tests, found.ids if found else None)
        if order and order[0] != OCCURRENCES:
            rows = catalogue.sorted(rows, *order)
        elif order and found:
            counts = found.counts[np.searchsorted(found.ids, catalogue.ids[rows])]
            rows = rows[np.argsort(-counts if order[1] else counts, kind="stable")]
        return cls(catalogue, rows, [OCCURRENCES] * bool(found) + catalogue.fields, found)

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return self.catalogue.ids[self.rows]

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """Of the motif's occurrences in each row."""
        return self.found.counts[np.searchsorted(self.found.ids, self.ids)] if self.found else 0 * self.ids

    def record(self, row: int) -> Record:
        return self.catalogue.records[self.rows[row]]

    def text(self, row: int, field: str) -> str:
        return str(self.counts[row]) if field == OCCURRENCES else self.record(row).text(field)
