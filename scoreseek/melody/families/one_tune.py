"""Songs that are one tune under several names, and so are one answer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from scoreseek.melody.families.likeness import Tune, between
from scoreseek.melody.ranking.collection import Collection
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.methods import Candidate

ONE_TUNE = 0.4  # the mean likeness of two songs' variations
_CONTENDERS, _LEAST = 12, 0.005  # only so many songs are compared, and only those this probable
_SAMPLE = 3


def joined(candidates: Sequence[Candidate], collection: Collection) -> tuple[Candidate, ...]:
    """The likeliest song of each tune takes the others' probability, and names them in its `also`."""
    answers: list[Candidate] = []
    for candidate in candidates[:_CONTENDERS]:
        contends = candidate.probability >= _LEAST
        for place, answer in enumerate(answers if contends else ()):
            if are_one_tune(collection, answer.song, candidate.song):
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
    first, second = ([Tune.of(features.traits) for features in song] for song in songs)
    return between(first, second, _SAMPLE)
