"""One recogniser's whole working on one staff. Columns are those of the staff's strip."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from scoreseek.engine.pages.models import SHIPPED, Models
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import PageStaff
from scoreseek.manuscript.decoding import Lattice, Posteriorgram
from scoreseek.manuscript.decoding.lattice import Path
from scoreseek.manuscript.reading import Reading
from scoreseek.metrics import Floats

_PATHS, _STAVES = 16, 100


@dataclass(frozen=True)
class Glyph:
    """A symbol of a path."""

    token: str
    left: int
    right: int

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def is_among(self, others: "list[Glyph]") -> bool:
        """Whether one of them is the same symbol in the same place."""
        return any(o.token == self.token and o.left < self.right and self.left < o.right for o in others)


def glyphs(path: Path) -> list[Glyph]:
    return [Glyph(token, *columns) for token, columns in zip(path.tokens, path.columns, strict=True)]


def unshared(first: list[Glyph], second: list[Glyph]) -> list[Glyph]:
    """The symbols of either path that the other lacks. One symbol never stands for two."""
    odd, others = [], list(second)
    for glyph in first:
        if same := next((other for other in others if glyph.is_among([other])), None):
            others.remove(same)
        else:
            odd.append(glyph)
    return odd + others


@dataclass(frozen=True)
class Working:
    name: str  # of the recogniser
    posteriorgram: Posteriorgram
    reading: Reading
    paths: list[Path]  # the best first

    @classmethod
    def of(cls, name: str, lattice: Lattice) -> "Working":
        return cls(name, lattice.posteriorgram(), lattice.reading(), lattice.paths(_PATHS))

    @cached_property
    def best(self) -> list[Glyph]:
        return glyphs(self.paths[0])

    @property
    def frames(self) -> int:
        return self.posteriorgram.values.shape[1]

    def doubt(self) -> float:
        """The column of the least sure place, where the best path may have a symbol or none."""
        slot = min(self.reading.slots, key=lambda slot: slot.confidence, default=None)
        return slot.centre if slot else self.frames * self.posteriorgram.frame_width / 2

    def frame_at(self, column: float) -> int:
        return min(int(column // self.posteriorgram.frame_width), self.frames - 1)

    def curve(self, token: str) -> Floats:
        """The token's posterior at each frame."""
        return self.posteriorgram.values[self.posteriorgram.tokens.index(token)]

    def leading(self, left: float, right: float) -> list[str]:
        """The indexed symbols, by how high they rise between these columns; those that stay flat left out."""
        frames = slice(self.frame_at(left), self.frame_at(right) + 1)
        peaks = {token: float(np.max(self.curve(token)[frames])) for token in self.reading.spots}
        return sorted((token for token in peaks if peaks[token] > 1e-4), key=lambda token: -peaks[token])

    def variants(self, left: float, right: float) -> list[tuple[int, Path]]:
        """The best path, and each next one that reads these columns in a new way, with its place from 1."""
        found: dict[tuple[str, ...], tuple[int, Path]] = {}
        anchors = [g for g in self.best if not left <= g.middle <= right]
        for place, path in enumerate(self.paths, 1):
            here = (g.token for g in glyphs(path) if left <= g.middle <= right and not g.is_among(anchors))
            found.setdefault(tuple(here), (place, path))
        return list(found.values())


def staves_near(pages: Pages, page: int) -> list[PageStaff]:
    """Some written staves from this page on, which stand for a project of any size."""
    ids = [it.id for it in pages.all()]
    start = ids.index(page) if page in ids else 0
    staves = (staff for id in ids[start:] + ids[:start] for staff in pages.staves(id))
    return list(islice((staff for staff in staves if staff.geometry.written), _STAVES))


def most_doubtful(staves: Iterable[PageStaff]) -> PageStaff | None:
    """The one with the least sure place. Those that are mostly doubt, such as stains, come last."""

    def sureness(staff: PageStaff) -> tuple[bool, float]:
        slots = staff.recognised.slots
        muddled = 2 * sum(slot.is_doubtful for slot in slots) >= len(slots)
        return muddled, min((slot.confidence for slot in slots), default=1)

    return min(staves, key=sureness, default=None)


def one_of_each_kind(models: Models) -> list[str]:
    """The keys of an HMM and a neural recogniser: the one in use, and the shipped one of the other kind."""
    return [models.key if models.load().model.kind == kind else kind for kind in sorted(SHIPPED)]


def disagreements(first: Working, second: Working) -> list[Glyph]:
    """A symbol for each place where the best readings differ, from left to right."""
    places: list[Glyph] = []
    for glyph in sorted(unshared(first.best, second.best), key=lambda glyph: glyph.middle):
        if not places or glyph.middle > places[-1].right:
            places.append(glyph)
    return places
