"""Random histories of files and edits, against a simple model: no confirmed reading is lost or misplaced.

Every leaf has music of its own, and a confirmed staff bears a mark that names its leaf and its number. The
model knows only which marks should exist, and which leaf each file shows.
"""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from scoreseek.engine.project import Project
from scoreseek.metrics import edit_distance
from tests.leaves import confirm, mark, music, scan

LEAVES = range(1, 7)
names = st.sampled_from([f"00{number}.jpg" for number in range(1, 5)])
picks = st.integers(0, 11)


def leaf_and_number(staff):
    """Which staff's music the recogniser sees there."""
    staves = ((leaf, number) for leaf in LEAVES for number in (1, 2, 3))
    return min(staves, key=lambda it: edit_distance(music(it[0])[it[1] - 1], staff.recognised.best))


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.folder, self.files, self.moves = self.root / "book", {}, 0  # the leaf in each file
        self.project = Project(self.root / "study.scoreseek", create=True)
        self.confirmed, self.earlier, self.undone = frozenset(), [], []

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.root)

    def edited(self, confirmed):
        self.earlier.append(self.confirmed)
        self.confirmed, self.undone = frozenset(confirmed), []

    def pick(self, things, index):
        return list(things)[index % len(things)]

    def marks_on(self, pages):
        return [
            staff.truth[-1] for page in pages for staff in self.project.pages.staves(page.id) if staff.truth
        ]

    @initialize()
    def begin(self):
        for leaf in (1, 2):
            self.put_in(f"00{leaf}.jpg", leaf, False)
        self.add()
        self.correct(1, 0)

    @rule(name=names, leaf=st.sampled_from(LEAVES), add=st.booleans())
    def put_in(self, name, leaf, add):
        if leaf not in self.files.values():
            scan(self.folder / name, leaf)
            self.files[name] = leaf
            if add:
                self.add()

    @rule(old=picks, name=names, add=st.booleans())
    def rename(self, old, name, add):
        old = self.pick(self.files, old)
        (self.folder / old).replace(self.folder / name)
        self.files[name] = self.files.pop(old)
        if add:
            self.add()

    @rule(name=picks, scale=st.sampled_from([1.2, 1.5, 2]), add=st.booleans())
    def rescan(self, name, scale, add):
        name = self.pick(self.files, name)
        scan(self.folder / name, self.files[name], scale)
        if add:
            self.add()

    @rule()
    def move_the_folder(self):
        self.moves += 1
        self.folder = self.folder.rename(self.root / f"book {self.moves}")

    @rule()
    def add(self):
        changes = []
        self.project.subscribe(changes.append)
        self.project.pages.add([self.folder])
        if changes:
            self.edited(self.confirmed)
        pages = self.project.pages
        present = {Path(pages.source(page.id).location): page for page in pages.all()}
        for name, leaf in self.files.items():
            staves = pages.staves(present[self.folder / name].id)
            assert list(map(leaf_and_number, staves)) == [(leaf, number) for number in (1, 2, 3)]
            expected = {mark(leaf, number) for number in (1, 2, 3)} & self.confirmed
            assert {staff.truth[-1] for staff in staves if staff.truth} == expected

    @precondition(lambda self: len(self.project.pages))
    @rule(page=picks, number=st.integers(0, 2))
    def correct(self, page, number):
        staff = self.project.pages.staves(self.pick(self.project.pages.all(), page).id)[number]
        leaf, _ = leaf_and_number(staff)
        if mark(leaf, staff.number) not in self.confirmed:
            with self.project.database.transaction("Correct and confirm"):
                confirm(self.project, staff, leaf)
            self.edited(self.confirmed | {mark(leaf, staff.number)})

    @precondition(lambda self: len(self.project.pages))
    @rule(page=picks)
    def remove(self, page):
        page = self.pick(self.project.pages.all(), page)
        self.edited(self.confirmed - {*self.marks_on([page])})
        self.project.pages.remove([page.id])

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        self.project.undo()
        self.undone.append(self.confirmed)
        self.confirmed = self.earlier.pop()

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.project.redo()
        self.earlier.append(self.confirmed)
        self.confirmed = self.undone.pop()

    @rule()
    def reopen(self):
        self.project.close()
        self.project, self.earlier, self.undone = Project(self.project.path), [], []

    @invariant()
    def every_confirmed_reading_is_kept_once(self):
        pages = self.project.pages
        assert sorted(self.marks_on([*pages.all(), *pages.set_aside()])) == sorted(self.confirmed)

    @invariant()
    def every_confirmed_reading_lies_on_its_music_and_is_found(self):
        known = self.project.pages.known_staves()
        assert [staff.truth[-1] for staff in known] == [mark(*leaf_and_number(staff)) for staff in known]
        found = {token for token in self.project.search.index().tokens if token.startswith("mark")}
        assert found == {staff.truth[-1] for staff in known}


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=12, stateful_step_count=25)
