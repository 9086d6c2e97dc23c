"""Keeping voices and markings at their symbols when a staff takes another shape."""

from collections.abc import Callable, Mapping

from scoreseek.manuscript.staff import BOTTOM_LINE, Staff
from scoreseek.store.database import Database
from scoreseek.store.works import WorkTables

Point = tuple[float, float]


def carry_anchors(
    database: Database,
    id: int,
    old: Staff,
    parts: Mapping[int, Staff],
    moved: Callable[[Point], Point] = lambda point: point,
) -> None:
    """From a staff's old shape to the staves that it has become, given by their ids from left to right.

    `moved` says where a point of the page has gone.
    """
    tables = WorkTables(database)

    def on_page(column: float) -> Point:
        x, y = old.to_page(column, BOTTOM_LINE)
        return moved((float(x), float(y)))

    def placed(column: float | None, staff: int) -> float | None:
        return None if column is None else round(parts[staff].to_strip(*on_page(column))[0])

    def owner(column: float) -> int:
        return min(parts, key=lambda staff: parts[staff].distance(*on_page(column)))

    for row in tables.markings.rows(staff=id):
        staff = owner((row["start"] + row["stop"]) / 2)
        start, stop = placed(row["start"], staff), placed(row["stop"], staff)
        tables.markings.update(row["id"], staff=staff, start=start, stop=stop)
    for voice in {row["voice"] for row in tables.spans.rows("voice", staff=id)}:
        rows = tables.spans.rows(voice=voice)
        tables.spans.delete(row["id"] for row in rows)  # all, since their ids give their order
        for _, _, staff, start, stop, *_ in rows:
            if staff != id:
                tables.spans.insert(voice=voice, staff=staff, start=start, stop=stop)
                continue
            ids = list(parts)
            first, last = ids[0] if start is None else owner(start), ids[-1] if stop is None else owner(stop)
            for part in ids[ids.index(first) : ids.index(last) + 1]:
                ends = (
                    placed(start if part == first else None, part),
                    placed(stop if part == last else None, part),
                )
                tables.spans.insert(voice=voice, staff=part, start=ends[0], stop=ends[1])
