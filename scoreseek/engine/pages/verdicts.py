"""`project.verdicts`: which hits of a query the user has accepted or rejected."""

import json

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.notes import Notes
from scoreseek.queries.query import Query, unparse


class Verdicts:
    """A verdict is kept as a note at its staff, so it follows the music to a new scan of the page.

    >>> results = project.search("intervals(1 1 1)")
    >>> project.verdicts.judge(results.query, results.hit(0).staff, True)
    """

    def __init__(self, pages: Catalogue) -> None:
        self._pages, self._notes = pages, Notes(pages.database)

    def of(self, query: Query) -> dict[int, bool]:
        """By the ids of staves, whether the hit is accepted."""
        return dict(self._by_note(query).values())

    def judge(self, query: Query, staff: int, accepted: bool | None) -> None:
        """None takes a verdict back."""
        label = {True: "Accept hit", False: "Reject hit", None: "Take back verdict"}[accepted]
        with self._pages.database.transaction(label):
            table, found = self._pages.tables.notes, self._pages.staff(staff)
            table.delete(id for id, (its, _) in self._by_note(query).items() if its == staff)
            if accepted is not None:
                text = f"{'Accepted' if accepted else 'Rejected'} as a hit of {unparse(query)}"
                box = json.dumps(found.geometry.box)
                table.insert(page=found.page, box=box, text=text, query=unparse(query), accepted=accepted)

    def _by_note(self, query: Query) -> dict[int, tuple[int, bool]]:
        places = (
            (it, it.place_among(self._pages.staves(it.page))) for it in self._notes.about(unparse(query))
        )
        return {note.id: (place[0].id, note.accepted) for note, place in places if place}
