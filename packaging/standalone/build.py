"""Build the stand-alone application for the system that this runs on.

    python3 packaging/standalone/build.py [OUTPUT_FOLDER]

The default folder is dist. The work is done in an environment of its own, so nothing else gets packed.
"""

import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def build(output: Path) -> None:
    start = runpy.run_path(str(HERE.parent / "start.py"))
    if sys.platform == "linux":  # those that are present get packed
        start["install_qt_libraries"]()
    with tempfile.TemporaryDirectory() as work:
        python = Path(work, start["INTERPRETER"])
        start["make_environment"](Path(work))
        subprocess.run([python, *start["PIP_INSTALL"], "--no-compile", f"{ROOT}[standalone]"], check=True)
        places = ["--distpath", str(output), "--workpath", "build"]
        recipe = HERE / "scoreseek.spec"
        subprocess.run([python, "-m", "PyInstaller", "--noconfirm", *places, recipe], cwd=work, check=True)
    shutil.copy(ROOT / "LICENSE", output / "scoreseek")
    if sys.platform == "linux":
        for file in (HERE / "scoreseek.desktop", HERE / "add-to-menu", ROOT / "resources/icon.svg"):
            shutil.copy(file, output / "scoreseek")


if __name__ == "__main__":
    build(Path(sys.argv[1] if sys.argv[1:] else ROOT / "dist").resolve())
