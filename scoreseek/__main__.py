"""The entry point: the window for `scoreseek [PROJECT]`, otherwise a command."""

import gc
import io
import multiprocessing
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from scoreseek.engine.folders import data_folder
from scoreseek.shipped import PACKAGE


def main() -> None:
    multiprocessing.freeze_support()
    if not os.access(PACKAGE, os.W_OK):  # numba caches compiled code beside the source unless told
        os.environ.setdefault("NUMBA_CACHE_DIR", _folder_for_compiled_code())
    match sys.argv[1:]:
        case []:
            _open_window(None)
        case ["--tour", folder]:
            _open_window(None, Path(folder))
        case [argument] if argument.endswith(".scoreseek") or Path(argument).is_file():
            _open_window(Path(argument))
        case _:
            _run_command()


def _folder_for_compiled_code() -> str:
    with suppress(OSError):
        if os.access(data_folder(), os.W_OK):
            return str(data_folder() / "compiled")
    return tempfile.mkdtemp(prefix="scoreseek-")


def _run_command() -> None:
    from scoreseek.engine.processes import collect_garbage_seldom

    collect_garbage_seldom()
    from scoreseek.cli.main import commands

    _write_any_character()
    commands(prog_name="scoreseek")


def _write_any_character() -> None:
    """Files and pipes get UTF-8, where Windows would give them a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def _open_window(project: Path | None, tour: Path | None = None) -> None:
    gc.disable()  # importing leaves no garbage, and afterwards the window collects it itself
    from scoreseek.gui.application import run

    gc.freeze()
    sys.exit(run(project, tour))


if __name__ == "__main__":
    main()
