"""The manuscripts' tables, and the rules that span them."""

import json
import sqlite3

from scoreseek.store.database import Database
from scoreseek.store.table import Table

_READING = "iif(written, coalesce(corrected, transcribed, recognised), NULL)"
_STAFF_IS_WORK = """(
    drawn OR corrected NOTNULL
    OR EXISTS (SELECT 1 FROM spans WHERE staff = staves.id)
    OR EXISTS (SELECT 1 FROM markings WHERE staff = staves.id)
)"""

_PAGES = f"""(
    SELECT *,
        NOT (legible OR searched_anyway) AS held_back,
        labelled OR arranged OR searched_anyway
            OR EXISTS (SELECT 1 FROM staves WHERE page = pages.id AND {_STAFF_IS_WORK})
            OR EXISTS (SELECT 1 FROM deleted_staves WHERE page = pages.id)
            OR EXISTS (SELECT 1 FROM notes WHERE page = pages.id) AS has_work
    FROM pages
)"""

# `reading` is what is shown, `known` whether all of it is true, and `searched` whether the staff
# can be a hit. `sought` is the reading as the other voices have mended it, for the search index alone.
_STAVES = f"""(
    SELECT staves.*, runs_on, openings, transcribed, recognised, book, pages.position AS page_position, aside,
        {_READING} AS reading,
        coalesce(
            (SELECT mended FROM mendings WHERE mendings.id = staves.id AND basis = {_READING}), {_READING}
        ) AS sought,
        written AND iif(corrected ISNULL, transcribed NOTNULL, confirmed) AS known,
        {_STAFF_IS_WORK} AS is_work,
        written AND NOT aside AND (legible OR searched_anyway OR corrected NOTNULL) AS searched
    FROM staves JOIN pages ON pages.id = page LEFT JOIN readings ON readings.id = staves.id
)"""

# `read` is the recogniser's reading before the book adapted it.
_TRACINGS = """(
    SELECT tracings.*, transcribed, recognised, coalesce(unadapted, recognised) AS read, page, book
    FROM tracings JOIN readings USING (id) JOIN staves USING (id) JOIN pages ON pages.id = page
)"""


class ManuscriptTables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.books = Table(database, "books", "book")
        self.pages = Table(database, "pages", "page", _PAGES)
        self.staves = Table(database, "staves", "staff", _STAVES)
        self.deleted_staves = Table(database, "deleted_staves", "staff")
        self.readings = Table(database, "readings", "reading")
        self.tracings = Table(database, "tracings", "staff", _TRACINGS)
        self.notes = Table(database, "notes", "note")
        self.searches = Table(database, "searches", "search")
        self.models = Table(database, "models", "model")

    def page_count(self) -> int:
        return self._database.value("SELECT count(*) FROM pages WHERE NOT aside")

    def written_staff_count(self) -> int:
        return self._database.value(
            "SELECT count(*) FROM staves WHERE written AND page NOT IN (SELECT id FROM pages WHERE aside)"
        )

    def written_staff_ids(self) -> list[int]:
        return json.loads(self._database.value("SELECT json_group_array(id) FROM staves WHERE written"))

    def pages_lacking_readings(self) -> set[int]:
        rows = self._database.rows(
            "SELECT page FROM staves WHERE id IN ("
            "SELECT id FROM staves WHERE written EXCEPT SELECT id FROM readings INDEXED BY reading_ids)"
        )
        return {page for (page,) in rows}

    def traced_staves(self) -> list[sqlite3.Row]:
        return self._database.rows(
            "SELECT tracings.id, tracings.digest, adapted_to, book, legible "
            "FROM tracings INDEXED BY tracing_digests JOIN staves USING (id) JOIN pages ON pages.id = page "
            "WHERE NOT aside"
        )

    def known_staves(self, *, or_unlisted: bool = False) -> list[sqlite3.Row]:
        """In reading order. An unlisted staff is written, but its page's transcription has no line for it."""
        unlisted = (
            "written AND corrected ISNULL "
            "AND page IN (SELECT id FROM pages WHERE transcription != '' AND warning = '')"
        )
        return self._database.rows(
            f"SELECT * FROM {_STAVES} WHERE NOT aside AND (known OR ? AND {unlisted}) "
            "ORDER BY book, page_position, position",
            [or_unlisted],
        )

    def delete_empty_books(self) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM books WHERE id NOT IN (SELECT book FROM pages)")
