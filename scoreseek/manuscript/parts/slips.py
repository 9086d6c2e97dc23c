"""Slips: what the scribe may have meant, or the recogniser wholly missed. Costs are in nats."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import inf, log
from statistics import median

from scoreseek.counterpoint.doubts import Doubt
from scoreseek.manuscript.parts.entries import Entry
from scoreseek.manuscript.parts.score import Change
from scoreseek.notation.interpreter import Boundary, Timed
from scoreseek.notation.symbols import Dot, NoteSymbol, Rest, Value, symbol_of
from scoreseek.notation.tokens import GAP, token_of

_DEAREST = 10.0
_DEAREST_PITCH = 5.0  # one note's harmony cannot outweigh more
_SURENESS = 0.4  # a slip costs more where the recogniser is sure, by this share of the logarithm of its doubt
_OTHER_VALUE = 6.0
_OTHER_REST = 4.0
_SPURIOUS = 6.0
_LOST_DOT = 6.5
_LOST = 10.0
_ROOM = 4.0  # less, where there is room for a symbol
_AT_BAR = 3.0  # less, since the length that fills a section is often left to the singer
_AS_EARLIER = 0.3  # the share of its cost that a change has if it was made before


def doubts_of(
    entries: Sequence[Entry], earlier: Sequence[Change] = ()
) -> tuple[list[Doubt], list[list[str]]]:
    """The entries with their slips, and the tokens of each one's choices."""
    read = [entry.cheapest for entry in entries]
    written = [index for index, token in enumerate(read) if token != GAP]
    closing = {index for index, after in pairwise(written) if read[after].startswith("barline")}
    # A last note is held until the other voices end, so its value tells nothing.
    last = next((index for index in reversed(written) if isinstance(symbol_of(read[index]), Timed)), None)
    made = {change.place: change.after for change in earlier}
    gaps = list(_gaps([entries[index] for index in written], [it for it in earlier if it.before == GAP]))
    doubts, tokens, gap = [], [], 0
    for index, (entry, token) in enumerate(zip(entries, read, strict=True)):
        lost, costs, dot = gaps[gap], entry.costs, inf
        gap += token != GAP
        if costs[token]:
            costs = {other: cost - costs[token] for other, cost in costs.items()}
        if not entry.settled and token != GAP:
            more = -_SURENESS * log(max(entry.doubt, 1e-3)) - _AT_BAR / 2 * (index in closing)
            slips = _slips(token)[: 1 if index == last else None]
            costs = costs | {other: min(cost + more, costs.get(other, inf)) for other, cost in slips}
            dot = inf if index == last else gaps[gap] * _LOST_DOT / _LOST
        if (before := made.get(entry.place)) in costs:
            costs = costs | {before: _AS_EARLIER * costs[before]}
        ranked = [it for it in sorted(costs, key=costs.__getitem__) if costs[it] < _dearest(token, it)]
        doubts.append(Doubt(tuple((symbol_of(it), costs[it]) for it in ranked), lost, dot))
        tokens.append(ranked)
    return doubts, tokens


def _gaps(written: Sequence[Entry], supplied: Sequence[Change]) -> Iterator[float]:
    """The cost of a symbol lost before each of these, and after the last. Room makes it likelier."""
    distances = [b.place.centre - a.place.centre for a, b in pairwise(written) if a.staff is b.staff]
    usual = max(median(distances), 1) if distances else inf
    for before, after in pairwise([*written[:1], *written, *written[-1:]]):
        left, right = before.place.centre, after.place.centre
        if before.staff is after.staff:
            room, sides = min(max((right - left) / usual - 1.2, 0), 1), [(before.staff, left, right)]
        else:
            room = not before.cheapest.startswith("custos")
            sides = [(before.staff, left, inf), (after.staff, right, right)]
        cost = _LOST - _ROOM * room - _AT_BAR * any(it.read.startswith("barline") for it in (before, after))
        for staff, start, end in sides:
            if staff.settled and staff.is_settled(start, end):
                cost = inf
            elif any(it.place.staff == staff.id and start <= it.place.centre <= end for it in supplied):
                cost *= _AS_EARLIER
        yield cost
    if not written:
        yield inf


@lru_cache(maxsize=4096)
def _slips(token: str) -> list[tuple[str, float]]:
    """The first is that the symbol is not there."""
    symbol = symbol_of(token)
    found = [(GAP, _SPURIOUS)] if isinstance(symbol, Timed | Boundary | Dot) else []
    for value in Value:
        if isinstance(symbol, Rest) and 1 <= abs(value - symbol.value) <= 2:
            found.append(
                (token_of(f"rest.{value.word}", symbol.step), _OTHER_REST + abs(value - symbol.value) - 1)
            )
        elif isinstance(symbol, NoteSymbol) and symbol.value is not None and abs(value - symbol.value) == 1:
            filled = "~" * ("~" in token and value < Value.MINIMA)
            found.append((token_of(f"note.{value.word}{filled}", symbol.step), _OTHER_VALUE))
    return found


@lru_cache(maxsize=16384)
def _dearest(read: str, token: str) -> float:
    one, other = symbol_of(read), symbol_of(token)
    moved = isinstance(one, NoteSymbol) and isinstance(other, NoteSymbol) and one.step != other.step
    return _DEAREST_PITCH if moved else _DEAREST
