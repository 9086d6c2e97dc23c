"""The alignment's fitted constants, in natural-log units. `tests.benchmarks.melody_weights` fits them."""

from typing import NamedTuple

import numpy as np


class Weights(NamedTuple):
    """Where a name has a suffix, it is added for each unit of that trait of the note."""

    # What a pair of notes loses for each unit by which they differ, in the order of `traits`'s traits.
    interval: float = 0.023
    direction: float = 0.151
    span: float = 0.071
    height: float = 0.085
    trend: float = 0.151
    length: float = 0.352
    length_in: float = 0.3
    length_out: float = 0.206
    breath: float = 0.273
    level: float = 0.121
    pulse: float = 0.222
    phase: float = 0.636
    place: float = 0.867
    # What a pair gains before those losses, and loses if its pitch classes differ.
    pair: float = 3.192
    pair_length: float = 0.615
    pair_repeat: float = -0.202
    wrong_pitch: float = -1.17
    wrong_pitch_length: float = -0.507
    # A query note with no partner.
    extra: float = -2.01
    extra_length: float = -1.505
    extra_repeat: float = 0.078
    # A note of the other melody that is passed over.
    skip: float = -2.704
    skip_length: float = -0.736
    skip_pulse: float = -0.843
    skip_repeat: float = 0.275
    # Going on from anywhere else in the other melody, as at a repeat; and each note until then.
    jump: float = -2.987
    jump_length_in: float = -0.653
    wait: float = -1.271
    # Changing the transposition at a jump, or by a semitone between two notes, as singers do.
    modulate: float = -4.176
    drift: float = -4.925
    # Starting or ending elsewhere than the other melody does.
    late_start: float = 2.873
    early_end: float = -2.632


UNRELATED, IDENTICAL = 0.68, 3.04
"""The usual similarity of two melodies that have nothing to do with each other, and of a melody to itself."""

CAPS = np.array([5, 2, 5, 6, 4, 1.5, 1.5, 1.5, 1, 2, 2, 0.3, 0.25], np.float32)
"""The largest difference that counts, for each trait. Not fitted."""


class Calibration(NamedTuple):
    """From the default method's score for a song to its log-odds against "none of these".

    The constants suit a collection that lacks the query's song as often as it holds it.
    """

    sharpness: float = 2.456
    threshold: float = 1.084  # the score that a long query has to reach
    head_start: float = 1.957  # which matters most to a short query
    crowding: float = 1.092  # lost for each factor of e in the number of songs
    leniency: float = 0.965  # how far the threshold follows a query that scores low with every song

    def log_odds(self, scores: np.ndarray, notes: int, songs: int) -> np.ndarray:
        # A badly sung query scores low with every song, its own included, so the threshold is lowered.
        usual = np.median(np.append(np.sort(scores)[:-1], [UNRELATED] * 2))
        threshold = self.threshold - self.leniency * max(UNRELATED - usual, 0)
        evidence = self.sharpness * np.sqrt(notes) * (scores - threshold)
        return evidence + self.head_start - self.crowding * np.log(songs)


CALIBRATION = Calibration()
