"""Taking the user's work from a page whose image has gone to the page that shows its music now."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from scoreseek.engine.pages.anchors import carry_anchors
from scoreseek.engine.pages.files import is_file, is_missing
from scoreseek.engine.pages.importing import put_in_order
from scoreseek.engine.pages.indexing import ADDING, Indexer
from scoreseek.engine.pages.notes import Notes
from scoreseek.engine.pages.records import PageStaff, packed_path
from scoreseek.engine.pages.scanning import scan_page
from scoreseek.errors import InputError
from scoreseek.manuscript.layout import counterpart
from scoreseek.manuscript.registration import Likeness, Warp, is_same_music, register
from scoreseek.manuscript.search.packing import pack, unpack
from scoreseek.manuscript.staff import Box, Staff
from scoreseek.progress import Progress, tracked

_TRIED = 5  # pages, of those that share the most runs of symbols with the old one
_END_SLACK = 2.5  # staff spaces: less than the margin of a strip


def follow(pages: Indexer, arrived: Collection[int], progress: Progress) -> set[int]:
    """Look among the pages that have just been added or read. Returns those that an old page turned into."""
    gone = _gone(pages, arrived)
    if not gone:
        return set()
    rows = [row for row in pages.listing("name", "to_find") if row["id"] in arrived and not row["to_find"]]
    names, books = ({row["id"]: row[column] for row in rows} for column in ("name", "book"))
    likenesses = {page: _likeness(pages, page) for page in names}
    by_run: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for page, likeness in likenesses.items():
        for run in likeness.runs:
            by_run[run].append(page)
    heirs = set()
    for old in tracked(gone, progress, "Placing corrections"):
        likeness, was = _likeness(pages, old), pages.page(old)
        sharing = Counter(page for run in likeness.runs for page in by_run.get(run, ()))
        tried = {page for page, _ in sharing.most_common(_TRIED)}
        alike = [page for page, other in likenesses.items() if likeness.looks_like(other)]
        # One blank leaf looks like any other.
        if likeness.tokens or (len(alike) == 1 and (likeness.detail.any() or books[alike[0]] == was.book)):
            tried.update(alike)
        warps = {page: warp for page in tried if (warp := register(likeness, likenesses[page]))}
        ranked = sorted(
            warps, key=lambda page: (-warps[page].score, names[page] != was.name, page in heirs, page)
        )
        for new in ranked:  # an opening may have been cut into two pages
            if pages.tables.pages.ids(id=old) and _move(pages, old, new, warps[new]):
                heirs.add(new)
    return heirs


def _gone(pages: Indexer, arrived: Collection[int]) -> list[int]:
    """The pages set aside, and those with no image any more that hold work or that a new page may double."""
    if not arrived:
        return []
    rows = pages.listing("name", "source", "nearby", "has_work")
    new = [row for row in rows if row["id"] in arrived]
    books, names = {row["book"] for row in new}, {row["name"] for row in new}
    gone = [page.id for page in pages.set_aside()]
    for row in rows:
        if row["id"] not in arrived and (row["has_work"] or row["book"] in books or row["name"] in names):
            source = pages.source_in(row)
            if is_missing(source) or (not is_file(source) and row["book"] in books):
                gone.append(row["id"])
    return [page for page in gone if pages.page(page).width]


def _likeness(pages: Indexer, page: int) -> Likeness:
    width, height, miniature = pages.tables.pages.row(page, "width", "height", "miniature")
    staves = [
        (staff.geometry, staff.recognised if staff.recognised.best else staff.reading)
        for staff in pages.staves(page)
    ]
    return Likeness.of((width, height), miniature, staves)


def _move(pages: Indexer, old: int, new: int, warp: Warp) -> bool:
    """Whatever does not fit the new page stays with the old one, which is then set aside."""
    while (moved := _move_unless_edited(pages, old, new, warp)) is None:
        pass
    return moved


def _move_unless_edited(pages: Indexer, old: int, new: int, warp: Warp) -> bool | None:
    """None if either page was edited while the new one was read, and False if it cannot be read."""
    tables, task, before = pages.tables, pages.task(new), (pages.staves(old), pages.staves(new))
    size = task.width or 0, task.height or 0
    own = [staff.geometry for staff in before[1] if staff.is_work]
    moved = {_new_shape(staff, warp, before[1]): staff for staff in before[0]}
    carried = {
        geometry: staff
        for geometry, staff in moved.items()
        if staff.is_work and _lies_within(geometry.box, size) and counterpart(geometry, own) is None
    }
    deleted = tuple(
        staff for staff in map(warp.staff, pages.deleted_staves(old)) if staff not in task.deleted
    )
    task = replace(task, find=True, may_turn=False, present=(*moved, *own), deleted=task.deleted + deleted)
    try:
        scan = scan_page(replace(task, staves=(*own, *carried)), pages.model_for(new), pages.image(new))
    except InputError:
        return False

    def fits(geometry: Staff, staff: PageStaff) -> bool:
        vouched = staff.corrected or (None if staff.drawn else staff.recognised)
        if not (vouched and staff.recognised.best and (read := scan.readings.get(geometry))):
            return True
        earlier = pages.unadapted(staff.id) or staff.recognised
        return is_same_music(earlier, unpack(read.recognised), vouched, same_picture=warp.score >= 1)

    placed = {geometry: staff for geometry, staff in carried.items() if fits(geometry, staff)}
    with pages.database.transaction(ADDING, joining=True):
        if (pages.staves(old), pages.staves(new)) != before:
            return None
        ids = {staff.geometry: staff.id for staff in before[1]} | {
            it: staff.id for it, staff in placed.items()
        }
        pages.store(new, scan, ids)
        for geometry, staff in placed.items():
            carry_anchors(
                pages.database,
                staff.id,
                staff.geometry,
                {staff.id: geometry},
                lambda at: warp.points([at])[0],
            )
            if staff.corrected:
                tables.staves.update(
                    staff.id,
                    corrected=pack(warp.reading(staff.corrected, staff.geometry, geometry)),
                    fixes=None,
                )
        for geometry in deleted:
            tables.deleted_staves.insert(page=new, path=packed_path(geometry), lines=geometry.lines)
        _move_the_rest(pages, old, new, warp, size)
    return True


def _new_shape(staff: PageStaff, warp: Warp, found: list[PageStaff]) -> Staff:
    """The finder follows lines better than the warp, but a staff of another length holds other music."""
    moved = warp.staff(staff.geometry)
    same = None if staff.drawn else counterpart(moved, [other.geometry for other in found])
    if same is None or (shape := found[same].geometry).lines != moved.lines:
        return moved
    ends = (abs(shape.path[end][0] - moved.path[end][0]) / moved.spacing for end in (0, -1))
    return replace(shape, written=moved.written) if max(ends) < _END_SLACK else moved


def _move_the_rest(pages: Indexer, old: int, new: int, warp: Warp, size: tuple[int, int]) -> None:
    tables, notes = pages.tables, Notes(pages.database)
    for note in notes.on(old):
        box = note.box and warp.box(note.box)
        if box is None or _lies_within(box, size):
            notes.move(note.id, new, box)
    was, now = tables.pages.row(old), tables.pages.row(new)
    if was["labelled"] and (not now["labelled"] or now["label"] == was["label"]):
        tables.pages.update(new, label=was["label"], labelled=True)
        tables.pages.update(old, labelled=False)
    tables.pages.update(
        new, **{choice: was[choice] or now[choice] for choice in ("arranged", "searched_anyway")}
    )
    tables.pages.update(old, arranged=False, searched_anyway=False, aside=True)
    if was["book"] != now["book"] and _is_gone(pages, was["book"]):  # the book keeps its title and its model
        for page in tables.pages.ids(book=now["book"]):
            tables.pages.update(page, book=was["book"])
        put_in_order(pages, was["book"])
    if not (
        notes.on(old) or tables.staves.ids(page=old, is_work=True) or tables.pages.ids(id=old, labelled=True)
    ):
        tables.pages.delete([old])
    tables.delete_empty_books()


def _is_gone(pages: Indexer, book: int) -> bool:
    rows = pages.tables.pages.rows("source", "nearby", book=book, aside=False)
    return all(is_missing(pages.source_in(row)) for row in rows)


def _lies_within(box: Box, size: tuple[int, int]) -> bool:
    """A box may stand out over the edge by half its height, as it may have done on the old image."""
    left, top, right, bottom = box
    slack = (bottom - top) / 2
    return min(left, top) >= -slack and right <= size[0] + slack and bottom <= size[1] + slack
