"""Which staves make a voice. Each piece of evidence counts some points for or against."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise, product
from math import inf

from scoreseek.manuscript.parts.clefs import head
from scoreseek.manuscript.parts.part import SURE, ReadPage, ReadStaff, Span, chance
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.staff import MARGIN, SPACING
from scoreseek.notation.figures import is_chant
from scoreseek.notation.mensuration import TimeSign
from scoreseek.notation.symbols import BarLine, Clef, Custos, NoteSymbol, Rest, symbol_of, symbols_of
from scoreseek.notation.tokens import GAP

_INITIAL = 3  # staff spaces by which a staff is set in for an initial or a name
_LARGE_INITIAL = 8
_ROOM = 6 * SPACING  # columns left empty where a voice stops
_CLEFS_SEEN = 3  # staves on either side of a break
_LIKELY_TURN = 7.0  # points
_CLEAR_LEAD = 1.0


@dataclass(frozen=True, eq=False)
class _Stretch:
    """The symbols of a staff, or of a part of it that has a voice to itself."""

    staff: ReadStaff
    span: Span
    slots: Sequence[Slot]
    page: ReadPage
    number: int  # of its staff on the page

    @cached_property
    def clefs(self) -> dict[Clef, float]:
        pairs = ((symbol_of(it), p) for slot in self.slots[: head(self.slots)] for it, p in slot.choices)
        return {
            it: p for it, p in sorted(pairs, key=lambda pair: pair[1]) if isinstance(it, Clef) and p > 0.05
        }

    @cached_property
    def quarter(self) -> tuple[bool, bool]:
        """Whether it lies in the right half of the page's staves, and in the lower."""
        lefts, tops, rights, bottoms = zip(*(staff.geometry.box for staff in self.page.staves), strict=True)
        left, top, _, _ = self.staff.geometry.box
        return 2 * left > min(lefts) + max(rights), top - min(tops) > 0.35 * (max(bottoms) - min(tops))

    @cached_property
    def opens(self) -> float:
        """The chance that a sign stands before the first note."""
        music = self.slots[head(self.slots) :]
        first = next(
            (i for i, slot in enumerate(music) if chance(slot, NoteSymbol | Rest) > SURE), len(music)
        )
        return max((chance(slot, TimeSign) for slot in music[:first]), default=0.0)

    @cached_property
    def first_step(self) -> int | None:
        symbols = (symbol_of(slot.best) for slot in self.slots[head(self.slots) :])
        return next((symbol.step for symbol in symbols if isinstance(symbol, NoteSymbol)), None)

    @cached_property
    def ending(self) -> Sequence[Slot]:
        """What follows the last sure note."""
        sure = (
            i for i in reversed(range(len(self.slots))) if chance(self.slots[i], NoteSymbol | Rest) > SURE
        )
        return self.slots[next(sure, -1) + 1 :]

    @cached_property
    def custos(self) -> dict[int, float]:
        """The chance of each step."""
        pairs = ((symbol_of(token), p) for slot in self.ending for token, p in slot.choices)
        return {it.step: p for it, p in sorted(pairs, key=lambda pair: pair[1]) if isinstance(it, Custos)}

    @cached_property
    def runs_on(self) -> float:
        return min(sum(self.custos.values()), 1.0)

    @cached_property
    def closes(self) -> float:
        """From 0 to 1, for a bar line or a fermata with no custos after it."""
        marks = sum(
            p for slot in self.ending for it, p in slot.choices if it.startswith(("barline", "fermata"))
        )
        return min(marks / 1.5, 1.0) * (1 - self.runs_on)

    @cached_property
    def stops_short(self) -> bool:
        last = max(slot.right for slot in self.slots if slot.best != GAP)
        return last < 0.8 * self.staff.geometry.width - MARGIN

    @cached_property
    def indent(self) -> float:
        """In staff spaces, from the leftmost staff above or below."""
        left, _, right, _ = self.staff.geometry.box
        boxes = [staff.geometry.box for staff in self.page.staves]
        column = (box[0] for box in boxes if abs(box[2] - right) < (right - left) / 4)
        return (left - min(column, default=left)) / self.staff.geometry.spacing if self.span.left < 0 else 0.0


