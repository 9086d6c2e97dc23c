"""A melody against one song's nearest variation, with all that the default method works out on the way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scoreseek.engine.melodies import Melody, OpenMelody
from scoreseek.errors import InputError
from scoreseek.melody.ranking.alignment import CELLS, align, note_scores, path_shares, similarity
from scoreseek.melody.ranking.collection import Entry
from scoreseek.melody.ranking.traits import traits_of
from scoreseek.melody.ranking.weights import IDENTICAL, UNRELATED
from scoreseek.metrics import Floats

USUAL = UNRELATED, IDENTICAL


@dataclass(frozen=True)
class Match:
    """Scores are in nats for each note of the query."""

    song: str
    variation: OpenMelody
    partners: Mapping[int, int]  # from the query's notes to the variation's
    transposition: int  # semitones from the variation up to the query
    shares: Floats  # (query notes, variation notes): where the paths are after each query note
    keys: Floats  # the paths' shares by transposition, in semitones up, modulo 12
    scores: Floats  # what each query note adds

    @classmethod
    def of(cls, melody: Melody, entries: Sequence[Entry], load: Callable[[int], OpenMelody]) -> "Match":
        """With the nearest of these variations."""
        query = traits_of(melody)
        nearest = entries[int(np.argmax(similarities(melody, entries)))]
        other = nearest.features.traits
        if query.shape[1] * other.shape[1] > CELLS:
            raise InputError("these two melodies are too long to follow note by note: choose a shorter one")
        found, scores = align(query, other), note_scores(query, other)
        shares, keys = path_shares(query, other)
        return cls(
            nearest.song, load(nearest.id), dict(found.pairs), found.transposition, shares, keys, scores
        )

    @property
    def similarity(self) -> float:
        return float(self.scores.mean())

    def passed_over(self, note: int) -> int:
        """How many of the variation's notes lie between this note's partner and the partner before."""
        earlier = [other for own, other in self.partners.items() if own < note]
        return self.partners[note] - earlier[-1] - 1 if earlier else 0


def similarities(melody: Melody, entries: Sequence[Entry]) -> list[float]:
    query = traits_of(melody)
    return [similarity(query, entry.features.traits) for entry in entries]
