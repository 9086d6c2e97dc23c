"""The Identify view: each work with its name, its candidates, and the chosen one's edition."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from scoreseek.engine.identification import Candidate, Identification
from scoreseek.engine.works import PageWork, Span
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.identification.libraries import LibraryDialog
from scoreseek.gui.identification.proofing import Proofing
from scoreseek.gui.identification.words import percent
from scoreseek.gui.labels import Elided, tooltip
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import Table, action, boxed, button, column, row, splitter
from scoreseek.plurals import counted
from scoreseek.progress import Progress

_NONE = "None of these"
_CANDIDATES = 5

Rows = list[tuple[PageWork | None, Identification]]


class IdentifyView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._passage: Sequence[Span] = ()
        self._to_passage = False
        self._has_editions = False
        self._looking = WhenShown(self, self._look)
        self.forget = self._looking.expire
        self.rows: Rows = []
        self.works = Table(("Work", "Is"))
        self.candidates = Table(("Candidate", "Voice", "Bars", "Notes agreeing", "Probability", "By chance"))
        self.candidates.setToolTip("“By chance” is how often unrelated music would match as well")
        self.works.stretch(0, 1)
        self.candidates.stretch(0, 1)
        self.summary = Elided(muted=True)
        self.libraries = action(self, "Libraries…", self._ask_libraries, tip="Repertory to compare with")
        self.name = action(
            self, "Take this name", self._take_name, tip="Give the work this title and composer"
        )
        self.proofing = Proofing(workspace)
        left = column(
            row((self.summary, 1), button(self.libraries)), (self.works, 1), button(self.name), spacing=4
        )
        right = splitter("candidates", (self.candidates, 130), (self.proofing, 470), vertical=True)
        self.setLayout(column(splitter("identify", (boxed(left), 470), (right, 850)), margin=4))
        self.works.itemSelectionChanged.connect(self._show_candidates)
        self.candidates.itemSelectionChanged.connect(self._show_edition)
        self._show_edition()

    @property
    def found(self) -> Identification | None:
        return self.rows[self.works.currentRow()][1] if self.works.selectedItems() else None

    @property
    def candidate(self) -> Candidate | None:
        found = self.found
        return (
            found.candidates[self.candidates.currentRow()]
            if found and self.candidates.selectedItems()
            else None
        )

    def show_passage(self, span: Span) -> None:
        """It gets a row of its own, above the works."""
        self._passage, self._to_passage = [span], True
        self.forget()

    def _look(self) -> None:
        identifier, passage = self._workspace.project.identifier, self._passage
        missing = self._workspace.project.libraries.missing

        def look(progress: Progress) -> tuple[Rows, int, list[str]]:
            rows: Rows = [(None, identifier.passage(passage, _CANDIDATES))] if passage else []
            rows += identifier.works(None, progress, _CANDIDATES)
            return rows, identifier.repertory().voices, missing()

        self._workspace.jobs.submit(
            (self, "identify"),
            look,
            lambda it: self._show(*it),
            title=None if self.rows else "Identifying",
            stopped=lambda: self._looking.put_off(self.summary),
            patient=True,
        )

    def _show(self, rows: Rows, voices: int, missing: Sequence[str]) -> None:
        """The same work stays chosen, and the same candidate."""
        before = self.found and [voice.spans for voice in self.found.voices]
        entry = self.candidate and self.candidate.entry
        self.works.blockSignals(True)
        self.rows = rows
        self.works.show_rows(
            [
                (
                    work.full_name if work else "The selected passage",
                    it.answer.entry.title if it.answer else "–",
                )
                for work, it in rows
            ]
        )
        same = (n for n, (_, it) in enumerate(rows) if [voice.spans for voice in it.voices] == before)
        named = (n for n, (_, it) in enumerate(rows) if it.answer)
        self.works.selectRow(0 if self._to_passage else next(same, next(named, 0)))
        self.works.blockSignals(False)
        self._to_passage = False
        absent = f" Not on this computer: {', '.join(missing)}." if missing else ""
        known = f"Compared with {counted(voices, 'voice')} of editions." if voices else "No editions yet."
        self.summary.setText(known + absent)
        self._has_editions = voices > 0
        self.proofing.view.hint = (
            "Add pages first."
            if not rows
            else "None of the known works matches. Choose a candidate to compare it all the same."
            if voices
            else "There is nothing to compare with yet. Choose Libraries, or Add › Editions."
        )
        self._show_candidates(entry)

    def _show_candidates(self, entry: object = None) -> None:
        found = self.found
        candidates = found.candidates if found else ()
        rows = [
            (it.name, it.voices, it.bars, it.notes, percent(it.probability), it.chance_in_words)
            for it in candidates
        ]
        self.candidates.blockSignals(True)
        self.candidates.clearSelection()
        none = (
            [(_NONE, "", "", "", percent(found.none_probability), "")]
            if found and self._has_editions and found.none_probability > 0.01
            else []
        )
        self.candidates.show_rows(rows + none, disabled=len(none))
        for number, it in enumerate(candidates):
            if item := self.candidates.item(number, 0):
                item.setToolTip(
                    tooltip(" · ".join(filter(None, [it.name, it.entry.song, it.entry.file, it.origin])))
                )
        chosen = next(
            (n for n, it in enumerate(candidates) if it.entry == entry), 0 if found and found.answer else None
        )
        if chosen is not None:
            self.candidates.selectRow(chosen)
        self.candidates.blockSignals(False)
        self._show_edition()

    def _show_edition(self) -> None:
        self.proofing.show_candidate(self.candidate)
        self.name.setEnabled(bool(self.candidate and self.rows[self.works.currentRow()][0]))

    def _take_name(self) -> None:
        if (candidate := self.candidate) and (work := self.rows[self.works.currentRow()][0]):
            self._workspace.project.works.describe(work, candidate.entry.title, candidate.entry.composer)

    def _ask_libraries(self) -> None:
        LibraryDialog(self, self._workspace.project, self._workspace.jobs).open()
