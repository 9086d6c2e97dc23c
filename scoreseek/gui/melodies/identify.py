"""The Identify view: the library, one melody, and the songs that it may belong to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QAbstractSlider, QWidget

from scoreseek.engine.melodies import Choices, Melody, OpenMelody, export_score, open_files
from scoreseek.engine.project import Project
from scoreseek.engine.singing import Transcript
from scoreseek.errors import Failure, InputError
from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.melodies.candidates import Candidates
from scoreseek.gui.melodies.library import Library
from scoreseek.gui.melodies.melody_pane import MelodyPane
from scoreseek.gui.melodies.nodes import describe_node
from scoreseek.gui.melodies.shown import Request, Shown
from scoreseek.gui.own_files import TUNE
from scoreseek.gui.singing.session import Singing
from scoreseek.gui.widgets import action, ask_save_path, column, sentence, splitter, toggle

_EMPTY = (
    "Drop melody files or a folder here, or choose Add.\n\n"
    "MIDI, MusicXML, **kern, ABC, MEI and Plaine & Easie are read, and so are recordings.\n"
    "Each sub-folder becomes a song, and its files the song's variations."
)
_BLANK = "Play a few notes on the keyboard below, or type them.\nThey are engraved and ranked as you go."
_LISTENING = "Sing, hum, whistle or play the tune, from any place in it.\nThe sound stays on this computer."


class IdentifyView(QWidget):
    noticed = Signal(str, list)
    changed = Signal()  # `shown`

    def __init__(self, project: Project, jobs: Jobs, first: int | None = None) -> None:
        """It opens on the variation `first`, if that is still there."""
        super().__init__()
        melodies = project.melodies
        self._melodies, self._jobs = melodies, jobs
        self._request: Request | None = None
        self._file: list[Request] = []  # the tunes of the file on show
        self.shown: Shown | None = None
        self.library = Library(melodies, jobs)
        self.pane = MelodyPane()
        self.candidates = Candidates(project, jobs)
        self.singing = Singing(project, jobs, self)
        panes = splitter("tune", (self.library, 240), (self.pane, 750), (self.candidates, 280))
        self.setLayout(column(panes, margin=3))
        self.forget = WhenShown(self, self.library.refresh).expire
        self.sing = toggle(self, "&Sing", self._sing, "Sing, hum or whistle a tune, or stop", "Ctrl+R")
        self.write = action(
            self, "&Play or type", self.compose, "Ctrl+T", "Play a tune on a keyboard, or type it"
        )
        self.open_file = action(
            self, "&Identify a file…", self._ask_file, "Ctrl+I", "Name its tune without adding it"
        )
        self.ways_in = [self.sing, self.write, self.open_file]
        self.exports = [
            action(self, f"Melody as {kind}…", partial(self._export, kind, suffix))
            for kind, suffix in (("MusicXML", ".musicxml"), ("MIDI", ".mid"))
        ]
        self._name_sing()

        self.library.listed.connect(self._follow_library)
        self.library.tree.picked.connect(self.show_variation)
        self.candidates.variation_wanted.connect(self.show_variation)
        self.pane.guesses.chosen.connect(self._reinterpret)
        self.pane.keep_wanted.connect(self._keep)
        self.pane.composer.changed.connect(self._read_composer)
        self.pane.tunes.activated.connect(lambda index: self.show_query(self._file[index]))
        self.pane.score.describe = lambda sheet, bar, node: describe_node(
            sheet, bar, node, self.candidates.sides
        )
        recording = self.pane.recording
        self.singing.stopped.connect(self._name_sing)
        self.singing.level.connect(recording.show_level)
        self.singing.grew.connect(recording.curve.show_live)
        self.singing.ranked.connect(self.candidates.show_interim)
        self.singing.sung.connect(
            lambda sung: self.show_query(Request(sung, "Sung here; not in the project"))
        )
        self.singing.failed.connect(lambda why: self._show_nothing("No melody was heard", why))
        recording.mended.connect(self._show_mended)
        recording.stretch_wanted.connect(self._show_stretch)
        recording.player.failed.connect(lambda why: self.noticed.emit(why, []))
        self._show_nothing("", "Opening the project…")
        self._request = Request(first) if first else None

    @property
    def composing(self) -> bool:
        return not self.pane.composer.isHidden()

    def show_variation(self, id: int) -> None:
        self.show_query(Request(id))

    def show_query(self, request: Request) -> None:
        self.singing.cancel()
        self.pane.composer.hide()
        self._load(request)

    def show_readings(self, alternatives: Sequence[tuple[float, Melody]]) -> None:
        """Show and rank a passage known only as (weight, melody) readings, likeliest first."""
        opened = OpenMelody.of_readings(alternatives)
        among = f": the likeliest of {len(opened.readings)} readings, all ranked" * (len(opened.readings) > 1)
        self.show_query(Request(opened, f"From a manuscript{among}"))

    def show_file(self, path: Path) -> None:
        """Rank a file's melody without adding it."""

        def show(results: list[tuple[Path, OpenMelody] | Failure]) -> None:
            tunes = [result[1] for result in results if not isinstance(result, Failure)]
            if failures := [result for result in results if isinstance(result, Failure)]:
                self.noticed.emit(f"“{path.name}” could not be read{' in full' * bool(tunes)}.", failures)
            if tunes:
                self._file = [Request(tune, f"From {path.name}; not in the project") for tune in tunes]
                self.pane.tunes.clear()
                self.pane.tunes.addItems([tune.title for tune in tunes])
                self.show_query(self._file[0])

        self._jobs.submit(
            (self, "file"), lambda _: list(open_files([path])), show, title=f"Reading {path.name}"
        )

    def compose(self) -> None:
        if not self.composing:
            self.singing.cancel()
            self._request = None
            self.pane.composer.show()
            self._read_composer()
        self.pane.composer.take_focus()

    def listen(self) -> None:
        self.pane.composer.hide()
        self._show_nothing("Listening…", _LISTENING)
        self.pane.recording.show_listening()
        self.singing.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self.singing.finish()  # the microphone is never on out of sight

    def _ask_file(self) -> None:
        for path in TUNE.ask(self):
            self.show_file(Path(path))

    def _sing(self) -> None:
        if self.singing.listening:
            self.singing.finish()
        else:
            self.listen()
        self._name_sing()

    def _name_sing(self) -> None:
        self.sing.setChecked(self.singing.listening)
        self.sing.setIconText("■ Stop" if self.singing.listening else "● Sing")

    def _export(self, kind: str, suffix: str) -> None:
        if not (shown := self.shown):
            raise InputError("there is no melody on show to export")
        if path := ask_save_path(self, "Export melody", f"melody{suffix}", f"{kind} (*{suffix})"):
            self._jobs.submit(
                None, lambda _: export_score(path, shown.opened.melody), title="Writing the melody"
            )

    def _show_mended(self, transcript: Transcript) -> None:
        if self._request:
            self._load(replace(self._request, subject=transcript))

    def _show_stretch(self, transcript: Transcript, start: float, end: float) -> None:
        origin = self._request.origin if self._request else ""
        self._jobs.submit(
            (self, "load"),
            lambda _: transcript.between(start, end),
            lambda stretch: self.show_query(Request(stretch, origin)),
            refused=lambda error: self.noticed.emit(f"That stretch cannot be used: {error}.", []),
        )

    def _read_composer(self) -> None:
        self.pane.composer.problem.say([])
        if written := self.pane.composer.written():
            choices = self._request.choices if self._request else None
            self._load(Request(written, "Not in the project", choices and replace(choices, part=None)))
        else:
            self._show_nothing("Play or type a tune", _BLANK)

    def _load(self, request: Request) -> None:
        self._request = request
        self.library.point_at(request.id)
        in_file = any(request.subject is tune.subject for tune in self._file)
        self.pane.tunes.setVisible(in_file and len(self._file) > 1)
        self._jobs.submit(
            (self, "load"), lambda _: request.load(self._melodies), self._show, refused=self._refuse
        )

    def _show(self, shown: Shown) -> None:
        self.shown = shown
        doubts = self.library.doubts(shown.opened.id)
        self.pane.show_query(shown, doubts)
        if self.composing:  # the newest notes are the last
            self.pane.score.verticalScrollBar().triggerAction(QAbstractSlider.SliderAction.SliderToMaximum)
        self.pane.score.viewport().repaint()  # before the ranking competes for the interpreter
        self.candidates.show_query(shown)
        self.changed.emit()

    def _refuse(self, error: InputError) -> None:
        if self.composing:  # the last melody that could be read stays, since the text is half typed
            self.pane.composer.problem.say([str(error)])
        elif self._request and self._request.choices:
            self._refuse_choices(error)
        else:
            self._show_nothing("This melody cannot be shown", f"{sentence(error)}\nChoose another.")

    def _refuse_choices(self, error: InputError) -> None:
        self.noticed.emit(f"The melody cannot be read that way: {error}", [])
        if self.shown:
            self._load(self.shown.request)

    def _show_nothing(self, title: str, hint: str) -> None:
        self._jobs.cancel((self, "load"))
        self._request = self.shown = None
        self.library.point_at(None)
        self.pane.tunes.hide()
        self.pane.show_hint(title, hint)
        self.candidates.show_query(None)
        self.changed.emit()

    def _follow_library(self) -> None:
        """Rank afresh, and put another variation in place of one that has gone."""
        self.candidates.own_songs = {song.name for song in self.library.songs}
        if self.singing.listening:
            return
        songs, request = self.library.songs, self._request
        if request and request.id and all(v.id != request.id for song in songs for v in song.variations):
            request = None
        if request:
            self._load(request)
        elif songs and not self.composing:
            listed = self.library.tree.songs or songs
            song = next(
                (song for song in listed if self.shown and song.name == self.shown.opened.song), listed[0]
            )
            self.show_variation(song.variations[0].id)
        elif not self.composing:
            self._show_nothing("No melodies yet", _EMPTY)

    def _reinterpret(self, choices: Choices) -> None:
        request = self.shown and self.shown.request
        if request and (id := request.id):
            self._jobs.submit(
                None, lambda _: self._melodies.set_choices(id, choices), refused=self._refuse_choices
            )
        elif request:
            self._load(replace(request, choices=choices))

    def _keep(self) -> None:
        shown, ranking = self.shown, self.candidates.ranking
        assert shown
        song = self.library.ask_song(
            "Add to a song", ranking.candidates[0].song if ranking else shown.opened.title
        )
        if song is None:
            return
        self._jobs.submit(
            None,
            lambda _: self._melodies.add(shown.opened, song=song),
            lambda added: (
                self.show_variation(added.ids[0])
                if added.ids
                else self.noticed.emit("That song already holds this melody.", [])
            ),
        )
