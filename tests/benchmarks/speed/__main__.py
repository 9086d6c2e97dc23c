"""Each speed figure beside its baseline, measured in the same run on an otherwise idle machine.

    python -m tests.benchmarks.speed [GROUP...] [--folder FOLDER]

It needs the train and benchmark extras, and SCORESEEK_DATA.
"""

import argparse
import compileall
import os
import platform
import tempfile
from importlib import import_module
from pathlib import Path

import scoreseek

GROUPS = ("indexing", "searching", "identifying", "evaluating", "adding", "compiling", "window")
VERDICTS = {True: "met", False: "MISSED", None: ""}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--folder", type=Path, help="keep the large projects here, for the next run")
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
            for row in import_module(f"tests.benchmarks.speed.{group}").rows(folder):
                cells = row.work, row.ours, row.baseline, row.ratio, row.target, VERDICTS[row.met]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
