"""Tables as spreadsheets save them, and CSV files that are safe to open in one."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from scoreseek.errors import InputError
from scoreseek.text import decode, one_line
from scoreseek.writing import write_file

_FORMULA_STARTS = ("=", "+", "-", "@")
_WORKBOOKS = (".xlsx", ".xls", ".ods")
DELIMITERS = ",;\t|"
MAX_UNPACKED_BYTES, MAX_CELLS = 100_000_000, 5_000_000  # of a workbook, and of one of its sheets

Row = tuple[int, list[str]]  # its line in the file, and its cells


def read_tables(data: bytes) -> Iterator[list[Row]]:
    """Each sheet of an .xlsx workbook, or CSV text as each delimiter divides it."""
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):  # a zip archive, or an older Office file
        yield from _sheets(data)
        return
    text = decode(data)
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
        yield [(reader.line_num, [one_line(cell) for cell in row]) for row in reader]


def _sheets(data: bytes) -> Iterator[list[Row]]:
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            too_large = sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES
            sheets = [] if too_large else openpyxl.load_workbook(io.BytesIO(data), data_only=True).worksheets
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise InputError("it is not a readable .xlsx workbook; save it as .xlsx or CSV") from error
    if too_large:
        raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB")
    for sheet in sheets:
        if sheet.max_row * sheet.max_column > MAX_CELLS:
            raise InputError(f"the sheet “{sheet.title}” has more than {MAX_CELLS:,} cells")
        rows = [[_cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
        for merged in sheet.merged_cells.ranges:  # a cell merged down a column speaks for each of its rows
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        yield list(enumerate(rows, 1))


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else one_line(str(value))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula is written behind an apostrophe."""
    if path.suffix.lower() in _WORKBOOKS:  # Excel refuses CSV under such a name
        raise InputError(f"{path.name}: tables are written as CSV, so end the name in .csv")
    text = io.StringIO(newline="")
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in [header, *rows])
    # The byte-order mark is what makes Excel read accents correctly.
    write_file(path, text.getvalue().encode("utf-8-sig"))


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
