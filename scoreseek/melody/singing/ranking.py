"""The songs that a recording may be of, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from scoreseek.errors import InputError
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.alignment import rising
from scoreseek.melody.ranking.collection import SHORTLIST, Collection
from scoreseek.melody.ranking.explanation import Explanation, Side
from scoreseek.melody.ranking.methods import DEFAULT_K, Candidate, Method, Ranking
from scoreseek.melody.ranking.traits import BAR, PITCH, traits_of
from scoreseek.melody.singing.curve import FRAME
from scoreseek.melody.singing.decoys import decoys
from scoreseek.melody.singing.fitting import Fitter
from scoreseek.melody.singing.pacing import misfits, paced
from scoreseek.melody.singing.transcript import Transcript
from scoreseek.melody.singing.weights import CALIBRATION
from scoreseek.metrics import Floats


@dataclass(frozen=True)
class SungRanking(Ranking):
    """A candidate's score is the log-score of the whole curve."""

    transcript: Transcript = field(kw_only=True, repr=False)


class Songbook:
    """A collection, laid out for fitting."""

    def __init__(self, collection: Collection) -> None:
        if not collection.entries:
            raise InputError("there are no melodies to compare with: add some first")
        self.songs = list(collection.songs)
        self._sizes = np.array([len(entries) for entries in collection.songs.values()])
        self._melodies = [entry.features.traits for entries in collection.songs.values() for entry in entries]
        self._fitter = Fitter(self._melodies)

    @classmethod
    def of(cls, collection: Collection) -> "Songbook":
        """Kept for as long as the collection is."""
        if collection not in _SONGBOOKS:
            _SONGBOOKS[collection] = cls(collection)
        return _SONGBOOKS[collection]

    def scores(self, transcript: Transcript) -> Floats:
        """For each song, the logarithm of its variations' mean likelihood."""
        starts = np.cumsum(self._sizes) - self._sizes
        scores = paced(fit(self._fitter, transcript), lambda i: misfits(transcript, self._melodies[i]))
        return np.logaddexp.reduceat(scores, starts) - np.log(self._sizes)


_SONGBOOKS: WeakKeyDictionary[Collection, Songbook] = WeakKeyDictionary()


def fit(fitter: Fitter, transcript: Transcript) -> Floats:
    return np.sum([fitter.scores(lattice) for lattice in transcript.lattices], axis=0)


def rank_sung(transcript: Transcript, melody: Melody, collection: Collection) -> SungRanking:
    """Every melody is fitted, and the likeliest songs are listed. `melody` is the transcript in bars."""
    book = Songbook.of(collection)
    scores = book.scores(transcript)
    best = np.argsort(-scores, kind="stable")[:SHORTLIST]
    chance, seconds = fit(decoys(), transcript), transcript.steady_seconds
    *shares, none = CALIBRATION.probabilities(scores[best], chance, len(scores), seconds).tolist()
    candidates = (Candidate(book.songs[i], p, float(scores[i])) for i, p in zip(best, shares, strict=True))
    return SungRanking(melody, Method.BEST, DEFAULT_K, tuple(candidates), none, transcript=transcript)


def explain_sung(
    ranking: SungRanking, collection: Collection, songs: Sequence[str], melody_of: Callable[[int], Melody]
) -> Explanation:
    """Compare two songs by the paths that ranked them."""
    first, second = (_side(ranking, collection, song, melody_of) for song in songs)
    return Explanation(ranking.query, first, second, ranking.none_of_these)


def _side(
    ranking: SungRanking, collection: Collection, song: str, melody_of: Callable[[int], Melody]
) -> Side:
    if song not in collection.songs:
        raise InputError(f"“{song}” has no variation in the project to compare with")
    transcript, entries = ranking.transcript, collection.songs[song]
    scores = fit(Fitter([entry.features.traits for entry in entries]), transcript)
    score = next((it.score for it in ranking.candidates if it.song == song), float(scores.max()))
    nearest = entries[int(scores.argmax())]
    fitter, query = Fitter([nearest.features.traits]), traits_of(ranking.query)
    middles = np.array([tone.start + tone.stop for tone in transcript.tones]) * FRAME / 2

    gains = np.zeros(len(middles))
    pairs: list[tuple[int, int]] = []
    for passage, lattice in zip(transcript.passages, transcript.lattices, strict=True):
        times, before = lattice.times + passage.start * FRAME, 0.0
        for step in fitter.path(lattice):
            start, end = times[lattice.first[step.note]], times[lattice.last[step.note]]
            gains[abs(middles - (start + end) / 2).argmin()] += step.total - before
            before = step.total
            pairs += zip(
                np.flatnonzero((start <= middles) & (middles < end)).tolist(), step.written, strict=False
            )
    gains += (score - gains.sum()) / len(gains)  # what no step accounts for, the notes share equally

    shown = rising(pairs)
    shifts = [int(query[PITCH, i] - nearest.features.traits[PITCH, j]) for i, j in shown]
    bars = np.bincount(query[BAR].astype(int), gains, len(ranking.query.bars))
    shift = max(shifts, key=shifts.count, default=0)
    return Side(song, score, tuple(bars.tolist()), nearest.id, melody_of(nearest.id), shown, shift, ())
