"""Reading a table that says which song each file is a variation of."""

import csv
import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scoreseek.errors import InputError

MAX_BYTES = 20_000_000
DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Label:
    file: str  # as written: a name, with or without its folders and extension
    song: str  # empty where the table leaves it open
    fold: int | None = None


def read_labels(path: Path) -> list[Label]:
    """The rows under the header that names the columns `file` and `song`, and perhaps `fold`."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES // 1_000_000} MB")
        return _labels(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be opened ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8”.") from error
    except (InputError, csv.Error) as error:
        raise InputError(f"{path} cannot be used as labels: {error}.") from error


def _labels(text: str) -> list[Label]:
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([" ".join(cell.split()) for cell in row] for row in reader)
        for row in rows:
            header = [cell.casefold() for cell in row]
            if "file" in header and "song" in header:
                return _distinct([(reader.line_num, header, cells) for cells in rows])
    raise InputError("no row names the columns “file” and “song”")


def _distinct(rows: list[tuple[int, list[str], list[str]]]) -> list[Label]:
    labels: dict[str, Label] = {}
    for line, header, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(f"line {line} has more cells than the header; put names with commas in quotes")
        row = dict(zip(header, cells, strict=False))
        if not row.get("file") or [cell.casefold() for cell in cells] == header:
            continue
        label = Label(row["file"], row.get("song", ""), _fold(row.get("fold", ""), line))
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
