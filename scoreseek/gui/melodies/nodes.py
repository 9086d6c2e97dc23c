"""What a node of a bar tree says when the pointer rests on it."""

from collections.abc import Iterable
from html import escape

from scoreseek.engine.melodies import Fork, Node, Side
from scoreseek.engine.melodies.scores import note_name
from scoreseek.gui.engraving import Sheet


def describe_node(sheet: Sheet, bar: int, node: Node, sides: Iterable[Side] = ()) -> str:
    """Rich text: its label, the reason for it, and what each song's tree model makes of it."""
    paragraphs = [f"<b>{_heading(sheet, node)}</b><br>{escape(node.reason)}"]
    place = next(index for index, other in enumerate(sheet.trees[bar].walk()) if other is node)
    for side in (side for side in sides if bar < len(side.forks)):
        forks = side.forks[bar]
        lines = [f"<b>Under “{escape(side.song)}”</b>"]
        if shift := _shift(sheet.trees[bar], forks.start):
            lines.append(f"It fits best from another tonic, which adds {shift} to each label, modulo 12.")
        if place == 0:
            lines.append(_fork_text(forks.start, "The bar begins with", "bars"))
        if fork := forks.nodes[place]:
            lines.append(_fork_text(fork, "Fork", f"nodes that begin <tt>{fork.given}</tt>"))
        elif place:
            lines.append("No fork of its own: the fork above already holds it.")
        paragraphs.append("<br>".join(lines))
    return "".join(f"<p style='white-space: pre'>{paragraph}</p>" for paragraph in paragraphs)


def _heading(sheet: Sheet, node: Node) -> str:
    if node.note is None:
        return "A rest"
    name = note_name(sheet.melody, node.note)
    if node.label == "0":
        return f"{name}, the tonic"
    return f"{name}, {node.label} semitone{'s' * (node.label != '1')} above the tonic"


def _shift(root: Node, start: Fork) -> int:
    """How far the labels that the model used lie from those on show."""
    return 0 if root.note is None else (int(start.label) - int(root.label)) % 12


def _fork_text(fork: Fork, lead: str, among: str) -> str:
    seen = f"seen in {fork.count} of {fork.total} {among}" if fork.total else f"the song has no {among}"
    back_off = "no back-off" if fork.order == fork.k else f"backed off to k = {fork.order}"
    return (
        f"{lead} <tt>{fork.outcome}</tt>:<br>    {seen}"
        f"<br>    probability {fork.probability:.2g} at K = {fork.k}, {back_off}"
    )
