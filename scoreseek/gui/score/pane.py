"""The Score view: the lists, the facsimile, the score and their tools."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QKeySequence, QShowEvent
from PySide6.QtWidgets import QInputDialog, QWidget

from scoreseek.engine.changes import Changes
from scoreseek.engine.project import Project
from scoreseek.engine.works import REDUCTIONS, TRANSPOSITIONS, Place
from scoreseek.errors import InputError
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Elided
from scoreseek.gui.score.corrector import ScoreCorrector
from scoreseek.gui.score.facsimile import Facsimile
from scoreseek.gui.score.issues import IssueList
from scoreseek.gui.score.score_view import WorkScoreView
from scoreseek.gui.score.transport import ScoreTransport
from scoreseek.gui.score.work_list import WorkList
from scoreseek.gui.score.workspace import ScoreWorkspace
from scoreseek.gui.widgets import (
    STRETCH,
    action,
    boxed,
    button,
    choice,
    column,
    menu_button,
    pop_up,
    row,
    splitter,
)
from scoreseek.notation.names import transposition_name

_HIGHEST_FIRST = TRANSPOSITIONS[::-1]
_WORDS_PROMPT = "One syllable a note, from this note on. Part syllables with hyphens; _ passes over a note."


class ScorePane(QWidget):
    """It works nothing out until it is looked at."""

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__()
        workspace = self.workspace = ScoreWorkspace(project, jobs, self)
        self._outdated = True
        self._missed = Changes()  # while it was hidden
        self.lists, self.issues = WorkList(workspace), IssueList(workspace)
        self.facsimile, self.score = Facsimile(workspace), WorkScoreView(workspace)
        self.transport = ScoreTransport(workspace, self.score, lambda: self.lists.muted)
        self.caption = Elided(bold=True)
        self.shapes = choice("Note shapes", ["Modern", "Original"], "The note shapes and clefs of the score")
        self.reduction = choice("Values", [f"1:{n}" for n in REDUCTIONS], "Reduction of values")
        pitches = [transposition_name(semitones).capitalize() or "At pitch" for semitones in _HIGHEST_FIRST]
        self.transposition = choice("Transposition", pitches, "Transposition")
        self.transposition.setMaxVisibleItems(len(pitches))
        self.transposition.setMinimumWidth(90)
        self.note_actions = [
            self._key("Editorial sharp", partial(self._inflect, 1), "#"),
            self._key("Editorial flat", partial(self._inflect, -1), "-"),
            self._key("No editorial accidental", partial(self._inflect, 0), "="),
            self._key("Words from this note…", self._ask_words, "Y"),
        ]

        turns = [
            action(self, "‹", partial(workspace.turn, -1), tip="Previous page"),
            action(self, "›", partial(workspace.turn, 1), tip="Next page"),
        ]
        zooms = [
            action(
                self,
                "−",
                partial(self.facsimile.zoom_by, 1 / 1.4),
                QKeySequence.StandardKey.ZoomOut,
                "Zoom out",
            ),
            action(self, "Fit", self.facsimile.fit, "Ctrl+0", "Undo the zooming"),
            action(
                self, "+", partial(self.facsimile.zoom_by, 1.4), QKeySequence.StandardKey.ZoomIn, "Zoom in"
            ),
        ]
        for zoom in zooms:  # the Search view has the same keys
            zoom.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        page_tools = row((self.caption, 1), *map(button, (*turns, *zooms)), spacing=3)
        playing = button(self.transport.action), self.transport.tempo
        edition = self.shapes, self.reduction, self.transposition, menu_button("Note", self.note_actions)
        page = boxed(column(page_tools, (self.facsimile, 1), spacing=4))
        score = boxed(column(row(*playing, STRETCH, *edition, spacing=4), (self.score, 1), spacing=4))
        self.corrector = ScoreCorrector(workspace, self.score)
        self.facsimile.addActions([*self.corrector.keys, *self.note_actions, self.transport.action])
        lists = splitter("works and clashes", (self.lists, 340), (self.issues, 280), vertical=True)
        music = boxed(column((splitter("facsimile and score", (page, 480), (score, 620)), 1), self.corrector))
        self.setLayout(column(splitter("score", (lists, 235), (music, 1100)), margin=4))

        self.shapes.activated.connect(lambda index: workspace.set_original(index == 1))
        self.reduction.activated.connect(self._reduce)
        self.transposition.activated.connect(self._transpose)
        self.lists.muting_changed.connect(self.transport.carry_on)
        self.issues.opened.connect(self.facsimile.enlarge)
        self.score.picked.connect(self.facsimile.enlarge)
        for changed in (workspace.page_changed, workspace.captions_changed):
            changed.connect(self._show_caption)
        workspace.works_changed.connect(self._show_settings)
        workspace.score_changed.connect(self._show_settings)
        for view in self.facsimile, self.score:
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(partial(self._offer_menu, view))
        self._show_settings()

    def project_changed(self, changes: Changes) -> None:
        """Corrections regroup nothing until the view is next opened, so that no work moves meanwhile."""
        self._outdated |= bool(changes.staves or changes.pages)
        if self.isVisible():
            self.workspace.project_changed(changes)
        elif self.workspace.page:
            self._missed |= changes

    def showEvent(self, event: QShowEvent) -> None:
        missed, self._missed = self._missed, Changes()
        self.workspace.project_changed(missed)
        if self._outdated and not missed.pages:
            self.workspace.propose()
        self._outdated = False
        self.score.setFocus()

    def _key(self, text: str, run: Callable[[], object], key: str) -> QAction:
        entry = action(self.score, text, run, key)
        entry.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return entry

    def _show_caption(self) -> None:
        self.caption.setText(self.workspace.caption(self.workspace.page.id) if self.workspace.page else "")

    def _show_settings(self) -> None:
        work = self.workspace.work
        self.transposition.setCurrentIndex(_HIGHEST_FIRST.index(work.transposition if work else 0))
        self.reduction.setCurrentIndex(REDUCTIONS.index(work.reduction) if work else 0)
        for control in self.reduction, self.transposition:
            control.setEnabled(work is not None and not self.workspace.original)
        self.corrector.setVisible(work is not None)

    def _reduce(self, index: int) -> None:
        if work := self.workspace.work:
            self.workspace.choose_work(self.workspace.project.works.reduce(work, REDUCTIONS[index]))

    def _transpose(self, index: int) -> None:
        if work := self.workspace.work:
            self.workspace.choose_work(self.workspace.project.works.transpose(work, _HIGHEST_FIRST[index]))

    def _note(self) -> Place:
        score, symbol = self.workspace.score, self.workspace.symbol
        if not (score and symbol and symbol[1] in score.voices[symbol[0]].sounding):
            raise InputError("choose a note first")
        return score.voices[symbol[0]].symbols.places[symbol[1]]

    def _inflect(self, semitones: int) -> None:
        self.workspace.project.markings.inflect(self._note(), semitones)

    def _ask_words(self) -> None:
        markings, place = self.workspace.project.markings, self._note()
        words, accepted = QInputDialog.getText(self, "Words", _WORDS_PROMPT, text=markings.at(place).words)
        if accepted:
            markings.set_words(place, words)

    def _offer_menu(self, view: Facsimile | WorkScoreView, position: QPoint) -> None:
        found = (
            self.facsimile.work_at(view.scene_point(QPointF(position))) if view is self.facsimile else None
        )
        if found and found[0] != self.workspace.work:
            pop_up(view.viewport(), position, self.lists.offers_for(*found[:2]))
        elif self.workspace.work:
            pop_up(view.viewport(), position, [*self.note_actions, *self.lists.voice_actions])
