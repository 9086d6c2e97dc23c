"""Songs that are one tune under several names, and so are one answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from scoreseek.melody.families.likeness import Tune, between
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import CONTENDING, Candidate

ONE_TUNE = 0.4  # the mean likeness of two songs' variations
_CONTENDERS = 12  # only so many songs are compared
_SAMPLE = 3


def joined(candidates: Sequence[Candidate], same: Callable[[str, str], bool]) -> tuple[Candidate, ...]:
    """The likeliest song of each tune takes the others' probability, and names them in its `also`."""
    answers: list[Candidate] = []
    for candidate in candidates[:_CONTENDERS]:
        contends = candidate.probability >= CONTENDING
        for place, answer in enumerate(answers if contends else ()):
            if same(answer.song, candidate.song):
                total = answer.probability + candidate.probability
                answers[place] = replace(answer, probability=total, also=(*answer.also, candidate.song))
                break
        else:
            answers.append(candidate)
    return *sorted(answers, key=lambda answer: -answer.probability), *candidates[_CONTENDERS:]


def are_one_tune(collection: Collection, *songs: str) -> bool:
    first, second = (tuple(entry.features for entry in collection.songs.get(song, ())) for song in songs)
    return bool(first and second) and _likeness(first, second) >= ONE_TUNE


@lru_cache(maxsize=1024)
def _likeness(*songs: tuple[Features, ...]) -> float:
    first, second = map(_tunes, songs)
    return between(first, second, _SAMPLE)


@lru_cache(maxsize=1024)
def _tunes(song: tuple[Features, ...]) -> list[Tune]:
    return [Tune.of(features.traits) for features in song]
