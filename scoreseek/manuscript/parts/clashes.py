"""The short list of places where a score is still likely to be wrong. Weights are in nats."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import log
from statistics import median_low

from scoreseek.counterpoint.discords import discords
from scoreseek.counterpoint.harmony import line_of
from scoreseek.manuscript.parts import wording
from scoreseek.manuscript.parts.mending import Mended
from scoreseek.manuscript.parts.score import Clash

MOST_CLASHES = 20
_LEAST_WEIGHT = 3.0
_DRIFT = 5  # notes; a longer stretch is shown at its start
_USUAL_DOUBT = 0.1  # a discord weighs more where the recogniser doubted more, and less where it was surer
_LEAST_DOUBT = 0.002
_GUESS = 5.0  # a change that the page does not show
_UNEVEN_BAR = 4.0
_ENDS_APART = 6.0
_FAR_APART = 8  # quarter notes
_LOOKED_AT = 0.2  # the share of its weight that is left where the user has decided


def clashes_of(voices: Sequence[Mended]) -> tuple[Clash, ...]:
    """Worst first, and one to a place."""
    found: dict[tuple[int, int], Clash] = {}
    for own, index, reason, weight in [*_discords(voices), *_guesses(voices), *_ends_apart(voices)]:
        weight *= _LOOKED_AT if index in own.decided else 1
        key, place, onset = (own.number, index), own.voice.places[index], own.voice.events[index].onset
        if weight > (found[key].weight if key in found else _LEAST_WEIGHT):
            found[key] = Clash(*key, place, onset, reason, weight)
    return tuple(sorted(found.values(), key=lambda clash: -clash.weight)[:MOST_CLASHES])


def _discords(voices: Sequence[Mended]) -> Iterator[tuple[Mended, int, str, float]]:
    for discord in islice(discords([line_of(own.voice.events) for own in voices]), 3 * MOST_CLASHES):
        own = voices[discord.voice]
        notes = [index for index, event in enumerate(own.voice.events) if event.sounds]
        drifts = len(discord.notes) >= _DRIFT
        # What misplaces a note stands just before it.
        first, last = notes[max(discord.notes[0] - 2, 0)], notes[discord.notes[:_DRIFT][-1]]
        doubtful = max(range(first, last + 1), key=own.doubts.__getitem__)
        doubt = max(own.doubts[doubtful], _LEAST_DOUBT)
        index = doubtful if doubt > _USUAL_DOUBT else notes[discord.notes[0] if drifts else discord.worst]
        reason = wording.discord(len(discord.notes), discord.against, drifts)
        yield own, index, reason, discord.weight + log(doubt / _USUAL_DOUBT)


def _guesses(voices: Sequence[Mended]) -> Iterator[tuple[Mended, int, str, float]]:
    for own in voices:
        yield from (
            (own, index, wording.uneven_bar(moved), _UNEVEN_BAR) for index, moved in own.uneven.items()
        )
        yield from ((own, index, wording.GUESS, _GUESS) for index in own.guessed)


def _ends_apart(voices: Sequence[Mended]) -> Iterator[tuple[Mended, int, str, float]]:
    for own in voices:
        if own.voice.events and abs(apart := own.end - median_low(it.end for it in voices)) >= _FAR_APART:
            yield own, len(own.voice.events) - 1, wording.ends_apart(apart), _ENDS_APART
