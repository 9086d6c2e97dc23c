"""The clef of each staff of a part. A part seldom changes its clef, so its staves vouch for each other."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from math import inf, log, sqrt
from typing import NamedTuple

from scoreseek.manuscript.parts.part import SURE, ReadStaff, chance
from scoreseek.manuscript.reading import Slot
from scoreseek.notation.mensuration import TimeSign
from scoreseek.notation.pitch import LETTERS
from scoreseek.notation.symbols import Clef, Custos, NoteSymbol, symbol_of
from scoreseek.notation.tokens import GAP, split_token

USUAL = (Clef("G", 2), *(Clef("C", step) for step in (0, 2, 4, 6)), Clef("F", 4), Clef("F", 6), Clef("F", 8))
_UNSEEN = 0.003  # the chance of a clef that the recogniser did not offer
_CHANGE = 5.0  # nats
_NEXT_LINE = 6.0  # at most, for a clef that is read a line off throughout
_CUSTOS = 2.5  # gained if it points to the next note
# The cost of a signature on each letter. One on A or C may be a B♭ that is written or read a step off.
_FIRST_FLAT = {"B": 0.0, "A": 1.0, "C": 1.0, "E": 1.0, "F": 2.0, "D": 4.0, "G": 4.0}
_FIRST_SYMBOLS = 4  # among which a clef is sought

Stretch = tuple[ReadStaff, Sequence[Slot]]


class Clefs(NamedTuple):
    staves: list[Clef]
    doubts: dict[Clef, float]  # the cost in nats of each other clef, in place of the commonest

    @property
    def commonest(self) -> Clef:
        return max(self.staves, key=self.staves.count)

    def with_commonest(self, clef: Clef) -> list[Clef]:
        return [clef if own == self.commonest else own for own in self.staves]


def head(slots: Sequence[Slot]) -> int:
    """How many slots at the start of a staff belong to its clef, which is often taken for notes."""
    first = [index for index, slot in enumerate(slots) if slot.best != GAP][:_FIRST_SYMBOLS]
    if not first:
        return 0
    clefs = [chance(slot, Clef) for slot in slots[: first[-1] + 1]]
    likeliest = max(range(len(clefs)), key=clefs.__getitem__)
    if clefs[likeliest] > (0.5 if likeliest > first[0] else 0.02):
        count = likeliest + 1
    else:
        before_sign = len(first) > 1 and chance(slots[first[1]], TimeSign) > SURE
        count = (first[0] + 1) * (before_sign or slots[first[0]].confidence < SURE)
    # A broad clef may be read twice.
    after = next((index for index in first if index >= count), None)
    twice = count and after is not None and chance(slots[after], Clef) > 0.05
    return after + 1 if twice and after is not None else count


def clefs_of(stretches: Sequence[Stretch]) -> Clefs:
    """The likeliest row of clefs, given what is seen of each, and where the custodes point."""
    seen = [_costs(*stretch) for stretch in stretches]
    clefs = [*dict.fromkeys(clef for costs in seen for clef in costs)]
    paths = {clef: (seen[0].get(clef, inf), [clef]) for clef in clefs}
    for ((_, before), (_, slots)), costs in zip(pairwise(stretches), seen[1:], strict=True):
        fall, within = _custos_above_note(before, slots), _last_clef(before[head(before) :])
        reached = {}
        for clef in clefs:
            ways = (
                (
                    cost
                    + _CHANGE * ((within or old) != clef)
                    - _CUSTOS * (clef.bottom_line - (within or old).bottom_line == fall),
                    path,
                )
                for old, (cost, path) in paths.items()
            )
            cost, path = min(ways, key=lambda way: way[0])
            reached[clef] = cost + costs.get(clef, inf), [*path, clef]
        paths = reached
    found = Clefs(min(paths.values(), key=lambda way: way[0])[1], {})
    own = [at for at, clef in enumerate(found.staves) if clef == found.commonest]
    flats = [_flats(stretches[at][1]) for at in own]
    return found._replace(doubts=_doubts(found.commonest, [seen[at] for at in own], flats))


def _doubts(read: Clef, seen: Sequence[dict[Clef, float]], flats: Sequence[list[int]]) -> dict[Clef, float]:
    doubts, staves = {}, sqrt(len(seen))  # a recogniser that errs once is likely to do so on every staff
    for clef in USUAL:
        if (cost := sum(it.get(clef, inf) - it[read] for it in seen) / staves) < inf:
            if clef.letter == read.letter and abs(clef.step - read.step) == 2:
                cost = min(cost, _NEXT_LINE)
            doubts[clef] = cost + sum(_oddness(it, clef) - _oddness(it, read) for it in flats) / staves
    return doubts


def _flats(slots: Sequence[Slot]) -> list[int]:
    """The steps of those that follow the clef."""
    tokens = (slot.best for slot in slots[head(slots) :] if slot.best != GAP)
    return [split_token(it)[1] for it in takewhile(lambda it: it.startswith("accidental.flat"), tokens)]


def _oddness(flats: Sequence[int], clef: Clef) -> float:
    return min((_FIRST_FLAT[LETTERS[(clef.bottom_line + step) % 7]] for step in flats), default=0.0)


def _costs(staff: ReadStaff, slots: Sequence[Slot]) -> dict[Clef, float]:
    chances = dict.fromkeys(USUAL, _UNSEEN)
    for slot in slots[: head(slots)]:
        if isinstance(read := symbol_of(slot.best), Clef) and staff.is_settled(slot.centre):
            return {read: 0.0}
        for token, probability in slot.choices:
            if isinstance(clef := symbol_of(token), Clef):
                chances[clef] = chances.get(clef, 0) + probability * (1 if clef in USUAL else 0.3) + 1e-9
    # A voice that begins within a staff may stand under that staff's clef.
    earlier = [slot for slot in staff.reading.slots if slot.centre < slots[0].centre] if staff.reading else []
    if max(chances.values()) < 0.5 and (standing := _last_clef(earlier)):
        chances[standing] = 1.0
    return {clef: -log(probability) for clef, probability in chances.items()}


def _last_clef(slots: Sequence[Slot]) -> Clef | None:
    sure = (
        symbol_of(slot.best)
        for slot in reversed(slots)
        if slot.best.startswith("clef") and slot.confidence > SURE
    )
    return next((symbol for symbol in sure if isinstance(symbol, Clef)), None)


def _custos_above_note(before: Sequence[Slot], slots: Sequence[Slot]) -> int | None:
    """The steps from the first note of a staff up to the custos of the staff before."""
    custos = next((symbol_of(slot.best) for slot in reversed(before) if slot.best != GAP), None)
    symbols = (symbol_of(slot.best) for slot in slots[head(slots) :])
    note = next((symbol for symbol in symbols if isinstance(symbol, NoteSymbol)), None)
    return custos.step - note.step if note and isinstance(custos, Custos) else None
