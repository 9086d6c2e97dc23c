"""The constants of sung matching, in natural logarithms. `tests.benchmarks.singing.weights` fits them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np


class Weights(NamedTuple):
    """Most multiply the term of their name in `terms`."""

    # What a sung note gains by having a partner.
    note: float = 1.15
    steady: float = 2.14
    brief: float = -0.71
    stray: float = -3.02
    breaks: float = -1.25
    attack: float = 2.28
    # Its errors of pitch, against the key so far and against the note before.
    off_key: float = 0.13
    off_key_steady: float = -0.49
    far_off_key: float = -0.24
    far_off_key_steady: float = -0.38
    off_step: float = -0.07
    off_step_steady: float = -0.81
    # Its errors of length.
    long: float = -1.21
    long_breath: float = -1.11
    short: float = -1.38
    short_steady: float = -0.08
    uneven: float = -0.51
    # A written note that repeats the one before, and a breath after a long one.
    repeat: float = -0.39
    repeat_attack: float = 0.42
    close_breath: float = 0.45
    # Several written notes that are sung as one.
    joined: float = -0.1
    dropped: float = 0.03
    dropped_length: float = -2.37
    # A piece of the curve with no partner.
    unpaired: float = -1.42
    unpaired_sound: float = -1.43
    unpaired_steady: float = -2.31
    # The logarithms of the steady seconds that the estimates rest on.
    key_memory: float = -1.66
    tempo_memory: float = -0.88
    # The first estimate of the tempo.
    usual_length: float = -0.71  # of a melody's mean note, in doublings of a second
    first_length: float = 0.15  # how far it follows the first note
    odd_tempo: float = -1.2  # for each doubling by which that note differs from the usual
    # Where the singer begins. These are not fitted, since every take of the data begins at the opening.
    late: float = -1.0
    phrase: float = 0.4

    def total(self, terms: Mapping[str, np.ndarray]) -> Any:
        return sum(getattr(self, name) * term for name, term in terms.items())


FITTED = Weights()


class Pacing(NamedTuple):
    """See `pacing`."""

    in_time: float = -1.8  # for each semitone-second between the curve and the melody at one tempo
    as_paired: float = 1.12  # the same at the path's own timing, which the path has already paid for
    rubato: float = -0.95  # for the seconds by which notes begin away from that one tempo


PACING = Pacing()


class Calibration(NamedTuple):
    """From the songs' scores to their probabilities.

    "None of these" gets a score too, from what wrong melodies reach on the same query. The constants suit a
    collection that holds the query's song three times in five.
    """

    sharpness: float = 1.12
    rivals: float = 1.25
    chance: float = -0.13
    crowding: float = 0.25  # for each factor of e in the number of songs
    evidence: float = 1.51  # for each steady second of singing, within the range that it was fitted on
    margin: float = -4.99

    def probabilities(self, scores: np.ndarray, decoys: np.ndarray, songs: int, seconds: float) -> np.ndarray:
        """Of each of the best `scores`, which descend, and last of none. `decoys` are random tunes'."""
        decoys = np.sort(decoys)[-20:]
        chance = decoys.mean()
        # A rival far above chance is the same tune under another name, and must not count against it.
        rivals = np.minimum(np.sort(np.append(scores[1:], decoys))[-8:], 1.25 * abs(chance) + 2).mean()
        none = self.rivals * rivals + self.chance * chance + self.crowding * np.log(songs)
        none += self.evidence * min(max(seconds, 2.5), 5) + self.margin
        odds = np.exp(self.sharpness * (np.append(scores, none) - max(scores[0], none)))
        return odds / odds.sum()


CALIBRATION = Calibration()
