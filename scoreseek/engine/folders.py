"""Where scoreseek keeps its own files. SCORESEEK_HOME puts them all in one folder."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Settings, the log and the demo."""
    folder = Path(os.environ.get("SCORESEEK_HOME") or platformdirs.user_data_path("scoreseek", False))
    folder.mkdir(parents=True, exist_ok=True)
    return folder.absolute()


def cache_folder() -> Path:
    """Downloaded pages."""
    return data_folder() / "pages"
