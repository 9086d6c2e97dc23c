"""The short list of places where a score is still likely to be wrong."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import median_low

from scoreseek.counterpoint.discords import discords
from scoreseek.counterpoint.harmony import line_of
from scoreseek.manuscript.parts import wording
from scoreseek.manuscript.parts.score import Clash, ScoredVoice

MOST_CLASHES = 20
_DRIFT = 5  # notes; a longer stretch is shown at its start
_ENDS_APART = 8  # quarter notes


def clashes_of(voices: Mapping[int, ScoredVoice], uneven_bars: Sequence[Clash]) -> tuple[Clash, ...]:
    """Worst first. The voices are by their numbers in the score."""
    found = [*islice(_discords(voices), MOST_CLASHES), *_ends_apart(voices), *uneven_bars]
    return tuple(sorted(found, key=lambda clash: -clash.weight)[:MOST_CLASHES])


def _discords(voices: Mapping[int, ScoredVoice]) -> Iterator[Clash]:
    numbers = list(voices)
    for discord in discords([line_of(voice.events) for voice in voices.values()]):
        voice = voices[numbers[discord.voice]]
        notes = [index for index, event in enumerate(voice.events) if event.sounds]
        index = notes[discord.worst if len(discord.notes) < _DRIFT else discord.notes[0]]
        reason = wording.discord(len(discord.notes), discord.against)
        yield Clash(
            numbers[discord.voice],
            index,
            voice.places[index],
            voice.events[index].onset,
            reason,
            discord.weight,
        )


def _ends_apart(voices: Mapping[int, ScoredVoice]) -> Iterator[Clash]:
    ends = {number: voice.events[-1].onset + voice.events[-1].length for number, voice in voices.items()}
    for number, voice in voices.items():
        if abs(apart := ends[number] - median_low(ends.values())) >= _ENDS_APART:
            last, reason = len(voice.events) - 1, wording.ends_apart(apart)
            yield Clash(number, last, voice.places[last], voice.events[last].onset, reason, 6.0)
