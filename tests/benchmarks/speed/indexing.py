"""SEILS to an index, against the forward pass of the published network. Both use every core."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import mean, median

from scoreseek.engine.pages.models import shipped
from scoreseek.engine.processes import CORES, process_pool
from scoreseek.engine.project import Project
from scoreseek.manuscript.search.index import Index
from scoreseek.manuscript.search.packing import pack
from tests.benchmarks.speed.projects import seils
from tests.benchmarks.speed.rows import Row, command, duration, seconds

ROUNDS = 5  # of `pages add` and the baseline in turn, since the pace of a shared machine drifts


def rows(folder):
    from tests.benchmarks.speed import crnn  # here, or every worker process would import torch

    images = seils("train") + seils("test")

    def row(work, staves, time, target=None):
        ratio = staves / time / baseline
        goal = (f"{target}×", ratio >= target) if target else ()
        return Row(
            work, f"{staves / time:.0f} staves/s", f"{baseline:.0f} staves/s, CRNN", f"{ratio:.2f}×", *goal
        )

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        add = partial(_add, Path(scratch))
        add("warming", images[:2])  # leaves the compiled loops on disk
        with Project(Path(scratch, "api.scoreseek"), create=True) as project:
            time = seconds(project.pages.add, images, workers=CORES) + seconds(project.search, "clef.C-L1")
            strips = [
                project.pages.strip(staff)
                for page in project.pages.all()
                for staff in project.pages.staves(page.id)
                if staff.geometry.written
            ]
        rounds = [(add(f"whole {n}", images), crnn.staves_a_second(strips)) for n in range(ROUNDS)]
        whole = sorted((run for run, _ in rounds), key=lambda run: run.seconds)[ROUNDS // 2]
        staves, baseline = len(strips), median(rate for _, rate in rounds)
        width = mean(strip.shape[1] for strip in strips)
        yield row(
            f"{len(images)} image files to an index ({staves} staves, {width:.0f} columns wide), `pages add`",
            staves,
            whole.seconds,
            2,
        )
        yield row("The same and a first search, Python", staves, time, 2)
        yield row("Straightened staves to an index", staves, _index_strips(strips))

        few = add("few", images[:25])
        growth = whole.megabytes / few.megabytes
        sizes = f"{whole.megabytes:.0f} MB", f"{few.megabytes:.0f} MB, 25 pages"
        yield Row(
            f"Memory of a process, indexing {len(images)} pages",
            *sizes,
            f"{growth:.2f}",
            "flat",
            growth < 1.1,
        )
        yield Row(
            "`pages evaluate` on them",
            duration(command("pages", "evaluate", Path(scratch, "whole 0.scoreseek")).seconds),
        )
        size = Path(scratch, "whole 0.scoreseek").stat().st_size
        yield Row(
            "File size of that project, every staff transcribed", f"{size / staves / 1000:.2f} kB a staff"
        )


def _add(folder, name, images):
    return command("pages", "add", folder / f"{name}.scoreseek", *images)


def _read(strip):
    return pack(shipped("neural").recogniser.reading(strip))


def _index_strips(strips):
    """With the workers warm, as the baseline is."""
    with process_pool(CORES) as pool:

        def index(strips):
            return Index.of((id, read, False) for id, read in enumerate(pool.map(_read, strips, chunksize=8)))

        index(strips[:200])
        return seconds(index, strips)
