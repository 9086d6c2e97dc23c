"""From a voice's joint reading back to the page: its tokens, its events, and the reason for each change."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from scoreseek.counterpoint.doubts import Taken
from scoreseek.counterpoint.signs import without_metre
from scoreseek.manuscript.parts import wording
from scoreseek.manuscript.parts.entries import Entry
from scoreseek.manuscript.parts.part import Part, Place
from scoreseek.manuscript.parts.score import Change, ScoredVoice
from scoreseek.manuscript.staff import SPACING
from scoreseek.notation.interpreter import Event, interpret
from scoreseek.notation.mensuration import MINIM, Mensuration
from scoreseek.notation.symbols import NoteSymbol, Rest, Value, symbol_of, symbols_of
from scoreseek.notation.tokens import GAP, token_of
from scoreseek.notation.work import Metre


class Mended(NamedTuple):
    """A voice of a score, and what is known of its symbols by their indices."""

    number: int
    voice: ScoredVoice
    changes: list[Change]
    doubts: list[float]  # the chance that it is wrong, or that something was lost just before it
    guessed: set[int]  # changed in a way that the recogniser did not offer
    decided: set[int]  # by the user, one by one
    uneven: dict[int, Fraction]  # bar lines, and how far they were moved

    @property
    def end(self) -> Fraction:
        return sum((it.onset + it.length for it in self.voice.events[-1:]), Fraction(0))


def as_read(part: Part) -> ScoredVoice:
    slots = [(staff, slot) for staff, slot in part.slots if slot.best != GAP]
    tokens = tuple(slot.best for _, slot in slots)
    places = tuple(Place(staff.id, slot.left, slot.right) for staff, slot in slots)
    return ScoredVoice(tokens, places, tuple(interpret(symbols_of(tokens))))


def mended(
    number: int, entries: Sequence[Entry], choices: Sequence[Sequence[str]], reading: Sequence[Taken]
) -> Mended:
    """`choices` are the tokens of each entry's choices."""
    tokens: list[str] = []
    places: list[Place] = []
    kept: list[Taken] = []
    found, doubt = Mended(number, ScoredVoice((), (), ()), [], [], set(), set(), {}), 0.0
    for taken in reading:
        index, entry = len(tokens), entries[min(taken.doubt, len(entries) - 1)]
        if taken.choice is None:
            token, place = _supplied(taken, tokens), _between(places, entries[taken.doubt :][:1])
            found.changes.append(
                Change(number, index, place, taken.onset, GAP, token, wording.supplied(token), False)
            )
            found.guessed.add(index)
            doubt = 1.0
        else:
            token, place, doubt = choices[taken.doubt][taken.choice], entry.place, max(doubt, entry.doubt)
            if token != entry.read:
                why, seen = "" if taken.choice else entry.reason, token in entry.offered
                reason = wording.changed(entry.read, token, why, seen)
                found.changes.append(
                    Change(number, index, place, taken.onset, entry.read, token, reason, seen)
                )
                if not seen and not why:
                    found.guessed.add(index)
                    doubt = 1.0
        if taken.moved:
            found.uneven[index] = taken.moved
            # The rests that fill a short bar are no guess.
            while index - 1 in found.guessed and kept[index - 1].choice is None:
                found.guessed.remove(index := index - 1)
        if token != GAP:
            if entry.staff.settled and entry.staff.is_decided(place.left, place.right):
                found.decided.add(len(tokens))
            tokens.append(token)
            places.append(place)
            kept.append(taken)
            found.doubts.append(doubt)
            doubt = 0.0
    written, last = interpret(symbols_of(tokens)), len(tokens) - 1
    changed = {change.index for change in found.changes if change.after != GAP}
    for index, reason in _other_lengths(written, kept):
        if index not in changed:
            token = tokens[index]
            found.changes.append(
                Change(number, index, places[index], kept[index].onset, token, token, reason)
            )
    return found._replace(
        voice=ScoredVoice(tuple(tokens), tuple(places), tuple(map(_timed, written, kept))),
        changes=[replace(change, index=last) if change.index > last else change for change in found.changes],
        guessed={min(index, last) for index in found.guessed if tokens},
    )


def _timed(event: Event, taken: Taken) -> Event:
    mensuration = _metred(taken.mensuration, event.mensuration)
    return Event(
        event.symbol, taken.onset, taken.length, event.pitch, event.signature, mensuration, event.figure
    )


def _supplied(taken: Taken, before: Sequence[str]) -> str:
    if isinstance(taken.symbol, Rest):
        return token_of(f"rest.{taken.symbol.value.word}", taken.symbol.step)
    note = symbol_of(before[-1])
    return token_of("dot", (note.step if isinstance(note, NoteSymbol | Rest) else 4) | 1)


def _between(before: Sequence[Place], after: Sequence[Entry]) -> Place:
    """Where a lost symbol should stand."""
    if not before:
        return after[0].place
    left, right = before[-1].right, before[-1].right + SPACING
    if after and after[0].place.staff == before[-1].staff:
        left, right = min(left, after[0].place.left - 1), max(after[0].place.left, left + 1)
    return Place(before[-1].staff, left, right)


def _other_lengths(written: Sequence[Event], kept: Sequence[Taken]) -> Iterator[tuple[int, str]]:
    """The notes whose length is not the one that the rules give. A passage under another sign counts once."""
    told, last = None, max((index for index, event in enumerate(written) if event.length), default=0)
    for index, (event, taken) in enumerate(zip(written[:last], kept, strict=False)):
        if event.length != taken.length:
            if without_metre(event.mensuration) == taken.mensuration:
                yield index, wording.other_length(event.length, taken.length)
            elif told != (pair := (event.mensuration, taken.mensuration)):
                told = pair
                yield index, wording.other_mensuration(taken.mensuration)


@lru_cache(maxsize=256)
def _metred(chosen: Mensuration, written: Mensuration) -> Mensuration:
    """The written metre holds unless the lengths run against it."""
    if chosen.proportion == written.proportion and chosen.divisions[2:] in (written.divisions[2:], (2, 2)):
        return replace(chosen, metre=written.metre)
    minims = chosen.length(Value.BREVIS) * chosen.proportion / MINIM
    metre = Metre(3, 1) if minims == 6 and chosen.divisions[2] == 3 else Metre(int(minims), 2)
    return replace(chosen, metre=metre if minims.denominator == 1 else written.metre)
