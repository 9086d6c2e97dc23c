"""What may stand at each place of a part, and at what cost in nats.

The recogniser judges a symbol by its looks. Here that is weighed against where the symbol stands, and slips
that the recogniser could not have seen are added.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from math import inf, log
from statistics import median

from scoreseek.counterpoint.doubts import Doubt
from scoreseek.manuscript.parts.clefs import Stretch, head
from scoreseek.manuscript.parts.part import Place, ReadStaff, chance
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.staff import SPACING
from scoreseek.notation.symbols import BarLine, Clef, Dot, NoteSymbol, Rest, Value, symbol_of
from scoreseek.notation.tokens import GAP, token_of

_BAR_LINE = "barline-L1"
_SURE = 0.9
_DEAREST = 10.0
_DEAREST_PITCH = 5.0  # one note's harmony cannot outweigh more

_IN_HEAD = 5.0  # a note where the clef stands
_CLEF_WITHIN = 3.0
_BESIDE_BAR = 2.0  # a doubtful symbol there is often a part of a repeat sign
_FAR_DOT = 3.0
_LONE_LINK = 1.5
_VOID_FLAG = 1.5  # in a part whose semiminims are filled

# Slips. Each costs more where the recogniser is sure, by this share of the logarithm of its doubt.
_SURENESS = 0.4
_OTHER_VALUE = 5.5
_OTHER_REST = 4.0
_SPURIOUS = 6.0
_LOST_DOT = 8.0
_LOST = 10.0
_ROOM = 4.0  # less, for each usual distance between symbols that lies empty
_AT_BAR = 3.0  # less, for a length that fills a section


@dataclass
class Entry:
    """One place of a part."""

    place: Place
    read: str  # what the best reading has there
    costs: dict[str, float]
    settled: bool = False
    offered: frozenset[str] = frozenset()  # by the recogniser
    doubt: float = 0.0  # the recogniser's chance of being wrong
    reason: str = ""  # why the cheapest token is not the one read
    staff: ReadStaff | None = field(default=None, repr=False)

    @property
    def cheapest(self) -> str:
        return min(self.costs, key=self.costs.__getitem__)

    def offer(self, token: str, cost: float) -> None:
        self.costs[token] = min(cost, self.costs.get(token, inf))

    def suspect(self, kind: type | tuple[type, ...], cost: float, reason: str) -> None:
        for token in self.costs:
            self.costs[token] += cost * isinstance(symbol_of(token), kind)
        self.reason = reason


def entries_of(stretches: Sequence[Stretch], clefs: Sequence[Clef]) -> list[Entry]:
    """The places of a part whose staves have these clefs."""
    entries = []
    for (staff, slots), clef in zip(stretches, clefs, strict=True):
        own, count = [_entry(staff, slot) for slot in slots], head(slots)
        _beside_bars(own[count:], slots[count:])
        entries += _with_clef(staff, own[:count], slots[:count], slots[0], clef) + own[count:]
    _in_context([entry for entry in entries if entry.read != GAP])
    return entries


def doubts_of(entries: Sequence[Entry]) -> tuple[list[Doubt], list[list[str]]]:
    """With the slips added. Also gives the tokens of each place's choices."""
    read = [entry.cheapest for entry in entries]
    written = [index for index, token in enumerate(read) if token != GAP]
    timed = [index for index in written if isinstance(symbol_of(read[index]), (NoteSymbol, Rest))]
    closing = {index for index, after in pairwise(written) if read[after].startswith("barline")}
    doubts, tokens = [], []
    for index, (entry, lost) in enumerate(zip(entries, _costs_of_losing(entries, read), strict=True)):
        least = entry.costs[read[index]]
        costs = {token: cost - least for token, cost in entry.costs.items()}
        if not entry.settled and read[index] != GAP:
            sure = -_SURENESS * log(max(entry.doubt, 1e-3))
            for token, cost in _slips(read[index]):
                # A last note is held until the other voices end, so its value tells nothing.
                if token == GAP or [index] != timed[-1:]:
                    cost += sure - _AT_BAR * (index in closing and token != GAP) / 2
                    costs[token] = min(cost, costs.get(token, inf))
        ranked = sorted(costs, key=costs.__getitem__)
        own = symbol_of(read[index])
        ranked = [it for it in ranked if costs[it] < (_DEAREST_PITCH if _moved(own, it) else _DEAREST)]
        dot = inf if entry.settled or [index] == timed[-1:] else _LOST_DOT - _AT_BAR * (index in closing)
        doubts.append(Doubt(tuple((symbol_of(token), costs[token]) for token in ranked), lost, dot))
        tokens.append(ranked)
    return doubts, tokens


def _entry(staff: ReadStaff, slot: Slot) -> Entry:
    place = Place(staff.id, slot.left, slot.right)
    if staff.is_settled(slot.centre):
        return Entry(place, slot.best, {slot.best: 0.0}, settled=True, staff=staff)
    top = slot.choices[0][1]
    costs = {slot.best: 0.0} | {
        it: log(top / p) + 1e-3 for it, p in slot.choices if it != slot.best and p > 0
    }
    return Entry(place, slot.best, costs, False, frozenset(costs), 1 - slot.confidence, staff=staff)


