"""Check that pip needs no compiler to install scoreseek, on each system and Python that the manual names.

    python3 packaging/wheels.py [WORD...]

The words choose some of the cases, such as `macOS 3.14`. For each, pip resolves the dependencies and those of
the tests as start.py would have it do there. Then it chooses each direct dependency again without
--only-binary, as a bare `pip install .` would, and is stopped at any source archive.
Nothing is installed. It needs the package index, and pip 26 or later in the Python that runs it.
"""

import json
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
PYTHONS = [(3, 11), (3, 12), (3, 13), (3, 14)]
SHOWN = ("numpy", "numba", "onnxruntime", "opencv-python-headless", "pyside6-essentials", "hmmlearn")


class System(NamedTuple):
    platform: str  # as `sys.platform`
    machine: str
    version: int  # of macOS, or the minor version of glibc

    @property
    def tags(self) -> list[str]:
        if self.platform == "darwin":
            return [f"macosx_{self.version}_0_{self.machine}"]  # pip adds the older ones
        if self.platform == "win32":
            return [f"win_{self.machine.lower()}"]
        kinds = [*(f"_2_{minor}" for minor in range(self.version, 4, -1)), "2014"]
        return [f"manylinux{kind}_{self.machine}" for kind in kinds]


SYSTEMS = {
    "Linux x86-64 glibc-2.28": System("linux", "x86_64", 28),
    "Linux x86-64 glibc-2.34": System("linux", "x86_64", 34),
    "Linux Arm glibc-2.39": System("linux", "aarch64", 39),
    "Windows x86-64": System("win32", "AMD64", 0),
    **{f"macOS {version} Intel": System("darwin", "x86_64", version) for version in (13, 14, 15)},
    **{f"macOS {version} Apple": System("darwin", "arm64", version) for version in (13, 14, 15)},
}


def markers(system: System, python: tuple[int, int]) -> dict[str, str]:
    version = "{}.{}".format(*python)
    return {
        "sys_platform": system.platform,
        "platform_system": {"linux": "Linux", "win32": "Windows", "darwin": "Darwin"}[system.platform],
        "platform_machine": system.machine,
        "os_name": "nt" if system.platform == "win32" else "posix",
        "python_version": version,
        "python_full_version": f"{version}.9",
        "implementation_version": f"{version}.9",
    }


def run_pip_as(environment: dict[str, str], arguments: list[str]) -> int:
    """pip's --platform chooses wheels but leaves the markers those of this computer, so they are set here."""
    from pip._internal.cli.main import main as pip
    from pip._internal.operations.prepare import RequirementPreparer
    from pip._vendor.packaging import markers as pip_markers

    here, prepare = pip_markers.default_environment(), RequirementPreparer.prepare_linked_requirement

    def prepare_wheel(preparer: Any, requirement: Any, **options: Any) -> Any:
        if not requirement.link.is_wheel:
            sys.exit(f"pip would build {requirement.link.filename}")
        return prepare(preparer, requirement, **options)

    pip_markers.default_environment = lambda: here | environment
    RequirementPreparer.prepare_linked_requirement = prepare_wheel
    return pip(arguments)


def check(system: System, python: tuple[int, int], requirements: list[str]) -> tuple[bool, str]:
    """Whether there are wheels of everything; and the versions chosen, or pip's complaint."""
    options = ["--quiet", "--dry-run", "--ignore-installed", "--use-feature=fast-deps", "--report=-"]
    options += ["--python-version={}.{}".format(*python), *(f"--platform={tag}" for tag in system.tags)]
    command = [sys.executable, __file__, "--pip", json.dumps(markers(system, python)), "install", *options]
    reports = []
    for mode in ("--only-binary=:all:", "--no-deps"):
        pip = subprocess.run([*command, mode, *requirements], capture_output=True, encoding="utf-8")
        if pip.returncode:
            return False, f"with {mode}, " + pip.stderr.strip().rpartition("\n")[2]
        reports.append(json.loads(pip.stdout))
    chosen = [item["metadata"] for item in reports[0]["install"]]
    versions = {item["name"].lower().replace("_", "-"): item["version"] for item in chosen}
    return True, ", ".join(f"{name} {versions[name]}" for name in SHOWN if name in versions)


def main(words: list[str]) -> int:
    project = tomllib.loads((HERE.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = [*project["dependencies"], *project["optional-dependencies"]["test"]]
    suitable_python = runpy.run_path(str(HERE / "start.py"))["suitable_python"]
    failed = False
    for name, system in SYSTEMS.items():
        for python in PYTHONS:
            case = "{} Python {}.{}".format(name, *python)
            if not set(words) <= set(case.split()):
                continue
            if (other := suitable_python(python, *system)) != python:
                print("{}: start.py uses Python {}.{}".format(case, *other), flush=True)
                continue
            passed, remark = check(system, python, requirements)
            print(f"{case}: {'' if passed else 'FAILS: '}{remark}", flush=True)
            failed |= not passed
    return failed


if __name__ == "__main__":
    if sys.argv[1:2] == ["--pip"]:
        sys.exit(run_pip_as(json.loads(sys.argv[2]), sys.argv[3:]))
    sys.exit(main(sys.argv[1:]))
