"""The outlines of signs and letters, read from `forms.toml`, which explains their notation."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Stroke(NamedTuple):
    points: NDArray[np.float64]  # rows of x and y in staff spaces, y upwards
    curved: bool = False
    filled: bool = False
    weight: float = 1.0
    edge: float = 0.0  # the height of an upright pen edge; 0 for the hand's own nib


Form = tuple[Stroke, ...]


def parse_form(text: str) -> Form:
    return tuple(_parse_stroke(stroke.split()) for stroke in text.split(";"))


def _parse_stroke(words: list[str]) -> Stroke:
    points = np.array([word.split(",") for word in words if "," in word], dtype=float)
    options = {word[0]: word[1:] for word in words if "," not in word}
    weight, edge = float(options.get("*", 1)), float(options.get("=", 0))
    return Stroke(points, "~" in options, "#" in options, weight, edge)


@cache
def forms_of(table: str) -> dict[str, list[Form]]:
    """Every form of every sign that a school draws; the table "letters" adds the alphabet."""
    tables = tomllib.loads((files(__package__) / "forms.toml").read_text(encoding="utf-8"))
    texts = tables["common"] | tables.get(table, {})
    return {name: [parse_form(text) for text in variants] for name, variants in texts.items()}


def width_of(form: Form) -> float:
    return max(max(stroke.points[:, 0].tolist()) for stroke in form)