def propose_voices(pages: Iterable[ReadPage]) -> list[tuple[Span, ...]]:
    """Each voice's spans in order. Voices come in the order in which they begin on the pages."""
    runs = [run for page in pages for run in _runs(page)]
    following = _over_turns(runs)
    voices = []
    for index in sorted(set(range(len(runs))) - set(following.values())):
        chain = [index]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        voices.append(tuple(stretch.span for link in chain for stretch in runs[link]))
    return voices


def _runs(page: ReadPage) -> list[list[_Stretch]]:
    """The voices of one page, as far as it holds them. Chant has one, whatever its clefs do."""
    written = [
        (number, it, it.reading) for number, it in enumerate(page.staves) if it.reading and it.reading.best
    ]
    if is_chant(symbols_of(token for *_, reading in written for token in reading.best)):
        return [[_Stretch(it, Span(it.id), reading.slots, page, number) for number, it, reading in written]]
    runs: list[list[_Stretch]] = []
    for number, staff in enumerate(page.staves):
        for within, stretch in enumerate(_stretches(page, number, staff)):
            goes_on = runs and not within and _goes_on(runs[-1], stretch) > 0
            if not goes_on and not (runs and _is_second_part(runs[-1], stretch)):
                runs.append([])
            runs[-1].append(stretch)
    return runs


def _stretches(page: ReadPage, number: int, staff: ReadStaff) -> Iterator[_Stretch]:
    """A voice begins within a staff at a clef after a bar line, if a sign follows or room is left before."""
    if not staff.reading or not staff.reading.symbols:
        return
    symbols, cuts = staff.reading.symbols, [-inf]
    for index, (before, slot) in enumerate(pairwise(symbols[:-4]), 1):
        if index > 3 and slot.best.startswith("clef") and slot.confidence > 0.5:
            closed = any(chance(it, BarLine) > 0.5 for it in symbols[index - 2 : index])
            signed = any(chance(it, TimeSign) > 0.5 for it in symbols[index + 1 : index + 4])
            if closed + signed + (slot.left - before.right > _ROOM / 2) >= 2:
                cuts.append(max(slot.left - SPACING / 2, (before.centre + slot.centre) / 2))
    for left, right in pairwise([*cuts, inf]):
        slots = [slot for slot in staff.reading.slots if left <= slot.centre < right]
        yield _Stretch(staff, Span(staff.id, left, right), slots, page, number)


def _goes_on(run: Sequence[_Stretch], after: _Stretch) -> float:
    """Points for the next written staff of a page going on with the same voice."""
    before = run[-1]
    one, other = before.staff.geometry, after.staff.geometry
    points = 2 + 2 * before.runs_on + _matches(run, [after]) - 4 * before.closes - 5 * after.opens
    points += 2 * (not after.clefs and after.opens < 0.5)  # a new voice would have one or the other
    points -= 3 * before.stops_short + 6 * (after.number > before.number + 1)
    if other.box[1] < one.box[1] - one.spacing:  # the top of another column
        return points - 2
    beside = other.box[0] > one.box[2] - _INITIAL * one.spacing
    return points - 3 * (other.box[0] > one.box[0] + _INITIAL * one.spacing and not beside)


def _is_second_part(run: Sequence[_Stretch], after: _Stretch) -> bool:
    """A piece with a large initial goes on under the same clef, after a final bar, with a lesser or none."""
    first, before = run[0], run[-1]
    lesser = first.indent > _LARGE_INITIAL and after.indent < 0.85 * first.indent
    below = after.number <= before.number + 1 and after.staff.geometry.box[1] >= before.staff.geometry.box[1]
    return lesser and below and len(run) > 1 and _clefs_agree(run, [after]) > -0.5


