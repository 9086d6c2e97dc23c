"""A project: one file holding a collection of melodies and a collection of manuscript pages."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from scoreseek.engine.melodies import Melodies
from scoreseek.engine.pages.editing import StaffEditor
from scoreseek.engine.pages.history import Searches
from scoreseek.engine.pages.learning import Learning
from scoreseek.engine.pages.models import Models
from scoreseek.engine.pages.notes import Notes
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.searching import Search
from scoreseek.store.database import Database
from scoreseek.store.journal import Changes

SUFFIX = ".scoreseek"


class Project:
    """Every edit is written at once, so there is nothing to save."""

    def __init__(self, path: str | Path, *, create: bool = False) -> None:
        self.path = Path(path).absolute()
        self.database = Database(self.path, create=create)
        self.melodies = Melodies(self.database)
        self.models = Models(self.database)
        self.pages = Pages(self.database, self.models)
        self.staves = StaffEditor(self.pages, self.models)
        self.learning = Learning(self.pages, self.models)
        self.search = Search(self.database, self.models)
        self.searches = Searches(self.database)
        self.notes = Notes(self.database)

    def subscribe(self, listener: Callable[[Changes], None]) -> None:
        self.database.subscribe(listener)

    def undo(self) -> None:
        self.database.undo()

    def redo(self) -> None:
        self.database.redo()

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
