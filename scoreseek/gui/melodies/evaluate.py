"""The Evaluate view: cross-validation of every method, and what each got wrong."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox

from scoreseek.engine.exploring import cause_of
from scoreseek.engine.melodies import (
    DISCOUNT,
    DISCOUNTS,
    TABLE,
    Evaluation,
    FoldCount,
    Melodies,
    Method,
    Outcome,
)
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.melodies.explain import Case
from scoreseek.gui.melodies.validation import ValidationView
from scoreseek.gui.widgets import (
    button,
    choice,
    row,
)
from scoreseek.plurals import counted
from scoreseek.progress import Progress

_FOLDS: dict[str, FoldCount] = {"Standard folds": None, "5 folds": 5, "10 folds": 10, "Leave one out": "loo"}
_ROWS = sorted(TABLE, key=lambda row: list(Method).index(row[0]))
_IDLE = (
    "Cross-validation hides each variation in turn, and asks every method to name its song.\n"
    "Press Run to start."
)


class EvaluateView(ValidationView):
    """Runs when first looked at."""

    def __init__(self, melodies: Melodies, jobs: Jobs) -> None:
        super().__init__(melodies, jobs, _ROWS, "song", _IDLE)
        self._running = WhenShown(self, self._start)
        self.folds = choice(
            "Folds", list(_FOLDS), "The standard folds are those of your labels, or else three"
        )
        self.discount = QDoubleSpinBox(prefix="Discount ", singleStep=0.05)
        self.discount.setKeyboardTracking(False)
        self.discount.setRange(*DISCOUNTS)
        self.discount.setValue(DISCOUNT)
        self.discount.setAccessibleName("Back-off discount")
        self.discount.setToolTip("What both tree methods take off each count, to share among unseen forks")
        self.arrange(row(self.folds, self.discount, button(self.run), (self.summary, 1)), self.outcomes)
        self.folds.currentIndexChanged.connect(self._start)
        self.discount.valueChanged.connect(self._start)

    def forget(self) -> None:
        super().forget()
        self._running.expire()

    def _work(self, method: Method, k: int) -> Callable[[Progress], Evaluation]:
        folds = _FOLDS[self.folds.currentText()]
        return partial(self._melodies.evaluate, method, k, folds, discount=self.discount.value())

    def _explain(self, outcomes: Sequence[Outcome], index: int) -> None:
        self.explanation_wanted.emit([self._case(self.selected, outcome) for outcome in outcomes], index)

    def _case(self, evaluation: Evaluation, outcome: Outcome) -> Case:
        name, missed = self._names.get(outcome.id, ""), outcome.rank > 1
        unseen = (
            "this variation"
            if evaluation.leave_one_out
            else f"fold {outcome.fold}, which holds this variation"
        )
        answer = f"was taken for “{outcome.chosen}”" if missed else "was named rightly"
        answer += f", as “{outcome.also}” is the same tune" * bool(outcome.also)
        return Case(
            f"{name} {'got “none of these”' if outcome.none_of_these else answer}",
            f"{evaluation.caption}, trained without {unseen}. The true song came in place {outcome.rank}.",
            ("the true song", "the song in first place" if missed else "the runner-up"),
            partial(self._melodies.explain_outcome, evaluation, outcome),
            outcome.id,
            partial(cause_of, self._melodies, evaluation, outcome) if missed else None,
        )

    def _summary(self, evaluation: Evaluation) -> str:
        folds = "each left out in turn" if evaluation.leave_one_out else f"in {len(evaluation.folds)} folds"
        variations, songs = (
            counted(len(evaluation.outcomes), "variation"),
            counted(len(evaluation.songs), "song"),
        )
        text = f"{variations} of {songs}, {folds}."
        if evaluation.untested:
            text += f" Not asked, because no other fold holds their song: {evaluation.untested:,}."
        if evaluation.joined:
            text += f" Right under another name of the same tune: {evaluation.joined:,}."
        if evaluation.twins:
            text += f" Asked without their twins: {evaluation.twins:,}."
        return text
