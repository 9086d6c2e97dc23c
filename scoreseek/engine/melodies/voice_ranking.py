"""Songs by the index of voices, which knows every part of a score, and suits melodies with no rhythm."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from scoreseek.engine.melodies.parts import MelodyShelf
from scoreseek.engine.melodies.subjects import OpenMelody
from scoreseek.matching import chance
from scoreseek.matching.lines import NO_LENGTH, Line, line_of
from scoreseek.matching.search import Searcher
from scoreseek.matching.shelf import Shelf
from scoreseek.matching.sought import Sought
from scoreseek.melody.ranking.methods import Candidate, Ranking
from scoreseek.notation.work import Voice

_LEAST = 1e-300
_ONE_TUNE = 0.7  # the share of their steps that two lines have in common; unrelated chants have under half


class Songs(NamedTuple):
    """A shelf whose works have names."""

    shelf: Shelf
    song: Callable[[int], str]  # of a work
    barred: np.ndarray | None = None  # the lines to leave out

    @classmethod
    def of(cls, own: MelodyShelf, left_out: Collection[int]) -> "Songs | None":
        """None if nothing would be left."""
        barred = own.shelf.lines_of(lambda work: own.ids[work] in left_out or own.songs[work] is None)
        return None if barred.all() else cls(own.shelf, lambda work: own.songs[work] or "", barred)


def sought_line(opened: OpenMelody) -> Line:
    """A chant's own voice also knows its words."""
    if opened.work and len(opened.work.voices) == 1 and opened.work.voices[0].unmeasured:
        return line_of(opened.work.voices[0])
    return line_of(Voice("", opened.melody.notes, unmeasured=opened.melody.unmeasured))


def is_mostly_chant(shelf: Shelf) -> bool:
    return 2 * int(np.count_nonzero(shelf.index.lengths == NO_LENGTH)) > len(shelf.index.lengths)


def with_voices(ranking: Ranking, line: Line, sources: Sequence[Songs]) -> tuple[Ranking, dict[str, Line]]:
    """Each song's odds against none are those that it has already, and those that its voices give.

    Also the line of each song that matched best.
    """
    candidates, none = ranking.candidates, ranking.none_probability
    barred = [np.zeros(len(it.shelf.index), bool) if it.barred is None else it.barred for it in sources]
    matches = Searcher([it.shelf for it in sources]).search(Sought.certain(line), np.concatenate(barred))
    odds = {it.song: np.log(max(it.probability, _LEAST) / max(none, _LEAST)) for it in candidates}
    scores = {it.song: it.score for it in candidates}
    shares = chance.shares([match.evidence for match in matches])
    lines: dict[str, Line] = {}
    for match, share in zip(matches, shares, strict=True):
        shelf, song_of, _ = sources[match.shelf]
        song = song_of(shelf.place(match.line)[0])
        odds[song] = np.logaddexp(odds.get(song, -np.inf), share)
        lines.setdefault(song, shelf.index.line(match.line))
        scores.setdefault(song, match.evidence.score / len(line))
    probabilities, none = chance.probabilities(np.array([*odds.values()]))
    ranked = sorted(zip(odds, probabilities, strict=True), key=lambda entry: -odds[entry[0]])
    candidates = tuple(Candidate(song, probability, scores[song]) for song, probability in ranked)
    return replace(ranking, candidates=candidates, none_probability=none), lines


def are_one_line(first: Line, second: Line) -> bool:
    """Many chants share a tune, so their words must agree too, where those are known."""
    rows = [[np.diff(line.degrees).tobytes() for line in (first, second)]]
    rows += [[first.words, second.words]] if first.words and second.words else []
    return all(Levenshtein.normalized_similarity(a, b) >= _ONE_TUNE for a, b in rows)
