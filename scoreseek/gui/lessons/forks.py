"""Chapter: the k-forks of a bar, and how a song's model scores them by counting and backing off."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import ceil

from PySide6.QtCore import QPointF, QRectF

from scoreseek.engine.lessons.melodies import BarScore, Estimate
from scoreseek.engine.melodies import Node
from scoreseek.gui.lessons.bars import FOCUS, BarPicture, paint_bracketed
from scoreseek.gui.lessons.board import CENTRE, HEIGHT, WIDTH, Board, Step, chance, columns, rows
from scoreseek.plurals import counted

_BAR_ROOM, _CARD_ROOM = QRectF(0, 0, 470, HEIGHT), QRectF(500, 0, WIDTH - 500, HEIGHT)
_MOST_FACTORS = 6  # that are written out in a product
_MOST_CARDS = 12

Fork = tuple[Node, int]  # where it hangs, and its levels


def steps(picture: BarPicture, score: BarScore, rival: BarScore | None) -> list[Step]:
    """The rival is a song that has to back off, to be shown if the first song does not."""
    k, forks = score.start.event.k, [estimate for _, estimate in score.forks]
    held = f"and this bar holds {len(forks)}" if forks else "but this bar's tree is too small to hold one"
    result = [
        Step(
            "Forks",
            f"The model sees only {k} levels of a tree at a time. Each such piece is a fork, {held}.",
            f"The k-forks for K = {k}. The levels above, the (k−1)-root, predict the ringed nodes, "
            "or that the tree stops.",
            partial(_paint_all, picture, forks, False),
        )
    ]
    for topic, fork, estimate in _choices(picture, score):
        result += _scoring(picture, fork, estimate, f"“{score.song}”", topic)
    result.append(_multiplied(picture, score))
    if rival:
        unseen = [choice for choice in _choices(picture, rival) if choice[2].parts]
        _, fork, estimate = max(unseen, key=lambda choice: choice[2].total > 0)
        first, *rest = _scoring(picture, fork, estimate, f"“{rival.song}”", "A rival song")
        result += [
            replace(first, sentence=f"Now a rival. {first.sentence}"),
            *rest,
            _multiplied(picture, rival),
        ]
    return result


def _choices(picture: BarPicture, score: BarScore) -> Iterator[tuple[str, Fork, Estimate]]:
    k = score.start.event.k
    yield "Top of the bar", (picture.root, k - 1), score.start
    for number, (node, estimate) in enumerate(score.forks, 1):
        yield f"Fork {number} of {len(score.forks)}", (node, k), estimate


def _multiplied(picture: BarPicture, score: BarScore) -> Step:
    result = chance(score.probability)
    return Step(
        "The bar's probability",
        f"Multiplied, the pieces give the chance that “{score.song}” would have this bar: {result}.",
        f"P(bar | song) = {_product(score.factors, result)}",
        partial(_paint_all, picture, score.factors, True),
    )


def _scoring(picture: BarPicture, fork: Fork, estimate: Estimate, song: str, topic: str) -> Iterator[Step]:
    event, count, total = estimate.event, estimate.count, estimate.total
    if estimate.begins_bar:
        sentence = (
            f"{count or 'None'} of the {total:,} bars of {song} {'has' if count < 2 else 'have'} this top"
        )
    elif total:
        then = "stops there" if event.outcome == event.given else "goes on as ringed"
        outcome = f"It {then} {counted(count, 'time')}" if count else f"It never {then}"
        sentence = f"In {song} a piece begins like this {counted(total, 'time')}. {outcome}"
    else:
        sentence = f"In {song} no piece even begins like this"
    if count:
        sentence += f": a chance of {chance(estimate.probability)}."
        term = (
            f"P = ({count} − {estimate.discount:.1f}) / {total} = {chance(estimate.probability)}. "
            "The discount is saved for what the song has never had."
        )
    else:
        sentence += ". Zero would rule it out, so the model backs off."
        term = f"Unseen at k = {event.k}: the model of order {event.k - 1} is asked."
    yield Step(topic, sentence, term, partial(_paint_one, picture, fork, estimate))
    yield from _backing_off(picture, fork, estimate, song, topic)


def _backing_off(
    picture: BarPicture, fork: Fork, estimate: Estimate, song: str, topic: str
) -> Iterator[Step]:
    """A step for each unseen piece, from the largest down."""
    if not estimate.parts:
        return
    k, result = estimate.event.k - 1, chance(estimate.probability)
    if k == 1:
        sentence = "At the simplest, the model asks only how common each label is, and each number of parts."
    else:
        sentence = f"The model looks one level less deep, and asks {song} about smaller pieces."
    weight = [f"{estimate.weight:.3g}"] if estimate.total else []
    why = (
        "The first factor shares out the discounts." if estimate.total else "There are no counts to discount."
    )
    yield Step(
        f"{topic}: back-off",
        f"{sentence} That gives {result}.",
        f"Back-off to k = {k}{', which is never zero' * (k == 1)}: "
        f"P = {_product(estimate.parts, result, *weight)}. {why}",
        partial(_paint_parts, picture, fork, estimate),
    )
    for part in dict.fromkeys(estimate.parts):
        yield from _backing_off(picture, fork, part, song, topic)


def _product(factors: Sequence[Estimate], result: str, *weight: str) -> str:
    written = [*weight, *(chance(factor.probability) for factor in factors[:_MOST_FACTORS])]
    written += ["…"] * (len(factors) > _MOST_FACTORS)
    return f"{' × '.join(written)} = {result}" if len(written) > 1 else result


def _paint_all(picture: BarPicture, estimates: Sequence[Estimate], scored: bool, board: Board) -> None:
    picture.paint(board, _BAR_ROOM)
    _paint_cards(board, _CARD_ROOM, estimates, scored)


def _paint_one(picture: BarPicture, fork: Fork, estimate: Estimate, board: Board) -> None:
    picture.paint(board, _BAR_ROOM, fork=fork, spans=fork[:1])
    _paint_card(
        board, columns(_CARD_ROOM.adjusted(0, 30, 0, -30), 1, 400)[0], estimate, True, not estimate.count
    )


def _paint_parts(picture: BarPicture, fork: Fork, estimate: Estimate, board: Board) -> None:
    picture.paint(board, _BAR_ROOM, fork=fork, spans=fork[:1])
    above, below = rows(_CARD_ROOM, 2, gap=28)
    whole = columns(above, 1, 240)[0]
    for card, part in zip(columns(below, len(estimate.parts), 200, 10), estimate.parts, strict=True):
        board.line(QPointF(whole.center().x(), whole.bottom()), QPointF(card.center().x(), card.top()), FOCUS)
        _paint_card(board, card, part)
    _paint_card(board, whole, estimate)


def _paint_cards(board: Board, room: QRectF, estimates: Sequence[Estimate], scored: bool) -> None:
    shown = list(estimates if len(estimates) <= _MOST_CARDS else estimates[: _MOST_CARDS - 1])
    cells = min(len(estimates), _MOST_CARDS)
    lines = 1 if cells <= 3 else 2 if cells <= 8 else 3
    if lines == 1:
        room = room.adjusted(0, 70, 0, -70)
    cards = [
        card for line in rows(room, lines, gap=10) for card in columns(line, ceil(cells / lines), 260, 10)
    ]
    for card, estimate in zip(cards, shown, strict=False):
        _paint_card(board, card, estimate, scored)
    if len(shown) < len(estimates):
        board.write(cards[-1], f"and {len(estimates) - len(shown)} more", align=CENTRE)


def _paint_card(
    board: Board, card: QRectF, estimate: Estimate, scored: bool = True, pending: bool = False
) -> None:
    """With `pending`, the probability is still to be worked out."""
    event, unseen = estimate.event, scored and bool(estimate.parts)
    board.box(card, board.ink.wash(0.1, FOCUS) if unseen else None, FOCUS if unseen else board.ink.faint)
    line = min(card.height() / 6, 40) * scored
    room = card.adjusted(8, 8, -8, -8 - 2 * line)
    if estimate.is_arity:
        board.write(room, "no parts" if event.outcome == "0" else f"{event.outcome} parts", 24, align=CENTRE)
    else:
        paint_bracketed(board, room, event.outcome, estimate.levels_given)
    if scored:
        seen, result = rows(QRectF(room.left(), room.bottom() + 2, room.width(), 2 * line), 2)
        counts = f"{estimate.count:,} of {estimate.total:,}" if estimate.count else "never seen"
        if event.outcome == event.given and estimate.count:
            counts = f"stops: {counts}"
        board.write(seen, counts, round(0.62 * line), board.ink.quiet, CENTRE)
        board.write(
            result,
            "?" if pending else chance(estimate.probability),
            round(0.75 * line),
            None,
            CENTRE,
            bold=True,
        )
