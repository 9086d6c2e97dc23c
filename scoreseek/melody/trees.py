"""One tree for each bar: the shape is the rhythm, and the labels are pitches above the tonic."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import gcd

from scoreseek.melody.analysis import Role, analyse
from scoreseek.melody.grid import MAX_DEPTH, PRIMES, Grid, arities
from scoreseek.melody.model import Melody
from scoreseek.notation.work import quarters

REST = "-"
LABELS = (*(str(degree) for degree in range(12)), REST)
_COLUMN, _ROW = 22, 34  # pixels for each leaf and level of a drawing
_MOST_KNOWN = 50_000

_known_forms: dict[Hashable, str] = {}  # by a bar's content


@dataclass(frozen=True, slots=True)
class Node:
    """A span of a bar. `str(node)` is the bracket form, such as `0(0 4(4 7))`."""

    label: str  # semitones above the tonic, modulo 12, or REST
    children: tuple["Node", ...]
    start: Fraction  # quarter notes from the melody's first bar line
    end: Fraction
    note: int | None  # index into `melody.notes` of the note whose label this node carries
    notes: tuple[int, ...]  # indices of all the notes that sound in the span
    reason: str  # why it has its label, in plain words

    def __str__(self) -> str:
        return f"{self.label}({' '.join(map(str, self.children))})" if self.children else self.label

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, each before its children."""
        yield self
        for child in self.children:
            yield from child.walk()

    def _repr_svg_(self) -> str:
        """As in the window: the root is lowest."""
        leaves, labels = count(), []
        lines: list[str] = []

        def levels(node: Node) -> int:
            return 1 + max(map(levels, node.children), default=0)

        def draw(node: Node, y: int) -> float:
            xs = [draw(child, y - _ROW) for child in node.children]
            x = (xs[0] + xs[-1]) / 2 if xs else (next(leaves) + 0.5) * _COLUMN
            lines.extend(f"M{x} {y - 13}L{end} {y - _ROW + 4}" for end in xs)
            labels.append(f'<text x="{x}" y="{y}">{node.label}</text>')
            return x

        height = levels(self) * _ROW
        draw(self, height - 8)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{next(leaves) * _COLUMN}" height="{height}" '
            'font-family="sans-serif" font-size="13" text-anchor="middle" fill="currentColor">'
            f'<path d="{"".join(lines)}" stroke="gray"/>{"".join(labels)}</svg>'
        )


class BarTrees(tuple[Node, ...]):
    """A melody's trees, one a bar."""

    def _repr_html_(self) -> str:
        figures = (
            f'<figure style="display: inline-block; margin: 8px; text-align: center">{tree._repr_svg_()}'
            f"<figcaption>bar {number}</figcaption></figure>"
            for number, tree in enumerate(self, 1)
        )
        return f"<div>{''.join(figures)}</div>"


def bar_trees(melody: Melody) -> BarTrees:
    """After Bernabeu, Calera-Rubio, Iñesta and Rizo, "A probabilistic approach to melodic similarity"."""
    builder = _Builder(melody, Grid.of(melody))
    return BarTrees(builder.bar(index) for index in range(len(melody.bars)))


def bracket_forms(melody: Melody, grid: Grid) -> tuple[str, ...]:
    """`str` of each of the `bar_trees`. Bars recur so often that few have to be built."""
    builder, forms = _Builder(melody, grid), []
    for index in range(len(melody.bars)):
        content = builder.content(index)
        if not (form := _known_forms.get(content)):
            if len(_known_forms) > _MOST_KNOWN:
                _known_forms.clear()
            form = _known_forms[content] = str(builder.bar(index))
        forms.append(form)
    return tuple(forms)


class _Builder:
    def __init__(self, melody: Melody, grid: Grid) -> None:
        self.grid = grid
        self.roles = analyse(melody, self.grid)
        self.labels = [LABELS[(note.pitch - melody.key.tonic) % 12] for note in melody.notes]
        self.notes_of_bar: list[list[int]] = [[] for _ in melody.bars]
        for note, (first, last) in enumerate(zip(grid.bars, grid.last_bars, strict=True)):
            for bar in range(first, last + 1):
                self.notes_of_bar[bar].append(note)

    def content(self, index: int) -> Hashable:
        """All that the shape and the labels of a bar's tree depend on."""
        grid, (start, end) = self.grid, self.grid.bar_lines[index : index + 2]
        content: list[object] = [arities(grid.metres[index]), end - start]
        for note in self.notes_of_bar[index]:
            harmonic = self.roles[note] is Role.HARMONIC
            content += grid.onsets[note] - start, grid.ends[note] - start, self.labels[note], harmonic
        return tuple(content)

    def bar(self, index: int) -> Node:
        start, end = self.grid.bar_lines[index : index + 2]
        return self._node(start, end, 1, self.notes_of_bar[index], arities(self.grid.metres[index]), 1)

    def _node(
        self, start: int, end: int, scale: int, candidates: list[int], planned: tuple[int, ...], depth: int
    ) -> Node:
        """`start` and `end` are in ticks times `scale`, which grows with each split to keep them whole."""
        onsets, ends = self.grid.onsets, self.grid.ends
        notes = [note for note in candidates if onsets[note] * scale < end and ends[note] * scale > start]
        edges = {time * scale for note in notes for time in (onsets[note], ends[note])}
        cuts = {(end - start) // gcd(edge - start, end - start) for edge in edges if start < edge < end}

        children: tuple[Node, ...] = ()
        if not notes:
            note, reason = None, "Nothing sounds here."
        elif not cuts:
            note = notes[0]
            role = self.roles[note]
            reason = f"One note sounds here. It is {role.phrase}: {role.reason}."
        elif depth == MAX_DEPTH:
            note, reason = notes[0], "The tree goes no deeper, so the first note here stands for the span."
        else:
            arity, length = _arity(planned, cuts, depth), end - start
            firsts = range(start * arity, end * arity, length)
            children = tuple(
                self._node(first, first + length, scale * arity, notes, planned[1:], depth + 1)
                for first in firsts
            )
            note, reason = self._rising(children)

        quarter = self.grid.quarter * scale
        label = REST if note is None else self.labels[note]
        return Node(
            label, children, quarters(start, quarter), quarters(end, quarter), note, tuple(notes), reason
        )

    def _rising(self, children: tuple[Node, ...]) -> tuple[int, str]:
        """The note whose label goes up from these children, and why. Earlier children are stronger."""
        notes = list(dict.fromkeys(child.note for child in children if child.note is not None))
        if len(notes) == 1:
            if any(child.note is None for child in children):
                return notes[0], "A note beats a rest."
            return notes[0], "The same note rises from every part."
        harmonic = [note for note in notes if self.roles[note] is Role.HARMONIC]
        if not harmonic:
            return notes[0], "All are ornaments, so the metrically stronger one rises."
        if len(harmonic) > 1:
            return harmonic[0], "Of the harmonic tones, the metrically stronger one rises."
        ornament = next(note for note in notes if note != harmonic[0])
        return harmonic[0], f"A harmonic tone beats {self.roles[ornament].phrase}."


def _arity(planned: tuple[int, ...], cuts: set[int], depth: int) -> int:
    """Into how many parts to split a span. `cuts` are the denominators of the places where notes change."""
    for prime in PRIMES[1:]:
        if prime in cuts and prime not in planned and all(cut % prime == 0 for cut in cuts):
            return prime
    duplet = depth > 1 and planned == (3,) and cuts <= {2, 4}
    return planned[0] if planned and not duplet else 2
