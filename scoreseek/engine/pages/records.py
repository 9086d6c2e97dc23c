"""Books, pages and staves as the project holds them."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property, lru_cache
from itertools import pairwise
from math import dist

from scoreseek.errors import decoding, require
from scoreseek.manuscript.correction import Fix
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.packing import unpack
from scoreseek.manuscript.sources.source import MAX_SIDE, PageSource
from scoreseek.manuscript.staff import SPACING, Staff

EMPTY = Reading((), {})
_MAX_PATH_BYTES = 1 << 20
_KEPT = 64  # staves, since each correction looks at all those of its page again

_unpacked = lru_cache(_KEPT)(unpack)


@dataclass(frozen=True)
class Book:
    id: int
    title: str
    library: str = ""
    siglum: str = ""  # the library's, in RISM
    shelfmark: str = ""
    credit: str = ""
    rights: str = ""


BOOK_DETAILS = "library", "siglum", "shelfmark", "credit", "rights"


@dataclass(frozen=True)
class Page:
    id: int
    book: int
    name: str  # the file's stem
    label: str  # the folio label, which the user can edit
    turns: int  # quarter turns clockwise
    width: int | None  # in pixels; None until the page has been read
    height: int | None
    legible: bool  # whether it holds notation that the recogniser can read
    held_back: (
        bool  # whether it is kept out of the hits: it is not legible, and the user has not overruled that
    )
    warning: str  # about its transcription
    aside: bool  # whether its image is gone, and only the user's work on it is kept
    digest: str  # tells its image from any other


PAGE_COLUMNS = tuple(field.name for field in fields(Page))


@dataclass(frozen=True)
class Checking:
    """Counts of a page's written staves."""

    staves: int
    known: int  # confirmed or transcribed
    begun: int  # partly corrected


@dataclass(frozen=True)
class PageStaff:
    id: int
    page: int
    number: int  # in reading order, from 1
    geometry: Staff
    drawn: bool
    confirmed: bool
    known: bool  # whether the user or a transcription vouches for all of its reading
    is_work: bool  # whether the user drew, corrected, marked or arranged it, so that it must be kept
    _reading: bytes | None
    _corrected: bytes | None
    _recognised: bytes | None

    @classmethod
    def of(cls, row: sqlite3.Row) -> "PageStaff":
        flags = bool(row["drawn"]), bool(row["confirmed"]), bool(row["known"]), bool(row["is_work"])
        readings = row["reading"], row["corrected"], row["recognised"]
        return cls(
            row["id"], row["page"], row["position"], geometry_of(row, row["written"]), *flags, *readings
        )

    @cached_property
    def recognised(self) -> Reading:
        """What the recogniser alone makes of the staff."""
        return _unpacked(self._recognised) if self._recognised else EMPTY

    @cached_property
    def corrected(self) -> Reading | None:
        return _unpacked(self._corrected) if self._corrected else None

    @cached_property
    def reading(self) -> Reading:
        """What is searched: the user's corrections, else the transcription, else the recogniser's reading."""
        return _unpacked(self._reading) if self._reading else EMPTY

    @property
    def status(self) -> str:
        """How far it is checked, in plain words."""
        if not self.geometry.written:
            return "blank"
        if self.corrected:
            return "confirmed" if self.confirmed else "partly corrected"
        return "transcribed" if self.truth else "as recognised"

    @property
    def truth(self) -> tuple[str, ...] | None:
        """The tokens, if they are known."""
        return self.reading.best if self.known else None


def packed_fixes(fixes: Sequence[Fix]) -> str:
    return json.dumps(fixes, separators=(",", ":"))


def fixes_of(stored: str | None) -> list[Fix]:
    with decoding("correction"):
        fixes = [Fix(*fix) for fix in json.loads(stored or "[]")]
        require(all(list(map(type, fix)) == [int, int, str, str] for fix in fixes))
        return fixes


def packed_source(source: PageSource) -> str:
    return json.dumps(asdict(source))


def source_of(stored: str) -> PageSource:
    with decoding("page's source"):
        source = PageSource(**json.loads(stored))
        require(all(type(getattr(source, field.name)) is field.type for field in fields(source)))
        return source


def geometry_of(row: sqlite3.Row, written: bool = True) -> Staff:
    with decoding("staff"):
        return _staff_of(row["path"], int(row["lines"]), bool(written))


def packed_path(staff: Staff) -> bytes:
    return zlib.compress(json.dumps(staff.path, separators=(",", ":")).encode())


@lru_cache(_KEPT)
def _staff_of(stored: bytes, lines: int, written: bool) -> Staff:
    knots = json.loads(zlib.decompressobj().decompress(stored, _MAX_PATH_BYTES))
    path = tuple((x, y, spacing) for x, y, spacing in knots)
    require(all(abs(x) + abs(y) < 1e6 and 0 < spacing < 1e6 for x, y, spacing in path))
    spaces = sum(2 * dist(a[:2], b[:2]) / (a[2] + b[2]) for a, b in pairwise(path))
    require(0 < spaces * SPACING < MAX_SIDE and path[0][:2] != path[-1][:2])
    return Staff(path, lines, written)
