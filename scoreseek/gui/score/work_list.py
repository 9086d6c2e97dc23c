"""The works, the chosen one's voices, and the commands that arrange them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QInputDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from scoreseek.engine.works import PageWork
from scoreseek.errors import InputError
from scoreseek.gui.labels import tooltip
from scoreseek.gui.score.workspace import ScoreWorkspace, voice_colour
from scoreseek.gui.widgets import STRETCH, action, ask_choice, column, label, menu_button, row

_SOUNDING, _MUTED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class WorkList(QWidget):
    muting_changed = Signal()

    def __init__(self, workspace: ScoreWorkspace) -> None:
        super().__init__()
        self._workspace, self._works = workspace, workspace.project.works
        self._listed: list[str] = []
        self._offers: list[QAction] = []
        self._shown: tuple[object, ...] = ()
        self.works, self.voices = _list("Works"), _list("Voices")
        self.voices.setToolTip("Clear a voice's box to mute it. Double-click to name it.")
        self.describe = self._command("Title and composer…", self._describe)
        self.merge = self._command("Take in another work…", self._merge)
        self.release = self._command("Propose again", lambda work, _: self._works.release(work))
        self.rename = self._command("Name…", self._rename)
        self.move_up = self._command(
            "Move up", lambda work, voice: self._works.reorder(work, voice, voice - 1)
        )
        self.move_down = self._command(
            "Move down", lambda work, voice: self._works.reorder(work, voice, voice + 1)
        )
        self.split = self._command("Begin another voice at this symbol", self._split)
        self.join = self._command("Go on with another voice…", self._join)
        self.move_voice = self._command("Move to another work…", self._move)
        self.detach = self._command("Make it a work of its own", self._works.move)
        self.work_actions = [self.describe, self.merge, self.release]
        self.voice_actions = [self.rename, self.move_up, self.move_down, self.split, self.join]
        self.voice_actions += [self.move_voice, self.detach]
        self.setLayout(
            column(
                row(label("Works", bold=True), STRETCH, menu_button("Work", self.work_actions)),
                (self.works, 1),
                row(label("Voices", bold=True), STRETCH, menu_button("Voice", self.voice_actions)),
                (self.voices, 1),
                spacing=3,
            )
        )
        for listing, actions in (self.works, self.work_actions), (self.voices, self.voice_actions):
            listing.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            listing.addActions(actions)

        self.works.currentRowChanged.connect(lambda index: workspace.choose_work(workspace.works[index]))
        self.works.itemDoubleClicked.connect(self.describe.trigger)
        self.voices.currentRowChanged.connect(workspace.show_voice)
        self.voices.itemDoubleClicked.connect(self.rename.trigger)
        self.voices.itemChanged.connect(self.muting_changed)
        workspace.works_changed.connect(self._show)
        workspace.place_changed.connect(self._follow)
        self._show()

    @property
    def muted(self) -> set[int]:
        return {at for at in range(self.voices.count()) if self.voices.item(at).checkState() == _MUTED}

    def offers_for(self, other: PageWork, index: int) -> list[QAction]:
        """What can be done with a voice of another work."""
        for entry in self._offers:
            entry.deleteLater()
        self._offers = [
            self._command(
                "Add this voice to the chosen work", lambda work, _: self._works.move(other, index, work)
            ),
            self._command(
                "The chosen voice goes on here",
                lambda work, voice: self._works.join(work, voice, other, index),
            ),
        ]
        return self._offers

    def _command(self, text: str, edit: Callable[[PageWork, int], object]) -> QAction:
        def run() -> None:
            if work := self._workspace.work:
                edited = edit(work, max(self.voices.currentRow(), 0))
                if isinstance(edited, PageWork):
                    self._workspace.choose_work(edited)

        return action(self, text, run)

    def _show(self) -> None:
        works, work = self._workspace.works, self._workspace.work
        for listing in self.works, self.voices:
            listing.blockSignals(True)
        if (names := [_entry(it) for it in works]) != self._listed:
            self._listed = names
            self.works.clear()
            self.works.addItems(names)
        if work in works:
            self.works.setCurrentRow(works.index(work))
            self.works.currentItem().setToolTip(tooltip(_entry(work)))
        if (shown := (work.voices if work else ())) != self._shown:
            self._shown = shown
            self.voices.clear()
            for index, name in enumerate(work.voice_names if work else ()):
                QListWidgetItem(_swatch(index), name, self.voices).setCheckState(_SOUNDING)
        for listing in self.works, self.voices:
            listing.blockSignals(False)
        for entry in (*self.work_actions, *self.voice_actions):
            entry.setEnabled(work is not None)
        self.release.setEnabled(bool(work and work.id))
        self._follow()

    def _follow(self) -> None:
        work, place = self._workspace.work, self._workspace.place
        if work and place and (voice := work.voice_at(place.staff, place.centre)) is not None:
            self.voices.blockSignals(True)
            self.voices.setCurrentRow(voice)
            self.voices.blockSignals(False)

    def _describe(self, work: PageWork, voice: int) -> PageWork | None:
        dialog, buttons = QDialog(self), QDialogButtonBox.StandardButton
        dialog.setWindowTitle("Work")
        title, composer = QLineEdit(work.title, placeholderText=work.caption), QLineEdit(work.composer)
        title.setMinimumWidth(320)
        answers, form = QDialogButtonBox(buttons.Ok | buttons.Cancel), QFormLayout(dialog)
        form.addRow("&Title", title)
        form.addRow("&Composer", composer)
        form.addRow(answers)
        answers.accepted.connect(dialog.accept)
        answers.rejected.connect(dialog.reject)
        return self._works.describe(work, title.text(), composer.text()) if dialog.exec() else None

    def _rename(self, work: PageWork, voice: int) -> PageWork | None:
        name, accepted = QInputDialog.getText(self, "Voice", "Name", text=work.voice_names[voice])
        return self._works.name_voice(work, voice, name) if accepted else None

    def _split(self, work: PageWork, voice: int) -> PageWork | None:
        place = self._workspace.place
        return place and self._works.split(work, place.staff, place.left)

    def _join(self, work: PageWork, voice: int) -> PageWork | None:
        others = [
            (f"{it.name}: {name}", partial(self._works.join, work, voice, it, index))
            for it in sorted(self._workspace.works, key=lambda it: it != work)
            for index, name in enumerate(it.voice_names)
            if (it, index) != (work, voice)
        ]
        return self._ask(f"{work.voice_names[voice]} goes on with", others)

    def _move(self, work: PageWork, voice: int) -> PageWork | None:
        move = partial(self._works.move, work, voice)
        others = [(_entry(it), partial(move, it)) for it in self._workspace.works if it != work]
        return self._ask(f"Move {work.voice_names[voice]} to", others)

    def _merge(self, work: PageWork, voice: int) -> PageWork | None:
        others = [
            (_entry(it), partial(self._works.merge, work, it)) for it in self._workspace.works if it != work
        ]
        return self._ask("Add the voices of", others)

    def _ask(self, prompt: str, edits: Sequence[tuple[str, Callable[[], PageWork]]]) -> PageWork | None:
        if not edits:
            raise InputError("there is no other to choose from")
        names = [f"{number}. {name}" for number, (name, _) in enumerate(edits, 1)]
        name = ask_choice(self, "Arrange", prompt, names, editable=False)
        return edits[names.index(name)][1]() if name else None


def _list(name: str) -> QListWidget:
    listing = QListWidget()
    listing.setAccessibleName(name)
    listing.setUniformItemSizes(True)
    listing.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    listing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return listing


def _swatch(voice: int) -> QIcon:
    """Its white edge sets it off from a selected row."""
    square = QPixmap(14, 14)
    square.fill(Qt.GlobalColor.white)
    with QPainter(square) as painter:
        painter.fillRect(1, 1, 12, 12, voice_colour(voice))
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Selected)
    return icon


def _entry(work: PageWork) -> str:
    return f"{work.name} (a {len(work.voices)})" if work.voices[1:] else work.name
