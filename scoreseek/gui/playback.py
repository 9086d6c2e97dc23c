"""Playing a melody through the computer's sound output."""

from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from scoreseek.engine.melodies import Melody
from scoreseek.engine.playback import Performance
from scoreseek.errors import InputError

RATE = 48_000
_SAMPLE_BYTES = 2


def sound_format() -> Any:
    """16-bit mono at `RATE`."""
    from PySide6.QtMultimedia import QAudioFormat

    form = QAudioFormat()
    form.setSampleRate(RATE)
    form.setChannelCount(1)
    form.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    return form


def open_output(parent: QObject) -> Any:
    """A QAudioSink. Qt's sound library is slow to load, so it waits until now."""
    try:
        from PySide6.QtMultimedia import QAudioSink, QMediaDevices
    except ImportError as error:
        raise InputError(f"Cannot play: a system library for sound is missing ({error}).") from error
    device = QMediaDevices.defaultAudioOutput()
    if device.isNull():
        raise InputError(
            "Cannot play: no sound output was found. Connect speakers or headphones and try again."
        )
    sink = QAudioSink(device, sound_format(), parent)
    sink.setBufferSize(RATE * _SAMPLE_BYTES // 5)
    return sink


class Player(QObject):
    moved = Signal(object)
    """The time being heard, in quarter notes; None when the sound ends."""
    failed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._sink: Any = None
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._feed)

    @property
    def playing(self) -> bool:
        return self._sink is not None

    def play(self, melody: Melody, bars: range | None = None) -> None:
        """Play some bars, or else the melody from its first note to its last."""
        self.stop()
        if melody.notes:
            self.perform(Performance.of_melody(melody, bars, RATE))

    def perform(self, performance: Performance) -> None:
        self.stop()
        try:
            self._sink = open_output(self)
        except InputError as error:
            self.failed.emit(str(error))
            return
        self._performance, self._next = performance, 0
        self._stream = self._sink.start()
        if self._stream is None:
            self.stop()
            self.failed.emit("Cannot play: the sound output could not be opened.")
            return
        self._timer.start()
        self._feed()

    def stop(self) -> None:
        if self._sink is not None:
            self._timer.stop()
            self._sink.reset()
            self._sink.deleteLater()
            self._sink = None
            self.moved.emit(None)

    def _feed(self) -> None:
        free = self._sink.bytesFree() // _SAMPLE_BYTES
        heard = self._next - (self._sink.bufferSize() // _SAMPLE_BYTES - free)
        if heard >= self._performance.length:
            self.stop()
            return
        # Silence follows the end until that has been heard: some outputs hold back a part-filled buffer.
        written = self._stream.write(self._performance.samples(self._next, free))
        self._next += max(written, 0) // _SAMPLE_BYTES
        self.moved.emit(self._performance.time_at(heard))
