"""How names, choices and features are written in the project file."""

import json
import re
import unicodedata
import zlib
from collections.abc import Mapping
from fractions import Fraction
from math import isnan

import numpy as np

from scoreseek.errors import decoding, require
from scoreseek.melody.grid import MAX_ARITY, MAX_DEPTH
from scoreseek.melody.model import Choices, Key, Metre
from scoreseek.melody.ranking.features import Features
from scoreseek.melody.ranking.traits import BAR, ROWS
from scoreseek.notation.work import MAX_NOTES

_LARGEST, _LONGEST = 1000, 10_000_000  # far beyond any real number, and any real forest's characters


def _tree_pattern(depth: int) -> str:
    label = r"(?:1[01]|[0-9-])"
    return (
        rf"{label}(?:\((?:{_tree_pattern(depth - 1)}(?: |(?=\)))){{2,{MAX_ARITY}}}+\))?+"
        if depth > 1
        else label
    )


_FOREST = re.compile(rf"(?:{_tree_pattern(MAX_DEPTH)}\n)++")


def storable(text: str) -> str:
    """A file name may hold bytes that are no text. They become escapes."""
    return text.encode(errors="backslashreplace").decode()


def plain(name: str) -> str:
    """One spelling for names that look the same."""
    return unicodedata.normalize("NFC", storable(name).strip())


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


def pack_fields(fields: Mapping[str, str]) -> str:
    return json.dumps(dict(fields))


def unpack_fields(text: str) -> dict[str, str]:
    with decoding("label"):
        return {name: str(value) for name, value in json.loads(text).items()}


def checksum(piece: bytes, choices: str, forest: str, traits: bytes) -> int:
    with decoding("melody"):
        return zlib.crc32(piece + traits + (choices + forest).encode())


def pack_features(features: Features) -> tuple[str, bytes]:
    return "\n".join(features.forest), zlib.compress(features.traits.astype("<f4").tobytes(), 3)


def unpack_features(forest: str, traits: bytes) -> Features:
    """Compiled loops trust features, so their shape is checked here."""
    with decoding("melody"):
        rows = np.frombuffer(zlib.decompressobj().decompress(traits, 4 * ROWS * MAX_NOTES), "<f4")
        features = Features(tuple(forest.split("\n")), rows.astype(np.float32).reshape(ROWS, -1))
        require(len(forest) < _LONGEST and _FOREST.fullmatch(forest + "\n"))
        bars = features.traits[BAR].tolist()
        require(abs(rows[: BAR * len(bars)]).max() < _LARGEST)
        require(min(bars) >= 0 and max(bars) < len(features.forest) and not isnan(sum(bars)))
        return features
