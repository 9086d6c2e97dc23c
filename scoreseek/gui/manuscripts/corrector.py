"""Correcting the chosen staff's reading, from the keyboard or with the buttons under it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QInputDialog, QToolButton, QWidget

from scoreseek.engine.pages.records import PageStaff
from scoreseek.gui.labels import tooltip
from scoreseek.gui.manuscripts.staff_view import StaffView
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.query.glyphs import token_icon
from scoreseek.gui.query.names import shape_name, token_name
from scoreseek.gui.query.palette import ShapePalette
from scoreseek.gui.widgets import STRETCH, action, button, column, menu_button, row
from scoreseek.manuscript import correction
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.manuscript.staff import MARGIN, SPACING
from scoreseek.manuscript.symbols import DURATIONS, GAP, canonical_token, split_token, token_of

_ALTERNATIVES = 4
_STEPS = range(-6, 15)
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


class Corrector(QWidget):
    """Its keys work while it is visible and the staff has the focus."""

    remarked = Signal(str)
    worked_through = Signal()

    def __init__(self, workspace: Workspace, view: StaffView) -> None:
        super().__init__()
        self._workspace, self._view = workspace, view
        self._editor = workspace.project.staves
        self._staff: int | None = None
        self._queue: list[PageStaff] = []
        self.index = 0  # of the slot under the caret
        self.shapes = ShapePalette(rows=2)
        self._keys: list[QAction] = []
        self.alternatives = [
            self._key(f"Alternative {rank + 1}", partial(self._take_alternative, rank), str(rank + 1))
            for rank in range(_ALTERNATIVES)
        ]
        self.next_doubt = self._key("Next doubt", self._go_to_doubt, "N", "Go to the next doubtful symbol")
        self.confirm = self._key(
            "Confirm staff", self._confirm, "Return", "All of it is right: go to the next"
        )
        commands = [
            self._key("Accept symbol", self._accept, "Space"),
            self._key("Previous symbol", partial(self._step, -1), "Left"),
            self._key("Next symbol", partial(self._step, 1), "Right"),
            self._key("Move up", partial(self._transpose, 1), "Up"),
            self._key("Move down", partial(self._transpose, -1), "Down"),
            self._key("Insert after", partial(self._insert, 1), "I"),
            self._key("Insert before", partial(self._insert, 0), "Shift+I"),
            self._key("Delete symbol", partial(self._settle, GAP), "Delete"),
            self._key("Switch between note and rest", self._switch_rest, "R"),
            self._key("Type a symbol's name…", self._ask_name, "T"),
            *(
                self._key(shape_name(shape).capitalize(), partial(self._reshape, shape), key)
                for key, shape in _SHAPE_KEYS.items()
            ),
            self._key("Discard this staff's corrections", self._discard, ""),
        ]
        self._buttons = [button(entry) for entry in self.alternatives]
        for widget in self._buttons:
            widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            widget.setIconSize(QSize(26, 26))
        tools = menu_button("Keys", commands), button(self.next_doubt), button(self.confirm)
        self.setLayout(column(row(*self._buttons, STRETCH, *tools, spacing=4), self.shapes, spacing=4))
        for tool in (*self.findChildren(QToolButton), self.shapes):
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        self.shapes.picked.connect(self._reshape)
        workspace.vocabulary_changed.connect(self._offer_shapes)
        view.clicked.connect(self._go_to_column)
        workspace.staves_changed.connect(self._show)

    def set_active(self, active: bool) -> None:
        self.setVisible(active)
        for key in self._keys:
            key.setEnabled(active)
        self._show()
        if active:
            self._view.setFocus()

    def work_through(self, staves: list[PageStaff]) -> None:
        """Open the first. Confirming each leads to the next, wherever it is."""
        self._queue = staves
        self._workspace.open(staves[0].page, staves[0].id)

    @property
    def _reading(self) -> Reading:
        staff = self._workspace.staff
        return staff.reading if staff else Reading((), {})

    @property
    def _slot(self) -> Slot | None:
        slots = self._reading.slots
        return slots[self.index] if self.index < len(slots) else None

    def _key(self, text: str, run: Callable[[], object], key: str, tip: str = "") -> QAction:
        entry = action(self._view, text, run, key, tip)
        entry.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._keys.append(entry)
        return entry

    def _offer_shapes(self, tokens: frozenset[str]) -> None:
        self.shapes.set_shapes(split_token(token)[0] for token in tokens)

    def _stops(self) -> list[int]:
        """The slots that hold a symbol, or may well do."""
        slots = enumerate(self._reading.slots)
        return [i for i, slot in slots if slot.best != GAP or correction.confidence(slot) < correction.DOUBT]

    def _show(self) -> None:
        staff = self._workspace.staff.id if self._workspace.staff else None
        if staff != self._staff:
            self._staff, self.index = staff, 0
        self.index = min(self._stops(), key=lambda stop: (abs(stop - self.index), -stop), default=0)
        slot = None if self.isHidden() else self._slot
        self._workspace.put_caret(slot)
        choices = self._choices() if slot else []
        for rank, (entry, widget) in enumerate(zip(self.alternatives, self._buttons, strict=True)):
            widget.setVisible(rank < len(choices))
            if rank < len(choices):
                token, probability = choices[rank]
                entry.setIcon(token_icon(token, 26) if token != GAP else QIcon())
                entry.setIconText(f"{rank + 1}: {'none, ' * (token == GAP)}{probability:.0%}")
                entry.setToolTip(tooltip(f"{token_name(token).capitalize()} (key {rank + 1})"))
        self.remarked.emit(token_name(slot.best) if slot else "")
        if slot:
            self.shapes.show_shape(split_token(slot.best)[0] if slot.best != GAP else "")
            self._view.show_columns(slot.left, slot.right)

    def _choices(self) -> list[tuple[str, float]]:
        staff, slot = self._workspace.staff, self._slot
        return correction.alternatives(slot, staff.recognised)[:_ALTERNATIVES] if staff and slot else []

    def _go_to(self, index: int) -> None:
        self.index = index
        self._show()

    def _go_to_column(self, column: float) -> None:
        slots = self._reading.slots
        self._go_to(
            min(self._stops(), key=lambda i: abs(slots[i].left + slots[i].right - 2 * column), default=0)
        )

    def _step(self, direction: int) -> None:
        ahead = [stop for stop in self._stops()[::direction] if (stop - self.index) * direction > 0]
        self._go_to(ahead[0] if ahead else self.index)

    def _go_to_doubt(self) -> None:
        """On this staff, then on the others of the page, round to where it began."""
        chosen = self._workspace.staff
        here = (chosen.number, self.index) if chosen else (0, 0)
        doubts = [
            (staff.number, index, staff.id)
            for staff in self._workspace.staves
            for index, slot in enumerate(staff.reading.slots)
            if correction.confidence(slot) < correction.DOUBT
        ]
        if not doubts:
            self.remarked.emit("no doubtful symbol is left on this page")
            return
        _, index, staff = next((doubt for doubt in doubts if doubt[:2] > here), doubts[0])
        self._workspace.choose(staff)
        self._go_to(index)

    def _store(self, reading: Reading) -> None:
        if self._staff:
            self._editor.correct(self._staff, reading)
            self._workspace.reload_staves()  # at once, for the next key may already be on its way

    def _settle(self, token: str) -> None:
        if self._slot:
            self._store(correction.choose(self._reading, self.index, token))
        elif token != GAP:
            self._store(correction.insert(self._reading, 0, MARGIN + SPACING, token))

    def _accept(self) -> None:
        if slot := self._slot:
            self._settle(slot.best)
            if slot.best != GAP:
                self._step(1)

    def _take_alternative(self, rank: int) -> None:
        if rank < len(choices := self._choices()):
            self._settle(choices[rank][0])

    def _symbol(self) -> tuple[str, int]:
        """Under the caret: the best reading's symbol, else the likeliest, else a minim."""
        tokens = [self._slot.best, *dict(self._slot.choices)] if self._slot else []
        return split_token(next(filter(None, tokens), "note.minima-L3"))

    def _transpose(self, by: int) -> None:
        shape, step = self._symbol()
        if step + by in _STEPS:
            self._settle(token_of(shape, step + by))

    def _reshape(self, shape: str) -> None:
        self._settle(correction.placed(shape, self._symbol()[1]))

    def _switch_rest(self) -> None:
        family, name, *_ = *self._symbol()[0].replace("~", "").split("."), ""
        self._reshape(f"{'note' if family == 'rest' else 'rest'}.{name if name in DURATIONS else 'minima'}")

    def _insert(self, side: int) -> None:
        slots, stops = self._reading.slots, self._stops()
        if not self._slot:
            self._settle(token_of(*self._symbol()))
            return
        neighbours = (
            [i for i in stops if i > self.index][:1] if side else [i for i in stops if i < self.index][-1:]
        )
        here, *next_door = ((slots[i].left + slots[i].right) // 2 for i in [self.index, *neighbours])
        reach = min([2 * SPACING, *(abs(other - here) // 2 for other in next_door)])
        token = token_of(*self._symbol())
        self.index += side
        self._store(correction.insert(self._reading, self.index, here + reach * (2 * side - 1), token))

    def _ask_name(self) -> None:
        prompt = "SHAPE-POSITION. A new shape is learnt by Learn this hand."
        name, accepted = QInputDialog.getText(self, "Symbol", prompt, text=token_of(*self._symbol()))
        if accepted:
            self._settle(canonical_token("".join(name.split())))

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
