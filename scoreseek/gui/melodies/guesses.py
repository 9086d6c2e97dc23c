"""The part, key, metre and pickup of a melody: each with its source, open to change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from scoreseek.engine.melodies import Choices, Melody
from scoreseek.engine.melodies.scores import key_name
from scoreseek.gui.widgets import boxed, choice, column, label, row
from scoreseek.notation.work import Key, Metre

_SOURCES = {"file": "as written", "estimated": "estimated", "user": "your choice"}
_KEYS = {Key(tonic, minor): key_name(Key(tonic, minor)) for minor in (False, True) for tonic in range(12)}
_METRES = [
    Metre(beats, unit)
    for unit, counts in {2: (2, 3, 4), 4: (2, 3, 4, 5, 6), 8: (3, 5, 6, 7, 9, 12)}.items()
    for beats in counts
]
_UNITS = {Fraction(1): "quarter", Fraction(1, 2): "eighth", Fraction(1, 4): "sixteenth"}


class Guesses(QWidget):
    chosen = Signal(Choices)

    def __init__(self) -> None:
        super().__init__()
        self._choices = Choices()
        self._values: dict[str, list[Any]] = {}
        self.boxes = {name: choice(name.title()) for name in ("part", "key", "metre", "pickup")}
        self.captions = {name: label(muted=True) for name in self.boxes}
        for name, box in self.boxes.items():
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMaxVisibleItems(26)
            box.activated.connect(partial(self._choose, name))
            self.captions[name].setMinimumWidth(1)
        columns = [
            (boxed(column(self.captions[name], box, spacing=1)), 1) for name, box in self.boxes.items()
        ]
        self.setLayout(row(*columns, spacing=8))

    def show_guesses(self, melody: Melody, part_names: Sequence[str], choices: Choices) -> None:
        self._choices = choices
        first = melody.bars[0].metre
        metres: dict[Metre | None, str] = {metre: str(metre) for metre in [*_METRES, first]}
        if any(bar.metre != first for bar in melody.bars):
            metres[None] = f"{first}, changing"
        pickup = -melody.notes[0].onset % first.length
        pickups = sorted(
            {
                pickup,
                *(
                    Fraction(count, 4)
                    for count in range(int(4 * first.length))
                    if count % 2 == 0 or count == 1
                ),
            }
        )
        self._fill("part", dict(enumerate(part_names)), melody.part, melody)
        self._fill("key", _KEYS, melody.key, melody)
        self._fill("metre", metres, None if None in metres else first, melody)
        self._fill("pickup", {length: _pickup_name(length) for length in pickups}, pickup, melody)
        self.boxes["part"].setEnabled(len(part_names) > 1)

    def _fill(self, name: str, options: Mapping[Any, str], current: object, melody: Melody) -> None:
        entries = list(options.items())
        if getattr(self._choices, name) is not None:
            entries.insert(0, (None, "Automatic"))
        self._values[name] = [value for value, _ in entries]
        self.boxes[name].clear()
        self.boxes[name].addItems([text for _, text in entries])
        self.boxes[name].setCurrentIndex(self._values[name].index(current))
        source = _SOURCES.get(melody.sources.get(name, ""))
        self.captions[name].setText(f"{name.title()} · {source}" if source else name.title())

    def _choose(self, name: str, index: int) -> None:
        changes = {name: self._values[name][index]}
        if name == "metre":
            changes["pickup"] = None  # the old one may not fit the new bars
        self.chosen.emit(replace(self._choices, **changes))


def _pickup_name(quarters: Fraction) -> str:
    if not quarters:
        return "None"
    unit = next((unit for unit in _UNITS if quarters % unit == 0), Fraction(1))
    return f"{quarters / unit} {_UNITS[unit]}{'s' * (quarters > unit)}"
