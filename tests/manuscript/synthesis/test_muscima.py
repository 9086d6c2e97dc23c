import tarfile

import numpy as np
import pytest

from scoreseek.manuscript.staff import row_of
from scoreseek.manuscript.synthesis import Synthesiser
from scoreseek.manuscript.synthesis.autographs import autographs_of
from scoreseek.manuscript.synthesis.muscima import read_pages
from scoreseek.manuscript.synthesis.specimens import specimens_of
from tests.manuscript.synthesis.test_strips import written

STAFF, LINES, STEM, BEAM = 0, range(1, 6), 6, 7


def page_of(folder, heads):
    """A staff whose bottom line is at row 316, with a C clef and a head for each (x, line, other links)."""
    nodes = [("staff", 200, 50, 117, 1200, LINES)]
    nodes += [("staffLine", 315 - 29 * line, 50, 2, 1200, ()) for line in range(5)]
    nodes += [("stem", 10, 10, 2, 2, ()), ("beam", 10, 10, 2, 2, ()), ("cClef", 244, 70, 29, 58, [STAFF])]
    nodes += [
        ("noteheadFull", 306 - 29 * line, x, 20, 20, [STAFF, LINES[line], STEM, *links])
        for x, line, links in heads
    ]
    text = "".join(
        f"<Node><Id>{id}</Id><ClassName>{kind}</ClassName><Top>{top}</Top><Left>{left}</Left>"
        f"<Height>{height}</Height><Width>{width}</Width><Mask>0:1 1:{height * width - 1}</Mask>"
        f"<Outlinks>{' '.join(map(str, links))}</Outlinks></Node>"
        for id, (kind, top, left, height, width, links) in enumerate(nodes)
    )
    (page := folder / "CVC-MUSCIMA_W-01_N-10_D-ideal.xml").write_text(f"<Nodes>{text}</Nodes>")
    with tarfile.open(folder / "glyphs.tar.gz", "w:gz") as archive:
        archive.add(page, page.name)
    [nodes] = read_pages(folder / "glyphs.tar.gz")
    return nodes


HEADS = [(200 + 100 * index, index % 5, [BEAM] * (index == 1)) for index in range(8)]


def test_specimens_are_read_from_their_runs_and_printed(tmp_path):
    writer = specimens_of(page_of(tmp_path, []))
    assert list(writer) == ["clef.C"]
    assert writer["clef.C"][0][0].tolist() == [0] + [255] * 57
    rows, columns = np.nonzero(written([("clef.C", 4)], "baroque", 0, writer)[0])
    assert (np.ptp(rows) + 1, np.ptp(columns) + 1) == (7, 14)


def test_a_staff_of_one_voice_is_copied_with_its_tokens(tmp_path):
    [autograph] = autographs_of(page_of(tmp_path, HEADS))
    for (_, step), x in autograph.marks[1:]:
        rows = autograph.ink[:, round(16 * x)].nonzero()[0]
        assert rows.mean() / 2 == pytest.approx(row_of(step), abs=1)
    sample = Synthesiser(480, seed=0).copy(autograph)
    assert sample.tokens[:4] == ("clef.C-L3", "note.semiminima-L1", "note.fusa-L2", "note.semiminima-L3")
    assert len(sample.tokens) == len(sample.centres) == 9


def test_a_staff_with_a_chord_is_left_out(tmp_path):
    assert not list(autographs_of(page_of(tmp_path, [*HEADS, (202, 3, [])])))
