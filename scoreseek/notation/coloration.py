"""Which notes belong to a coloured group. Lengths are in any unit, given for each value in `regular`."""

from collections.abc import Iterator, Sequence

from scoreseek.notation.figures import Figure
from scoreseek.notation.symbols import Value

_LONGEST_GROUP = 9  # notes


def minor_colour(figures: Sequence[Figure], regular: Sequence[int], perfect: Sequence[int]) -> dict[int, int]:
    """The lengths, by index, of the notes in minor color.

    That is a coloured duple breve or semibreve, then shorter filled notes worth half of it. Together they
    are a dotted rhythm that lasts as long as the plain note.
    """
    # Under major prolation colour makes a semibreve imperfect instead, as it does a breve in perfect time.
    values = [value for value in (Value.BREVIS, Value.SEMIBREVIS) if value > max(perfect, default=-1)]
    found: dict[int, int] = {}
    for index, figure in enumerate(figures):
        if figure.coloured and not figure.dotted and figure.value in values and index not in found:
            before = figures[index - 1] if index else figure
            in_hemiola = perfect and before.coloured and before.value < figure.value
            group = list(_dotted_rhythm(figures[index : index + _LONGEST_GROUP], regular))
            if sum(group) == regular[figure.value] and not in_hemiola:
                found.update(enumerate(group, index))
    return found


def beside_colour(figures: Sequence[Figure], settled: dict[int, int]) -> set[int]:
    """The semiminims that may be coloured minims: those in a run that touches an unsettled coloured note."""
    found: set[int] = set()
    for order in (range(len(figures)), reversed(range(len(figures)))):
        touching = False
        for index in order:
            if touching and figures[index].filled_minim:
                found.add(index)
            else:
                touching = figures[index].coloured and index not in settled
    return found


def _dotted_rhythm(figures: Sequence[Figure], regular: Sequence[int]) -> Iterator[int]:
    first, *others = figures
    missing = regular[first.value] // 4
    yield 3 * missing
    for figure in others:
        halved = figure.coloured and figure.value > first.value
        already_filled = figure.value > Value.MINIMA and not figure.rest
        if missing <= 0 or not (halved or already_filled):
            return
        length = regular[figure.value + halved] * (3 if figure.dotted else 2) // 2
        missing -= length
        yield length
