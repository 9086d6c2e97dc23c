"""The Explain view: why one song came before another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLabel, QStackedWidget

from scoreseek.engine.melodies import Explanation, Melodies
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Elided
from scoreseek.gui.melodies.comparison import COLOURS, Comparison, ComparisonView
from scoreseek.gui.melodies.transport import Transport
from scoreseek.gui.widgets import action, boxed, button, column, hint, label, row, sentence

_EMPTY = (
    "Here a melody is set beside the two songs that compete for it, bar by bar.\n\n"
    "Click a miss under Evaluate, or choose a song under Identify and press Explain."
)
_KEY = "Lines join aligned notes, and are dotted where the pitches differ. Double-click any bar to hear it."


@dataclass(frozen=True)
class Case:
    """Something to explain."""

    title: str
    basis: str  # which models were used
    roles: tuple[str, str]  # what the two songs are to the query
    explain: Callable[[], Explanation]
    variation: int | None = None  # the query's id, if it has one


class ExplainView(QStackedWidget):
    variation_wanted = Signal(int)

    def __init__(self, melodies: Melodies, jobs: Jobs) -> None:
        super().__init__()
        self._melodies, self._jobs = melodies, jobs
        self._cases: Sequence[Case] = ()
        self._index = 0
        self.hint = hint(_EMPTY)
        self.title, self.basis = Elided(heading=True), Elided(muted=True)
        self.sentence = label(wrap=True)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.score = ComparisonView()
        self.transport = Transport(self.score)
        self.trees = QCheckBox("Show trees")
        self.trees.setChecked(True)
        self.trees.setToolTip("Point at a node for its fork, counts and back-off")
        self.trees.toggled.connect(lambda shown: self.score.show_comparison(self.score.comparison, shown))
        self.previous = action(self, "‹ Previous", lambda: self._open(self._index - 1), "Alt+Left")
        self.next = action(self, "Next ›", lambda: self._open(self._index + 1), "Alt+Right")
        self.open = action(
            self, "Open in Identify", self._open_variation, tip="To edit it, or move it to another song"
        )
        self._position = label(muted=True)
        self._steps = boxed(row(button(self.previous), self._position, button(self.next)))
        key = Elided(muted=True)
        key.setText(_KEY)
        page = column(
            row((boxed(column(self.title, self.basis, spacing=0)), 1), button(self.open), self._steps),
            self.sentence,
            self.legend,
            (self.score, 1),
            row(button(self.transport.action), self.trees, (key, 1)),
            margin=6,
        )
        self.addWidget(self.hint)
        self.addWidget(boxed(page))

    def show_cases(self, cases: Sequence[Case], index: int = 0) -> None:
        self._cases = cases
        self._say("Comparing…")
        self._open(index)

    def forget(self) -> None:
        """The models behind the explanation no longer exist."""
        self._jobs.cancel(self)
        self._cases = ()
        self._say(_EMPTY)

    def _say(self, text: str) -> None:
        self.score.show_comparison(None, False)
        self.hint.setText(text)
        self.setCurrentIndex(0)

    def _open(self, index: int) -> None:
        self._index, case = index, self._cases[index]
        self.previous.setEnabled(index > 0)
        self.next.setEnabled(index + 1 < len(self._cases))

        def work(_: object) -> tuple[Comparison, str]:
            comparison = Comparison(case.explain())
            return comparison, self._legend(case, comparison)

        self._jobs.submit(
            self,
            work,
            lambda result: self._show(case, *result),
            refused=lambda error: self._say(sentence(error)),
        )

    def _legend(self, case: Case, comparison: Comparison) -> str:
        explanation, lines = comparison.explanation, []
        totals = comparison.shares.clip(min=0).sum(), comparison.shares.clip(max=0).sum()
        sides = explanation.first, explanation.second
        for place, role, side, colour, total in zip(
            ("Above", "Below"), case.roles, sides, COLOURS, totals, strict=True
        ):
            name = self._melodies.variation(side.variation).name
            moved = ", transposed" if side.transposition else ""
            lines.append(
                f"<tr><td><font color={colour.name()}>■</font> {place}, {role}: <b>{escape(side.song)}</b> "
                f"· {escape(name)}{moved}</td><td align=right>Bars that speak for it</td>"
                f"<td align=right>&nbsp;&nbsp;{comparison.figure(total)}</td></tr>"
            )
        difference = comparison.figure(explanation.difference)
        return (
            f"<table width=100%>{''.join(lines)}<tr><td></td>"
            "<td align=right>Difference between their scores</td>"
            f"<td align=right width=60><b>{difference}</b></td></tr></table>"
        )

    def _show(self, case: Case, comparison: Comparison, legend: str) -> None:
        self.title.setText(case.title)
        self.basis.setText(case.basis)
        self.sentence.setText(comparison.explanation.sentence)
        self.legend.setText(legend)
        self.open.setEnabled(case.variation is not None)
        self._position.setText(f"{self._index + 1} of {len(self._cases)}")
        self._steps.setVisible(len(self._cases) > 1)
        self.score.show_comparison(comparison, self.trees.isChecked())
        self.setCurrentIndex(1)
        self.score.setFocus()

    def _open_variation(self) -> None:
        self.variation_wanted.emit(self._cases[self._index].variation)
