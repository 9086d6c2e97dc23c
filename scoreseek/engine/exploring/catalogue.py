"""Every melody with its fields, as a table that is filtered and sorted in memory."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scoreseek.spreadsheet import write_csv
from scoreseek.text import one_line

NAME, SONG, FILE, FOLD = OWN_FIELDS = "name", "song", "file", "fold"
ANY_FIELD = ""

Rows = NDArray[np.intp]
"""Places in `Catalogue.records`."""

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Record:
    """A melody as it is listed. `metadata` is what its file, its label and the user say of it."""

    id: int
    name: str
    song: str | None
    file: str
    fold: int | None
    metadata: Mapping[str, str]
    keys: tuple[str, str] = ("", "")  # its number in its file, and a code of its music

    def text(self, field: str) -> str:
        """Empty if it has no such field. Case plays no part in a field's name."""
        key = field.casefold()
        if key in OWN_FIELDS:
            return "" if (own := getattr(self, key)) is None else str(own)
        if field in self.metadata:
            return self.metadata[field]
        return next((text for name, text in self.metadata.items() if name.casefold() == key), "")


class Catalogue:
    """It never changes, so any thread may read it. `catalogue.where([("region", "wales")])` gives rows."""

    def __init__(self, records: Mapping[int, Record]) -> None:
        self.by_id = records
        self.records = list(records.values())
        self.ids = np.fromiter(records, np.int64, len(records))
        self._folded: dict[str, list[str]] = {}
        self._ranks: dict[str, Rows] = {}

    @cached_property
    def fields(self) -> list[str]:
        """The name and the song, then the others from the most used down, and last the file."""
        others: dict[str, str] = {}
        for name, _ in self._uses.most_common():
            if name.casefold() not in OWN_FIELDS:
                others.setdefault(name.casefold(), name)
        has_folds = any(record.fold is not None for record in self.records)
        return [NAME, SONG, *others.values(), *[FOLD] * has_folds, FILE]

    def has(self, field: str) -> bool:
        return field.casefold() in map(str.casefold, self.fields)

    def column(self, field: str) -> list[str]:
        """Each melody's text."""
        key = field.casefold()
        spellings = [name for name in self._uses if name.casefold() == key]
        if key in OWN_FIELDS or len(spellings) > 1:
            return [record.text(field) for record in self.records]
        name = next(iter(spellings), field)
        return [record.metadata.get(name, "") for record in self.records]

    def where(self, tests: Iterable[tuple[str, str]] = (), among: NDArray[np.int64] | None = None) -> Rows:
        """Those whose field, or `ANY_FIELD`, holds the text in either case, for each (field, text)."""
        kept = np.ones(len(self.ids), bool) if among is None else np.isin(self.ids, among)
        for field, text in tests:
            if wanted := one_line(text).casefold():
                kept &= np.array([wanted in held for held in self._searched(field)], bool)
        return np.flatnonzero(kept)

    def sorted(self, rows: Rows, field: str, descending: bool = False) -> Rows:
        """Numbers sort by their value, so 9 comes before 10. Melodies without the field come last."""
        if field not in self._ranks:
            texts = self._searched(field)
            ordered = sorted(set(texts) - {""}, key=lambda text: _DIGITS.sub(lambda n: n[0].zfill(12), text))
            ranks = {text: rank for rank, text in enumerate(["", *ordered])}
            self._ranks[field] = np.array([ranks[text] for text in texts], np.intp)
        ranks_of_rows = self._ranks[field][rows]
        return rows[np.lexsort((-ranks_of_rows if descending else ranks_of_rows, ranks_of_rows == 0))]

    def export_labels(self, path: Path) -> None:
        """A table that `add` takes as labels: files, songs and fields as they now stand.

        One of a file's several pieces is named by its number, as in "reels.abc#12", or else by a code. Of
        pieces that a file repeats with the same title and music, the first speaks for all.
        """
        tunes = Counter(record.file for record in self.records)
        numbers = Counter((record.file, record.keys[0]) for record in self.records)
        folders = {str(Path(file).parent) for file in tunes if Path(file).is_absolute()}
        root = Path(os.path.commonpath(folders)) if len({Path(it).drive for it in folders}) == 1 else None
        fields = [field for field in self.fields if field not in (NAME, FILE)]

        def file_of(record: Record) -> str:
            file = Path(record.file)
            if not file.is_absolute():
                return record.name
            number, code = record.keys
            key = number if number and numbers[record.file, number] == 1 else code
            return (file.relative_to(root) if root else file).as_posix() + f"#{key}" * (
                tunes[record.file] > 1
            )

        columns: Sequence[Iterable[str]] = [map(file_of, self.records), *map(self.column, fields)]
        rows: dict[object, Sequence[str]] = {}
        for record, row in zip(self.records, zip(*columns, strict=True), strict=True):
            rows.setdefault(row[0] if Path(record.file).is_absolute() else record.id, row)
        write_csv(path, [FILE, *fields], rows.values())

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(chain.from_iterable(record.metadata for record in self.records))

    def _searched(self, field: str) -> list[str]:
        if field not in self._folded:
            texts = self.column(field) if field else map(_all_texts, self.records)
            self._folded[field] = [text.casefold() for text in texts]
        return self._folded[field]


def _all_texts(record: Record) -> str:
    return "\n".join(
        [record.name, record.song or "", record.file.rpartition(os.sep)[2], *record.metadata.values()]
    )
