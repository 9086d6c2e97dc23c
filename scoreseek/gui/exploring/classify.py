"""The Classify view: how well a field can be told from the music, and by which patterns."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView, QTabWidget

from scoreseek.engine.exploring import FILE, METHODS, NAME, SONG, Classification, Telling
from scoreseek.engine.melodies import DEFAULT_K, Evaluation, Method, Outcome
from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.gui.engraving import ScoreView, Sheet
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Lines
from scoreseek.gui.melodies.explain import Case
from scoreseek.gui.melodies.validation import ValidationView
from scoreseek.gui.widgets import Table, boxed, button, choice, column, label, offer, row
from scoreseek.progress import Progress

_IDLE = (
    "Choose a field, such as genre, region, composer or mode, and press Run.\n"
    "Fields come from the files, from the columns of your labels, and from the Collection view."
)


@dataclass
class _Run:
    """The first method's job makes the classification, and finds its patterns."""

    make: Callable[[Progress, int], Classification]
    classification: Classification | None = None
    telling: Mapping[str, list[Telling]] = field(default_factory=dict)

    def evaluate(self, method: Method, k: int, progress: Progress) -> Evaluation:
        self.classification = self.classification or self.make(progress, CORES)
        evaluation = self.classification.evaluate(method, k, progress)
        self.telling = self.classification.telling
        return evaluation


class ClassifyView(ValidationView):
    """Unlike the evaluation of songs, it waits to be run."""

    motif_wanted = Signal(str)

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__(project.melodies, jobs, [(method, DEFAULT_K) for method in METHODS], "value", _IDLE)
        self._explore = project.explore
        self._run = _Run(partial(self._explore.classification, SONG, None))
        self._telling: Sequence[Telling] = ()
        self._listing = WhenShown(self, self._list_fields)
        self.field = choice("Field", tip="The field whose values are to be told apart")
        self.group = choice("Kept in one fold", tip="What the models must not see on both sides of a test")
        self.value = choice("Value")
        self.value.setSizeAdjustPolicy(self.value.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.patterns = Table(["Pattern", "In", "Others"])
        self.patterns.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.hideColumn(self.table.columnCount() - 1)  # there is no answer "none of these"
        self.patterns.horizontalHeader().setStretchLastSection(False)
        self.patterns.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        key = label(
            "The share of the melodies that hold each. Double-click intervals or pitches to find them.",
            muted=True,
            wrap=True,
        )
        self.sides = QTabWidget(documentMode=True)
        self.sides.addTab(boxed(column(self.value, (self.patterns, 1), key)), "Patterns")
        self.sides.addTab(self.outcomes, "Misses")
        self.reasons, self.score = Lines(5), ScoreView()
        self._miss = boxed(column(self.reasons, (self.score, 1)))
        self._miss.hide()
        controls = label("Classify by"), self.field, label("keeping together"), self.group, button(self.run)
        self.arrange(row(*controls, (self.summary, 1)), self.sides, self._miss)

        self.field.currentIndexChanged.connect(self._name_groups)
        self.value.currentIndexChanged.connect(self._show_patterns)
        self.patterns.activated.connect(lambda index: self._find(self._telling[index.row()]))
        self.matrix.picked.connect(lambda: self.sides.setCurrentWidget(self.outcomes))

    def forget(self) -> None:
        super().forget()
        self._listing.expire()

    def _list_fields(self) -> None:
        def show(fields: list[str]) -> None:
            offer(self.field, [name for name in fields if name not in (NAME, FILE)])
            offer(self.group, ["", *fields])
            self._name_groups()

        self._jobs.submit(
            (self, "fields"),
            lambda progress: self._explore.catalogue(progress).fields,
            show,
            title="Listing melodies",
        )

    def _name_groups(self) -> None:
        """A song is itself a tune family, so its members have to be tested against each other."""
        self.group.setItemText(0, "near-copies" if self.field.currentText() == SONG else "tune families")

    def _start(self) -> None:
        group = self.group.currentText() if self.group.currentIndex() > 0 else None
        self._run = _Run(partial(self._explore.classification, self.field.currentText() or SONG, group))
        self._miss.hide()
        self.value.clear()
        super()._start()

    def _work(self, method: Method, k: int) -> Callable[[Progress], Evaluation]:
        return partial(self._run.evaluate, method, k)

    def _summary(self, evaluation: Evaluation) -> str:
        classification = self._run.classification
        assert classification
        sizes = Counter(outcome.song for outcome in evaluation.outcomes)
        self.value.addItems(sorted(classification.values, key=lambda value: -sizes[value]))
        text = f"{len(evaluation.outcomes):,} melodies of {len(sizes)} values."
        left_out = classification.rare + evaluation.untested
        return text + f" Left out for a rare value: {left_out:,}." * bool(left_out)

    def _show_patterns(self) -> None:
        self._telling = self._run.telling.get(self.value.currentText(), ())
        self.patterns.show_rows([(it.name, f"{it.inside:.0%}", f"{it.outside:.0%}") for it in self._telling])

    def _find(self, telling: Telling) -> None:
        if telling.query:
            self.motif_wanted.emit(telling.query)

    def _explain(self, outcomes: Sequence[Outcome], index: int) -> None:
        """The tree models speak by bars, as under Explain. The default speaks by patterns."""
        classification, evaluation, outcome = self._run.classification, self.selected, outcomes[index]
        assert classification
        if evaluation.method is not Method.BEST:
            cases = [
                Case(
                    f"{self._names.get(it.id, '')}: “{it.song}”, taken for “{it.chosen}”",
                    f"{evaluation.caption}, trained without fold {it.fold}, which holds this melody.",
                    (f"the true {classification.field}", "its strongest rival"),
                    partial(classification.explain, evaluation, it, self._melodies.melody),
                    it.id,
                )
                for it in outcomes
            ]
            self.explanation_wanted.emit(cases, index)
            return

        def work(_: Progress) -> tuple[str, Sheet]:
            sides = (
                f"For “{value}”: {'; '.join(names) or 'nothing'}."
                for value, names in classification.reasons(outcome)
            )
            return "\n".join([self._names.get(outcome.id, ""), *sides]), Sheet(
                self._melodies.melody(outcome.id)
            )

        self._jobs.submit((self, "miss"), work, lambda result: self._show_miss(*result))

    def _show_miss(self, reasons: str, sheet: Sheet) -> None:
        self.reasons.setText(reasons)
        self.score.show_sheet(sheet)
        self._miss.show()
