"""The optional parts of the installation: `train` and `cluster`."""

import importlib
import subprocess
import sys
from importlib.metadata import requires
from importlib.util import find_spec

from scoreseek.errors import InputError
from scoreseek.progress import Progress, silent

_MODULES = {"train": ("torch", "onnx"), "cluster": ("distributed",)}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def requirements(extra: str) -> list[str]:
    pairs = (line.partition(";")[::2] for line in requires("scoreseek") or ())
    return [requirement.strip() for requirement, marker in pairs if extra in marker]


def require(extra: str) -> None:
    if not is_installed(extra):
        _refuse_if_standalone(extra)
        quoted = " ".join(f'"{requirement}"' for requirement in requirements(extra))
        raise InputError(f"this needs the {extra} extra: run {sys.executable} -m pip install {quoted}")


def install(extra: str, progress: Progress = silent) -> None:
    """Into the running environment, with pip."""
    _refuse_if_standalone(extra)
    command = [sys.executable, "-m", "pip", "install", *requirements(extra)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as pip:
        try:
            complaints = _awaited(pip, progress)
        finally:
            pip.terminate()
    if pip.returncode:
        raise InputError(f"the {extra} extra could not be installed: {complaints.strip()[-300:]}")
    importlib.invalidate_caches()


def _refuse_if_standalone(extra: str) -> None:
    if getattr(sys, "frozen", False):
        raise InputError(f"the stand-alone application lacks the {extra} extra: use the Python package")


def _awaited(process: subprocess.Popen[str], progress: Progress) -> str:
    while True:
        progress(0, 0, "Installing")
        try:
            return process.communicate(timeout=0.2)[1]
        except subprocess.TimeoutExpired:
            continue
