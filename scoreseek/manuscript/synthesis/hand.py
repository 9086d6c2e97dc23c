"""An invented scribe's habits, drawn at random from one of six schools. Lengths are in staff spaces."""

from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np

from scoreseek.manuscript.synthesis import invention
from scoreseek.manuscript.synthesis.forms import Form, forms_of
from scoreseek.manuscript.synthesis.pen import Nib
from scoreseek.manuscript.synthesis.quirks import Quirks, random_quirks

SCHOOLS = {
    "white": 0.28,  # void lozenges and teardrops, 15th and 16th centuries
    "round": 0.26,  # large oval heads, as in 17th-century Spain
    "baroque": 0.15,  # small heads, beams and bar lines, about 1700
    "black": 0.13,  # 13th and 14th centuries
    "chant": 0.07,  # square notes on four lines
    "printed": 0.11,  # movable type, 16th and 17th centuries
}

# Each habit's range in the schools white, round, baroque, black or chant, and printed.
_COLUMNS = {"white": 0, "round": 1, "baroque": 2, "black": 3, "chant": 3, "printed": 4}
_SIZES = {  # these go together
    "thin": ((0.07, 0.14), (0.08, 0.24), (0.09, 0.21), (0.05, 0.11), (0.1, 0.19)),
    "head_width": ((0.28, 1.0), (0.95, 2.15), (0.8, 1.4), (0.3, 0.7), (0.8, 1.45)),
    "head_height": ((0.7, 1.3), (0.75, 1.35), (0.65, 1.1), (0.55, 1.1), (0.95, 1.65)),
    "square_width": ((0.36, 1.05), (1.0, 1.8), (0.9, 1.5), (0.24, 0.85), (0.85, 1.45)),
    "square_height": ((0.5, 0.95), (0.7, 1.2), (0.7, 1.05), (0.34, 0.85), (0.8, 1.35)),
    "stem_length": ((1.7, 3.4), (2.1, 3.7), (2.3, 3.7), (1.1, 2.6), (2.5, 3.5)),
    "dot": ((0.14, 0.34), (0.28, 0.5), (0.32, 0.55), (0.09, 0.25), (0.3, 0.55)),
    "sign_size": ((0.55, 1.15), (0.8, 1.25), (0.8, 1.15), (0.65, 1.15), (0.9, 1.35)),
}
_RANGES = {
    "broad": ((0.06, 0.28), (0.02, 0.24), (0.02, 0.18), (0.05, 0.2), (0.08, 0.3)),
    "angle": ((0.2, 1.1), (0.3, 1.9), (0.5, 1.8), (0.5, 1.1), (0.6, 1.0)),
    "slant": ((-0.04, 0.1), (-0.12, 0.22), (-0.06, 0.18), (-0.04, 0.06), (-0.01, 0.01)),
    "shake": ((0.005, 0.03), (0.015, 0.065), (0.015, 0.05), (0.005, 0.03), (0.003, 0.02)),
    "stem_width": ((0.06, 0.17), (0.1, 0.3), (0.1, 0.24), (0.04, 0.11), (0.12, 0.27)),
    "gap": ((0.0, 1.1), (0.3, 1.9), (0.4, 2.6), (0.1, 1.8), (0.15, 1.3)),
    "rest_width": ((0.09, 0.22), (0.16, 0.5), (0.3, 0.72), (0.05, 0.13), (0.15, 0.32)),
    "aim": ((0.02, 0.07), (0.03, 0.09), (0.03, 0.08), (0.02, 0.09), (0.01, 0.05)),
}


@dataclass(frozen=True)
class Hand:
    school: str
    nib: Nib
    head_width: float
    head_height: float
    square_width: float
    square_height: float
    stem_length: float
    stem_width: float
    gap: float  # between signs
    dot: float  # diameter
    rest_width: float
    sign_size: float
    aim: float  # standard deviation of a sign's height from its line or space
    stem_sides: tuple[float, float]  # where rising and falling stems leave the head: -1 left, 1 right
    stems_turn: int  # the lowest step whose stem falls
    turns_heads: bool  # whether a head with a falling stem is drawn upside down
    beaming: float  # the chance that neighbouring flagged notes share a beam
    beam_width: float
    beamed_pitch: float  # distance between beamed notes, in head widths
    fading: float  # how much paler the ink gets before the pen is dipped
    hairline: float  # how dark stems and bar lines are, against the heads
    seed: int
    dotting: float = 0.35  # the chance that an early mensuration sign gets a dot
    quirks: Quirks = field(default_factory=Quirks)
    _forms: dict[str, Form] = field(default_factory=dict, compare=False)

    @property
    def early(self) -> bool:
        """Whether its notes are lozenges and squares."""
        return self.school not in ("round", "baroque")

    @property
    def black(self) -> bool:
        """Whether every head is filled."""
        return self.school in ("black", "chant")

    @property
    def printed(self) -> bool:
        return self.school == "printed"

    @property
    def lines(self) -> int:
        return 4 if self.school == "chant" else 5

    @property
    def note_width(self) -> float:
        """Of the commonest kind of head."""
        return self.square_width if self.black else self.head_width

    def form(self, name: str) -> Form:
        """This hand's own way of drawing a sign."""
        if name not in self._forms:
            chance = Random(f"{self.seed} {name}")
            table = "black" if self.school == "chant" else self.school
            if name != "head" and chance.random() < 0.15:
                table = chance.choice(("white", "round", "baroque"))
            forms = forms_of(table)
            form = chance.choice(forms[name]) if name in forms else self.form(name.partition(".")[0])
            if name in ("flag", "flag.down") and chance.random() < 0.3:
                form = invention.flag(chance)
            if name == "head" and self.quirks.teardrops:
                form = invention.teardrop(chance, self.quirks.teardrops)
            elif self.quirks.inventive and chance.random() < self.quirks.inventive * 0.8:
                form = invention.invented(name, self.early, self.black, chance) or form
            freedom = chance.uniform(0.02, 0.12) if self.early else 0.13
            self._forms[name] = _bent(form, chance, 0.07 if name == "head" else freedom)
        return self._forms[name]


