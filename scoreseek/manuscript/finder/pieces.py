"""The unbroken stretches of staff on a page, without text, ornament or what shows through the leaf.

The clearest tracks become the page's models. They say what size, slope and ink to expect, and a less clear
track is believed only if it is like one of them.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from scoreseek.manuscript.finder.evidence import Floats, Pyramid
from scoreseek.manuscript.finder.seeds import Seed, Survey
from scoreseek.manuscript.finder.tracing import SHORTEST, follow, runs, sprout, unbroken
from scoreseek.manuscript.finder.track import Track

_GHOST = 0.15  # lines paler than this share of the models' are on the other side of the leaf
_PALE = 0.3  # and up to this share they may be
_FALSE_STARTS = 12  # weak seeds of each size tried before a page is taken to have no staves


def find_pieces(pyramid: Pyramid) -> list[Track]:
    survey, found = Survey(pyramid), _Findings(pyramid)
    seeds = survey.any_seeds(least=0.3)
    found.trace([seed for seed in seeds if seed.score >= 0.6])
    if not found.sure:
        octaves = defaultdict(list)
        for seed in seeds:
            octaves[int(np.log2(seed.spacing))].append(seed)
        for octave in sorted(octaves):
            found.trace([seed for seed in octaves[octave] if seed.score < 0.6][:_FALSE_STARTS])
    for size, slope in _kinds(_models(found.plausible)):
        found.trace(survey.seeds_like(size, slope, least=0.25))
    models = _models(found.plausible)
    if not models:
        return []
    # Again after the cutting, which may have left only the worst of a track.
    return _like_models(
        list(filter(is_plausible, _without_overlaps(_like_models(found.plausible, models)))), models
    )


def worth(track: Track) -> float:
    """How strongly the evidence says staff. Like a z-score, it grows with the root of the length."""
    weak = (track.weakest + track.profile[track.rows].min()) / 2
    return (track.clarity + weak - track.clutter - 0.27) * min(len(track), 25) ** 0.5


def is_plausible(track: Track) -> bool:
    return (
        track.weakest > 0.05 and track.clarity + track.weakest > 0.5 and track.clutter < 0.6 * track.clarity
    )


def _is_credible(track: Track) -> bool:
    """With no other staff to vouch for it. The paler its lines, the more even they must be."""
    return (
        worth(track) > 1.1
        and track.clutter < 0.45 * track.clarity
        and (track.depth > 6 or track.darkness > 0.15)
        and track.lettering < min(0.35 * track.clarity, 2 * (track.darkness - 0.06))
    )


def _is_sure(track: Track) -> bool:
    return len(track) >= 14 and track.clarity > 0.46 and track.weakest > 0.33 and _is_credible(track)


class _Findings:
    def __init__(self, pyramid: Pyramid) -> None:
        self.pyramid = pyramid
        self.plausible: list[Track] = []
        self.sure: list[Track] = []

    def trace(self, seeds: list[Seed]) -> None:
        """Follows each seed that no earlier track explains."""
        x, y, size = np.array([(seed.x, seed.y, seed.spacing) for seed in seeds]).reshape(-1, 3).T
        waiting = np.ones(len(seeds), bool)
        for track in self.sure:
            waiting &= ~_explains(track, x, y, size)
        for index, seed in enumerate(seeds):
            if not waiting[index] or not is_plausible(start := sprout(self.pyramid, seed)):
                continue
            if self.sure and start.depth < _GHOST / 2 * self.sure[0].depth:
                continue
            whole = follow(start)
            # Seeds further along get their turn, in case this track strayed by a line.
            waiting &= ~(whole.covers(x, y, 0) & _alike(size, whole.size) & (np.abs(x - seed.x) < 10 * size))
            for track in unbroken(whole):
                if is_plausible(track) and track.lettering < 0.4:
                    self.plausible.append(track)
                    if _is_sure(track):
                        self.sure.append(track)
                        waiting &= ~_explains(track, x, y, size)


def _explains(track: Track, x: Floats, y: Floats, size: Floats) -> NDArray[np.bool_]:
    """Which seeds use the lines of a track. Far smaller ones do not: its "lines" might be whole staves."""
    return track.covers(x, y, 1.5 * size / track.size) & (size > track.size / 4)


def _alike(size: Floats | float, other: float) -> NDArray[np.bool_]:
    return np.abs(np.log(size / other)) < 0.2


def _models(tracks: list[Track]) -> list[Track]:
    """The sure tracks, or else the one most credible. A very different size of staff takes more evidence."""
    credible = _without_overlaps(list(filter(_is_credible, tracks)))
    sure = list(filter(_is_sure, credible)) or credible[:1]
    return [track for track in sure if 0.6 < track.size / sure[0].size < 1.6 or worth(track) > 3]


def _kinds(models: list[Track]) -> list[Floats]:
    """The line spacing and slope of each group of similar models."""
    kinds, rest = [], np.array([(track.size, track.slope) for track in models])
    while len(rest):
        similar = _alike(rest[:, 0], rest[0, 0]) & (np.abs(rest[:, 1] - rest[0, 1]) < 0.05)
        kinds.append(np.median(rest[similar], axis=0))
        rest = rest[~similar]
    return kinds


def _like_models(tracks: list[Track], models: list[Track]) -> list[Track]:
    """Pale or unclear tracks must also stand in a column of good ones, with writing about as dark."""
    depth = np.percentile([model.depth for model in models], 75)
    clarity = np.median([model.clarity for model in models])
    sizes = np.array([model.size for model in models if model.depth >= _PALE * depth])
    tracks = [track for track in tracks if _alike(sizes, track.size).any() and track.depth >= _GHOST * depth]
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
    for track in sorted(tracks, key=worth, reverse=True):
        free = np.ones(len(track), bool)
        for other in kept:
            free &= ~other.covers(track.x, track.y, (track.offsets[-1] + 0.3) * track.size / other.size)
        start, stop = max(runs(free), key=np.ptp, default=(0, 0))
        if stop - start >= max(SHORTEST, 0.3 * len(track)):
            kept.append(track.part(start, stop))
    return kept
