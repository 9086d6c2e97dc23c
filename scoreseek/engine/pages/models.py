"""The recognisers that a project can use: the two that are shipped, and any trained or imported."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from scoreseek.errors import InputError
from scoreseek.manuscript.models import MAX_BYTES, Model
from scoreseek.manuscript.recogniser import Recogniser, load_recogniser
from scoreseek.manuscript.staff import STRIP_HEIGHT
from scoreseek.shipped import RESOURCES
from scoreseek.store.database import Database
from scoreseek.store.manuscripts import ManuscriptTables
from scoreseek.writing import write_file

SHIPPED = {"neural": "Neural network", "hmm": "Hidden Markov models"}
DEFAULT = "neural"
_BLANK_STRIP = np.full((STRIP_HEIGHT, 64), 255, np.uint8)


@dataclass(frozen=True)
class LoadedModel:
    data: bytes

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return LoadedModel, (self.data,)  # another process builds its own recogniser

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:16]

    @cached_property
    def model(self) -> Model:
        return Model.from_bytes(self.data)

    @cached_property
    def recogniser(self) -> Recogniser:
        return load_recogniser(self.model)


@cache
def shipped(key: str) -> LoadedModel:
    return LoadedModel((RESOURCES / "models" / f"{key}.model").read_bytes())


class Models:
    """A model's key is its name in `SHIPPED`, or its digest."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._tables = ManuscriptTables(database)
        self._loaded: dict[str, LoadedModel] = {}

    def names(self) -> dict[str, str]:
        """By key."""
        return SHIPPED | dict(map(tuple, self._tables.models.rows("digest", "name")))

    @property
    def key(self) -> str:
        """Of the project's model, which reads every book that has none of its own."""
        return self._database.setting("model") or DEFAULT

    def keys(self) -> dict[int, str]:
        """Of the model that reads each book, by the book's id."""
        common = self.key
        return {book: own or common for book, own in self._tables.books.rows("id", "model")}

    def key_for(self, book: int) -> str:
        return self._tables.books.row(book, "model")[0] or self.key

    def load(self, key: str | None = None) -> LoadedModel:
        """By default, the project's model."""
        key = key or self.key
        if key in SHIPPED:
            return shipped(key)
        if key not in self._loaded:
            data = next((data for (data,) in self._tables.models.rows("data", digest=key)), None)
            if not isinstance(data, bytes):
                raise InputError("that model is not in the project")
            self._loaded[key] = LoadedModel(data)
        return self._loaded[key]

    def use(self, key: str, book: int | None = None) -> None:
        """For one book, or else for all, present and to come.

        The pages stay searchable by their old readings until they are indexed again.
        """
        self.load(key)
        with self._database.transaction("Change recogniser"):
            if book is None:
                self._database.set_setting("model", key)
            for id in self._tables.books.ids() if book is None else [book]:
                self._tables.books.update(id, model=None if key == self.key else key)

    def keep(self, model: Model) -> str:
        """Store a model in the project, and return its key."""
        loaded = LoadedModel(model.to_bytes())
        loaded.recogniser.lattice(_BLANK_STRIP)  # a model that cannot be run is refused before it is stored
        with self._database.transaction():
            if not self._tables.models.ids(digest=loaded.digest):
                name = model.provenance.get("name", model.kind)
                self._tables.models.insert(digest=loaded.digest, name=name, data=loaded.data)
        self._loaded[loaded.digest] = loaded
        return loaded.digest

    def import_file(self, path: Path) -> str:
        try:
            if not path.is_file():
                raise InputError("there is no such model file")
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"a model file is at most {MAX_BYTES // 10**6} MB")
            return self.keep(Model.from_bytes(path.read_bytes()))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def export_file(self, path: Path, key: str | None = None) -> None:
        """By default the model that reads every book, or the project's if they differ."""
        in_use = set(self.keys().values())
        write_file(path, self.load(key or (in_use.pop() if len(in_use) == 1 else None)).data)
