"""The staff inside a box that the user has drawn."""

from dataclasses import replace

import numpy as np

from scoreseek.errors import InputError
from scoreseek.manuscript.finder.evidence import Pyramid
from scoreseek.manuscript.finder.fitting import fit_lines, snap
from scoreseek.manuscript.finder.pieces import is_plausible, score
from scoreseek.manuscript.finder.seeds import SeedSearch
from scoreseek.manuscript.finder.tracing import SHORTEST, extend, follow, track_at
from scoreseek.manuscript.finder.track import Track
from scoreseek.manuscript.staff import Box, Image, Staff

_SMALLEST = 12  # pixels a side
_TRIES = 12


def fit_staff(page: Image, box: Box) -> Staff:
    """A written staff from side to side of `box`, on the lines found there, or else five that fill it."""
    corners = np.clip(np.sort(np.reshape(box, (2, 2)), axis=0), 0, page.shape[1::-1])
    (left, top), (right, bottom) = corners.round().astype(int).tolist()
    height = bottom - top
    if min(right - left, height) < _SMALLEST:
        raise InputError(f"a staff's box must cover at least {_SMALLEST} × {_SMALLEST} pixels of the page")
    # A hand-drawn box often cuts off an outer line.
    above = min(top, height // 2)
    track = _best_track(Pyramid(page[top - above : bottom + height // 2, left:right]), above, height)
    if track is None:
        return Staff(((left, bottom, height / 4), (right, bottom, height / 4)))
    track = fit_lines(snap(extend(track, 0, right - left, track.ink)))
    staff = snap(track.spanning(0, right - left)).staff(written=True)
    return replace(staff, path=tuple((x + left, y + top - above, spacing) for x, y, spacing in staff.path))


def _best_track(pyramid: Pyramid, top: int, height: int) -> Track | None:
    seeds = [
        seed
        for seed in SeedSearch(pyramid).any_seeds(least=0.2)
        if top < seed.y < top + height and height / 24 < seed.spacing < height / 2
    ]
    tracks = (follow(track_at(pyramid, seed)) for seed in seeds[:_TRIES])
    inside = (track for track in tracks if top < track.y.mean() < top + height and len(track) >= SHORTEST)
    return max(
        (track for track in inside if is_plausible(track) and track.text_likeness < 0.4),
        key=score,
        default=None,
    )
