"""Which notes are red. Recognisers see only grey."""

from dataclasses import replace

import numpy as np

from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.staff import Image, Staff, row_of
from scoreseek.notation.symbols import Ink, NoteSymbol, symbol_of

_HEAD = np.array([-1.5, 0, 1.5])  # columns from its centre
_ROWS = np.array([[-1.5], [1.5]])  # clear of a line, which may be red itself
_BESIDE = np.array([-30, -22, -14, -8, 8, 14, 22, 30])  # columns that show the paper
_RED = 0.5  # at most this much red light is taken, for each part of green
_BLACK = 0.7
_FAINTEST = 0.2  # the share of green light that a head takes


def with_colour(reading: Reading, staff: Staff, page: Image) -> Reading:
    """Red is a colour only beside black, so a staff wholly in red ink, or in a red light, has none."""
    heads = {
        index: (slot.centre, row_of(note.step))
        for index, slot in enumerate(reading.slots)
        if isinstance(note := symbol_of(slot.best), NoteSymbol) and note.ink == Ink.FILLED
    }
    if page.ndim == 2 or not heads:
        return reading
    columns, rows = np.array([*heads.values()]).T[:, :, None, None]
    x, y = staff.to_page(columns + np.append(_HEAD, _BESIDE), rows + _ROWS)
    light = page[y.astype(int).clip(0, len(page) - 1), x.astype(int).clip(0, page.shape[1] - 1), :2] + 1.0
    ground = np.median(light[:, :, len(_HEAD) :], axis=2, keepdims=True)
    red, green = (1 - light[:, :, : len(_HEAD)] / ground).mean(axis=(1, 2)).T
    inked = green > _FAINTEST
    reds = np.array([*heads])[inked & (red < _RED * green)]
    # Colour comes in groups, so a single red head is likelier to lie on a stain or a rubric.
    if len(reds) < 2 or not (inked & (red > _BLACK * green)).any():
        return reading
    slots = (
        replace(it, details=it.details | {"red"}) if at in reds else it for at, it in enumerate(reading.slots)
    )
    return replace(reading, slots=tuple(slots))
