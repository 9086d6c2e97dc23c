"""Telling written staves from blank ones."""

import cv2
import numpy as np

from scoreseek.manuscript.finder.evidence import ROWS, SAMPLES, Floats
from scoreseek.manuscript.finder.track import Track


def written(tracks: list[Track]) -> list[bool]:
    """Which staves bear a few marks about as dark as the page's writing. What shows through is paler."""
    profiles = [_marks(track) for track in tracks]
    ink = np.percentile([np.percentile(profile, 95) for profile in profiles], 85)
    return [bool(np.diff(profile > max(0.55 * ink, 0.12), prepend=False).sum() > 4) for profile in profiles]


def _marks(track: Track) -> Floats:
    """For each band column, from 0 to 1: how much darker than the paper its darkest upright mark is."""
    unruled = cv2.morphologyEx(track.band, cv2.MORPH_CLOSE, np.ones((ROWS // 2 + 1, 1), np.uint8))
    unruled = unruled[track.rows[0] : track.rows[-1] + 1]
    paper = cv2.morphologyEx(unruled, cv2.MORPH_CLOSE, np.ones((1, 3 * SAMPLES + 1), np.uint8))
    return cv2.subtract(paper, unruled).max(axis=0)[SAMPLES:-SAMPLES] / max(
        float(np.median(paper[::4, ::4])), 1
    )
