"""The melody under study, which is that of the Melodies tab, and the changes made to a copy of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from PySide6.QtCore import Signal

from scoreseek.engine.lessons.melodies import Study, halved, shifted, silenced
from scoreseek.engine.melodies import DEFAULT_K, ORDERS, Melodies, Melody, Song, Variation
from scoreseek.engine.melodies.scores import note_name, notes_in
from scoreseek.errors import InputError
from scoreseek.gui.engraving import Sheet
from scoreseek.gui.lessons import forks, ranking, trees
from scoreseek.gui.lessons.bars import BarPicture
from scoreseek.gui.lessons.board import Step, Target
from scoreseek.gui.lessons.controls import Controls, Lesson, chooser, fill
from scoreseek.gui.melodies.identify import IdentifyView
from scoreseek.gui.melodies.shown import Shown, with_trees
from scoreseek.gui.widgets import STRETCH, action, boxed, button, label, row

TREES, FORKS, RANKING = CHAPTERS = "Bar to tree", "Forks", "Ranking"
_NO_MELODY = (
    "there is no melody to study. Add or write one in the Melodies tab, or choose File › Open the demo"
)


@dataclass(frozen=True)
class _Choice:
    shown: Shown
    melody: Melody  # the copy
    bar: int
    study: Callable[[], Study]
    note: int = 0
    song: str | None = None  # None leaves it to the label, or else to the ranking
    k: int = DEFAULT_K
    earlier_k: int | None = None

    @property
    def edited(self) -> bool:
        return self.melody != self.shown.sheet.melody

    @property
    def notes(self) -> Sequence[int]:
        """Of the bar."""
        return notes_in(self.melody, range(self.bar, self.bar + 1))


class MelodyControls(Controls):
    _song_settled = Signal(str)

    def __init__(self, melodies: Melodies, identify: IdentifyView) -> None:
        super().__init__()
        self._melodies, self._identify = melodies, identify
        self._choice: _Choice | None = None
        self._songs: Sequence[Song] | None = None
        self._ids: list[int] = []
        self._selected = range(0)
        self.melody = chooser("Melody", "The same as in the Melodies tab", self._open, 14)
        self.bar = chooser("Bar", "The bar to follow", lambda bar: self._choose(bar=bar))
        self.k = chooser("K", "How many levels of a tree the model sees at once", self._choose_k)
        self.song = chooser("Song", "Whose model scores the bar", self._choose_song, 14)
        self.note = chooser("Note", "The note to change; or click it", self._choose_note, 9)
        self.raise_note = action(self, "▲", partial(self._edit, shifted, 1), tip="A semitone higher (Up)")
        self.lower_note = action(self, "▼", partial(self._edit, shifted, -1), tip="A semitone lower (Down)")
        self.halve = action(self, "Halve", partial(self._edit, halved), tip="Two notes, each half as long")
        self.silence = action(self, "Rest", partial(self._edit, silenced), tip="A rest in its place")
        self.restore = action(self, "Restore", self._restore, tip="Only a copy was changed: drop it")
        self._edits = [self.raise_note, self.lower_note, self.halve, self.silence]
        self._editing = boxed(row(self.note, *map(button, self._edits), spacing=3))
        self._scoring = boxed(row(label("scored by", muted=True), (self.song, 1)))
        self._restoring = button(self.restore)
        controls = (self.melody, 3), self.bar, self.k, (self._scoring, 3), self._editing, self._restoring
        self.setLayout(row(*controls, STRETCH))
        self._song_settled.connect(self.song.setCurrentText)
        identify.changed.connect(self.changed)

    def prepare(self, chapter: str) -> Lesson:
        self._follow()
        self._show_controls(chapter)
        if (chosen := self._choice) is None:
            raise InputError(_NO_MELODY)
        if chapter == FORKS:
            return partial(_forks, chosen, self._song_settled.emit)
        return partial(_trees if chapter == TREES else _ranking, chosen)

    def pick(self, target: Target) -> None:
        self._choose(**{target.kind: int(target.value)})

    def _follow(self) -> None:
        """Take up the Melodies tab's melody and its selected bar, when they change."""
        shown, selected, old = self._identify.shown, self._identify.pane.score.marks.selected, self._choice
        if shown is None:
            self._choice = None
        elif old is None or shown is not old.shown:
            study = cache(lambda: Study(self._melodies, shown.opened))
            if old and old.shown.sheet.melody == shown.sheet.melody:
                self._choice = replace(old, shown=shown, study=study)
            else:
                k = old.k if old else DEFAULT_K
                self._choice = _Choice(shown, shown.sheet.melody, _telling_bar(shown.sheet), study, k=k)
        if self._choice and selected and selected != self._selected:
            self._choice = replace(self._choice, bar=selected.start)
        self._selected = selected
        if (chosen := self._choice) and chosen.note not in chosen.notes and chosen.notes:
            self._choice = replace(chosen, note=min(chosen.notes, key=lambda note: abs(note - chosen.note)))

    def _show_controls(self, chapter: str) -> None:
        chosen, songs = self._choice, self._identify.library.songs
        if songs is not self._songs:
            self._songs, self._ids = songs, [v.id for song in songs for v in song.variations]
            fill(self.melody, [_caption(v) for song in songs for v in song.variations], -1)
            fill(self.song, [song.name for song in songs if song.name], -1)
        self.setEnabled(chosen is not None)
        self.k.setVisible(chapter != TREES)
        self._scoring.setVisible(chapter == FORKS)
        self._editing.setVisible(chapter == RANKING)
        self._restoring.setVisible(bool(chosen and chosen.edited))
        if chosen is None:
            return
        id, melody, notes = chosen.shown.opened.id, chosen.melody, chosen.notes
        self.melody.setPlaceholderText(chosen.shown.opened.title)
        self.melody.setCurrentIndex(self._ids.index(id) if id in self._ids else -1)
        fill(self.bar, [f"Bar {bar + 1}" for bar in range(len(melody.bars))], chosen.bar)
        fill(self.k, [f"K = {k}" for k in ORDERS], ORDERS.index(chosen.k))
        names = [f"Note {n}: {note_name(melody, note)}" for n, note in enumerate(notes, 1)]
        fill(self.note, names, notes.index(chosen.note) if notes else -1)
        for edit in self._edits:
            edit.setEnabled(bool(notes) and chapter == RANKING)

    def _choose(self, **changes: object) -> None:
        if self._choice:
            self._choice = replace(self._choice, **changes)  # type: ignore[arg-type]
            self.changed.emit()

    def _open(self, index: int) -> None:
        self._identify.show_variation(self._ids[index])

    def _choose_k(self, index: int) -> None:
        if self._choice and ORDERS[index] != self._choice.k:
            self._choose(k=ORDERS[index], earlier_k=self._choice.k)

    def _choose_song(self, index: int) -> None:
        self._choose(song=self.song.itemText(index))

    def _choose_note(self, index: int) -> None:
        if self._choice:
            self._choose(note=self._choice.notes[index])

    def _edit(self, edit: Callable[..., Melody], *arguments: int) -> None:
        if self._choice:
            self._choose(melody=edit(self._choice.melody, self._choice.note, *arguments), earlier_k=None)

    def _restore(self) -> None:
        if self._choice:
            self._choose(melody=self._choice.shown.sheet.melody, earlier_k=None)


