"""Hits as the rows of a table."""

from scoreseek.manuscript.exports.annotations import canvas_target
from scoreseek.manuscript.exports.records import Finding

COLUMNS = (
    *("rank", "probability", "book", "folio", "page", "staff", "symbols", "notes"),
    *("image", "x0", "y0", "x1", "y1", "canvas", "credit", "rights", "query"),
    *("tolerance", "threshold", "shelfmark", "occurrences", "accepted"),
)


def row(query: str, threshold: float, finding: Finding) -> tuple[object, ...]:
    start = finding.passages[0]
    leaf, source = start.leaf, start.leaf.source
    return (
        *(finding.rank, round(finding.probability, 4), leaf.book, leaf.label, source.name, start.number),
        *(finding.symbols, "\n".join(finding.notes + finding.page_notes)),
        *(leaf.image, *start.box, canvas_target(start), source.credit, source.rights, query),
        *(finding.tolerance, threshold, leaf.shelfmark, finding.occurrences, "yes" * finding.accepted),
    )
