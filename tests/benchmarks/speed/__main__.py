"""Each speed figure beside its baseline, measured in the same run on an otherwise idle machine.

    python -m tests.benchmarks.speed [GROUP...] [--folder FOLDER] [--prepare]

It needs the train and benchmark extras, the package pycantus, and SCORESEEK_DATA.
"""

import argparse
import compileall
import os
import platform
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import scoreseek

GROUPS = ("indexing", "searching", "identifying", "evaluating", "adding", "features", "compiling", "window")
VERDICTS = {True: "met", False: "MISSED", None: ""}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--folder", type=Path, help="keep the large projects here, for the next run")
    parser.add_argument("--prepare", action="store_true", help="only build those projects, and compile loops")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {min(unknown)}")
    compileall.compile_dir(Path(scoreseek.__file__).parent, quiet=1)  # as installing does
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | scoreseek | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SCORESEEK_HOME"] = scratch
        folder = (options.folder or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        for group in options.groups or GROUPS:
            module, started = import_module(f"tests.benchmarks.speed.{group}"), time.monotonic()
            if options.prepare:
                getattr(module, "prepare", lambda folder: None)(folder)
            else:
                for row in module.rows(folder):
                    cells = row.work, row.ours, row.baseline, row.ratio, row.target, VERDICTS[row.met]
                    print(f"| {' | '.join(cells)} |", flush=True)
            print(f"{group} took {time.monotonic() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
