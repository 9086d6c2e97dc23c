"""Finding the beat of a performance in free tempo.

A hidden Markov model follows the place in the bar and the tempo together. Its rhythms are as common as in
folk songs, its tempo drifts, and each time between onsets is its note value at that tempo, played inexactly.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from scoreseek.melody.interpret.priors import prior
from scoreseek.melody.model import Metre

TICKS = 12  # in a quarter note
METRES = (Metre(4, 4), Metre(3, 4), Metre(6, 8))
LONGEST = 6 * TICKS  # note value; a longer time is a pause
RAREST = 2e-4  # share of a place's notes that a value must have to be considered there
PERIODS = np.geomspace(0.27, 1.7, 40)  # seconds in a quarter note
USUAL_PERIOD, PERIOD_SPREAD = 0.6, 0.35  # the spread is of the logarithm, as is the drift
TEMPO_DRIFT = 0.04
JITTER, LOOSENESS = 0.03, 0.09  # the error in a time: seconds, and a share of the time
TAIL = 5  # degrees of freedom of that error
ORNAMENT_SHARE = 0.02


@dataclass(frozen=True)
class Moves:
    """The ways into each place in the bar, padded to one number of them. Each has shape (places, ways)."""

    sources: np.ndarray
    values: np.ndarray  # ticks; 0 for an ornament, which takes no time of its own
    log_shares: np.ndarray
    log_openings: np.ndarray  # (places,)


def follow_beat(seconds: np.ndarray, metre: Metre | None) -> tuple[list[Fraction], float]:
    """Onsets in quarter notes from the first, and the tempo. Ornaments share the onset of the next note."""
    if len(seconds) < 2:
        return [Fraction(0)], 60 / USUAL_PERIOD
    moves = _moves(METRES if metre is None else (_family(metre),))
    logs = np.log(PERIODS)
    drift = -3 * np.log1p(((logs[:, None] - logs) / TEMPO_DRIFT) ** 2 / 5)
    drift = (drift - np.log(np.exp(drift).sum(axis=0))).astype(np.float32)
    tempo_prior = -0.5 * ((logs - np.log(USUAL_PERIOD)) / PERIOD_SPREAD) ** 2
    gaps = np.diff(seconds)
    # Half of the belief about tempo is spread over the notes, lest the path drift to a tempo that fits anything.
    total = (moves.log_openings[:, None] + tempo_prior).astype(np.float32)
    history = []
    for gap in gaps:
        fit = (_fit(gap) + tempo_prior * 0.1).astype(np.float32)
        drifted = (total[:, :, None] + drift).max(axis=1)
        history.append((total, drifted, fit))
        total = (drifted[moves.sources] + fit[moves.values] + moves.log_shares[:, :, None]).max(axis=1)
    place, period = np.unravel_index(total.argmax(), total.shape)
    values, periods = [], []
    for total, drifted, fit in reversed(history):
        ways = (
            drifted[moves.sources[place], period] + fit[moves.values[place], period] + moves.log_shares[place]
        )
        values.append(int(moves.values[place, ways.argmax()]))
        periods.append(PERIODS[period])
        place = moves.sources[place, ways.argmax()]
        period = (total[place] + drift[:, period]).argmax()
    ticks = np.cumsum([0, *reversed(values)])
    scale = Fraction(4, metre.unit) * (2 if metre.beats % 3 == 0 < metre.beats - 3 else 1) if metre else 1
    return [Fraction(int(tick), TICKS) * scale for tick in ticks], float(60 * scale / np.median(periods))


def _family(metre: Metre) -> Metre:
    return Metre(6, 8) if metre.beats in (6, 9, 12) else Metre(3, 4) if metre.beats == 3 else Metre(4, 4)


def _fit(gap: float) -> np.ndarray:
    """The log density of a time between onsets for each note value and tempo: shape (LONGEST + 1, tempi)."""
    expected = np.arange(LONGEST + 1)[:, None] / TICKS * PERIODS
    spread = JITTER + LOOSENESS * expected
    expected[0] = 2 * JITTER
    return -(TAIL + 1) / 2 * np.log1p(((gap - expected) / spread) ** 2 / TAIL) - np.log(spread)


@cache
def _moves(metres: tuple[Metre, ...]) -> Moves:
    ways: dict[tuple[Metre, int], list[tuple[tuple[Metre, int], int, float]]] = {}
    openings = {}
    for metre in metres:
        counts = prior("rhythms")[METRES.index(metre)]  # [place, value]; value 0 counts first notes
        length = int(metre.length * TICKS)
        places = [p for p in range(length) if p % 3 == 0 or (p % 4 == 0 and metre.unit == 4)]
        for place in places:
            openings[metre, place] = (counts[place, 0] + 1) / (counts[:, 0].sum() + len(places))
            ways.setdefault((metre, place), []).append(((metre, place), 0, ORNAMENT_SHARE))
            values = [value for value in range(1, LONGEST + 1) if (place + value) % length in places]
            shares = counts[place, values] / counts[place, values].sum()
            for value, share in zip(values, shares, strict=True):
                if share > RAREST:
                    ways.setdefault((metre, (place + value) % length), []).append(
                        ((metre, place), value, share)
                    )
    numbers = {state: number for number, state in enumerate(ways)}
    table = np.zeros((len(ways), max(map(len, ways.values())), 3)) + [0, 0, 1e-30]
    for row, into in zip(table, ways.values(), strict=True):
        row[: len(into)] = [(numbers[source], value, share) for source, value, share in into]
    log_openings = np.log([openings[state] for state in ways])
    return Moves(
        table[..., 0].astype(int), table[..., 1].astype(int), np.log(table[..., 2], dtype="f"), log_openings
    )
