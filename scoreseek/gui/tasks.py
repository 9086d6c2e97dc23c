"""What people come to do, and the views of each task. The manual calls a task a job."""

import threading
from dataclasses import dataclass
from importlib import import_module

from scoreseek.gui import own_files
from scoreseek.gui.own_files import Source

_PANELS = {"melodies": "melodies.panel", "manuscripts": "manuscripts.panel", "lesson": "lessons.panel"}
# Two threads that import one package from different ends can deadlock. So the packages that jobs would
# otherwise import are loaded before any view can start a job, and views are loaded one at a time.
_ENGINE = ("demo", "exploring", "identification", "inventory")
_PLOTS, _NETWORKS = ("pyqtgraph",), ("onnxruntime",)
_loading = threading.Lock()
_loaded: set["View"] = set()


@dataclass(frozen=True)
class View:
    name: str
    """Its panel and its attribute there, as in `window.melodies.identify`."""
    title: str
    manual: str
    modules: tuple[str, ...]
    """Of `scoreseek.gui`, besides its panel's."""
    libraries: tuple[str, ...] = ()
    """Those whose import keeps the interpreter's lock, and for longer while the view's jobs are running."""
    queries: bool = False
    rare: bool = False
    """Whether it is kept under More."""

    @property
    def panel(self) -> str:
        return self.name.partition(".")[0]

    @property
    def attribute(self) -> str:
        return self.name.partition(".")[2]

    @property
    def loaded(self) -> bool:
        return self in _loaded

    def load(self) -> None:
        """Import all that it is made of, which is too slow for the window's thread."""
        load_engine()
        with _loading:
            for module in (_PANELS[self.panel], *self.modules, "manual"):
                import_module(f"scoreseek.gui.{module}")
            for library in self.libraries:
                import_module(library)
            if self.queries:
                import_module("scoreseek.engine.queries").parse("dot")  # which builds the parser
        _loaded.add(self)


@dataclass(frozen=True)
class Task:
    key: str
    title: str
    promise: str
    sources: tuple[Source, ...]
    views: tuple[View, ...]


def load_engine() -> None:
    with _loading:
        for package in _ENGINE:
            import_module(f"scoreseek.engine.{package}")


TASKS = (
    Task(
        "search",
        "Search my manuscript",
        "Find a melody or a symbol in page images that nobody has transcribed.",
        own_files.PAGES,
        (
            View(
                "manuscripts.browse",
                "Search",
                "manuscripts.md#search",
                ("manuscripts.browse",),
                libraries=_NETWORKS,
                queries=True,
            ),
            View("manuscripts.desk", "Correct", "manuscripts.md#correct", ("manuscripts.desk",)),
            View(
                "manuscripts.symbols",
                "Look-alikes",
                "manuscripts.md#correct-one-fix-all",
                ("manuscripts.symbols",),
                rare=True,
            ),
            View(
                "manuscripts.teach",
                "Teach the recogniser",
                "manuscripts.md#teach",
                ("manuscripts.teach",),
                libraries=_PLOTS,
                rare=True,
            ),
            View(
                "manuscripts.evaluate",
                "Evaluate the recogniser",
                "manuscripts.md#evaluate",
                ("manuscripts.evaluate",),
                libraries=_PLOTS,
                rare=True,
            ),
        ),
    ),
    Task(
        "piece",
        "Name a piece",
        "Match a book's pieces with editions and other books, and list its contents.",
        (*own_files.PAGES, own_files.EDITIONS),
        (
            View(
                "manuscripts.identify",
                "Identify",
                "identifying.md#identify",
                ("identification.identify", "identification.exporting"),
            ),
            View(
                "manuscripts.concordances",
                "Concordances",
                "identifying.md#concordances",
                ("identification.concordances", "identification.exporting"),
            ),
            View(
                "manuscripts.inventory",
                "Inventory",
                "identifying.md#the-inventory",
                ("identification.inventory",),
            ),
        ),
    ),
    Task(
        "score",
        "Make a score",
        "Put separate parts together, hear them, and export an edition.",
        own_files.PAGES,
        (
            View(
                "manuscripts.score", "Score", "scores.md#scores-from-parts", ("score.pane", "score.exporting")
            ),
        ),
    ),
    Task(
        "tune",
        "Name a tune",
        "Sing it, play it on a keyboard or open its file, and see which song it is.",
        (own_files.TUNE, *own_files.MELODIES),
        (
            View("melodies.identify", "Identify", "melodies.md#identifying-a-melody", ("melodies.identify",)),
            View(
                "melodies.explain",
                "Explain a ranking",
                "melodies.md#explaining",
                ("melodies.explain",),
                rare=True,
            ),
            View(
                "melodies.evaluate",
                "Evaluate the methods",
                "melodies.md#evaluating",
                ("melodies.evaluate",),
                libraries=_PLOTS,
                rare=True,
            ),
        ),
    ),
    Task(
        "collection",
        "Explore a collection",
        "Find motifs, tune families and styles among many melodies.",
        own_files.MELODIES,
        (
            View(
                "melodies.collection",
                "Collection",
                "exploring.md#fields",
                ("exploring.collection",),
                queries=True,
            ),
            View("melodies.families", "Families", "exploring.md#families", ("exploring.families",)),
            View(
                "melodies.classify",
                "Classify",
                "exploring.md#classifying",
                ("exploring.classify",),
                libraries=_PLOTS,
            ),
        ),
    ),
    Task(
        "class",
        "Teach a class",
        "Step through how a computer compares tunes and reads a staff.",
        (*own_files.MELODIES[:2], *own_files.PAGES[:2]),
        (
            View(
                "lesson.classroom",
                "Lesson",
                "lesson.md#before-the-class",
                ("lessons.classroom", "melodies.identify"),
                libraries=_NETWORKS,
                queries=True,
            ),
        ),
    ),
)
VIEWS = {view.name: view for task in TASKS for view in task.views}


def task_of(view: View) -> Task:
    return next(task for task in TASKS if view in task.views)
