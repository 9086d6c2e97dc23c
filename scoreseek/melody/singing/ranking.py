"""The songs that a recording may be of, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from scoreseek.errors import InputError
from scoreseek.matching.lines import Line, line_of
from scoreseek.matching.shelf import Shelf
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.alignment import rising
from scoreseek.melody.ranking.collection import SHORTLIST, Collection
from scoreseek.melody.ranking.explanation import Explanation, Side
from scoreseek.melody.ranking.methods import DEFAULT_K, Candidate, Method, Ranking
from scoreseek.melody.ranking.traits import BAR, PITCH, traits_of
from scoreseek.melody.singing.curve import FRAME
from scoreseek.melody.singing.decoys import by_chance
from scoreseek.melody.singing.fitting import Fitter
from scoreseek.melody.singing.review import Tunes, reviewed
from scoreseek.melody.singing.transcript import HARDLY_SUNG, MAY_BE_SPEECH, SPEECHLIKE, Transcript
from scoreseek.melody.singing.voices import fit_voices
from scoreseek.melody.singing.weights import CALIBRATION
from scoreseek.notation.work import Voice

_LONG = 30 / FRAME

Named = tuple[Shelf, Callable[[int], str], np.ndarray | None]  # with each work's song, and the barred lines


@dataclass(frozen=True)
class SungRanking(Ranking):
    """A candidate's score is the log-score of the whole curve."""

    transcript: Transcript = field(kw_only=True, repr=False)
    lines: dict[str, Line] = field(kw_only=True, repr=False)  # by song, the voice of a shelf that fitted best

    @property
    def unit(self) -> str:
        return "nats"

    @property
    def warnings(self) -> tuple[str, ...]:
        """Other reasons why no song may fit. Drawled speech is much like poor singing in all but that."""
        doubts = {
            MAY_BE_SPEECH: HARDLY_SUNG < self.transcript.speech <= SPEECHLIKE,
            "It may hold several tunes: pick a stretch.": sum(map(len, self.transcript.passages)) > _LONG,
        }
        return tuple(doubt for doubt, holds in doubts.items() if holds and self.none_of_these)


class Songbook:
    """A collection, laid out for fitting."""

    def __init__(self, collection: Collection) -> None:
        self._songs = list(collection.songs)
        self._sizes = np.array([len(entries) for entries in collection.songs.values()])
        self._tunes = Tunes([it.features.traits for entries in collection.songs.values() for it in entries])

    @classmethod
    def of(cls, collection: Collection) -> "Songbook":
        """Kept for as long as the collection is."""
        if collection not in _SONGBOOKS:
            _SONGBOOKS[collection] = cls(collection)
        return _SONGBOOKS[collection]

    def best(self, transcript: Transcript) -> dict[str, float]:
        """For the likeliest songs, the logarithm of their variations' mean likelihood."""
        starts = np.cumsum(self._sizes) - self._sizes
        scores = np.logaddexp.reduceat(self._tunes.scores(transcript), starts) - np.log(self._sizes)
        return {self._songs[i]: float(scores[i]) for i in np.sort(np.argsort(-scores)[:SHORTLIST])}


_SONGBOOKS: WeakKeyDictionary[Collection, Songbook] = WeakKeyDictionary()


def rank_sung(
    transcript: Transcript, melody: Melody, collection: Collection, shelves: Sequence[Named] = ()
) -> SungRanking:
    """The likeliest songs, by their melodies or by any voice on the shelves.

    `melody` is the transcript in bars.
    """
    scores = Songbook.of(collection).best(transcript) if collection.entries else {}
    songs, lines = len(collection.songs), dict[str, Line]()
    for shelf, song_of, barred in shelves:
        songs += len(shelf.index)
        for line, score in fit_voices(transcript, line_of(Voice("", melody.notes)), shelf, barred).items():
            song = song_of(shelf.place(line)[0])
            lines.setdefault(song, shelf.index.line(line))
            scores[song] = max(score, scores.get(song, score))
    if not scores:
        raise InputError("there are no melodies to compare with: add some first")
    best = sorted(scores, key=lambda song: -scores[song])[:SHORTLIST]
    given = np.array([scores[song] for song in best]), by_chance(transcript), songs, transcript.steady_seconds
    *shares, none = CALIBRATION.probabilities(*given).tolist()
    candidates = tuple(Candidate(song, p, scores[song]) for song, p in zip(best, shares, strict=True))
    return SungRanking(melody, Method.BEST, DEFAULT_K, candidates, none, transcript=transcript, lines=lines)


def explain_sung(
    ranking: SungRanking, collection: Collection, songs: Sequence[str], melody_of: Callable[[int], Melody]
) -> Explanation:
    """Compare two songs by the paths that ranked them."""
    first, second = (_side(ranking, collection, song, melody_of) for song in songs)
    return Explanation(ranking.query, first, second, ranking.none_of_these, ranking.unit)


def _side(
    ranking: SungRanking, collection: Collection, song: str, melody_of: Callable[[int], Melody]
) -> Side:
    if song not in collection.songs:
        raise InputError(f"“{song}” has no variation in the project to compare with")
    transcript, entries = ranking.transcript, collection.songs[song]
    scores = reviewed(transcript, [entry.features.traits for entry in entries])
    score = next((it.score for it in ranking.candidates if it.song == song), float(scores.max()))
    nearest = entries[int(scores.argmax())]
    fitter, query = Fitter([nearest.features.traits]), traits_of(ranking.query)
    middles = np.array([tone.start + tone.stop for tone in transcript.tones]) * FRAME / 2

    gains = np.zeros(len(middles))
    pairs: list[tuple[int, int]] = []
    for passage, lattice in zip(transcript.passages, transcript.lattices, strict=True):
        times, path = lattice.times + passage.start * FRAME, fitter.paths(lattice)
        steps = path.note, path.first, path.stop, np.diff(path.total, prepend=0)
        for note, first, stop, gain in zip(*steps, strict=True):
            start, end = times[lattice.first[note]], times[lattice.last[note]]
            gains[abs(middles - (start + end) / 2).argmin()] += gain
            inside = np.flatnonzero((start <= middles) & (middles < end)).tolist()
            pairs += zip(inside, range(first, stop), strict=False)
    gains += (score - gains.sum()) / len(gains)  # what no step accounts for, the notes share equally

    shown = rising(pairs)
    shifts = [int(query[PITCH, i] - nearest.features.traits[PITCH, j]) for i, j in shown]
    bars = np.bincount(query[BAR].astype(int), gains, len(ranking.query.bars))
    shift = max(shifts, key=shifts.count, default=0)
    return Side(song, score, tuple(bars.tolist()), nearest.id, melody_of(nearest.id), shown, shift, ())
