"""Correcting the chosen staff's reading, from the keyboard or with the buttons under it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, Signal, SignalInstance
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QInputDialog, QToolButton, QWidget

from scoreseek.engine.pages import PageStaff, Slot
from scoreseek.engine.pages.caret import Caret, Suggestion, next_doubt
from scoreseek.gui.labels import Elided, tooltip
from scoreseek.gui.manuscripts.fix_all import FixAll
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.query.glyphs import token_icon
from scoreseek.gui.query.names import shape_name, token_name
from scoreseek.gui.query.palette import ShapePalette
from scoreseek.gui.widgets import action, button, column, menu_button, row, sentence
from scoreseek.notation.details import parted
from scoreseek.notation.tokens import GAP, split_token

_ALTERNATIVES = 4
_SHAPE_KEYS = {
    "L": "note.longa",
    "B": "note.brevis",
    "W": "note.semibrevis",
    "M": "note.minima",
    "S": "note.semiminima",
    "F": "note.fusa",
    "G": "note.semifusa",
    ".": "dot",
    "C": "custos",
    "|": "barline",
}
_DETAILS = {
    "oblique": "oblique",
    "up": "with a stem up",
    "left": "with a stem down on the left",
    "right": "with a stem down on the right",
    "plain": "with no stem",
    "dotted": "with a dot",
    "repeat": "of a repeat",
    "red": "red",
}


class Corrector(QWidget):
    """Its keys work while it is visible and `view` has the focus."""

    worked_through = Signal()
    edited = Signal()
    ran_off = Signal(int)  # a step forward (1) or back (-1) met the end of the staff

    def __init__(self, workspace: Workspace, view: QWidget, followed: SignalInstance) -> None:
        """`followed` is emitted when the view shows an edit. Look-alikes are not sought before that."""
        super().__init__()
        self._workspace, self._view = workspace, view
        self._editor = workspace.project.staves
        self._staff: int | None = None
        self._queue: list[PageStaff] = []
        self.index = 0  # of the slot under the caret
        self.shapes = ShapePalette(rows=1)
        self.remark = Elided(muted=True)
        self.fix_all = FixAll(workspace, view, followed)
        self.keys: list[QAction] = []
        self.alternatives = [
            self._key(f"Alternative {rank + 1}", partial(self._take_alternative, rank), str(rank + 1))
            for rank in range(_ALTERNATIVES)
        ]
        self.next_doubt = self._key("Next doubt", self._go_to_doubt, "N", "Go to the next doubtful symbol")
        self.confirm = self._key(
            "Confirm staff", self._confirm, "Return", "All of it is right: go to the next"
        )
        commands = [
            self._key("Accept symbol", partial(self._do, Caret.accepted), "Space"),
            self._key("Previous symbol", partial(self._step, -1), "Left"),
            self._key("Next symbol", partial(self._step, 1), "Right"),
            self._key("Move up", partial(self._do, Caret.moved, 1), "Up"),
            self._key("Move down", partial(self._do, Caret.moved, -1), "Down"),
            self._key("Insert after", partial(self._do, Caret.inserted, 1), "I"),
            self._key("Insert before", partial(self._do, Caret.inserted, -1), "Shift+I"),
            self._key("Delete symbol", partial(self._do, Caret.settled, GAP), "Delete"),
            self._key("Switch between note and rest", partial(self._do, Caret.switched), "R"),
            self._key("Change how it is drawn", partial(self._do, Caret.redrawn), "D"),
            self._key("Type a symbol's name…", self._ask_name, "T"),
            *(
                self._key(shape_name(shape).capitalize(), partial(self._do, Caret.reshaped, shape), key)
                for key, shape in _SHAPE_KEYS.items()
            ),
            self._key("Discard this staff's corrections", self._discard, ""),
        ]
        self._buttons = [button(entry) for entry in self.alternatives]
        for widget in self._buttons:
            widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            widget.setIconSize(QSize(26, 26))
        self.remark.setFixedHeight(36)  # as tall as those buttons, which come and go
        tools = menu_button("Keys", commands), self.fix_all, button(self.next_doubt), button(self.confirm)
        self.setLayout(
            column(
                row(*self._buttons, (self.remark, 1), *tools, spacing=4),
                self.shapes,
                spacing=4,
            )
        )
        for tool in (*self.findChildren(QToolButton), self.shapes):
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        self.shapes.picked.connect(partial(self._do, Caret.reshaped))
        workspace.vocabulary_changed.connect(self._offer_shapes)
        workspace.staves_changed.connect(self._show)

    def set_active(self, active: bool) -> None:
        self.setVisible(active)
        for key in self.keys:
            key.setEnabled(active)
        self.fix_all.set_active(active)
        self._show()
        if active:
            self._view.setFocus()

    def go_to(self, column: float) -> None:
        self._do(Caret.at_column, column)

    def take(self, suggestion: Suggestion) -> None:
        self.index = self._caret.reading.slots.index(suggestion.slot)
        self._do(Caret.settled, suggestion.token)

    def work_through(self, staves: list[PageStaff]) -> None:
        """Open the first. Confirming each leads to the next, wherever it is."""
        self._queue = staves
        self._workspace.open(staves[0].page, staves[0].id)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:  # the icons are drawn in the theme's ink
            self._show()

    @property
    def _caret(self) -> Caret:
        staff = self._workspace.staff
        return Caret(staff.reading, self.index) if staff else Caret()

    def _key(self, text: str, run: Callable[[], object], key: str, tip: str = "") -> QAction:
        entry = action(self._view, text, run, key, tip)
        entry.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.keys.append(entry)
        return entry

    def _offer_shapes(self, tokens: frozenset[str]) -> None:
        self.shapes.set_shapes(split_token(token)[0] for token in tokens)
        self._show()

    def _show(self) -> None:
        staff = self._workspace.staff.id if self._workspace.staff else None
        if staff != self._staff:
            self._staff, self.index = staff, Caret(self._caret.reading).at_doubt().index
        self.index = self._caret.on_a_symbol().index
        slot = None if self.isHidden() else self._caret.slot
        self._workspace.put_caret(slot)
        choices = self._choices() if slot else []
        for rank, (entry, widget) in enumerate(zip(self.alternatives, self._buttons, strict=True)):
            widget.setVisible(rank < len(choices))
            if rank < len(choices):
                token, probability = choices[rank]
                entry.setIcon(token_icon(token, 26) if token != GAP else QIcon())
                entry.setIconText(f"{rank + 1}: {'none, ' * (token == GAP)}{probability:.0%}")
                entry.setToolTip(tooltip(f"{token_name(token).capitalize()} (key {rank + 1})"))
        self._remark(_name(slot) if slot else "")
        if slot:
            self.shapes.show_shape(split_token(slot.best)[0] if slot.best != GAP else "")

    def _remark(self, text: str) -> None:
        self.remark.setText(sentence(text))

    def _choices(self) -> list[tuple[str, float]]:
        staff = self._workspace.staff
        return self._caret.alternatives(staff.recognised)[:_ALTERNATIVES] if staff else []

    def _do(self, step: Callable[..., Caret], *arguments: object) -> None:
        before = self._caret
        after = step(before, *arguments)
        self.index = after.index
        if self._staff and after.reading != before.reading:
            self._editor.correct(self._staff, after.reading)
            if slot := after.changed_from(before):
                self.fix_all.follow(self._staff, slot)
            self._workspace.reload_staves()  # at once, for the next key may already be on its way
            self.edited.emit()
        self._show()

    def _step(self, direction: int) -> None:
        if self._caret.stepped(direction).index == self.index:
            self.ran_off.emit(direction)
        else:
            self._do(Caret.stepped, direction)

    def _go_to_doubt(self) -> None:
        chosen = self._workspace.staff
        if doubt := next_doubt(self._workspace.staves, chosen.number if chosen else 0, self.index):
            self._workspace.choose(doubt[0].id)
            self.index = doubt[1].index
            self._show()
        else:
            self._remark("no doubtful symbol is left on this page")

    def _take_alternative(self, rank: int) -> None:
        if rank < len(choices := self._choices()):
            self._do(Caret.settled, choices[rank][0])

    def _ask_name(self) -> None:
        prompt = "SHAPE-POSITION. A new shape is learnt by Learn this hand."
        name, accepted = QInputDialog.getText(self, "Symbol", prompt, text=self._caret.token)
        if accepted:
            self._do(Caret.typed, name)

    def _confirm(self) -> None:
        if not (staff := self._workspace.staff):
            return
        self._editor.confirm(staff.id)
        self._workspace.reload_staves()
        queue, self._queue = self._queue, []
        if queue and queue[0].id == staff.id:
            if queue[1:]:
                self.work_through(queue[1:])
            else:
                self.worked_through.emit()
        elif later := [s.id for s in self._workspace.staves[staff.number :] if s.geometry.written]:
            self._workspace.open(staff.page, later[0])
        else:
            self._workspace.turn(1)

    def _discard(self) -> None:
        if self._staff:
            self._editor.discard_corrections(self._staff)


def _name(slot: Slot) -> str:
    token, details = parted(slot.drawn)
    return ", ".join([token_name(token), *(words for detail, words in _DETAILS.items() if detail in details)])
