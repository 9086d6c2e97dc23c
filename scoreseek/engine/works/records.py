"""Works and voices as the project holds them: which staves they are written on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, isinf

from scoreseek.errors import decoding
from scoreseek.manuscript.parts import Span
from scoreseek.notation.names import told_apart

REDUCTIONS = (1, 2, 4)
TRANSPOSITIONS = range(-12, 13)


@dataclass(frozen=True)
class PageVoice:
    spans: tuple[Span, ...]  # in the order of the music
    name: str = ""  # as the user has given it


@dataclass(frozen=True)
class PageWork:
    """Voices that are sung together. It is a proposal until the user changes it in any way."""

    voices: tuple[PageVoice, ...]  # from the top of the score down
    title: str = ""
    composer: str = ""
    reduction: int = 1  # by which the modern score divides every length
    transposition: int = 0  # semitones
    id: int | None = None  # None for a proposal
    incipit: str = ""  # the first words
    maker: str = field(default="", compare=False)  # of a proposal: its method and its models
    caption: str = field(default="", compare=False)  # the page where it begins

    @property
    def name(self) -> str:
        """The title, or else the caption."""
        return self.title or self.caption

    @property
    def full_name(self) -> str:
        """With the page as well, since two copies of a piece have one title."""
        return f"{self.title} ({self.caption})" if self.title and self.caption else self.name

    @property
    def voice_names(self) -> tuple[str, ...]:
        return told_apart([voice.name or f"Voice {number}" for number, voice in enumerate(self.voices, 1)])

    @property
    def spans(self) -> list[Span]:
        return [span for voice in self.voices for span in voice.spans]

    def voice_at(self, staff: int, column: float) -> int | None:
        """The index of the voice that is written at a column of a staff."""
        for index, voice in enumerate(self.voices):
            if any(span.staff == staff and span.left <= column < span.right for span in voice.spans):
                return index
        return None


def span_of(staff: int, start: float | None, stop: float | None) -> Span:
    """From its stored form."""
    with decoding("voice"):
        return Span(int(staff), -inf if start is None else float(start), inf if stop is None else float(stop))


def stored_span(span: Span) -> tuple[int, float | None, float | None]:
    return span.staff, None if isinf(span.left) else span.left, None if isinf(span.right) else span.right


def by_staff(spans: Iterable[Span]) -> dict[int, list[Span]]:
    found: dict[int, list[Span]] = {}
    for span in spans:
        found.setdefault(span.staff, []).append(span)
    return found


def unclaimed(spans: Sequence[Span], claims: Mapping[int, Sequence[Span]]) -> tuple[Span, ...]:
    """What is left of some spans when others, given by their staves, are taken out."""
    left_over = []
    for span in spans:
        left = span.left
        for claim in sorted(claims.get(span.staff, ()), key=lambda claim: claim.left):
            left_over.append(Span(span.staff, left, min(claim.left, span.right)))
            left = max(left, claim.right)
        left_over.append(Span(span.staff, left, span.right))
    return tuple(span for span in left_over if span.left < span.right)
