"""The chosen staff: why it is a hit, how it was read, and what can be done with a passage of it."""

from html import escape

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QLabel, QSizePolicy, QStackedWidget, QTabBar, QWidget

from scoreseek.engine import bridge
from scoreseek.engine.pages import Evidence, Explanation
from scoreseek.engine.staff_melodies import StaffPassage
from scoreseek.errors import InputError
from scoreseek.gui.engraving import ScoreView
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.labels import Elided
from scoreseek.gui.manuscripts.competitors import Competitors
from scoreseek.gui.manuscripts.note_list import ask_note
from scoreseek.gui.manuscripts.staff_view import StaffView
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.playback import Player
from scoreseek.gui.query.names import term_name
from scoreseek.gui.widgets import action, boxed, button, column, label, menu_button, pop_up, row, sentence

POSTERIORS, MODERN = range(2)
_TERMS_LISTED = 4
_MENSURAL = "A minim is a half note. With no mensuration sign, lengths are duple and no bar lines are added."
_CHANT = "Chant has no measured lengths, so its notes are shown and played as equal."


class StaffPane(QWidget):
    identify_wanted = Signal(list)  # (weight, melody) alternatives
    naming_wanted = Signal(object)  # a span
    correction_wanted = Signal()
    noticed = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.view = StaffView(workspace)
        self.view.setMinimumHeight(130)
        self.competitors = Competitors(self.view)
        self.score = ScoreView()
        self._modern = WhenShown(self.score, self._show_modern)
        self.player = Player(self)
        self.title = Elided(muted=True)
        self.why = QLabel(textFormat=Qt.TextFormat.RichText)
        self.why.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.why.setFixedHeight(self.fontMetrics().height() + 2)
        self.modes = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        for name, tip in (
            ("Reading", "How probable each symbol is at each frame: the posteriorgram"),
            ("Modern", "The staff, or the selected passage, in modern notation"),
        ):
            self.modes.setTabToolTip(self.modes.addTab(name), tip)

        self.find_elsewhere = action(
            self, "Find this &elsewhere", self._find, "Ctrl+E", "Search for the selected passage"
        )
        self.identify = action(self, "&Which song is this?", self._identify, "Ctrl+Shift+I")
        self.name = action(self, "Identify in the repertory", lambda: self.naming_wanted.emit(self._span()))
        self.play = action(self, "&Play or stop", self._play, "Ctrl+P")
        self.bookmark = action(self, "&Bookmark", lambda: self._annotate(""), "Ctrl+D")
        self.annotate = action(self, "Add a &note…", self._ask_note, "Ctrl+Shift+D")
        self.correct = action(
            self, "Correct", self.correction_wanted.emit, tip="Correct this staff's reading"
        )
        self.passage_actions = [
            self.find_elsewhere,
            self.name,
            self.identify,
            self.play,
            self.bookmark,
            self.annotate,
        ]
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        more = menu_button("More", self.passage_actions[1:])
        self.view.customContextMenuRequested.connect(self._offer_menu)

        self._modern_note = label(muted=True, wrap=True)
        self._views = QStackedWidget()
        self._views.addWidget(self.view)
        self._views.addWidget(boxed(column((self.score, 1), self._modern_note, spacing=2)))
        header = row(
            self.modes, (self.title, 1), button(self.correct), button(self.find_elsewhere), more, spacing=4
        )
        self.setLayout(column(header, self.why, (self._views, 1), spacing=3))

        self.modes.currentChanged.connect(self._views.setCurrentIndex)
        self.player.moved.connect(self.score.show_cursor)
        self.player.failed.connect(self.noticed)
        for changed in (workspace.staves_changed, workspace.marks_changed):
            changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        staff = self._workspace.staff
        self.title.setText(f"Staff {staff.number}: {staff.status}" if staff else "")
        for entry in (*self.passage_actions, self.correct):
            entry.setEnabled(staff is not None)
        explained = self._workspace.explanations.get(staff.id) if staff else None
        self.why.setText(_why(explained[1]) if explained else "")
        self.why.setToolTip(self.why.text())
        self._modern.expire()

    def _show_modern(self) -> None:
        try:
            melody = self._passage().melody() if self._workspace.staff else None
            self._modern_note.setText(_CHANT if melody and melody.unmeasured else _MENSURAL)
        except InputError as error:
            melody = None
            self._modern_note.setText(sentence(error))
        if melody != (self.score.sheet and self.score.sheet.melody):  # or it would be engraved again
            self.score.show_melody(melody)

    def _passage(self) -> StaffPassage:
        return bridge.passage(self._workspace.project.pages, self._span())

    def _span(self) -> bridge.Span:
        """The selected passage, or else the whole staff."""
        staff, selected = self._workspace.staff, self._workspace.passage
        assert staff
        return bridge.Span(staff.id, selected.left, selected.right) if selected else bridge.Span(staff.id)

    def _find(self) -> None:
        self._workspace.query_wanted.emit(self._passage().query())

    def _identify(self) -> None:
        passage = self._passage()
        self._workspace.jobs.submit(
            "staff melodies", lambda progress: passage.likeliest_melodies(), self.identify_wanted.emit
        )

    def _play(self) -> None:
        if self.player.playing:
            self.player.stop()
        else:
            self.modes.setCurrentIndex(MODERN)
            self.player.play(self._passage().melody())

    def _ask_note(self) -> None:
        if (text := ask_note(self)) is not None:
            self._annotate(text)

    def _annotate(self, text: str) -> None:
        staff, passage = self._workspace.staff, self._workspace.passage
        assert staff
        places = [passage] if passage else self._workspace.marks_on(staff.id)
        left = min((place.left for place in places), default=0)
        right = max((place.right for place in places), default=staff.geometry.width)
        self._workspace.project.notes.add(staff.page, staff.geometry.region(left, right), text)

    def _offer_menu(self, position: QPoint) -> None:
        pop_up(self.view.viewport(), position, self.passage_actions)


def _why(explanation: Explanation) -> str:
    def term(evidence: Evidence) -> str:
        name = escape(term_name(evidence.term))
        probability = 1 - evidence.probability if evidence.negated else evidence.probability
        text = f"{'no ' * evidence.negated}{name}{', nearly' * evidence.approximate}: {probability:.0%}"
        if len(evidence.occurrences) > 1 and not evidence.negated:
            text += f", {len(evidence.occurrences)} times"
        limits = evidence is explanation.limiting and len(explanation.terms) > 1
        return f"<b>{text} (sets the score)</b>" if limits else text

    listed = [e for i, e in enumerate(explanation.terms) if i < _TERMS_LISTED or e is explanation.limiting]
    rest = len(explanation.terms) - len(listed)
    parts = [
        f"<b>Score {explanation.probability:.0%}</b>",
        *map(term, listed),
        *[f"{rest} more"] * bool(rest),
    ]
    return " · ".join(parts)
