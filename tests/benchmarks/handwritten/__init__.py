"""The model-labelled staves, as the product finds them on whole pages."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from scoreseek.manuscript.finder import find_staves
from scoreseek.manuscript.sources import images
from scoreseek.manuscript.staff import Box, Image, Staff, grey

Half = Literal["guide", "final"]

HANDWRITTEN = Path(__file__).with_name("labels.tsv")
PRINTED = Path(__file__).with_name("printed.tsv")
MIN_OVERLAP = 0.2  # the boxes of skewed neighbours touch, but share less than this


@dataclass(frozen=True)
class Label:
    """`image` is a path under `manuscripts/`; `number` counts the page's written staves from 1."""

    image: str
    number: int
    hand: str
    box: Box
    tokens: tuple[str, ...]


@dataclass(frozen=True)
class LabelledStaff:
    """`staff` and `strip` are None for a staff missed or taken for blank: all its tokens are errors."""

    page: str
    number: int
    hand: str
    tokens: tuple[str, ...]
    staff: Staff | None
    strip: Image | None


def read_labels(half: Half, labels: Path = HANDWRITTEN) -> list[Label]:
    with labels.open(encoding="utf-8", newline="") as file:
        return [
            Label(
                row["image"],
                int(row["staff"]),
                row["hand"],
                (int(row["x0"]), int(row["y0"]), int(row["x1"]), int(row["y1"])),
                tuple(row["tokens"].split()),
            )
            for row in csv.DictReader(file, delimiter="\t")
            if row["half"] == half
        ]


def labelled_staves(data: Path, half: Half, labels: Path = HANDWRITTEN) -> Iterator[LabelledStaff]:
    """Every labelled staff of a half. `data` is the folder that SCORESEEK_DATA names."""
    for image, on_page in groupby(read_labels(half, labels), lambda label: label.image):
        path = data / "manuscripts" / image
        page = images.load(path, number=1)
        found = find_staves(page)
        for label in on_page:
            staff = matching_staff(label.box, found)
            strip = staff.to_read(grey(page)) if staff else None
            yield LabelledStaff(path.stem, label.number, label.hand, label.tokens, staff, strip)


def matching_staff(box: Box, found: Sequence[Staff]) -> Staff | None:
    """The written staff that overlaps the box most."""
    near = [staff for staff in found if staff.written and _overlap(box, staff.box) >= MIN_OVERLAP]
    return max(near, key=lambda staff: _overlap(box, staff.box), default=None)


def _overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))
    return shared / (_area(a) + _area(b) - shared)


def _area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])
