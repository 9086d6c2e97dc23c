"""Asking for the user's own files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QWidget

from scoreseek.gui.widgets import ask_file, ask_files, ask_folder

Locations = Sequence[Path | str]


@dataclass(frozen=True)
class Source:
    """A way to choose files, and the panel that takes them."""

    title: str
    panel: str
    ask: Callable[[QWidget], Locations]


def _images(parent: QWidget) -> Locations:
    from scoreseek.engine.pages import SUFFIXES

    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    return ask_files(
        parent, "Add pages", f"Images, PDFs and IIIF manifests ({patterns} *.json);;All files (*)"
    )


def _folder(title: str, parent: QWidget) -> Locations:
    return [folder] if (folder := ask_folder(parent, title)) else []


def _manifest(parent: QWidget) -> Locations:
    address, accepted = QInputDialog.getText(
        parent, "Add a IIIF manifest", "Its address (https://…):" + " " * 70
    )
    return [address.strip()] if accepted and address.strip() else []


def _melody_kinds(labels: bool = False) -> str:
    from scoreseek.engine.melodies.folders import file_patterns

    return f"{'Tables' if labels else 'Melodies'} ({file_patterns(labels)});;All files (*)"


def _melodies(title: str, parent: QWidget) -> Locations:
    return ask_files(parent, title, _melody_kinds())


def _labelled(parent: QWidget) -> Locations:
    folder = ask_folder(parent, "Add a folder of melodies")
    labels = folder and ask_file(parent, "Labels, with “file” and “song” columns", _melody_kinds(labels=True))
    return [folder, labels] if folder and labels else []


def _tune(parent: QWidget) -> Locations:
    return [path] if (path := ask_file(parent, "Name a tune", _melody_kinds())) else []


PAGES = (
    Source("&Images or PDFs…", "manuscripts", _images),
    Source("A folder of &pages…", "manuscripts", partial(_folder, "Add a folder of pages")),
    Source("A IIIF manifest by its &address…", "manuscripts", _manifest),
)
MELODIES = (
    Source("&Melody files…", "melodies", partial(_melodies, "Add melodies")),
    Source("A &folder of melodies…", "melodies", partial(_folder, "Add a folder of melodies")),
    Source("A folder with &labels…", "melodies", _labelled),
)
EDITIONS = Source("&Editions to compare with…", "melodies", partial(_melodies, "Add editions"))
TUNE = Source("One &tune to name…", "melodies", _tune)
"""It is ranked, and not added."""
