"""What may stand at each place of a part, and at what cost in nats.

The recogniser judges a symbol by its looks. Here that is weighed against where the symbol stands.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log

from scoreseek.manuscript.parts.clefs import Stretch, head
from scoreseek.manuscript.parts.part import SURE, Place, ReadStaff, chance
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.staff import SPACING
from scoreseek.notation.symbols import Clef, Dot, NoteSymbol, Rest, symbol_of
from scoreseek.notation.tokens import GAP, split_token, token_of

_BAR_LINE, _FLAT = "barline-L1", "accidental.flat"
_FAINTEST = 5e-5  # probability

_IN_HEAD = 5.0  # a note where the clef stands
_BESIDE_BAR = 2.0  # a doubtful symbol there is often a part of a repeat sign
_FAR_DOT = 3.0
_LONE_LINK = 1.5
_VOID_FLAG = 1.5  # in a part whose semiminims are filled


@dataclass(slots=True)
class Entry:
    """One place of a part."""

    staff: ReadStaff
    place: Place
    read: str  # what the best reading has there
    costs: dict[str, float]
    settled: bool = False
    offered: frozenset[str] = frozenset()  # by the recogniser
    doubt: float = 0.0  # its chance of being wrong about the music
    reason: str = ""  # why the cheapest token is not the one read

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
    heads, music = [], []
    for (staff, slots), clef in zip(stretches, clefs, strict=True):
        own, count = [_entry(staff, slot) for slot in slots], head(slots)
        _beside_bars(own[count:], slots[count:])
        heads.append(_with_clef(own, slots[:count], clef))
        music.append(own[count:])
    _with_signature(music, clefs)
    entries = [entry for first, rest in zip(heads, music, strict=True) for entry in first + rest]
    _in_context([entry for entry in entries if entry.read != GAP])
    return entries


def _entry(staff: ReadStaff, slot: Slot) -> Entry:
    place = Place(staff.id, slot.left, slot.right)
    if staff.settled and staff.is_settled(slot.centre):
        return Entry(staff, place, slot.best, {slot.best: 0.0}, settled=True)
    top, costs, doubt = slot.choices[0][1], {slot.best: 0.0}, 0.0
    # Where a rest or a dot stands makes no difference.
    same = split_token(slot.best)[0] + "-" if slot.best.startswith(("rest", "dot")) else None
    for token, probability in slot.choices:
        if token != slot.best and probability > _FAINTEST:
            costs[token] = log(top / probability) + 1e-3
            doubt += 0 if same and token.startswith(same) else probability
    return Entry(staff, place, slot.best, costs, False, frozenset(costs), doubt)


def _supplied(before: Entry, token: str, reason: str) -> list[Entry]:
    """A symbol that the recogniser lost just before a place, unless the user has decided there."""
    left, right = max(before.place.left - SPACING, 0), max(before.place.left, 1)
    place = Place(before.staff.id, left, right)
    if before.staff.is_settled(left, right):
        return []
    return [Entry(before.staff, place, GAP, {token: 0.0}, reason=reason)]


def _with_clef(entries: Sequence[Entry], slots: Sequence[Slot], clef: Clef) -> list[Entry]:
    """The head of a staff, which has these slots, with that clef and no other."""
    token, reason = token_of(f"clef.{clef.letter}", clef.step), "the rest of the music calls for this clef"
    found = list(entries[: len(slots)])
    if any(entry.settled and isinstance(symbol_of(entry.read), Clef) for entry in found):
        return found
    free = [(chance(slot, Clef), index) for index, slot in enumerate(slots) if not found[index].settled]
    for entry in (found[index] for _, index in free):
        entry.costs = {it: cost for it, cost in entry.costs.items() if not isinstance(symbol_of(it), Clef)}
        entry.suspect((NoteSymbol, Rest), _IN_HEAD, "it stands where the clef does")
        entry.offer(GAP, 1.0)
    if not free or max(free)[0] < 0.02:
        return _supplied(entries[0], token, reason) + found
    holder = found[max(free)[1]]
    holder.costs, holder.reason = {token: 0.0}, reason
    return found


def _with_signature(music: Sequence[list[Entry]], clefs: Sequence[Clef]) -> None:
    """A flat that opens most staves of one clef is given to those that have none."""
    reason = "the other staves of this voice have it in their signature"
    firsts = [next((entry for entry in own if entry.read != GAP), None) for own in music]
    pairs = list(zip(firsts, clefs, strict=True))
    flats = Counter((clef, first.read) for first, clef in pairs if first and first.read.startswith(_FLAT))
    for own, (first, clef) in zip(music, pairs, strict=True):
        theirs = {token: count for (other, token), count in flats.items() if other == clef}
        if not first or first.read.startswith(_FLAT) or sum(theirs.values()) <= max(clefs.count(clef) / 2, 1):
            continue
        token, opening = max(theirs, key=theirs.__getitem__), own[: own.index(first) + 1]
        likely = [
            it for it in opening if any(t.startswith(_FLAT) and cost < 4 for t, cost in it.costs.items())
        ]
        if likely:
            likely[0].costs = {it: cost + 3 for it, cost in likely[0].costs.items()} | {token: 0.0}
            likely[0].reason = reason
        else:
            own[:0] = _supplied(own[0], token, reason)


def _beside_bars(entries: Sequence[Entry], slots: Sequence[Slot]) -> None:
    """The strokes and dots of a repeat sign are taken for clefs, longs and dots."""
    lines = [slot.centre for slot in slots if slot.best.startswith("barline")]
    for entry, slot in zip(entries, slots, strict=True):
        if len(entry.costs) == 1:
            continue
        beside = any(abs(slot.centre - line) < 2 * SPACING for line in lines)
        clefs = [token for token in entry.costs if token.startswith("clef")]
        symbol = symbol_of(entry.read)
        if clefs and (beside or slot.confidence < SURE or entry.read not in clefs):
            cost = min(entry.costs.pop(token) for token in clefs)
            entry.offer(GAP, cost + 0.1)
            if not beside:
                entry.offer(_BAR_LINE, cost + 0.5)
            entry.reason = "a faint clef within a staff is seldom one"
        elif (
            beside and slot.confidence < SURE and isinstance(symbol, NoteSymbol) and (symbol.value or 0) <= 2
        ):
            entry.offer(GAP, _BESIDE_BAR)


def _in_context(entries: Sequence[Entry]) -> None:
    symbols = [None, *(symbol_of(entry.read) for entry in entries), None]
    filled = sum(entry.read.startswith("note.semiminima-") for entry in entries) > 2
    for index, entry in enumerate(entries):
        before, symbol, after = symbols[index : index + 3]
        if entry.settled or entry.read not in entry.costs:
            continue
        if isinstance(symbol, Dot) and isinstance(before, NoteSymbol) and abs(symbol.step - before.step) > 2:
            entry.offer(GAP, _FAR_DOT + 1)
            entry.suspect(Dot, _FAR_DOT, "the dot stands far from its note")
        elif isinstance(symbol, NoteSymbol) and symbol.link:
            if not any(isinstance(other, NoteSymbol) and other.link for other in (before, after)):
                entry.offer(token_of("note.brevis" + "~" * ("~" in entry.read), symbol.step), _LONE_LINK)
                entry.offer(GAP, 2 * _LONE_LINK)
                entry.costs[entry.read] += _LONE_LINK + 0.1
                entry.reason = "a ligature needs two notes"
        elif isinstance(symbol, NoteSymbol) and ".void" in entry.read:
            entry.offer(token_of("note.minima", symbol.step), 2 * _VOID_FLAG)
            for token in entry.costs:
                entry.costs[token] += _VOID_FLAG * (filled and ".void" in token)
            entry.reason = "this part fills the heads of its short notes"
