"""The melody under study, which is that of “Name a tune”, and the changes made to a copy of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from PySide6.QtCore import Signal

from scoreseek.engine.lessons.melodies import Study, halved, shifted, silenced
from scoreseek.engine.melodies import DEFAULT_K, ORDERS, Melodies, Melody, OpenMelody
from scoreseek.engine.melodies.scores import bar_of, note_name, notes_in
from scoreseek.errors import InputError
from scoreseek.gui.engraving import Sheet
from scoreseek.gui.lessons import alignment, forks, ranking, trees
from scoreseek.gui.lessons.bars import BarPicture
from scoreseek.gui.lessons.board import Step, Target
from scoreseek.gui.lessons.controls import Controls, Lesson, chooser, fill
from scoreseek.gui.lessons.melody_chooser import MelodyChooser
from scoreseek.gui.melodies.identify import IdentifyView
from scoreseek.gui.melodies.shown import Shown, with_trees
from scoreseek.gui.widgets import STRETCH, action, boxed, button, label, row
from scoreseek.progress import Progress

TREES, FORKS, RANKING, ALIGNMENT = CHAPTERS = "Bar to tree", "Forks", "Ranking", "Alignment"
_RIVALS, _PLOTTED = 12, 4  # songs
_NO_MELODY = "there is no melody to study. Choose Add for your own, or File › Open the demo"

_Settled = Callable[[list[str], int], object]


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
    _songs_settled = Signal(list, int)

    def __init__(self, melodies: Melodies, identify: IdentifyView) -> None:
        super().__init__()
        self._melodies, self._identify = melodies, identify
        self._choice: _Choice | None = None
        self._selected = range(0)
        self.melody = MelodyChooser()
        self.bar = chooser("Bar", "The bar to follow", lambda bar: self._choose(bar=bar))
        self.k = chooser("K", "How many levels of a tree the model sees at once", self._choose_k)
        self.song = chooser(
            "Song", "The song to compare with: the likeliest come first", self._choose_song, 14
        )
        self.note = chooser("Note", "The note to change; or click it", self._choose_note, 9)
        self.raise_note = action(self, "▲", partial(self._edit, shifted, 1), tip="A semitone higher (Up)")
        self.lower_note = action(self, "▼", partial(self._edit, shifted, -1), tip="A semitone lower (Down)")
        self.halve = action(self, "Halve", partial(self._edit, halved), tip="Two notes, each half as long")
        self.silence = action(self, "Rest", partial(self._edit, silenced), tip="A rest in its place")
        self.restore = action(self, "Restore", self._restore, tip="Only a copy was changed: drop it")
        self._edits = [self.raise_note, self.lower_note, self.halve, self.silence]
        self._editing = boxed(row(self.note, *map(button, self._edits), spacing=3))
        self._scoring = boxed(row(label("against", muted=True), (self.song, 1)))
        self._restoring = button(self.restore)
        controls = (self.melody, 3), self.bar, self.k, (self._scoring, 3), self._editing, self._restoring
        self.setLayout(row(*controls, STRETCH))
        self._songs_settled.connect(partial(fill, self.song))
        self.melody.chosen.connect(identify.show_variation)
        identify.changed.connect(self.changed)

    def prepare(self, chapter: str) -> Lesson:
        self._follow()
        self._show_controls(chapter)
        if (chosen := self._choice) is None:
            raise InputError("choose a melody above" if self._identify.library.songs else _NO_MELODY)
        if chapter in (FORKS, ALIGNMENT):
            return partial(_forks if chapter == FORKS else _alignment, chosen, self._songs_settled.emit)
        return partial(_trees if chapter == TREES else _ranking, chosen)

    def pick(self, target: Target) -> None:
        if self._choice and target.kind == "note" and (note := int(target.value)) not in self._choice.notes:
            self._choose(note=note, bar=bar_of(self._choice.melody, note))
        else:
            self._choose(**{target.kind: int(target.value)})

    def nudge(self, up: bool) -> None:
        (self.raise_note if up else self.lower_note).trigger()

    def _follow(self) -> None:
        """Take up the melody of “Name a tune” and its selected bar, when they change."""
        shown, selected, old = self._identify.shown, self._identify.pane.score.marks.selected, self._choice
        if shown is None:
            self._choice = old if self._leave_blank_query() else None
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

    def _leave_blank_query(self) -> bool:
        """If nothing has been played or typed after all, go back to a variation. Returns whether it does."""
        ids = [variation.id for song in self._identify.library.songs for variation in song.variations]
        last = self._choice.shown.opened.id if self._choice else None
        if leaving := self._identify.composing and bool(ids):
            self._identify.show_variation(last if last and last in ids else ids[0])
        return leaving

    def _show_controls(self, chapter: str) -> None:
        chosen, editing = self._choice, chapter in (RANKING, ALIGNMENT)
        opened = chosen.shown.opened if chosen else None
        self.melody.show_melody(
            self._identify.library.songs, opened.id if opened else None, _caption(opened) if opened else ""
        )
        self.bar.setVisible(bool(chosen))
        self.k.setVisible(bool(chosen) and chapter in (FORKS, RANKING))
        self._scoring.setVisible(bool(chosen) and chapter in (FORKS, ALIGNMENT))
        self._editing.setVisible(bool(chosen) and editing)
        self._restoring.setVisible(bool(chosen and chosen.edited))
        if chosen is None:
            return
        melody, notes = chosen.melody, chosen.notes
        fill(self.bar, [f"Bar {bar + 1}" for bar in range(len(melody.bars))], chosen.bar)
        fill(self.k, [f"K = {k}" for k in ORDERS], ORDERS.index(chosen.k))
        names = [f"Note {n}: {note_name(melody, note)}" for n, note in enumerate(notes, 1)]
        fill(self.note, names, notes.index(chosen.note) if notes else -1)
        for edit in self._edits:
            edit.setEnabled(bool(notes) and editing)

    def _choose(self, **changes: object) -> None:
        if self._choice:
            self._choice = replace(self._choice, **changes)  # type: ignore[arg-type]
            self.changed.emit()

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


def _caption(opened: OpenMelody) -> str:
    return opened.title if opened.title.startswith(opened.song or "") else f"{opened.title}, {opened.song}"


def _telling_bar(sheet: Sheet) -> int:
    """The first whose tree has three levels and no rest, or else the likest to that."""

    def merit(bar: int) -> tuple[bool, int, bool]:
        root = sheet.trees[bar]
        return bool(root.notes), -abs(sheet.rows[bar] - 3), all(node.note is not None for node in root.walk())

    return max(range(min(len(sheet.trees), 16)), key=merit)


def _picture(chosen: _Choice) -> BarPicture:
    return BarPicture(with_trees(chosen.melody) if chosen.edited else chosen.shown.sheet, chosen.bar)


def _trees(chosen: _Choice, _: Progress) -> list[Step]:
    return trees.steps(_picture(chosen))


def _song_among(ranked: Sequence[str], chosen: _Choice, settled: _Settled) -> str:
    """The one chosen, else the melody's own, else the first. The first few are put on offer beside it."""
    song = next(song for song in (chosen.song, chosen.shown.opened.song, *ranked) if song and song in ranked)
    offered = [it for at, it in enumerate(ranked) if at < _RIVALS or it in (song, chosen.shown.opened.song)]
    settled(offered, offered.index(song))
    return song


