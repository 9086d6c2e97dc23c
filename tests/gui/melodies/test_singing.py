"""Singing a query, and working on a recording. All the singing is simulated."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from scoreseek.gui import playback, theme
from tests.gui.melodies.user import LEFT, PLAIN, count, drop
from tests.gui.speaker import Speaker
from tests.singer import pitches_of, sing, write

JOY, JACQUES = "EEFG|GFED|CCDE|", "CDEC|CDEC|EFG2|"


def on_curve(curve, seconds):
    return QPoint(round(float(curve.x_of(seconds / 0.016))), 40)


def test_a_recording_is_shown_cut_mended_played_explained_and_sought(filled, settle, tmp_path, monkeypatch):
    panel = filled.melodies
    view, pane = panel.identify, panel.identify.pane
    curve, sound = pane.recording.curve, [sing("EEF^G|GFED|CCDE|", 0, 0.3), sing(JACQUES, 0, 0.3)]
    drop(filled, [write(tmp_path / "tape.m4a", np.concatenate(sound))])
    settle(filled)
    assert len(view.shown.opened.melody.notes) == 23
    assert count(pane.score.viewport(), theme.VERMILION, 60) > 200

    QTest.mousePress(curve, LEFT, PLAIN, on_curve(curve, 0))
    QTest.mouseRelease(curve, LEFT, PLAIN, on_curve(curve, 4))
    settle(filled)
    assert view.candidates.verdict.text() == "Joy"
    before = view.candidates.ranking.candidates[0].score
    QTest.mouseClick(curve, LEFT, PLAIN, on_curve(curve, 1.25))
    pane.recording.down.trigger()
    settle(filled)
    assert [note.pitch for note in view.shown.opened.melody.notes] == pitches_of(JOY)
    assert view.candidates.ranking.candidates[0].score > before
    assert list(pane.score.marks.lit) == [3]

    speaker = Speaker()
    monkeypatch.setattr(playback, "open_output", lambda parent: speaker)
    pane.recording.play.trigger()
    played = np.frombuffer(speaker.sound, np.int16)[::3] / 32767
    from_the_note = curve.transcript.recording.samples[curve.transcript.tones[3].start * 256 :]
    np.testing.assert_allclose(played, from_the_note[: len(played)], atol=1e-4)
    assert abs(played).max() > 0.1

    view.candidates.why.trigger()
    settle(filled)
    assert panel.explain.sentence.text().startswith("“Joy” comes before")
    assert not pane.recording.player.playing
    sought = []
    pane.find_in_manuscripts.disconnect()
    pane.find_in_manuscripts.connect(sought.append)
    pane.search.trigger()
    assert [note.pitch for note in sought[0].notes] == pitches_of(JOY)

    curve.choose(4)
    next(it for it in curve.actions() if it.text() == "Begin at this note").trigger()
    settle(filled)
    assert [note.pitch for note in view.shown.opened.melody.notes] == pitches_of(JOY)[4:]


def test_no_microphone_and_a_refused_permission_each_get_a_message(window, settle, monkeypatch):
    from PySide6.QtMultimedia import QAudioDevice, QMediaDevices

    from scoreseek.gui.singing import microphone

    monkeypatch.setattr(QMediaDevices, "defaultAudioInput", QAudioDevice)
    answers = {Qt.PermissionStatus.Granted: "No microphone", Qt.PermissionStatus.Denied: "was refused"}
    for status, message in answers.items():
        monkeypatch.setattr(microphone, "permission", lambda status=status: status)
        window.melodies.identify.sing.trigger()
        settle(window)
        assert message in window.melodies.identify.pane.hint.text()
        assert not window.melodies.identify.sing.isChecked()


@pytest.fixture
def sound_server():
    """The environment of a private PulseAudio server, whose microphone hears what is played to it."""
    if not all(map(shutil.which, ("pulseaudio", "paplay"))):
        pytest.skip("needs PulseAudio's server and paplay")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        places = ("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "PULSE_RUNTIME_PATH", "PIPEWIRE_RUNTIME_DIR")
        socket, none = Path(folder, "socket"), f"unix:path={folder}/none"
        environment = os.environ | dict.fromkeys(places, folder)
        environment |= {"PULSE_SERVER": f"unix:{socket}", "PIPEWIRE_REMOTE": f"{folder}/none"}
        environment |= {"DBUS_SESSION_BUS_ADDRESS": none, "DBUS_SYSTEM_BUS_ADDRESS": none}
        modules = [
            "module-null-sink sink_name=room rate=48000 channels=1 norewinds=1",
            "module-remap-source master=room.monitor source_name=microphone",
            f"module-native-protocol-unix auth-anonymous=1 socket={socket}",
        ]
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        command = ["pulseaudio", *options, *(f"--load={module}" for module in modules)]
        with subprocess.Popen(command, env=environment) as server:
            try:
                while not socket.exists():
                    assert server.poll() is None
                    time.sleep(0.05)
                yield environment
            finally:
                server.terminate()


def test_singing_into_a_real_sound_server(sound_server, folder, tmp_path):
    """In a process of its own, since Qt chooses its sound server once."""
    take = write(tmp_path / "take.wav", sing(JOY + "E>DD2|", quarter=0.3))
    command = [sys.executable, "-m", "tests.gui.melodies.sing_along", folder, take]
    run = subprocess.run(
        command, env=sound_server, cwd=Path(__file__).parents[3], capture_output=True, text=True, timeout=300
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines() == [
        "while singing: level shown, curve shown, Joy",
        "afterwards: microphone off, 15 notes, Joy, 9 melodies stored",
    ]
