"""One family on show: its graph and its aligned variants, with one selection between them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from scoreseek.engine.exploring import NEAR_DUPLICATES, Explorer, Graph, Stack
from scoreseek.gui import theme
from scoreseek.gui.exploring.graph_view import Drawing, GraphView
from scoreseek.gui.exploring.stack_view import StackView, Staff
from scoreseek.gui.jobs import Jobs
from scoreseek.progress import Progress


@dataclass(frozen=True)
class Shown:
    graph: Graph
    ids: list[int]  # from the top down
    stack: Stack
    staves: list[Staff]
    drawing: Drawing

    @classmethod
    def of(cls, explore: Explorer, members: Sequence[int], progress: Progress) -> "Shown":
        graph, records = explore.graph(members, progress), explore.catalogue(progress).by_id
        ids = graph.order
        stack = explore.stack(ids, progress)
        songs = Counter(song for id in ids if (song := records[id].song))
        tags = dict(
            zip((song for song, _ in songs.most_common()), theme.SERIES * (len(songs) > 1), strict=False)
        )
        (usual, held), staves = Counter(records[id].song for id in ids).most_common(1)[0], []
        usual = usual if 2 * held > len(ids) else None  # which the title names
        for row, id in enumerate(ids):
            record, notes = (
                records[id],
                [
                    f"{graph.likeness(id, ids[0]):.0%} like the first"
                    if row
                    else "the most typical" * (len(ids) > 2)
                ],
            )
            copies = [at for at in range(row) if graph.likeness(id, ids[at]) >= NEAR_DUPLICATES]
            notes += [f"near-duplicate of {copies[0] + 1}"] if copies else []
            song = "" if record.song == usual else f"in “{record.song}”" if record.song else "in no song"
            caption = " · ".join(filter(None, [record.name, record.text("origin"), song, *notes]))
            staves.append(Staff(row, f"{row + 1}  {caption}", tags.get(record.song or "")))
        drawing = Drawing(graph, ids, [it.caption for it in staves], [it.colour for it in staves])
        return cls(graph, ids, stack, staves, drawing)


class FamilyViews(QObject):
    changed = Signal()  # `shown` or `selected`

    def __init__(self, parent: QObject, explore: Explorer, jobs: Jobs) -> None:
        super().__init__(parent)
        self._explore, self._jobs = explore, jobs
        self.shown: Shown | None = None
        self.graph, self.stack = GraphView(), StackView()
        self.graph.clicked.connect(self.pick)
        self.stack.clicked.connect(self.pick)

    @property
    def selected(self) -> list[int]:
        return [self.shown.ids[row] for row in sorted(self.stack.selected)] if self.shown else []

    def show_melodies(self, ids: Sequence[int]) -> None:
        self._show(None)
        if ids:
            # Melodies that have just been deleted are refused, and a new proposal follows.
            self._jobs.submit(
                self,
                lambda progress: Shown.of(self._explore, ids, progress),
                self._show,
                refused=lambda _: None,
            )
        else:
            self._jobs.cancel(self)

    def pick(self, row: int) -> None:
        """Select a melody, or take it out of the selection."""
        self.select(self.stack.selected ^ {row})

    def select(self, rows: frozenset[int]) -> None:
        self.stack.select(rows)
        self.graph.select(rows)
        self.changed.emit()

    def _show(self, shown: Shown | None) -> None:
        self.shown = shown
        self.graph.show_drawing(shown.drawing if shown else None)
        self.stack.show_stack(shown.stack if shown else None, shown.staves if shown else ())
        self.changed.emit()
