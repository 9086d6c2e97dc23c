"""`project.markings`: what the user, as editor, puts at a symbol. All of it can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.errors import InputError, decoding, require
from scoreseek.manuscript.parts import Place
from scoreseek.store.works import WorkTables
from scoreseek.text import one_line

_INFLECTIONS = (-1, 0, 1)


@dataclass(frozen=True)
class Marking:
    place: Place
    kept: bool = False  # whether the symbol stays as it is read, whatever the other voices say
    inflection: int = 0  # an editorial accidental, in semitones
    words: str = ""  # sung from this note on

    def is_at(self, place: Place) -> bool:
        """Another model may set the symbol's edges a little differently."""
        return place.staff == self.place.staff and self.place.left <= place.centre <= self.place.right


class Markings:
    """A marking belongs to a place on a staff, so it stays when the voices are arranged otherwise.

    >>> place = project.works.score(work).voices[0].note_places[0]
    >>> project.markings.set_words(place, "Ky-ri-e _ e-lei-son")
    """

    def __init__(self, pages: Catalogue) -> None:
        self._pages = pages
        self._table = WorkTables(pages.database).markings

    def on(self, staves: Iterable[int]) -> list[Marking]:
        return [*self._by_id(staves).values()]

    def at(self, place: Place) -> Marking:
        """An empty one if the symbol has none."""
        return next((it for it in self.on([place.staff]) if it.is_at(place)), Marking(place))

    def keep(self, place: Place) -> None:
        """Have nothing changed or supplied there, and no clash listed."""
        self._store("Keep as read", replace(self.at(place), kept=True))

    def inflect(self, place: Place, semitones: int) -> None:
        """Raise a note (1), lower it (-1), or leave it as written (0)."""
        if semitones not in _INFLECTIONS:
            raise InputError("an editorial accidental raises or lowers a note by one semitone")
        self._store("Editorial accidental", replace(self.at(place), inflection=semitones))

    def set_words(self, place: Place, words: str) -> None:
        """One syllable a note from there on. Hyphens part the syllables, and `_` passes over a note."""
        self._store("Type words", replace(self.at(place), words=one_line(words)))

    def _by_id(self, staves: Iterable[int]) -> dict[int, Marking]:
        found = {}
        for row in sorted(self._table.each(set(staves), of="staff"), key=lambda row: row["id"]):
            with decoding("marking"):
                require(row["inflection"] in _INFLECTIONS and isinstance(row["words"], str))
                place = Place(row["staff"], round(row["start"]), round(row["stop"]))
            found[row["id"]] = Marking(place, bool(row["kept"]), row["inflection"], row["words"])
        return found

    def _store(self, label: str, marking: Marking) -> None:
        staff, start, stop = marking.place
        with self._pages.database.transaction(label):
            self._pages.tables.staves.row(staff, "id")
            old = {id: it for id, it in self._by_id([staff]).items() if it.place == marking.place}
            if marking not in old.values():
                self._table.delete(old)
                if marking != Marking(marking.place):
                    values = {name: getattr(marking, name) for name in ("kept", "inflection", "words")}
                    self._table.insert(staff=staff, start=start, stop=stop, **values)
