"""The Explain view: why one song came before another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QStackedWidget, QWidget

from scoreseek.engine.exploring import Cause
from scoreseek.engine.melodies import Explanation, Melodies
from scoreseek.gui.exploring.stack_view import KEY, StackView, Staff
from scoreseek.gui.figures import entitle
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Caution, Elided, Lines
from scoreseek.gui.melodies.comparison import COLOURS, Comparison, ComparisonView
from scoreseek.gui.melodies.transport import Transport
from scoreseek.gui.widgets import action, boxed, button, choice, column, hint, label, literal, row, sentence
from scoreseek.notation.names import transposition_name

_EMPTY = (
    "Here a melody is set beside the two songs that compete for it, bar by bar.\n\n"
    "Choose a song under Identify and press Explain, or click a miss under Evaluate the methods."
)
_LAYOUTS = {
    "Aligned notes": KEY,
    "Bars": "Double-click any bar to hear it.",
    "Bars and trees": "Point at a node for its fork, counts and back-off. Double-click any bar to hear it.",
}


@dataclass(frozen=True)
class Case:
    """Something to explain."""

    title: str
    basis: str  # which models were used
    roles: tuple[str, str]  # what the two songs are to the query
    explain: Callable[[], Explanation]
    variation: int | None = None  # the query's id, if it has one
    cause: Callable[[], Cause] | None = None  # tests why it was missed


class ExplainView(QStackedWidget):
    variation_wanted = Signal(int)
    mended = Signal(int)  # the id of the variation that was changed

    def __init__(self, melodies: Melodies, jobs: Jobs) -> None:
        super().__init__()
        self._melodies, self._jobs = melodies, jobs
        self._cases: Sequence[Case] = ()
        self._index = 0
        self.hint = hint(_EMPTY)
        self.title, self.basis = Elided(heading=True), Elided(muted=True)
        self.sentence = Lines(1)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.score = ComparisonView()
        self.transport = Transport(self.score)
        self.stack = StackView()
        self._views = QStackedWidget()
        self._views.addWidget(self.stack.scroller())
        self._views.addWidget(self.score)
        self.layouts = choice("Layout", list(_LAYOUTS))
        self.layouts.currentIndexChanged.connect(lambda: self._arrange(self.score.comparison))
        self.cause = Caution()
        self._cause: Cause | None = None
        self.mend = action(self, "Mend", self._mend)
        self._mend_button = button(self.mend)
        self.previous = action(self, "‹ Previous", lambda: self._open(self._index - 1), "Alt+Left")
        self.next = action(self, "Next ›", lambda: self._open(self._index + 1), "Alt+Right")
        self.open = action(
            self, "Open in Identify", self._open_variation, tip="To edit it, or move it to another song"
        )
        self._position = label(muted=True)
        self._steps = boxed(row(button(self.previous), self._position, button(self.next)))
        self._key = Elided(muted=True)
        page = column(
            row((boxed(column(self.title, self.basis, spacing=0)), 1), button(self.open), self._steps),
            self.sentence,
            self.legend,
            row((self.cause, 1), self._mend_button),
            (self._views, 1),
            row(button(self.transport.action), self.layouts, (self._key, 1)),
            margin=6,
        )
        self.addWidget(self.hint)
        self.addWidget(boxed(page))
        self._say(_EMPTY)

    def show_cases(self, cases: Sequence[Case], index: int = 0) -> None:
        self._cases = cases
        self._say("Comparing…")
        self._open(index)

    def forget(self) -> None:
        """The models behind the explanation no longer exist."""
        self._jobs.cancel(self)
        self._jobs.cancel((self, "cause"))
        self._cases = ()
        self._say(_EMPTY)

    def _say(self, text: str) -> None:
        self.score.show_comparison(None, False)
        self.hint.setText(text)
        self.previous.setEnabled(False)
        self.next.setEnabled(False)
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
        self._show_cause(None)
        if cause := case.cause:
            self.cause.say(["Testing the likely causes…"])
            self._jobs.submit(
                (self, "cause"), lambda _: cause(), self._show_cause, refused=lambda _: self._show_cause(None)
            )
        else:
            self._jobs.cancel((self, "cause"))

    def _show_cause(self, cause: Cause | None) -> None:
        self._cause, can_mend = cause, bool(cause and cause.id)
        self.cause.say([f"{cause.finding} {cause.advice * (not can_mend)}".rstrip()] if cause else [])
        self.mend.setText(literal(cause.advice) if cause else "")
        self._mend_button.setVisible(can_mend)

    def _mend(self) -> None:
        if cause := self._cause:
            self._jobs.submit(
                None, lambda _: cause.mend(self._melodies), lambda _: self.mended.emit(cause.id)
            )

    def _legend(self, case: Case, comparison: Comparison) -> str:
        explanation, lines = comparison.explanation, []
        totals = comparison.shares.clip(min=0).sum(), comparison.shares.clip(max=0).sum()
        sides = explanation.first, explanation.second
        for place, role, side, colour, total in zip(
            ("Above", "Below"), case.roles, sides, COLOURS, totals, strict=True
        ):
            name = self._melodies.variation(side.variation).name
            moved = f", moved {transposition_name(side.transposition)}" if side.transposition else ""
            lines.append(
                f"<tr><td><font color={colour.name()}>■</font> {place}, {role}: <b>{escape(side.song)}</b> "
                f"· {escape(name)}{moved}</td><td align=right>Bars that speak for it</td>"
                f"<td align=right>&nbsp;&nbsp;{comparison.figure(total)}</td></tr>"
            )
        difference = comparison.figure(explanation.difference)
        return (
            f"<table width=100%>{''.join(lines)}<tr><td></td>"
            f"<td align=right>Difference between their scores, in {explanation.unit}</td>"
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
        explanation = comparison.explanation
        songs = (
            f"Above, in blue: “{explanation.first.song}”, {case.roles[0]}. "
            f"Below, in orange: “{explanation.second.song}”, {case.roles[1]}. "
            f"The query between them shows what each bar adds to their difference, in {explanation.unit}."
        )
        for view, key in ((self.score, ""), (self.stack, KEY)):
            entitle(view, case.title, explanation.sentence, songs, key, f"Method: {case.basis}.")
        self._arrange(comparison)
        self.setCurrentIndex(1)
        self.score.setFocus()

    def _arrange(self, comparison: Comparison | None) -> None:
        layout = self.layouts.currentIndex()
        self._key.setText(_LAYOUTS[self.layouts.currentText()])
        self._views.setCurrentIndex(min(layout, 1))
        self.score.show_comparison(comparison, layout == len(_LAYOUTS) - 1)
        if comparison:
            first, second = comparison.explanation.first.song, comparison.explanation.second.song
            query = Staff(0, "", remarks=comparison.remarks)
            self.stack.show_stack(
                comparison.stack, [Staff(1, first, COLOURS[0]), query, Staff(2, second, COLOURS[1])]
            )

    @property
    def figure(self) -> QWidget:
        """The music on show."""
        return self.score if self.layouts.currentIndex() else self.stack

    def _open_variation(self) -> None:
        self.variation_wanted.emit(self._cases[self._index].variation)