def random_hand(chance: Random, school: str | None = None) -> Hand:
    school = school or chance.choices(list(SCHOOLS), list(SCHOOLS.values()))[0]
    column = _COLUMNS[school]
    habits: dict[str, Any] = {name: chance.uniform(*ranges[column]) for name, ranges in _RANGES.items()}
    size = chance.random()
    for name, ranges in _SIZES.items():
        low, high = ranges[column]
        share = abs(size + chance.gauss(0, 0.3))
        habits[name] = low + (high - low) * max(min(share, 2 - share), 0)
    if school == "white" and chance.random() > size:
        habits["gap"] *= 0.25
    if column == 3:  # lozenges and squares come from one nib
        habits["head_width"] = habits["square_width"] * chance.uniform(0.7, 1.1)
        habits["square_height"] = min(max(habits["square_width"] * chance.uniform(0.8, 1.7), 0.36), 0.85)
        habits["head_height"] = min(habits["square_height"] * chance.uniform(1, 1.6), 1.1)
    if school == "white":  # a narrow head needs a fine pen to stay void
        habits["broad"] *= min(1.0, habits["head_width"] / 0.5)
        habits["thin"] = min(habits["thin"], habits["head_width"] / 3.5)
    nib = Nib(*(habits.pop(name) for name in ("thin", "broad", "angle", "slant", "shake")))
    sides = {
        "round": ((0.0, 0.0), (0.9, 0.9), (0.9, 0.0), (0.5, 0.5), (0.9, 0.6), (0.9, -0.9)),
        "baroque": ((0.9, 0.9), (0.8, 0.6), (0.6, 0.3), (0.9, 0.5), (0.9, -0.9)),
        "printed": ((0.0, 0.0),),
    }.get(school, ((0.0, 0.0), (0.0, 0.0), (0.4, -0.3)))
    return Hand(
        school,
        nib,
        **habits,
        stem_sides=chance.choice(sides),
        stems_turn=chance.choice(
            (3, 4, 4, 5) if school in ("round", "baroque", "printed") else (4, 5, 7, 9, 20)
        ),
        turns_heads=chance.random() < 0.4,
        beaming=chance.choice((0, 0.2, 0.5, 0.9, 1, 1))
        if school == "baroque"
        else 0.7 * (school == "round" and chance.random() < 0.15),
        beam_width=chance.uniform(0.22, 0.62),
        beamed_pitch=chance.uniform(0.68, 1.2) if chance.random() < 0.7 else chance.uniform(1.2, 2),
        fading=chance.choice((0.0, 0.1, 0.2, 0.45, 0.75 if column == 3 else 0.3)),
        hairline=min(chance.uniform(0.25 if column in (0, 3) else 0.6, 1.5), 1),
        seed=chance.getrandbits(32),
    )


def with_quirks(hand: Hand, chance: Random) -> Hand:
    """The same habits in a less regular scribe."""
    quirks = random_quirks(chance, hand.school)
    wide, tall = 1 + 0.55 * quirks.large, 1 + 0.3 * quirks.large
    thin = min(hand.nib.thin * (1 + 0.7 * quirks.heavy), min(hand.head_width * wide, hand.head_height) * 0.3)
    return replace(
        hand,
        quirks=quirks,
        nib=replace(hand.nib, thin=max(thin, hand.nib.thin), broad=hand.nib.broad * tall),
        head_width=hand.head_width * wide,
        head_height=hand.head_height * tall * (1 - 0.15 * quirks.teardrops),
        square_width=hand.square_width * wide,
        square_height=hand.square_height * tall,
        stem_length=hand.stem_length * tall**0.5,
        dot=hand.dot * wide,
        rest_width=hand.rest_width * wide,
        sign_size=hand.sign_size * tall,
        turns_heads=hand.turns_heads or quirks.teardrops > 0,
        fading=min(hand.fading, 0.6),
        hairline=max(hand.hairline, min(0.025 / hand.stem_width, 1)),
        _forms={},
    )


def _bent(form: Form, chance: Random, amount: float) -> Form:
    """The form under a smooth random warp, which keeps its strokes joined and its origin in place."""
    mix = np.array([[chance.gauss(0, amount) for _ in range(2)] for _ in range(4)]) * (1, 0.6)
    return tuple(
        stroke._replace(points=stroke.points + stroke.points @ mix[:2] + np.sin(2 * stroke.points) @ mix[2:])
        for stroke in form
    )