def _with_clef(
    staff: ReadStaff, entries: list[Entry], slots: Sequence[Slot], first: Slot, clef: Clef
) -> list[Entry]:
    """The head of a staff, with that clef and no other."""
    token = token_of(f"clef.{clef.letter}", clef.step)
    if any(entry.settled and isinstance(symbol_of(entry.read), Clef) for entry in entries):
        return entries
    free = [(entry, slot) for entry, slot in zip(entries, slots, strict=True) if not entry.settled]
    for entry, _ in free:
        entry.costs = {it: cost for it, cost in entry.costs.items() if not isinstance(symbol_of(it), Clef)}
        entry.suspect((NoteSymbol, Rest), _IN_HEAD, "it stands where the clef does")
        entry.offer(GAP, 1.0)
    if free:
        holder = max(free, key=lambda pair: chance(pair[1], Clef))[0]
    elif staff.is_settled(max(first.left - SPACING, 0)):
        return entries
    else:
        holder = Entry(Place(staff.id, max(first.left - 2 * SPACING, 0), first.left), GAP, {}, staff=staff)
        entries = [holder, *entries]
    holder.costs, holder.reason = {token: 0.0}, "the rest of the music calls for this clef"
    return entries


def _beside_bars(entries: Sequence[Entry], slots: Sequence[Slot]) -> None:
    """The strokes and dots of a repeat sign are taken for clefs, longs and dots."""
    lines = [slot.centre for slot in slots if slot.best.startswith("barline")]
    for entry, slot in zip(entries, slots, strict=True):
        if entry.settled or (len(entry.costs) == 1 and entry.read == GAP):
            continue
        beside = any(abs(slot.centre - line) < 2 * SPACING for line in lines)
        clefs = [token for token in entry.costs if token.startswith("clef")]
        if clefs and (beside or slot.confidence < _SURE or entry.read not in clefs):
            cost = min(entry.costs.pop(token) for token in clefs)
            entry.offer(GAP, cost + 0.1)
            if not beside:
                entry.offer(_BAR_LINE, cost + 0.5)
            entry.reason = "a faint clef within a staff is seldom one"
        elif beside and entry.doubt > 1 - _SURE and _is_long(entry.read):
            entry.offer(GAP, _BESIDE_BAR)


def _in_context(entries: Sequence[Entry]) -> None:
    symbols = [symbol_of(entry.read) for entry in entries]
    filled = sum(entry.read.startswith("note.semiminima-") for entry in entries) > 2
    for entry, symbol, before, after in zip(
        entries, symbols, [None, *symbols], [*symbols[1:], None], strict=False
    ):
        if entry.settled or entry.read not in entry.costs:
            continue
        if isinstance(symbol, Dot) and isinstance(before, NoteSymbol) and abs(symbol.step - before.step) > 2:
            entry.offer(GAP, _FAR_DOT + 1)
            entry.suspect(Dot, _FAR_DOT, "the dot stands far from its note")
        elif isinstance(symbol, NoteSymbol) and symbol.link:
            if not any(isinstance(other, NoteSymbol) and other.link for other in (before, after)):
                entry.offer(token_of("note.brevis", symbol.step), _LONE_LINK)
                entry.offer(GAP, 2 * _LONE_LINK)
                entry.costs[entry.read] += _LONE_LINK + 0.1
                entry.reason = "a ligature needs two notes"
        elif isinstance(symbol, NoteSymbol) and ".void" in entry.read:
            entry.offer(token_of("note.minima", symbol.step), 2 * _VOID_FLAG)
            for token in entry.costs:
                entry.costs[token] += _VOID_FLAG * (filled and ".void" in token)
            entry.reason = "this part fills the heads of its short notes"


def _costs_of_losing(entries: Sequence[Entry], read: Sequence[str]) -> list[float]:
    """Of a note or a rest just before each place. It is likelier where there is room for one."""
    written = [entry for entry, token in zip(entries, read, strict=True) if token != GAP]
    gaps = [_centre(b) - _centre(a) for a, b in pairwise(written) if a.staff is b.staff]
    usual = max(median(gaps), 1) if gaps else inf
    costs, count = [], 0
    for entry, token in zip(entries, read, strict=True):
        before, after = written[max(count - 1, 0) :][:1], written[count:][:1]
        cost = _LOST
        if before and after and before[0].staff is after[0].staff:
            cost -= _ROOM * min(max((_centre(after[0]) - _centre(before[0])) / usual - 1.2, 0), 1)
        elif before and after and not before[0].cheapest.startswith("custos"):
            cost -= _ROOM
        cost -= _AT_BAR * any(it.cheapest.startswith("barline") for it in before + after)
        costs.append(inf if entry.staff and entry.staff.is_settled(entry.place.left - 1) else cost)
        count += token != GAP
    return costs


@lru_cache(maxsize=4096)
def _slips(token: str) -> list[tuple[str, float]]:
    """What the scribe may have meant, or the recogniser wholly missed."""
    symbol = symbol_of(token)
    found = (
        [(GAP, _SPURIOUS)]
        if isinstance(symbol, (NoteSymbol, Rest, Dot, BarLine)) or token.startswith(("digit", "meter"))
        else []
    )
    if isinstance(symbol, (NoteSymbol, Rest)) and symbol.value is not None:
        rest = isinstance(symbol, Rest)
        for value in Value:
            if abs(value - symbol.value) == 1 or (rest and abs(value - symbol.value) == 2):
                cost = _OTHER_REST + abs(value - symbol.value) - 1 if rest else _OTHER_VALUE
                filled = "~" * ("~" in token and value < Value.MINIMA)
                found.append(
                    (token_of(f"{'rest' if rest else 'note'}.{value.word}{filled}", symbol.step), cost)
                )
    return found


def _moved(read: object, token: str) -> bool:
    """Whether a token is a note at another step than the one read."""
    other = symbol_of(token)
    return isinstance(read, NoteSymbol) and isinstance(other, NoteSymbol) and read.step != other.step


def _is_long(token: str) -> bool:
    symbol = symbol_of(token)
    return isinstance(symbol, NoteSymbol) and (symbol.value or 0) <= Value.BREVIS


def _centre(entry: Entry) -> float:
    return (entry.place.left + entry.place.right) / 2
