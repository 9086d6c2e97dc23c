"""A book's symbols side by side: the look-alikes of a correction, or all of one shape."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from scoreseek.engine.pages import Place
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.manuscripts.crops import CropSheet
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.query.glyphs import token_icon, usual_step
from scoreseek.gui.query.names import shape_name
from scoreseek.gui.query.palette import ShapePalette
from scoreseek.gui.widgets import STRETCH, action, boxed, button, choice, column, label, row
from scoreseek.notation.tokens import GAP, shape_of, split_token, token_of
from scoreseek.plurals import counted
from scoreseek.progress import Progress

_TICKING = "Click to tick, Shift and a click for a run. Double-click, or O, opens the page."


class SymbolsView(QStackedWidget):
    opened = Signal(Place)
    left = Signal()  # the look-alikes are dealt with
    noticed = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.browser, self.look_alikes = ShapeBrowser(workspace), LookAlikes(workspace)
        for view in (self.browser, self.look_alikes):
            self.addWidget(view)
            view.sheet.opened.connect(self.opened)
            view.changed.connect(lambda count: self.noticed.emit(f"Changed {counted(count, 'symbol')}."))
        self.forget = self.browser.forget
        self.look_alikes.closed.connect(self.left)
        self.look_alikes.closed.connect(partial(self.setCurrentWidget, self.browser))

    def offer(self, places: Sequence[Place]) -> None:
        self.look_alikes.offer(places)
        self.setCurrentWidget(self.look_alikes)
        self.look_alikes.sheet.setFocus()


class _Changing(QWidget):
    changed = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._symbols = workspace, workspace.project.symbols
        self.sheet = CropSheet(workspace)
        self.tick_all = action(self, "Tick all", self.sheet.selectAll)
        self.tick_none = action(self, "Tick none", self.sheet.clearSelection)

    def _key(self, text: str, run: Callable[[], object], key: str, tip: str) -> QAction:
        entry = action(self, text, run, key, tip)
        entry.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        return entry

    def _change(self, change: Callable[[], int]) -> None:
        self._workspace.jobs.submit(None, lambda progress: change(), self._report)

    def _report(self, count: int) -> None:
        if count:
            self.changed.emit(count)


class LookAlikes(_Changing):
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.question = label(bold=True)
        self.fix = self._key("Fix", self._fix, "Return", "Change the ticked ones, and reject the rest")
        self.cancel = self._key("Cancel", self.closed.emit, "Esc", "Change nothing")
        tools = map(button, (self.tick_all, self.tick_none, self.fix, self.cancel))
        advice = label(
            f"The likeliest come first. {_TICKING} Orange dots mark what is read already.", muted=True
        )
        self.setLayout(column(row(self.question, STRETCH, *tools), advice, (self.sheet, 1), margin=8))
        self.sheet.itemSelectionChanged.connect(self._count)

    def offer(self, places: Sequence[Place]) -> None:
        self.sheet.show_places(places)
        self.question.setText(_question(places[0]))
        self._count()

    def _count(self) -> None:
        count = len(self.sheet.selectedIndexes())
        self.fix.setText(f"Fix {count} of {len(self.sheet.places)}" if count else "Reject all")

    def _fix(self) -> None:
        ticked = self.sheet.ticked
        self._change(partial(self._symbols.fix, ticked, {*self.sheet.places} - {*ticked}))
        self.sheet.show_places(())
        self.closed.emit()


class ShapeBrowser(_Changing):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._book: int | None = None
        self.shape = choice("Shape", tip="The open book's shapes, the commonest first")
        self.shape.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.shape.setIconSize(QSize(24, 24))
        self.shape.setMaxVisibleItems(20)
        self.advice = label(muted=True)
        self.shapes = ShapePalette(rows=2)
        self.delete = self._key("Delete", partial(self._reshape, GAP), "Delete", "Nothing is written there")
        self._tools = boxed(row(label("Change the ticked ones to"), (self.shapes, 1), button(self.delete)))
        head = row(self.shape, (self.advice, 1), button(self.tick_all), button(self.tick_none))
        self.setLayout(column(head, (self.sheet, 1), self._tools, margin=8))

        self.forget = WhenShown(self, self._list).expire
        self.shape.activated.connect(self.forget)
        self.shapes.picked.connect(self._reshape)
        self.sheet.itemSelectionChanged.connect(self._enable)
        workspace.vocabulary_changed.connect(lambda tokens: self.shapes.set_shapes(map(shape_of, tokens)))
        workspace.page_changed.connect(self._follow_book)
        self._enable()

    def _follow_book(self) -> None:
        if (book := page.book if (page := self._workspace.page) else None) != self._book:
            self._book = book
            self.forget()

    def _list(self) -> None:
        book, chosen = self._book, self.shape.currentData()

        def listing(progress: Progress) -> tuple[dict[str, int], str, list[Place]]:
            counts = self._symbols.shapes(book, progress) if book else {}
            shape = chosen if chosen in counts else next(iter(counts), "")
            return counts, shape, self._symbols.browse(book, shape) if book and shape else []

        self.sheet.hint = "Comparing the symbols…"
        self._workspace.jobs.submit("browse symbols", listing, lambda found: self._show(*found))

    def _show(self, counts: dict[str, int], shape: str, places: list[Place]) -> None:
        self.shape.clear()
        for each, count in counts.items():
            icon = token_icon(token_of(each, usual_step(each)), 24)
            self.shape.addItem(icon, f"{shape_name(each)} ({count:,})", each)
        self.shape.setCurrentIndex(self.shape.findData(shape))
        order = (
            f"The {len(places):,} least typical"
            if len(places) < counts.get(shape, 0)
            else "The least typical"
        )
        self.advice.setText(f"{order} come first. {_TICKING}" if places else "")
        self.sheet.show_places(places, "The open book has no symbols that are still to be checked.")

    def _enable(self) -> None:
        self._tools.setEnabled(bool(self.sheet.selectedIndexes()))

    def _reshape(self, shape: str) -> None:
        self._change(partial(self._symbols.reshape, self.sheet.ticked, shape))
        self.shapes.show_shape("")


def _question(place: Place) -> str:
    if place.token == GAP:
        return "Which of these are no symbol at all?"
    name = shape_name(shape_of(place.token))
    if shape_of(place.slot.best) != shape_of(place.token):
        return f"Which of these should be read as: {name}?"
    rise = split_token(place.token)[1] - split_token(place.slot.best)[1]
    return (
        f"Which of these stand {counted(abs(rise), 'step')} {'higher' if rise > 0 else 'lower'}, as marked?"
    )
