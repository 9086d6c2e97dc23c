"""The constants of sung matching, in natural logarithms. `tests.benchmarks.singing.weights` fits them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np


class Weights(NamedTuple):
    """Most multiply the term of their name in `terms`."""

    # What a sung note gains by having a partner.
    note: float = 1.02
    steady: float = 1.96
    brief: float = -0.6
    stray: float = -3.12
    breaks: float = -1.37
    attack: float = 2.29
    # Its errors of pitch, against the key so far and against the note before.
    off_key: float = 0.22
    off_key_steady: float = -0.39
    far_off_key: float = -0.41
    far_off_key_steady: float = -0.25
    off_step: float = -0.04
    off_step_steady: float = -0.48
    turn: float = -0.73  # for going up, down or neither, when the melody does otherwise
    octave: float = -1.74  # for each jump of an octave that the melody lacks
    octave_steady: float = -1.4
    leap_ease: float = 0.08  # the share of these errors that is forgiven, for each semitone of the step
    leap_shrink: float = 0.05  # the share of a step by which singers fall short of it
    # Its errors of length.
    long: float = -1.16
    long_breath: float = -1.18
    short: float = -1.39
    short_steady: float = 0.03
    uneven: float = -0.5
    # A written note that repeats the one before, and a breath after a long one.
    repeat: float = -0.46
    repeat_attack: float = 0.66
    close_breath: float = 0.21
    # Several written notes that are sung as one.
    joined: float = 0.02
    dropped: float = 0.21
    dropped_length: float = -2.78
    # A piece of the curve with no partner.
    unpaired: float = -1.58
    unpaired_sound: float = -1.42
    unpaired_steady: float = -2.3
    # The logarithms of the steady seconds that the estimates rest on.
    key_memory: float = -1.92
    tempo_memory: float = -0.44
    # The first estimate of the tempo.
    usual_length: float = -0.7  # of a melody's mean note, in doublings of a second
    first_length: float = 0.02  # how far it follows the first note
    odd_tempo: float = -0.84  # for each doubling by which that note differs from the usual
    # Where the singer begins. These are not fitted, since every take of the data begins at the opening.
    late: float = -1.0
    phrase: float = 0.4

    def total(self, terms: Mapping[str, np.ndarray]) -> Any:
        return sum(getattr(self, name) * term for name, term in terms.items())


FITTED = Weights()


class Review(NamedTuple):
    """See `review`."""

    out_of_tune: float = -2.04  # in one key, with the intervals as wide as this singer makes them
    out_of_time: float = -1.96  # at one tempo
    dips: float = 1.14  # of the loudness, where a written note begins inside a sung one
    weak_attack: float = -0.38  # a clear attack on a weak beat
    early_breath: float = -0.7  # a breath before a longer note


REVIEW = Review()


class Calibration(NamedTuple):
    """From the songs' scores to their probabilities.

    "None of these" gets a score too, from what wrong melodies reach on the same query. The constants suit a
    collection that holds the query's song three times in five.
    """

    sharpness: float = 1.15
    rivals: float = 1.15
    chance: float = -0.01
    crowding: float = 0.3  # for each factor of e in the number of songs
    evidence: float = 0.77  # for each steady second of singing, within the range that it was fitted on
    margin: float = -3.01

    def probabilities(self, scores: np.ndarray, decoys: np.ndarray, songs: int, seconds: float) -> np.ndarray:
        """Of each of the best `scores`, which descend, and last of none. `decoys` are `by_chance`."""
        chance = decoys.mean()
        # A rival far above chance is the same tune under another name, and must not count against it.
        ceiling = chance + 2.5 * max(seconds, 4)
        rivals = np.sort(np.append(scores[1:], decoys))[-8:].clip(max=ceiling).mean()
        none = self.rivals * rivals + self.chance * chance + self.crowding * np.log(songs)
        none += self.evidence * min(max(seconds, 2.5), 5) + self.margin
        odds = np.exp(self.sharpness * (np.append(scores, none) - max(scores[0], none)))
        return odds / odds.sum()


CALIBRATION = Calibration()
