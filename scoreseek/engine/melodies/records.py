"""How choices and sketches are written in the project file."""

import json
from fractions import Fraction

import numpy as np

from scoreseek.melody.model import Choices, Key, Metre
from scoreseek.melody.ranking.line import ROWS
from scoreseek.melody.ranking.sketch import Sketch


def pack_choices(choices: Choices) -> str:
    key, metre, pickup = choices.key, choices.metre, choices.pickup
    return json.dumps(
        [
            choices.part,
            key and [key.tonic, key.minor],
            metre and [metre.beats, metre.unit],
            None if pickup is None else str(pickup),
        ]
    )


def unpack_choices(text: str) -> Choices:
    part, key, metre, pickup = json.loads(text)
    return Choices(part, key and Key(*key), metre and Metre(*metre), pickup and Fraction(pickup))


def pack_sketch(sketch: Sketch) -> tuple[str, bytes]:
    return "\n".join(sketch.forest), sketch.line.astype("<f4").tobytes()


def unpack_sketch(forest: str, line: bytes) -> Sketch:
    return Sketch(tuple(forest.split("\n")), np.frombuffer(line, "<f4").astype(np.float32).reshape(ROWS, -1))
