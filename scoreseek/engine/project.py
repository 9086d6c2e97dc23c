"""A project: one file holding a collection of melodies and a collection of manuscript pages."""

import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from scoreseek.engine.changes import Changes
from scoreseek.errors import InputError
from scoreseek.store.database import Database

if TYPE_CHECKING:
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

SUFFIX = ".scoreseek"

T = TypeVar("T")

_making = threading.RLock()  # two threads must neither make a part twice nor import into each other's way


class _Part(Generic[T]):
    """A part of a project, imported and made on first use from the project's attributes that it `needs`."""

    def __init__(self, module: str, kind: str, *needs: str) -> None:
        self._module, self._kind, self._needs = f"scoreseek.engine.{module}", kind, needs

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, project: "Project | None", owner: type) -> T:
        if project is None:
            return self  # type: ignore[return-value]
        with _making:
            if self._name not in vars(project):
                needed = [getattr(project, name) for name in self._needs]
                vars(project)[self._name] = getattr(import_module(self._module), self._kind)(*needed)
        return vars(project)[self._name]


class Project:
    """Every edit is written at once, so there is nothing to save."""

    melodies: "_Part[Melodies]" = _Part("melodies", "Melodies", "database")
    explore: "_Part[Explorer]" = _Part("exploring", "Explorer", "database", "melodies")
    models: "_Part[Models]" = _Part("pages.models", "Models", "database")
    pages: "_Part[Pages]" = _Part("pages.pages", "Pages", "database", "models")
    staves: "_Part[StaffEditor]" = _Part("pages.editing", "StaffEditor", "pages")
    symbols: "_Part[Symbols]" = _Part("pages.symbols", "Symbols", "pages")
    learning: "_Part[Learning]" = _Part("pages.learning", "Learning", "pages", "models")
    search: "_Part[Search]" = _Part("pages.searching", "Search", "pages", "models")
    searches: "_Part[Searches]" = _Part("pages.history", "Searches", "database")
    notes: "_Part[Notes]" = _Part("pages.notes", "Notes", "database")
    verdicts: "_Part[Verdicts]" = _Part("pages.verdicts", "Verdicts", "pages")
    markings: "_Part[Markings]" = _Part("works.markings", "Markings", "pages")
    works: "_Part[Works]" = _Part("works", "Works", "pages", "markings")
    libraries: "_Part[Libraries]" = _Part("libraries", "Libraries", "database")
    identifier: "_Part[Identifier]" = _Part("identification", "Identifier", "works", "melodies", "libraries")
    inventory: "_Part[Inventory]" = _Part("inventory", "Inventory", "works", "identifier")
    proofreader: "_Part[Proofreader]" = _Part("identification", "Proofreader", "pages", "markings")

    def __init__(self, path: str | Path, *, create: bool = False) -> None:
        self.path = Path(path).absolute()
        self.database = Database(self.path, create=create)

    def subscribe(self, listener: Callable[[Changes], None]) -> None:
        """Call `listener` after each change, on the thread that made it. It must not wait."""
        self.database.subscribe(lambda rows: listener(Changes.of(rows)), last=True)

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
