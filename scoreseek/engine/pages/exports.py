"""Taking results away: hits as one file, readings as a file a page. `FORMATS` lists the ways."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from scoreseek.engine.pages.catalogue import Catalogue
from scoreseek.engine.pages.context import melodies_on
from scoreseek.engine.pages.findings import chosen_ranks, findings_of, leaf_of
from scoreseek.engine.pages.searching import DEFAULT_THRESHOLD, Results
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.exports.agnostic import page_agnostic
from scoreseek.manuscript.exports.annotations import annotation_page
from scoreseek.manuscript.exports.crops import captioned, cut
from scoreseek.manuscript.exports.filenames import distinct_paths
from scoreseek.manuscript.exports.mei import page_mei
from scoreseek.manuscript.exports.records import Finding, Leaf, Passage, ReadStaff
from scoreseek.manuscript.exports.report import report, snippet
from scoreseek.manuscript.exports.table import COLUMNS, row
from scoreseek.plurals import counted
from scoreseek.progress import Progress, silent, tracked
from scoreseek.queries.query import unparse
from scoreseek.spreadsheet import write_csv
from scoreseek.writing import write_file

MAX_REPORTED = 500  # hits; a snippet is about 50 kB


@dataclass(frozen=True)
class Exported:
    files: tuple[Path, ...]
    count: int  # of hits, pages or works
    failures: tuple[Failure, ...]  # what was left out, and why
    kept: tuple[Path, ...] = ()  # files that were in the way, and that `overwrite` would replace


def hits_csv(
    pages: Catalogue,
    path: Path,
    results: Results,
    threshold: float = DEFAULT_THRESHOLD,
    progress: Progress = silent,
    *,
    only_accepted: bool = False,
) -> Exported:
    findings, failures = findings_of(
        pages, results, chosen_ranks(pages, results, threshold, only_accepted), progress
    )
    query = unparse(results.query)
    with _writing(path):
        write_csv(path, COLUMNS, [row(query, threshold, finding) for finding in findings])
    return Exported((path,), len(findings), tuple(failures))


def hits_html(
    pages: Catalogue,
    path: Path,
    results: Results,
    threshold: float = DEFAULT_THRESHOLD,
    progress: Progress = silent,
    *,
    only_accepted: bool = False,
) -> Exported:
    count = len(ranks := chosen_ranks(pages, results, threshold, only_accepted))
    findings, failures = findings_of(pages, results, ranks[:MAX_REPORTED], progress)
    if count > MAX_REPORTED:
        failures.append(
            Failure(path.name, f"it shows the first {MAX_REPORTED} of {count:,} hits: CSV takes all")
        )
    by_page: defaultdict[int, list[Passage]] = defaultdict(list)
    for passage in (passage for finding in findings for passage in finding.passages):
        by_page[passage.page].append(passage)
    snippets: dict[Passage, bytes] = {}
    for page, passages in tracked(list(by_page.items()), progress, "Cutting snippets"):
        try:
            image = pages.image(page)
        except InputError as error:
            failures.append(Failure(passages[0].leaf.title, str(error)))
        else:
            snippets |= {passage: snippet(passage, image) for passage in passages}
    _write(path, report(unparse(results.query), _summary(results, threshold, ranks), findings, snippets))
    return Exported((path,), len(findings), tuple(failures))


def hits_iiif(
    pages: Catalogue,
    path: Path,
    results: Results,
    threshold: float = DEFAULT_THRESHOLD,
    progress: Progress = silent,
    *,
    only_accepted: bool = False,
) -> Exported:
    """Hits on pages with no canvas are left out, and their books are named."""
    findings, failures = findings_of(
        pages, results, chosen_ranks(pages, results, threshold, only_accepted), progress
    )
    on_canvas = [finding for finding in findings if finding.passages[0].leaf.source.canvas]
    if not on_canvas:
        raise InputError("no hit lies on a page from a IIIF manifest: export them as CSV or as a report")
    leaves = [finding.passages[0].leaf for finding in findings]
    for book, count in Counter(leaf.book for leaf in leaves if not leaf.source.canvas).items():
        failures.append(Failure(book, f"{counted(count, 'hit')} left out, for want of a IIIF canvas"))
    _write(path, annotation_page(unparse(results.query), on_canvas))
    return Exported((path,), len(on_canvas), tuple(failures))


def hits_crops(
    pages: Catalogue,
    folder: Path,
    results: Results,
    threshold: float = DEFAULT_THRESHOLD,
    progress: Progress = silent,
    *,
    only_accepted: bool = False,
    overwrite: bool = False,
) -> Exported:
    """A picture for each hit, named by its rank, in the page's own pixels."""

    def picture(finding: Finding) -> bytes:
        pieces = []
        for it in finding.passages:
            columns = [column for mark in it.every_mark for column in (mark.left, mark.right)]
            left, right = min(columns, default=0), max(columns, default=it.staff.width)
            pieces.append((cut(pages.image(it.page), it.staff, left, right), it.leaf.caption(it.number)))
        return captioned(pieces)

    findings, failures = findings_of(
        pages, results, chosen_ranks(pages, results, threshold, only_accepted), progress
    )
    findings.sort(key=lambda finding: finding.passages[0].page)  # so that each page is loaded once
    files = [(f"hit {it.rank}", folder / f"hit-{it.rank}.png", partial(picture, it)) for it in findings]
    exported = write_files(files, progress, "Cutting hits", overwrite)
    return replace(exported, failures=(*failures, *exported.failures))


