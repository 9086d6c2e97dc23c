"""Concordances as a table and as crops, and a voice's variants as a table."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from scoreseek.engine.identification.collation import Collation
from scoreseek.engine.identification.proofreading import Proofreader
from scoreseek.engine.identification.results import Concordance, Link
from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.exports import Exported, write_files
from scoreseek.engine.pages.findings import leaf_of
from scoreseek.manuscript.exports.crops import captioned, cut
from scoreseek.manuscript.staff import Image
from scoreseek.progress import Progress, silent
from scoreseek.spreadsheet import write_csv

_CROPPED_STAVES = 3  # of each side, from where the match begins


def concordances_csv(pages: Catalogue, found: Sequence[Concordance], path: Path) -> None:
    header = "work", "other", "kind", "notes agreeing", "by chance", "chance", "from", "other from", "verdict"
    places = ([_place(pages, side) for side in it.sides(it.candidate.links[0])] + [""] for it in found)
    write_csv(
        path,
        header,
        [
            (*it.cells, it.candidate.chance, *own[:2], it.verdict)
            for it, own in zip(found, places, strict=True)
        ],
    )


def concordance_crops(
    pages: Catalogue,
    proofreader: Proofreader,
    found: Sequence[Concordance],
    folder: Path,
    progress: Progress = silent,
    *,
    overwrite: bool = False,
) -> Exported:
    """A picture for each: the pair of voices that match best, one above the other."""

    def picture(pair: Concordance) -> bytes:
        link = min(pair.candidate.links, key=lambda link: link.log_chance)
        pieces = [piece for side in pair.sides(link) for piece in _pieces(pages, proofreader.collate(side))]
        return captioned(pieces) if pieces else b""

    files = [
        (it.work.name, folder / f"concordance-{n}.png", partial(picture, it)) for n, it in enumerate(found, 1)
    ]
    return write_files(files, progress, "Cutting concordances", overwrite)


def variants_csv(pages: Catalogue, collations: Sequence[Collation], path: Path) -> int:
    """Every difference from the edition, and whether the user has vouched for it. Returns their number."""
    rows = []
    for collation in collations:
        edition, staves = collation.link.edition, {it.id: it for it in collation.link.written.staves}
        for item in collation.differences:
            staff = staves[item.places[0].staff]
            place = (
                leaf_of(pages, staff.page).title,
                staff.number,
                edition.entry.title,
                edition.voice,
                item.bar or "",
            )
            state = "variant" if item.decided else "not checked"
            rows.append((*place, item.kind, " ".join(item.tokens), " ".join(item.edition), state))
    header = "page", "staff", "edition", "voice", "bar", "difference", "source has", "edition has", "state"
    write_csv(path, header, rows)
    return len(rows)


def _place(pages: Catalogue, link: Link) -> str:
    found = pages.staff(link.start.staff)
    return f"{leaf_of(pages, found.page).title}, staff {found.number}"


def _pieces(pages: Catalogue, collation: Collation) -> Iterator[tuple[Image, str]]:
    runs = [list(run) for _, run in groupby(collation.matched, lambda place: place.staff)]
    for places in runs[:_CROPPED_STAVES]:
        staff = pages.staff(places[0].staff)
        piece = cut(pages.image(staff.page), staff.geometry, places[0].left, places[-1].right)
        yield piece, leaf_of(pages, staff.page).caption(staff.number)
