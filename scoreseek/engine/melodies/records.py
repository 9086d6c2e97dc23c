"""How choices and sketches are written in the project file."""

import json
import re
from fractions import Fraction

import numpy as np

from scoreseek.errors import decoding, require
from scoreseek.melody.grid import MAX_ARITY, MAX_DEPTH
from scoreseek.melody.model import Choices, Key, Metre
from scoreseek.melody.ranking.features import MAX_NOTES, Features
from scoreseek.melody.ranking.traits import BAR, ROWS

_LARGEST, _LONGEST = 1000, 1_000_000  # far beyond any real number, and any real forest's characters


def _tree_pattern(depth: int) -> str:
    label = r"(?:1[01]|[0-9-])"
    return (
        rf"{label}(?:\((?:{_tree_pattern(depth - 1)}(?: |(?=\)))){{2,{MAX_ARITY}}}+\))?+"
        if depth > 1
        else label
    )


_FOREST = re.compile(rf"(?:{_tree_pattern(MAX_DEPTH)}\n)++")


def pack_choices(choices: Choices) -> str:
    key, metre, pickup = choices.key, choices.metre, choices.pickup
    return json.dumps(
        [
            choices.part,
            key and [key.tonic, key.minor],
            metre and [metre.beats, metre.unit],
            None if pickup is None else pickup.as_integer_ratio(),
        ]
    )


def unpack_choices(text: str) -> Choices:
    with decoding("choice"):
        part, key, metre, pickup = json.loads(text)
        require(part is None or isinstance(part, int))
        for pair in (key, metre, pickup):
            require(pair is None or [isinstance(number, int) for number in pair] == [True, True])
        require(all(0 < number <= _LARGEST for number in metre or ()))
        return Choices(part, key and Key(*key), metre and Metre(*metre), pickup and Fraction(*pickup))


def pack_features(features: Features) -> tuple[str, bytes]:
    return "\n".join(features.forest), features.traits.astype("<f4").tobytes()


def unpack_features(forest: str, line: bytes) -> Features:
    """Compiled loops trust a features, so its shape is checked here."""
    with decoding("melody"):
        features = Features(
            tuple(forest.split("\n")), np.frombuffer(line, "<f4").astype(np.float32).reshape(ROWS, -1)
        )
        require(len(forest) < _LONGEST and _FOREST.fullmatch(forest + "\n"))
        require(0 < features.notes <= MAX_NOTES and abs(features.traits[:BAR]).max() < _LARGEST)
        require(0 <= features.traits[BAR].min() <= features.traits[BAR].max() < len(features.forest))
        return features