def readings_agnostic(
    pages: Catalogue,
    folder: Path,
    chosen: Iterable[int] | None = None,
    progress: Progress = silent,
    *,
    overwrite: bool = False,
) -> Exported:
    """`chosen` holds ids of pages; None means all."""

    def encode(page: int, leaf: Leaf, staves: dict[int, ReadStaff]) -> str:
        return page_agnostic(leaf, [*staves.values()])

    return _readings(pages, folder, chosen, progress, overwrite, ".agnostic", encode)


def readings_mei(
    pages: Catalogue,
    folder: Path,
    chosen: Iterable[int] | None = None,
    progress: Progress = silent,
    *,
    overwrite: bool = False,
) -> Exported:
    def encode(page: int, leaf: Leaf, staves: dict[int, ReadStaff]) -> str:
        return page_mei(leaf, melodies_on(pages, page, staves))

    return _readings(pages, folder, chosen, progress, overwrite, ".mei", encode)


@dataclass(frozen=True)
class Format:
    key: str
    caption: str
    suffix: str  # empty where hits go into a folder
    write: Callable[..., Exported]
    of_hits: bool  # whether `write` takes a file and results, rather than a folder and pages


FORMATS = {
    entry.key: entry
    for entry in (
        Format("csv", "Hits as a spreadsheet (CSV)", ".csv", hits_csv, True),
        Format("html", "Hits as a report (HTML)", ".html", hits_html, True),
        Format("iiif", "Hits as IIIF annotations", ".json", hits_iiif, True),
        Format("crops", "Hits as captioned crops", "", hits_crops, True),
        Format("agnostic", "Readings as transcriptions (.agnostic)", ".agnostic", readings_agnostic, False),
        Format("mei", "Readings as mensural MEI", ".mei", readings_mei, False),
    )
}


def _summary(results: Results, threshold: float, ranks: Sequence[int]) -> str:
    count, searched = results.count(threshold), len(results.scores)
    sentences = [
        f"{counted(count, 'hit')} among {counted(searched, 'staff')}, "
        f"with a probability of {threshold * 100:.3g}% or more.",
        f"After checking, {len(ranks):,} chosen." if list(ranks) != list(range(count)) else "",
        f"The likeliest {MAX_REPORTED} are shown." if len(ranks) > MAX_REPORTED else "",
        "A melody may have one changed, added or missing note." if results.tolerance else "",
        "Transcriptions were set aside, to test the recogniser." if results.testing else "",
        "The matched symbols are boxed in blue." if count else "",
    ]
    return " ".join(filter(None, sentences))


def _readings(
    pages: Catalogue,
    folder: Path,
    chosen: Iterable[int] | None,
    progress: Progress,
    overwrite: bool,
    suffix: str,
    encode: Callable[[int, Leaf, dict[int, ReadStaff]], str],
) -> Exported:
    listed = pages.all() if chosen is None else [pages.page(id) for id in dict.fromkeys(chosen)]
    titles = {book.id: book.title for book in pages.books()}
    paths = distinct_paths([(page.book, titles[page.book], page.name) for page in listed], suffix)

    def content(page: int) -> bytes:
        leaf = leaf_of(pages, page)
        written = {
            s.id: ReadStaff(s.geometry, s.reading, s.known) for s in pages.staves(page) if s.reading.best
        }
        return encode(page, leaf, written).encode() if written else b""

    files = [
        (f"{titles[page.book]}, {page.label}", folder / name, partial(content, page.id))
        for page, name in zip(listed, paths, strict=True)
    ]
    exported = write_files(files, progress, "Writing readings", overwrite)
    if not exported.files and not exported.failures:
        raise InputError("there is nothing to export: no symbol was read on those pages")
    return exported


def write_files(
    files: Sequence[tuple[str, Path, Callable[[], bytes]]], progress: Progress, activity: str, overwrite: bool
) -> Exported:
    """Each has a name for messages, a path, and what makes its content. An empty one is not written."""
    written, failures, kept = [], [], []
    for name, path, content in tracked(files, progress, activity):
        try:
            if not (data := content()):
                continue
            with _writing(path):
                if overwrite or not path.exists() or path.read_bytes() == data:
                    write_file(path, data)
                    written.append(path)
                else:
                    kept.append(path)
                    failures.append(Failure(str(path), "a different file is there already, and was kept"))
        except InputError as error:
            failures.append(Failure(name, str(error)))
    return Exported(tuple(written), len(written), tuple(failures), tuple(kept))


def _write(path: Path, text: str) -> None:
    with _writing(path):
        write_file(path, text.encode())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror})") from error
