"""The window reaches the project only through the engine, and only the store speaks SQL."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def files_with(pattern, *packages):
    files = (file for package in packages for file in (ROOT / "scoreseek" / package).rglob("*.py"))
    return [file.name for file in files if re.search(pattern, file.read_text(encoding="utf-8"))]


def test_the_import_contract_fails_when_a_widget_reaches_past_the_engine(tmp_path):
    pytest.importorskip("importlinter", reason="needs the lint extra")
    shutil.copytree(ROOT / "scoreseek", tmp_path / "scoreseek", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "scoreseek/gui/stray.py").write_text("from scoreseek.manuscript.staff import Staff\n")
    script = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports())"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "scoreseek.gui.stray -> scoreseek.manuscript.staff" in done.stdout


def test_no_widget_or_command_touches_the_tables():
    assert files_with(r"\.(database|tables)\b", "engine")
    assert files_with(r"\.(database|tables)\b", "gui", "cli") == []


def test_only_the_store_holds_sql():
    sql = r"\b(SELECT .* FROM|INSERT INTO|UPDATE \w+ SET|DELETE FROM)\b"
    assert files_with(sql, "store")
    assert files_with(sql, "cli", "engine", "gui", "manuscript", "melody", "notation") == []
