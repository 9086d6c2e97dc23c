"""Libraries: read-only repertory with a stored index, which all projects share."""

from scoreseek.engine.libraries.libraries import (
    Built,
    Libraries,
    all_libraries,
    build_library,
    delete_library,
)
from scoreseek.engine.libraries.library import About, Entry, Library

__all__ = [
    "About",
    "Built",
    "Entry",
    "Libraries",
    "Library",
    "all_libraries",
    "build_library",
    "delete_library",
]