def _clefs_agree(run: Sequence[_Stretch], later: Sequence[_Stretch]) -> float:
    """In points. A clef's line is more often misread than its letter."""
    pairs = product(*(_clefs(it[:_CLEFS_SEEN]).items() for it in (run[::-1], later)))
    return sum(p * q * (1.5 if a == b else -1.5 if a.letter == b.letter else -3) for (a, p), (b, q) in pairs)


def _clefs(stretches: Sequence[_Stretch]) -> dict[Clef, float]:
    found: dict[Clef, float] = {}
    for stretch in stretches:
        for clef, share in stretch.clefs.items():
            found[clef] = found.get(clef, 0.0) + share
    return {clef: share / max(sum(found.values()), 1) for clef, share in found.items()}


def _matches(run: Sequence[_Stretch], later: Sequence[_Stretch]) -> float:
    """Points for the same clef, and for a custos that points to the first note."""
    before, after, points = run[-1], later[0], _clefs_agree(run, later)
    if before.custos and after.first_step is not None:
        lines = [max(it.clefs, key=it.clefs.__getitem__).bottom_line for it in (before, after) if it.clefs]
        steps = {after.first_step, after.first_step + (lines[-1] - lines[0] if lines else 0)}
        pointing = max(before.custos.get(step, 0.0) for step in steps)
        points += 5 * min(3 * pointing, 1.0) - before.runs_on
    return points


def _over_turns(runs: Sequence[Sequence[_Stretch]]) -> dict[int, int]:
    """The run with which each unfinished one goes on. The order of the pages is one hint among others."""
    points = {}
    by_book = sorted(range(len(runs)), key=lambda index: runs[index][0].page.book)
    for _, group in groupby(by_book, key=lambda index: runs[index][0].page.book):
        indices = list(group)
        ends = [index for index in indices if runs[index][-1].closes < 0.4]
        starts = [
            index
            for index in indices
            if runs[index][0].opens < 0.5 and runs[index][0].indent < _LARGE_INITIAL
        ]
        for end in ends:
            for start in starts:
                if runs[end][-1].page is not runs[start][0].page:
                    points[end, start] = _turns_to(runs[end], runs[start])
    _add_company(runs, points)
    following: dict[int, int] = {}
    preceding: dict[int, int] = {}
    likely = sorted(
        (pair for pair in points if points[pair] > _LIKELY_TURN - _CLEAR_LEAD), key=lambda pair: -points[pair]
    )
    for end, start in likely:
        if end in following or start in preceding or points[end, start] < _LIKELY_TURN:
            continue
        rivals = (it for it in likely if (it[0] == end) != (it[1] == start))
        free = (it for it in rivals if it[0] not in following and it[1] not in preceding)
        last = start
        while last in following:
            last = following[last]
        if last != end and all(points[it] < points[end, start] - _CLEAR_LEAD for it in free):
            following[end], preceding[start] = start, end
    return following


def _turns_to(run: Sequence[_Stretch], later: Sequence[_Stretch]) -> float:
    before, after = run[-1], later[0]
    points = 1 + _matches(run, later) + 2 * before.runs_on + 2.5 * (after.page.place == before.page.place + 1)
    # In partbooks a voice goes on at the top of a page, and in a choirbook in its own quarter.
    if run[0].quarter == after.quarter:
        return points + 1.5
    return points if after.number == 0 and _is_last(before) else points - 1.5


def _add_company(runs: Sequence[Sequence[_Stretch]], points: dict[tuple[int, int], float]) -> None:
    """The voices of a choirbook turn the page together."""
    turning: dict[tuple[int, int], set[int]] = {}
    pages = {pair: (id(runs[pair[0]][-1].page), id(runs[pair[1]][0].page)) for pair in points}
    for pair, own in points.items():
        if own >= _LIKELY_TURN - _CLEAR_LEAD:
            turning.setdefault(pages[pair], set()).add(pair[0])
    for pair in points:
        points[pair] += 1.5 * len(turning.get(pages[pair], set()) - {pair[0]})


def _is_last(stretch: _Stretch) -> bool:
    return not any(staff.reading for staff in stretch.page.staves[stretch.number + 1 :])
