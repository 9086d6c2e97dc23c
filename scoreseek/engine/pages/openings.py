"""Where one voice gives way to another, so that no melody is followed from the one into the other.

An opening is a column of a staff: 0 for its start, and infinity for its end.
"""

import sqlite3
from collections.abc import Iterable
from itertools import groupby, pairwise
from math import inf
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.errors import decoding
from scoreseek.manuscript.continuation import runs_on
from scoreseek.manuscript.parts import ReadPage, ReadStaff, propose_voices
from scoreseek.manuscript.search.index import Openings
from scoreseek.manuscript.search.packing import unpack


def mark_openings(pages: Catalogue, page: int) -> None:
    """Store those that the page's readings suggest."""
    staves = pages.staves(page)
    written = {staff.id: staff.reading for staff in staves if staff.geometry.written}
    found: dict[int, list[float]] = {id: [] for id in written}
    read = tuple(ReadStaff(it.id, it.geometry, written.get(it.id)) for it in staves)
    voices = propose_voices([ReadPage(read)])
    for first, *_ in voices[1:]:
        found[first.staff].append(max(first.left, 0))
    # In a choirbook each voice goes on in its own corner of the next opening.
    if any(last.right == inf and runs_on(written[last.staff].best) for *_, last in voices[:-1]):
        found[voices[-1][-1].staff].append(inf)
    for (id,) in pages.tables.readings.each(found, "id"):
        pages.tables.readings.update(id, openings=" ".join(f"{column:.0f}" for column in found[id]))


def goes_on(row: sqlite3.Row) -> bool:
    """Whether a stored staff ends in a custos. The user may have added or deleted it."""
    return runs_on(unpack(row["corrected"]).best) if row["corrected"] else bool(row["runs_on"])


def openings_of(stored: str) -> list[float]:
    with decoding("reading"):
        return list(map(float, stored.split()))


def with_voices(
    ids: NDArray[np.int64], continues: NDArray[np.bool_], proposed: Openings, spans: Iterable[sqlite3.Row]
) -> tuple[NDArray[np.bool_], dict[int, list[float]]]:
    """Whether each of these staves goes on from the one before, and the openings inside them.

    `spans` are the stored ones of the user's voices, in order. They overrule what was proposed.
    """
    own: dict[int, list[float]] = {}
    links = []  # from the end of one staff to the start of another
    for _, group in groupby(spans, itemgetter("voice")):
        voice = list(group)
        for span in voice:
            with decoding("voice"):
                edges = float(span["start"] or 0), float(span["stop"] or inf)
            own.setdefault(span["staff"], []).extend(edges)
        links += [(a["staff"], b["staff"]) for a, b in pairwise(voice) if not (a["stop"] or b["start"])]
    openings = {**proposed, **own}
    starts, ends = ([id for id, columns in openings.items() if edge in columns] for edge in (0, inf))
    continues = continues & ~np.isin(ids, starts) & ~np.roll(np.isin(ids, ends), 1)
    if links:
        continues |= np.isin(np.roll(ids, 1) << 32 | ids, [a << 32 | b for a, b in links])
    inside = {id: [it for it in columns if 0 < it < inf] for id, columns in openings.items()}
    return continues, {id: columns for id, columns in inside.items() if columns}
