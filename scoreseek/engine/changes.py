"""What an edit, an undo or an import has changed."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, fields

_TABLES = {
    "melodies": ("melodies",),
    "regroupings": ("regroupings",),
    "books": ("books",),
    "pages": ("pages",),
    "staves": ("staves", "readings"),
    "libraries": ("libraries",),
    "notes": ("notes",),
    "searches": ("searches",),
    "works": ("works", "voices", "spans", "proposals"),
    "markings": ("markings",),
    "mendings": ("mendings",),
    "models": ("models", "settings", "books"),
}


@dataclass(frozen=True)
class Changes:
    """The event that `Project.subscribe` delivers. A set holds the ids added, changed or removed."""

    melodies: frozenset[int] = frozenset()
    books: frozenset[int] = frozenset()
    pages: frozenset[int] = frozenset()
    staves: frozenset[int] = frozenset()  # their shapes or their readings
    libraries: frozenset[int] = frozenset()  # turned on or off
    notes: frozenset[int] = frozenset()
    searches: frozenset[int] = frozenset()
    works: bool = False  # whether works or their voices may be others now
    markings: bool = False
    mendings: frozenset[int] = frozenset()  # the staves that the search index is to read otherwise
    models: bool = False  # whether those in the project, or those in use, may be others now
    regroupings: frozenset[int] = frozenset()  # splits and merges of proposed families

    @classmethod
    def of(cls, rows: Mapping[str, Set[int]]) -> "Changes":
        """From the changed rows of each table."""
        ids = {
            name: frozenset(id for table in tables for id in rows.get(table, ()))
            for name, tables in _TABLES.items()
        }
        works, markings, models = (bool(ids.pop(name)) for name in ("works", "markings", "models"))
        return cls(works=works, markings=markings, models=models, **ids)

    def __or__(self, other: "Changes") -> "Changes":
        return Changes(*(getattr(self, field.name) | getattr(other, field.name) for field in fields(self)))
