"""The places where the voices clash, and those that were changed to make them agree."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QListWidget, QTabBar, QWidget

from scoreseek.engine.works import Change, Clash, WorkScore
from scoreseek.gui.score.workspace import ScoreWorkspace
from scoreseek.gui.widgets import STRETCH, action, button, column, paint_hint, row, sentence

CLASHES, CHANGES = range(2)
_NONE = "No clash was found.", "Every voice stands as it was read."


class _HintedList(QListWidget):
    hint = ""  # shown while the list is empty

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            paint_hint(self, self.hint)


class IssueList(QWidget):
    opened = Signal()

    def __init__(self, workspace: ScoreWorkspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.issues: Sequence[Change | Clash] = ()
        self.kinds = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        for tip in (
            "Places where the voices do not agree, worst first. They are marked in red.",
            "Where the reading was changed to make the voices agree. They are marked in green.",
        ):
            self.kinds.setTabToolTip(self.kinds.addTab(""), tip)
        self.list = _HintedList()
        self.list.setAccessibleName("Clashes and changes")
        self.list.setWordWrap(True)
        self.list.setAlternatingRowColors(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.accept = action(self, "Accept", self._accept, tip="Make this change your own correction")
        self.keep = action(self, "Keep as read", self._keep, tip="The reading is right here: leave it alone")
        self._accepting = button(self.accept)
        self.setLayout(
            column(self.kinds, (self.list, 1), row(self._accepting, button(self.keep), STRETCH), spacing=3)
        )

        self.kinds.currentChanged.connect(self._show)
        self.list.currentRowChanged.connect(self._open)
        self.list.itemClicked.connect(self._open)
        workspace.score_changed.connect(self._show)
        self._show()

    @property
    def _chosen(self) -> Change | Clash | None:
        return self.issues[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    def _show(self) -> None:
        score = self._workspace.score
        both = (score.clashes, score.changes) if score else ((), ())
        for index, name in enumerate(("Clashes", "Changes")):
            self.kinds.setTabText(index, f"{name} ({len(both[index])})" if score else name)
        chosen, self.issues = self._chosen, both[self.kinds.currentIndex()]
        self.list.blockSignals(True)
        self.list.hint = _NONE[self.kinds.currentIndex()] if score else ""
        self.list.clear()
        self.list.addItems([_entry(score, issue) for issue in self.issues] if score else [])
        self.list.setCurrentRow(self.issues.index(chosen) if chosen and chosen in self.issues else -1)
        self.list.blockSignals(False)
        self._accepting.setVisible(self.kinds.currentIndex() == CHANGES)
        self._offer()

    def _offer(self) -> None:
        issue = self._chosen
        self.accept.setEnabled(isinstance(issue, Change) and issue.before != issue.after)
        self.keep.setEnabled(issue is not None)

    def _open(self) -> None:
        self._offer()
        if issue := self._chosen:
            self._workspace.go_to(issue.place)
            self.opened.emit()

    def _accept(self) -> None:
        if isinstance(issue := self._chosen, Change):
            self.accept.setEnabled(False)  # until the score has followed, or it could be made twice
            self._workspace.project.works.accept(issue)

    def _keep(self) -> None:
        if issue := self._chosen:
            self._workspace.project.markings.keep(issue.place)


def _entry(score: WorkScore, issue: Change | Clash) -> str:
    where = f"Bar {score.bar_number(issue)}, {score.voices[issue.voice].music.name}"
    return f"{where}\n{sentence(issue.reason)}"
