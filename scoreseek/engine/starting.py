"""Where the demo is, and where a project goes that the user has not named."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import platformdirs

from scoreseek.engine.folders import data_folder
from scoreseek.engine.project import SUFFIX

DEMO_NOTICE = (
    "Demo: the manuscripts and the performances are simulated; Bach's and Palestrina's music is real."
)
_LONGEST_NAME = 60


def demo_path() -> Path:
    return data_folder() / f"Demo{SUFFIX}"


def new_project_path(locations: Sequence[Path | str]) -> Path:
    """An unused path among the user's documents, named after the files that the project is to hold.

    For example, `Scans/Lauro/1.jpg` and `Scans/Lauro/2.jpg` give `Documents/scoreseek/Lauro.scoreseek`.
    """
    apart = os.environ.get("SCORESEEK_HOME")
    folder = data_folder() / "projects" if apart else platformdirs.user_documents_path() / "scoreseek"
    folder.mkdir(parents=True, exist_ok=True)
    name = re.sub(r'[<>:"/\\|?*\s]+', " ", _name(locations))[:_LONGEST_NAME].strip(" .") or "My project"
    paths = (folder / f"{name}{f' {number}' * (number > 1)}{SUFFIX}" for number in count(1))
    return next(path for path in paths if not path.exists())


def _name(locations: Sequence[Path | str]) -> str:
    first = locations[0]
    if isinstance(first, str):
        return "Online manuscript"
    if first.is_dir():
        return first.name
    return first.parent.name if len(locations) > 1 else first.stem
