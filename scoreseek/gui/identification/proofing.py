"""A candidate's edition against the facsimile, with the steps of proofreading."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from scoreseek.engine.identification import Candidate, Collated, Collation, Kind, Link
from scoreseek.gui.figures import entitle
from scoreseek.gui.identification.collation_view import CollationView, System, systems_of
from scoreseek.gui.identification.words import difference, relation
from scoreseek.gui.labels import Elided
from scoreseek.gui.manuscripts.workspace import Passage, Workspace
from scoreseek.gui.widgets import action, button, choice, column, row, sentence
from scoreseek.plurals import counted
from scoreseek.progress import Progress

_KEY = "The edition's notes are under each staff. Open differences are boxed in red, and variants in blue."


class Proofing(QWidget):
    left = Signal()  # for the page that the user asked to see

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._proofreader = workspace, workspace.project.proofreader
        self._links: Sequence[Link] = ()
        self._systems: Sequence[System] = ()
        self.collation: Collation | None = None
        self.view = CollationView()
        self.voices = choice("Voice", tip="The edition's voice")
        self.voices.setSizeAdjustPolicy(self.voices.SizeAdjustPolicy.AdjustToContents)
        self.summary, self.said = Elided(muted=True), Elided()
        self.confirm = action(
            self,
            "Confirm all that agrees",
            partial(self._edit, self._proofreader.confirm_agreeing),
            tip="A staff with no difference left is confirmed, and can teach the recogniser this hand",
        )
        self.step = action(self, "Next difference", self._step, "N")
        self.misread = action(
            self,
            "Misread",
            partial(self._decide, self._proofreader.follow_edition),
            "M",
            "Take the edition's",
        )
        self.variant = action(
            self, "Variant", partial(self._decide, self._proofreader.keep), "V", "It is read rightly"
        )
        self.open = action(self, "Open the page", self._open)
        self.setLayout(
            column(
                row(self.voices, (self.summary, 1), button(self.confirm), button(self.open)),
                (self.view, 1),
                row(*map(button, (self.step, self.misread, self.variant)), (self.said, 1)),
                spacing=4,
            )
        )
        self.voices.activated.connect(self._fetch)
        self.view.clicked.connect(self._choose)
        self._show(None)

    def show_candidate(self, candidate: Candidate | None) -> None:
        """The voice stays the same if it is the same work again, as after a correction."""
        before = [link.written.spans for link in self._links]
        index, self._links = self.voices.currentIndex(), candidate.links if candidate else ()
        self.voices.clear()
        self.voices.addItems([link.edition.voice for link in self._links])
        self.voices.setCurrentIndex(
            max(index, 0) if before == [it.written.spans for it in self._links] else 0
        )
        self._fetch()

    def _fetch(self) -> None:
        if not self._links:
            self._workspace.jobs.cancel((self, "collate"))
            self._show(None)
            return
        link = self._links[self.voices.currentIndex()]

        def collate(progress: Progress) -> tuple[Collation, list[System]]:
            collation = self._proofreader.collate(link)
            return collation, systems_of(self._workspace.project.pages, collation)

        self._workspace.jobs.submit((self, "collate"), collate, lambda made: self._show(*made))

    def _show(self, collation: Collation | None, systems: Sequence[System] = ()) -> None:
        chosen, self.collation, self._systems = self.view.chosen, collation, systems
        self.view.show_collation(collation, systems)
        items = collation.items if collation else ()
        counts = [
            (sum(it.is_open for it in items), "open difference"),
            (sum(it.is_variant for it in items), "variant"),
        ]
        remarks = [counted(*count) for count in counts if count[0]] or ["no differences"]
        if collation and (changed := relation(collation)):
            remarks.append(f"the edition is shown {changed}")
        self.summary.setText(" · ".join(remarks) if collation else "")
        if collation:
            edition = collation.link.edition
            title = f"The source against “{edition.entry.title}”, {edition.voice}"
            entitle(self.view, title, sentence(self.summary.text()), _KEY)
        self.voices.setVisible(bool(collation))
        self.open.setEnabled(bool(collation))
        self.confirm.setEnabled(self._is_trusted() and not all(it.decided for it in items))
        self.step.setEnabled(any(item.is_open or item.is_variant for item in items))
        self._choose(chosen if chosen in items else None)

    def _is_trusted(self) -> bool:
        return bool(self.collation and self.collation.link.is_telling)

    def _choose(self, item: Collated | None) -> None:
        self.view.choose(item)
        self.said.setText(difference(item) if item else "")
        self.variant.setText("Read rightly" if item and item.kind is Kind.DOUBT else "Variant")
        self.misread.setEnabled(bool(item and item.can_follow_edition) and self._is_trusted())
        self.variant.setEnabled(bool(item and item.is_open) and self._is_trusted())

    def _step(self) -> None:
        """Through the open differences, and once there are none, through the variants."""
        ahead = self._round_from(self.view.items.index(self.view.chosen) + 1 if self.view.chosen else 0)
        stops = [it for it in ahead if it.is_open] or [it for it in ahead if it.is_variant]
        self._choose(next(iter(stops), None))

    def _round_from(self, start: int) -> list[Collated]:
        return [*self.view.items[start:], *self.view.items[:start]]

    def _decide(self, decision: Callable[[Collation, Collated], Collation]) -> None:
        if item := self.view.chosen:
            self._edit(lambda collation: decision(collation, item))

    def _edit(self, edit: Callable[[Collation], Collation]) -> None:
        """Goes on to the next open difference."""
        if not (collation := self.collation):
            return
        start = self.view.items.index(self.view.chosen) if self.view.chosen else 0

        def done(new: Collation) -> None:
            if self.collation and self.collation.link.written.spans == new.link.written.spans:
                self._show(new, self._systems)
                self._choose(next((it for it in self._round_from(start) if it.is_open), None))

        self._choose(None)
        self._workspace.jobs.submit(None, lambda progress: edit(collation), done)

    def _open(self) -> None:
        if self.collation:
            self.left.emit()
            open_at(self._workspace, self.collation, self.view.chosen)


def open_at(workspace: Workspace, collation: Collation, item: Collated | None = None) -> None:
    """The page of an item, or else of the match's beginning."""
    places = item.places if item else collation.matched
    if places:
        staff = workspace.project.pages.staff(places[0].staff)
        right = max(place.right for place in places if place.staff == staff.id)
        workspace.open(staff.page, staff.id, Passage(staff.id, places[0].left, right))
