"""The main window: the first screen, or one view of the open project."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSize
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QStackedWidget

from scoreseek.engine.project import SUFFIX, Project
from scoreseek.engine.starting import DEMO_NOTICE, demo_path
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.arrivals import Arrivals
from scoreseek.gui.focus import FocusRing, underline_tabs
from scoreseek.gui.header import Header, fill
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Elided, tooltip
from scoreseek.gui.memory import forget, keep_bookmark, note_opened, recent_projects
from scoreseek.gui.own_files import TUNE, Source
from scoreseek.gui.panes import fold_sides
from scoreseek.gui.presentation import Presentation
from scoreseek.gui.stage import Prepare, Stage
from scoreseek.gui.start import StartScreen
from scoreseek.gui.status import Activity, Banner, show_unexpected
from scoreseek.gui.tasks import TASKS, Task, View, task_of
from scoreseek.gui.widgets import action, ask_file, ask_save_path, boxed, column, literal

if TYPE_CHECKING:
    from scoreseek.gui.lessons.panel import LessonPanel
    from scoreseek.gui.manual import Manual
    from scoreseek.gui.manuscripts.panel import ManuscriptPanel
    from scoreseek.gui.melodies.panel import MelodyPanel

_Keys = QKeySequence.StandardKey
_PROJECT_KINDS = f"scoreseek project (*{SUFFIX})"
_THEMES = {"system": "&System theme", "light": "L&ight theme", "dark": "&Dark theme"}
_LARGEST_FIRST_SIZE, _SMALLEST_FIRST_SIZE = QSize(1760, 1100), QSize(1280, 720)


class MainWindow(QMainWindow):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.manual: Manual | None = None
        self.arrivals = Arrivals(self)
        self.presentation = Presentation(self)
        self._build_menus()
        self.start = StartScreen(self._open, self.help)
        self.header = Header([self.back, self.home], self.tasks, self._add_menu, self._export_menu, self.help)
        self._room = column(self.header, spacing=0)
        self._screens = QStackedWidget()
        self._screens.addWidget(self.start)
        self._screens.addWidget(boxed(self._room))
        self.setCentralWidget(self._screens)
        self._activity, self._whereabouts = Activity(), Elided(muted=True)
        self.statusBar().setContentsMargins(6, 0, 0, 0)
        self.statusBar().addWidget(self._whereabouts, 1)
        self.statusBar().addPermanentWidget(self._activity)
        self.banner = Banner(self)
        self.setAcceptDrops(True)
        FocusRing(self)

        self.header.view_chosen.connect(self.go)
        self.start.continued.connect(self._go_to_task)
        self.start.demo_wanted.connect(lambda task: self.switch_to(demo_path(), task))
        self.start.files_wanted.connect(self.arrivals.ask)
        self.start.project_wanted.connect(self.switch_to)
        screen = self.screen().availableSize()
        self.resize((screen * 0.85).expandedTo(_SMALLEST_FIRST_SIZE).boundedTo(_LARGEST_FIRST_SIZE))
        if geometry := QSettings().value("layout/window"):
            self.restoreGeometry(geometry)
        self._show(project, resume=True)

    @property
    def melodies(self) -> "MelodyPanel":
        return self.stage.melodies

    @property
    def manuscripts(self) -> "ManuscriptPanel":
        return self.stage.manuscripts

    @property
    def lesson(self) -> "LessonPanel":
        return self.stage.lesson

    @property
    def view(self) -> View | None:
        """The one in front, or None on the first screen."""
        return self.stage.view

    @property
    def settled(self) -> bool:
        """Whether all work is done and the views show its outcome."""
        return self.stage.settled

    def go(self, name: str | None, prepare: Prepare = None) -> None:
        """To one of `tasks.VIEWS`, such as "melodies.identify", or with None to the first screen."""
        self.stage.go(name, prepare)

    def open_project(self, path: Path, *, create: bool = False, resume: bool = True) -> None:
        project = Project(path, create=create)  # first, so that a refusal leaves the window as it was
        self._release()
        self.stage.deleteLater()
        self._show(project, resume=resume)

    def switch_to(self, path: Path, task: Task | None = None, *, create: bool = False) -> bool:
        """Open a project for a task, or where it was left, unless the user would rather let work finish."""
        if path.absolute() != self.project.path:
            if not self._may_stop_work():
                return False
            self.open_project(path, create=create or task is not None, resume=task is None)
        elif not (task or self.view):
            self.stage.resume()
        if task:
            self.stage.go_to_task(task)
        return True

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, InputError | OSError):
            self.banner.tell(str(error), trouble=True)
        else:
            show_unexpected(self, error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths[0].suffix == SUFFIX:
            self.switch_to(paths[0])
        elif self.view:
            self.arrivals.drop(task_of(self.view), paths)
        elif task := self.start.task_at(self.childAt(event.position().toPoint())):
            self.arrivals.drop(task, paths)
        else:
            raise InputError("drop the files on the job that they are for")

    def closeEvent(self, event: QCloseEvent) -> None:
        self._release()
        QSettings().setValue("layout/window", self.saveGeometry())

    def _show(self, project: Project, *, resume: bool) -> None:
        self.project = project
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.show_error)
        self._activity.watch(self.jobs)
        self.banner.hide()
        self.stage = Stage(project, self.jobs)
        self.stage.moved.connect(self._show_view)
        self.stage.edited.connect(self._offer_edits)
        self.stage.noticed.connect(self.banner.tell)
        self.stage.hosted.connect(self.presentation.adopt)
        self.stage.hosted.connect(underline_tabs)
        self.stage.adding.connect(self.arrivals.add)
        self._room.addWidget(self.stage, 1)
        self.setWindowTitle(f"{project.path.stem} – scoreseek")
        self._whereabouts.setText(DEMO_NOTICE if project.path == demo_path() else str(project.path))
        note_opened(project.path)
        self.start.show_projects(project.path, recent_projects())
        self._offer_edits()
        self._show_view()
        self.stage.start(resume=resume)

    def _release(self) -> None:
        self.presentation.leave()
        self.stage.leave()
        self.stage.hide()

    def _show_view(self) -> None:
        view, panel, offers = self.view, self.stage.panel, self.stage.offers
        self._screens.setCurrentIndex(view is not None)
        self.back.setEnabled(bool(self.stage.trail))
        self.fold.setEnabled(view is not None)
        self._panel_menu.setTitle(panel.title if panel else "")
        fill(self._panel_menu, offers.commands)
        self._panel_menu.menuAction().setVisible(bool(offers.commands))
        fill(self._export_menu, offers.exports)
        sources = task_of(view).sources if view else ()
        fill(self._add_menu, [self._sources[source] for source in sources if source is not TUNE])
        self.header.show_view(view)
        self.header.show_offers(offers)

    def _go_to_task(self, task: Task) -> None:
        self.stage.go_to_task(task)

    def _may_stop_work(self) -> bool:
        """The demo's making goes on by itself the next time."""
        work = self._activity.titles
        if not work or self.project.path == demo_path():
            return True
        buttons = QMessageBox.StandardButton
        question = tooltip(f"{work[0]} is still under way. Stop it, and leave this project?")
        return QMessageBox.question(self, "Stop?", question, defaultButton=buttons.No) == buttons.Yes

    def _ask_to_add(self, source: Source) -> None:
        if self.view:
            self.arrivals.ask(task_of(self.view), source)

    def _offer_edits(self) -> None:
        self._pack.setEnabled(self.stage.ready)
        for entry, verb, edit in (
            (self.undo_action, "&Undo", self.project.undo_label),
            (self.redo_action, "&Redo", self.project.redo_label),
        ):
            entry.setText(f"{verb}: {literal(edit)}" if edit else verb)
            entry.setEnabled(edit is not None)

    def _build_menus(self) -> None:
        self._open = action(self, "&Open project…", self._ask_open, _Keys.Open)
        self._pack = action(self, "&Pack with its images…", self._ask_pack)
        self._sources = {
            source: action(self, source.title, partial(self._ask_to_add, source))
            for source in dict.fromkeys(source for task in TASKS for source in task.sources)
        }
        file = self.menuBar().addMenu("&File")
        file.addActions([action(self, "&New project…", self._ask_new, _Keys.New), self._open])
        recent = file.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        file.addAction(action(self, "Open the &demo", lambda: self.switch_to(demo_path(), create=True)))
        file.addSeparator()
        self._add_menu, self._export_menu = file.addMenu("&Add"), file.addMenu("&Export")
        file.addSeparator()
        file.addActions([action(self, "&Save project as…", self._ask_save_as, "Ctrl+Shift+S"), self._pack])
        file.addSeparator()
        file.addAction(action(self, "&Quit", self.close, "Ctrl+Q"))

        self.undo_action = action(self, "&Undo", lambda: self.stage.undo(), _Keys.Undo)
        self.redo_action = action(self, "&Redo", lambda: self.stage.undo(again=True), "Ctrl+Shift+Z")
        self.menuBar().addMenu("&Edit").addActions([self.undo_action, self.redo_action])

        self.back = action(self, "&Back", lambda: self.stage.go_back(), "Ctrl+[", "Back to the last view")
        self.back.setIconText("←")
        self.home = action(self, "&Start", partial(self.go, None), "Alt+Home", "The first screen")
        self.tasks = [
            action(self, task.title, partial(self._go_to_task, task), f"Ctrl+{number}")
            for number, task in enumerate(TASKS, 1)
        ]
        fill(self.menuBar().addMenu("&Go"), [self.back, self.home, None, *self.tasks])
        self._panel_menu = self.menuBar().addMenu("")

        self.fold = action(self, "&Fold or unfold the side panes", lambda: fold_sides(self.stage), "F9")
        themes = QActionGroup(self)
        for name, title in _THEMES.items():
            entry = themes.addAction(action(self, title, partial(_choose_theme, name)))
            entry.setCheckable(True)
            entry.setChecked(name == QSettings().value("theme", "system"))
        fill(self.menuBar().addMenu("&View"), [self.fold, self.presentation.action, None, *themes.actions()])
        self.help = action(self, "&Manual", self._show_manual, "F1", "The manual, at this view")
        self.help.setIconText("Help")
        fill(self.menuBar().addMenu("&Help"), [self.help, action(self, "&About scoreseek", self._about)])

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_projects():
            menu.addAction(literal(str(path)), partial(self.switch_to, path))

    def _show_manual(self) -> None:
        from scoreseek.gui.manual import Manual

        self.manual = self.manual or Manual(self)
        self.manual.open(self.view.manual if self.view else "window.md")

    def _ask_save_as(self) -> None:
        if path := ask_save_path(
            self, "Save project as", f"{self.project.path.stem} copy{SUFFIX}", _PROJECT_KINDS
        ):
            save = self.project.save_as
            self.jobs.submit(
                None, lambda progress: save(path), lambda _: self._go_on_in(path), title="Saving"
            )

    def _go_on_in(self, copy: Path) -> None:
        forget(copy)
        keep_bookmark(copy, self.stage.bookmark())
        self.switch_to(copy)

    def _ask_pack(self) -> None:
        from scoreseek.engine.packing import pack_project

        if path := ask_save_path(self, "Pack project", f"{self.project.path.stem}.zip", "Zip file (*.zip)"):
            tell = partial(self.banner.tell, f"Wrote {path}. Unpack it, and open the project inside.")
            self.jobs.submit(None, partial(pack_project, self.project, path), tell, title="Packing")

    def _ask_new(self) -> None:
        path = ask_save_path(self, "New project", f"My project{SUFFIX}", _PROJECT_KINDS)
        if path and path.exists():
            raise InputError(f"{path} already exists and was left as it is: open it, or choose another name")
        if path:
            forget(path)
            self.switch_to(path, create=True)

    def _ask_open(self) -> None:
        if path := ask_file(self, "Open project", _PROJECT_KINDS):
            self.switch_to(path)

    def _about(self) -> None:
        QMessageBox.about(
            self,
            "About scoreseek",
            f"<b>scoreseek {version('scoreseek')}</b>"
            "<p>Melodies: after Bernabeu, Calera-Rubio, Iñesta and Rizo, <i>A probabilistic approach to "
            "melodic similarity</i>.<p>Manuscripts: after Calvo-Zaragoza, Toselli and Vidal, "
            "<i>Probabilistic music-symbols spotting in handwritten scores</i>."
            "<p>The code is under the MIT licence, and the recognisers' weights under CC BY-NC-SA 4.0.",
        )


def _choose_theme(name: str) -> None:
    QSettings().setValue("theme", name)
    theme.apply_theme(name)
