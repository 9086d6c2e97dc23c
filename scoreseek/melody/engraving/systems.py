"""Line breaks, and the picture and geometry of one line of music.

Verovio holds the interpreter's lock while it works, so it is given only the bars of one system: the cost of
showing a screenful does not depend on the melody's length. Lengths are in staff spaces.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from scoreseek.melody.engraving.bars import drawn
from scoreseek.melody.engraving.mei import Document, in_bass_clef
from scoreseek.melody.engraving.pictures import SPACING_POWER, SVG, numbers, picture_of
from scoreseek.melody.engraving.spelling import signature_of, spelling_of
from scoreseek.melody.model import Melody
from scoreseek.notation.symbols import Clef

_QUARTER_ROOM, _BAR_LINE_ROOM, _METRE_ROOM, _HEAD_WIDTH = 3.9, 1.4, 3.0, 1.25
_CHANT_SPACING = 0.6  # notes of equal length need only stand apart


@dataclass(frozen=True)
class Head:
    """A note head or a rest. Its centre is measured from the left end of the top staff line."""

    element: str  # its id in the SVG
    time: Fraction  # in the melody
    note: int | None
    x: float
    y: float


@dataclass(frozen=True)
class EngravedBar:
    index: int
    left: float
    right: float
    heads: tuple[Head, ...]


@dataclass(frozen=True)
class System:
    """`svg` has no nested picture, style sheet or text, and is drawn in `currentColor`."""

    svg: str
    box: tuple[float, float, float, float]  # the picture's x, y, width and height
    bars: tuple[EngravedBar, ...]

    def coloured(self, colour: str) -> bytes:
        return self.svg.replace("currentColor", colour).encode()


class Score:
    """A melody ready to be broken into systems."""

    def __init__(self, melody: Melody, least_widths: Sequence[float] = ()) -> None:
        """`least_widths` asks for room under each bar."""
        self.melody = melody
        self._bass = in_bass_clef(melody)
        self._natural = _natural_widths(melody)
        self._least = least_widths or self._natural
        self._opening = 4.5 + 1.1 * abs(signature_of(melody))

    @cached_property
    def margins(self) -> tuple[float, float]:
        """The room that the notes need above and below the staff."""
        top_line = (Clef("F", 6) if self._bass else Clef("G", 2)).bottom_line + 8
        degrees = {spelling_of(note, self.melody.key).degree for note in self.melody.notes}
        depths = [(top_line - degree) / 2 for degree in degrees]
        return max([3, *(1.5 - depth for depth in depths)]), max([2.5, *(depth - 2.5 for depth in depths)])

    def is_numbered(self, bar: int) -> bool:
        """Music without a time signature has no bars to count."""
        return drawn(self.melody, bar).time_signature is not None

    def width_of(self, bars: range) -> float:
        """Verovio stretches a system evenly, so the bar that needs most stretching decides."""
        stretch = max(max(self._least[index] / self._natural[index] for index in bars), 1)
        room = stretch * sum(self._natural[bars.start : bars.stop])
        return self._opening + _METRE_ROOM * (bars.start == 0) + room

    def break_lines(self, width: float) -> list[range]:
        lines: list[range] = []
        for index in range(len(self.melody.bars)):
            if lines and self.width_of(range(lines[-1].start, index + 1)) <= width:
                lines[-1] = range(lines[-1].start, index + 1)
            else:
                lines.append(range(index, index + 1))
        return lines

    def engrave(self, bars: range, width: float) -> System:
        # The neighbouring bars go on pages of their own, so that ties and metres carry over the line breaks.
        before = range(max(bars.start - 1, 0), bars.start)
        after = range(bars.stop, min(bars.stop + 1, len(self.melody.bars)))
        document = Document(self.melody, [page for page in (before, bars, after) if page], self._bass)
        picture = picture_of(document.text, 2 if before else 1, width)
        return self._measured(picture, document, bars)

    def _measured(self, picture: Element, document: Document, bars: range) -> System:
        groups = {group.get("id"): group for group in picture.iter(f"{SVG}g")}
        staves = {
            index: numbers(groups[f"bar{index}"], f"*[@class='staff']/{SVG}path", "d") for index in bars
        }
        top = staves[bars.start][1]
        heads: dict[int, list[Head]] = {index: [] for index in bars}
        for name, (index, sign) in document.signs.items():
            if index in bars:
                x, y = _left_middle(groups[name])
                time = self.melody.bars[index].start + sign.start
                heads[index].append(Head(name, time, sign.note, x + _HEAD_WIDTH / 2, y - top))
        _, _, width, height = numbers(picture, ".", "viewBox")
        return System(
            ElementTree.tostring(picture, encoding="unicode"),
            (0, -top, width, height),
            tuple(
                EngravedBar(index, staves[index][0], staves[index][2], tuple(heads[index])) for index in bars
            ),
        )


def _natural_widths(melody: Melody) -> list[float]:
    """An estimate, since engraving every bar to learn its width would be slow."""
    changes = iter([float(time) for note in melody.notes for time in (note.onset, note.end)])
    widths, change, metre = [], next(changes, None), None
    for bar in (drawn(melody, index) for index in range(len(melody.bars))):
        times, end = [float(bar.start)], float(bar.end)
        while change is not None and change < end:
            times.append(change)
            change = next(changes, None)
        durations = [last - first for first, last in pairwise([*times, end]) if last > first]
        room = sum(max(_QUARTER_ROOM * duration**SPACING_POWER, 2) for duration in durations)
        room *= _CHANT_SPACING if melody.unmeasured else 1
        widths.append(room + _BAR_LINE_ROOM + _METRE_ROOM * (metre not in (None, bar.time_signature)))
        metre = bar.time_signature
    return widths


def _left_middle(sign: Element) -> tuple[float, float]:
    """Of a head or a rest. A long's head is no glyph, and begins with an upright stroke."""
    stroke = f"*[@class='notehead']/{SVG}rect"
    if sign.find(stroke) is None:
        x, y, *_ = numbers(sign, f".//{SVG}use", "transform")
        return x, y
    x, top, height = (numbers(sign, stroke, name)[0] for name in ("x", "y", "height"))
    return x, top + height / 2
