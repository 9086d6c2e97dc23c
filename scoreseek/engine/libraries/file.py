"""A library's file: one line of JSON, and then arrays, which are mapped and not read."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

_MOST_HEADER_BYTES = 100_000
_ALIGNMENT = 8

Arrays = Mapping[str, np.ndarray]


def packed(about: Mapping[str, Any], arrays: Arrays) -> bytes:
    layout = {name: (array.dtype.str, len(array)) for name, array in arrays.items()}
    parts = [
        json.dumps({**about, "arrays": layout}).encode() + b"\n",
        *(a.tobytes() for a in arrays.values()),
    ]
    return b"".join(piece for part in parts for piece in (part, bytes(-len(part) % _ALIGNMENT)))


def header(path: Path) -> tuple[dict[str, Any], int]:
    """What the file says about itself, and the length of that line."""
    with path.open("rb") as file:
        line = file.readline(_MOST_HEADER_BYTES)
    return json.loads(line), len(line)


def mapped(path: Path) -> Arrays:
    """Raises `ValueError` for a file that is cut short."""
    about, at = header(path)
    data, arrays = np.memmap(path, mode="r"), {}
    for name, (kind, count) in about["arrays"].items():
        at += -at % _ALIGNMENT
        arrays[name] = np.frombuffer(data, kind, count, at)
        at += arrays[name].nbytes
    return arrays
