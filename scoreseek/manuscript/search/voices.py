"""Where the voices of an index begin and on which note they end, by the likeliest reading."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from scoreseek.manuscript.search.patterns import CLEF, MATCHED, NO_CLEF, NO_FINAL, note_roles
from scoreseek.manuscript.search.table import Array, Table
from scoreseek.notation.symbols import Custos, symbols_of


class Voices(NamedTuple):
    """A voice begins at each opening, and on each staff that does not go on from the one before."""

    begins: Array  # for each staff, whether its voice has had no note before it
    finals: Array  # for each staff, the degree of that voice's last note
    finals_after: Array  # the same for the voice that follows each opening

    @classmethod
    def of(cls, table: Table, tokens: Sequence[str], continues: Array, openings: Array) -> "Voices":
        """A voice that breaks off at a custos goes on elsewhere, so it has `NO_FINAL`."""
        best, staves = table.choice_tokens[table.first_choice[:-1]], table.first_slot[:-1]
        roles, values = note_roles(tokens)
        starts = np.union1d(staves[~continues], openings)
        stops = np.append(starts[1:], len(best))

        def last(wanted: Array, before: Array) -> Array:
            """The latest slot with a wanted token, or -1."""
            slots = np.append(-1, np.flatnonzero(wanted[best]))
            return slots[np.searchsorted(slots, before) - 1]

        custodes = np.array([isinstance(symbol, Custos) for symbol in symbols_of(tokens)])
        notes, runs = last(roles == MATCHED, stops), staves[~continues]
        ended = (notes >= starts) & (last(custodes, stops) < notes)
        clefs, finals = last(roles == CLEF, notes[ended]), np.full(len(starts), NO_FINAL)
        in_force = clefs >= runs[np.searchsorted(runs, notes[ended], "right") - 1]
        finals[ended] = values[best[notes[ended]]] + np.where(in_force, values[best[clefs]], NO_CLEF)
        own = np.searchsorted(starts, staves, "right") - 1
        return cls(
            last(roles == MATCHED, staves) < starts[own],
            finals[own],
            finals[np.searchsorted(starts, openings)],
        )


def part_of(whole: Callable[[], Voices], all_ids: Array, ids: Array, own: Callable[[], Voices]) -> Voices:
    """Of some staves, whose voices may begin and end on others."""
    rows = np.isin(all_ids, ids)
    return Voices(whole().begins[rows], whole().finals[rows], own().finals_after)
