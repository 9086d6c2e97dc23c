"""The entry point: the window for `scoreseek [PROJECT]`, otherwise a command."""

import multiprocessing
import sys
from pathlib import Path


def main() -> None:
    multiprocessing.freeze_support()
    match sys.argv[1:]:
        case []:
            _open_window(None)
        case [argument] if argument.endswith(".scoreseek") or Path(argument).is_file():
            _open_window(Path(argument))
        case _:
            from scoreseek.cli.main import commands

            commands(prog_name="scoreseek")


def _open_window(project: Path | None) -> None:
    from scoreseek.gui.application import run

    sys.exit(run(project))


if __name__ == "__main__":
    main()
