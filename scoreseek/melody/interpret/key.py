"""Finding the tonic and mode with a log-linear model of scale degrees."""

import numpy as np

from scoreseek.melody.interpret.line import Line
from scoreseek.melody.interpret.priors import prior
from scoreseek.melody.model import Key

KEYS = tuple(Key(tonic, minor) for minor in (False, True) for tonic in range(12))
ROTATIONS = (np.arange(12)[:, None] + np.arange(12)) % 12  # [tonic, degree] -> pitch class
# Log odds that a melody must overcome to overrule a stated major key in favour of its relative minor.
STATED_MAJOR = 5.0
FEWEST_NOTES_TO_OVERRULE = 16
CLOSING_BASS = 3.0


def key_features(line: Line) -> np.ndarray:
    """The melody as seen from each tonic: shape (12, features)."""
    classes, spans = line.pitches % 12, line.spans
    weight = min(len(line), 40) ** 0.5 / len(line)  # evidence grows with length, but tunes repeat themselves
    lengths = np.minimum(spans / np.median(spans), 4)
    counts = np.bincount(classes, minlength=12)
    marked = classes[[0, -1, -2 % len(line), line.pitches.argmin(), line.pitches.argmax()]]
    profiles = np.vstack(
        [
            counts > 0,
            np.sqrt(counts * weight),
            np.bincount(classes, lengths, 12) * weight,
            np.bincount(classes, lengths >= 2, 12) * weight,
            np.eye(12)[marked],
        ]
    )
    steps = np.bincount(12 * classes[:-1] + classes[1:], minlength=144).reshape(12, 12) * weight
    by_degree = profiles[:, ROTATIONS].transpose(1, 0, 2).reshape(12, -1)
    return np.hstack(
        [by_degree, np.sqrt(steps)[ROTATIONS[:, :, None], ROTATIONS[:, None, :]].reshape(12, -1)]
    )


def likely_keys(
    line: Line, stated: Key | None, signature: int | None, closing_bass: int | None = None
) -> list[tuple[Key, float]]:
    """Keys with their log odds against the likeliest, which comes first.

    A stated minor or modal key is believed. A stated major key is often only a signature with a program's
    default mode, so its relative minor may win. A bare signature allows each mode of its scale.
    `closing_bass` is the accompaniment's last low pitch, if there is one.
    """
    scores = (key_features(line) @ prior("key")).T.ravel()
    if closing_bass is not None:
        scores[[closing_bass % 12, closing_bass % 12 + 12]] += CLOSING_BASS
    odds = dict(zip(KEYS, scores.tolist(), strict=True))
    if stated and (stated.minor or len(line) < FEWEST_NOTES_TO_OVERRULE):
        odds = {stated: 0.0}
    elif stated:
        relative = Key((stated.tonic + 9) % 12, minor=True)
        odds = {stated: odds[stated] + STATED_MAJOR, relative: odds[relative]}
    elif signature is not None:
        # Fifths from the major tonic, and a handicap: major, minor, Mixolydian, Dorian, Phrygian.
        modes = ((0, False, 0), (3, True, 0), (1, False, 3), (2, True, 1), (4, True, 3))
        handicaps = {Key(7 * (signature + fifths) % 12, minor): cost for fifths, minor, cost in modes}
        odds = {key: odds[key] - cost for key, cost in handicaps.items()}
    best = max(odds.values())
    return sorted(((key, score - best) for key, score in odds.items()), key=lambda item: -item[1])
