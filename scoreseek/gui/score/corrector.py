"""The corrector as the Score view needs it, where a symbol may be shown otherwise than its staff is read."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from scoreseek.engine.pages.caret import Caret
from scoreseek.errors import InputError
from scoreseek.gui.manuscripts.corrector import Corrector
from scoreseek.gui.score.workspace import ScoreWorkspace
from scoreseek.plurals import counted

_ON_WHAT_IS_SHOWN = Caret.accepted, Caret.moved, Caret.reshaped, Caret.redrawn, Caret.switched


class ScoreCorrector(Corrector):
    def __init__(self, workspace: ScoreWorkspace, view: QWidget) -> None:
        super().__init__(workspace, view, workspace.score_changed)
        self._score_space, self._read = workspace, ""
        self.edited.connect(workspace.score_again)
        self.ran_off.connect(self._step_along)
        workspace.column_wanted.connect(self.go_to)
        for changed in workspace.place_changed, workspace.score_changed:
            changed.connect(lambda: self._remark(self._read))

    def _do(self, step: Callable[..., Caret], *arguments: object) -> None:
        """A changed symbol is accepted, moved or reshaped as the score shows it."""
        change, slot = self._score_space.change, self._caret.slot
        here = change and slot and (*change.place[1:], change.before) == (slot.left, slot.right, slot.drawn)
        if change and here and change.after and step in _ON_WHAT_IS_SHOWN:
            super()._do(lambda caret: step(caret.settled(change.after), *arguments))
        else:
            super()._do(step, *arguments)

    def _confirm(self) -> None:
        """Or the user would vouch for a reading that the score does not show."""
        score, staff = self._score_space.score, self._score_space.staff
        changes = [it for it in score.changes if it.before != it.after] if score else []
        if count := sum(staff is not None and change.place.staff == staff.id for change in changes):
            raise InputError(
                f"this staff has {counted(count, 'change')} to accept or refuse before it is confirmed"
            )
        super()._confirm()

    def _remark(self, read: str) -> None:
        self._read, change = read, self._score_space.change
        super()._remark(change.reason if change else read)

    def _step_along(self, direction: int) -> None:
        """From the end of a staff to the next of its voice."""
        workspace = self._score_space
        if workspace.score and (symbol := workspace.symbol):
            places = workspace.score.voices[symbol[0]].symbols.places
            if 0 <= symbol[1] + direction < len(places):
                workspace.go_to(places[symbol[1] + direction])
