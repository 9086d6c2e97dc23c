"""Rearranging the staves of a page: splitting, turning and ordering them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoreseek.errors import InputError
from scoreseek.manuscript.correction import of_slots
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.manuscript.staff import BOTTOM_LINE, MARGIN, SPACING, Box, Staff


def merged(
    found: Sequence[Staff],
    kept: Sequence[Staff],
    present: Sequence[Staff] = (),
    deleted: Sequence[Staff] = (),
) -> list[Staff]:
    """The found staves as the user would have them.

    Kept staves stand in place of any that they overlap, deleted ones are left out, and those that are present
    already stay in their order.
    """
    staves = []
    for staff in found:
        if (same := counterpart(staff, [*present, *deleted])) is None or same < len(present):
            staves += [old for old in kept if _overlap(old.box, staff.box)] or [staff]
    staves = list(dict.fromkeys(staves))
    for staff in kept:
        if staff not in staves:
            staves = inserted(staves, staff)
    ranks = {staff: rank for staff in staves if (rank := counterpart(staff, present)) is not None}
    in_order = iter(sorted(ranks, key=ranks.__getitem__))
    return [next(in_order) if staff in ranks else staff for staff in staves]


def counterpart(staff: Staff, others: Sequence[Staff]) -> int | None:
    """The index of the other staff that covers most nearly the same part of the page, if any does."""
    shares = [_shared_area(staff.box, it.box) / max(_area(staff.box), _area(it.box), 1) for it in others]
    return int(np.argmax(shares)) if max(shares, default=0) > 0.5 else None


def inserted(staves: Sequence[Staff], new: Staff) -> list[Staff]:
    """After the last staff above it in its column, else before the first one below it, else at the end."""
    left, top, right, _ = new.box
    column = [i for i, staff in enumerate(staves) if staff.box[0] < right and left < staff.box[2]]
    above = [i for i in column if staves[i].box[1] < top]
    index = above[-1] + 1 if above else min(column, default=len(staves))
    return [*staves[:index], new, *staves[index:]]


def split(staff: Staff, column: float) -> list[Staff]:
    """The parts before and after a column of the strip, far enough apart that each is read once."""
    if not 2 * MARGIN + SPACING < column < staff.width - 2 * MARGIN - SPACING:
        raise InputError("a staff cannot be split so near its end")
    return [_between(staff, MARGIN, column - MARGIN), _between(staff, column + MARGIN, staff.width - MARGIN)]


def turned(staff: Staff, turns: int, width: int, height: int) -> Staff:
    """The same staff after its page, of that size, is turned by quarters clockwise."""
    path = tuple((*_turned_point(x, y, turns, width, height), spacing) for x, y, spacing in staff.path)
    return replace(staff, path=path)


def turned_box(box: Sequence[int], turns: int, width: int, height: int) -> Box:
    xs, ys = zip(*(_turned_point(x, y, turns, width, height) for x, y in (box[:2], box[2:])), strict=True)
    return round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys))


def share_of(reading: Reading, old: Staff, new: Staff, parts: Sequence[Staff]) -> Reading:
    """The slots of `old` that lie nearer to `new` than to its other `parts`, at their columns in `new`."""

    def moved(column: float, staff: Staff) -> float:
        return staff.to_strip(*map(float, old.to_page(column, BOTTOM_LINE)))[0]

    def owner(slot: Slot) -> Staff:
        middle = slot.centre
        return max(parts, key=lambda part: min(moved(middle, part), part.width - moved(middle, part)))

    return of_slots(
        replace(slot, left=round(moved(slot.left, new)), right=round(moved(slot.right, new)))
        for slot in reading.slots
        if owner(slot) == new
    )


def _between(staff: Staff, left: float, right: float) -> Staff:
    columns = np.linspace(left, right, len(staff.path))
    x, y = staff.to_page(columns, BOTTOM_LINE)
    above_x, above_y = staff.to_page(columns, BOTTOM_LINE - SPACING)
    spacing = np.hypot(x - above_x, y - above_y)
    return replace(staff, path=tuple(zip(x.tolist(), y.tolist(), spacing.tolist(), strict=True)))


def _turned_point(x: float, y: float, turns: int, width: int, height: int) -> tuple[float, float]:
    return [(x, y), (height - y, x), (width - x, height - y), (y, width - x)][turns % 4]


def _overlap(a: Box, b: Box) -> bool:
    """Whether a third of the smaller box lies in the other."""
    return 3 * _shared_area(a, b) > min(_area(a), _area(b))


def _shared_area(a: Box, b: Box) -> int:
    return _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def _area(box: Box) -> int:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)
