"""Reading a table that says which song each file is a variation of, and what else is known of it."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

from scoreseek.errors import InputError
from scoreseek.melody.files import SUFFIXES as MELODY_SUFFIXES
from scoreseek.notation.work import Work
from scoreseek.spreadsheet import Row, read_tables

MAX_BYTES = 20_000_000
SUFFIXES = (".csv", ".tsv", ".xlsx")
COLUMNS = ("file", "song", "fold")
FAILED_FORMULAS = ("#N/A", "#REF!", "#NAME?", "#VALUE!")
_PIECE = f"(?i)(?:{'|'.join(map(re.escape, MELODY_SUFFIXES))})#(.+)$"


@dataclass(frozen=True)
class Label:
    """One row of a table of labels."""

    file: str  # as written: a name, with or without its folders and extension
    song: str  # empty where the table leaves it open
    fold: int | None = None
    fields: Mapping[str, str] = field(
        default_factory=dict, compare=False
    )  # the other cells, by their headings
    has_fold: bool = field(
        default=False, compare=False
    )  # the table has that column, even if this cell is empty

    @property
    def tune(self) -> str:
        """One of the `piece_keys`, as in "reels.abc#12". Empty for a whole file."""
        return "".join(re.findall(_PIECE, self.file))


def piece_keys(work: Work) -> tuple[str, str, str]:
    """What picks a piece out of its file: its number, which may be empty, a code of its music, its title."""
    notes = [(*note.onset.as_integer_ratio(), note.pitch) for voice in work.voices for note in voice.notes]
    number = work.metadata.get("number", "")
    return number, f"{crc32(repr((work.title * work.titled, number, notes)).encode()):08x}", work.title


def read_labels(path: Path) -> list[Label]:
    """The rows under the header that names the column `file`, and `song`, `fold` or any others.

    The table is CSV or an .xlsx workbook. `read_labels(Path("labels.csv"))[0].fields` might be
    `{"region": "Wales"}`.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES // 1_000_000} MB")
        return _labels(read_tables(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path} cannot be opened ({error.strerror}).") from error
    except (InputError, csv.Error) as error:
        raise InputError(f"{path} cannot be used as labels: {error}.") from error


def _labels(tables: Iterator[list[Row]]) -> list[Label]:
    without_songs = None
    for rows in tables:
        for index, (_, cells) in enumerate(rows):
            names = {cell.casefold() for cell in cells if cell}
            if {"file", "song"} <= names:
                return _distinct(cells, rows[index + 1 :])
            if "file" in names and len(names) > 1 and not without_songs:
                without_songs = cells, rows[index + 1 :]
    if not without_songs:
        raise InputError("no row names the columns “file” and “song”")
    return _distinct(*without_songs)


def _distinct(headings: list[str], rows: list[Row]) -> list[Label]:
    header = [name.casefold() if name.casefold() in COLUMNS else name for name in headings]
    if repeated := [name for name in COLUMNS if header.count(name) > 1]:
        raise InputError(f"two columns are named “{repeated[0]}”")
    folded = [name.casefold() for name in header]
    labels: dict[str, Label] = {}
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(f"line {line} has more cells than the header; put names with commas in quotes")
        row = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
        if "file" not in row or [cell.casefold() for cell in cells] == folded:
            continue
        if row.get("song") in FAILED_FORMULAS:  # which would make one song of all such files
            raise InputError(f"line {line} has the spreadsheet's error {row['song']} for its song")
        label = Label(
            row.pop("file"), row.pop("song", ""), _fold(row.pop("fold", ""), line), row, "fold" in header
        )
        if labels.setdefault(label.file, label) != label:
            raise InputError(f"line {line} gives “{label.file}” a second song or fold")
    if not labels:
        raise InputError("no row under the header names a file")
    return list(labels.values())


def _fold(cell: str, line: int) -> int | None:
    if not cell:
        return None
    with suppress(ValueError):
        number = float(cell.replace(",", "."))
        if number.is_integer() and abs(number) < 1e9:
            return int(number)
    raise InputError(f"line {line} has the fold “{cell}”, which is not a whole number")
