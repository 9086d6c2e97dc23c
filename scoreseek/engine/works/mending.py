"""Counterpoint's changes as readings: likely ones for the search index, certain ones once accepted."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from scoreseek.manuscript import correction
from scoreseek.manuscript.parts import Change, Place, Span
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.manuscript.search.packing import pack, unpack
from scoreseek.notation.details import spelled
from scoreseek.store.database import Database
from scoreseek.store.works import WorkTables

_TRUST = 0.75  # the share of a slot's probability that goes to the other voices' choice


def accepted(reading: Reading, change: Change) -> Reading:
    """With the changed symbol for certain."""
    _, left, right = change.place
    for index, slot in enumerate(reading.slots):
        if (slot.left, slot.right, slot.drawn) == (left, right, change.before):
            return correction.choose(reading, index, change.after)
    middle = (left + right) // 2
    return correction.insert(
        reading, sum(slot.centre < middle for slot in reading.slots), middle, change.after
    )


def mend_index(
    database: Database, staves: Sequence[sqlite3.Row], spans: Sequence[Span], changes: Sequence[Change]
) -> None:
    """Store what is to be searched in these spans. The rest of a staff may be another work's.

    A symbol that the recogniser did not offer is left out: it may be what the scribe should have written.
    """
    table = WorkTables(database).mendings
    choices = {
        change.place: change.after for change in changes if change.seen and change.before != change.after
    }
    with database.transaction():
        old = {row["id"]: row for row in table.each(row["id"] for row in staves)}
        for id, basis in ((row["id"], row["reading"]) for row in staves if row["reading"]):
            if id not in old and all(place.staff != id for place in choices):
                continue
            reading = unpack(basis)
            standing = unpack(old[id]["mended"]) if id in old and old[id]["basis"] == basis else reading
            slots = [
                _trusting(slot, choices.get(Place(id, slot.left, slot.right)))
                if any(span.staff == id and span.left <= slot.centre < span.right for span in spans)
                else other
                for slot, other in zip(reading.slots, standing.slots, strict=False)
            ]
            mended = _packed(reading, slots)
            if id not in old or (old[id]["basis"], old[id]["mended"]) != (basis, mended):
                table.delete([id])
                if mended:
                    table.insert(id=id, basis=basis, mended=mended)


def _trusting(slot: Slot, token: str | None) -> Slot:
    if token is None:
        return slot
    token = next((choice for choice, _ in slot.choices if spelled(choice, slot.details) == token), token)
    choices = {choice: probability * (1 - _TRUST) for choice, probability in slot.choices}
    choices[token] = choices.get(token, 0) + _TRUST
    return replace(slot, choices=tuple(sorted(choices.items(), key=lambda choice: -choice[1])), best=token)


def _packed(reading: Reading, slots: Sequence[Slot]) -> bytes | None:
    """None if no slot is mended. Spots are made anew only for the symbols that compete in a mended slot."""
    touched = {token for slot in {*slots} - {*reading.slots} for token, _ in slot.choices}
    anew = {token: spot for token, spot in correction.of_slots(slots).spots.items() if token in touched}
    return pack(Reading(tuple(slots), {**reading.spots, **anew})) if touched else None
