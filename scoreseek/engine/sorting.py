"""Telling what kind of material some dropped files are."""

from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from scoreseek.engine.melodies.folders import is_labels
from scoreseek.engine.pages import SUFFIXES

_FILES_SEEN = 200


def holds_pages(paths: Sequence[Path]) -> bool:
    """Whether there is an image, a PDF or a manifest among the files, or the first files of the folders."""
    inside = (islice(path.rglob("*"), _FILES_SEEN) for path in paths if path.is_dir())
    return any(path.suffix.lower() in SUFFIXES for path in chain(paths, *inside)) or all(
        path.suffix.lower() == ".json" for path in paths
    )


def is_one_melody(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and paths[0].is_file() and not is_labels(paths[0])
