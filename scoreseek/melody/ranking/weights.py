"""The alignment's fitted constants, in natural-log units. `tests.benchmarks.melody_weights` fits them."""

from typing import NamedTuple

import numpy as np


class Weights(NamedTuple):
    """Where a name has a suffix, it is added for each unit of that trait of the note."""

    # What a pair of notes loses for each unit by which they differ, in the order of `line`'s traits.
    interval: float = 0.035
    direction: float = 0.176
    span: float = 0.045
    height: float = 0.08
    trend: float = 0.104
    length: float = 0.317
    length_in: float = 0.299
    length_out: float = 0.198
    breath: float = 0.146
    level: float = 0.128
    pulse: float = 0.205
    phase: float = 0.497
    place: float = 0.471
    # What a pair gains before those losses, and loses if its pitch classes differ.
    pair: float = 2.814
    pair_length: float = 0.342
    pair_repeat: float = -0.204
    wrong_pitch: float = -1.016
    wrong_pitch_length: float = -0.2
    # A query note with no partner.
    extra: float = -1.824
    extra_length: float = -1.387
    extra_repeat: float = 0.276
    # A note of the other melody that is passed over.
    skip: float = -2.57
    skip_length: float = -0.65
    skip_pulse: float = -0.878
    skip_repeat: float = 0.239
    # Going on from anywhere else in the other melody, as at a repeat; and each note until then.
    jump: float = -2.579
    jump_length_in: float = -0.72
    wait: float = -1.043
    # Changing the transposition at a jump, or by a semitone between two notes, as singers do.
    modulate: float = -4.054
    drift: float = -4.904
    # Starting or ending elsewhere than the other melody does.
    late_start: float = 2.033
    early_end: float = -2.423


CAPS = np.array([5, 2, 5, 6, 4, 1.5, 1.5, 1.5, 1, 2, 2, 0.3, 0.25], np.float32)
"""The largest difference that counts, for each trait. Not fitted."""


class Calibration(NamedTuple):
    """From the default method's score for a song to its log-odds against "none of these"."""

    sharpness: float = 2.2
    threshold: float = 1.0  # the score that a long query has to reach
    doubt: float = 0.0  # what it takes besides, which weighs most on a short query
    crowding: float = 0.5  # and for each factor of e in the number of songs

    def log_odds(self, scores: np.ndarray, notes: int, songs: int) -> np.ndarray:
        evidence = self.sharpness * np.sqrt(notes) * (scores - self.threshold)
        return evidence - self.doubt - self.crowding * np.log(songs)


CALIBRATION = Calibration()
