"""The unbroken stretches of staff on a page, without text, ornament or what shows through the leaf.

The clearest tracks are the page's references. A less clear track is kept only if it has the size, slope and
ink of one of them.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.finder.evidence import ROWS, SAMPLES, Floats, Pyramid
from scoreseek.manuscript.finder.seeds import Seed, SeedSearch
from scoreseek.manuscript.finder.tracing import SHORTEST, follow, runs, track_at, unbroken
from scoreseek.manuscript.finder.track import Track

_SHOW_THROUGH = 0.15  # lines paler than this share of the references' are on the other side of the leaf
_PALE = 0.3  # and up to this share they may be
_WEAK_SEEDS = 12  # weak seeds of each size tried before a page is taken to have no staves


def find_pieces(pyramid: Pyramid) -> list[Track]:
    search, tracer = SeedSearch(pyramid), _Tracer(pyramid)
    seeds = search.any_seeds(least=0.3)
    tracer.trace([seed for seed in seeds if seed.score >= 0.6])
    if not tracer.sure:
        octaves = defaultdict(list)
        for seed in seeds:
            octaves[int(np.log2(seed.spacing))].append(seed)
        for octave in sorted(octaves):
            tracer.trace([seed for seed in octaves[octave] if seed.score < 0.6][:_WEAK_SEEDS])
    references = _references(tracer.plausible)
    if references and all(reference.weakest < 0.35 * reference.clarity for reference in references):
        tracer.accepts = _has_three_lines  # one colour of ink has faded, such as the yellow of the C line
    for size, slope in _groups(references):
        tracer.trace(search.seeds_like(size, slope, least=0.25))
    references = _references(tracer.plausible)
    if not references:
        return []
    # Tested again after the cutting, which may have left only the worst part of a track.
    cut = _without_overlaps(_like_references(tracer.plausible, references))
    return _like_references(list(filter(tracer.accepts, cut)), references)


def score(track: Track) -> float:
    """The strength of the evidence for a staff. Like a z-score, it grows with the root of the length."""
    weak = (track.weakest + track.profile[track.rows].min()) / 2
    return (track.clarity + weak - track.clutter - 0.27) * min(len(track), 25) ** 0.5


def is_plausible(track: Track) -> bool:
    return (
        track.weakest > 0.05 and track.clarity + track.weakest > 0.5 and track.clutter < 0.6 * track.clarity
    )


def _has_three_lines(track: Track) -> bool:
    return track.clarity > 0.2 and track.clutter < 0.3 * track.clarity


def _is_pattern(track: Track) -> bool:
    """Whether the lines are a few of many, as on a ruler, ribbed cloth or the hatching of an initial.

    Some leaves are ruled evenly from top to bottom, so a long track on the paper is never taken for one.
    """
    long = len(track) >= 16 and np.ptp(track.x) > 0.2 * track.pyramid.width
    if long and track.band[::ROWS, ::SAMPLES].mean() > 0.5 * track.pyramid.paper:
        return False

    def is_ruled(band: Track, row: int) -> bool:
        return bool(band.profile[row - 2 : row + 3].max() > 0.45 * track.clarity)

    # The second line beyond the staff needs a band of its own.
    return any(
        is_ruled(track, outer + side * ROWS)
        and is_ruled(replace(track, y=track.y + 2 * side * track.spacing), outer)
        for side, outer in ((-1, track.rows[0]), (1, track.rows[-1]))
    )


def _stands_alone(track: Track) -> bool:
    """Whether it is a staff even if the page has no other. Paler lines must look less like text."""
    return (
        score(track) > 1.1
        and track.x[-1] - track.x[0] > 0.08 * track.pyramid.width  # the pen-work of an initial is narrower
        and track.clutter < 0.45 * track.clarity
        and (track.depth > 6 or track.darkness > 0.15)
        and track.text_likeness < min(0.35 * track.clarity, 2 * (track.darkness - 0.06))
    )


def _is_sure(track: Track) -> bool:
    return len(track) >= 14 and track.clarity > 0.46 and track.weakest > 0.33 and _stands_alone(track)


class _Tracer:
    def __init__(self, pyramid: Pyramid) -> None:
        self.pyramid = pyramid
        self.accepts = is_plausible
        self.plausible: list[Track] = []
        self.sure: list[Track] = []

    def trace(self, seeds: list[Seed]) -> None:
        """Follows each seed that no earlier track explains."""
        x, y, size = np.array([(seed.x, seed.y, seed.spacing) for seed in seeds]).reshape(-1, 3).T
        waiting = np.ones(len(seeds), bool)
        for track in self.sure:
            waiting &= ~_explains(track, x, y, size)
        for index, seed in enumerate(seeds):
            if not waiting[index] or not self.accepts(start := track_at(self.pyramid, seed)):
                continue
            if self.sure and start.depth < _SHOW_THROUGH / 2 * self.sure[0].depth:
                continue
            whole = follow(start)
            # Seeds further along are still tried, in case this track slipped by a line.
            waiting &= ~(whole.covers(x, y, 0) & _alike(size, whole.size) & (np.abs(x - seed.x) < 10 * size))
            for track in unbroken(whole):
                if self.accepts(track) and track.text_likeness < 0.4 and not _is_pattern(track):
                    self.plausible.append(track)
                    if _is_sure(track):
                        self.sure.append(track)
                        waiting &= ~_explains(track, x, y, size)


def _explains(track: Track, x: Floats, y: Floats, size: Floats) -> NDArray[np.bool_]:
    """Which seeds lie on a track. Far smaller ones are left, as each of its lines may be a small staff."""
    return track.covers(x, y, 1.5 * size / track.size) & (size > track.size / 4)


def _alike(size: Floats | float, other: float) -> NDArray[np.bool_]:
    return np.abs(np.log(size / other)) < 0.2


def _references(tracks: list[Track]) -> list[Track]:
    """The sure tracks, or else the best one. A staff of a very different size needs a higher score."""
    alone = _without_overlaps(list(filter(_stands_alone, tracks)))
    sure = list(filter(_is_sure, alone)) or alone[:1]
    return [track for track in sure if 0.6 < track.size / sure[0].size < 1.6 or score(track) > 3]


def _groups(references: list[Track]) -> list[Floats]:
    """The line spacing and slope of each group of similar references."""
    groups, rest = [], np.array([(track.size, track.slope) for track in references])
    while len(rest):
        similar = _alike(rest[:, 0], rest[0, 0]) & (np.abs(rest[:, 1] - rest[0, 1]) < 0.05)
        groups.append(np.median(rest[similar], axis=0))
        rest = rest[~similar]
    return groups


def _like_references(tracks: list[Track], references: list[Track]) -> list[Track]:
    """Pale or unclear tracks must also stand in a column of good ones, with writing about as dark."""
    depth = np.percentile([reference.depth for reference in references], 75)
    clarity = np.median([reference.clarity for reference in references])
    sizes = np.array([reference.size for reference in references if reference.depth >= _PALE * depth])
    tracks = [
        track for track in tracks if _alike(sizes, track.size).any() and track.depth >= _SHOW_THROUGH * depth
    ]
    good = [track for track in tracks if track.depth >= _PALE * depth and track.clarity > 0.6 * clarity]
    return [
        track
        for track in tracks
        if track in good
        or any(other.x[0] < track.x.mean() < other.x[-1] and track.ink > 0.7 * other.ink for other in good)
    ]


def _without_overlaps(tracks: list[Track]) -> list[Track]:
    """Best first, each cut to its longest stretch that is clear of better ones."""
    kept: list[Track] = []
    for track in sorted(tracks, key=score, reverse=True):
        free = np.ones(len(track), bool)
        for other in kept:
            free &= ~other.covers(track.x, track.y, (track.offsets[-1] + 0.3) * track.size / other.size)
        start, stop = max(runs(free), key=np.ptp, default=(0, 0))
        if stop - start >= max(SHORTEST, 0.3 * len(track)):
            kept.append(track.part(start, stop))
    return kept
