"""The main window: three tabs over one project."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QTabWidget

from scoreseek.engine import demo
from scoreseek.engine.changes import Changes
from scoreseek.engine.melodies import Melody
from scoreseek.engine.packing import pack_project
from scoreseek.engine.project import SUFFIX, Project
from scoreseek.engine.queries import Query
from scoreseek.errors import InputError
from scoreseek.gui import theme
from scoreseek.gui.focus import FocusRing
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.lessons.panel import LessonPanel
from scoreseek.gui.manuscripts.panel import ManuscriptPanel
from scoreseek.gui.melodies.panel import MelodyPanel
from scoreseek.gui.own_project import offer_own_project
from scoreseek.gui.panel import Panel
from scoreseek.gui.plots import plotting_library
from scoreseek.gui.presentation import Presentation
from scoreseek.gui.status import Activity, Banner, show_unexpected
from scoreseek.gui.widgets import action, ask_file, ask_save_path, boxed, column, label, literal

_Keys = QKeySequence.StandardKey
_PROJECT_KINDS = f"scoreseek project (*{SUFFIX})"
_THEMES = {"system": "&System theme", "light": "L&ight theme", "dark": "&Dark theme"}
_RECENT_PROJECTS = 8
_CHANGE_INTERVAL_MS = 30
_IMPORT_INTERVAL_MS = 400  # while long work pours changes in, the views follow at a slower pace
_LARGEST_FIRST_SIZE, _SMALLEST_FIRST_SIZE = QSize(1760, 1100), QSize(1280, 720)


def recent_projects() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names if Path(name).exists()] if isinstance(names, list) else []


class MainWindow(QMainWindow):
    _project_changed = Signal(object)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.tabs = QTabWidget(documentMode=True)
        self.banner = Banner()
        self._activity = Activity()
        self._demo_notice = label(demo.NOTICE, muted=True)
        self.setCentralWidget(boxed(column(self.banner, (self.tabs, 1), spacing=0)))
        self.statusBar().addWidget(self._demo_notice, 1)
        self.statusBar().addPermanentWidget(self._activity)
        self._demo_notice.setMinimumWidth(1)
        self.setAcceptDrops(True)
        FocusRing(self)

        self._changes = Changes()
        self._change_timer = QTimer(self, singleShot=True)
        self._change_timer.timeout.connect(self._pass_on_changes)
        self._project_changed.connect(self._gather_changes)
        self._unstarted: list[Panel] = []
        self._start_timer = QTimer(self, interval=_CHANGE_INTERVAL_MS)
        self._start_timer.timeout.connect(self._start_when_free)
        self.tabs.currentChanged.connect(self._start_the_rest)

        self.presentation = Presentation(self)
        self._build_menus()
        screen = self.screen().availableSize()
        self.resize((screen * 0.85).expandedTo(_SMALLEST_FIRST_SIZE).boundedTo(_LARGEST_FIRST_SIZE))
        if geometry := QSettings().value("layout/window"):
            self.restoreGeometry(geometry)
        self._show(project)

    @property
    def panels(self) -> list[Panel]:
        return [self.melodies, self.manuscripts, self.lesson]

    @property
    def settled(self) -> bool:
        """Whether all work is done and the views show its outcome."""
        return self.jobs.idle and not (self._change_timer.isActive() or self._unstarted)

    def open_project(self, path: Path, *, create: bool = False) -> None:
        project = Project(path, create=create)  # first, so that a refusal leaves the window as it was
        self.presentation.leave()
        previous = self.project.path
        self._release()
        try:
            self._show(project)
            self._start_the_rest()
        except InputError:  # it is damaged further in than opening it looks
            self.jobs.close()
            project.close()
            self._show(Project(previous))
            raise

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
            self.open_project(paths[0])
        else:
            self.panels[self.tabs.currentIndex()].add_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.presentation.leave()
        QSettings().setValue("layout/window", self.saveGeometry())
        QSettings().setValue("layout/tab", self.tabs.currentIndex())
        self._release()

    def _show(self, project: Project) -> None:
        self.project = project
        project.subscribe(self._project_changed.emit)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.show_error)
        self._activity.watch(self.jobs)
        self.banner.hide()

        self.melodies = MelodyPanel(project, self.jobs)
        self.manuscripts = ManuscriptPanel(project, self.jobs)
        self.lesson = LessonPanel(self.melodies, self.manuscripts)
        # Queued, because a menu entry ends by bringing its own tab to the front.
        self.melodies.find_in_manuscripts.connect(
            self._find_in_manuscripts, Qt.ConnectionType.QueuedConnection
        )
        self.melodies.search_manuscripts.connect(self._search_manuscripts)
        self.manuscripts.identify_wanted.connect(self._identify, Qt.ConnectionType.QueuedConnection)
        for panel, menu in zip(self.panels, self._panel_menus, strict=True):
            self.tabs.addTab(panel, menu.title().replace("&", ""))
            panel.noticed.connect(self.banner.tell)
            panel.adding.connect(partial(self._add_to_own_project, self.panels.index(panel)))
            menu.clear()
            for entry in panel.menu_actions():
                if entry is None:
                    menu.addSeparator()
                else:
                    menu.addAction(entry)
        self.tabs.setCurrentIndex(int(str(QSettings().value("layout/tab", 0))))
        self._unstarted = self.panels
        front = self._unstarted.pop(self.tabs.currentIndex())
        front.start()
        self._start_timer.start()

        self.setWindowTitle(f"{project.path.stem} – scoreseek")
        self._update_undo()
        others = [path for path in recent_projects() if path != project.path]
        QSettings().setValue("recent", [str(path) for path in [project.path, *others][:_RECENT_PROJECTS]])
        self._demo_notice.setVisible(project.path == demo.demo_path())
        if project.path == demo.demo_path() and not demo.is_filled(project):
            self.jobs.submit(None, partial(demo.fill, project), title="Preparing the demo")

    def _start_when_free(self) -> None:
        if not self.jobs.busy_with_short_work:
            self._start_the_rest()

    def _start_the_rest(self) -> None:
        if self._unstarted:
            self.jobs.submit(None, lambda progress: plotting_library())
        while self._unstarted:
            self._unstarted.pop(0).start()
        self._start_timer.stop()  # last, so that a tab that cannot start does not hold back the next

    def _find_in_manuscripts(self, melody: Melody) -> None:
        self.manuscripts.find_melody(melody)
        self.tabs.setCurrentWidget(self.manuscripts)

    def _search_manuscripts(self, query: Query) -> None:
        self.manuscripts.search.show_query(query)
        self.tabs.setCurrentWidget(self.manuscripts)

    def _identify(self, alternatives: list[tuple[float, Melody]]) -> None:
        self.melodies.show_query(alternatives)
        self.tabs.setCurrentWidget(self.melodies)

    def _release(self) -> None:
        self.jobs.close()
        self._unstarted = []
        self._start_timer.stop()
        self._change_timer.stop()
        self._changes = Changes()
        self.tabs.clear()
        for panel in self.panels:
            panel.close()
            panel.deleteLater()
        self.project.close()

    def _gather_changes(self, changes: Changes) -> None:
        self._changes |= changes
        self._update_undo()
        if not self._change_timer.isActive():
            self._change_timer.start(
                _IMPORT_INTERVAL_MS if self.jobs.busy_with_long_work else _CHANGE_INTERVAL_MS
            )

    def _pass_on_changes(self) -> None:
        changes, self._changes = self._changes, Changes()
        if self.tabs.count():
            for panel in self.panels:
                if panel not in self._unstarted:
                    panel.project_changed(changes)

    def _go_back(self, undo: Callable[[], None]) -> None:
        undo()
        self.manuscripts.intake.catch_up()  # pages may have come back unread

    def _update_undo(self) -> None:
        for entry, verb, edit in (
            (self.undo_action, "&Undo", self.project.undo_label),
            (self.redo_action, "&Redo", self.project.redo_label),
        ):
            entry.setText(f"{verb}: {literal(edit)}" if edit else verb)
            entry.setEnabled(edit is not None)

    def _build_menus(self) -> None:
        file = self.menuBar().addMenu("&File")
        file.addAction(action(self, "&New project…", self._ask_new, _Keys.New))
        file.addAction(action(self, "&Open project…", self._ask_open, _Keys.Open))
        recent = file.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        file.addAction(
            action(self, "Open the &demo", lambda: self.open_project(demo.demo_path(), create=True))
        )
        file.addAction(action(self, "Save project &as…", self._ask_save_as, "Ctrl+Shift+S"))
        file.addAction(action(self, "&Pack with its images…", self._ask_pack))
        file.addSeparator()
        file.addAction(action(self, "&Quit", self.close, "Ctrl+Q"))

        self.undo_action = action(self, "&Undo", lambda: self._go_back(self.project.undo), _Keys.Undo)
        self.redo_action = action(self, "&Redo", lambda: self._go_back(self.project.redo), "Ctrl+Shift+Z")
        self.menuBar().addMenu("&Edit").addActions([self.undo_action, self.redo_action])

        self._panel_menus = [
            self.menuBar().addMenu(title) for title in ("&Melodies", "M&anuscripts", "&Lesson")
        ]
        view = self.menuBar().addMenu("&View")
        for index, menu in enumerate(self._panel_menus):
            show_tab = partial(self.tabs.setCurrentIndex, index)
            menu.triggered.connect(lambda _, show_tab=show_tab: show_tab())
            view.addAction(action(self, menu.title(), show_tab, f"Ctrl+{index + 1}"))
        view.addSeparator()
        view.addAction(self.presentation.action)
        view.addSeparator()
        themes = QActionGroup(self)
        for name, title in _THEMES.items():
            entry = themes.addAction(action(self, title, partial(_choose_theme, name)))
            entry.setCheckable(True)
            entry.setChecked(name == QSettings().value("theme", "system"))
        view.addActions(themes.actions())
        self.menuBar().addMenu("&Help").addAction(action(self, "&About scoreseek", self._about))

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_projects():
            menu.addAction(literal(str(path)), partial(self.open_project, path))

    def _add_to_own_project(self, tab: int, add: Callable[[Panel], object]) -> None:
        def add_to_new() -> None:
            if self._ask_new():
                self.tabs.setCurrentIndex(tab)
                add(self.panels[tab])

        if self.project.path == demo.demo_path():
            offer_own_project(self, add_to_new, lambda: add(self.panels[tab]))
        else:
            add(self.panels[tab])

    def _ask_save_as(self) -> None:
        if path := ask_save_path(
            self, "Save project as", f"{self.project.path.stem} copy{SUFFIX}", _PROJECT_KINDS
        ):
            save = self.project.save_as
            self.jobs.submit(
                None, lambda progress: save(path), lambda _: self.open_project(path), title="Saving"
            )

    def _ask_pack(self) -> None:
        if path := ask_save_path(self, "Pack project", f"{self.project.path.stem}.zip", "Zip file (*.zip)"):
            tell = partial(self.banner.tell, f"Wrote {path}. Unpack it, and open the project inside.")
            self.jobs.submit(None, partial(pack_project, self.project, path), tell, title="Packing")

    def _ask_new(self) -> bool:
        path = ask_save_path(self, "New project", f"My project{SUFFIX}", _PROJECT_KINDS)
        if path and path.exists():
            raise InputError(f"{path} already exists and was left as it is: open it, or choose another name")
        if path:
            self.open_project(path, create=True)
        return path is not None

    def _ask_open(self) -> None:
        if path := ask_file(self, "Open project", _PROJECT_KINDS):
            self.open_project(path)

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
