"""What the exports are told about pages, staves and hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from scoreseek.manuscript.layout import turned_box
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.index import Mark
from scoreseek.manuscript.sources import PageSource
from scoreseek.manuscript.sources.iiif import is_address
from scoreseek.manuscript.staff import SPACING, STRIP_HEIGHT, Box, Staff, row_of
from scoreseek.notation.tokens import split_token

_REACH = 1.25 * SPACING  # above and below a symbol's position, since only its columns are known


@dataclass(frozen=True)
class Leaf:
    """A page that has been read."""

    source: PageSource
    book: str
    label: str
    turns: int  # quarter turns clockwise, from the source's image to the page
    width: int  # of the turned page
    height: int
    shelfmark: str = ""  # with the library's siglum

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.book, self.shelfmark, self.label]))

    def caption(self, staff: int) -> str:
        """For a picture of a staff, with the image's credit and rights."""
        return ". ".join(
            it.rstrip(".")
            for it in (f"{self.title}, staff {staff}", self.source.credit, self.source.rights)
            if it
        )

    @property
    def image(self) -> str:
        """The image's web address, or its file's bare name: a folder would tell of the user's computer."""
        location = self.source.location
        return location if is_address(location) else PureWindowsPath(location).name  # either slash

    @property
    def image_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.turns % 2 else (self.width, self.height)

    def image_box(self, box: Box) -> Box:
        """From page pixels to those of the image as its source has it, cut to its edges."""
        x0, y0, x1, y1 = turned_box(box, -self.turns, self.width, self.height)
        width, height = self.image_size
        x0, y0 = min(max(x0, 0), width - 1), min(max(y0, 0), height - 1)
        return x0, y0, min(max(x1, x0 + 1), width), min(max(y1, y0 + 1), height)


@dataclass(frozen=True)
class ReadStaff:
    geometry: Staff
    reading: Reading
    checked: bool  # whether the user or a transcription vouches for it


@dataclass(frozen=True)
class ReadMelody:
    """Staves of a page that run on into each other, and the tokens that do so over the page's turns."""

    staves: Sequence[ReadStaff]
    before: Sequence[str] = ()
    after: Sequence[str] = ()


@dataclass(frozen=True)
class Passage:
    """The part of a hit that lies on one staff."""

    page: int
    leaf: Leaf
    number: int  # of the staff on its page
    staff: Staff
    marks: tuple[Mark, ...]  # of the likeliest occurrence, from left to right
    every_mark: tuple[Mark, ...] = ()  # those of all the occurrences

    @property
    def box(self) -> Box:
        """In the source's image, around the matched symbols; with none, as under NOT, around the staff."""
        rectangles = [symbol_rectangle(mark.token, mark.left, mark.right) for mark in self.marks]
        if not rectangles:
            return self.leaf.image_box(self.staff.box)
        lefts, rights, tops, bottoms = zip(*rectangles, strict=True)
        return self.leaf.image_box(self.staff.region(min(lefts), max(rights), min(tops), max(bottoms)))


@dataclass(frozen=True)
class Finding:
    rank: int  # from 1
    probability: float
    passages: tuple[Passage, ...]  # the hit's own staff, then those that it runs on to
    notes: tuple[str, ...]  # the user's, on those staves
    page_notes: tuple[str, ...]
    occurrences: int = 1
    accepted: bool = False
    tolerance: int = 0  # of the search

    @property
    def symbols(self) -> str:
        return " ".join(mark.token for passage in self.passages for mark in passage.marks)


def symbol_rectangle(token: str, left: int, right: int) -> tuple[float, float, float, float]:
    """Left, right, top and bottom in the strip."""
    shape, step = split_token(token)
    top, bottom = (
        (row_of(8), row_of(0)) if shape == "barline" else (row_of(step) - _REACH, row_of(step) + _REACH)
    )
    return left, right, min(max(top, 0), STRIP_HEIGHT - SPACING), max(min(bottom, STRIP_HEIGHT), SPACING)
