"""Which staves would teach the recogniser most if they were corrected."""

from collections import Counter
from collections.abc import Iterable, Sequence

from scoreseek.manuscript.reading import Reading
from scoreseek.notation.tokens import GAP, split_token


def worth_correcting(
    readings: Sequence[Reading], count: int, confirmed: Iterable[Sequence[str]] = ()
) -> list[int]:
    """Indices of at most `count` readings, most useful first.

    A staff is worth its expected errors. Doubts about a shape count for less the more examples of it the
    `confirmed` staves and the staves already chosen hold, so the list does not repeat one lesson.
    """
    examples = Counter(split_token(token)[0] for tokens in confirmed for token in tokens)
    doubts = {index: doubt for index, reading in enumerate(readings) if (doubt := _doubts(reading))}

    def worth(index: int) -> float:
        return sum(doubt / (1 + examples[shape]) ** 0.25 for shape, doubt in doubts[index].items())

    chosen: list[int] = []
    while doubts and len(chosen) < count:
        chosen.append(max(doubts, key=worth))
        examples.update(split_token(token)[0] for token in readings[chosen[-1]].best)
        del doubts[chosen[-1]]
    return chosen


def _doubts(reading: Reading) -> dict[str, float]:
    """The errors to expect, by the shape that is likeliest where they are."""
    doubts: dict[str, float] = {}
    for slot in reading.slots:
        if len(slot.choices) > 1:
            shape = next(split_token(token)[0] for token, _ in slot.choices if token != GAP)
            doubts[shape] = doubts.get(shape, 0) + 1 - slot.choices[0][1]
    return doubts
