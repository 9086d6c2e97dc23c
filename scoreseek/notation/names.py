"""Intervals and parts in plain words."""

import re
from collections import Counter
from collections.abc import Sequence

_INTERVALS = (
    *("a second", "a third", "a fourth", "a fifth", "a sixth", "a seventh", "an octave"),
    *("a ninth", "a tenth", "an eleventh", "a twelfth", "a thirteenth", "a fourteenth"),
)
_MINOR, _MAJOR = "a minor", "a major"
_SPELLINGS = (
    *((0, ""), (1, _MINOR), (1, _MAJOR), (2, _MINOR), (2, _MAJOR), (3, ""), (3, "an augmented")),
    *((4, ""), (5, _MINOR), (5, _MAJOR), (6, _MINOR), (6, _MAJOR)),
)


def interval_name(steps: int) -> str:
    """For a move of that many lines and spaces upwards. No move has no name.

    >>> interval_name(-11), interval_name(16)
    ('down a twelfth', 'up two octaves and a third')
    """
    if not steps:
        return ""
    octaves, rest = divmod(abs(steps), 7) if abs(steps) > len(_INTERVALS) else (0, abs(steps))
    sizes = [f"{ {2: 'two', 3: 'three'}.get(octaves, octaves) } octaves"] if octaves else []
    sizes += [_INTERVALS[rest - 1]] if rest else []
    return f"{'up' if steps > 0 else 'down'} {' and '.join(sizes)}"


def transposition_name(semitones: int) -> str:
    """For a move of that many semitones upwards, by its commonest spelling.

    >>> transposition_name(-19), transposition_name(3), transposition_name(6)
    ('down a twelfth', 'up a minor third', 'up an augmented fourth')
    """
    octaves, rest = divmod(abs(semitones), 12)
    steps, quality = _SPELLINGS[rest]
    name = interval_name((7 * octaves + steps) * (1 if semitones > 0 else -1))
    return re.sub(r"\ban? (?=\w+$)", f"{quality} ", name) if quality else name


def told_apart(names: Sequence[str]) -> tuple[str, ...]:
    """Those that stand more than once are numbered.

    >>> told_apart(["Cantus", "Tenor", "Tenor"])
    ('Cantus', 'Tenor 1', 'Tenor 2')
    """
    counts, found = Counter(names), list[str]()
    for name in names:
        numbered = (f"{name} {number}" for number in range(1, len(names) + 1))
        free = (it for it in numbered if it not in counts and it not in found)
        found.append(name if counts[name] == 1 else next(free))
    return tuple(found)
