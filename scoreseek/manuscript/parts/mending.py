"""From a voice's joint reading back to the page: its tokens, its events, and the reason for each change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from scoreseek.counterpoint.doubts import Taken
from scoreseek.counterpoint.signs import without_metre
from scoreseek.manuscript.parts import wording
from scoreseek.manuscript.parts.choices import Entry
from scoreseek.manuscript.parts.part import Part, Place
from scoreseek.manuscript.parts.score import Change, Clash, ScoredVoice
from scoreseek.manuscript.staff import SPACING
from scoreseek.notation.interpreter import Event, interpret
from scoreseek.notation.mensuration import Mensuration, TimeSign
from scoreseek.notation.symbols import NoteSymbol, Rest, symbol_of, symbols_of
from scoreseek.notation.tokens import GAP, token_of
from scoreseek.notation.work import Metre

_LONGEST_HOLD = 32  # quarter notes that a last note is held for the others
_UNEVEN_BAR = 4.0  # the weight of such a clash


def as_read(part: Part) -> ScoredVoice:
    slots = [(staff, slot) for staff, slot in part.slots if slot.best != GAP]
    tokens = tuple(slot.best for _, slot in slots)
    places = tuple(Place(staff.id, slot.left, slot.right) for staff, slot in slots)
    return ScoredVoice(tokens, places, tuple(interpret(symbols_of(tokens))))


def mended(
    voice: int, entries: Sequence[Entry], choices: Sequence[Sequence[str]], reading: Sequence[Taken]
) -> tuple[ScoredVoice, list[Change], list[Clash]]:
    """The voice, its changes, and its bars that do not add up. `choices` are the tokens of each entry."""
    tokens: list[str] = []
    places: list[Place] = []
    kept, changes, uneven = [], [], []
    for taken in reading:
        if taken.choice is None:
            token, place = _supplied(taken, tokens), _between(places, entries[taken.doubt :][:1])
            reason = wording.supplied(token)
            changes.append(Change(voice, len(tokens), place, taken.onset, GAP, token, reason, seen=False))
        else:
            entry = entries[taken.doubt]
            token, place = choices[taken.doubt][taken.choice], entry.place
            if token != entry.read:
                why, seen = "" if taken.choice else entry.reason, token in entry.offered
                reason = wording.changed(entry.read, token, why, seen)
                changes.append(
                    Change(voice, len(tokens), place, taken.onset, entry.read, token, reason, seen)
                )
        if taken.moved:
            reason = wording.uneven_bar(taken.moved)
            uneven.append(Clash(voice, len(tokens), place, taken.onset, reason, _UNEVEN_BAR))
        if token != GAP:
            tokens.append(token)
            places.append(place)
            kept.append(taken)
    written = interpret(symbols_of(tokens))
    changed = {change.index for change in changes if change.after != GAP}
    for index, reason in _other_lengths(written, kept):
        if index not in changed:
            token = tokens[index]
            changes.append(Change(voice, index, places[index], kept[index].onset, token, token, reason))
    events = (
        event._replace(
            onset=it.onset, length=it.length, mensuration=_metred(it.mensuration, event.mensuration)
        )
        for event, it in zip(written, kept, strict=True)
    )
    last = len(tokens) - 1
    changes = [replace(change, index=last) if change.index > last else change for change in changes]
    return ScoredVoice(tuple(tokens), tuple(places), tuple(events)), changes, uneven


def with_common_metre(voices: Sequence[ScoredVoice]) -> list[ScoredVoice]:
    """Until its first change of sign, each voice takes the metre that most have. A 3 is easily lost."""
    openings = [next((it.mensuration for it in voice.events if it.length), Mensuration()) for voice in voices]
    found = []
    for voice, own in zip(voices, openings, strict=True):
        votes = Counter[Metre]()
        for other in openings:
            if other.metre and without_metre(other) == without_metre(own):
                votes[other.metre] += 3 if other.metre.beats % 3 == 0 else 2
        if votes and (metre := votes.most_common(1)[0][0]) != own.metre:
            signs = (i for i, it in enumerate(voice.events) if it.onset and isinstance(it.symbol, TimeSign))
            stop, common = next(signs, len(voice.events)), replace(own, metre=metre)
            first = (
                it._replace(mensuration=common) if it.mensuration == own else it for it in voice.events[:stop]
            )
            voice = replace(voice, events=(*first, *voice.events[stop:]))
        found.append(voice)
    return found


def with_common_end(voices: Sequence[ScoredVoice]) -> list[ScoredVoice]:
    """A last note lasts until the last voice ends, whatever its value."""
    ends = [voice.events[-1].onset + voice.events[-1].length for voice in voices]
    found = []
    for voice, own in zip(voices, ends, strict=True):
        end = max(other for other in ends if other <= own + _LONGEST_HOLD)
        last = max((index for index, event in enumerate(voice.events) if event.length), default=0)
        final = voice.events[last]
        if final.sounds and final.length * 4 >= end - final.onset:
            later = (event._replace(onset=end) for event in voice.events[last + 1 :])
            voice = replace(
                voice, events=(*voice.events[:last], final._replace(length=end - final.onset), *later)
            )
        found.append(voice)
    return found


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
    told = None
    for index, (event, taken) in enumerate(zip(written, kept, strict=True)):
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
    minims = chosen.length(2) * chosen.proportion / Fraction(2)
    metre = Metre(3, 1) if minims == 6 and chosen.divisions[2] == 3 else Metre(int(minims), 2)
    return replace(chosen, metre=metre if minims.denominator == 1 else written.metre)
