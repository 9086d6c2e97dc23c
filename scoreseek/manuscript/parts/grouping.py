"""Which voices make a work."""

from collections.abc import Sequence

from scoreseek.manuscript.parts.part import Part
from scoreseek.manuscript.parts.scoring import as_read


def group_voices(parts: Sequence[Part]) -> list[list[int]]:
    """The indices of each work's parts, highest voice first. A part that fits no other stands alone."""
    lengths = [sum(event.length for event in as_read(part).events) for part in parts]
    works: list[list[int]] = []
    for index in sorted(range(len(parts)), key=lengths.__getitem__):
        if works and lengths[index] < 1.1 * lengths[works[-1][0]]:
            works[-1].append(index)
        else:
            works.append([index])
    return sorted(works, key=min)
