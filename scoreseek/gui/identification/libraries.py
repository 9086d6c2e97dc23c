"""The dialog that builds libraries and turns them on."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox, QWidget

from scoreseek.engine.libraries import About, Built, all_libraries, delete_library
from scoreseek.engine.processes import CORES
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.gui.jobs import Job, Jobs
from scoreseek.gui.labels import Caution
from scoreseek.gui.widgets import STRETCH, Table, action, ask_folder, button, column, label, row
from scoreseek.plurals import counted

_JOB = "library"


class LibraryDialog(QDialog):
    """A build goes on when it is closed, and shows in the window's status bar."""

    def __init__(self, parent: QWidget, project: Project, jobs: Jobs) -> None:
        super().__init__(parent)
        self._project, self._jobs = project, jobs
        self._listed: Sequence[About] = ()
        self._used: Sequence[str] = ()
        self._building = False
        self.setWindowTitle("Libraries")
        self.table = Table(("Library", "Works", "In this project"))
        self.terms, self.trouble, self.state = label(wrap=True), Caution(), label(muted=True)
        self.terms.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.terms.setMinimumHeight(5 * self.fontMetrics().lineSpacing())
        self.use = action(self, "Use", self._use)
        self.again = action(self, "Build again", lambda: self._build(self._chosen.name))
        self.delete = action(self, "Delete…", self._delete)
        self.folder = action(self, "Add a folder…", self._ask_folder, tip="Any folder of scores or tunes")
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.setLayout(
            column(
                label("A library is built once on this computer, and any project can use it.", muted=True),
                (self.table, 1),
                self.terms,
                self.trouble,
                row(
                    *map(button, (self.use, self.again, self.delete, self.folder)), STRETCH, self.state, close
                ),
                margin=10,
            )
        )
        self.resize(680, 470)
        close.rejected.connect(self.reject)
        self.table.itemSelectionChanged.connect(self._describe)
        jobs.progressed.connect(self._show_progress)
        jobs.ended.connect(self._end)
        self._list()

    @property
    def _chosen(self) -> About:
        return self._listed[max(self.table.currentRow(), 0)]

    def _list(self) -> None:
        self._listed, self._used = all_libraries(), self._project.libraries.names()
        self._listed += [
            About(name, name) for name in self._used if name not in {it.name for it in self._listed}
        ]
        self.table.show_rows(
            [
                (it.title, f"{it.works:,}" if it.works else "not built", "✓ used" * (it.name in self._used))
                for it in self._listed
            ]
        )
        self.table.selectRow(max(self.table.currentRow(), 0))
        self._describe()

    def _describe(self) -> None:
        about = self._chosen
        self.terms.setText("\n".join(about.notice))
        build = "Download and use" if about.source.startswith("https:") else "Build and use"
        self.use.setText("Stop using" if about.name in self._used else "Use" if about.works else build)
        for entry, possible in (
            (self.use, True),
            (self.folder, True),
            (self.again, about.source),
            (self.delete, about.works),
        ):
            entry.setEnabled(bool(possible) and not self._building)
        self.again.setEnabled(self.again.isEnabled() and bool(about.works or about.name in self._used))

    def _use(self) -> None:
        about, libraries = self._chosen, self._project.libraries
        if about.name in self._used:
            libraries.turn_off(about.name)
        elif about.works:
            libraries.turn_on([about.name])
        else:
            self._build(about.name)
        self._list()

    def _ask_folder(self) -> None:
        if folder := ask_folder(self, "The folder to build a library from"):
            self._build(folder)

    def _build(self, source: str | Path) -> None:
        def built(result: Built) -> None:
            left_out = [f"{counted(len(result.failures), 'file')} left out"] * bool(result.failures)
            self.trouble.say([*left_out, *map(str, result.failures)])

        def refused(error: InputError) -> None:
            self.trouble.say([str(error)])
            self.show()

        self._building = True
        self.trouble.say([])
        self.state.setText("Starting…")
        self._describe()
        self._jobs.submit(
            _JOB,
            lambda progress: self._project.libraries.add(source, progress, workers=CORES, again=True),
            built,
            title="Building a library",
            refused=refused,
            patient=True,
        )

    def _show_progress(self, job: Job, done: int, total: int, activity: str) -> None:
        if job.key == _JOB:
            self.state.setText(activity.split()[0] + (f" {done / total:.0%}" if total else "…"))

    def _end(self, job: Job) -> None:
        if job.key == _JOB:
            self._building = False
            self.state.clear()
            self._list()

    def _delete(self) -> None:
        about, buttons = self._chosen, QMessageBox.StandardButton
        question = "Delete this library for all projects? What it was built from is not touched."
        if QMessageBox.question(self, "Libraries", question, defaultButton=buttons.No) == buttons.Yes:
            self._project.libraries.turn_off(about.name)
            delete_library(about.name)
            self._list()
