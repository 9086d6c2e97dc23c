"""Singing a query: the microphone is followed, and what it has heard is ranked again and again."""

from PySide6.QtCore import QObject, QTimer, Signal

from scoreseek.engine.melodies import Ranking
from scoreseek.engine.project import Project
from scoreseek.engine.singing import Listener, Recording, Transcript
from scoreseek.errors import InputError
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.playback import RATE
from scoreseek.gui.singing.microphone import PERMISSION, Microphone
from scoreseek.gui.widgets import sentence

TITLE = "Sung melody"
_REST_MS = 50  # between one look at the sound and the next


class Singing(QObject):
    level = Signal(float)  # the latest peak, from 0 to 1
    grew = Signal(Recording)
    ranked = Signal(Ranking)
    stopped = Signal()  # the microphone is off. Unless it was cancelled, one of these two follows
    sung = Signal(Transcript)
    failed = Signal(str)

    def __init__(self, project: Project, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._jobs = project, jobs
        self._listener: Listener | None = None
        self._microphone = Microphone(self)
        self._microphone.heard.connect(self._hear)
        self._microphone.failed.connect(self._fail)
        self._next = QTimer(self, interval=_REST_MS, singleShot=True)
        self._next.timeout.connect(self._follow)

    @property
    def listening(self) -> bool:
        return self._listener is not None

    def start(self) -> None:
        self._listener = Listener(RATE)
        self._next.start()
        self._microphone.start()

    def finish(self) -> None:
        if listener := self._listener:
            self.cancel()
            self._jobs.submit(
                self, lambda _: _transcript(listener.recording()), self.sung.emit, refused=self._refuse
            )

    def cancel(self) -> None:
        self._microphone.stop()
        self._next.stop()
        self._jobs.cancel(self)
        self._jobs.cancel((self, "rank"))
        if self._listener:
            self._listener = None
            self.stopped.emit()

    def _hear(self, data: bytes) -> None:
        if self._listener:
            self.level.emit(self._listener.hear(data))

    def _follow(self) -> None:
        if listener := self._listener:
            self._jobs.submit(self, lambda _: listener.recording(), self._show)

    def _show(self, recording: Recording) -> None:
        """Ranking is a job of its own, so that the curve never waits for it."""
        self.grew.emit(recording)
        if self._listener and self._listener.finished:
            self.finish()
            return
        self._next.start()
        self._jobs.submit(
            (self, "rank"),
            lambda _: self._project.melodies.identify(
                Transcript.of(recording, TITLE), libraries=self._project.libraries.songs()
            ),
            self.ranked.emit,
            refused=lambda _: None,  # too little has been sung yet, or there are no songs
            patient=True,
        )

    def _fail(self, message: str) -> None:
        self.cancel()
        self.failed.emit(message)

    def _refuse(self, error: InputError) -> None:
        self.failed.emit(sentence(error))


def _transcript(recording: Recording) -> Transcript:
    if not recording.samples.any():  # which is what some systems give when they refuse permission
        raise InputError(f"Nothing came from the microphone. It may be muted. {PERMISSION}")
    return Transcript.of(recording, TITLE)
