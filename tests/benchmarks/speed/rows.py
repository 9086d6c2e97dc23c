"""A line of the printed table, and the ways of timing behind it."""

import json
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

# A child's peak memory starts from its parent's, so a small go-between starts the command.
_METER = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(json.dumps([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss]))
"""


@dataclass(frozen=True)
class Row:
    work: str
    ours: str  # with its unit
    baseline: str = ""  # its figure and what it is
    ratio: str = ""
    target: str = ""
    met: bool | None = None  # None where there is no target


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # at the peak of its largest process


def compared(work, ours, baseline, name, target=None):
    """A row for two times in seconds. `target` is how many times quicker ours should be."""
    ratio = baseline / ours
    goal = (f"{target}×", ratio >= target) if target else ()
    return Row(work, duration(ours), f"{duration(baseline)}, {name}", f"{ratio:.1f}×", *goal)


def growth(work, large, small, many, few, most=None):
    """A row for the times at two sizes. `most` is how many times as long the larger may take."""
    goal = (f"at most {most}×", large <= most * small) if most else ()
    return Row(
        f"{work}, {many}",
        duration(large),
        f"{duration(small)}, {few}",
        f"{large / small:.1f}× as long",
        *goal,
    )


def duration(time):
    return f"{time * 1000:.3g} ms" if time < 0.9995 else f"{time:.3g} s"


def timed(work, *arguments, **options):
    """The seconds that the call took, and its result."""
    started = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - started, result


def seconds(work, *arguments, **options):
    return timed(work, *arguments, **options)[0]


def command(*arguments):
    """Run `scoreseek`, from the start of its process to the end."""
    line = [sys.executable, "-c", _METER, sys.executable, "-m", "scoreseek", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    time, peak = json.loads(done.stdout)
    return Run(time, peak / (1e6 if sys.platform == "darwin" else 1e3))


def afresh(work, *arguments):
    """The result of a call in a new process, where nothing is cached."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()
