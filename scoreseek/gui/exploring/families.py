"""The Families view: proposed tune families, to accept, split and merge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QInputDialog, QLineEdit, QWidget

from scoreseek.engine.exploring import Explorer, Family, Proposal, Record
from scoreseek.engine.processes import CORES
from scoreseek.errors import InputError
from scoreseek.gui.exploring.family import FamilyViews
from scoreseek.gui.exploring.stack_view import KEY, STABLE
from scoreseek.gui.figures import ask_and_save_figure, entitle
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Elided, Lines
from scoreseek.gui.widgets import Table, action, ask_save_path, boxed, button, column, row, splitter
from scoreseek.progress import Progress


@dataclass(frozen=True)
class _Listed:
    proposal: Proposal
    names: list[str]
    records: Mapping[int, Record]

    def state(self, family: Family) -> str:
        songs = {self.records[id].song for id in family if id in self.records}
        return (
            ""
            if songs == {None}
            else "✓"
            if len(songs) == 1
            else f"{len(songs - {None})}{'+' * (None in songs)}"
        )


class FamiliesView(QWidget):
    def __init__(self, explore: Explorer, jobs: Jobs) -> None:
        super().__init__()
        self._explore, self._jobs = explore, jobs
        self._listed: _Listed | None = None
        self._rows: list[int] = []  # the families that pass the filter
        self._compared: Sequence[int] = ()  # on show in place of a family
        self._proposing = WhenShown(self, self._propose)
        self.summary = Lines(2, muted=True)
        self.filter = QLineEdit(placeholderText="Filter by any member's name", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter")
        self.list = Table(["Family", "Size", "Songs"])
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.setToolTip(
            "Songs: ✓ if its members are all in one song; else in how many, with + if some are in none"
        )
        self.list.setWordWrap(False)
        header = self.list.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setDefaultSectionSize(52)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.family = FamilyViews(self, explore, jobs)
        self.title, self.key = Elided(heading=True), Elided(muted=True)
        self.again = action(self, "Propose", self._propose)
        self.accept = action(self, "Accept…", self._accept, tip="Make each selected family a song")
        self.merge = action(
            self, "Merge", self._merge, tip="Make the selected families one. Ctrl-click selects several"
        )
        self.split = action(
            self, "Split", self._split, tip="Split off the selected melodies, or else the least like part"
        )
        self.reset = action(
            self,
            "Forget my splits and merges",
            lambda: jobs.submit(None, lambda _: explore.forget_regroupings()),
            tip="Go back to the families that the music alone gives",
        )
        self.compare = action(
            self, "Compare", self._compare, tip="Show only the selected melodies, or the family again"
        )
        self.exports = [
            action(
                self,
                "Aligned variants as PNG or SVG…",
                lambda: self._export_figure(self.family.stack, "variants"),
            ),
            action(
                self, "Family graph as PNG or SVG…", lambda: self._export_figure(self.family.graph, "family")
            ),
            action(self, "Similarities as CSV…", self._export_pairs),
        ]

        self._again = button(self.again)
        self._again.hide()
        self._scroller = self.family.stack.scroller()
        families = boxed(column(row((self.summary, 1), self._again), self.filter, (self.list, 1)))
        left = splitter("families", (families, 350), (self.family.graph, 260), vertical=True)
        tools = row((self.title, 1), *map(button, (self.compare, self.split, self.merge, self.accept)))
        right = boxed(column(tools, (self._scroller, 1), self.key))
        self.setLayout(column(splitter("family", (left, 320), (right, 1000)), margin=6))

        self.filter.textChanged.connect(self._fill)
        self.list.itemSelectionChanged.connect(lambda: self.show_melodies(()))
        self.family.changed.connect(self._offer_actions)
        self._offer_actions()

    @property
    def selected(self) -> list[Family]:
        spans = self.list.selectedRanges()
        rows = sorted({row for span in spans for row in range(span.topRow(), span.bottomRow() + 1)})
        return [self._listed.proposal.families[self._rows[row]] for row in rows] if self._listed else []

    def forget(self) -> None:
        """The melodies have changed, or the splits and merges."""
        self._proposing.expire()

    def show_melodies(self, ids: Sequence[int]) -> None:
        """Any melodies, or with none the first selected family."""
        self._compared, families = ids, self.selected
        if ids:
            self.title.setText(f"{len(ids):,} melodies compared")
        elif families and self._listed:
            self.title.setText(self._listed.names[self._listed.proposal.families.index(families[0])])
        else:
            self.title.setText("")
        self.family.show_melodies(ids or (families[0] if families else ()))
        self._scroller.verticalScrollBar().setValue(0)

    def _propose(self) -> None:
        def work(progress: Progress) -> _Listed:
            proposal = self._explore.families(progress, CORES)
            records = self._explore.catalogue(progress).by_id
            return _Listed(proposal, self._explore.names(proposal.families), records)

        self._again.hide()
        if not self._listed:
            self.summary.setText("Looking for families…")
        self._jobs.submit(self, work, self._take, title="Proposing families", stopped=self._note_cancelling)

    def _note_cancelling(self) -> None:
        self.summary.setText("Cancelled.")
        self._again.show()

    def _take(self, listed: _Listed) -> None:
        anchor = next(iter(self.selected), ())
        self._listed, families = listed, listed.proposal.families
        alone = len(listed.records) - sum(map(len, families))
        counts = f"Families proposed: {len(families):,}. Melodies left alone: {alone:,}."
        self.summary.setText(counts if listed.records else "Drop melodies here, or choose Add.")
        self._fill(anchor=anchor)

    def _fill(self, _: str = "", anchor: Sequence[int] = ()) -> None:
        """The family that holds most of the anchor is selected."""
        if not (listed := self._listed):
            return
        text, families = self.filter.text().strip().casefold(), listed.proposal.families

        def passes(number: int) -> bool:
            names = (listed.records[id].name for id in families[number] if id in listed.records)
            return not text or any(text in name.casefold() for name in (listed.names[number], *names))

        self.list.blockSignals(True)
        self.list.clearSelection()
        self._rows = list(filter(passes, range(len(families))))
        self.list.show_rows(
            [(listed.names[n], f"{len(families[n]):,}", listed.state(families[n])) for n in self._rows]
        )
        shared = [len({*anchor}.intersection(families[number])) for number in self._rows] or [0]
        self.list.setCurrentCell(shared.index(max(shared)), 0)
        self.list.blockSignals(False)
        self.show_melodies([id for id in self._compared if id in listed.records])

    def _offer_actions(self) -> None:
        shown, families = self.family.shown, [] if self._compared else self.selected
        self.accept.setEnabled(bool(families))
        self.reset.setEnabled(bool(self._listed and self._listed.proposal.regrouped))
        self.merge.setEnabled(len(families) > 1)
        self.split.setEnabled(bool(shown) and len(families) == 1)
        self.compare.setText("Back to the family" if self._compared else "Compare")
        self.compare.setEnabled(bool(self._compared) or len(self.family.selected) > 1)
        members = len(self._compared or (families[0] if families else ()))
        sample = f"{len(shown.ids)} of {members:,} are shown. " if shown and len(shown.ids) < members else ""
        stable = f"In green columns {STABLE:.0%} agree. " * (members > 3)
        self.key.setText(f"{sample}{stable}{KEY} Click to select." if shown else "")

    def _compare(self) -> None:
        self.show_melodies(() if self._compared else self.family.selected)

    def _split(self) -> None:
        assert self.family.shown
        ids = self.family.selected or self.family.shown.graph.branch()
        self._jobs.submit(None, lambda _: self._explore.split(ids))

    def _merge(self) -> None:
        families = self.selected
        self._jobs.submit(None, lambda _: self._explore.merge(families))

    def _accept(self) -> None:
        assert self._listed
        names = dict(zip(self._listed.proposal.families, self._listed.names, strict=True))
        songs = {family: names[family] for family in self.selected}
        if len(songs) == 1:
            (family,) = songs
            songs[family], accepted = QInputDialog.getText(
                self, "Accept family", "Name of the song:", text=names[family]
            )
            if not accepted:
                return
        self._jobs.submit(None, lambda _: self._explore.accept(songs))

    def _export_figure(self, view: QWidget, name: str) -> None:
        if not self.family.shown:
            raise InputError("choose a family under Families first")
        title, captions = self.title.text(), self.family.shown.drawing.captions
        entitle(self.family.stack, f"{title}: aligned variants", KEY)
        entitle(self.family.graph, f"{title}: likenesses", "Heavier lines join liker melodies.", *captions)
        ask_and_save_figure(self._jobs, view, name)

    def _export_pairs(self) -> None:
        if not (listed := self._listed):
            raise InputError("open Families first, where the similarities are worked out")
        if path := ask_save_path(self, "Export similarities", "similarities.csv", "CSV (*.csv)"):
            self._jobs.submit(
                None, lambda _: listed.proposal.export(path, listed.records), title="Writing similarities"
            )
