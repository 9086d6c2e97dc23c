"""A scored-up work: its voices, what was changed to make them agree, and where they still clash.

Times are in quarter notes from the start of the work, and a minim is a half note.
"""

from dataclasses import dataclass
from fractions import Fraction

from scoreseek.manuscript.parts.part import Place
from scoreseek.notation.interpreter import Event


@dataclass(frozen=True)
class ScoredVoice:
    """Three rows with one entry for each symbol. `voice_of(events)` gives its notes and bars."""

    tokens: tuple[str, ...]
    places: tuple[Place, ...]
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Change:
    """A departure from the best reading.

    `before` is GAP for a symbol that was supplied, and `after` for one that was dropped. They are equal where
    only the length was taken otherwise.
    """

    voice: int
    index: int  # among the voice's symbols; of a dropped symbol, that of the next
    place: Place
    onset: Fraction
    before: str
    after: str
    reason: str
    seen: bool = True  # whether the recogniser had it among its choices; if not, the scribe may have slipped


@dataclass(frozen=True)
class Clash:
    """A place to look at, in the voice that is most likely at fault."""

    voice: int
    index: int  # among the voice's symbols
    place: Place
    onset: Fraction
    reason: str
    weight: float  # greater is worse


@dataclass(frozen=True)
class Score:
    voices: tuple[ScoredVoice, ...]  # in the order of the parts
    changes: tuple[Change, ...] = ()  # by onset
    clashes: tuple[Clash, ...] = ()  # worst first
