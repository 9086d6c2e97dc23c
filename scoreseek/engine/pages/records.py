"""Books, pages and staves as the project holds them."""

import json
import sqlite3
import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import dist

from scoreseek.errors import decoding, require
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.packing import unpack
from scoreseek.manuscript.sources.source import MAX_SIDE
from scoreseek.manuscript.staff import SPACING, Staff

EMPTY = Reading((), {})
_MAX_PATH_BYTES = 1 << 20


@dataclass(frozen=True)
class Book:
    id: int
    title: str


@dataclass(frozen=True)
class Page:
    id: int
    book: int
    name: str  # the file's stem
    label: str  # the folio label, which the user can edit
    turns: int  # quarter turns clockwise
    width: int | None  # None until the page has been indexed
    height: int | None


@dataclass(frozen=True)
class PageStaff:
    id: int
    page: int
    number: int  # in reading order, from 1
    geometry: Staff
    drawn: bool
    confirmed: bool
    packed_corrected: bytes | None
    packed_transcribed: bytes | None
    packed_recognised: bytes | None

    @classmethod
    def of(cls, row: sqlite3.Row) -> "PageStaff":
        with decoding("staff"):
            geometry = Staff(_path_of(row["path"]), int(row["lines"]), bool(row["written"]))
        flags = bool(row["drawn"]), bool(row["confirmed"])
        readings = row["corrected"], row["transcribed"], row["recognised"]
        return cls(row["id"], row["page"], row["position"], geometry, *flags, *readings)

    @cached_property
    def recognised(self) -> Reading:
        """What the recogniser alone makes of the staff."""
        return unpack(self.packed_recognised) if self.packed_recognised else EMPTY

    @cached_property
    def corrected(self) -> Reading | None:
        return unpack(self.packed_corrected) if self.packed_corrected else None

    @cached_property
    def reading(self) -> Reading:
        """What is searched: the user's corrections, else the transcription, else the recogniser's reading."""
        trusted = self.geometry.written and (self.packed_corrected or self.packed_transcribed)
        return unpack(trusted) if trusted else self.recognised

    @property
    def truth(self) -> tuple[str, ...] | None:
        """The tokens, if the user or a transcription vouches for all of them."""
        known = self.confirmed if self.packed_corrected else self.packed_transcribed
        return self.reading.best if known and self.geometry.written else None

    @property
    def is_users(self) -> bool:
        """Whether it holds work of the user's, which finding the staves again must keep."""
        return self.drawn or self.packed_corrected is not None


def packed_path(staff: Staff) -> bytes:
    return zlib.compress(json.dumps(staff.path, separators=(",", ":")).encode())


def _path_of(stored: bytes) -> tuple[tuple[float, float, float], ...]:
    knots = json.loads(zlib.decompressobj().decompress(stored, _MAX_PATH_BYTES))
    path = tuple((x, y, spacing) for x, y, spacing in knots)
    require(all(abs(x) + abs(y) < 1e6 and 0 < spacing < 1e6 for x, y, spacing in path))
    spaces = sum(2 * dist(a[:2], b[:2]) / (a[2] + b[2]) for a, b in pairwise(path))
    require(0 < spaces * SPACING < MAX_SIDE and path[0][:2] != path[-1][:2])
    return path


# The same two rules in SQL, over `staves JOIN readings`.
SEARCHED = "coalesce(corrected, transcribed, recognised)"
HAS_TRUTH = "iif(corrected IS NULL, transcribed IS NOT NULL, confirmed)"
