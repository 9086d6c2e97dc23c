"""What scoring up does for the search index, and whether its exports are valid and hold the score.

python -m tests.benchmarks.scores index manuscripts/seils/test
python -m tests.benchmarks.scores exports manuscripts/duron manuscripts/hands
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lxml import etree

from scoreseek.engine.project import Project
from scoreseek.engine.works.engraving import Engraving
from scoreseek.engine.works.exports import SCORE_FORMATS, export_scores
from scoreseek.manuscript.search.packing import unpack
from scoreseek.melody.files import read_pieces
from scoreseek.metrics import edit_distance
from tests.schemas import music, schemas

DATA = Path(os.environ["SCORESEEK_DATA"])


def index(scratch, folders):
    """The symbols against the transcriptions, before and after scoring up from the images alone."""
    (images := scratch / "images").mkdir()
    for image in (image for folder in folders for image in folder.glob("*.jpg")):
        shutil.copy(image, images)
    with (
        Project(scratch / "a.scoreseek", create=True) as known,
        Project(scratch / "b.scoreseek", create=True) as read,
    ):
        known.pages.add(folders)
        read.pages.add([images])
        for work in read.works.all():
            read.works.score(work)
        pages, counts = {page.name: page.id for page in read.pages.all()}, Counter()
        for page in known.pages.all():
            truth = [token for staff in known.pages.staves(page.id) for token in staff.truth or ()]
            rows = read.pages.tables.staves.rows(page=pages[page.name], searched=True, by="position")
            counts["symbols"] += len(truth)
            for name, column in ("errors as read", "reading"), ("errors in the index", "sought"):
                counts[name] += edit_distance(
                    truth, [token for row in rows for token in unpack(row[column]).best]
                )
    print(dict(counts))


def exports(scratch, folders):
    """Every work is also engraved in both kinds of note shapes."""
    valid, counts = schemas(DATA), Counter()
    with Project(scratch / "a.scoreseek", create=True) as project:
        project.pages.add(folders)
        for work in project.works.all():
            score = project.works.score(work)
            counts["works"] += 1
            for engraving in Engraving(score), Engraving(score, original=True):
                counts["systems"] += len([engraving.engrave(bars, 90) for bars in engraving.break_lines(90)])
            for key, form in SCORE_FORMATS.items():
                (path,) = export_scores(project.works, [work], form, scratch, overwrite=True).files
                checks = {"same notes": music(read_pieces(path)[0]) == music(score.edition)}
                checks |= {"valid": valid[key].validate(etree.parse(path))} if key in valid else {}
                counts.update(f"{key}: {check}" for check, passed in checks.items() if passed)
                if not all(checks.values()):
                    print(work.name, key, checks, file=sys.stderr)
    print(dict(counts))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"index": index, "exports": exports}[sys.argv[1]](
            Path(folder), [DATA / name for name in sys.argv[2:]]
        )
