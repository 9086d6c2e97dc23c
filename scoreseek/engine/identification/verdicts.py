"""Which concordances the user has accepted or rejected.

Works are proposed anew and have no lasting names, so a verdict is kept as a note on each side, where the
shared music begins. It follows that music to a new scan, and into whichever work comes to hold it.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from uuid import uuid4

from scoreseek.engine.identification.results import Concordance
from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.notes import Note, Notes
from scoreseek.engine.works import PageWork

# How the subjects of these notes begin. No query does.
_PAIR, _MELODY = "concordance of works ", "concordance with a melody "


def judged(pages: Catalogue, found: Sequence[Concordance]) -> list[Concordance]:
    """With their verdicts as they are now."""
    return [
        replace(it, accepted=notes[0].accepted if notes else None)
        for it, notes in zip(found, _notes_on(pages, found), strict=True)
    ]


def judge(pages: Catalogue, found: Sequence[Concordance], accepted: bool | None) -> None:
    label = {True: "Accept concordance", False: "Reject concordance", None: "Take back verdict"}[accepted]
    with pages.database.transaction(label):
        pages.tables.notes.delete(note.id for notes in _notes_on(pages, found) for note in notes)
        for it in found if accepted is not None else ():
            subject = _PAIR + uuid4().hex if it.other else _melody_subject(it)
            text = f"{'Accepted' if accepted else 'Rejected'}: {it.work.name} and {it.candidate.entry.title}"
            for side in it.sides(it.candidate.links[0]):
                staff = pages.staff((start := side.start).staff)
                box = json.dumps(staff.geometry.region(start.left, start.right))
                pages.tables.notes.insert(
                    page=staff.page, box=box, text=text, query=subject, accepted=accepted
                )


def _melody_subject(found: Concordance) -> str:
    """Two melodies of one title differ in their notes."""
    edition = found.candidate.links[0].edition
    voices = edition.work().voices if edition.work else ()
    music = repr([[note.pitch for note in voice.notes] for voice in voices])
    return _MELODY + hashlib.sha256(music.encode()).hexdigest()


def _notes_on(pages: Catalogue, found: Sequence[Concordance]) -> list[list[Note]]:
    subjects = {subject for _, subject in pages.tables.notes.all("id", "query") if subject}
    staves, by_staff = cache(pages.staves), defaultdict(list)
    for subject in (it for it in subjects if it.startswith((_PAIR, _MELODY))):
        for note in Notes(pages.database).about(subject):
            if place := note.place_among(staves(note.page)):
                by_staff[place[0].id].append((subject, note, (place[1] + place[2]) / 2))

    def within(work: PageWork) -> list[tuple[str, Note]]:
        return [
            (subject, note)
            for span in work.spans
            for subject, note, column in by_staff.get(span.staff, ())
            if span.left <= column < span.right
        ]

    def about(it: Concordance) -> list[Note]:
        if not (own := within(it.work)):
            return []
        if it.other is None:
            return [note for subject, note in own if subject == _melody_subject(it)]
        other = within(it.other)
        shared = {subject for subject, _ in own} & {subject for subject, _ in other}
        return [note for subject, note in own + other if subject in shared and subject.startswith(_PAIR)]

    return [*map(about, found)]
