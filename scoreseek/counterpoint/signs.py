"""The mensurations that a joint reading may choose among."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

from scoreseek.counterpoint.doubts import Doubt
from scoreseek.notation.interpreter import Event, Timed
from scoreseek.notation.mensuration import Mensuration, TimeSign, after_signs
from scoreseek.notation.symbols import Digit, MensurationSign, Value

DUPLE = Mensuration()
# Costs, in nats.
_UNLIKELY = 4.0  # beyond which a sign is not considered
_PLAIN_TRIPLE = 2.0  # a 3 that only sets the beat, as in dances, and makes no note perfect
_OTHER_SPEED = 2.0
_PERFECT_MODUS = 2.0  # which signs seldom show
_NO_SIGN = 0.5  # another voice's opening sign, in a voice that has none
_OTHER_SIGN = 6.0  # and in one that has its own
_LOST_SIGN = 10.0
_MOST_LOST = 4
_MANY_LONGS = 0.08
_UNWRITTEN = {(2, 2, 2, 2): 0.0, (2, 2, 3, 2): 1.0, (2, 2, 2, 3): 2.0, (2, 2, 3, 3): 3.0}

Meanings = dict[Mensuration, float]  # each with its cost


def without_metre(mensuration: Mensuration) -> Mensuration:
    """The metre has no effect on lengths."""
    return replace(mensuration, metre=None)


class Signs(NamedTuple):
    """What one voice may be under."""

    written: dict[tuple[int, int], Meanings]  # what each of its signs may mean, by its place and choice
    opening: Meanings  # from its first note on, whatever is written
    later: Meanings  # from any note on, if a sign was lost there

    @property
    def mensurations(self) -> list[Mensuration]:
        return [it for meanings in (*self.written.values(), self.opening, self.later) for it in meanings]


def signs_of(
    voices: Sequence[Sequence[Doubt]], events: Sequence[Sequence[Event]], trials: Meanings
) -> list[Signs]:
    """A voice may take any sign that is written in another. `events` are of the cheapest choices."""
    openings = list(map(opening_signs, events))
    differ = len(set(filter(None, openings))) > 1
    written = [_written(doubts, own, differ) for doubts, own in zip(voices, events, strict=True)]
    opening, later = Counter[Mensuration](), Counter[Mensuration]()
    for own, signs in zip(events, written, strict=True):
        for (index, choice), meanings in signs.items():
            if not choice:
                (later if own[index].onset else opening).update([*meanings])
    first = [*(opening or trials)]
    lost = (
        [it for it, _ in (later + opening).most_common(_MOST_LOST)]
        if len(later + opening) > 1 and later
        else []
    )
    return [
        Signs(
            signs,
            {}
            if _is_signed_for_sure(doubts)
            else dict.fromkeys(first, _NO_SIGN if opening and not own else _OTHER_SIGN),
            dict.fromkeys(lost, _LOST_SIGN),
        )
        for doubts, signs, own in zip(voices, written, openings, strict=True)
    ]


def _is_signed_for_sure(doubts: Sequence[Doubt]) -> bool:
    opening = takewhile(lambda doubt: not isinstance(doubt.choices[0][0], Timed), doubts)
    return any(len(doubt.choices) == 1 and isinstance(doubt.choices[0][0], TimeSign) for doubt in opening)


def _written(
    doubts: Sequence[Doubt], events: Sequence[Event], signs_differ: bool
) -> dict[tuple[int, int], Meanings]:
    found = {}
    before, run, opening = DUPLE, list[TimeSign](), True
    for index, (doubt, event) in enumerate(zip(doubts, events, strict=True)):
        for choice, (symbol, cost) in enumerate(doubt.choices):
            if cost < _UNLIKELY and isinstance(symbol, TimeSign):
                signs, values = [*run, symbol], _values_after(events, index)
                written = without_metre(after_signs(before, signs, values, opening))
                found[index, choice] = _meanings(written, signs, values, signs_differ)
        if isinstance(event.symbol, TimeSign):
            run.append(event.symbol)
        elif isinstance(event.symbol, Timed):
            before, run, opening = event.mensuration, [], False
    return found


def unwritten(voices: Sequence[Sequence[Event]]) -> Meanings:
    """The mensurations to try for a work that opens with no sign."""
    found = {Mensuration(divisions): cost for divisions, cost in _UNWRITTEN.items()}
    if any(_moves_in_longs(_values_after(events, 0)) for events in voices):
        found |= {_with_perfect_modus(it): cost + _PERFECT_MODUS for it, cost in found.items()}
    return found


def opening_signs(events: Sequence[Event]) -> tuple[TimeSign, ...]:
    first = next((index for index, event in enumerate(events) if event.length), 0)
    return tuple(event.symbol for event in events[:first] if isinstance(event.symbol, TimeSign))


def _meanings(
    written: Mensuration, signs: Sequence[TimeSign], values: Sequence[Value], signs_differ: bool
) -> Meanings:
    found: Meanings = {}
    last = signs[-1]
    if isinstance(last, Digit) and written.perfect:
        found[replace(written, divisions=DUPLE.divisions)] = _PLAIN_TRIPLE
    if isinstance(last, MensurationSign):
        if last.divisions[Value.LONGA] is None and _moves_in_longs(values):
            found[_with_perfect_modus(written)] = _PERFECT_MODUS
        # Against another sign, a stroke or a reversed C halves the notes, and major prolation doubles them.
        if signs_differ and (last.stroke or last.reversed or last.dot):
            speed = Fraction(1, 2) if last.stroke or last.reversed else Fraction(2)
            found[replace(written, proportion=speed)] = _OTHER_SPEED
    return found | {written: 0.0}


def _values_after(events: Sequence[Event], index: int) -> list[Value]:
    """Up to the next sign that follows a note."""
    values: list[Value] = []
    for event in events[index:]:
        if event.figure:
            values.append(event.figure.value)
        elif values and isinstance(event.symbol, TimeSign):
            break
    return values


def _moves_in_longs(values: Sequence[Value]) -> bool:
    return sum(value <= Value.LONGA for value in values[:-1]) > max(_MANY_LONGS * len(values), 2)


def _with_perfect_modus(mensuration: Mensuration) -> Mensuration:
    maxima, _, *shorter = mensuration.divisions
    return replace(mensuration, divisions=(maxima, 3, *shorter))
