"""The optional parts of the installation: `train` and `cluster`."""

import importlib
import subprocess
import sys
from importlib.metadata import requires
from importlib.util import find_spec

from scoreseek.errors import InputError
from scoreseek.progress import Progress, silent

_MODULES = {"train": ("torch", "onnx"), "cluster": ("distributed",)}  # each named like its package
_PIP = ("-m", "pip", "install", "--only-binary=:all:")
_CPU_BUILD = (
    "On Linux, PyTorch's small CPU build comes only from PyTorch's own package index. Its “Get Started” page "
    "gives the command (choose Pip and CPU); run that with {python} -m pip, then try again. "
    "The usual build, from {python} -m pip install torch, works too, but brings several gigabytes of CUDA."
)


def is_installed(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def requirements(extra: str) -> list[str]:
    """Those that this system still lacks. A PyTorch that the user has chosen is never replaced."""
    from packaging.requirements import Requirement

    return [
        f"{needed.name}{needed.specifier}"
        for needed in map(Requirement, requires("scoreseek") or ())
        if needed.name in _MODULES[extra] and not find_spec(needed.name)
        if needed.marker is None or needed.marker.evaluate({"extra": extra})
    ]


def require(extra: str) -> None:
    if not is_installed(extra):
        _refuse_if_standalone(extra)
        quoted = [f'"{requirement}"' for requirement in requirements(extra)]
        command = " ".join([sys.executable, *_PIP, *quoted])
        raise InputError(f"this needs the {extra} extra: run {command}{_advice(command)}")


def install(extra: str, progress: Progress = silent) -> None:
    """Into the running environment, with pip."""
    _refuse_if_standalone(extra)
    command = [sys.executable, *_PIP, *requirements(extra)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace"
    ) as pip:
        try:
            complaints = _awaited(pip, progress)
        finally:
            pip.terminate()
    if pip.returncode:
        cause = complaints.strip().rpartition("\n")[2][-300:]
        raise InputError(f"the {extra} extra could not be installed: {cause}{_advice(cause)}")
    importlib.invalidate_caches()


def _advice(about: str) -> str:
    return "\n" + _CPU_BUILD.format(python=sys.executable) if "+cpu" in about else ""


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
