"""Whole staves of one voice from MUSCIMA++: real writers' ink, to be put on a simulated leaf.

Modern signs take the names of the mensural ones that they come from.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from scoreseek.manuscript.staff import SPACING, Image, Staff
from scoreseek.manuscript.synthesis import music
from scoreseek.manuscript.synthesis.muscima import LINE_SPACING, Node
from scoreseek.manuscript.synthesis.notes import Sign
from scoreseek.manuscript.synthesis.specimens import ANCHORS, SIGNS
from scoreseek.notation.tokens import MIDDLE_LINE, TOP_LINE, token_of

# Each rest's name, and where the line that it takes lies, as a share of its height from the top.
_RESTS = {
    "restWhole": ("semibrevis", 0.1),
    "restHalf": ("minima", 0.9),
    "restQuarter": ("semiminima", 0.85),
    "rest8th": ("fusa", 0.9),
    "rest16th": ("semifusa", 0.9),
}
_UNNAMED = ("noteheadFullSmall", "multiMeasureRest", "repeat1Bar", "accidentalDoubleSharp")
_ZOOM = 2


@dataclass(frozen=True)
class Autograph:
    ink: Image  # a strip without its lines, from 0 for paper to 255
    marks: Sequence[tuple[Sign, float]]  # with the x of each sign's centre, in staff spaces


def autographs_of(page: Sequence[Node]) -> Iterator[Autograph]:
    """The staves that have no chord, and no sign without a token."""
    ends = np.max([(it.top + it.height, it.left + it.width) for it in page], axis=0)
    ink = np.zeros(ends + LINE_SPACING, np.uint8)  # a strip repeats the last row, so that must be blank
    for node in page:
        if node.runs and not node.kind.startswith(("staff", "measureSeparator")):
            ink[node.top : node.top + node.height, node.left : node.left + node.width] |= node.mask
    known = set(music.vocabulary())
    for ruling in (node for node in page if node.kind == "staff"):
        members = [node for node in page if ruling in node.links]
        heads = sorted(node.x for node in members if node.kind.startswith("notehead"))
        chords = any(right - left < 0.45 * LINE_SPACING for left, right in pairwise(heads))
        unnamed = any(it.kind in _UNNAMED for node in members for it in (node, *node.links))
        if len(heads) < 8 or chords or unnamed:
            continue
        reader = _StaffReader(ruling)
        marks = sorted((mark for node in members for mark in reader.marks(node)), key=lambda mark: mark[1])
        if all(token_of(*sign) in known for sign, _ in marks):
            yield Autograph(reader.staff.strip(ink, _ZOOM), marks)


class _StaffReader:
    def __init__(self, ruling: Node) -> None:
        self._lines, self._spaces = ruling.linked("staffLine"), ruling.linked("staffSpace")
        xs = np.linspace(ruling.left, ruling.left + ruling.width, 12)
        bottom, top = (_course(self._lines[index])(xs) for index in (0, -1))
        self.staff = Staff(
            tuple(zip(xs.tolist(), bottom.tolist(), ((bottom - top) / 4).tolist(), strict=True))
        )

    def marks(self, node: Node) -> Iterator[tuple[Sign, float]]:
        """Those of a node that belongs to the staff, and of its parts."""
        if node.kind.startswith("notehead"):
            step = self._head_step(node)
            yield self._mark(_note_shape(node), step, node)
            for accidental in node.linked("accidental"):
                drawn = self._anchored(accidental)
                yield self._mark(
                    SIGNS[accidental.kind], step if abs(drawn - step) < 1.3 else drawn, accidental
                )
        elif node.kind in _RESTS:
            name, anchor = _RESTS[node.kind]
            yield self._mark(f"rest.{name}", 2 * round(self._step(node, anchor) / 2), node)
        elif node.kind.endswith("Clef"):
            step = {"gClef": 2, "fClef": 6}.get(node.kind, 2 * round(self._step(node) / 2))
            yield self._mark(SIGNS[node.kind], step, node)
        elif node.kind == "keySignature":
            yield from (
                self._mark(SIGNS[it.kind], self._anchored(it), it) for it in node.linked("accidental")
            )
        elif node.kind == "timeSignature":
            yield from (self._mark("metersign.C", MIDDLE_LINE, it) for it in node.linked("timeSig"))
            for digit in node.linked("numeral"):  # they share an x, which keeps the lower one first
                yield self._mark(f"digit.{digit.kind[-1]}", 2 * round(self._step(digit) / 2), node)
        elif node.kind == "measureSeparator":
            yield from self._bar_lines(node)
        for dot in node.linked("augmentationDot"):
            yield self._mark("dot", 2 * round((self._step(dot) - 0.85) / 2) + 1, dot)
        for fermata in node.linked("fermata"):
            yield self._mark("fermata", TOP_LINE + 1, max(node, fermata, key=lambda it: it.x))

    def _mark(self, shape: str, step: float, node: Node) -> tuple[Sign, float]:
        return (shape, round(step)), self.staff.to_strip(node.x, node.y)[0] / SPACING

    def _step(self, node: Node, anchor: float = 0.5) -> float:
        xs, ys, spacings = np.transpose(self.staff.path)
        above = np.interp(node.x, xs, ys) - node.top - anchor * node.height
        return float(2 * above / np.interp(node.x, xs, spacings))

    def _anchored(self, accidental: Node) -> float:
        return self._step(accidental, ANCHORS.get(SIGNS[accidental.kind], 0.5))

    def _head_step(self, head: Node) -> int:
        """As annotated: writers often put a head nearer to another place than the one they mean."""
        if ledgers := head.linked("legerLine"):
            way = 1 if self._step(head) > MIDDLE_LINE else -1
            beyond = way * (ledgers[-1 if way > 0 else 0].y - head.y) > 0.25 * LINE_SPACING
            return MIDDLE_LINE + way * (4 + 2 * len(ledgers) + beyond)
        steps = [2 * index for index, line in enumerate(self._lines) if line in head.links]
        steps += [2 * index - 1 for index, space in enumerate(self._spaces) if space in head.links]
        return steps[0] if steps else round(self._step(head))

    def _bar_lines(self, separator: Node) -> Iterator[tuple[Sign, float]]:
        """A stroke may run through several staves, and lean."""
        middle = round(self._lines[2].y)
        for stroke in separator.linked("barline"):
            rows = stroke.mask[max(middle - stroke.top - 20, 0) : max(middle - stroke.top + 20, 0)]
            if rows.any():
                x = stroke.left + rows.nonzero()[1].mean()
                yield ("barline", 0), self.staff.to_strip(x, middle)[0] / SPACING


def _course(line: Node) -> np.polynomial.Polynomial:
    rows, columns = line.mask.nonzero()
    return np.polynomial.Polynomial.fit(line.left + columns + 0.5, line.top + rows + 0.5, 3)


def _note_shape(head: Node) -> str:
    if head.kind != "noteheadFull":
        return "note.minima" if head.linked("stem") else "note.semibrevis"
    return ("note.semiminima", "note.fusa", "note.semifusa")[min(len(head.linked(("flag", "beam"))), 2)]


def excerpt(
    autograph: Autograph, start: float, length: float, size: tuple[int, int]
) -> tuple[Image, list[tuple[Sign, float]]]:
    """So many staff spaces of it, at `size` (columns, rows), and its marks as shares of that width.

    It begins and ends half-way between two signs.
    """
    xs = [x for _, x in autograph.marks]
    breaks = [0, *((a + b) / 2 for a, b in pairwise(xs) if b - a > 1.5), xs[-1] + 3]
    first = max(x for x in breaks[:-1] if x <= start)
    last = max(x for x in breaks if x <= first + length)
    scale = SPACING * _ZOOM
    ink = autograph.ink[:, round(first * scale) : round(last * scale)][:, : round(length * scale)]
    ink = np.pad(ink, ((0, 0), (0, round(length * scale) - ink.shape[1])))
    marks = [(sign, (x - first) / length) for sign, x in autograph.marks if first < x < last]
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA), marks
