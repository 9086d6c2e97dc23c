"""The clicks and keys that a simulated user needs in the Correct view, and the errors that are left.

The user judges every doubt rightly, and looks at nothing else. Only `guide` may be used to choose settings.
"""

from collections import Counter
from pathlib import Path

import click
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from scoreseek.engine.pages import SPACING
from scoreseek.engine.pages.caret import Caret
from scoreseek.gui.jobs import Jobs
from scoreseek.gui.manuscripts.desk import Desk
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.metrics import edit_distance
from scoreseek.notation.tokens import GAP, shape_of, split_token
from tests.benchmarks.teaching import kept_project, true_tokens

DESK = QSize(1340, 620)  # a test checks that a window of 1366 × 768 leaves the view no less


class User:
    """At one staff. Every click, key and turn of the wheel is one action."""

    def __init__(self, desk, workspace, truth):
        self.view, self.corrector, self.workspace = desk.view, desk.corrector, workspace
        self.true = true_tokens(workspace.staff, truth)
        self.doubts = [slot for slot in workspace.staff.reading.slots if slot.is_doubtful]
        self.actions = 0

    def one_by_one(self):
        """The only way of version 1, whose caret began at the staff's start. N leads to each doubt."""
        self.corrector.go_to(0)
        for doubt in self.doubts:
            self.step_to(doubt)
            self.mend(doubt)

    def by_keys(self):
        for doubt in self.errors():
            right = doubt, self.wanted(doubt)
            self.step_to(doubt, lambda right=right: right in self.view.letters)
            self.press(self.view.letters[right]) if right in self.view.letters else self.mend(doubt)

    def by_pointer(self):
        for doubt in self.errors():
            if chip := self.view.chips.get((doubt, self.wanted(doubt))):
                self.click(chip)
                continue
            if self.workspace.caret != doubt:
                self.click(self.view.lines.box(doubt))
            self.step_to(doubt)  # a neighbour may have the same centre
            self.mend(doubt)

    def errors(self):
        """Each doubt is judged only while all of it is in view: its ink, its reading and its suggestions."""
        bar, lines = self.view.verticalScrollBar(), self.view.lines
        for doubt in self.doubts:
            boxes = [lines.box(doubt), *(chip for it, chip in self.view.chips.items() if it.slot == doubt)]
            if not all(map(self.sees, boxes)):
                self.actions += 1
                bar.setValue(int(boxes[0].top()))
            assert len(boxes) > 1 and all(map(self.sees, boxes))
            if doubt.best != self.wanted(doubt):
                yield doubt

    def sees(self, box):
        scrolled = self.view.verticalScrollBar().value()
        return self.view.viewport().rect().contains(box.translated(0, -scrolled).toRect())

    def wanted(self, doubt):
        return self.true.get((doubt.left, doubt.right), GAP)

    def step_to(self, doubt, near_enough=lambda: False):
        for _ in self.workspace.staff.reading.slots:
            if self.workspace.caret == doubt or near_enough():
                return
            ahead = self.workspace.staff.reading.slots.index(doubt) > self.corrector.index
            self.press("N" if ahead else "Left")
        assert self.workspace.caret == doubt

    def mend(self, doubt):
        """By a numbered alternative, or else by Delete, or the palette and the arrows."""
        token, staff = self.wanted(doubt), self.workspace.staff
        listed = [it for it, _ in Caret(staff.reading, self.corrector.index).alternatives(staff.recognised)]
        if token == doubt.best:
            return
        if token in listed[: len(self.corrector.alternatives)]:
            self.press(str(listed.index(token) + 1))
        elif token == GAP:
            self.press("Delete")
        else:
            if shape_of(token) != shape_of(doubt.likeliest_symbol) or token == doubt.likeliest_symbol:
                self.actions += 1
                self.corrector.shapes.picked.emit(shape_of(token))
            rise = split_token(token)[1] - split_token(self.workspace.caret.likeliest_symbol)[1]
            for _ in range(abs(rise)):
                self.press("Up" if rise > 0 else "Down")

    def press(self, key):
        self.actions += 1
        QTest.keyClick(self.view, getattr(Qt.Key, f"Key_{key}"))

    def click(self, box):
        self.actions += 1
        point = box.center().toPoint() - QPoint(0, self.view.verticalScrollBar().value())
        QTest.mouseClick(self.view.viewport(), Qt.MouseButton.LeftButton, pos=point)


WAYS = User.one_by_one, User.by_pointer, User.by_keys


def measure(desk, workspace, id, truth):
    """Each way starts from the recogniser's reading, and ends with Enter."""
    project, staff = workspace.project, workspace.project.pages.staff(id)
    counts = Counter(staves=1, errors=edit_distance(truth, staff.reading.best))
    for way in WAYS:
        workspace.open(None)
        workspace.open(staff.page, id)
        workspace.reload_staves()
        user, spacing = User(desk, workspace, truth), desk.view.lines.zoom * SPACING
        way(user)
        user.press("Return")
        counts[way] = user.actions
        counts[way, "left"] = edit_distance(truth, project.pages.staff(id).truth)
        project.staves.discard_corrections(id)
    counts["doubts"] = len(user.doubts)
    return counts, spacing


def table_row(name, counts):
    actions = [f"{counts[way]} ({counts[way] / counts[WAYS[0]]:.0%})" for way in WAYS[1:]]
    left = " / ".join(str(counts[way, "left"]) for way in WAYS)
    cells = name, counts["staves"], counts["errors"], counts["doubts"], counts[WAYS[0]], *actions, left
    return f"| {' | '.join(map(str, cells))} |"


@click.command(help=__doc__)
@click.argument("half", type=click.Choice(["guide", "final"]))
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="Instead of the shipped one.")
@click.option(
    "--keep", type=click.Path(path_type=Path), help="A folder that keeps the project for next time."
)
@click.pass_context
def main(context, half, model, keep):
    project, labelled = kept_project(context, half, model, keep, {})
    application = QApplication(["correcting", "-platform", "offscreen"])
    jobs = Jobs()
    jobs.close()  # so that no picture is loaded, and no look-alike sought
    workspace = Workspace(project, jobs, application)
    desk = Desk(workspace)
    desk.resize(DESK)
    desk.setParent(window := QWidget())
    window.show()
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    groups, spacings = {"Durón": Counter(), "Other sources": Counter()}, []
    for source, truths in labelled.items():
        for id, truth in truths.items():
            counts, spacing = measure(desk, workspace, id, truth)
            groups["Durón" if source == "duron" else "Other sources"].update(counts)
            spacings.append(spacing)
    print("| Source | Staves | Errors | Doubts | One by one | Pointer | Keys only | Errors left |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, counts in groups.items():
        print(table_row(name, counts))
    print(f"Staff lines were at least {min(spacings):.0f} pixels apart.")


if __name__ == "__main__":
    main()
