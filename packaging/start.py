"""Set scoreseek up in .venv, then open its window or run its tests.

    python3 packaging/start.py [ARGUMENT...]    as `scoreseek [ARGUMENT...]`
    python3 packaging/start.py test [ARGUMENT...]    as `pytest [ARGUMENT...]`, on every core

SCORESEEK_EXTRAS names further extras to install, such as `train,lint`.
"""

from __future__ import annotations  # so that an old Python gets as far as the message

import ctypes
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
INTERPRETER = "Scripts/python.exe" if os.name == "nt" else "bin/python"
PYTHON = ENVIRONMENT / INTERPRETER
# Without this option pip prefers a new source archive to an older wheel, and calls for a compiler.
PIP_INSTALL = ("-m", "pip", "install", "--only-binary=:all:")
IN_PARALLEL = ("--numprocesses=logical", "--maxprocesses=8", "--dist=worksteal")

INSTALLERS = ("apt-get install -y", "dnf install -y", "pacman -S --needed --noconfirm")
# What Qt's wheels leave to the system, with its packages for each installer. They bring the rest, and a font.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig ttf-dejavu"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libgssapi_krb5.so.2": ("libgssapi-krb5-2", "krb5-libs", "krb5"),
    "libpulse.so.0": ("libpulse0", "pulseaudio-libs", "libpulse"),
    "libva-drm.so.2": ("libva-drm2", "libva", "libva"),
    "libwayland-cursor.so.0": ("libwayland-cursor0", "libwayland-cursor", "wayland"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libXrandr.so.2": ("libxrandr2", "libXrandr", "libxrandr"),
}


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_command(libraries: list[str]) -> str | None:
    for index, installer in enumerate(INSTALLERS):
        if shutil.which(installer.split()[0]):
            packages = sorted({QT_LIBRARIES[library][index] for library in libraries})
            steps = ["apt-get update"] * installer.startswith("apt") + [f"{installer} {' '.join(packages)}"]
            return " && ".join(step if os.geteuid() == 0 else f"sudo {step}" for step in steps)
    return None


def install_qt_libraries() -> None:
    missing = [library for library in QT_LIBRARIES if not can_load(library)]
    if not missing:
        return
    command = install_command(missing)
    if command is None:
        sys.exit(f"Qt needs these system libraries. Install them, then try again: {' '.join(missing)}")
    print(f"Qt needs some system libraries:\n    {command}", file=sys.stderr)
    if subprocess.run(command, shell=True).returncode:
        sys.exit(f"They could not be installed. Run this, then try again:\n    {command}")


def suitable_python(running: tuple[int, int], system: str, machine: str, release: int) -> tuple[int, int]:
    """Older systems lack wheels for Python 3.14: of numba and ONNX Runtime on a Mac, and of Qt on Linux."""
    is_older = {"darwin": machine == "x86_64" or release < 14, "linux": 0 < release < 34}.get(system)
    return min(running, (3, 13)) if is_older else running


def system_release() -> int:
    """The version of macOS, or the minor version of glibc. 0 if neither is known."""
    if sys.platform == "darwin":
        return int(platform.mac_ver()[0].partition(".")[0] or 0)
    library, version = platform.libc_ver()
    return int(version.split(".")[1]) if library == "glibc" else 0


def make_environment(folder: Path) -> None:
    """With this Python if it will do. Otherwise uv finds or downloads one that does."""
    release = system_release()
    if sys.platform == "darwin" and 11 <= release < 13:  # some builds of Python report 10 on any later macOS
        sys.exit("scoreseek needs macOS 13 or later.")
    version = suitable_python(sys.version_info[:2], sys.platform, platform.machine(), release)
    if version == sys.version_info[:2]:
        if subprocess.run([sys.executable, "-m", "venv", folder]).returncode:
            sys.exit(
                "Could not make .venv. On Debian and Ubuntu, first run: sudo apt-get install python3-venv"
            )
        return
    wanted = "{}.{}".format(*version)
    print(f"On this system scoreseek needs Python {wanted}. uv will find or download it.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as tools:
        steps = (
            [sys.executable, "-m", "venv", tools],
            [Path(tools, INTERPRETER), *PIP_INSTALL, "uv"],
            [
                Path(tools, INTERPRETER),
                "-m",
                "uv",
                "venv",
                "--clear",
                "--no-project",
                "--python",
                wanted,
                folder,
            ],
            [folder / INTERPRETER, "-m", "ensurepip", "--default-pip"],
        )
        if any(subprocess.run(step, stdout=sys.stderr).returncode for step in steps):
            sys.exit(f"That failed. Install Python {wanted}, and run this script with it.")


def install_project(extras: set[str]) -> None:
    """Does nothing when this very project file is already installed with these extras."""
    installed, project = ENVIRONMENT / "installed.toml", (ROOT / "pyproject.toml").read_bytes()
    marks = [ENVIRONMENT / f"installed-{extra}.toml" for extra in extras]
    if all(mark.exists() and mark.read_bytes() == project for mark in [installed, *marks]):
        return
    if not installed.exists():
        make_environment(ENVIRONMENT)
    print("Installing scoreseek and its dependencies. This takes a few minutes, once.", file=sys.stderr)
    target = f".[{','.join(sorted(extras))}]" if extras else "."
    install = subprocess.run([PYTHON, *PIP_INSTALL, "-e", target], cwd=ROOT, stdout=sys.stderr)
    if install.returncode:
        sys.exit("The installation failed: pip's message above gives the cause. See docs/install.md.")
    for mark in [installed, *marks]:
        mark.write_bytes(project)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what meets an older Python
        sys.exit(f"scoreseek needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    if sys.platform == "linux" and arguments[:1] not in (["melodies"], ["pages"]):
        install_qt_libraries()
    extras = set(os.environ.get("SCORESEEK_EXTRAS", "").replace(",", " ").split())
    install_project(extras | {"test"} if testing else extras)
    if testing:
        return subprocess.run([PYTHON, "-m", "pytest", *IN_PARALLEL, *arguments[1:]], cwd=ROOT).returncode
    return subprocess.run([PYTHON, "-m", "scoreseek", *arguments]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
