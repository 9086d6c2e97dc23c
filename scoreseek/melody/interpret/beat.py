"""Finding the beat of a performance in free tempo.

A hidden Markov model follows the place in the bar and the tempo together. Its rhythms are as common as in
folk songs, its tempo drifts, and each time between onsets is its note value at that tempo, played inexactly.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import accumulate

import numpy as np

from scoreseek.melody.interpret.priors import prior
from scoreseek.melody.model import Metre

TICKS = 12  # in a quarter note
METRES = (Metre(4, 4), Metre(3, 4), Metre(6, 8))
LONGEST = 6 * TICKS  # note value; a longer time is a pause
RAREST = 2e-4  # share of a place's notes that a value must have to be considered there
PERIODS = np.geomspace(0.27, 1.7, 40)  # seconds in a quarter note
USUAL_PERIOD, PERIOD_SPREAD = 0.6, 0.5  # the spread is of the logarithm, as is the drift
TEMPO_DRIFT = 0.04
TEMPO_PULL = 0.1  # towards usual tempi at each note, lest the path drift to one so fast that it fits anything
ORNAMENT_SHARE, ORNAMENT_SECONDS = 0.02, 0.06
EXPECTED = np.maximum(np.arange(LONGEST + 1)[:, None] / TICKS * PERIODS, ORNAMENT_SECONDS)  # [value, period]
SPREADS = 0.03 + 0.075 * EXPECTED  # a player's error has a fixed part, and a part that grows with the note


@dataclass(frozen=True)
class Moves:
    """The ways into each place in the bar: shape (places, ways), padded by repeating one."""

    sources: np.ndarray
    values: np.ndarray  # ticks; 0 for an ornament, which takes no time of its own
    log_shares: np.ndarray
    log_openings: np.ndarray  # (places,)
    bass_odds: np.ndarray  # (places,)


def follow_beat(
    seconds: np.ndarray, basses: Collection[int], metre: Metre | None
) -> tuple[list[Fraction], float]:
    """Onsets in quarter notes from the first, and the tempo. An ornament shares the onset of the next note.

    `basses` are the indices of the onsets that carry a deep bass note.
    """
    if len(seconds) < 2:
        return [Fraction(0)], 60 / USUAL_PERIOD
    values, periods = _likeliest_path(
        np.diff(seconds), set(basses), _moves((_family(metre),) if metre else METRES)
    )
    scale = Fraction(_family(metre).unit, metre.unit) if metre else 1
    onsets = [Fraction(ticks, TICKS) * scale for ticks in accumulate(values, initial=0)]
    return onsets, float(60 * scale / np.median(periods))


def _likeliest_path(gaps: np.ndarray, basses: set[int], moves: Moves) -> tuple[list[int], list[float]]:
    """The note value, in ticks, and the period of each time between onsets (Viterbi)."""
    logs = np.log(PERIODS, dtype=np.float32)
    drift = _heavy_tailed((logs[:, None] - logs) / TEMPO_DRIFT)
    drift -= np.log(np.exp(drift).sum(axis=0))
    tempo_prior = -0.5 * ((logs - math.log(USUAL_PERIOD)) / PERIOD_SPREAD) ** 2
    total = moves.log_openings[:, None] + tempo_prior  # [place, period]
    history = []
    for index, gap in enumerate(gaps):
        if index in basses:
            total = total + moves.bass_odds[:, None]
        fit = _fit(gap, EXPECTED, SPREADS)
        history.append((total, gap))
        # numpy finds a maximum far sooner along the first axis than along another.
        drifted = np.add(total.T[:, :, None], drift[:, None, :], order="C").max(axis=0)
        arrivals = drifted.take(moves.sources.T, axis=0)
        arrivals += (fit + TEMPO_PULL * tempo_prior).take(moves.values.T, axis=0)
        arrivals += moves.log_shares.T[:, :, None]
        total = arrivals.max(axis=0)
    place, period = divmod(int(total.argmax()), len(PERIODS))
    values, periods = [], []
    for total, gap in reversed(history):
        sources, ways = moves.sources[place], moves.values[place]
        before = total[sources] + drift[:, period]
        fit = _fit(gap, EXPECTED[ways, period], SPREADS[ways, period])
        way = (before.max(axis=1) + fit + moves.log_shares[place]).argmax()
        values.append(int(ways[way]))
        periods.append(PERIODS[period])
        place, period = sources[way], before[way].argmax()
    return values[::-1], periods[::-1]


def bass_odds(metre: Metre, place: Fraction) -> float:
    """Log odds for a deep bass note this many quarter notes into a bar: most mark its start or its middle."""
    if place == 0:
        return 1.5
    return 0.5 if metre.beats in (4, 6) and 2 * place == metre.length else -1.0


def _family(metre: Metre) -> Metre:
    return Metre(6, 8) if metre.beats in (6, 9, 12) else Metre(3, 4) if metre.beats == 3 else Metre(4, 4)


def _fit(gap: float, expected: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """The log density of a time between onsets, for each time that may be expected."""
    return (_heavy_tailed((gap - expected) / spreads) - np.log(spreads)).astype(np.float32)


def _heavy_tailed(errors: np.ndarray) -> np.ndarray:
    """Student's t with five degrees of freedom, as a log density up to a constant."""
    return -3 * np.log1p(errors**2 / 5)


@cache
def _moves(metres: tuple[Metre, ...]) -> Moves:
    places = [(m, p) for m in metres for p in range(int(m.length * TICKS)) if _is_place(m, p)]
    numbers = {place: number for number, place in enumerate(places)}
    ways = [[(number, 0, ORNAMENT_SHARE)] for number in numbers.values()]
    openings = []
    for (metre, place), number in numbers.items():
        counts = prior("rhythms")[METRES.index(metre)]  # [place, value]; value 0 counts first notes
        openings.append((counts[place, 0] + 1) / counts[:, 0].sum())
        for value in range(1, LONGEST + 1):
            target = metre, (place + value) % int(metre.length * TICKS)
            share = counts[place, value] / counts[place, 1:].sum()
            if target in numbers and share > RAREST:
                ways[numbers[target]].append((number, value, share))
    most = max(map(len, ways))
    sources, values, shares = np.array([into + into[:1] * (most - len(into)) for into in ways]).transpose(
        2, 0, 1
    )
    bass = np.array([bass_odds(metre, Fraction(place, TICKS)) for metre, place in places], np.float32)
    log_shares, log_openings = (np.log(share, dtype=np.float32) for share in (shares, openings))
    return Moves(sources.astype(int), values.astype(int), log_shares, log_openings, bass)


def _is_place(metre: Metre, ticks: int) -> bool:
    """Notes may start on any sixteenth and, in simple time, on any triplet eighth."""
    return ticks % 3 == 0 or (ticks % 4 == 0 and metre.unit == 4)
