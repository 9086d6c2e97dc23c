"""Knowing a page again in another image of it, and where each of its points has gone.

Two images show the same page when the same symbols stand in the same places, but for scale, shift, tilt and a
little bending. The fit is by RANSAC (Fischler and Bolles 1981).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz.distance import Levenshtein

from scoreseek.manuscript.correction import of_slots
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.staff import BOTTOM_LINE, Box, Image, Staff, row_of
from scoreseek.metrics import Floats
from scoreseek.notation.tokens import split_token

_RUN = 4  # symbols in a row that seldom stand twice on a page
_FEWEST = 8  # symbols that must agree
_AGREEING = 0.55  # the share of a page's symbols that must
_REACH = 2  # staff spaces by which a symbol may miss its place
_BEND = 8  # staff spaces over which such misses are averaged
_SURE = 0.995
_DENIED = 0.05  # the share of sure symbols, beyond one, that the other image may as surely read otherwise
_SIDE = 32  # of a miniature
_SAME_PICTURE = 0.99  # correlation of the fine detail of two miniatures


@dataclass(frozen=True)
class Likeness:
    """What a page is known again by. Points are the symbols' centres, in page pixels."""

    size: tuple[int, int]
    miniature: bytes | None
    tokens: tuple[str, ...]
    points: Floats
    spacing: float

    @classmethod
    def of(
        cls, size: tuple[int, int], miniature: bytes | None, staves: Sequence[tuple[Staff, Reading]]
    ) -> "Likeness":
        tokens, points = [], [np.empty((0, 2))]
        for staff, reading in staves:
            slots = reading.symbols
            tokens += [slot.best for slot in slots]
            rows = [row_of(split_token(slot.best)[1]) for slot in slots]
            points.append(np.column_stack(staff.to_page([slot.centre for slot in slots], rows)))
        spacing = float(np.median([staff.spacing for staff, _ in staves] or [1]))
        return cls(size, miniature, tuple(tokens), np.concatenate(points), spacing)

    @cached_property
    def runs(self) -> dict[tuple[str, ...], int]:
        """Where each run of symbols starts, if it stands only once."""
        runs = [self.tokens[start : start + _RUN] for start in range(len(self.tokens) - _RUN + 1)]
        counts = Counter(runs)
        return {run: start for start, run in enumerate(runs) if counts[run] == 1}

    @cached_property
    def detail(self) -> Floats:
        """The miniature without its shading, as a vector of length one, or zero."""
        if not self.miniature or len(self.miniature) != _SIDE**2:
            return np.zeros(_SIDE**2)
        pixels = np.frombuffer(self.miniature, np.uint8).reshape(_SIDE, _SIDE).astype(float)
        detail = (pixels - cv2.blur(pixels, (3, 3))).ravel()
        return detail / (np.linalg.norm(detail) or 1)

    def looks_like(self, other: "Likeness") -> bool:
        same = self.miniature == other.miniature or self.detail @ other.detail > _SAME_PICTURE
        return bool(self.miniature and same)


@dataclass(frozen=True)
class Warp:
    """From the pixels of one image of a page to those of another."""

    matrix: Floats  # (2, 3)
    score: float  # from 0 to 1 for the symbols that agree, and one more for the same picture
    anchors: Floats = field(default_factory=lambda: np.empty((0, 2)))  # where the matrix puts those symbols
    misses: Floats = field(default_factory=lambda: np.empty((0, 2)))  # and how far they are from there
    spacing: float = 1

    def points(self, points: ArrayLike) -> Floats:
        moved = np.asarray(points, float) @ self.matrix[:, :2].T + self.matrix[:, 2]
        distances = np.linalg.norm(moved[:, None] - self.anchors, axis=2) / (_BEND * self.spacing)
        weights = np.exp(-(distances**2))
        return moved + weights @ self.misses / (weights.sum(axis=1, keepdims=True) + 1e-6)

    def staff(self, staff: Staff) -> Staff:
        path = np.array(staff.path)
        scale = np.sqrt(abs(np.linalg.det(self.matrix[:, :2])))
        knots = np.column_stack([self.points(path[:, :2]), path[:, 2] * scale]).round(2)
        return replace(staff, path=tuple(map(tuple, knots.tolist())))

    def box(self, box: Box) -> Box:
        corners = self.points([box[:2], box[2:]])
        (left, top), (right, bottom) = np.sort(corners, axis=0).round().astype(int).tolist()
        return left, top, right, bottom

    def reading(self, reading: Reading, old: Staff, new: Staff) -> Reading:
        """The same symbols, from the columns of `old` to those of `new`."""

        def moved(column: int) -> int:
            return round(new.to_strip(*self.points([old.to_page(column, BOTTOM_LINE)])[0])[0])

        return of_slots(
            replace(slot, left=moved(slot.left), right=moved(slot.right)) for slot in reading.slots
        )


def miniature(grey: Image) -> bytes:
    step = max(min(grey.shape) // 512, 1)  # averaging all of a large scan would slow indexing
    return cv2.resize(grey[::step, ::step], (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).tobytes()


def register(old: Likeness, new: Likeness) -> Warp | None:
    """None unless both show the same page, or one shows a part of the other."""
    warp = _by_symbols(old, new)
    if not old.looks_like(new):
        return warp
    x, y = np.divide(new.size, old.size)
    return Warp(np.array([[x, 0, 0], [0, y, 0]]), 1 + (warp.score if warp else 0))


def is_same_music(old: Reading, new: Reading, corrected: Reading, *, same_picture: bool) -> bool:
    """Whether two readings of one staff, on two images, differ only as a recogniser's slips do.

    A symbol of `old` counts only where the user has let it stand.
    """
    mine, theirs, edits = old.symbols, new.symbols, Levenshtein.editops(old.best, new.best)
    accepted = {(slot.left, slot.best) for slot in corrected.slots}
    sure = [slot.confidence >= _SURE and (slot.left, slot.best) in accepted for slot in mine]
    replaced = (edit for edit in edits if edit.tag == "replace")
    denied = sum(sure[it.src_pos] and theirs[it.dest_pos].confidence >= _SURE for it in replaced)
    if denied > 1 + _DENIED * sum(sure):
        return False
    return same_picture or 2 * len(edits) <= max(len(mine), len(theirs))


def _by_symbols(old: Likeness, new: Likeness) -> Warp | None:
    shared = sorted(old.runs.keys() & new.runs.keys())
    pairs = sorted({(old.runs[run] + step, new.runs[run] + step) for run in shared for step in range(_RUN)})
    if len(pairs) < _FEWEST:
        return None
    mine, theirs = np.array(pairs).T
    reach = _REACH * new.spacing
    matrix, fits = cv2.estimateAffinePartial2D(
        old.points[mine], new.points[theirs], ransacReprojThreshold=reach
    )
    if matrix is None:
        return None
    fits = fits.ravel() > 0
    anchors = Warp(matrix, 0).points(old.points[mine[fits]])
    warp = Warp(matrix, 0, anchors, new.points[theirs[fits]] - anchors, new.spacing)
    near = np.linalg.norm(warp.points(old.points)[:, None] - new.points, axis=2) < new.spacing
    agreeing = np.count_nonzero((near & np.equal.outer(old.tokens, new.tokens)).any(axis=1))
    if agreeing < max(_FEWEST, _AGREEING * min(len(old.tokens), len(new.tokens))):
        return None
    return replace(warp, score=agreeing / len(old.tokens))
