"""Finding the metre and the downbeats of a melody in exact time.

A reading is a metre and a phase. Each note scores each reading by how usual it is, with its length, its
neighbours and its scale degree, at the place in the bar that the reading gives it.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from scoreseek.melody.interpret.bars import metre_lasting
from scoreseek.melody.interpret.beat import bass_odds
from scoreseek.melody.interpret.line import Line
from scoreseek.melody.interpret.priors import prior
from scoreseek.melody.model import Metre, Note
from scoreseek.notation.work import Measure

METRES = tuple(Metre(*m) for m in ((4, 4), (2, 4), (3, 4), (6, 8), (3, 8), (9, 8), (6, 4), (3, 2)))
SIXTEENTHS = np.array([int(4 * metre.length) for metre in METRES])
# Readings, and places in the bar, are both numbered metre by metre, with one for each sixteenth.
METRE_OF = np.repeat(np.arange(len(METRES)), SIXTEENTHS)
FIRST_OF = (np.cumsum(SIXTEENTHS) - SIXTEENTHS)[METRE_OF]
PHASE_OF = np.arange(len(METRE_OF)) - FIRST_OF
LENGTH_OF = SIXTEENTHS[METRE_OF]
BASS_ODDS = np.array(
    [bass_odds(METRES[m], Fraction(int(p), 4)) for m, p in zip(METRE_OF, PHASE_OF, strict=True)]
)
SPAN_EDGES = np.array([0.2, 0.3, 0.4, 0.6, 0.7, 0.9, 1.2, 1.7, 2.2, 2.7, 3.2])  # quarter notes
LEAP_EDGES = np.array([-4, -2, 0, 1, 3, 5, 6])  # semitones
TRAIT_SIZES = (36, 12, 9, 8, 8, 12, 5)
ECHO_BARS = np.array([0.5, 1, 2, 4])
CHANGE_COST = 4.0  # log odds against a change of metre or phase
# Where 2/4 or 3/8 would do as well, most editions of today write 4/4 or 6/8.
SHORT_BAR_COST = 2.0
# Log odds for the bar lines that a MIDI file's time signature implies. A rest before the first note shows
# that the music was placed in those bars, and did not merely start with the file.
FILE_PHASE, FILE_PHASE_AFTER_REST = 4.0, 8.0


def note_traits(line: Line, tonic: int, off_grid: np.ndarray) -> np.ndarray:
    """For each note, the index of each of its traits among all traits: shape (notes, len(TRAIT_SIZES))."""
    spans = np.searchsorted(SPAN_EDGES, line.spans)
    before, after = np.concatenate([spans[:1], spans[:-1]]), np.concatenate([spans[1:], spans[-1:]])
    leaps = np.searchsorted(LEAP_EDGES, line.pitches[1:] - line.pitches[:-1], side="right")
    rising, falling = np.sign(spans - before) + 1, np.sign(spans - after) + 1
    role = np.where(off_grid, 1, 2 * (line.durations < 0.9 * line.spans))
    role[0], role[-1] = 3, 4
    traits = [3 * spans + rising, before, 3 * rising + falling, np.append(3, leaps), np.append(leaps, 3)]
    traits += [(line.pitches - tonic) % 12, role]
    return np.array(traits).T + np.cumsum((0, *TRAIT_SIZES[:-1]))


def echoes(line: Line) -> np.ndarray:
    """Whether each note repeats what came ECHO_BARS bars earlier in each metre: shape (notes, metres, 16).

    The four kinds of echo are: there is music that early, and a note there, as long, and as high.
    """
    earlier = line.onsets[:, None, None] - SIXTEENTHS[:, None] * ECHO_BARS / 4
    index = np.searchsorted(line.onsets, earlier - 0.01)
    spans = line.spans
    struck = np.abs(line.onsets[index] - earlier) < 0.01
    as_long = struck & (np.abs(spans[index] - spans[:, None, None]) < 0.01)
    as_high = struck & (line.pitches[index] == line.pitches[:, None, None])
    return np.concatenate([earlier > line.onsets[0] - 0.01, struck, as_long, as_high], axis=2)


class MetreEvidence:
    """The score of every reading at every note."""

    def __init__(self, notes: Sequence[Note], line: Line, tonic: int) -> None:
        self.notes, self.line = notes, line
        # The grid of sixteenths runs through the most notes: the first may be a triplet or an ornament.
        offsets = np.round(line.onsets * 48).astype(int) % 12
        on_grid = offsets == np.bincount(offsets).argmax()
        anchor = int(on_grid.argmax())
        self.origin = notes[anchor].onset
        steps = np.floor((line.onsets - line.onsets[anchor]) * 4 + 0.01).astype(int)
        places = (steps[:, None] - PHASE_OF) % LENGTH_OF  # (notes, readings)
        by_place = prior("places")[note_traits(line, tonic, ~on_grid)].sum(axis=1)
        self.scores = np.take_along_axis(by_place, FIRST_OF + places, axis=1)
        self.scores += (echoes(line) * prior("echoes")).sum(axis=2)[:, METRE_OF]
        self.scores[:, LENGTH_OF <= 8] -= SHORT_BAR_COST / len(notes)
        self.downbeats = (places == 0) & on_grid[:, None]

    def favour(self, measure: Measure, weight: float = 1) -> None:
        """Count as evidence a time signature that may be only a default, or a share of that evidence."""
        phase = (measure.start - self.origin) * 4
        if measure.metre in METRES and phase.denominator == 1:
            same = METRES.index(measure.metre) == METRE_OF
            odds = FILE_PHASE_AFTER_REST if self.notes[0].onset > measure.start else FILE_PHASE
            self.scores[:, same & (int(phase) % LENGTH_OF == PHASE_OF)] += weight * odds / len(self.notes)

    def hear_basses(self, onsets: Sequence[Fraction]) -> None:
        """Count the accompaniment's deep notes as evidence, each at the melody note before it."""
        times = np.array(onsets, float)
        steps = np.round((times - float(self.origin)) * 4).astype(int)
        notes = np.maximum(np.searchsorted(self.line.onsets, times, side="right") - 1, 0)
        np.add.at(self.scores, notes, BASS_ODDS[FIRST_OF + (steps[:, None] - PHASE_OF) % LENGTH_OF])

    def steady_readings(self) -> list[tuple[Measure, float]]:
        """The likeliest few first bars of a melody that keeps its metre, with log odds against the best."""
        totals = self.scores.sum(axis=0)
        return [
            (self._first_bar(r), totals[r] - totals.max()) for r in np.argsort(-totals, kind="stable")[:4]
        ]

    def first_bar_in(self, metre: Metre) -> Measure:
        """The likeliest first bar in a given metre."""
        alike = [m for m in METRES if m.length == metre.length and (m.beats == 6) == (metre.beats == 6)]
        if alike:
            totals = np.where(METRES.index(alike[0]) == METRE_OF, self.scores.sum(axis=0), -np.inf)
            return Measure(self._first_bar(int(totals.argmax())).start, metre)
        # Nothing is known of this metre but that long notes tend to fall on its downbeats.
        places = np.round((self.line.onsets - self.line.onsets[0]) * 48).astype(int) % int(48 * metre.length)
        downbeat = self.notes[int((places == np.bincount(places, self.line.spans).argmax()).argmax())].onset
        return self._bar_around_first_note(downbeat, metre)

    def changing_reading(self) -> list[Measure]:
        """The likeliest bar at each change of metre or phase, which may come at any downbeat (Viterbi)."""
        entries = np.where(self.downbeats, -CHANGE_COST, -np.inf)
        total = self.scores[0]
        leaders, changed = [], []
        for entry, score in zip(entries[1:], self.scores[1:], strict=True):
            leaders.append(total.argmax())
            fresh = entry + total[leaders[-1]]
            changed.append(fresh > total)
            total = np.maximum(total, fresh) + score
        reading = int(total.argmax())
        measures: list[Measure] = []
        for index in reversed(range(len(changed))):
            if changed[index][reading]:
                start, metre = self.notes[index + 1].onset, METRES[METRE_OF[reading]]
                if measures and measures[-1].start - start < metre.length:
                    metre = metre_lasting(measures[-1].start - start) or metre
                measures.append(Measure(start, metre))
                reading = leaders[index]
        return [self._first_bar(reading), *reversed(measures)]

    def _first_bar(self, reading: int) -> Measure:
        downbeat = self.origin + Fraction(int(PHASE_OF[reading]), 4)
        return self._bar_around_first_note(downbeat, METRES[METRE_OF[reading]])

    def _bar_around_first_note(self, downbeat: Fraction, metre: Metre) -> Measure:
        first = self.notes[0].onset
        return Measure(first - (first - downbeat) % metre.length, metre)
