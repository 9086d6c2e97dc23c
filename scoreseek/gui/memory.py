"""What the window remembers of projects. It is kept in the settings, so a project may be read-only."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from scoreseek.engine.starting import new_project_path
from scoreseek.gui.own_files import Locations

_RECENT_PROJECTS = 8

Bookmark = dict[str, Any]
"""Where a project was left: the view, and under each view's name what it showed."""


def recent_projects() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names if Path(name).exists()] if isinstance(names, list) else []


def note_opened(project: Path) -> None:
    others = [path for path in recent_projects() if path != project]
    QSettings().setValue("recent", [str(path) for path in [project, *others][:_RECENT_PROJECTS]])


def bookmark_of(project: Path) -> Bookmark:
    try:
        return dict(json.loads(str(QSettings().value(_key("bookmarks", project), "{}"))))
    except (ValueError, TypeError):
        return {}


def keep_bookmark(project: Path, bookmark: Bookmark) -> None:
    QSettings().setValue(_key("bookmarks", project), json.dumps(bookmark))


def project_for(locations: Locations) -> Path:
    """The one that these files have started before, or else a new one."""
    key = _key("started", *sorted(map(str, locations)))
    if (known := QSettings().value(key)) and Path(str(known)).exists():
        return Path(str(known))
    forget(path := new_project_path(locations))
    QSettings().setValue(key, str(path))
    return path


def forget(project: Path) -> None:
    """A new project is to inherit nothing from one that had its path."""
    settings = QSettings()
    settings.remove(_key("bookmarks", project))
    settings.beginGroup("started")
    for files in settings.childKeys():
        if settings.value(files) == str(project):
            settings.remove(files)


def _key(group: str, *names: object) -> str:
    return f"{group}/{sha256(ascii([*map(str, names)]).encode()).hexdigest()[:16]}"
