"""What pip is asked for on each system. packaging/wheels.py asks the package index what it would answer."""

import os
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

from scoreseek.engine import extras
from scoreseek.errors import InputError

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DEPENDENCIES, TRAIN = PROJECT["dependencies"], PROJECT["optional-dependencies"]["train"]


def admits(requirements, name, version, **system):
    environment = {"sys_platform": "linux", "platform_machine": "x86_64", "python_version": "3.11"} | system
    named = [needed for needed in map(Requirement, requirements) if needed.name == name]
    applied = [needed for needed in named if not needed.marker or needed.marker.evaluate(environment)]
    return len(applied) == 1 and version in applied[0].specifier


@pytest.mark.parametrize(
    ("name", "good", "bad", "system"),
    [
        ("opencv-python-headless", "4.10.0.84", "4.10.0.82", {}),
        ("opencv-python-headless", "4.12.0.88", "5.1.0.95", {"sys_platform": "darwin"}),
        ("numba", "0.62.1", "0.63.0", {"sys_platform": "darwin"}),
    ],
)
def test_releases_that_fail_or_need_a_compiler_are_excluded(name, good, bad, system):
    assert [admits(DEPENDENCIES, name, version, **system) for version in (good, bad)] == [True, False]


def test_hmmlearn_is_required_only_where_it_has_wheels():
    asked = [admits(DEPENDENCIES, "hmmlearn", "0.3.3", python_version=python) for python in ("3.13", "3.14")]
    assert asked == [True, False]


def test_training_without_hmmlearn_says_what_to_do(monkeypatch):
    from scoreseek.manuscript.hmm import train_hmm

    monkeypatch.setitem(sys.modules, "hmmlearn", None)
    monkeypatch.setitem(sys.modules, "hmmlearn.hmm", None)
    with pytest.raises(InputError, match=r"Python 3\.13.*pip install hmmlearn"):
        train_hmm([(np.full((80, 40), 255, np.uint8), ("dot-S1",))])


def test_the_train_extra_admits_no_cuda_build():
    assert [admits(TRAIN, "torch", version) for version in ("2.13.0+cpu", "2.13.0", "2.6.0")] == [
        True,
        False,
        False,
    ]
    assert admits(TRAIN, "torch", "2.13.0", sys_platform="win32")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the usual PyTorch is a CPU build")
@pytest.mark.parametrize("present", [(), ("torch",)])
def test_the_offer_in_the_window_asks_for_the_cpu_build_and_keeps_any_other(tmp_path, monkeypatch, present):
    declared = [f"{line}{' and' if ';' in line else ';'} extra == 'train'" for line in TRAIN]
    python = tmp_path / "python"
    python.write_text('#!/bin/sh\necho "No matching distribution found for $@" >&2\nexit 1\n')
    python.chmod(0o755)
    monkeypatch.setattr(extras, "requires", lambda name: declared)
    monkeypatch.setattr(extras, "find_spec", lambda name: name in present)
    monkeypatch.setattr("sys.executable", str(python))
    with pytest.raises(InputError) as raised:
        extras.install("train")
    asked, _, advice = str(raised.value).partition("\n")
    assert asked.endswith("onnx>=1.17" if present else "torch==2.13.0+cpu")
    assert ("choose Pip and CPU" in advice) == (not present)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """start.py's names, with its environment in a temporary folder and its commands only written down."""
    names = runpy.run_path(str(ROOT / "packaging/start.py"))["main"].__globals__
    names |= {"ENVIRONMENT": tmp_path, "commands": []}

    def run(command, **options):
        names["commands"].append(" ".join(map(str, command)))
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", run)
    return names


def test_the_first_command_takes_only_wheels(start):
    start["install_project"](set())
    assert start["commands"][-1].endswith("-m pip install --only-binary=:all: -e .")


@pytest.mark.parametrize(
    ("machine", "macos", "fetched"),
    [("x86_64", "15.1", True), ("arm64", "13.6", True), ("arm64", "14.0", False)],
)
def test_a_mac_that_has_no_wheels_for_python_3_14_gets_3_13(start, monkeypatch, machine, macos, fetched):
    with monkeypatch.context() as mac:
        mac.setattr("sys.platform", "darwin")
        mac.setattr("sys.version_info", (3, 14, 0))
        mac.setattr("platform.machine", lambda: machine)
        mac.setattr("platform.mac_ver", lambda: (macos, "", machine))
        start["install_project"](set())
    assert (
        any("uv venv" in command and "--python 3.13" in command for command in start["commands"]) == fetched
    )


def test_redirected_output_keeps_every_letter(tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nT:Dvořák\nM:4/4\nL:1/4\nK:C\nCDEF|GABc|\n", encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}

    def run(*arguments):
        command = [sys.executable, "-m", "scoreseek", "melodies", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)

    complaint = run("add", "a.scoreseek", "tune.abc", "Janáček.abc").stderr  # the second is missing
    assert "Dvořák".encode() in run("identify", "a.scoreseek", "tune.abc").stdout
    assert "Janáček".encode() in complaint
