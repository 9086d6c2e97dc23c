"""A project: one file holding a collection of melodies and a collection of manuscript pages."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from scoreseek.engine.changes import Changes
from scoreseek.engine.exploring import Explorer
from scoreseek.engine.identification import Identifier, Proofreader
from scoreseek.engine.inventory import Inventory
from scoreseek.engine.libraries import Libraries
from scoreseek.engine.melodies import Melodies
from scoreseek.engine.pages.editing import StaffEditor
from scoreseek.engine.pages.history import Searches
from scoreseek.engine.pages.learning import Learning
from scoreseek.engine.pages.models import Models
from scoreseek.engine.pages.notes import Notes
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.searching import Search
from scoreseek.engine.pages.symbols import Symbols
from scoreseek.engine.pages.verdicts import Verdicts
from scoreseek.engine.works import Works
from scoreseek.engine.works.markings import Markings
from scoreseek.errors import InputError
from scoreseek.store.database import Database

SUFFIX = ".scoreseek"


class Project:
    """Every edit is written at once, so there is nothing to save."""

    def __init__(self, path: str | Path, *, create: bool = False) -> None:
        self.path = Path(path).absolute()
        self.database = Database(self.path, create=create)
        self.melodies = Melodies(self.database)
        self.explore = Explorer(self.database, self.melodies)
        self.models = Models(self.database)
        self.pages = Pages(self.database, self.models)
        self.staves = StaffEditor(self.pages)
        self.symbols = Symbols(self.pages)
        self.learning = Learning(self.pages, self.models)
        self.search = Search(self.pages, self.models)
        self.searches = Searches(self.database)
        self.notes = Notes(self.database)
        self.verdicts = Verdicts(self.pages)
        self.markings = Markings(self.pages)
        self.works = Works(self.pages, self.markings)
        self.libraries = Libraries(self.database)
        self.identifier = Identifier(self.works, self.melodies, self.libraries)
        self.inventory = Inventory(self.works, self.identifier)
        self.proofreader = Proofreader(self.pages, self.markings)

    def subscribe(self, listener: Callable[[Changes], None]) -> None:
        """Call `listener` after each change, on the thread that made it. It must not wait."""
        self.database.subscribe(lambda rows: listener(Changes.of(rows)))

    def follow_others(self) -> None:
        """Tell the listeners if another window or a command has changed the project."""
        self.database.follow_others()

    @property
    def undo_label(self) -> str | None:
        """What `undo` would take back, such as "Confirm staff"."""
        return self.database.undo_label

    @property
    def redo_label(self) -> str | None:
        return self.database.redo_label

    def undo(self) -> None:
        self.database.undo()

    def redo(self) -> None:
        self.database.redo()

    def save_as(self, path: str | Path) -> None:
        """Write a copy that finds the same images. This project stays open, and no file is replaced."""
        path = Path(path).absolute()
        if path.exists():
            raise InputError(f"{path} already exists and was left as it is: choose another name")
        with self.database.copy_beside(path) as draft:
            with Project(draft) as copy, copy.database.transaction():
                for page, source in self.pages.sources().items():
                    copy.pages.place(page, source)
            draft.rename(path)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