def _caption(variation: Variation) -> str:
    song = variation.song or ""
    return variation.name if variation.name.startswith(song) else f"{song}: {variation.name}"


def _telling_bar(sheet: Sheet) -> int:
    """The first whose tree has three levels and no rest, or else the likest to that."""

    def merit(bar: int) -> tuple[bool, int, bool]:
        root = sheet.trees[bar]
        return bool(root.notes), -abs(sheet.rows[bar] - 3), all(node.note is not None for node in root.walk())

    return max(range(min(len(sheet.trees), 16)), key=merit)


def _picture(chosen: _Choice) -> BarPicture:
    return BarPicture(with_trees(chosen.melody) if chosen.edited else chosen.shown.sheet, chosen.bar)


def _trees(chosen: _Choice) -> list[Step]:
    return trees.steps(_picture(chosen))


def _forks(chosen: _Choice, settled: Callable[[str], object]) -> list[Step]:
    picture, study = _picture(chosen), chosen.study()
    ranked = [candidate.song for candidate in study.ranking(chosen.melody, chosen.k)]
    song = next(song for song in (chosen.song, chosen.shown.opened.song, *ranked) if song in ranked)
    settled(song)
    score = partial(study.bar_score, chosen.melody, picture.root, k=chosen.k)
    own, rivals = score(song), (rival for rival in map(score, ranked) if rival.backs_off)
    return forks.steps(picture, own, None if own.backs_off else next(rivals, None))


def _ranking(chosen: _Choice) -> list[Step]:
    picture, study, original = _picture(chosen), chosen.study(), chosen.shown.sheet
    orders = {k: study.ranking(chosen.melody, k) for k in ORDERS}
    bar = ranking.Standing(study.ranking(chosen.melody, chosen.k, picture.root))
    whole = ranking.Standing(orders[chosen.k])
    sheet, k = (picture.sheet, chosen.earlier_k) if chosen.earlier_k else (original, chosen.k)
    if chosen.earlier_k or chosen.edited:
        bar = replace(bar, before=study.ranking(sheet.melody, k, sheet.trees[chosen.bar]))
        whole = replace(whole, before=study.ranking(sheet.melody, k))
    earlier = f"At K = {k}" if chosen.earlier_k else "Before the change"
    note = chosen.note if chosen.notes else None
    tree, own = original.trees[chosen.bar], chosen.shown.opened.song
    return ranking.steps(ranking.Trial(picture, tree, note, own, chosen.k, earlier, bar, whole, orders))
