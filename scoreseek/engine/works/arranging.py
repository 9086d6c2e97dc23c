"""Listing the works, and the user's changes to them. All of those can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.works.proposals import Claims, Proposals
from scoreseek.engine.works.records import (
    REDUCTIONS,
    TRANSPOSITIONS,
    PageVoice,
    PageWork,
    by_staff,
    span_of,
    stored_span,
    unclaimed,
)
from scoreseek.errors import InputError, decoding, require
from scoreseek.manuscript.parts import Span
from scoreseek.progress import Progress, silent
from scoreseek.store.works import WorkTables
from scoreseek.text import one_line

_FIELDS = "title", "composer", "reduction", "transposition", "incipit"


class Arranger:
    """A voice is given by its work and its index there. Each edit returns the work as it has become."""

    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self._tables = WorkTables(pages.database)
        self._proposals = Proposals(pages)

    def all(self, progress: Progress = silent) -> list[PageWork]:
        """The user's works, and proposals for all other staves, in the order in which they begin."""
        self.pages.restore_readings()
        self._proposals.update(lambda: _claims(self._own()), progress)
        return self.listed()

    def voices(self, progress: Progress = silent) -> list[PageVoice]:
        """The voices of `all`, in the order in which they begin. It saves the time of grouping them."""
        self.pages.restore_readings()
        own, ranks = self._own(), {row[0]: rank for rank, row in enumerate(self._tables.staff_order())}
        found = (
            *(voice for work in own for voice in work.voices),
            *self._proposals.voices(_claims(own), progress),
        )
        present = _within(PageWork(found), ranks).voices
        return sorted(present, key=lambda voice: (ranks[voice.spans[0].staff], voice.spans[0].left))

    def listed(self) -> list[PageWork]:
        """The same at once, with the proposals as they were last made."""
        own, order = self._own(), self._tables.staff_order()
        ranks = {staff: rank for rank, (staff, _, _) in enumerate(order)}
        works = own + [_within(work, ranks) for work in self._proposals.stored(_claims(own))]
        starts = (
            min(((ranks[span.staff], span.left) for span in work.spans if span.staff in ranks), default=None)
            for work in works
        )
        placed = sorted(((at, work) for at, work in zip(starts, works, strict=True) if at), key=itemgetter(0))
        listed = []
        for page, group in groupby(placed, lambda entry: order[entry[0][0]][1]):
            caption, on_page = one_line(self.pages.caption(page)), list(group)
            for (rank, _), work in on_page:
                listed.append(
                    replace(work, caption=caption + f", staff {order[rank][2]}" * (len(on_page) > 1))
                )
        return listed

    def describe(
        self, work: PageWork, title: str, composer: str = "", incipit: str | None = None
    ) -> PageWork:
        """`incipit` is the first words of the text. By default it stays."""
        named = replace(work, title=one_line(title), composer=one_line(composer))
        return self._edit(
            "Name work", work, named if incipit is None else replace(named, incipit=one_line(incipit))
        )

    def reduce(self, work: PageWork, reduction: int) -> PageWork:
        """With 2, a minim becomes a quarter note in the modern score."""
        if reduction not in REDUCTIONS:
            raise InputError(f"values can be reduced by one of {', '.join(map(str, REDUCTIONS))}")
        return self._edit("Reduce values", work, replace(work, reduction=reduction))

    def transpose(self, work: PageWork, semitones: int) -> PageWork:
        if semitones not in TRANSPOSITIONS:
            raise InputError("a work can be transposed by up to twelve semitones")
        return self._edit("Transpose", work, replace(work, transposition=semitones))

    def name_voice(self, work: PageWork, voice: int, name: str) -> PageWork:
        named = replace(work.voices[voice], name=one_line(name))
        return self._edit("Name voice", work, _with(work, voice, named))

    def reorder(self, work: PageWork, voice: int, index: int) -> PageWork:
        """Put a voice at another index of the score."""
        voices = list(_with(work, voice).voices)
        voices.insert(max(index, 0), work.voices[voice])
        return self._edit("Reorder voices", work, replace(work, voices=tuple(voices)))

    def split(self, work: PageWork, staff: int, column: float | None = None) -> PageWork:
        """Begin another voice at a column of a staff, by default at the staff's start."""
        symbols = self.pages.staff(staff).reading.symbols
        if column is None or not symbols or column <= symbols[0].centre:
            column = Span(staff).left
        if (index := work.voice_at(staff, column)) is None:
            raise InputError("that place is not in this work")
        voice = work.voices[index]
        at, span = next(
            (at, it)
            for at, it in enumerate(voice.spans)
            if it.staff == staff and it.left <= column < it.right
        )
        before = (*voice.spans[:at], *[replace(span, right=column)] * (span.left < column))
        if not before:
            raise InputError("a voice begins there already")
        after = PageVoice((replace(span, left=column), *voice.spans[at + 1 :]))
        return self._edit("Split voice", work, _with(work, index, replace(voice, spans=before), after))

    def join(self, work: PageWork, voice: int, other: PageWork, other_voice: int) -> PageWork:
        """Have a voice go on with another, which may be of the same work."""
        if (work, voice) == (other, other_voice):
            raise InputError("a voice cannot go on with itself")
        first, second = work.voices[voice], other.voices[other_voice]
        joined = _with(work, voice, PageVoice(_joined(first.spans, second.spans), first.name or second.name))
        if other == work:
            return self._edit("Join voices", work, _with(joined, other_voice))
        return self._edit("Join voices", work, joined, (other, _with(other, other_voice)))

    def move(self, work: PageWork, voice: int, other: PageWork | None = None) -> PageWork:
        """Make a voice the lowest of another work, by default of a new one. Returns that work."""
        if other == work:
            return self.reorder(work, voice, len(work.voices))
        grown = replace(other or PageWork(()), voices=(*(other.voices if other else ()), work.voices[voice]))
        return self._edit("Move voice", other, grown, (work, _with(work, voice)))

    def merge(self, work: PageWork, other: PageWork) -> PageWork:
        """Put all the voices of another work below those of this one."""
        if other == work:
            raise InputError("a work cannot be merged with itself")
        merged = replace(
            work,
            voices=work.voices + other.voices,
            title=work.title or other.title,
            composer=work.composer or other.composer,
            incipit=work.incipit or other.incipit,
        )
        return self._edit("Merge works", work, merged, (other, replace(other, voices=())))

    def release(self, work: PageWork) -> None:
        """Forget its title, names and arrangement, so that its staves are proposed for afresh."""
        with self.pages.database.transaction("Propose again"):
            self._tables.works.delete([work.id] if work.id else [])

    def _own(self) -> list[PageWork]:
        """They keep the spans on staves that are set aside, which may come back."""
        voices: dict[int, list[PageVoice]] = {}
        for _, group in groupby(self._tables.spans.rows(by="voice, id"), itemgetter("voice")):
            rows = list(group)
            spans = tuple(span_of(row["staff"], row["start"], row["stop"]) for row in rows)
            voices.setdefault(rows[0]["work"], []).append(PageVoice(spans, str(rows[0]["name"])))
        works = []
        for id, title, composer, reduction, transposition, incipit in self._tables.works.rows("id", *_FIELDS):
            with decoding("work"):
                require(reduction in REDUCTIONS and transposition in TRANSPOSITIONS)
            own = tuple(voices.get(id, ()))
            works.append(PageWork(own, str(title), str(composer), reduction, transposition, id, str(incipit)))
        return works

    def _edit(
        self, label: str, old: PageWork | None, new: PageWork, *others: tuple[PageWork, PageWork]
    ) -> PageWork:
        """`others` are the further works that change, each before and after."""
        with self.pages.database.transaction(label):
            if not all(self._is_current(it) for it in (old, *(before for before, _ in others)) if it):
                raise InputError("that work has changed in the meantime: look at it again")
            if new == old:
                return new
            for before, after in others:
                self._store(before, after)
            return replace(new, id=self._store(old, new), maker="")

    def _is_current(self, work: PageWork) -> bool:
        """A proposal holds as long as its staves are there, and the user has taken none of them."""
        if work.id:
            return work in self._own()
        staves = {span.staff for span in work.spans}
        free = unclaimed(work.spans, _claims(self._own())) == tuple(work.spans)
        return free and len([*self.pages.tables.staves.each(staves, "id")]) == len(staves)

    def _store(self, old: PageWork | None, new: PageWork) -> int | None:
        tables, values = self._tables, {name: getattr(new, name) for name in _FIELDS}
        if not new.voices:
            self.release(new)
            return None
        id = new.id or tables.works.insert(**values)
        tables.works.update(id, **values)
        if not (old and old.id and old.voices == new.voices):
            tables.voices.delete(tables.voices.ids(work=id))
            for voice in new.voices:
                voice_id = tables.voices.insert(work=id, name=voice.name)
                for staff, start, stop in map(stored_span, voice.spans):
                    tables.spans.insert(voice=voice_id, staff=staff, start=start, stop=stop)
        return id


def _claims(works: Sequence[PageWork]) -> Claims:
    return by_staff(span for work in works for span in work.spans)


def _within(work: PageWork, staves: dict[int, int]) -> PageWork:
    """A proposal without the staves that have gone since it was made."""
    voices = (tuple(span for span in voice.spans if span.staff in staves) for voice in work.voices)
    return replace(work, voices=tuple(PageVoice(spans) for spans in voices if spans))


def _with(work: PageWork, index: int, *voices: PageVoice) -> PageWork:
    """With some voices, or none, in the place of one."""
    return replace(work, voices=(*work.voices[:index], *voices, *work.voices[index + 1 :]))


def _joined(first: tuple[Span, ...], second: tuple[Span, ...]) -> tuple[Span, ...]:
    if (first[-1].staff, first[-1].right) == (second[0].staff, second[0].left):
        return (*first[:-1], replace(first[-1], right=second[0].right), *second[1:])
    return first + second
