"""The first use of each command after installing, when its loops are compiled, and the second."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks import melody_data
from tests.benchmarks.speed.projects import seils
from tests.benchmarks.speed.rows import Row, command, duration


def rows(folder):
    tunes = sorted(melody_data.folder().glob("mtc-ann/krn/*.krn"))[:20]
    with tempfile.TemporaryDirectory(dir=folder) as scratch, patch.dict(os.environ, NUMBA_CACHE_DIR=scratch):
        project = Path(scratch, "first.scoreseek")
        command("melodies", "add", project, *tunes[1:])
        uses = {
            "`pages add`, one page": [("pages", "add", project, image) for image in seils("test")[:2]],
            "`pages search`, intervals": [("pages", "search", project, "intervals(+2 +2 -3)")] * 2,
            "`melodies identify`": [("melodies", "identify", project, tunes[0])] * 2,
        }
        for work, calls in uses.items():
            first, second = (duration(command(*call).seconds) for call in calls)
            yield Row(f"First ever {work}", first, f"{second}, the second")