def _forks(chosen: _Choice, settled: _Settled, _: Progress) -> list[Step]:
    picture, study = _picture(chosen), chosen.study()
    ranked = [candidate.song for candidate in study.ranking(chosen.melody, chosen.k)]
    song = _song_among(ranked, chosen, settled)
    score = partial(study.bar_score, chosen.melody, picture.root, k=chosen.k)
    own, rivals = score(song), (rival for rival in map(score, ranked) if rival.backs_off)
    return forks.steps(picture, own, None if own.backs_off else next(rivals, None))


def _ranking(chosen: _Choice, _: Progress) -> list[Step]:
    picture, study, original = _picture(chosen), chosen.study(), chosen.shown.sheet
    orders = {k: study.ranking(chosen.melody, k) for k in ORDERS}
    bar = ranking.Standing(study.ranking(chosen.melody, chosen.k, picture.root))
    whole = ranking.Standing(orders[chosen.k])
    sheet, k = (picture.sheet, chosen.earlier_k) if chosen.earlier_k else (original, chosen.k)
    if chosen.earlier_k or chosen.edited:
        bar = replace(bar, before=study.ranking(sheet.melody, k, sheet.trees[chosen.bar]))
        whole = replace(whole, before=study.ranking(sheet.melody, k))
    if chosen.earlier_k:
        bar, whole = (replace(standing, earlier=f"At K = {k}") for standing in (bar, whole))
    note = chosen.note if chosen.notes else None
    tree, own = original.trees[chosen.bar], chosen.shown.opened.song
    return ranking.steps(ranking.Trial(picture, tree, note, own, chosen.k, bar, whole, orders))


def _alignment(chosen: _Choice, settled: _Settled, _: Progress) -> list[Step]:
    study, melody, opened = chosen.study(), chosen.melody, chosen.shown.opened
    now, none = study.best_ranking(melody)
    before = study.best_ranking(opened.melody)[0] if chosen.edited else ()
    ranked = [candidate.song for candidate in now]
    song = _song_among(ranked, chosen, settled)
    songs = {it: study.similarities(melody, it) for it in dict.fromkeys([*ranked[:_PLOTTED], song])}
    note, standing = chosen.note if chosen.notes else None, ranking.Standing(now, before, none=none)
    title = opened.title + ", changed" * chosen.edited
    match = study.match(melody, song)
    return alignment.steps(
        alignment.Trial(melody, title, opened.song, chosen.bar, note, match, songs, standing)
    )
