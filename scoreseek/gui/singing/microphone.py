"""The computer's default microphone."""

from typing import Any

from PySide6.QtCore import QCoreApplication, QMicrophonePermission, QObject, Qt, QTimer, Signal

from scoreseek.errors import InputError
from scoreseek.gui.playback import RATE, sound_format

PERMISSION = "Allow scoreseek to use the microphone in the system's privacy settings, and try again."


def permission() -> Qt.PermissionStatus:
    application = QCoreApplication.instance()
    assert application
    return application.checkPermission(QMicrophonePermission())


def open_input(parent: QObject) -> Any:
    """A QAudioSource."""
    try:
        from PySide6.QtMultimedia import QAudioSource, QMediaDevices
    except ImportError as error:
        raise InputError(f"A system library for sound is missing ({error}).") from error
    device = QMediaDevices.defaultAudioInput()
    if device.isNull():
        raise InputError("No microphone was found. Connect one and try again.")
    source = QAudioSource(device, sound_format(), parent)
    source.setBufferSize(2 * RATE)  # a second, so that none is lost while the window is busy
    return source


class Microphone(QObject):
    heard = Signal(bytes)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._source: Any = None
        self._wanted = False
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._read)

    def start(self) -> None:
        self._wanted = True
        application = QCoreApplication.instance()
        if application and permission() == Qt.PermissionStatus.Undetermined:
            application.requestPermission(QMicrophonePermission(), self, self._open)
        else:
            self._open()

    def stop(self) -> None:
        """What has come in by now is still passed on."""
        self._wanted = False
        if self._source is not None:
            source, self._source = self._source, None
            self._timer.stop()
            if self._stream is not None and self._stream.isOpen():
                self.heard.emit(bytes(self._stream.readAll().data()))
            source.stop()
            source.deleteLater()

    def _open(self, *_: object) -> None:
        if not self._wanted or self._source is not None:
            return
        try:
            if permission() == Qt.PermissionStatus.Denied:
                raise InputError(f"Permission was refused. {PERMISSION}")
            self._source = open_input(self)
            self._stream = self._source.start()
            if self._stream is None:
                raise InputError(f"The microphone could not be opened. {PERMISSION}")
        except InputError as error:
            self.stop()
            self.failed.emit(str(error))
            return
        self._timer.start()

    def _read(self) -> None:
        if self._source.state().name == "StoppedState":
            self._stream = None
            self.stop()
            self.failed.emit("The microphone has stopped. Check that it is connected, and try again.")
        elif data := bytes(self._stream.readAll().data()):
            self.heard.emit(data)
