"""The list of an evaluation's misses, or of the variations in one cell of its confusion matrix."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from scoreseek.engine.melodies import Outcome
from scoreseek.gui.labels import Lines
from scoreseek.gui.melodies.confusion import NONE_OF_THESE
from scoreseek.gui.melodies.ranked import Entry, RankedList, short_name
from scoreseek.gui.widgets import action, button, column, row


def answer_of(outcome: Outcome) -> str:
    """Its column in the confusion matrix."""
    return NONE_OF_THESE if outcome.none_of_these else outcome.chosen


class Outcomes(QWidget):
    opened = Signal(list, int)
    """The listed outcomes, and the index of the one to open."""
    widened = Signal()

    def __init__(self, noun: str) -> None:
        super().__init__()
        self._noun = noun
        self._all: Sequence[Outcome] = ()
        self._names: Mapping[int, str] = {}
        self.listed: list[Outcome] = []
        self.heading = Lines(2)
        self.list = RankedList("Misses")
        self.all_misses = button(action(self, "All misses", self._widen))
        self.setLayout(column(row((self.heading, 1), self.all_misses), (self.list, 1)))
        self.list.clicked.connect(self._open)
        self.list.activated.connect(self._open)

    def show_outcomes(self, outcomes: Sequence[Outcome], names: Mapping[int, str]) -> None:
        self._all, self._names = outcomes, names
        self._widen()

    def wait(self) -> None:
        self.show_outcomes([], {})
        self.heading.setText("")

    def narrow(self, song: str, answer: str) -> None:
        self._list([outcome for outcome in self._all if (outcome.song, answer_of(outcome)) == (song, answer)])
        self.heading.setText(f"{len(self.listed):,} in this cell")
        self.all_misses.show()

    def _widen(self) -> None:
        self._list([outcome for outcome in self._all if outcome.rank > 1])
        self.heading.setText(
            f"{len(self.listed):,} missed first place. Click to see why."
            if self.listed
            else "No misses. Choose another method, or click a cell."
        )
        self.all_misses.hide()
        self.widened.emit()

    def _list(self, outcomes: list[Outcome]) -> None:
        self.listed = sorted(outcomes, key=lambda outcome: -outcome.probability)
        self.list.show_entries([self._entry(outcome) for outcome in self.listed])

    def _entry(self, outcome: Outcome) -> Entry:
        right = outcome.rank == 1
        if outcome.none_of_these:
            answer, share = (
                f"none of these; first: {'its own song' if right else outcome.chosen}",
                outcome.none_probability,
            )
        else:
            answer, share = "named rightly" if right else f"taken for {outcome.chosen}", outcome.probability
        tip = f"The bar shows how sure the answer was. The true {self._noun} came in place {outcome.rank}."
        name = short_name(self._names.get(outcome.id, ""), outcome.song)
        key = None if outcome.none_of_these else outcome.id
        return Entry(key, name, share, right and key is not None, (outcome.song, answer), tip)

    def _open(self) -> None:
        self.opened.emit(self.listed, self.list.currentIndex().row())
