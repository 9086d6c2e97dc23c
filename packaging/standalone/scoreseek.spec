# PyInstaller's recipe for the installed package. build.py runs it.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImage

import scoreseek
from scoreseek.engine.libraries.sources import IN_MUSIC21

package = Path(scoreseek.__file__).parent
corpus = [folder for folders in IN_MUSIC21.values() for folder in folders]
icon = str(Path(workpath, "icon.png"))
QImage(str(package / "resources/icon.svg")).save(icon)

analysis = Analysis(
    [str(package / "__main__.py")],
    datas=[
        *collect_data_files("scoreseek"),
        *collect_data_files("swift_f0"),
        *collect_data_files("verovio"),
        # What the demo and the libraries are made from, and its terms.
        *collect_data_files("music21", includes=[f"corpus/{name}" for name in [*corpus, "license.txt"]]),
        *copy_metadata("scoreseek", recursive=True),  # its version, and the libraries' licences
    ],
    hiddenimports=collect_submodules("scoreseek"),  # the views and a project's parts are imported by name
    excludes=["matplotlib", "onnx", "tkinter", "torch"],
    # numba caches only what has a source file, and music21 looks for its corpus beside its own.
    module_collection_mode={"scoreseek": "py", "music21": "py"},
)
code = PYZ(analysis.pure)


def program(name, console):
    drawn = icon if sys.platform != "linux" else None
    return EXE(code, analysis.scripts, name=name, console=console, icon=drawn, exclude_binaries=True)


# On Windows, a program either prints or opens without a console, so the commands get one of their own.
programs = [program("scoreseek-cli", console=True)] if sys.platform == "win32" else []
programs.append(program("scoreseek", console=sys.platform == "linux"))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="scoreseek")
if sys.platform == "darwin":
    uses = {"NSMicrophoneUsageDescription": "To find the song that you sing."}
    BUNDLE(folder, name="scoreseek.app", icon=icon, version=version("scoreseek"), info_plist=uses)
