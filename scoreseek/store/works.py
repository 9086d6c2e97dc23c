"""The tables of the works that are written in parts."""

import sqlite3

from scoreseek.store.database import Database
from scoreseek.store.table import Table

_SPANS = "(SELECT spans.*, work, name FROM spans JOIN voices ON voices.id = voice)"


class WorkTables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.works = Table(database, "works", "work")
        self.voices = Table(database, "voices", "voice")
        self.spans = Table(database, "spans", "span", _SPANS)
        self.markings = Table(database, "markings", "marking")
        self.proposals = Table(database, "proposals", "proposal")
        self.mendings = Table(database, "mendings", "mending")

    def staff_order(self) -> list[sqlite3.Row]:
        """The id, page and number of every written staff that is not set aside, in reading order."""
        return self._database.rows(
            "SELECT staves.id, page, staves.position FROM staves JOIN pages ON pages.id = page "
            "WHERE written AND NOT aside ORDER BY book, pages.position, staves.position"
        )
