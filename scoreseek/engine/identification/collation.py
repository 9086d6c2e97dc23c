"""A written voice against an edition, symbol by symbol."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from math import log2
from statistics import mode

from scoreseek.engine.identification.results import Link
from scoreseek.manuscript.parts import Place
from scoreseek.manuscript.staff import SPACING
from scoreseek.matching.alignment import Pair
from scoreseek.matching.lines import top_notes
from scoreseek.matching.sought import MOST_NOTES
from scoreseek.notation.interpreter import Event
from scoreseek.notation.symbols import Dot, NoteSymbol, Rest, Value, symbol_of
from scoreseek.notation.tokens import GAP, split_token, token_of

_FILLED = 3  # notes in a row that are paired although they differ, or are said to be missing
_HALF_WIDTH = SPACING * 3 // 4  # of the place of a missing note


class Kind(StrEnum):
    AGREES = "agrees"
    PITCH = "another pitch"
    LENGTH = "another length"
    EXTRA = "not in the edition"
    MISSING = "only in the edition"
    RESTS = "other rests"
    DOUBT = "doubtful, and the edition cannot tell"


@dataclass(frozen=True)
class Collated:
    """A note with its dot, a run of rests, or a doubtful sign."""

    kind: Kind
    places: tuple[Place, ...]  # of its symbols
    tokens: tuple[str, ...]  # as they are read
    edition: tuple[str, ...]  # what the edition has there, written as the source would write it
    bar: int  # of the edition; 0 if there is none
    decided: bool  # whether the user, or a transcription, vouches for the reading

    @property
    def is_open(self) -> bool:
        return self.kind is not Kind.AGREES and not self.decided

    @property
    def is_variant(self) -> bool:
        return self.decided and self.kind not in (Kind.AGREES, Kind.DOUBT)

    @property
    def can_follow_edition(self) -> bool:
        return self.kind in (Kind.PITCH, Kind.LENGTH, Kind.EXTRA, Kind.MISSING)


@dataclass(frozen=True, eq=False)
class Collation:
    link: Link
    items: tuple[Collated, ...]  # in the order of the music
    transposition: int  # steps from the edition up to the source
    scale: float  # the source's note values against the edition's

    @property
    def differences(self) -> list[Collated]:
        return [item for item in self.items if item.kind not in (Kind.AGREES, Kind.DOUBT)]

    @property
    def matched(self) -> list[Place]:
        """The places of the symbols from the first that agrees to the last."""
        agreeing = [at for at, item in enumerate(self.items) if item.kind is Kind.AGREES] or [0]
        return [place for item in self.items[agreeing[0] : agreeing[-1] + 1] for place in item.places]


def collate(link: Link, is_decided: Callable[[Place], bool]) -> Collation:
    notes, degrees = link.written.notes, link.edition.line.degrees
    read = [number for number, at in enumerate(notes.places) if notes.events[at].sounds]
    # A note that the recogniser only thought possible counts if it has the edition's pitch.
    pairs = [
        pair
        for pair in link.pairs
        if notes.events[notes.places[pair.sought]].sounds
        or int(notes.sought.line.degrees[pair.sought]) - int(degrees[pair.other]) == pair.transposition
    ]
    pairs = _completed(pairs, read, len(degrees))
    collator = _Collator(link, pairs, is_decided)
    order = {staff.id: number for number, staff in reversed([*enumerate(link.written.staves)])}
    items = sorted(collator.items(), key=lambda item: (order[item.places[0].staff], item.places[0].left))
    shift, scale = mode([(pair.transposition, pair.scale) for pair in pairs] or [(0, 0)])
    return Collation(link, tuple(items), shift, _quarters(scale) if collator.timed else 1.0)


class _Collator:
    def __init__(self, link: Link, pairs: Sequence[Pair], is_decided: Callable[[Place], bool]) -> None:
        self._pairs, self._is_decided = pairs, is_decided
        self._slots, self._notes, self._other = link.written.slots, link.written.notes, link.edition.line
        self._own = self._notes.sought.line
        self.timed = self._own.measured and self._other.measured
        self._edition = (
            top_notes(link.edition.work().voices[link.edition.part - 1]) if link.edition.work else []
        )
        self._seen: set[int] = set()

    def items(self) -> Iterator[Collated]:
        yield from map(self._paired, self._pairs)
        for pair, following in pairwise(self._pairs):
            yield from self._between(pair, following)
        for at in self._notes.places:
            if at not in self._seen and self._notes.events[at].sounds:
                yield self._item(Kind.EXTRA, self._with_dot(at), (), 0)
        for at, (_, slot) in enumerate(self._slots):
            if at not in self._seen and slot.best != GAP and slot.is_doubtful:
                yield self._item(Kind.DOUBT, [at], (), 0)

    def _paired(self, pair: Pair) -> Collated:
        at, bar = self._notes.places[pair.sought], int(self._other.bars[pair.other])
        event, written, edition = (
            self._notes.events[at],
            self._with_dot(at),
            self._written_back(pair, pair.other),
        )
        if not event.sounds:
            return self._item(Kind.MISSING, [at], edition, bar)
        tokens = tuple(self._slots[it][1].best for it in written)
        step = split_token(edition[0])[1]
        if self._has_length(pair, event):
            edition = (token_of(split_token(tokens[0])[0], step), *tokens[1:])
        if step != split_token(tokens[0])[1]:
            return self._item(Kind.PITCH, written, edition, bar)
        same = edition[0] == tokens[0] and len(edition) == len(tokens)
        return self._item(Kind.AGREES if same else Kind.LENGTH, written, edition, bar)

    def _has_length(self, pair: Pair, event: Event) -> bool:
        """Editors choose the last note's length, and a ligature's may not have been seen."""
        if not self.timed or pair.other == len(self._other) - 1:
            return True
        own, other = int(self._own.lengths[pair.sought]), int(self._other.lengths[pair.other]) + pair.scale
        ligated = isinstance(event.symbol, NoteSymbol) and event.symbol.value is None
        return own == other or ligated or (bool(event.mensuration.perfect) and own // 2 == other // 2)

    def _written_back(self, pair: Pair, note: int) -> tuple[str, ...]:
        """A note of the edition, under the clef and in the values that hold at a pair."""
        slot = self._slots[self._notes.places[pair.sought]][1]
        tokens = (slot.best, *(token for token, _ in slot.choices))
        shape, step = split_token(next(it for it in tokens if isinstance(symbol_of(it), NoteSymbol)))
        step += int(self._other.degrees[note]) + pair.transposition - int(self._own.degrees[pair.sought])
        if not self.timed:
            return (token_of(shape, step),)
        doublings, dotted = divmod(int(self._other.lengths[note]) + pair.scale, 2)
        value = Value(min(max(Value.SEMIMINIMA - doublings, 0), Value.SEMIFUSA))
        return (token_of(f"note.{value.word}", step), *[token_of("dot", step | 1)] * dotted)

    def _between(self, pair: Pair, following: Pair) -> Iterator[Collated]:
        start, stop = self._notes.places[pair.sought], self._notes.places[following.sought]
        skipped, bar = range(pair.other + 1, following.other), int(self._other.bars[pair.other])
        if 0 < len(skipped) <= _FILLED:
            before, after = self._slots[self._with_dot(start)[-1]][0], self._slots[stop][0]
            first = (before.left + before.right) / 2
            room = (after.left + after.right) / 2 - first if after.staff == before.staff else 4 * SPACING
            for number, note in enumerate(skipped, 1):
                middle = round(first + room * number / (len(skipped) + 1))
                place = Place(before.staff, middle - _HALF_WIDTH, middle + _HALF_WIDTH)
                edition = self._written_back(pair, note)
                yield Collated(
                    Kind.MISSING, (place,), (), edition, int(self._other.bars[note]), self._is_decided(place)
                )
        rests = [at for at in range(start, stop) if isinstance(self._notes.events[at].symbol, Rest)]
        if rests and self.timed and self._edition and following.other == pair.other + 1:
            silence = (self._edition[following.other].onset - self._edition[pair.other].end) * _quarters(
                pair.scale
            )
            read = sum(self._notes.events[at].length for at in rests)
            same = silence > 0 and read > 0 and abs(log2(silence / read)) < 0.03
            yield self._item(Kind.AGREES if same else Kind.RESTS, rests, None if same else (), bar)

    def _with_dot(self, at: int) -> list[int]:
        after = next((it for it in range(at + 1, len(self._slots)) if self._slots[it][1].best != GAP), at)
        return [at, after] if isinstance(self._notes.events[after].symbol, Dot) else [at]

    def _item(self, kind: Kind, slots: Sequence[int], edition: tuple[str, ...] | None, bar: int) -> Collated:
        """With no `edition`, it is the same as the reading."""
        self._seen.update(slots)
        places = tuple(self._slots[at][0] for at in slots)
        tokens = tuple(token for at in slots if (token := self._slots[at][1].best) != GAP)
        return Collated(
            kind, places, tokens, tokens if edition is None else edition, bar, self._is_decided(places[0])
        )


def _completed(pairs: Sequence[Pair], read: Sequence[int], others: int) -> list[Pair]:
    """An alignment leaves out notes that differ, if that costs less. `read` lists those that were read."""
    if not pairs:
        return []
    bounds = [
        pairs[0]._replace(sought=-1, other=-1),
        *pairs,
        pairs[-1]._replace(sought=MOST_NOTES, other=others),
    ]
    filled = []
    for before, after in pairwise(bounds):
        own = read[bisect_right(read, before.sought) : bisect_left(read, after.sought)]
        theirs = range(before.other + 1, after.other)
        by = -1 if before.sought < 0 else 1  # those at the start lead up to the first pair
        if len(own) <= _FILLED:
            filled += [
                before._replace(sought=i, other=j) for i, j in zip(own[::by], theirs[::by], strict=False)
            ]
    pairs = sorted([*pairs, *filled])
    # A change that does not last is a few differing notes, and no proportion or change of clef.
    near = (pairs[max(at - 2 * _FILLED + 1, 0) : at + 2 * _FILLED + 2] for at in range(len(pairs)))
    return [
        pair._replace(transposition=mode(it.transposition for it in its), scale=mode(it.scale for it in its))
        for pair, its in zip(pairs, near, strict=True)
    ]


def _quarters(code: int) -> float:
    """An odd number of half doublings is a dotted value, or a triplet's."""
    return 2.0 ** (code // 2) * (1 if code % 2 == 0 else 1.5 if code > 0 else 4 / 3)
