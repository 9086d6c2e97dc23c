"""The right of the Identify view: the songs that the melody may belong to, and the melodies most like it."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from scoreseek.engine.melodies import (
    DEFAULT_K,
    ORDERS,
    Method,
    Neighbour,
    Ranking,
    Side,
    export_neighbours,
    export_rankings,
)
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.gui.identification.libraries import LibraryDialog
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.labels import Elided, Lines, tooltip
from scoreseek.gui.melodies.ranked import NO_SONG, Entry, RankedList, percent, short_name
from scoreseek.gui.melodies.shown import Shown
from scoreseek.gui.widgets import (
    STRETCH,
    action,
    ask_save_path,
    boxed,
    button,
    choice,
    column,
    row,
    sentence,
)
from scoreseek.progress import Progress

_LISTED = 50
_METHODS = {
    Method.BEST: "Bar trees and alignment together. Only this uses libraries, or says “none of these”.",
    Method.TREES: "Bar trees alone, with better smoothing than published.",
    Method.PAPER: "The k-testable tree model of Bernabeu and others, unchanged.",
    Method.EDIT: "The paper's baseline: the nearest variation by Selkow's distance.",
}


class Candidates(QTabWidget):
    variation_wanted = Signal(int)
    explanation_wanted = Signal(Ranking, str, str)

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__(documentMode=True)
        self._project, self._melodies, self._jobs = project, project.melodies, jobs
        self.own_songs: Collection[str] = ()  # the others are the libraries', which cannot be explained
        self._shown: Shown | None = None
        self.ranking: Ranking | None = None
        self._likes: tuple[list[Neighbour], dict[int, str]] = [], {}  # with their names by id
        self.sides: list[Side] = []  # the case for the selected song, once it is known

        self.method = choice("Method", [method.caption() for method in _METHODS])
        self.k = choice("K", [f"K = {k}" for k in ORDERS], "How many levels of a tree the model sees at once")
        self.k.setCurrentIndex(ORDERS.index(DEFAULT_K))
        self.verdict, self.remark = Elided(heading=True), Lines(3, muted=True)
        self.songs = RankedList("Candidate songs")
        self.why = action(
            self,
            "Explain",
            self._explain,
            tip="Compare the selected song with its strongest rival, bar by bar",
        )
        self.libraries = action(
            self,
            "Libraries…",
            lambda: LibraryDialog(self, project, jobs).open(),
            tip="More songs to look among",
        )
        self.export = action(self, "Ranking as CSV…", self._export)
        songs_page = column(
            row((self.method, 1), self.k),
            self.verdict,
            self.remark,
            (self.songs, 1),
            row(button(self.why), STRETCH, button(self.libraries)),
            margin=6,
        )
        self.likes, self.likes_remark = RankedList("Similar melodies"), Lines(4, muted=True)
        self.addTab(boxed(songs_page), "Which song?")
        self.addTab(boxed(column(self.likes_remark, (self.likes, 1), margin=6)), "More like this")

        self.method.currentIndexChanged.connect(self._rank)
        self.k.currentIndexChanged.connect(self._rank)
        self.currentChanged.connect(self._find_likes)
        self.songs.selectionModel().currentChanged.connect(self._examine)
        self.songs.activated.connect(self._explain)
        self.likes.activated.connect(self._open_like)
        self.show_query(None)

    def show_query(self, shown: Shown | None) -> None:
        self._shown = shown
        self._rank()
        self._find_likes()

    def show_interim(self, ranking: Ranking) -> None:
        """Of a query that is still being sung, and is not on show."""
        self._show_ranking(ranking)
        self.ranking = None
        self._offer_export()
        self._examine()

    def _rank(self) -> None:
        method, k, shown = (
            list(_METHODS)[self.method.currentIndex()],
            ORDERS[self.k.currentIndex()],
            self._shown,
        )
        self.method.setToolTip(tooltip(_METHODS[method]))
        self.k.setEnabled(method.uses_k)
        self.ranking = None
        self._offer_export()
        self._examine()
        if shown is None:
            self._jobs.cancel((self, "rank"))
            self._say_instead("Sing, play or choose a melody to see which songs it may belong to.")
            return
        self.verdict.setText("Ranking…")
        self.songs.setEnabled(False)
        self._jobs.submit(
            (self, "rank"),
            lambda _: self._melodies.identify(shown.opened, method, k, self._project.libraries.songs()),
            self._show_ranking,
            refused=self._say_instead,
        )

    def _say_instead(self, why: str | InputError) -> None:
        self.verdict.setText("No ranking yet")
        self.remark.setText(sentence(why))
        self.songs.show_entries([])

    def _show_ranking(self, ranking: Ranking) -> None:
        self.ranking, own = ranking, self._shown.opened.song if self._shown else None
        entries = [
            Entry(
                c.song,
                c.names,
                c.probability,
                own in (c.song, *c.also),
                tip=f"Probability {c.probability:.3g}, score {c.score:.2f} {ranking.unit}",
            )
            for place, c in enumerate(ranking.candidates)
            if place < _LISTED or own in (c.song, *c.also)
        ]
        if ranking.none_probability:
            entries.append(
                Entry(None, "None of these", ranking.none_probability, tip="Its song is not in the project.")
            )
        self.songs.show_entries(sorted(entries, key=lambda entry: -entry.share))
        self.songs.setEnabled(True)
        self.songs.choose(entries[0])
        self._offer_export()
        self.verdict.setText("None of these" if ranking.none_of_these else entries[0].name)
        self.remark.setText(_remark(ranking, own))

    def _examine(self) -> None:
        """Fetch what the selected song's model makes of each node."""
        ranking, song, self.sides = self.ranking, self._selected_song(), []
        self.why.setEnabled(song in self.own_songs and self._rival() is not None)
        if not (ranking and song and song in self.own_songs):
            self._jobs.cancel((self, "forks"))
            return
        self._jobs.submit(
            (self, "forks"),
            lambda _: self._melodies.explain(ranking, song, song).first,
            self.sides.append,
            refused=lambda _: None,  # the song has just been edited away, and a new ranking follows
        )

    def _selected_song(self) -> str | None:
        entry = self.songs.current
        return entry.key if entry and isinstance(entry.key, str) else None

    def _rival(self) -> str | None:
        songs = (other.song for other in self.ranking.candidates) if self.ranking else ()
        return next(
            (song for song in songs if song != self._selected_song() and song in self.own_songs), None
        )

    def _explain(self) -> None:
        if self.why.isEnabled():
            self.explanation_wanted.emit(self.ranking, self._selected_song(), self._rival())

    def _offer_export(self) -> None:
        """Of the list on show."""
        self.export.setText("Similar melodies as CSV…" if self.currentIndex() else "Ranking as CSV…")
        self.export.setEnabled(bool(self._likes[0] if self.currentIndex() else self.ranking))

    def _export(self) -> None:
        ranking, shown, likes = self.ranking, self._shown, self._likes
        if shown and self.currentIndex():
            if path := ask_save_path(self, "Export similar melodies", "similar.csv", "CSV (*.csv)"):
                export_neighbours(path, shown.opened.title, *likes)
        elif ranking and (path := ask_save_path(self, "Export ranking", "ranking.csv", "CSV (*.csv)")):
            export_rankings(path, [ranking])

    def _find_likes(self) -> None:
        shown = self._shown
        self._show_likes(([], {}))
        self.likes_remark.setText("Searching…" if shown else "Sing, play or choose a melody first.")
        if shown is None or self.currentIndex() == 0:
            self._jobs.cancel((self, "likes"))
            return

        def search(progress: Progress) -> tuple[list[Neighbour], dict[int, str]]:
            found = self._melodies.more_like_this(shown.opened, _LISTED, progress)
            return found, {like.id: self._melodies.variation(like.id).name for like in found}

        self._jobs.submit(
            (self, "likes"), search, self._show_likes, refused=lambda _: self._show_likes(([], {}))
        )

    def _show_likes(self, likes: tuple[list[Neighbour], dict[int, str]]) -> None:
        found, names = self._likes = likes
        own = self._shown and self._shown.opened.song
        entries = [
            Entry(
                like.id,
                short_name(names[like.id], like.song),
                like.similarity,
                bool(own) and like.song == own,
                (like.song or NO_SONG,),
                "Double-click to open it.",
            )
            for like in found
        ]
        self.likes.show_entries(entries)
        self._offer_export()
        self.likes_remark.setText(
            "Single melodies, whatever their songs. The order also counts likeness through other variants; "
            "the figure is direct likeness."
            if entries
            else "Add more melodies to compare this one with."
        )

    def _open_like(self) -> None:
        if entry := self.likes.current:
            self.variation_wanted.emit(entry.key)


def _remark(ranking: Ranking, own: str | None) -> str:
    if (first := ranking.candidates[0]).also and not ranking.none_of_these:
        return f"These {1 + len(first.also)} songs are one tune, so their probability is one answer."
    songs = [own if own in candidate.also else candidate.song for candidate in ranking.candidates]
    if own is None:
        if ranking.none_of_these:
            why = " ".join(ranking.warnings) or "Its song is probably not in this project."
            return f"{why} The nearest songs follow."
        return f"The likeliest of {len(songs):,} songs, at {percent(ranking.candidates[0].probability)}."
    if own not in songs:
        return "Its song has no other variation that could be ranked, so only other songs are listed."
    place = "first" if songs[0] == own else f"in place {songs.index(own) + 1}"
    among = " among the songs" * ranking.none_of_these
    return f"Ranked as if it were new. Its own song (✓) comes {place}{among}."
