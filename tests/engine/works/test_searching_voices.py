"""A melody is never followed from one voice into another."""

import PIL.Image

from scoreseek.engine.project import Project
from scoreseek.manuscript.correction import of_slots
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.synthesis import draw_page

CANTUS_INTO_ALTUS = "pitches(c5 c5 d5 b4 f4 g4 a4 b4)"
WITHIN_CANTUS = "pitches(g4 g5 f5 e5 f5 e5 d5 d5)"  # over its staff break
OPENING = "pitches(d5 b4 c5 d5 c5 b4 a4 g4 d4 e4)"


def staves_with(project, query):
    return [hit.number for hit in project.search(query).hits()]


def test_a_search_stops_where_a_voice_ends(tmp_path):
    def voice(places):
        notes = [f"note.minima-{place}" for place in places.split()]
        return ["clef.C-L3", "metersign.C-L3", *notes, "note.longa-L3", "barline-L1", "barline-L1"]

    page = draw_page([voice("L1 L5 S1 S4 L2"), voice("S4 L2 S2 L5 L1")], seed=1)
    PIL.Image.fromarray(page).save(tmp_path / "f1r.png", compress_level=1)
    with Project(tmp_path / "p.scoreseek", create=True) as project:
        project.pages.add([tmp_path / "f1r.png"])
        assert staves_with(project, "pitches(g3 f4 a3 c4)") == [1]
        assert staves_with(project, "pitches(a3 c4 f4 a3)") == []


def test_the_users_splits_and_joins_overrule_that(choirbook):
    works, (work,), (first, second, *_) = choirbook.works, choirbook.works.all(), choirbook.pages.staves(1)
    work = works.join(work, 0, work, 1)
    assert staves_with(choirbook, CANTUS_INTO_ALTUS) == [2]
    work = works.split(work, second.id)
    assert (staves_with(choirbook, WITHIN_CANTUS), staves_with(choirbook, OPENING)) == ([], [1])
    works.split(work, first.id, first.reading.symbols[9].left)
    assert [staves_with(choirbook, it) for it in (OPENING, "pitches(b4 a4 g4 d4 e4 d4 d5)")] == [[], [1]]
    for _ in range(3):
        choirbook.undo()
    assert [staves_with(choirbook, it) for it in (OPENING, WITHIN_CANTUS, CANTUS_INTO_ALTUS)] == [
        [1],
        [1],
        [],
    ]


def test_a_voice_may_begin_in_the_middle_of_a_staff(choirbook):
    notes = [f"note.minima-{place}" for place in ("L1", "L5", "S1", "S4", "L2")]
    tokens = ["clef.C-L3", *notes, "barline-L1", "clef.C-L3", "metersign.C-L3", *notes]
    slots = (Slot(40 + 20 * at, 52 + 20 * at, ((it, 1.0),), it) for at, it in enumerate(tokens))
    choirbook.staves.correct(choirbook.pages.staves(1)[7].id, of_slots(slots))
    assert staves_with(choirbook, "intervals(+9 -8 +7 -6)") == [8]
    assert staves_with(choirbook, "intervals(+7 -6 -3 +9)") == []
    assert staves_with(choirbook, '"note.minima-L2 barline clef.C"') == [8]
