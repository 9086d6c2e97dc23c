"""Where the shipped models, pictures and manual are: inside an installed package, or beside it in a clone."""

from pathlib import Path

PACKAGE = Path(__file__).parent
RESOURCES = (PACKAGE if (PACKAGE / "resources").is_dir() else PACKAGE.parent) / "resources"
MANUAL = RESOURCES.parent / "docs"
