"""A project: one file holding a collection of melodies and a collection of manuscript pages."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from scoreseek.engine.melodies import Melodies
from scoreseek.errors import InputError
from scoreseek.store.database import Database
from scoreseek.store.journal import Changes

SUFFIX = ".scoreseek"


class Project:
    """Every edit is written at once, so there is nothing to save."""

    def __init__(self, path: str | Path, *, create: bool = False) -> None:
        self.path = Path(path).absolute()
        if not create and not self.path.exists():
            raise InputError(f"there is no project at {path}")
        self.database = Database(self.path)
        self.melodies = Melodies(self.database)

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
