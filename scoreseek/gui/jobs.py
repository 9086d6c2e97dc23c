"""Runs work off the window's thread, and hands the results back on it."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QObject, Qt, Signal

from scoreseek.errors import InputError
from scoreseek.gui.interpreter import give_way, lower_priority
from scoreseek.progress import Cancelled, Progress

T = TypeVar("T")

_CLASSES_AT_ONCE = 60
_REPORT_INTERVAL = 0.05  # seconds


@dataclass(eq=False)
class Job:
    key: Hashable
    work: Callable[[Progress], Any]
    then: Callable[[Any], object] | None
    refused: Callable[[InputError], object] | None
    title: str | None
    stopped: Callable[[], object] | None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def cancel(self) -> None:
        self.cancelled.set()


class Jobs(QObject):
    started = Signal(Job)
    progressed = Signal(Job, int, int, str)
    ended = Signal(Job)
    failed = Signal(object)
    _returned = Signal(Job, Future)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._threads = ThreadPoolExecutor(16, thread_name_prefix="job", initializer=lower_priority)
        self._running: dict[Hashable, Job] = {}
        self._waiting: dict[Hashable, Job] = {}
        self._closed = False
        self._returned.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        key: Hashable | None,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        *,
        title: str | None = None,
        refused: Callable[[InputError], object] | None = None,
        stopped: Callable[[], object] | None = None,
        patient: bool = False,
    ) -> Job:
        """Run `work(progress)` on another thread, then `then(result)` on this one.

        A job supersedes any earlier one with the same key, which is cancelled and its result dropped; with
        None it supersedes nothing, and a `patient` one lets the running job finish first. A job with a title
        shows its progress and a Cancel button. Bad input goes to `refused`, or else to the window's banner.
        `stopped` is called if it is cancelled and no other takes its place.
        """
        job = Job(object() if key is None else key, work, then, refused, title, stopped)
        if job.key in self._running:
            if not patient:
                self._running[job.key].cancel()
            self._waiting[job.key] = job
        elif not self._closed:
            self._start(job)
        return job

    def cancel(self, key: Hashable) -> None:
        self._waiting.pop(key, None)
        if key in self._running:
            self._running[key].cancel()

    @property
    def idle(self) -> bool:
        return not self._running

    @property
    def busy_with_short_work(self) -> bool:
        """Short work has no title."""
        return any(job.title is None for job in self._running.values())

    @property
    def busy_with_long_work(self) -> bool:
        return any(job.title for job in self._running.values())

    def close(self) -> None:
        """Cancel everything, and wait until it has stopped."""
        self._closed = True
        for key in self._running:
            self.cancel(key)
        self._threads.shutdown()

    def _start(self, job: Job) -> None:
        last_report = 0.0

        def progress(done: int, total: int, activity: str) -> None:
            nonlocal last_report
            give_way()
            if job.cancelled.is_set():
                raise Cancelled
            if job.title and time.monotonic() - last_report > _REPORT_INTERVAL:
                last_report = time.monotonic()
                unit = 1 + total // 2**30  # Qt's integers have 32 bits
                self.progressed.emit(job, done // unit, total // unit, activity)

        def work() -> object:
            with suppress(Cancelled):  # here, or its traceback would take all that the job held to the window
                return job.work(progress)
            return None

        self._running[job.key] = job
        self.started.emit(job)
        self._threads.submit(work).add_done_callback(lambda done: self._returned.emit(job, done))

    def _deliver(self, job: Job, outcome: Future[Any]) -> None:
        del self._running[job.key]
        self.ended.emit(job)
        if job.key in self._waiting:
            self._start(self._waiting.pop(job.key))
        elif job.cancelled.is_set() and job.stopped and not self._closed:
            job.stopped()
        error = outcome.exception()
        if job.cancelled.is_set():
            return
        if isinstance(error, InputError) and job.refused:
            job.refused(error)
        elif error:
            self.failed.emit(error)
        elif job.then:
            job.then(outcome.result())


def make_qt_classes() -> Iterator[bool]:
    """Must be run to its end before a job touches Qt. It yields often, so that the window need not wait.

    PySide makes each class on first use, and crashes if another thread meets one that is half made.
    """
    for module in QtCore, QtGui, QtWidgets:
        for number, name in enumerate(dir(module)):
            getattr(module, name)
            if number % _CLASSES_AT_ONCE == 0:
                yield True
